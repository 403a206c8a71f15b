#ifndef STABLE_LIST_ADAPTERS_JSON_REFERENCES_HPP
#define STABLE_LIST_ADAPTERS_JSON_REFERENCES_HPP

#include "kinds.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

// In a scene, a handle is saved as a reference to an element: the element's "name", or its
// position. This file has the tables that turn such a reference back into a handle.
//
// Invariant: a name leads to a position only if exactly one element has that name.

namespace stable_list::detail {

/// The element's "name" field, or null if that field is missing or is not a string.
inline const std::string* name_of(const Json& element) {
    const auto name = element.find("name");
    return name == element.end() ? nullptr : name->get_ptr<const std::string*>();
}

/// The names and the handles of a scene's elements. An element is referred to by its "name" if that
/// name is unique, and otherwise by its position.
struct References {
    /// Stored in `positions` for a name that several elements have.
    static constexpr std::size_t shared = static_cast<std::size_t>(-1);

    /// The type of the handles that are saved as references. It is empty outside a scene.
    TypeName handle_type;
    /// The bits of each element's handle, indexed by position.
    std::vector<std::uint64_t> handles;
    /// For each name, the position of the element that has the name, or `shared`.
    std::unordered_map<std::string, std::size_t> positions;

    void note_name(const Json& element, std::size_t position) {
        if (const std::string* const name = detail::name_of(element)) {
            const auto [entry, is_new] = positions.try_emplace(*name, position);
            entry->second = is_new ? position : shared;
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_ADAPTERS_JSON_REFERENCES_HPP
