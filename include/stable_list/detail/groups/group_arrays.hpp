#ifndef STABLE_LIST_DETAIL_GROUPS_GROUP_ARRAYS_HPP
#define STABLE_LIST_DETAIL_GROUPS_GROUP_ARRAYS_HPP

#include "../slots/ledger_rules.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>

// The memory of a `GroupTable`, and its sizes. A swap or a growth exchanges all of it together.
//
// Invariant: every row from `rows_used` on, and every chain from `chains_used` on, is empty. So a
// copy or a clear pays nothing for the spare room.

namespace stable_list::detail {

template <class Index, class Generation, class Key>
struct GroupArrays {
    using Record = Link<Index, Index>;
    static constexpr Index none = no_slot<Index>;

    struct Row {
        std::uint64_t edited_at; // the table's `time` at which it last joined, moved or left
        Key key;
        Generation generation; // the element's generation, or 0 if the row is in no chain
        Record link;
    };

    Block block;
    Row* rows = nullptr;
    Record* chains = nullptr;            // each chain's first row (`next`) and last (`prev`)
    std::atomic<bool>* fronts = nullptr; // a flag for each slot; see `EntryIterator`
    std::size_t capacity = 0;
    std::size_t chain_count = 0;
    std::size_t rows_used = 0;
    std::size_t chains_used = 0;
    unsigned chain_bits = 0;
    std::size_t group_count = 0; // as the user gave it; 0 means as many as the capacity

    /// Allocates empty arrays. The capacity must be 0 before the call.
    template <class Allocator>
    void allocate(Allocator& allocator, std::size_t row_count, std::size_t groups) {
        if (row_count != 0) {
            unsigned bits = 0;
            while (bits < 31 && std::size_t{1} << bits < (groups != 0 ? groups : row_count)) {
                ++bits;
            }
            const std::uint64_t size = std::uint64_t{row_count} * (sizeof(Row) + sizeof(bool)) +
                                       (std::uint64_t{sizeof(Record)} << bits);
            if (size > PTRDIFF_MAX) {
                detail::fail_too_large("Groups");
            }
            rows = detail::array_at<Row>(
                block.allocate(allocator, static_cast<std::size_t>(size), alignof(Row)));
            chains = detail::array_at<Record>(rows + row_count);
            fronts = detail::array_at<std::atomic<bool>>(chains + (std::size_t{1} << bits));
            capacity = row_count;
            chain_count = std::size_t{1} << bits;
            chain_bits = bits;
            rows_used = row_count;
            chains_used = chain_count;
            empty_from(0, 0);
        }
        group_count = groups;
    }

    /// Empties the rows and the chains from these numbers on, and counts the others as used.
    void empty_from(std::size_t first_row, std::size_t first_chain) noexcept {
        for (std::size_t slot = first_row; slot < rows_used; ++slot) {
            rows[slot] = {0, Key{}, 0, {none, none}};
        }
        for (std::size_t chain = first_chain; chain < chains_used; ++chain) {
            chains[chain] = {none, none};
        }
        rows_used = first_row;
        chains_used = first_chain;
    }

    /// Copies the rows and the chains of `other`, which has the same sizes.
    void copy_contents(const GroupArrays& other) noexcept {
        group_count = other.group_count;
        empty_from(other.rows_used, other.chains_used);
        detail::copy_records(rows, other.rows, rows_used);
        detail::copy_records(chains, other.chains, chains_used);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_GROUPS_GROUP_ARRAYS_HPP
