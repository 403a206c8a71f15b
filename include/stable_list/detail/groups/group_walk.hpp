#ifndef STABLE_LIST_DETAIL_GROUPS_GROUP_WALK_HPP
#define STABLE_LIST_DETAIL_GROUPS_GROUP_WALK_HPP

#include "../storage/scopes.hpp"
#include "../walk/callbacks.hpp"
#include "group_table.hpp"

#include <cstddef>
#include <cstdint>
#include <type_traits>

// The `for_each` of a non-const `Groups`, whose callback may edit the list and the groups.
//
// Invariant: while the walk's `slot_limit` is not 0, no row has been edited since the walk began,
// and none has been dropped since the last callback began. So the link that was read before that
// callback still leads to the next row.

namespace stable_list::detail {

/// The slow step. It destroys what waited for the last callback, and returns the next member that
/// the group has had since the walk began, or `none`. It drops the erased members that it passes.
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
    walk.needs_attention = walk.saw_edit; // new rows must be skipped from now on
    walk.slot_limit =
        static_cast<typename Owner::Index>(walk.saw_edit ? 0 : owner.ledger.pool.used);
    return slot;
}

/// Keeps a walk on the stacks of its table and its list. A const list may be shared by threads, so
/// the walk stays off that list's stack.
template <class Table, class Owner>
class GroupScope {
    using Walk = typename Table::Walk;
    static constexpr bool marks_list = !std::is_const_v<Owner>;

public:
    STABLE_LIST_DETAIL_INLINE GroupScope(Table& table, Owner& owner, Walk& walk) noexcept
        : table_(table), owner_(owner), walk_(walk) {
        detail::point_at_local(table.walks.innermost, &walk);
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
        table_.walks.innermost = walk_.outer_in_table;
        if constexpr (marks_list) {
            owner_.ledger.marks.innermost = walk_.outer;
        }
    }

private:
    STABLE_LIST_DETAIL_OUTLINE static void close(Table& table, [[maybe_unused]] Owner& owner,
                                                 Walk& walk) noexcept {
        if (!walk.table_ended_it) {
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

/// Visits the members from row `slot` on. Returns `none` if the walk is over, and otherwise a row
/// whose element is not in the list.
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
        if constexpr (std::is_const_v<Owner>) { // the list does not know this walk, so cannot end
                                                // it
            if (walk.ended || owner.ledger.checks.replaced_at != replaced_at) {
                return Owner::none;
            }
        }
    }
}

/// `slot` is the first row in the chain of `key`.
///
/// A stale row is dropped here, while no mark exists. If the callback is inlined and edits nothing,
/// `visit_members` then makes no call at all, and the compiler can leave its mark out.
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
