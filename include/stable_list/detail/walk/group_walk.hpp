#ifndef STABLE_LIST_DETAIL_WALK_GROUP_WALK_HPP
#define STABLE_LIST_DETAIL_WALK_GROUP_WALK_HPP

#include "../slots/group_table.hpp"
#include "for_each.hpp"

#include <cstddef>
#include <cstdint>
#include <type_traits>

// The `for_each` of a non-const `Groups`, whose callback may edit the list and the groups.
//
// Invariant: while the walk's `limit` is not 0, no row has been edited since the walk began, and
// none has been dropped since the last callback began. So the link that was read before that
// callback still leads to the next row.

namespace stable_list::detail {

/// The slow step. It destroys what waited for the last callback, and returns the next member that
/// the group has had since the walk began, or `none`. It drops the erased members that it passes.
template <class Owner, class Walk>
STABLE_LIST_DETAIL_OUTLINE typename Owner::Index slow_group_step(Owner& owner,
                                                                 Walk& walk) noexcept {
    if constexpr (!std::is_const_v<Owner>) {
        if (!walk.list_is_gone) {
            detail::end_hold(owner, walk);
        }
    }
    if (walk.ended) {
        return Owner::none;
    }
    auto& table = *walk.table;
    const auto* const rows = table.arrays.rows;
    auto slot =
        walk.row() == Owner::none ? table.ends_of(walk.key).next : rows[walk.row()].link.next;
    for (; slot != Owner::none; slot = rows[slot].link.next) {
        if (rows[slot].key != walk.key || rows[slot].edited_at > walk.began_at) {
            continue;
        }
        if (table.is_live(owner.ledger.pool, slot)) {
            break;
        }
        table.drop_if_erased(owner.ledger, slot);
    }
    walk.row_is_displaced = false;
    walk.holds_current = true;
    walk.needs_attention = false;
    walk.limit = table.time == walk.began_at ? owner.ledger.pool.used : 0;
    return slot;
}

/// A const list may be shared by threads, so a walk must not put its mark there.
struct NoScope {
    template <class Owner, class MarkType>
    STABLE_LIST_DETAIL_INLINE NoScope(const Owner& /*owner*/, MarkType& /*mark*/) noexcept {}
};

/// `slot` is the first row in the chain of `key`.
template <class Value, class Owner, class Table, class Key, class Function>
STABLE_LIST_DETAIL_INLINE void editing_group_walk(Table& table, Owner& owner, Key key,
                                                  std::size_t slot, Function& function) {
    constexpr bool is_const = std::is_const_v<Owner>;
    typename Table::Walk walk(table, key);
    const std::conditional_t<is_const, NoScope, Scope<Owner>> scope(owner, walk);
    [[maybe_unused]] const std::uint64_t replaced_at = owner.ledger.checks.replaced_at;
    walk.limit = owner.ledger.pool.used;
    for (;;) {
        // The first test is true at the end of the chain, for a slot that the list has never used,
        // and after an interruption.
        if (STABLE_LIST_DETAIL_RARELY(slot >= walk.limit || table.arrays.rows[slot].key != key ||
                                      table.arrays.rows[slot].generation !=
                                          owner.ledger.pool.generations[slot])) {
            if (slot == Owner::none) {
                return;
            }
            slot = detail::slow_group_step(owner, walk);
            if (slot == Owner::none) {
                return;
            }
        }
        const std::size_t next = table.arrays.rows[slot].link.next;
        walk.current = static_cast<typename Owner::Index>(slot);
        if (!detail::visit<Value>(owner, function, slot)) {
            return;
        }
        if constexpr (is_const) { // the list does not know this walk, so it cannot end it
            if (walk.ended || owner.ledger.checks.replaced_at != replaced_at) {
                return;
            }
        }
        slot = next;
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_GROUP_WALK_HPP
