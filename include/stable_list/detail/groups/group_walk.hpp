#ifndef STABLE_LIST_DETAIL_GROUPS_GROUP_WALK_HPP
#define STABLE_LIST_DETAIL_GROUPS_GROUP_WALK_HPP

#include "../storage/scopes.hpp"
#include "../walk/callbacks.hpp"
#include "group_table.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

// The `for_each` of a non-const `Groups`, whose callback may edit the list and the groups.
//
// Invariant: while the walk's `slot_limit` is not 0, no row has joined a group or moved since the
// walk began. Nor has any row been unlinked since the last callback began. So the link that was
// read before that callback still leads to the next row.

namespace stable_list::detail {

/// The step that follows an interruption. It destroys the elements that waited for the last
/// callback. It returns the next member that has not joined or moved since the walk began, or
/// `none`. It drops the group's stale rows that it passes.
template <class Table, class Owner>
STABLE_LIST_DETAIL_OUTLINE typename Owner::Index
slow_group_step(Table& table, Owner& owner, typename Table::Walk& walk) noexcept {
    if constexpr (!std::is_const_v<Owner>) {
        detail::end_hold(owner, walk);
    }
    if (walk.ended) {
        return Owner::none;
    }
    const auto* const rows = table.arrays.rows;
    auto slot =
        walk.row() == Owner::none ? table.ends_of(walk.key).next : rows[walk.row()].link.next;
    for (; slot != Owner::none; slot = rows[slot].link.next) {
        if (rows[slot].key != walk.key || (walk.saw_edit && rows[slot].edited_at > walk.began_at)) {
            continue;
        }
        if (table.is_live(owner.ledger.pool, slot)) {
            break;
        }
        table.pass_stale_row(owner.ledger, walk.key, slot);
    }
    walk.row_is_displaced = false;
    walk.has_let_go = false;
    // Only this function skips the rows that are newer than the walk. So once a row has joined or
    // moved, the limit stays 0, and every step comes here.
    walk.needs_attention = walk.saw_edit;
    walk.slot_limit =
        static_cast<typename Owner::Index>(walk.saw_edit ? 0 : owner.ledger.pool.used);
    return slot;
}

/// Keeps a walk's mark on the table's stack of walks, and on the list's stack of marks. Threads may
/// share a const list, so the mark is not pushed on a const list's stack.
template <class Table, class Owner>
class GroupScope {
    using Walk = typename Table::Walk;
    static constexpr bool marks_list = !std::is_const_v<Owner>;

public:
    STABLE_LIST_DETAIL_INLINE GroupScope(Table& table, Owner& owner, Walk& walk) noexcept
        : table_(table), owner_(owner), walk_(walk) {
        if constexpr (marks_list) {
            owner.ledger.marks.push(walk);
        }
    }
    GroupScope(const GroupScope&) = delete;
    GroupScope& operator=(const GroupScope&) = delete;
    STABLE_LIST_DETAIL_INLINE ~GroupScope() {
        if (STABLE_LIST_DETAIL_RARELY(walk_.needs_attention)) {
            close(table_, owner_, walk_);
            return;
        }
        if constexpr (marks_list) {
            owner_.ledger.marks.pop(walk_);
        } else {
            detail::expect_innermost(table_.walks.innermost == std::addressof(walk_));
        }
        table_.walks.innermost = walk_.outer_in_table;
    }

private:
    STABLE_LIST_DETAIL_OUTLINE static void close(Table& table, [[maybe_unused]] Owner& owner,
                                                 Walk& walk) noexcept {
        if (!walk.table_ended_it) {
            detail::expect_innermost(table.walks.innermost == std::addressof(walk));
            table.walks.innermost = walk.outer_in_table;
        }
        if constexpr (marks_list) {
            detail::close_scope(owner, walk);
        }
    }

    Table& table_;
    Owner& owner_;
    Walk& walk_;
};

/// Visits the members from row `slot` on. Returns `none` if the walk is over. If the fast loop
/// meets a row whose element is not live, it stops and returns that row.
template <class Value, class Owner, class Table, class Key, class Index, class Function>
STABLE_LIST_DETAIL_INLINE_IN_DEBUG Index visit_members(Table& table, Owner& owner, Key key,
                                                       Index slot, Function& function) {
    typename Table::Walk walk(table.walks.innermost, key);
    const GroupScope<Table, Owner> scope(table, owner, walk);
    [[maybe_unused]] const std::uint64_t replaced_at =
        std::is_const_v<Owner> ? owner.ledger.checks.replaced_at : 0;
    walk.slot_limit = static_cast<Index>(owner.ledger.pool.used);
    for (;;) {
        // This one test finds the end of the chain, a slot that the list has never used, and an
        // interruption.
        if (STABLE_LIST_DETAIL_RARELY(slot >= walk.slot_limit)) {
            if (slot == Owner::none || !walk.needs_attention) {
                return slot;
            }
            slot = detail::slow_group_step(table, owner, walk);
            if (slot == Owner::none) {
                return slot;
            }
        }
        const auto& row = table.arrays.rows[slot];
        if (STABLE_LIST_DETAIL_RARELY(row.key != key)) {
            slot = row.link.next;
            continue;
        }
        if (STABLE_LIST_DETAIL_RARELY(row.generation != owner.ledger.pool.generations[slot])) {
            return slot;
        }
        const std::size_t member = slot;
        walk.current = slot;
        slot = row.link.next;
        if (!detail::visit<Value>(owner, function, member)) {
            return Owner::none;
        }
        // A const list does not have this mark, so it cannot refuse a replacement itself.
        if constexpr (std::is_const_v<Owner>) {
            if (walk.ended) {
                return Owner::none;
            }
            owner.ledger.checks.expect_not_replaced_since(replaced_at);
        }
    }
}

/// Calls `function` on each member of the group `key`. `slot` is the first row in that key's chain.
///
/// Stale rows are dropped here, between calls of `visit_members`, while the walk has no mark. If
/// the callback is inlined and edits nothing, `visit_members` then makes no call at all. That lets
/// the compiler optimise the mark away.
template <class Value, class Owner, class Table, class Key, class Index, class Function>
STABLE_LIST_DETAIL_INLINE void editing_group_walk(Table& table, Owner& owner, Key key, Index slot,
                                                  Function& function) {
    while (slot != Owner::none) {
        slot = detail::visit_members<Value>(table, owner, key, slot, function);
        if (STABLE_LIST_DETAIL_RARELY(slot != Owner::none)) {
            slot = table.pass_stale_row(owner.ledger, key, slot);
        }
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_GROUPS_GROUP_WALK_HPP
