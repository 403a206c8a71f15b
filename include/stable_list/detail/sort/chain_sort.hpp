#ifndef STABLE_LIST_DETAIL_SORT_CHAIN_SORT_HPP
#define STABLE_LIST_DETAIL_SORT_CHAIN_SORT_HPP

#include "../slots/link.hpp"
#include "../support/rollback.hpp"

#include <cstddef>

namespace stable_list::detail {

/// Merges two runs that end in `no_slot`. On ties, `earlier` goes first.
template <class Order, class Index, class Before>
Index merge_runs(Order& chain, Index earlier, Index later, const Before& before) {
    Index head = no_slot<Index>;
    Index* tail = &head;
    while (earlier != no_slot<Index> && later != no_slot<Index>) {
        Index& winner = before(later, earlier) ? later : earlier;
        *tail = winner;
        tail = &chain.next_link(winner);
        winner = *tail;
    }
    *tail = earlier != no_slot<Index> ? earlier : later;
    return head;
}

/// The stable sort that needs no array: it merges the ascending runs between `ends`, of which there
/// must be one. It rewires `next` only, so after a throw `prev` still has the old order.
/// Returns whether the order changed.
template <class Order, class Index, class Before>
bool sort_chain(Order& chain, Gap<Index> ends, const Before& before) {
    constexpr Index none = no_slot<Index>;
    Rollback keep_old_order([&] { chain.mend_next_links(ends); });

    Index merged[8 * sizeof(Index)]; // entry i is 2^i runs merged, or none: a binary counter
    for (Index& entry : merged) {
        entry = none;
    }
    std::size_t runs = 0;
    for (Index rest = chain.gap_after(ends.prev).next; rest != ends.next; ++runs) {
        Index run = rest;
        Index last = none;
        do {
            last = rest;
            rest = chain.next(rest);
        } while (rest != ends.next && !before(rest, last));
        chain.next_link(last) = none;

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
    keep_old_order.cancel();
    chain.mend_prev_links(sorted, ends);
    return runs > 1;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_CHAIN_SORT_HPP
