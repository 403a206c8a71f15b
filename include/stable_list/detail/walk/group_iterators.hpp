#ifndef STABLE_LIST_DETAIL_WALK_GROUP_ITERATORS_HPP
#define STABLE_LIST_DETAIL_WALK_GROUP_ITERATORS_HPP

#include "../slots/group_table.hpp"
#include "../support/access.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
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
    std::uint64_t edited_at = 0; // its row's, on arrival
    std::uint64_t seen = 0;      // the table's time, on arrival
    std::uint64_t list_replaced_at = 0;

    MemberIterator() = default;
    /// Before the first member.
    MemberIterator(const Table& groups, List& owner, Key group) noexcept
        : table(std::addressof(groups)), list(std::addressof(owner)), key(group),
          list_replaced_at(ledger().checks.replaced_at) {}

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
        STABLE_LIST_ASSERT(list_replaced_at == ledger().checks.replaced_at,
                           "stable_list: members or entries: the list was assigned, loaded, moved "
                           "or swapped; leave the loop at once, or use for_each");
        if (STABLE_LIST_DETAIL_RARELY(seen != table->time)) {
            const MemberIterator copy = *this; // so that this one can stay in registers
            slot = copy.place_after_edits();
        }
        return go_on();
    }
    /// To the first live member after `slot`, or of the group if that is `none`.
    STABLE_LIST_DETAIL_INLINE MemberIterator& go_on() noexcept {
        slot = table->seek(ledger().pool, slot, key, Direction::forward);
        if (slot != none) {
            generation = table->arrays.rows[slot].generation;
            edited_at = table->arrays.rows[slot].edited_at;
        }
        seen = table->time;
        return *this;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE const auto& ledger() const noexcept {
        return Access::elements(*list).ledger;
    }

private:
    /// Orders the rows that were put at an end of their group. For any other it is 0.
    static std::int64_t rank_of(std::uint64_t time) noexcept {
        const auto age = static_cast<std::int64_t>(time);
        return time % 4 == Table::at_back ? age : time % 4 == Table::at_front ? -age : 0;
    }

    /// The row to go on from, or `none` for the front. If its own was dropped or reused, that is
    /// the last one of a lower rank: O(the group).
    [[nodiscard]] STABLE_LIST_DETAIL_OUTLINE Index place_after_edits() const {
        STABLE_LIST_ASSERT(seen >= table->replaced_at,
                           "stable_list: members: the Groups was assigned, loaded, moved or "
                           "swapped; leave the loop at once, or use for_each");
        const auto* const rows = table->arrays.rows;
        if (rows[slot].edited_at == edited_at && rows[slot].generation != 0) {
            return slot;
        }
        STABLE_LIST_ASSERT(!list->contains(handle()),
                           "stable_list: members: the current member was regrouped, moved or "
                           "removed; use for_each");
        const std::int64_t own = rank_of(edited_at);
        Index behind = none;
        [[maybe_unused]] bool is_sure = own != 0;
        for (Index at = none;
             own != 0 && (at = table->seek(ledger().pool, at, key, Direction::forward)) != none;) {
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

#endif // STABLE_LIST_DETAIL_WALK_GROUP_ITERATORS_HPP
