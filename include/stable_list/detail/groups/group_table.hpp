#ifndef STABLE_LIST_DETAIL_GROUPS_GROUP_TABLE_HPP
#define STABLE_LIST_DETAIL_GROUPS_GROUP_TABLE_HPP

#include "../slots/ledger_rules.hpp"
#include "group_arrays.hpp"
#include "group_keys.hpp"
#include "group_marks.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

// The data of a `Groups`: one row for each slot, linked into chains. The number of chains is a
// power of two.
//
//     chain 0   4 <-> 7 <-> 1        a key has one chain, which other keys may share
//     key       a     b     a        group a is 4, 1
//
// The list does not tell the table about an erase, so the erased element's row stays linked. Such a
// row is *stale*. To *drop* a stale row is to unlink it. A drop does not count as an edit, because
// no public call can see the difference.
//
// Invariant: a row is linked, in the chain of its key, if and only if its generation is not 0.

namespace stable_list::detail {

template <class Index, class Generation, class Key, class Allocator>
struct GroupTable {
    using Arrays = GroupArrays<Index, Generation, Key>;
    using Row = typename Arrays::Row;
    using Record = typename Arrays::Record;
    static constexpr Index none = no_slot<Index>;

    /// Where in its group an edit put a row. This is stored in the low two bits of the edit's time.
    enum RowPosition : std::uint64_t { elsewhere, at_front, at_back };

    using Walk = GroupMark<Index, Key>;

    Arrays arrays;
    std::uint64_t time = 0;        // the time of the last edit; see `advance_time`
    std::uint64_t replaced_at = 0; // `time` at the last clear, assignment, load, move or swap
    mutable std::atomic<std::uint32_t> fronts_hash{0}; // says which `fronts` are set
    GroupMarks<Index, Key> walks;
    Allocator allocator;

    explicit GroupTable(const Allocator& source) noexcept : allocator(source) {}
    GroupTable(const GroupTable&) = delete;
    GroupTable& operator=(const GroupTable&) = delete;
    ~GroupTable() {
        walks.end_all();
        arrays.block.release(allocator);
    }

    /// The ends of the chain of `key`. A small key, such as a tile's index, needs no hash.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Record ends_of(Key key) const noexcept {
        const std::uint64_t number = detail::chain_number(key);
        return number < arrays.chain_count ? arrays.chains[number] : ends_of_large_key(key);
    }

    /// Whether the slot's row is linked, and its element is still live in the list's `pool`.
    template <class Pool>
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool is_live(const Pool& pool,
                                                         Index slot) const noexcept {
        return slot < pool.used && pool.generations[slot] == arrays.rows[slot].generation &&
               arrays.rows[slot].generation != 0;
    }
    /// The next row after `slot`, in the direction `way`, that has `key` and for which
    /// `counts(row)` holds. Pass `none` to search from the start. Returns `none` if there is no
    /// such row.
    template <class Counts>
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Index seek_if(Index slot, Key key, Direction way,
                                                          Counts counts) const noexcept {
        do {
            const Record link = slot != none ? arrays.rows[slot].link : ends_of(key);
            slot = way == Direction::forward ? link.next : link.prev;
        } while (slot != none && (arrays.rows[slot].key != key || !counts(slot)));
        return slot;
    }
    /// The next live member of a group after `slot`. Pass `none` to get the first member.
    template <class Pool>
    [[nodiscard]] Index seek(const Pool& pool, Index slot, Key key, Direction way) const noexcept {
        return seek_if(slot, key, way, [&](Index row) { return is_live(pool, row); });
    }

    /// Puts a slot's row in the group `key`, on the given `side` of `anchor`. If `anchor` is
    /// `none`, `forward` means the front and `backward` means the back. A linked row is unlinked
    /// first.
    STABLE_LIST_DETAIL_INLINE void move(Index slot, Generation generation, Key key, Index anchor,
                                        Direction side) noexcept {
        Row& row = arrays.rows[slot];
        if (STABLE_LIST_DETAIL_RARELY(walks.innermost != nullptr)) {
            walks.on_move(slot, row.link.prev, time);
        }
        const RowPosition end = side == Direction::forward ? at_front : at_back;
        row.edited_at = advance_time(anchor == none ? end : elsewhere);
        if (row.generation != 0) {
            unlink(arrays.chains[chain_of(row.key)], row);
        }
        row.key = key;
        row.generation = generation;
        link_new(slot, anchor, side);
    }
    /// `move` to an end. It is out of line, so that a `set` that changes nothing adds only a few
    /// instructions to the game's loop.
    template <Direction Side>
    STABLE_LIST_DETAIL_OUTLINE void regroup(Index slot, Generation generation, Key key) noexcept {
        move(slot, generation, key, none, Side);
    }
    /// The same as `regroup`, when no walk is in progress. A move within one group has a path of
    /// its own, which needs no saved registers and takes about ten fewer instructions.
    template <Direction Side>
    STABLE_LIST_DETAIL_INLINE void move_to_end(Index slot, Generation generation,
                                               Key key) noexcept {
        Row& row = arrays.rows[slot];
        const std::uint64_t number = detail::chain_number(key);
        if (row.generation != generation || row.key != key || number >= arrays.chain_count) {
            return regroup<Side>(slot, generation, key);
        }
        row.edited_at = advance_time(Side == Direction::forward ? at_front : at_back);
        unlink(arrays.chains[number], row);
        link(arrays.chains[number], slot, none, Side);
    }
    /// Takes a row out of its group. Unlike `drop`, this counts as an edit.
    void remove(Index slot) noexcept {
        drop(slot);
        arrays.rows[slot].edited_at = advance_time(elsewhere);
    }
    /// Unlinks a row. Its key and link stay, so that a loop can still step from it.
    STABLE_LIST_DETAIL_OUTLINE void drop(Index slot) noexcept {
        Row& row = arrays.rows[slot];
        walks.interrupt(slot, row.link.prev);
        row.generation = 0;
        unlink(arrays.chains[chain_of(row.key)], row);
    }
    /// Steps past a row that is not live in this list, and returns the next row of the chain. It
    /// drops the row if the row has `key` and is stale. The row is not stale if its element is
    /// still being built, or if its generation comes from a newer copy of the list.
    template <class LedgerType>
    STABLE_LIST_DETAIL_OUTLINE Index pass_stale_row(const LedgerType& ledger, Key key,
                                                    Index slot) noexcept {
        const Generation generation = arrays.rows[slot].generation;
        const std::uint64_t bits = std::uint64_t{generation} << ledger.pool.index_bits | slot;
        // If generations wrap, a newer one cannot be told from an older one.
        const bool was_issued =
            LedgerType::wraps_generations ||
            (slot < ledger.pool.used && ledger.pool.last_generation(slot) >= generation);
        if (arrays.rows[slot].key == key && was_issued &&
            (ledger.marks.innermost == nullptr || !detail::is_being_built(ledger, bits))) {
            drop(slot);
        }
        return arrays.rows[slot].link.next;
    }

    void clear() noexcept {
        replaced_at = advance_time(elsewhere);
        walks.end_all();
        arrays.empty_from(0, 0);
    }

    /// Moves the rows to larger arrays. Walks in progress carry on. If the allocation throws,
    /// nothing has changed.
    STABLE_LIST_DETAIL_OUTLINE void grow(std::size_t capacity) {
        GroupTable larger(allocator);
        larger.arrays.allocate(larger.allocator, capacity, arrays.group_count);
        for (std::size_t chain = 0; chain < arrays.chain_count; ++chain) {
            for (Index slot = arrays.chains[chain].next; slot != none;
                 slot = arrays.rows[slot].link.next) {
                larger.arrays.rows[slot] = arrays.rows[slot];
                larger.link_new(slot, none, Direction::backward);
            }
        }
        for (Walk* walk = walks.innermost; walk != nullptr; walk = walk->outer_in_table) {
            // Step the walk back to a row of its own key. Other keys may now be in other chains.
            while (walk->row() != none && arrays.rows[walk->row()].key != walk->key) {
                walk->stand_on(arrays.rows[walk->row()].link.prev);
            }
            walk->interrupt();
        }
        std::swap(arrays, larger.arrays);
        advance_time(elsewhere); // the loops that have no mark notice by this
    }

    /// Asserts that no walk is using the rows, so that they may be replaced.
    void expect_replaceable() const {
        STABLE_LIST_ASSERT(walks.innermost == nullptr,
                           "stable_list: assignment, load, move or swap: the Groups is in use by "
                           "its for_each; note the request, and act on it after the frame");
    }
    /// Frees the memory, and leaves the table with capacity 0.
    void release() noexcept {
        begin_replacing(*this);
        arrays.block.release(allocator);
        arrays = {};
    }
    /// Copies `other`, and allocates only if the sizes differ. After a throw, this table is empty.
    void copy_from(const GroupTable& other) {
        begin_replacing(other);
        if (arrays.capacity != other.arrays.capacity ||
            arrays.chain_count != other.arrays.chain_count) {
            release();
            arrays.allocate(allocator, other.arrays.capacity, other.arrays.group_count);
        }
        arrays.copy_contents(other.arrays);
    }
    /// Exchanges the arrays of two tables. Each table keeps its allocator.
    void swap_memory(GroupTable& other) noexcept {
        begin_replacing(other);
        other.begin_replacing(*this);
        std::swap(arrays, other.arrays);
    }

    /// Checks the invariant, the links, and that no row is newer than the table's `time`.
    [[nodiscard]] bool valid() const noexcept {
        const Row* const rows = arrays.rows;
        std::size_t unseen = 0; // the linked rows that the loop over the chains has yet to meet
        for (std::size_t slot = 0; slot < arrays.capacity; ++slot) {
            unseen += rows[slot].generation != 0 ? 1U : 0U;
        }
        for (std::size_t chain = 0; chain < arrays.chain_count; ++chain) {
            Index before = none;
            for (Index slot = arrays.chains[chain].next; slot != none;
                 slot = rows[slot].link.next) {
                if (slot >= arrays.rows_used || chain >= arrays.chains_used || unseen == 0 ||
                    rows[slot].generation == 0 || rows[slot].link.prev != before ||
                    chain_of(rows[slot].key) != chain || rows[slot].edited_at > time) {
                    return false;
                }
                --unseen;
                before = slot;
            }
            if (arrays.chains[chain].prev != before) {
                return false;
            }
        }
        return unseen == 0;
    }

private:
    /// The link of a row, or the ends of the chain for `none`.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Record& link_or_ends(Record& ends,
                                                                 Index slot) noexcept {
        return slot == none ? ends : arrays.rows[slot].link;
    }
    /// Links a row into the chain of its key, as `Chain::link` does.
    STABLE_LIST_DETAIL_INLINE void link(Record& ends, Index slot, Index anchor,
                                        Direction side) noexcept {
        Gap<Index> gap{anchor, anchor};
        if (side == Direction::forward) {
            gap.next = link_or_ends(ends, anchor).next;
        } else {
            gap.prev = link_or_ends(ends, anchor).prev;
        }
        arrays.rows[slot].link.next = gap.next;
        link_or_ends(ends, gap.prev).next = slot;
        arrays.rows[slot].link.prev = gap.prev;
        link_or_ends(ends, gap.next).prev = slot;
    }
    /// `link`, for a row or a chain that may not have been used before.
    STABLE_LIST_DETAIL_INLINE void link_new(Index slot, Index anchor, Direction side) noexcept {
        const std::size_t chain = chain_of(arrays.rows[slot].key);
        if (STABLE_LIST_DETAIL_RARELY(slot >= arrays.rows_used)) {
            arrays.rows_used = std::size_t{slot} + 1;
        }
        if (STABLE_LIST_DETAIL_RARELY(chain >= arrays.chains_used)) {
            arrays.chains_used = chain + 1;
        }
        link(arrays.chains[chain], slot, anchor, side);
    }
    STABLE_LIST_DETAIL_INLINE void unlink(Record& ends, const Row& row) noexcept {
        const Record link = row.link;
        link_or_ends(ends, link.prev).next = link.next;
        link_or_ends(ends, link.next).prev = link.prev;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY Record ends_of_large_key(Key key) const noexcept {
        return arrays.chain_count == 0 ? Record{none, none} : arrays.chains[chain_of(key)];
    }

    /// Two keys below `chain_count` never share a chain.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE std::size_t chain_of(Key key) const noexcept {
        std::uint64_t number = detail::chain_number(key);
        if (number >= arrays.chain_count) {
            number = detail::fold_to_chain(number, arrays.chain_bits);
        }
        return static_cast<std::size_t>(number);
    }

    /// Advances `time` to the next multiple of 4, adds `where`, and returns the new time.
    STABLE_LIST_DETAIL_INLINE std::uint64_t advance_time(RowPosition where) noexcept {
        time = (time | 3U) + 1 + where;
        return time;
    }

    /// Call this before this table's rows are replaced. The new rows may come from `source`,
    /// so `time` moves past the times of both tables.
    void begin_replacing(const GroupTable& source) noexcept {
        expect_replaceable();
        time = time > source.time ? time : source.time;
        replaced_at = advance_time(elsewhere);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_GROUPS_GROUP_TABLE_HPP
