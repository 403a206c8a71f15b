#ifndef STABLE_LIST_DETAIL_GROUPS_GROUP_TABLE_HPP
#define STABLE_LIST_DETAIL_GROUPS_GROUP_TABLE_HPP

#include "../slots/ledger_rules.hpp"
#include "group_marks.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

/// An integer, an enum or a handle as a number. Equal keys, and only those, give equal numbers.
template <class Key>
STABLE_LIST_DETAIL_INLINE std::uint64_t number_of(Key key) noexcept {
    if constexpr (std::is_class_v<Key>) {
        return key.bits();
    } else if constexpr (std::is_same_v<Key, char>) { // whose sign differs by platform
        return static_cast<unsigned char>(key);
    } else {
        return static_cast<std::uint64_t>(key);
    }
}

/// What `Groups` knows: a row a slot, linked into one of a power of two of chains.
///
///     chain 0   4 <-> 7 <-> 1        a key has one chain, which other keys may share
///     key       a     b     a        group a is 4, 1
///
/// The list tells it nothing, so a row may be *stale*: that of an element that has been erased. To
/// *drop* one is to unlink it, which is no edit, as no call shows it either way.
template <class Index, class Generation, class Key, class Allocator>
struct GroupTable {
    using Record = Link<Index, Index>;
    static constexpr Index none = no_slot<Index>;

    /// Where an edit put a row. It is the low two bits of that edit's time.
    enum Put : std::uint64_t { elsewhere, at_front, at_back };

    struct Row {
        std::uint64_t edited_at; // the `time` at which it last joined, moved or left
        Key key;
        Generation generation; // 0 if it is in no chain
        Record link;
    };
    using Walk = GroupMark<Index, Key>;

    /// What goes with the memory.
    struct Arrays {
        Block block;
        Row* rows = nullptr;
        Record* chains = nullptr;            // the ends of each
        std::atomic<bool>* fronts = nullptr; // by slot; see `EntryIterator`
        std::size_t capacity = 0;
        std::size_t chain_count = 0;
        unsigned chain_bits = 0;
        std::size_t group_count = 0; // 0 for a chain a slot
    } arrays;
    std::uint64_t time = 0; // of the last edit
    std::uint64_t replaced_at = 0;
    mutable std::atomic<std::size_t> members_at_marking{0}; // when `fronts` was last written
    GroupMarks<Index, Key> walks;
    Allocator allocator;

    explicit GroupTable(const Allocator& source) noexcept : allocator(source) {}
    GroupTable(const GroupTable&) = delete;
    GroupTable& operator=(const GroupTable&) = delete;
    ~GroupTable() {
        walks.end_all();
        arrays.block.release(allocator);
    }

    /// The ends of the chain of `key`.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Record ends_of(Key key) const noexcept {
        const std::uint64_t number = detail::number_of(key); // a tile's index, say
        return number < arrays.chain_count ? arrays.chains[number] : ends_of_large(key);
    }

    /// Whether the list, whose slot pool this is, still has a linked row's element.
    template <class Pool>
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool is_live(const Pool& pool,
                                                         Index slot) const noexcept {
        return slot < pool.used && pool.generations[slot] == arrays.rows[slot].generation &&
               arrays.rows[slot].generation != 0;
    }
    /// The next row of a group for which `counts(slot)` holds. After `none` comes the first.
    template <class Counts>
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Index seek_if(Index slot, Key key, Direction way,
                                                          Counts counts) const noexcept {
        do {
            const Record link = slot != none ? arrays.rows[slot].link : ends_of(key);
            slot = way == Direction::forward ? link.next : link.prev;
        } while (slot != none && (arrays.rows[slot].key != key || !counts(slot)));
        return slot;
    }
    /// The next live member of a group. After `none` comes the first.
    template <class Pool>
    [[nodiscard]] Index seek(const Pool& pool, Index slot, Key key, Direction way) const noexcept {
        return seek_if(slot, key, way, [&](Index row) { return is_live(pool, row); });
    }

    /// Links a slot beside one of the same key, or at an end for `none`, out of any chain it is in.
    STABLE_LIST_DETAIL_INLINE void move(Index slot, Generation generation, Key key, Index anchor,
                                        Direction side) noexcept {
        Row& row = arrays.rows[slot];
        if (STABLE_LIST_DETAIL_RARELY(walks.innermost != nullptr)) {
            walks.on_move(slot, row.link.prev, time);
        }
        if (row.generation != 0) {
            unlink(row);
        }
        row.edited_at = tick(anchor != none               ? elsewhere
                             : side == Direction::forward ? at_front
                                                          : at_back);
        row.key = key;
        row.generation = generation;
        link(slot, anchor, side);
    }
    void remove(Index slot) noexcept {
        drop(slot);
        arrays.rows[slot].edited_at = tick(elsewhere);
    }
    /// Unlinks a row. Its key and link stay, so that a loop can still step from it.
    STABLE_LIST_DETAIL_OUTLINE void drop(Index slot) noexcept {
        Row& row = arrays.rows[slot];
        walks.interrupt(slot, row.link.prev);
        row.generation = 0;
        unlink(row);
    }
    /// For a read of this group that meets a row which is not live in this list. It drops the row,
    /// unless the element is being built or belongs to a newer copy of the list. Returns the next.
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
        tick(elsewhere);
        walks.end_all();
        for (std::size_t slot = 0; slot < arrays.capacity; ++slot) {
            arrays.rows[slot] = {time, Key{}, 0, {none, none}};
        }
        for (std::size_t chain = 0; chain < arrays.chain_count; ++chain) {
            arrays.chains[chain] = {none, none};
        }
    }

    /// If the allocation throws, nothing has changed. Walks in progress carry on.
    STABLE_LIST_DETAIL_OUTLINE void grow(std::size_t capacity) {
        GroupTable larger(allocator);
        larger.time = time;
        larger.allocate(capacity, arrays.group_count);
        larger.clear();
        for (std::size_t chain = 0; chain < arrays.chain_count; ++chain) {
            for (Index slot = arrays.chains[chain].next; slot != none;
                 slot = arrays.rows[slot].link.next) {
                larger.arrays.rows[slot] = arrays.rows[slot];
                larger.link(slot, none, Direction::backward);
            }
        }
        for (Walk* walk = walks.innermost; walk != nullptr; walk = walk->outer_in_table) {
            // Back to a row of its own key, as the others may have changed chains.
            while (walk->row() != none && arrays.rows[walk->row()].key != walk->key) {
                walk->stand_on(arrays.rows[walk->row()].link.prev);
            }
            walk->interrupt();
        }
        std::swap(arrays, larger.arrays);
        time = larger.time;
    }

    /// Leaves it with capacity 0.
    void release() noexcept {
        begin_replacing(*this);
        arrays.block.release(allocator);
        arrays = {};
    }
    /// It allocates only if the sizes differ. After a throw, this is empty.
    void copy_from(const GroupTable& other) {
        begin_replacing(other);
        if (arrays.capacity != other.arrays.capacity ||
            arrays.chain_count != other.arrays.chain_count) {
            release();
            allocate(other.arrays.capacity, other.arrays.group_count);
        }
        arrays.group_count = other.arrays.group_count;
        detail::copy_records(arrays.rows, other.arrays.rows, arrays.capacity);
        detail::copy_records(arrays.chains, other.arrays.chains, arrays.chain_count);
    }
    /// The allocators stay.
    void swap_memory(GroupTable& other) noexcept {
        begin_replacing(other);
        other.begin_replacing(*this);
        std::swap(arrays, other.arrays);
    }

    [[nodiscard]] bool valid() const noexcept {
        const Row* const rows = arrays.rows;
        std::size_t unseen = 0;
        for (std::size_t slot = 0; slot < arrays.capacity; ++slot) {
            unseen += rows[slot].generation != 0 ? 1U : 0U;
        }
        for (std::size_t chain = 0; chain < arrays.chain_count; ++chain) {
            Index before = none;
            for (Index slot = arrays.chains[chain].next; slot != none;
                 slot = rows[slot].link.next) {
                if (slot >= arrays.capacity || unseen-- == 0 || rows[slot].generation == 0 ||
                    rows[slot].link.prev != std::exchange(before, slot) ||
                    chain_of(rows[slot].key) != chain || rows[slot].edited_at > time) {
                    return false;
                }
            }
            if (arrays.chains[chain].prev != before) {
                return false;
            }
        }
        return unseen == 0;
    }

private:
    /// The link of a row, or the ends of the chain for `none`.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Record& link_or(Record& ends, Index slot) noexcept {
        return slot == none ? ends : arrays.rows[slot].link;
    }
    /// Links a row into the chain of its key, as `Chain::link` does.
    STABLE_LIST_DETAIL_INLINE void link(Index slot, Index anchor, Direction side) noexcept {
        Record& ends = arrays.chains[chain_of(arrays.rows[slot].key)];
        Gap<Index> gap{anchor, anchor};
        if (side == Direction::forward) {
            gap.next = link_or(ends, anchor).next;
        } else {
            gap.prev = link_or(ends, anchor).prev;
        }
        arrays.rows[slot].link.next = gap.next;
        link_or(ends, gap.prev).next = slot;
        arrays.rows[slot].link.prev = gap.prev;
        link_or(ends, gap.next).prev = slot;
    }
    STABLE_LIST_DETAIL_INLINE void unlink(const Row& row) noexcept {
        Record& ends = arrays.chains[chain_of(row.key)];
        const Record link = row.link;
        link_or(ends, link.prev).next = link.next;
        link_or(ends, link.next).prev = link.prev;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY Record ends_of_large(Key key) const noexcept {
        return arrays.chain_count == 0 ? Record{none, none} : arrays.chains[chain_of(key)];
    }

    /// The low bits, so that small keys never meet, plus a hash of the rest.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE std::size_t chain_of(Key key) const noexcept {
        std::uint64_t number = detail::number_of(key);
        if (number >= arrays.chain_count) {
            const std::uint64_t high = (number >> arrays.chain_bits) * 0x9E3779B97F4A7C15;
            number += (high ^ high >> 32U) * 0x9E3779B97F4A7C15 >> 32U;
            number &= arrays.chain_count - 1;
        }
        return static_cast<std::size_t>(number);
    }

    /// For a table of capacity 0. It writes no row and no chain.
    void allocate(std::size_t capacity, std::size_t group_count) {
        if (capacity != 0) {
            unsigned bits = 0;
            while (bits < 31 &&
                   std::size_t{1} << bits < (group_count != 0 ? group_count : capacity)) {
                ++bits;
            }
            const std::uint64_t size = std::uint64_t{capacity} * (sizeof(Row) + sizeof(bool)) +
                                       (std::uint64_t{sizeof(Record)} << bits);
            if (size > PTRDIFF_MAX) {
                detail::fail_too_large("Groups");
            }
            arrays.rows = detail::array_at<Row>(
                arrays.block.allocate(allocator, static_cast<std::size_t>(size), alignof(Row)));
            arrays.chains = detail::array_at<Record>(arrays.rows + capacity);
            arrays.fronts =
                detail::array_at<std::atomic<bool>>(arrays.chains + (std::size_t{1} << bits));
            arrays.capacity = capacity;
            arrays.chain_count = std::size_t{1} << bits;
            arrays.chain_bits = bits;
        }
        arrays.group_count = group_count;
    }

    STABLE_LIST_DETAIL_INLINE std::uint64_t tick(Put where) noexcept {
        time = (time | 3U) + 1 + where;
        return time;
    }

    /// The rows of `source` may come here, so the time passes both.
    void begin_replacing(const GroupTable& source) noexcept {
        walks.end_all();
        time = time > source.time ? time : source.time;
        replaced_at = tick(elsewhere);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_GROUPS_GROUP_TABLE_HPP
