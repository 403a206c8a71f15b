#ifndef STABLE_LIST_DETAIL_SORT_BY_COMPARISON_HPP
#define STABLE_LIST_DETAIL_SORT_BY_COMPARISON_HPP

#include "sort_space.hpp"

#include <cstddef>
#include <cstring>
#include <utility>

// Stable sorts of slot indices by `before(slot, slot)`. The standard ones allocate, and may run off
// the array if the comparison is inconsistent; these bound every loop by position, so they always
// give a permutation.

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

inline constexpr std::size_t short_run = 32; // sorted by insertion

struct NothingAhead {
    void operator()(const void* /*next*/) const noexcept {}
};

/// Merges only where the halves overlap, so it is near linear when each slot is near its place.
/// `scratch` has room for `count / 2`. `look_ahead(next)` hears which slots it will come to next.
template <class Index, class Before, class LookAhead = NothingAhead>
STABLE_LIST_DETAIL_OUTLINE void merge_sort(Index* order, Index* scratch, std::size_t count,
                                           const Before& before, const LookAhead& look_ahead = {}) {
    if (count <= short_run) {
        look_ahead(order + count);
        return detail::insertion_sort(order, count, before);
    }
    Index* right = order + count / 2;
    const Index* const right_end = order + count;
    detail::merge_sort(order, scratch, count / 2, before, look_ahead);
    detail::merge_sort(right, scratch, count - count / 2, before, look_ahead);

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

// A *misfit* is a slot that is out of order in a nearly sorted array. Misfits wait in the spare
// room. These three do not depend on the comparison, so all of a program's sorts share them.

template <class Space>
STABLE_LIST_DETAIL_OUTLINE void order_misfits_by_position(const Space& space,
                                                          std::size_t count) noexcept {
    detail::merge_sort(space.spare, space.spare + count, count,
                       [places = space.places](auto a, auto b) { return places[a] < places[b]; });
}

/// Puts the last of `misfit_count` misfits at `place` among the `kept` slots.
template <class Space>
STABLE_LIST_DETAIL_OUTLINE void insert_misfit(const Space& space, std::size_t misfit_count,
                                              std::size_t place, std::size_t kept,
                                              Span& changed) noexcept {
    const auto misfit = space.spare[misfit_count - 1];
    std::memmove(space.order + place + misfit_count, space.order + place,
                 (kept - place) * sizeof misfit);
    space.order[place + misfit_count - 1] = misfit;
    changed.include(place + misfit_count - 1);
    changed.include(space.position(misfit));
}

template <class Space>
STABLE_LIST_DETAIL_OUTLINE void put_back(const Space& space, std::size_t kept,
                                         std::size_t misfit_count) noexcept {
    while (kept-- != 0) {
        space.order[space.position(space.order[kept])] = space.order[kept];
    }
    while (misfit_count-- != 0) {
        space.order[space.position(space.spare[misfit_count])] = space.spare[misfit_count];
    }
}

/// Sorts by `less(rank_of(a), rank_of(b))` in about n comparisons, if no more than about one slot
/// in `share` is a misfit, and widens `changed`. Otherwise it returns false, with the order as it
/// was.
template <class Space, class RankOf, class Less>
bool sort_if_nearly_sorted(const Space& space, std::size_t share, const RankOf& rank_of,
                           const Less& less, Span& changed) {
    using Index = typename Space::Index;
    Index* const order = space.order;
    // Sorting the misfits takes scratch too, so they may fill half of the spare room.
    const std::size_t by_share = 16 + space.count / share;
    const std::size_t most = by_share < space.spare_count / 2 ? by_share : space.spare_count / 2;
    std::size_t kept = 1;
    std::size_t misfit_count = 0;
    auto highest = rank_of(order[0]);
    for (std::size_t i = 1, count = space.count; i < count; ++i) {
        const Index slot = order[i];
        const auto rank = rank_of(slot);
        if (!STABLE_LIST_DETAIL_RARELY(kept != 0 && less(rank, highest))) {
            order[kept++] = slot;
            highest = rank;
        } else if (misfit_count + 2 <= most) {
            // Either of the two may be the one that moved, so both go.
            space.spare[misfit_count++] = order[--kept];
            space.spare[misfit_count++] = slot;
            highest = kept != 0 ? rank_of(order[kept - 1]) : highest;
        } else {
            detail::put_back(space, kept, misfit_count);
            return false;
        }
    }
    detail::order_misfits_by_position(space, misfit_count);
    detail::merge_sort(space.spare, space.spare + misfit_count, misfit_count,
                       [&](Index a, Index b) { return less(rank_of(a), rank_of(b)); });
    for (; misfit_count != 0; --misfit_count) {
        const Index misfit = space.spare[misfit_count - 1];
        const auto rank = rank_of(misfit);
        const std::size_t place = detail::leading_count(order, kept, [&](Index slot) {
            return space.position(slot) < space.position(misfit) ? !less(rank, rank_of(slot))
                                                                 : less(rank_of(slot), rank);
        });
        detail::insert_misfit(space, misfit_count, place, std::exchange(kept, place), changed);
    }
    return true;
}

/// The rank for a comparison that takes slots.
struct SlotItself {
    template <class Index>
    Index operator()(Index slot) const noexcept {
        return slot;
    }
};

/// Merges two runs that lead through the `prev` links to `no_slot`. On ties, `earlier` goes first.
template <class Order, class Index, class Before>
Index merge_runs(const Order& chain, Index earlier, Index later, const Before& before) {
    constexpr Index none = no_slot<Index>;
    if (earlier == none || later == none) {
        return earlier != none ? earlier : later;
    }
    const auto take_first = [&] {
        Index& run = before(later, earlier) ? later : earlier;
        return std::exchange(run, chain.next_in_run(run));
    };
    const Index head = take_first();
    Index tail = head;
    while (earlier != none && later != none) {
        const Index slot = take_first();
        chain.set_next_in_run(tail, slot);
        tail = slot;
    }
    chain.set_next_in_run(tail, earlier != none ? earlier : later);
    return head;
}

/// The sort that needs no array: it threads the ascending runs through `prev`, and merges them.
template <class Space, class Before>
void sort_by_links(Space& space, const Before& before) {
    using Index = typename Space::Index;
    constexpr Index none = no_slot<Index>;
    const auto& chain = space.borrow_prev_links();
    Index merged[8 * sizeof(Index)]; // entry i is 2^i runs merged, or none: a binary counter
    for (Index& entry : merged) {
        entry = none;
    }
    std::size_t runs = 0;
    const Index stop = space.between.next;
    for (Index rest = chain.link_or_sentinel(space.between.prev).next; rest != stop; ++runs) {
        Index run = rest;
        Index last = none;
        do {
            last = std::exchange(rest, chain.link_of(rest).next);
            chain.set_next_in_run(last, rest);
        } while (rest != stop && !before(rest, last));
        chain.set_next_in_run(last, none);

        std::size_t level = 0;
        for (; merged[level] != none; merged[level++] = none) {
            run = detail::merge_runs(chain, merged[level], run, before);
        }
        merged[level] = run;
    }
    Index sorted = none;
    for (const Index entry : merged) {
        sorted = detail::merge_runs(chain, entry, sorted, before);
    }
    space.finish_by_links(sorted, runs > 1);
}

/// It may call `values.prefetch(slot)`.
template <class LedgerType, class Values, class Before>
void sort_by_comparison(SortSpace<LedgerType>& space, [[maybe_unused]] const Values& values,
                        const Before& before) {
    if constexpr (LedgerType::cached) {
        if (space.order != nullptr) {
            Span changed{space.count, 0};
            if (!detail::sort_if_nearly_sorted(space, 8, SlotItself(), before, changed)) {
                const auto* const end =
                    space.order + (space.count < prefetch_from_length / 4 ? 0 : space.count);
                const auto prefetch_run = [&](const auto* next) {
                    for (std::size_t left = short_run; left != 0 && next < end; --left) {
                        values.prefetch(*next++);
                    }
                };
                detail::merge_sort(space.order, space.borrow_scratch(), space.count, before,
                                   prefetch_run);
                changed = {0, space.count};
            }
            return space.finish(changed);
        }
    }
    if (!space.empty()) {
        detail::sort_by_links(space, before);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_BY_COMPARISON_HPP
