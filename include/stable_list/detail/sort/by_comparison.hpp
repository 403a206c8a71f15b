#ifndef STABLE_LIST_DETAIL_SORT_BY_COMPARISON_HPP
#define STABLE_LIST_DETAIL_SORT_BY_COMPARISON_HPP

#include "sort_space.hpp"

#include <cstddef>
#include <cstring>
#include <utility>

// Stable sorts of slot indices by a comparison, `before(slot, slot)`. `sort_by_comparison`, at the
// end of the file, chooses among them.
//
// The standard sorts are not used. `std::stable_sort` allocates, and a standard sort may run off
// the array if the comparison is inconsistent.
//
// Invariant: no loop relies on the comparison to stay in bounds. So even an inconsistent comparison
// gives a permutation of the slots.

namespace stable_list::detail {

/// Counts the slots at the start of `order` that satisfy `holds`, by binary search.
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

/// `merge_sort` hands a run of at most this many slots to `insertion_sort`.
inline constexpr std::size_t short_run = 32;

struct NoLookAhead {
    void operator()(const void* /*next*/) const noexcept {}
};

/// A merge sort that merges only the part in which the two halves overlap. So it takes nearly
/// linear time when each slot is near its sorted position.
///
/// `scratch` must have room for `count / 2` indices. Before each short run is sorted, `look_ahead`
/// gets a pointer to the slots after that run, so that it can prefetch their elements.
template <class Index, class Before, class LookAhead = NoLookAhead>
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

    // The left slots that sort no later than the first right slot stay where they are.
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

// A *misfit* is a slot that is out of order in a nearly sorted array. `sort_if_nearly_sorted` moves
// the misfits to `space.spare`, and packs the slots that it keeps at the start of `space.order`.
// Its three helpers do not depend on the comparison, so different sorts share their code.

/// Puts the misfits in their old order, so that sorting them keeps equal elements in that order.
template <class Space>
STABLE_LIST_DETAIL_OUTLINE void order_misfits_by_position(const Space& space,
                                                          std::size_t count) noexcept {
    detail::merge_sort(space.spare, space.spare + count, count,
                       [places = space.places](auto a, auto b) { return places[a] < places[b]; });
}

/// Inserts the last of `misfit_count` misfits in front of the kept slot at `place`. The kept slots
/// from `place` up to `kept` move up by `misfit_count`, which leaves room for the other misfits.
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

/// Returns the kept slots and the misfits to their old positions, when the sort gives up.
template <class Space>
STABLE_LIST_DETAIL_OUTLINE void restore_old_order(const Space& space, std::size_t kept,
                                                  std::size_t misfit_count) noexcept {
    while (kept-- != 0) {
        space.order[space.position(space.order[kept])] = space.order[kept];
    }
    while (misfit_count-- != 0) {
        space.order[space.position(space.spare[misfit_count])] = space.spare[misfit_count];
    }
}

/// Sorts by `less(rank_of(a), rank_of(b))` in about n comparisons, if the order is nearly right.
/// It takes the misfits out, sorts them, and inserts them among the other slots. It then widens
/// `changed` to contain every slot that moved, and returns true.
///
/// If more than about one slot in `share` is a misfit, it restores the order and returns false.
template <class Space, class RankOf, class Less>
bool sort_if_nearly_sorted(const Space& space, std::size_t share, const RankOf& rank_of,
                           const Less& less, Span& changed) {
    using Index = typename Space::Index;
    Index* const order = space.order;
    // The misfits may fill only half of `spare`, because sorting them needs scratch room too.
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
            // This slot and the last kept slot are out of order. Either may be the one whose
            // element changed, so both become misfits.
            space.spare[misfit_count++] = order[--kept];
            space.spare[misfit_count++] = slot;
            highest = kept != 0 ? rank_of(order[kept - 1]) : highest;
        } else {
            detail::restore_old_order(space, kept, misfit_count);
            return false;
        }
    }
    detail::order_misfits_by_position(space, misfit_count);
    detail::merge_sort(space.spare, space.spare + misfit_count, misfit_count,
                       [&](Index a, Index b) { return less(rank_of(a), rank_of(b)); });
    for (; misfit_count != 0; --misfit_count) {
        const Index misfit = space.spare[misfit_count - 1];
        const auto rank = rank_of(misfit);
        // Among equal elements, the old positions decide. That keeps the sort stable.
        const std::size_t place = detail::leading_count(order, kept, [&](Index slot) {
            return space.position(slot) < space.position(misfit) ? !less(rank, rank_of(slot))
                                                                 : less(rank_of(slot), rank);
        });
        detail::insert_misfit(space, misfit_count, place, kept, changed);
        kept = place;
    }
    return true;
}

/// The `rank_of` to pass to `sort_if_nearly_sorted` when `less` compares the slots themselves.
struct SlotItself {
    template <class Index>
    Index operator()(Index slot) const noexcept {
        return slot;
    }
};

/// Merges two sorted runs, and returns the first slot of the result. A run leads through the `prev`
/// links, and ends at `no_slot`. Of two equal slots, the one from `earlier` goes first.
template <class Order, class Index, class Before>
Index merge_runs(Order& chain, Index earlier, Index later, const Before& before) {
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

/// A merge sort for when there is no array to sort. It finds the ascending runs in the chain, links
/// each run through the `prev` links, and merges the runs.
template <class Space, class Before>
void sort_by_links(Space& space, const Before& before) {
    using Index = typename Space::Index;
    constexpr Index none = no_slot<Index>;
    auto& chain = space.borrow_prev_links();
    // `merged[i]` is the result of merging 2^i runs, or `none`. Adding a run works like adding 1 to
    // a binary number, with a merge for each carry.
    Index merged[8 * sizeof(Index)];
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
        for (; merged[level] != none; ++level) {
            run = detail::merge_runs(chain, merged[level], run, before);
            merged[level] = none;
        }
        merged[level] = run;
    }
    Index sorted = none;
    for (const Index entry : merged) {
        sorted = detail::merge_runs(chain, entry, sorted, before);
    }
    space.finish_by_links(sorted, runs > 1);
}

/// Sorts the range of `space` by `before(slot, slot)`. In a long range it calls
/// `values.prefetch(slot)` for the elements that it will compare next.
template <class LedgerType, class Values, class Before>
void sort_by_comparison(SortSpace<LedgerType>& space, [[maybe_unused]] const Values& values,
                        const Before& before) {
    if constexpr (LedgerType::cached) {
        if (space.order != nullptr) {
            Span changed{space.count, 0};
            if (!detail::sort_if_nearly_sorted(space, 8, SlotItself(), before, changed)) {
                // For a short range, `end` is the start of the range, so that nothing is
                // prefetched.
                constexpr std::size_t long_range = 8192;
                const auto* const end = space.order + (space.count < long_range ? 0 : space.count);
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
