#ifndef STABLE_LIST_SAVING_NAME_LISTS_HPP
#define STABLE_LIST_SAVING_NAME_LISTS_HPP

#include "../detail/support/compiler.hpp"
#include "field_kinds.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

// The lists of field names that a `Writer` has written, or that a `Reader` has read. The first
// object with a list of names defines that list, and each later object gives only its number.
//
// Invariant: the lists last for one snapshot or, outside a snapshot, for one `write` or `read`.

namespace stable_list::detail {

/// What a `Writer` remembers of a list of names.
struct WrittenNames {
    std::uint64_t hash;
    std::size_t number; // counts from 1
};

/// A field as the file describes it. The texts lie in the file's bytes.
struct SavedField {
    std::uint64_t key; // see `field_key`; 0 marks the end of the list
    std::string_view name;
    std::string_view kind;
};

/// What a `Reader` remembers of a list of names.
struct SavedNames {
    std::string_view type; // its name in a `Registry`, or empty
    std::vector<SavedField> fields;
    std::size_t type_hint = 0; // where a `Registry` last found that type
};

template <class Names>
struct NameLists {
    std::vector<Names> lists;
    std::size_t field_count = 0; // in all the lists together
    std::size_t users = 0;       // the snapshot and the calls in progress that share the lists
};

/// Counts as one user of the lists. The last user to end forgets them.
template <class Names>
class NameScope {
public:
    STABLE_LIST_DETAIL_INLINE explicit NameScope(NameLists<Names>& names) noexcept : names_(names) {
        ++names_.users;
    }
    NameScope(const NameScope&) = delete;
    NameScope& operator=(const NameScope&) = delete;
    STABLE_LIST_DETAIL_INLINE ~NameScope() {
        --names_.users;
        if (STABLE_LIST_DETAIL_RARELY(names_.users == 0)) {
            forget(names_);
        }
    }

private:
    STABLE_LIST_DETAIL_OUTLINE static void forget(NameLists<Names>& names) noexcept { names = {}; }

    NameLists<Names>& names_;
};

/// Whether the parts of a `Value` may have names to share, as the items of a vector do.
template <class Value, class Codec, class Stream>
constexpr bool parts_have_names() noexcept {
    if constexpr (is_composite<Value>) {
        return kind_hash<Value, Codec, Stream>.mentions_fields;
    } else {
        return false;
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_NAME_LISTS_HPP
