#ifndef STABLE_LIST_DETAIL_STORAGE_PAGED_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_PAGED_STORAGE_HPP

#include "../support/rollback.hpp"
#include "block.hpp"
#include "construct.hpp"

#include <cstddef>
#include <utility>

namespace stable_list::detail {

/// Values live in pages that never move. Each growth adds one chunk of pages, and replaces the
/// block that holds the page table and the records, which nobody keeps a pointer into.
///
///     page table   0   1   2   3
///                  v   v   v   v
///     chunks      [ ] [ ] [     ]
template <class T, class LedgerType>
class PagedStorage {
public:
    static constexpr bool in_object = false;
    static constexpr bool grows = true;

    static constexpr std::size_t max_capacity() noexcept {
        return detail::heap_capacity_limit<T, LedgerType>();
    }

    /// Doubling keeps adds amortised O(1).
    static constexpr std::size_t capacity_after(std::size_t capacity) noexcept {
        const std::size_t doubled = capacity < page_size ? page_size : 2 * capacity;
        return doubled < max_capacity() ? doubled : max_capacity();
    }

    template <class Allocator>
    unsigned char* allocate(const Allocator& allocator, std::size_t capacity) {
        unsigned char* records = nullptr;
        grow(allocator, capacity, [&](unsigned char* place) { records = place; });
        return records;
    }

    /// Calls `move_records(new_place)` while the old records still exist. If an allocation throws,
    /// nothing has changed.
    template <class Allocator, class MoveRecords>
    void grow(const Allocator& allocator, std::size_t capacity, MoveRecords move_records) {
        const std::size_t page_count = detail::round_up(capacity, page_size) / page_size;
        const std::size_t table_bytes = page_count * sizeof(T*);
        Block block;
        Rollback release_unused_block([&] { block.release(allocator); });
        unsigned char* const bytes =
            block.allocate(allocator, table_bytes + LedgerType::bytes_for(capacity), alignof(T*));
        T** const pages = static_cast<T**>(static_cast<void*>(bytes));
        detail::copy_records(pages, pages_, page_count_);
        if (page_count > page_count_) {
            T* const values = add_chunk(allocator, (page_count - page_count_) * page_size);
            for (std::size_t page = page_count_; page < page_count; ++page) {
                pages[page] = values + (page - page_count_) * page_size;
            }
        }
        move_records(bytes + table_bytes);
        pages_ = pages;
        page_count_ = page_count;
        std::swap(block_, block);
    }

    template <class Allocator>
    void release(const Allocator& allocator) noexcept {
        while (newest_ != nullptr) {
            Block block = newest_->block;
            newest_ = newest_->older;
            block.release(allocator);
        }
        block_.release(allocator);
        *this = {};
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE T* address(std::size_t slot) const noexcept {
        return pages_[slot / page_size] + slot % page_size;
    }
    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        const std::size_t last = page_count_ * page_size - 1;
        STABLE_LIST_DETAIL_PREFETCH(address(slot < last ? slot : last));
    }
    static std::size_t run_length(std::size_t slot, std::size_t end) noexcept {
        return end - slot < page_size ? end - slot : page_size;
    }

    /// O(chunks), which is the number of times the list has grown.
    [[nodiscard]] std::size_t slot_of(const void* pointer) const noexcept {
        std::size_t end = page_count_ * page_size;
        for (const Chunk* chunk = newest_; chunk != nullptr; chunk = chunk->older) {
            const std::size_t offset =
                detail::offset_in_array<T>(address(chunk->first_slot), pointer);
            if (offset < end - chunk->first_slot) {
                return chunk->first_slot + offset;
            }
            end = chunk->first_slot;
        }
        return max_capacity();
    }

private:
    static constexpr std::size_t page_size = 32;

    /// Stands at the start of the block it describes, before the values.
    struct Chunk {
        Block block;
        const Chunk* older;
        std::size_t first_slot;
    };

    template <class Allocator>
    T* add_chunk(const Allocator& allocator, std::size_t slot_count) {
        const std::size_t header_bytes =
            detail::round_up(sizeof(Chunk), detail::value_alignment<T>());
        Block block;
        unsigned char* const bytes = block.allocate(
            allocator, header_bytes + slot_count * sizeof(T), detail::value_alignment<T>());
        newest_ = detail::construct_in_place<Chunk>(bytes, [&] {
            return Chunk{block, newest_, page_count_ * page_size};
        });
        detail::poison(bytes + header_bytes, slot_count * sizeof(T));
        return static_cast<T*>(static_cast<void*>(bytes + header_bytes));
    }

    T** pages_ = nullptr;
    std::size_t page_count_ = 0;
    const Chunk* newest_ = nullptr;
    Block block_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_PAGED_STORAGE_HPP
