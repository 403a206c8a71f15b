#ifndef STABLE_LIST_DETAIL_SLOTS_LEDGER_COPYING_HPP
#define STABLE_LIST_DETAIL_SLOTS_LEDGER_COPYING_HPP

#include "ledger.hpp"

#include <cstddef>
#include <utility>

// Starts, swaps, grows, copies and loads a whole ledger.
//
// Invariant: the marks, the guards and the counts of changes belong to the list object. They never
// go to another ledger with the records.

namespace stable_list::detail {

/// Points a ledger's parts at a new block of `bytes_for(capacity)` bytes, with no slot in use.
template <class LedgerType>
void bind_ledger(LedgerType& ledger, unsigned char* block, std::size_t capacity,
                 PrefetchPlan plan) noexcept {
    ledger.pool.bind(block, capacity);
    ledger.chain.ends = ledger.pool.links - 1;
    ledger.chain.reset();
    ledger.cache.bind(ledger.pool, plan);
}

/// Exchanges two ledgers together with their blocks. O(1).
template <class LedgerType>
STABLE_LIST_DETAIL_OUTLINE void swap_ledger_blocks(LedgerType& a, LedgerType& b) noexcept {
    std::swap(a.pool, b.pool);
    std::swap(a.chain, b.chain);
    std::swap(a.cache, b.cache);
    std::swap(a.turns.clock, b.turns.clock); // the clock goes with the stamps
    std::swap(a.detached, b.detached);
    a.checks.count_relink();
    b.checks.count_relink();
}

/// Makes a ledger empty, with no block and capacity 0.
template <class LedgerType>
STABLE_LIST_DETAIL_OUTLINE void reset_ledger(LedgerType& ledger) noexcept {
    LedgerType empty;
    detail::swap_ledger_blocks(ledger, empty);
}

/// Exchanges the records of two ledgers, while each ledger keeps its own block. O(used).
template <class LedgerType>
void swap_ledger_contents(LedgerType& a, LedgerType& b) noexcept {
    a.pool.swap_contents(b.pool);
    std::swap(a.turns.clock, b.turns.clock);
    std::swap(a.chain.size, b.chain.size);
    std::swap(a.detached, b.detached);
    a.cache.abandon();
    b.cache.abandon();
}

/// Copies the pool, the chain and the cache just as they are. O(used).
template <class LedgerType>
void copy_slots(LedgerType& to, const LedgerType& from) noexcept {
    to.detached = from.detached;
    if (from.pool.used == 0) { // either ledger may have no block
        to.pool.used = 0;
        to.pool.stack = {};
        if (to.pool.links != nullptr) {
            to.chain.reset();
            to.cache.assign(nullptr, 0);
        }
        return;
    }
    from.cache.refresh_if_due(from.chain); // so that one rebuild serves all the copies
    to.pool.copy_from(from.pool);
    to.chain.size = from.chain.size;
    if (from.cache.ready()) {
        to.cache.copy_from(from.cache, from.pool.used);
    } else {
        to.cache.abandon();
    }
    if (STABLE_LIST_DETAIL_RARELY(from.chain.prev_is_borrowed)) {
        to.chain.mend_prev_links({LedgerType::none, LedgerType::none});
    }
}

/// Moves a ledger's records to a larger block. Iterators, views and walks in progress carry on.
template <class LedgerType>
STABLE_LIST_DETAIL_OUTLINE void grow_ledger(LedgerType& ledger, unsigned char* block,
                                            std::size_t capacity, PrefetchPlan plan) noexcept {
    LedgerType old;
    old.pool = ledger.pool;
    old.chain = ledger.chain;
    old.detached = ledger.detached;
    old.cache = ledger.cache;
    detail::bind_ledger(ledger, block, capacity, plan);
    detail::copy_slots(ledger, old);
    detail::copy_records(ledger.pool.notes, old.pool.notes, ledger.pool.used);
    ++ledger.checks.changes;
    ledger.marks.leave_cache();
}

/// Calls `visit(slot)` for each waiting slot, in the order in which they will be freed.
template <class LedgerType, class Visit>
void for_each_waiting_slot(const LedgerType& ledger, Visit visit) {
    using Index = typename LedgerType::Index;
    ledger.waiting.for_each_queue(ledger.waiting, ledger.marks, [&](WaitingQueue<Index> queue) {
        for (Index slot = queue.first; slot != no_slot<Index>;
             slot = ledger.pool.next_waiting(slot)) {
            visit(slot);
        }
    });
}

/// Calls `visit(slot)` for each slot in transit, and then for each waiting slot. A copy or a save
/// counts these slots as free, although they are not free yet.
template <class LedgerType, class Visit>
void for_each_slot_to_be_freed(const LedgerType& ledger, Visit visit) {
    if (ledger.has_slot_in_transit()) {
        for (auto slot = static_cast<typename LedgerType::Index>(ledger.pool.used); slot-- != 0;) {
            if (ledger.pool.state(slot) == SlotState::in_transit) {
                visit(slot);
            }
        }
    }
    detail::for_each_waiting_slot(ledger, visit);
}

/// The ledger's part in copying a list. The copy gets no value for a slot that is waiting or in
/// transit, so such a slot is free in the copy.
template <class LedgerType>
STABLE_LIST_DETAIL_OUTLINE void copy_ledger(LedgerType& to, const LedgerType& from) noexcept {
    to.checks.count_relink();
    detail::copy_slots(to, from);
    if (STABLE_LIST_DETAIL_RARELY(to.pool.stack.waiting != 0 || to.has_slot_in_transit())) {
        detail::for_each_slot_to_be_freed(
            from, [&](typename LedgerType::Index slot) { to.pool.force_release(slot); });
        to.pool.stack.waiting = 0;
        to.pool.stack.retired = to.pool.stack.taken - to.chain.size - to.detached;
    }
}

/// Gives an unused ledger a `Layout` that has been checked.
template <class LedgerType, class Layout>
void restore_ledger(LedgerType& ledger, const Layout& layout) noexcept {
    if (layout.generations.empty()) {
        return;
    }
    ledger.pool.restore(layout);
    ledger.detached = layout.detached.size();
    ledger.chain.size = layout.order.size();
    ledger.chain.relink(layout.order.data(), 0, ledger.chain.size, ledger.pool.places);
    ledger.cache.assign(layout.order.data(), ledger.chain.size);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_LEDGER_COPYING_HPP
