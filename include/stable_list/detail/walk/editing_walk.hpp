#ifndef STABLE_LIST_DETAIL_WALK_EDITING_WALK_HPP
#define STABLE_LIST_DETAIL_WALK_EDITING_WALK_HPP

#include "../slots/ledger.hpp"
#include "../storage/scopes.hpp"
#include "callbacks.hpp"

#include <cstddef>

// `for_each`, `for_each_reverse` and `remove_if` on a non-const list, whose callback may edit it.
//
// The walk has a fast loop and a slow step. An edit that the fast loop could not cope with clears
// the limits in the walk's mark, and so sends the walk to the slow step when the callback returns.
//
// Invariant: after a callback, the walk reads only its own mark until that shows the list still
// exists.

namespace stable_list::detail {

/// Where an editing walk stands: a slot, and its entry in the order cache if the walk may use that.
template <class Index>
struct Stop {
    Index slot;
    const Index* entry;
};

/// Lets an interrupted walk take fast steps up to its `cache_end` again. Going forward, the limit
/// is the last entry. Going backward, the guard before the first entry stops the walk instead.
template <Direction Way, class LedgerType>
STABLE_LIST_DETAIL_INLINE void return_to_cache(const LedgerType& ledger,
                                               typename LedgerType::Mark& walk) noexcept {
    const auto* const limit = walk.cache_end - (Way == Direction::forward ? 1 : 0);
    if (ledger.chain.size < prefetch_from_length) {
        walk.entry_limit = limit;
    } else {
        walk.prefetch_limit = limit;
    }
}

/// The slow step of an editing walk. It finds the next slot by the chain, and lets the walk take
/// fast steps from there if it can.
template <Direction Way, class Owner>
STABLE_LIST_DETAIL_OUTLINE Stop<typename Owner::Index>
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
    walk.interrupt();
    if (walk.owed_bit != 0) {
        return {slot, nullptr};
    }
    if constexpr (Owner::LedgerType::cached) {
        if (walk.began == 0 || walk.kind == MarkKind::visit_added) {
            // No entry holds a slot that the walk must skip.
            const auto cache = ledger.cache.view();
            walk.cache_end = cache.entries + cache.length;
        }
        if (walk.cache_end != nullptr && ledger.pool.places[slot] != Owner::none) {
            detail::return_to_cache<Way>(ledger, walk);
            return {slot, ledger.pool.entries + ledger.pool.places[slot]};
        }
    } else {
        walk.slot_limit = 1; // without a cache, any limit but 0 allows fast steps
    }
    return {slot, nullptr};
}

/// For a walk whose element has left its place. It destroys what waited for the callback. Returns
/// whether the walk can go straight on from `entry`, as it usually can after erasing that element.
template <Direction Way, class Owner, class Index>
STABLE_LIST_DETAIL_OUTLINE bool end_callback(Owner& owner, Mark<Index>& walk,
                                             const Index* entry) noexcept {
    detail::end_hold(owner, walk);
    constexpr std::ptrdiff_t stride = Way == Direction::forward ? 1 : -1;
    if (entry == nullptr || walk.cache_end == nullptr || entry + stride >= walk.cache_end ||
        entry[stride] >= tombstone<Index>) {
        return false;
    }
    walk.displaced = false;
    walk.has_let_go = false;
    detail::return_to_cache<Way>(owner.ledger, walk);
    return true;
}

/// The editing walk of a list with an order cache.
///
/// It runs along the cache's entries up to where they ended when the walk began. An erase or a move
/// leaves a tombstone among them, an insert leaves a detour, and an add at the back lies beyond.
/// Whatever else happens interrupts the walk, which then asks the chain.
template <Direction Way, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE void walk_along_cache(Owner& owner, typename Owner::Mark& walk,
                                                Function& function) {
    using Index = typename Owner::Index;
    constexpr bool is_forward = Way == Direction::forward;
    constexpr std::ptrdiff_t stride = is_forward ? 1 : -1;
    const auto& ledger = owner.ledger;
    Stop<Index> at{detour<Index>, nullptr};
    const std::size_t length = ledger.cache.simple_length();
    if (STABLE_LIST_DETAIL_RARELY(length == 0)) {
        ledger.cache.refresh_if_due(ledger.chain);
    } else {
        walk.cache_end = ledger.pool.entries + length;
        walk.entry_limit = walk.cache_end - (is_forward ? 1 : 0);
        at.entry = ledger.pool.entries + (is_forward ? 0 : length - 1);
        at.slot = *at.entry;
    }
    for (;;) {
        if (STABLE_LIST_DETAIL_RARELY(at.slot >= tombstone<Index>)) {
            // A step passes one tombstone at most, which keeps it O(1).
            if (at.slot == tombstone<Index> && at.entry + stride < walk.cache_end) {
                at.entry += stride;
                at.slot = *at.entry;
            }
            if (at.slot >= tombstone<Index>) {
                at = detail::step_by_chain<Way>(owner, walk);
                if (at.slot == Owner::none) {
                    return;
                }
            }
        }
        walk.current = at.slot;
        if (!detail::visit<typename Owner::Value>(owner, function, at.slot)) {
            return;
        }
        if (STABLE_LIST_DETAIL_RARELY(at.entry >= walk.entry_limit)) {
            if (!walk.needs_attention) {
                return; // the entries showed every slot, and this was the last
            }
            if (at.entry < walk.prefetch_limit) {
                if (is_forward ? at.entry < ledger.cache.prefetch_below
                               : at.entry > ledger.cache.prefetch_above) {
                    owner.storage.prefetch(at.entry[stride * std::ptrdiff_t{prefetch_distance}]);
                }
            } else if (!walk.displaced || !detail::end_callback<Way>(owner, walk, at.entry)) {
                at.slot = detour<Index>;
                continue;
            }
        }
        at.entry += stride;
        at.slot = *at.entry;
    }
}

/// The editing walk of a list with no order cache.
template <Direction Way, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE void walk_along_chain(Owner& owner, typename Owner::Mark& walk,
                                                Function& function) {
    using Index = typename Owner::Index;
    const auto& ledger = owner.ledger;
    walk.slot_limit = 1;
    for (Index slot = ledger.chain.first(Way); slot != Owner::none;) {
        walk.current = slot;
        if (!detail::visit<typename Owner::Value>(owner, function, slot)) {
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

/// In order. `function` may edit the list, or destroy it.
template <Direction Way, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE void editing_walk(Owner& owner, MarkKind kind, Function& function) {
    if (owner.ledger.chain.size == 0) {
        return;
    }
    typename Owner::Mark walk;
    walk.kind = kind;
    walk.retreats_forward = Way == Direction::backward;
    walk.depth = 1;
    if (STABLE_LIST_DETAIL_RARELY(owner.ledger.marks.innermost != nullptr)) {
        owner.ledger.marks.nest(walk);
    }
    const Scope<Owner> scope(owner, walk);
    if constexpr (Owner::LedgerType::cached) {
        detail::walk_along_cache<Way>(owner, walk, function);
    } else {
        detail::walk_along_chain<Way>(owner, walk, function);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_EDITING_WALK_HPP
