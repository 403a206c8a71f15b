#ifndef STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP

#include "compiler.hpp"

// Lets the library's own code reach the private members of its containers, iterators and readers.
// Each of those classes names `Access` as a friend.
//
// Invariant: each function only returns a member. `Access` has no state.

namespace stable_list::detail {

struct Access {
    /// The `Elements` of a `StableList` or a `HandleMap`.
    template <class List>
    STABLE_LIST_DETAIL_INLINE static auto& elements(List& list) noexcept {
        return list.elements_;
    }

    /// The table of rows of a `Groups`.
    template <class AnyGroups>
    static auto& table(AnyGroups& groups) noexcept {
        return groups.table_;
    }

    /// The input that a reader takes its data from.
    template <class AnyReader>
    static auto& input(AnyReader& reader) noexcept {
        return reader.input_;
    }

    /// The lists of field names that a writer has written.
    template <class AnyWriter>
    static auto& names(AnyWriter& writer) noexcept {
        return writer.names_;
    }

    /// The `Cursor` inside a list's iterator.
    template <class Iterator>
    static const auto& cursor(const Iterator& iterator) noexcept {
        return iterator.at_;
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
