#ifndef STABLE_LIST_DETAIL_SORT_ARRAY_SORT_HPP
#define STABLE_LIST_DETAIL_SORT_ARRAY_SORT_HPP

#include "../support/memory.hpp"
#include "sort_space.hpp"

#include <cstddef>
#include <cstring>

// Stable sorts of slot indices. The standard ones allocate, and may run off the array if the
// comparison is inconsistent; these bound every loop by position, so they always give a
// permutation.

namespace stable_list::detail {

/// How many leading slots of the array satisfy `holds`, by bisection.
template <class Index, class Holds>
std::size_t leading_count(const Index* order, std::size_t count, const Holds& holds) {
    std::size_t low = 0;
    for (; count != 0; count /= 2) {
        low += holds(order[low + count / 2]) ? count - count / 2 : 0;
    }
    return low;
}

template <class Index, class Before>
void insertion_sort(Index* order, std::size_t count, const Before& before) {
    for (std::size_t i = 1; i < count; ++i) {
        const Index slot = order[i];
        std::size_t hole = i;
        for (; hole != 0 && before(slot, order[hole - 1]); --hole) {
            order[hole] = order[hole - 1];
        }
        order[hole] = slot;
    }
}

/// Merges only where the halves overlap, so it is near linear when each slot is near its place.
/// `scratch` has room for `count / 2`.
template <class Index, class Before>
STABLE_LIST_DETAIL_OUTLINE void merge_sort(Index* order, Index* scratch, std::size_t count,
                                           const Before& before) {
    if (count <= 32) {
        return detail::insertion_sort(order, count, before);
    }
    Index* right = order + count / 2;
    const Index* const right_end = order + count;
    detail::merge_sort(order, scratch, count / 2, before);
    detail::merge_sort(right, scratch, count - count / 2, before);

    Index* out = order + detail::leading_count(order, count / 2,
                                               [&](Index i) { return !before(*right, i); });
    const Index* left = scratch;
    const Index* const left_end = scratch + (right - out);
    detail::copy_records(scratch, out, static_cast<std::size_t>(right - out));
    while (left != left_end && right != right_end) {
        *out++ = before(*right, *left) ? *right++ : *left++;
    }
    detail::copy_records(out, left, static_cast<std::size_t>(left_end - left));
}

// These three do not depend on the comparison, so all of a program's sorts share them.

template <class Index>
STABLE_LIST_DETAIL_OUTLINE void order_misfits_by_position(const SortSpace<Index>& space,
                                                          std::size_t count) noexcept {
    const Index* const positions = space.cache_positions;
    detail::merge_sort(space.spare, space.spare + count, count,
                       [positions](Index a, Index b) { return positions[a] < positions[b]; });
}

/// Puts the last of `misfit_count` misfits at `place` among the `kept` slots.
template <class Index>
STABLE_LIST_DETAIL_OUTLINE void insert_misfit(const SortSpace<Index>& space,
                                              std::size_t misfit_count, std::size_t place,
                                              std::size_t kept, Span& changed) noexcept {
    const Index misfit = space.spare[misfit_count - 1];
    std::memmove(space.order + place + misfit_count, space.order + place,
                 (kept - place) * sizeof(Index));
    space.order[place + misfit_count - 1] = misfit;
    changed.include(place + misfit_count - 1);
    changed.include(space.position(misfit));
}

template <class Index>
STABLE_LIST_DETAIL_OUTLINE void put_back(const SortSpace<Index>& space, std::size_t kept,
                                         std::size_t misfit_count) noexcept {
    while (kept-- != 0) {
        space.order[space.position(space.order[kept])] = space.order[kept];
    }
    while (misfit_count-- != 0) {
        space.order[space.position(space.spare[misfit_count])] = space.spare[misfit_count];
    }
}

/// Sorts the `misfit_count` slots in the spare room, and merges them into the sorted rest.
template <class Index, class Before>
void merge_misfits(const SortSpace<Index>& space, std::size_t misfit_count, const Before& before,
                   Span& changed) {
    const auto stably_before = [&](Index a, Index b) {
        return space.position(a) < space.position(b) ? !before(b, a) : before(a, b);
    };
    detail::order_misfits_by_position(space, misfit_count);
    detail::merge_sort(space.spare, space.spare + misfit_count, misfit_count, before);

    for (std::size_t kept = space.count - misfit_count; misfit_count != 0; --misfit_count) {
        const Index misfit = space.spare[misfit_count - 1];
        const std::size_t place = detail::leading_count(
            space.order, kept, [&](Index slot) { return stably_before(slot, misfit); });
        detail::insert_misfit(space, misfit_count, place, kept, changed);
        kept = place;
    }
}

/// Sorts in about n comparisons if few slots are out of order, wherever they stand, and widens
/// `changed`. Otherwise it returns false and leaves the order as it was.
template <class Index, class Before>
bool sort_if_nearly_sorted(const SortSpace<Index>& space, const Before& before, Span& changed) {
    Index* const order = space.order;
    // Sorting the misfits takes scratch too, so they may fill half of the spare room.
    const std::size_t by_share = 16 + space.count / 8;
    const std::size_t most = by_share < space.spare_count / 2 ? by_share : space.spare_count / 2;
    std::size_t kept = 1;
    std::size_t misfit_count = 0;
    for (std::size_t i = 1, count = space.count; i < count; ++i) {
        const Index slot = order[i];
        if (!STABLE_LIST_DETAIL_RARELY(kept != 0 && before(slot, order[kept - 1]))) {
            order[kept++] = slot;
        } else if (misfit_count + 2 <= most) {
            // Either of the two may be the one that moved, so both go.
            space.spare[misfit_count++] = order[--kept];
            space.spare[misfit_count++] = slot;
        } else {
            detail::put_back(space, kept, misfit_count);
            return false;
        }
    }
    detail::merge_misfits(space, misfit_count, before, changed);
    return true;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_ARRAY_SORT_HPP
