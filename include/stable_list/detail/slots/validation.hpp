#ifndef STABLE_LIST_DETAIL_SLOTS_VALIDATION_HPP
#define STABLE_LIST_DETAIL_SLOTS_VALIDATION_HPP

#include "ledger.hpp"

#include <cstddef>

// What `validate()` checks: the invariants of the slot pool, the waiting queues, the chain and the
// order cache.
//
// Invariant: these functions only read, and they end even if the links have been damaged.

namespace stable_list::detail {

/// Whether the occupancy bits are right, and the free stack holds exactly `free_count` slots that
/// can all be reused.
template <class Pool>
bool pool_is_valid(const Pool& pool, std::size_t free_count) noexcept {
    for (std::size_t slot = 0; slot < pool.used; ++slot) {
        if (pool.is_occupied(slot) != pool.is_live(slot)) {
            return false;
        }
    }
    auto slot = pool.stack.top;
    for (std::size_t seen = 0; seen < free_count; ++seen, slot = pool.next_free(slot)) {
        if (slot >= pool.used || pool.state(slot) != SlotState::free ||
            pool.last_generation(slot) == 0 || pool.is_final(pool.last_generation(slot))) {
            return false;
        }
    }
    return slot == Pool::none && pool.used <= pool.capacity &&
           pool.stack.taken + free_count == pool.used;
}

/// Whether the queues hold as many waiting slots as the pool has counted.
template <class LedgerType>
bool queues_are_valid(const LedgerType& ledger) noexcept {
    using Index = typename LedgerType::Index;
    const auto& pool = ledger.pool;
    std::size_t queued = 0;
    ledger.waiting.for_each_queue(ledger.waiting, ledger.marks, [&](WaitingQueue<Index> queue) {
        Index slot = queue.first;
        while (slot < pool.used && pool.state(slot) == SlotState::waiting && queued <= pool.used) {
            ++queued;
            slot = pool.next_waiting(slot);
        }
    });
    return queued == pool.stack.waiting;
}

/// Whether `chain.size` attached slots lead from the front to the back, and agree both ways.
template <class LedgerType>
bool chain_is_valid(const LedgerType& ledger) noexcept {
    const auto& chain = ledger.chain;
    auto before = LedgerType::none;
    for (std::size_t seen = 0; seen < chain.size; ++seen) {
        const auto slot = chain.link_or_sentinel(before).next;
        if (slot >= ledger.pool.used || ledger.pool.state(slot) != SlotState::attached ||
            (chain.link_of(slot).prev != before && !chain.prev_is_borrowed)) {
            return false;
        }
        before = slot;
    }
    return chain.ends == nullptr ||
           (chain.link_or_sentinel(before).next == LedgerType::none && chain.ends->prev == before);
}

/// Whether every step that the cache offers is the step that the chain would take.
template <class LedgerType>
bool cache_is_valid(const LedgerType& ledger) noexcept {
    using Index = typename LedgerType::Index;
    const CacheView<Index> cache = ledger.cache.view();
    if (cache.entries == nullptr) { // not ready, so another thread may be rebuilding the cache
        return true;
    }
    std::size_t place = 0;     // the first entry that has not been checked yet
    bool needs_detour = false; // no detour has been seen since the last uncached slot
    const auto only_holes_up_to = [&](std::size_t end) {
        for (; place < end && cache.entries[place] >= tombstone<Index>; ++place) {
            needs_detour = needs_detour && cache.entries[place] != detour<Index>;
        }
        return place == end;
    };
    if (cache.length > detail::cache_room(ledger.pool.capacity) ||
        cache.entries[cache.length] != detour<Index>) {
        return false;
    }
    const auto& chain = ledger.chain;
    for (Index slot = chain.front(); slot != LedgerType::none; slot = chain.link_of(slot).next) {
        if (!cache.cached(slot)) {
            needs_detour = true;
            if (!cache.has_detours) {
                return false;
            }
            continue;
        }
        const bool is_first = place == 0; // then the fence serves as the detour
        if (cache.places[slot] >= cache.length || !only_holes_up_to(cache.places[slot]) ||
            cache.entries[place] != slot || (needs_detour && !is_first)) {
            return false;
        }
        ++place;
        needs_detour = false;
    }
    return only_holes_up_to(cache.length);
}

/// Whether the ledger's counts match the states of its slots, and all the checks above pass.
template <class LedgerType>
bool ledger_is_valid(const LedgerType& ledger) noexcept {
    using Index = typename LedgerType::Index;
    const auto& pool = ledger.pool;
    std::size_t in_state[static_cast<int>(SlotState::retired) + 1] = {};
    for (Index slot = 0; slot < static_cast<Index>(pool.used); ++slot) {
        ++in_state[static_cast<int>(pool.state(slot))];
    }
    const auto count = [&](SlotState state) { return in_state[static_cast<int>(state)]; };
    return count(SlotState::attached) == ledger.chain.size &&
           count(SlotState::detached) == ledger.detached &&
           count(SlotState::waiting) == pool.stack.waiting &&
           count(SlotState::retired) >= pool.stack.retired &&
           detail::pool_is_valid(pool, count(SlotState::free)) &&
           detail::queues_are_valid(ledger) && detail::chain_is_valid(ledger) &&
           detail::cache_is_valid(ledger);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_VALIDATION_HPP
