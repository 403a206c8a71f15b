#ifndef STABLE_LIST_DETAIL_WALK_CONST_WALK_HPP
#define STABLE_LIST_DETAIL_WALK_CONST_WALK_HPP

#include "callbacks.hpp"
#include "cursor.hpp"

#include <cstddef>
#include <cstdint>

// `for_each` and `for_each_reverse` on a const list.
//
// Invariant: this walk keeps no mark in the list, so threads may run it at once.

namespace stable_list::detail {

/// Calls `function` on each attached element, in the direction `Way`. `function` must not edit the
/// list.
template <Direction Way, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE void const_walk(const Owner& owner, Function& function) {
    using Value = const typename Owner::Element;
    const auto& ledger = owner.ledger;
    ledger.cache.refresh_if_due(ledger.chain);
    const bool is_short_and_fresh =
        ledger.chain.size < prefetch_plan<typename Owner::Value>.from_length &&
        ledger.cache.fresh();
    // Read the count after the cache's atomic loads. With no atomic between this read and the loop,
    // the compiler can move the check for edits out of the loop.
    const std::uint64_t edits = ledger.checks.edits();
    if (is_short_and_fresh) {
        // The cache has no holes and the list needs no prefetching, so a plain loop is enough.
        const auto* const order = ledger.pool.entries;
        for (std::size_t i = 0, count = ledger.chain.size; i < count; ++i) {
            if (!detail::visit<Value>(owner, function,
                                      order[Way == Direction::forward ? i : count - 1 - i])) {
                return;
            }
            ledger.checks.expect_no_edit_in_walk(edits);
        }
        return;
    }
    auto at = Cursor<Owner>::template first<Way>(owner);
    while (at.slot != Owner::none && detail::visit<Value>(owner, function, at.slot)) {
        if (STABLE_LIST_DETAIL_RARELY(at.changes_seen != ledger.checks.changes)) {
            // Only the cache may have changed. A new cursor needs none of the checks in `step`.
            ledger.checks.expect_no_edit_in_walk(edits);
            at = Cursor<Owner>::at(owner, at.slot);
        }
        at.template step<Way>();
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_CONST_WALK_HPP
