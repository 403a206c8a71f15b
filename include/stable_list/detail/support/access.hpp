#ifndef STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP

#include "checks.hpp"

namespace stable_list::detail {

/// The library's own way into lists, iterators, readers and writers.
struct Access {
    template <class List>
    static auto& elements(List& list) noexcept {
        return list.elements_;
    }

    template <class AnyReader>
    static auto& input(AnyReader& reader) noexcept {
        return reader.input_;
    }

    template <class AnyWriter>
    static auto& buffer(AnyWriter& writer) noexcept {
        return *writer.buffer_;
    }

    /// The slot under an iterator of `owner`, or `no_slot` at the end.
    template <class Owner, class Position>
    static auto slot(const Owner& owner, const Position& position) {
        STABLE_LIST_ASSERT(position.owner_ == &owner,
                           "stable_list: the iterator belongs to another list");
        position.expect_not_erased();
        return position.cursor_.slot;
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
