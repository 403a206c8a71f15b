#ifndef STABLE_LIST_DETAIL_GROUPS_GROUP_MARKS_HPP
#define STABLE_LIST_DETAIL_GROUPS_GROUP_MARKS_HPP

#include "../slots/marks.hpp"

#include <cstdint>

// The marks of the editing walks in progress on one `Groups`. An edit of the rows updates them.
//
// Invariant: each walk's `row()` is a linked row, or `no_slot`.

namespace stable_list::detail {

/// The fields of a `GroupMark` that start as zero; see `MarkStatus`.
template <class Index>
struct GroupMarkStatus {
    Index row_stand_in;    // once the row of `current` is unlinked, the row that was before it
    bool row_is_displaced; // whether the walk goes on from `row_stand_in`, and not `current`
    bool saw_edit;         // whether `began_at` has been set
    bool table_ended_it;   // the table was cleared or destroyed, and popped this mark
};

/// The mark of an editing walk over one group. It is also a `Mark` of the list, which keeps the
/// callback's element alive. So an edit of the list and an edit of the table interrupt the same
/// loop.
template <class Index, class Key>
struct GroupMark : Mark<Index>, GroupMarkStatus<Index> {
    GroupMark* outer_in_table;
    Key key;
    std::uint64_t began_at; // once `saw_edit` is set: the table's time before that first edit

    /// Pushes the walk on its table's stack, whose top is `innermost`. A `GroupScope` must pop it.
    STABLE_LIST_DETAIL_INLINE GroupMark(GroupMark*& innermost, Key group) noexcept
        : GroupMarkStatus<Index>(), outer_in_table(innermost), key(group) {
        detail::point_at_local(innermost, this);
    }

    /// The row after which the walk goes on, or `no_slot` for the front of the chain.
    [[nodiscard]] Index row() const noexcept {
        return this->row_is_displaced ? this->row_stand_in : this->current;
    }
    /// Makes the walk go on after `other_row`.
    void stand_on(Index other_row) noexcept {
        this->row_is_displaced = true;
        this->row_stand_in = other_row;
    }
};

/// The stack of a table's walks.
template <class Index, class Key>
struct GroupMarks {
    using Walk = GroupMark<Index, Key>;

    Walk* innermost = nullptr;

    /// Call this before `row` is linked or unlinked. It interrupts every walk. A walk that stands
    /// on `row` steps back to `prev`.
    STABLE_LIST_DETAIL_INLINE void interrupt(Index row, Index prev) noexcept {
        for (Walk* walk = innermost; walk != nullptr; walk = walk->outer_in_table) {
            if (walk->row() == row) {
                walk->stand_on(prev);
            }
            walk->interrupt();
        }
    }
    /// Call this before `row` joins a group or moves. It calls `interrupt`. Each walk that has seen
    /// no edit yet also records `time` in `began_at`, so that it can skip the newer rows.
    STABLE_LIST_DETAIL_INLINE void on_move(Index row, Index prev, std::uint64_t time) noexcept {
        interrupt(row, prev);
        for (Walk* walk = innermost; walk != nullptr && !walk->saw_edit;
             walk = walk->outer_in_table) {
            walk->saw_edit = true;
            walk->began_at = time;
        }
    }
    /// Ends every walk, and empties the stack.
    void end_all() noexcept {
        for (; innermost != nullptr; innermost = innermost->outer_in_table) {
            innermost->table_ended_it = true;
            innermost->ended = true;
            innermost->interrupt();
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_GROUPS_GROUP_MARKS_HPP
