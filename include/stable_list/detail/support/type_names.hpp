#ifndef STABLE_LIST_DETAIL_SUPPORT_TYPE_NAMES_HPP
#define STABLE_LIST_DETAIL_SUPPORT_TYPE_NAMES_HPP

#include <string_view>

// Gives a type's name for a message or a log. It needs no RTTI.
//
// Invariant: no name from this file is saved, because each compiler has its own spelling.

namespace stable_list::detail {

/// The compiler's text for this function, which has the name of `Type` in it.
template <class Type>
const char* signature_with() noexcept {
#if defined(_MSC_VER) && !defined(__clang__)
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

/// Cuts the type's name out of a signature. A known type shows how much text stands around it.
inline std::string_view name_in_signature(std::string_view signature) noexcept {
    const std::string_view known = detail::signature_with<double>();
    const std::string_view known_name = "double";
    signature.remove_prefix(known.find(known_name));
    signature.remove_suffix(known.size() - known.find(known_name) - known_name.size());
    return signature;
}

template <class Type>
std::string_view type_name() noexcept {
    return detail::name_in_signature(detail::signature_with<Type>());
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_TYPE_NAMES_HPP
