#ifndef STABLE_LIST_DETAIL_WALK_EDITING_WALK_HPP
#define STABLE_LIST_DETAIL_WALK_EDITING_WALK_HPP

#include "../slots/ledger.hpp"
#include "../storage/prefetching.hpp"
#include "../storage/scopes.hpp"
#include "callbacks.hpp"

#include <cstddef>
#include <cstdint>
#include <type_traits>

// `for_each`, `for_each_reverse` and `remove_if` on a non-const list, whose callback may edit it.
//
// The walk has a fast loop and a slow step. An edit that the fast loop cannot cope with interrupts
// the walk, by clearing the limits in the walk's mark. The walk then leaves the fast loop when the
// callback returns.
//
// Invariant: the callback may destroy the list. So after a callback, the walk reads only its own
// mark, until the mark shows that the list still exists.

namespace stable_list::detail {

/// Where an editing walk stands. `entry` is the slot's entry in the order cache, or null if the
/// walk may not use the cache.
template <class Index>
struct WalkPosition {
    Index slot;
    const Index* entry;
};

/// Sets a limit again, so that an interrupted walk can take fast steps up to `walk.cache_end`.
/// Going forward, the limit is the last entry. Going backward, the limit is never reached, and the
/// fence before the first entry stops the walk.
///
/// A long list gets only a `prefetch_limit`. Its `entry_limit` stays 0, so each step enters the
/// branch of `walk_along_cache` that prefetches.
template <Direction Way, class Owner>
STABLE_LIST_DETAIL_INLINE void return_to_cache(const Owner& owner,
                                               typename Owner::Mark& walk) noexcept {
    const auto limit =
        reinterpret_cast<std::uintptr_t>(walk.cache_end - (Way == Direction::forward ? 1 : 0));
    if (owner.ledger.chain.size < prefetch_plan<typename Owner::Value>.from_length) {
        walk.entry_limit = limit;
    } else {
        walk.prefetch_limit = limit;
    }
}

/// The slow step of an editing walk. It finds the next slot by the chain, or `none` if the walk is
/// over. If it can, it also sets a limit that lets the walk take fast steps from that slot.
template <Direction Way, class Owner>
STABLE_LIST_DETAIL_OUTLINE WalkPosition<typename Owner::Index>
step_by_chain(Owner& owner, typename Owner::Mark& walk) noexcept {
    if (walk.ended) {
        return {Owner::none, nullptr};
    }
    auto& ledger = owner.ledger;
    const auto slot = ledger.turns.template take_next<Way>(walk, ledger.chain, ledger.pool.notes);
    if (slot == Owner::none) {
        return {slot, nullptr};
    }
    walk.displaced = false;
    walk.has_let_go = false;
    walk.interrupt();             // no fast steps, unless a limit is set below
    if (walk.goes_by_owed_bits) { // such a walk takes only slow steps
        return {slot, nullptr};
    }
    if constexpr (Owner::LedgerType::cached) {
        if (walk.began == 0 || walk.kind == MarkKind::visit_added) {
            // Nothing was linked during the walk, or the walk visits added elements too. Either way
            // it has no slot to skip, so it may use all of the cache's entries.
            const auto cache = ledger.cache.view();
            walk.cache_end = cache.entries + cache.length;
        }
        if (walk.cache_end != nullptr && ledger.pool.places[slot] != Owner::none) {
            detail::return_to_cache<Way>(owner, walk);
            return {slot, ledger.pool.entries + ledger.pool.places[slot]};
        }
    } else {
        walk.slot_limit = 1; // without a cache, any limit but 0 allows fast steps
    }
    return {slot, nullptr};
}

/// Runs after a callback during which the current element was erased or moved. Destroys the
/// elements that waited for the callback. Returns true if the fast loop can go on from `entry`,
/// which needs the next entry to be a slot below `walk.cache_end`.
template <Direction Way, class Owner, class Index>
STABLE_LIST_DETAIL_OUTLINE bool end_callback(Owner& owner, Mark<Index>& walk,
                                             const Index* entry) noexcept {
    detail::end_hold(owner, walk);
    if (entry == nullptr || walk.cache_end == nullptr || entry + stride<Way> >= walk.cache_end ||
        entry[stride<Way>] >= tombstone<Index>) {
        return false;
    }
    walk.displaced = false;
    walk.has_let_go = false;
    detail::return_to_cache<Way>(owner, walk);
    return true;
}

/// The editing walk of a list with an order cache.
///
/// The loop reads the cache's entries, up to `walk.cache_end`. It copes with most edits of other
/// elements by itself:
/// - An erase leaves a tombstone, which the loop skips.
/// - An insert leaves a detour, where the loop calls `step_by_chain`.
/// - An add at the back lies beyond `cache_end`, so the loop never reaches it.
///
/// Any other edit interrupts the walk. After a sort, or a move of another element, the walk goes by
/// its owed bits, and takes every remaining step through `step_by_chain`.
template <Direction Way, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE void walk_along_cache(Owner& owner, typename Owner::Mark& walk,
                                                Function& function) {
    using Index = typename Owner::Index;
    constexpr bool is_forward = Way == Direction::forward;
    const auto& ledger = owner.ledger;
    // A detour in `at.slot` makes the loop call `step_by_chain`. The walk starts that way unless
    // the cache is ready, is short, and has no detours.
    WalkPosition<Index> at{detour<Index>, nullptr};
    walk.prefetch_limit = 0;
    const std::size_t length =
        ledger.cache.length_for_fast_walk(prefetch_plan<typename Owner::Value>.from_length);
    if (STABLE_LIST_DETAIL_RARELY(length == 0)) {
        walk.leave_cache();
        ledger.cache.refresh_if_due(ledger.chain);
    } else {
        walk.cache_end = ledger.pool.entries + length;
        walk.entry_limit = reinterpret_cast<std::uintptr_t>(walk.cache_end - (is_forward ? 1 : 0));
        at.entry = ledger.pool.entries + (is_forward ? 0 : length - 1);
        at.slot = *at.entry;
    }
    const ArraysFor<Owner, Function> arrays(owner);
    for (;;) {
        if (STABLE_LIST_DETAIL_RARELY(at.slot >= tombstone<Index>)) {
            // A step passes one tombstone at most, which keeps it O(1).
            if (at.slot == tombstone<Index> && at.entry + stride<Way> < walk.cache_end) {
                at.entry += stride<Way>;
                at.slot = *at.entry;
            }
            if (at.slot >= tombstone<Index>) {
                at = detail::step_by_chain<Way>(owner, walk);
                if (at.slot == Owner::none) {
                    return;
                }
            }
        }
        // The fast loop. It makes no call of its own. So if the callback is inlined, the compiler
        // can keep the limit in a register. That saves a fifth of the
        // time in the benchmark `update`.
        do {
            walk.current = at.slot;
            if (!detail::visit<typename Owner::Element>(arrays, function, at.slot)) {
                return;
            }
            // This one test finds the last entry, an interruption, and a list that needs
            // prefetching. In the last two cases `entry_limit` is 0.
            if (STABLE_LIST_DETAIL_RARELY(reinterpret_cast<std::uintptr_t>(at.entry) >=
                                          walk.entry_limit)) {
                if (!walk.needs_attention) {
                    return; // the walk was never interrupted, and this was the last entry
                }
                if (reinterpret_cast<std::uintptr_t>(at.entry) >= walk.prefetch_limit) {
                    at.slot = detour<Index>; // interrupted: the next step may have to be slow
                    break;
                }
                if (is_forward ? at.entry < ledger.cache.prefetch_below
                               : at.entry > ledger.cache.prefetch_above) {
                    detail::prefetch_ahead<stride<Way>, true>(owner, at.entry);
                }
            }
            at.entry += stride<Way>;
            at.slot = *at.entry;
        } while (!STABLE_LIST_DETAIL_RARELY(at.slot >= tombstone<Index>));
        // If the callback erased or moved its own element, the walk can usually go straight on.
        if (walk.displaced && detail::end_callback<Way>(owner, walk, at.entry)) {
            at.entry += stride<Way>;
            at.slot = *at.entry;
        }
    }
}

/// The editing walk of a list with no order cache.
template <Direction Way, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE void walk_along_chain(Owner& owner, typename Owner::Mark& walk,
                                                Function& function) {
    using Index = typename Owner::Index;
    const auto& ledger = owner.ledger;
    walk.slot_limit = 1; // an interruption sets this to 0
    for (Index slot = ledger.chain.first(Way); slot != Owner::none;) {
        walk.current = slot;
        if (!detail::visit<typename Owner::Element>(owner, function, slot)) {
            return;
        }
        if (STABLE_LIST_DETAIL_RARELY(walk.slot_limit == 0)) {
            detail::end_callback<Way, Owner, Index>(owner, walk, nullptr);
            slot = detail::step_by_chain<Way>(owner, walk).slot;
        } else {
            slot = ledger.turns.template next_by_stamps<Way>(walk, slot, ledger.chain,
                                                             ledger.pool.notes);
        }
    }
}

/// Calls `function` on the attached elements, in the direction `Way`. `function` may edit the list,
/// or destroy it. `kind` says whether the walk also visits the elements that `function` adds.
template <Direction Way, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE void editing_walk(Owner& owner, MarkKind kind, Function& function) {
    if (owner.ledger.chain.size == 0) {
        return;
    }
    const bool is_nested = STABLE_LIST_DETAIL_RARELY(owner.ledger.marks.innermost != nullptr);
    const std::uint16_t depth = is_nested ? owner.ledger.marks.next_walk_depth() : std::uint16_t{1};
    typename Owner::Mark walk;
    walk.kind = kind;
    walk.way = Way;
    walk.depth = depth;
    const Scope<Owner> scope(owner, walk);
    if constexpr (Owner::LedgerType::cached) {
        detail::walk_along_cache<Way>(owner, walk, function);
    } else {
        detail::walk_along_chain<Way>(owner, walk, function);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_EDITING_WALK_HPP
