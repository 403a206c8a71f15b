#ifndef STABLE_LIST_ADAPTERS_JSON_REFERENCES_HPP
#define STABLE_LIST_ADAPTERS_JSON_REFERENCES_HPP

#include "kinds.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace stable_list::detail {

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
