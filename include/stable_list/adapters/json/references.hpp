#ifndef STABLE_LIST_ADAPTERS_JSON_REFERENCES_HPP
#define STABLE_LIST_ADAPTERS_JSON_REFERENCES_HPP

#include "kinds.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <typeinfo>
#include <unordered_map>
#include <vector>

namespace stable_list::detail {

/// Tells handle types apart by name, as an address would differ between shared libraries. The
/// mangled name is the same for g++ and clang, but a game may be built without it.
struct TypeName {
    const char* signature = nullptr; // null for no type
    const char* mangled = nullptr;

    template <class Type>
    static TypeName of() noexcept {
#if defined(_MSC_VER) && !defined(__clang__)
        return {__FUNCSIG__};
#elif defined(__cpp_rtti)
        return {__PRETTY_FUNCTION__, typeid(Type).name()};
#else
        return {__PRETTY_FUNCTION__};
#endif
    }

    explicit operator bool() const noexcept {
        return signature != nullptr;
    }
    template <class Type>
    [[nodiscard]] bool is() const noexcept {
        const TypeName other = of<Type>();
        return mangled != nullptr && other.mangled != nullptr
                   ? std::strcmp(mangled, other.mangled) == 0
                   : signature != nullptr && std::strcmp(signature, other.signature) == 0;
    }
};

inline const std::string* name_of(const Json& element) {
    const auto name = element.find("name");
    return name == element.end() ? nullptr : name->get_ptr<const std::string*>();
}

/// How the elements of a scene refer to each other: by "name" where that is unique, else by
/// position.
struct References {
    static constexpr std::size_t shared = static_cast<std::size_t>(-1);

    TypeName handle_type;                                   // none outside a scene
    std::vector<std::uint64_t> handles;                     // their bits, by position
    std::unordered_map<std::string, std::size_t> positions; // by name; or `shared`

    void note_name(const Json& element, std::size_t position) {
        if (const std::string* const name = detail::name_of(element)) {
            const auto [entry, is_new] = positions.try_emplace(*name, position);
            entry->second = is_new ? position : shared;
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_ADAPTERS_JSON_REFERENCES_HPP
