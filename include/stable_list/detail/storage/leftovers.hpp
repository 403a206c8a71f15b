#ifndef STABLE_LIST_DETAIL_STORAGE_LEFTOVERS_HPP
#define STABLE_LIST_DETAIL_STORAGE_LEFTOVERS_HPP

#include "elements.hpp"

#include <type_traits>

// Destroys the *leftovers* of a load, a copy, a move or a `reserve`: the elements that stay behind
// in another list, under the same handles as the live elements.
//
// Invariant: the destructor of a leftover cannot reach a live element through the live list.

namespace stable_list::detail {

/// Makes each list show the other's elements, without moving any. A second call undoes it.
template <class Owner>
void swap_views(Owner& a, Owner& b) noexcept {
    a.storage.swap_view(b.storage);
    detail::swap_ledger_blocks(a.ledger, b.ledger);
}

/// Destroys the elements of `leftovers`, a temporary list that no user code knows. Meanwhile `live`
/// shows the slots of `leftovers` in place of its own, and a guard lets every handle go stale
/// first. Whatever the destructors add is destroyed too.
template <class Owner>
void discard([[maybe_unused]] Owner& live, [[maybe_unused]] Owner& leftovers) noexcept {
    if constexpr (!std::is_trivially_destructible_v<typename Owner::Value>) {
        if (leftovers.ledger.chain.size + leftovers.ledger.detached == 0) {
            return;
        }
        STABLE_LIST_ASSERT(live.ledger.pool.stack.waiting == 0,
                           "stable_list: load: the list is in use by a defer_destruction() guard "
                           "that began during the load; end that guard first");
        const EditChecks checks = live.ledger.checks; // so that iterators and views notice nothing
        detail::swap_views(live, leftovers);
        {
            const DestructionGuard<Owner> until_all_are_stale(live);
            live.clear();
        }
        live.destroy_values();
        detail::swap_views(live, leftovers);
        live.ledger.checks = checks;
    }
}

/// Releases `source`, whose elements have moved to `live` one by one. The destructors may know both
/// lists, so the lists cannot trade views. They find `live` empty, and may not add to it.
template <class Owner>
void release_moved_from([[maybe_unused]] Owner& live, Owner& source) noexcept {
    if constexpr (std::is_trivially_destructible_v<typename Owner::Value>) {
        source.release();
    } else {
        typename Owner::LedgerType hidden;
        detail::swap_ledger_blocks(live.ledger, hidden);
        const auto lock = live.ledger.checks.lock();
        source.release();
        detail::swap_ledger_blocks(live.ledger, hidden);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_LEFTOVERS_HPP
