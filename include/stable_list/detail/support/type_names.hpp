#ifndef STABLE_LIST_DETAIL_SUPPORT_TYPE_NAMES_HPP
#define STABLE_LIST_DETAIL_SUPPORT_TYPE_NAMES_HPP

#include <string_view>
#include <typeinfo>

// Gives a type's name for a message or a log, which needs no RTTI. Also hides `typeid`, which does
// not compile without RTTI, even in a template that is never used.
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

#if defined(__cpp_rtti) || defined(_CPPRTTI)
#define STABLE_LIST_DETAIL_TYPE_ID(what) &typeid(what)
inline constexpr bool has_rtti = true;
#else
#define STABLE_LIST_DETAIL_TYPE_ID(what) nullptr
inline constexpr bool has_rtti = false;
#endif

// Without RTTI, these two return null.

template <class Type>
const std::type_info* static_type_of() noexcept {
    return STABLE_LIST_DETAIL_TYPE_ID(Type);
}
template <class Base>
const std::type_info* dynamic_type_of([[maybe_unused]] const Base& object) noexcept {
    return STABLE_LIST_DETAIL_TYPE_ID(object);
}

/// Whether two `type_info`s are of one type, even if they come from different shared libraries.
inline bool is_same_type(const std::type_info& a, const std::type_info& b) noexcept {
#ifdef _LIBCPP_VERSION
    // The `==` of libc++ compares addresses, which differ if a library hides its symbols. Equal
    // names mean one type, except in an unnamed namespace.
    const std::string_view name = a.name();
    return a == b || (name == b.name() && name.find("_GLOBAL__N") == std::string_view::npos);
#else
    return a == b;
#endif
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_TYPE_NAMES_HPP
