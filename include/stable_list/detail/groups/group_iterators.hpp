#ifndef STABLE_LIST_DETAIL_GROUPS_GROUP_ITERATORS_HPP
#define STABLE_LIST_DETAIL_GROUPS_GROUP_ITERATORS_HPP

#include "../support/access.hpp"
#include "../support/hashing.hpp"
#include "group_table.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <type_traits>

// The iterators of `Groups::members` and `Groups::entries`. Those calls are const, so they keep no
// mark that an edit could update. Each iterator instead remembers the table's time and the list's
// count of changes, and compares them at its next step.
//
// Invariant: while both of those numbers are unchanged, `following` is the next live member of the
// group, or `none`.

namespace stable_list::detail {

/// Steps along one group. If the current member is erased, the next step goes on from where that
/// member stood.
template <class Table, class List>
struct MemberIterator {
    using iterator_category = std::forward_iterator_tag;
    using HandleType = typename List::handle_type;
    using Index = typename HandleType::index_type;
    using Key = decltype(Table::Row::key);
    static constexpr Index none = no_slot<Index>;

    const Table* table = nullptr;
    List* list = nullptr;
    Key key{};
    Index slot = none;
    typename HandleType::generation_type generation = 0;
    // The fields below record how things stood when the iterator arrived at `slot`.
    std::uint64_t edited_at = 0;    // the row's `edited_at`
    std::uint64_t table_time = 0;   // the table's time
    std::uint64_t list_changes = 0; // the list's count of changes
    Index following = none;         // the next live member
    Index rows_between = 0;         // the stale rows and other keys' rows before `following`

    MemberIterator() = default;
    /// An iterator before the first member. Call `seek_next_member` to reach that member.
    MemberIterator(const Table& groups, List& owner, Key group) noexcept
        : table(std::addressof(groups)), list(std::addressof(owner)), key(group) {}

    [[nodiscard]] HandleType handle() const noexcept {
        return HandleType::from_parts(slot, generation);
    }
    auto& operator*() const {
        // In a range-for, the compiler can see that the list is unchanged, and drops the whole
        // test.
        STABLE_LIST_ASSERT(slot != none && (list_changes == ledger().checks.changes ||
                                            (slot < ledger().pool.used &&
                                             ledger().pool.generations[slot] == generation)),
                           "stable_list: * of members: it is at the end, or its member was erased; "
                           "step on, and compare it with end()");
        using Value = std::remove_pointer_t<decltype(list->get(handle()))>;
        return static_cast<Value&>(Access::elements(*list).storage.values[slot]);
    }
    bool operator!=(const MemberIterator& other) const noexcept { return slot != other.slot; }

    STABLE_LIST_DETAIL_INLINE MemberIterator& operator++() {
        STABLE_LIST_ASSERT(slot != none, "stable_list: ++ of members or entries: it is at the end; "
                                         "compare it with end() first");
        if (STABLE_LIST_DETAIL_RARELY(table_time != table->time ||
                                      list_changes != ledger().checks.changes)) {
            // Make the out-of-line call on a copy, so that `*this` can stay in registers.
            const MemberIterator copy = *this;
            slot = copy.resume_row();
            return seek_next_member();
        }
        return arrive_at(following);
    }
    /// Moves to the first live member after `slot`. If `slot` is `none`, it moves to the first live
    /// member of the group.
    STABLE_LIST_DETAIL_INLINE MemberIterator& seek_next_member() noexcept {
        table_time = table->time;
        list_changes = ledger().checks.changes;
        return arrive_at(table->seek(ledger().pool, slot, key, Direction::forward));
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE const auto& ledger() const noexcept {
        return Access::elements(*list).ledger;
    }

private:
    /// Moves to `member`, and also finds the member that follows it. The loop's body may erase
    /// `member` and reuse its row, and the row then no longer shows where `member` stood.
    STABLE_LIST_DETAIL_INLINE MemberIterator& arrive_at(Index member) noexcept {
        slot = member;
        if (member != none) {
            const auto* const rows = table->arrays.rows;
            generation = rows[member].generation;
            edited_at = rows[member].edited_at;
            following = rows[member].link.next;
            rows_between = 0;
            while (following != none && STABLE_LIST_DETAIL_RARELY(!is_member(following))) {
                following = rows[following].link.next;
                ++rows_between;
            }
        }
        return *this;
    }
    /// For a linked row, whose generation cannot be 0.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool is_member(Index row) const noexcept {
        const auto& pool = ledger().pool;
        return table->arrays.rows[row].key == key && row < pool.used &&
               pool.generations[row] == table->arrays.rows[row].generation;
    }

    /// The rank of a row that was edited at `time`: `time` if the row was put at the back, and
    /// `-time` if it was put at the front. So ranks rise from the front of a group to its back. A
    /// row that was put beside another row has rank 0, which says nothing of its position.
    static std::int64_t rank_of(std::uint64_t time) noexcept {
        const auto age = static_cast<std::int64_t>(time);
        return time % 4 == Table::at_back ? age : time % 4 == Table::at_front ? -age : 0;
    }

    /// After an edit, finds the row after which the loop goes on, or `none` for the front. That is
    /// the current row, unless the row is *lost*: unlinked or reused since the iterator arrived.
    [[nodiscard]] STABLE_LIST_DETAIL_OUTLINE Index resume_row() const {
        ledger().checks.expect_not_replaced_since(list_changes);
        STABLE_LIST_ASSERT(
            table_time >= table->replaced_at,
            "stable_list: members: the Groups was cleared, assigned, loaded, moved or "
            "swapped; leave the loop at once, or do it afterwards");
        const auto* const rows = table->arrays.rows;
        if (table_time == table->time ||
            (rows[slot].edited_at == edited_at && rows[slot].generation != 0)) {
            return slot;
        }
        STABLE_LIST_ASSERT(!list->contains(handle()),
                           "stable_list: members: the current member was regrouped, moved or "
                           "removed; use for_each");
        const std::optional<Index> row = resume_row_by_following();
        return row.has_value() ? *row : resume_row_by_rank();
    }

    /// Finds the row before the lost row by going back from `following`, in O(1). It returns
    /// `nullopt` if `following` has been moved or unlinked too. It also returns `nullopt` if it
    /// meets a member that `move_before` or `move_after` has put there since.
    [[nodiscard]] std::optional<Index> resume_row_by_following() const noexcept {
        const auto* const rows = table->arrays.rows;
        if (following != none &&
            (rows[following].generation == 0 || rows[following].edited_at > table_time)) {
            return std::nullopt;
        }
        Index at = following != none ? rows[following].link.prev : table->ends_of(key).prev;
        for (Index old_rows_left = rows_between; at != none; at = rows[at].link.prev) {
            if (rows[at].edited_at <= table_time) {
                if (old_rows_left == 0 || is_member(at)) {
                    break; // this row stood before the lost one
                }
                --old_rows_left;
            } else if (is_member(at) && rank_of(rows[at].edited_at) == 0) {
                return std::nullopt;
            } else if (rows[at].key == key && rank_of(rows[at].edited_at) < 0) {
                break; // this row was put at the front, so the loop must not visit it
            }
        }
        return at;
    }

    /// Finds the row before the lost row as the last member with a lower rank. It asserts if a rank
    /// of 0 leaves the answer in doubt. O(the size of the group).
    [[nodiscard]] Index resume_row_by_rank() const {
        const auto* const rows = table->arrays.rows;
        const std::int64_t lost_rank = rank_of(edited_at);
        Index behind = none;
        [[maybe_unused]] bool is_sure = lost_rank != 0;
        const auto next_member = [&](Index row) {
            return table->seek(ledger().pool, row, key, Direction::forward);
        };
        for (Index at = next_member(none); lost_rank != 0 && at != none; at = next_member(at)) {
            const std::int64_t rank = rank_of(rows[at].edited_at);
            if (rank != 0 && rank > lost_rank) {
                break;
            }
            is_sure = rank != 0;
            behind = at;
        }
        STABLE_LIST_ASSERT(
            is_sure, "stable_list: members: the current member was erased and the Groups edited, "
                     "and move_before or move_after hides where it stood; use for_each");
        return behind;
    }
};

/// Steps along each group in turn. The groups come in the order of the slots that were their fronts
/// when the loop began.
///
/// While the list is unchanged, the iterator finds the fronts by itself, so loops that only read
/// cannot disturb each other. But an erase can change a group's front without the table knowing. So
/// the constructor also sets a flag in `arrays.fronts` for each front, to use after an erase.
/// Another loop may overwrite those flags, which `fronts_hash` then shows.
template <class Table, class List, class Entry>
struct EntryIterator {
    using iterator_category = std::forward_iterator_tag;
    using Index = typename List::handle_type::index_type;

    MemberIterator<Table, const List> member;
    std::size_t next_front = 0; // the slot at which the search for the next group starts
    std::uint32_t fronts_hash = 0;
    std::uint64_t list_changes = 0; // the list's count of changes when the loop began

    EntryIterator() = default;
    EntryIterator(const Table& table, const List& list)
        : member(table, list, {}), list_changes(member.ledger().checks.changes) {
        std::uint64_t hash = 0;
        for (Index slot = 0; slot < static_cast<Index>(table.arrays.rows_used); ++slot) {
            const bool is_set = is_front(slot);
            table.arrays.fronts[slot].store(is_set, std::memory_order_relaxed);
            hash = is_set ? xxh::stirred(hash, slot + std::uint64_t{1}) : hash;
        }
        fronts_hash = static_cast<std::uint32_t>(xxh::finished(hash));
        table.fronts_hash.store(fronts_hash, std::memory_order_relaxed);
        find_group();
    }

    [[nodiscard]] auto handle() const noexcept { return member.handle(); }
    Entry operator*() const noexcept { return {member.key, handle()}; }
    bool operator!=(const EntryIterator& other) const noexcept { return member != other.member; }

    EntryIterator& operator++() {
        STABLE_LIST_ASSERT(member.table == nullptr || member.table_time == member.table->time,
                           "stable_list: entries: the Groups was edited during the loop; edit it "
                           "afterwards, or in for_each");
        ++member;
        find_group();
        return *this;
    }

private:
    [[nodiscard]] bool is_front(Index slot) const noexcept {
        const Table& table = *member.table;
        const auto& pool = member.ledger().pool;
        return table.is_live(pool, slot) && table.seek(pool, slot, table.arrays.rows[slot].key,
                                                       Direction::backward) == Table::none;
    }
    /// Whether the slot was a front when the loop began.
    [[nodiscard]] bool was_front(Index slot) const {
        if (list_changes == member.ledger().checks.changes) {
            return is_front(slot);
        }
        STABLE_LIST_ASSERT(member.table->fronts_hash.load(std::memory_order_relaxed) == fronts_hash,
                           "stable_list: entries: the list was edited, and another entries loop "
                           "began inside this one; edit the list after the outer loop");
        return member.table->arrays.fronts[slot].load(std::memory_order_relaxed);
    }

    /// If the current group is finished, moves to the first member of the next group that has one.
    void find_group() {
        const auto& arrays = member.table->arrays;
        for (; member.slot == member.none && next_front < arrays.rows_used; ++next_front) {
            if (was_front(static_cast<Index>(next_front))) {
                // The row still has its key, even if it has been dropped since.
                member.key = arrays.rows[next_front].key;
                member.seek_next_member();
            }
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_GROUPS_GROUP_ITERATORS_HPP
