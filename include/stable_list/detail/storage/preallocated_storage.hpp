#ifndef STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP

#include "../support/memory.hpp"
#include "block.hpp"

#include <cstddef>

namespace stable_list::detail {

// A storage says where the values and the ledger's records live, and nothing else. Each kind has:
//
//     in_object, grows      whether the memory moves with the list; whether it is added in place
//     max_capacity()
//     allocate(a, n)        room for n slots, all poisoned; returns the records
//     release(a)
//     address(slot)
//     prefetch(slot)        a hint; any number is safe
//     run_length(slot, end) how many slots from this one on, up to `end`, are side by side
//     slot_of(pointer)      the slot that holds this address, or a number past every slot

/// One block: the values, then the records.
template <class T, class LedgerType>
class PreallocatedStorage {
public:
    static constexpr bool in_object = false;
    static constexpr bool grows = false;

    static constexpr std::size_t max_capacity() noexcept {
        return detail::heap_capacity_limit<T, LedgerType>();
    }

    template <class Allocator>
    unsigned char* allocate(const Allocator& allocator, std::size_t capacity) {
        const std::size_t value_bytes =
            detail::round_up(capacity * sizeof(T), LedgerType::record_alignment);
        unsigned char* const bytes = block_.allocate(
            allocator, value_bytes + LedgerType::bytes_for(capacity), detail::value_alignment<T>());
        values_ = static_cast<T*>(static_cast<void*>(bytes));
        detail::poison(bytes, value_bytes);
        return bytes + value_bytes;
    }

    template <class Allocator>
    void release(const Allocator& allocator) noexcept {
        block_.release(allocator);
        values_ = nullptr;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE T* address(std::size_t slot) const noexcept {
        return values_ + slot;
    }
    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        detail::prefetch_in_array(values_, slot);
    }
    static std::size_t run_length(std::size_t slot, std::size_t end) noexcept { return end - slot; }
    [[nodiscard]] std::size_t slot_of(const void* pointer) const noexcept {
        return detail::offset_in_array<T>(values_, pointer);
    }

private:
    T* values_ = nullptr;
    Block block_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP
