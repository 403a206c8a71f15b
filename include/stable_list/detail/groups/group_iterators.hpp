#ifndef STABLE_LIST_DETAIL_GROUPS_GROUP_ITERATORS_HPP
#define STABLE_LIST_DETAIL_GROUPS_GROUP_ITERATORS_HPP

#include "../support/access.hpp"
#include "group_table.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <type_traits>

// What `members` and `entries` step with. They are const, so no edit can tell them anything. Each
// remembers some times instead, and compares them at its next step.

namespace stable_list::detail {

/// Steps along one group. If its member is erased, it goes on from where that one stood.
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
    std::uint64_t edited_at = 0;    // its row's, on arrival
    std::uint64_t seen = 0;         // the table's time, on arrival
    std::uint64_t list_changes = 0; // the list's count of changes, on arrival
    Index following = none;         // the next live member, on arrival
    Index rows_between = 0;         // the stale rows and other keys' rows before `following`

    MemberIterator() = default;
    /// Before the first member.
    MemberIterator(const Table& groups, List& owner, Key group) noexcept
        : table(std::addressof(groups)), list(std::addressof(owner)), key(group) {}

    [[nodiscard]] HandleType handle() const noexcept {
        return HandleType::from_parts(slot, generation);
    }
    auto& operator*() const {
        STABLE_LIST_ASSERT(slot < ledger().pool.used &&
                               ledger().pool.generations[slot] == generation,
                           "stable_list: * of members: it is at the end, or its member was erased; "
                           "step on, and compare it with end()");
        using Value = std::remove_pointer_t<decltype(list->get(handle()))>;
        return static_cast<Value&>(Access::elements(*list).storage.values[slot]);
    }
    bool operator!=(const MemberIterator& other) const noexcept { return slot != other.slot; }

    STABLE_LIST_DETAIL_INLINE MemberIterator& operator++() {
        STABLE_LIST_ASSERT(slot != none, "stable_list: ++ of members or entries: it is at the end; "
                                         "compare it with end() first");
        if (STABLE_LIST_DETAIL_RARELY(seen != table->time ||
                                      list_changes != ledger().checks.changes)) {
            const MemberIterator copy = *this; // so that this one can stay in registers
            slot = copy.place_after_edits();
            return go_on();
        }
        return arrive_at(following);
    }
    /// To the first live member after `slot`, or of the group if that is `none`.
    STABLE_LIST_DETAIL_INLINE MemberIterator& go_on() noexcept {
        seen = table->time;
        list_changes = ledger().checks.changes;
        return arrive_at(table->seek(ledger().pool, slot, key, Direction::forward));
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE const auto& ledger() const noexcept {
        return Access::elements(*list).ledger;
    }

private:
    /// Looks ahead too, as the loop's body may destroy every trace of where this member stood.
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
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool is_member(Index row) const noexcept {
        return table->arrays.rows[row].key == key && table->is_live(ledger().pool, row);
    }

    /// Orders the rows that were put at an end of their group. For any other it is 0.
    static std::int64_t rank_of(std::uint64_t time) noexcept {
        const auto age = static_cast<std::int64_t>(time);
        return time % 4 == Table::at_back ? age : time % 4 == Table::at_front ? -age : 0;
    }

    /// The row to go on from, or `none` for the front.
    [[nodiscard]] STABLE_LIST_DETAIL_OUTLINE Index place_after_edits() const {
        STABLE_LIST_ASSERT(list_changes >= ledger().checks.replaced_at,
                           "stable_list: members or entries: the list was assigned, loaded, moved "
                           "or swapped; leave the loop at once, or use for_each");
        STABLE_LIST_ASSERT(seen >= table->replaced_at,
                           "stable_list: members: the Groups was assigned, loaded, moved or "
                           "swapped; leave the loop at once, or use for_each");
        const auto* const rows = table->arrays.rows;
        if (seen == table->time ||
            (rows[slot].edited_at == edited_at && rows[slot].generation != 0)) {
            return slot;
        }
        STABLE_LIST_ASSERT(!list->contains(handle()),
                           "stable_list: members: the current member was regrouped, moved or "
                           "removed; use for_each");
        const std::optional<Index> place = place_before_following();
        return place.has_value() ? *place : place_by_rank();
    }

    /// Finds where the lost row stood by going back from the member that followed it, in O(1). It
    /// gives up if that member has moved too, or if `move_before` or `move_after` was used here.
    [[nodiscard]] std::optional<Index> place_before_following() const noexcept {
        const auto* const rows = table->arrays.rows;
        if (following != none &&
            (rows[following].generation == 0 || rows[following].edited_at > seen)) {
            return std::nullopt;
        }
        Index at = following != none ? rows[following].link.prev : table->ends_of(key).prev;
        for (Index old_rows_left = rows_between; at != none; at = rows[at].link.prev) {
            if (rows[at].edited_at <= seen) {
                if (old_rows_left == 0 || is_member(at)) {
                    break; // this row stood before the lost one
                }
                --old_rows_left;
            } else if (is_member(at) && rank_of(rows[at].edited_at) == 0) {
                return std::nullopt;
            } else if (rows[at].key == key && rank_of(rows[at].edited_at) < 0) {
                break; // it was put at the front, so it lies behind the loop
            }
        }
        return at;
    }

    /// Finds the last member whose rank is below the lost row's. O(the group).
    [[nodiscard]] Index place_by_rank() const {
        const auto* const rows = table->arrays.rows;
        const std::int64_t own = rank_of(edited_at);
        Index behind = none;
        [[maybe_unused]] bool is_sure = own != 0;
        const auto next_member = [&](Index row) {
            return table->seek(ledger().pool, row, key, Direction::forward);
        };
        for (Index at = next_member(none); own != 0 && at != none; at = next_member(at)) {
            const std::int64_t rank = rank_of(rows[at].edited_at);
            if (rank != 0 && rank > own) {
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

/// Steps along each group in turn, by the slot that was its front when the loop began.
///
/// An erase changes a front and leaves no trace of when, so the start of a loop marks the fronts.
/// Threads that do so at once write the same marks.
template <class Table, class List, class Entry>
struct EntryIterator {
    using iterator_category = std::forward_iterator_tag;

    MemberIterator<Table, const List> member;
    std::size_t next_front = 0;
    std::size_t members_at_marking = 0;

    EntryIterator() = default;
    EntryIterator(const Table& table, const List& list) : member(table, list, {}) {
        const auto& pool = member.ledger().pool;
        using Index = decltype(member.slot);
        for (Index slot = 0; slot < static_cast<Index>(table.arrays.capacity); ++slot) {
            const bool is_member = table.is_live(pool, slot);
            members_at_marking += is_member ? 1U : 0U;
            table.arrays.fronts[slot].store(is_member &&
                                                table.seek(pool, slot, table.arrays.rows[slot].key,
                                                           Direction::backward) == table.none,
                                            std::memory_order_relaxed);
        }
        table.members_at_marking.store(members_at_marking, std::memory_order_relaxed);
        find_group();
    }

    [[nodiscard]] auto handle() const noexcept { return member.handle(); }
    Entry operator*() const noexcept { return {member.key, handle()}; }
    bool operator!=(const EntryIterator& other) const noexcept { return member != other.member; }

    EntryIterator& operator++() {
        STABLE_LIST_ASSERT(member.table == nullptr || member.seen == member.table->time,
                           "stable_list: entries: the Groups was edited during the loop; edit it "
                           "afterwards, or in for_each");
        ++member;
        STABLE_LIST_ASSERT(member.table->members_at_marking.load(std::memory_order_relaxed) ==
                               members_at_marking,
                           "stable_list: entries: a member was erased, and then another entries "
                           "loop began inside this one; erase after the outer loop");
        find_group();
        return *this;
    }

private:
    void find_group() noexcept {
        const auto& arrays = member.table->arrays;
        for (; member.slot == member.none && next_front < arrays.capacity; ++next_front) {
            if (arrays.fronts[next_front].load(std::memory_order_relaxed)) {
                member.key = arrays.rows[next_front].key; // which a drop leaves there
                member.go_on();
            }
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_GROUPS_GROUP_ITERATORS_HPP
