#ifndef STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP

#include "../../options.hpp"
#include "../slots/ledger.hpp"
#include "block.hpp"

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// Says where the values and the ledger's records live, and nothing else. Each kind has:
///
///     in_object, grows      whether the memory moves with the list; whether it is added in place
///     max_capacity()
///     allocate(a, n)        room for n slots, all poisoned; returns the records
///     release(a)
///     address(slot)
///     prefetch(slot)        a hint; any number is safe
///     run_length(slot, end) how many slots from this one on, up to `end`, are side by side
///     slot_of(pointer)      the slot that holds this address, or a number past every slot
template <class Kind, class T, class LedgerType>
class Storage;

/// The most slots that both the index type and the address space can hold.
template <class T, class LedgerType>
constexpr std::size_t heap_capacity_limit() noexcept {
    constexpr std::size_t by_index = LedgerType::most_slots;
    constexpr std::size_t by_bytes = std::size_t{PTRDIFF_MAX} / (sizeof(T) + 32);
    return by_index < by_bytes ? by_index : by_bytes;
}

template <class T>
std::size_t offset_in_array(const T* array, const T* pointer) noexcept {
    return (address_of(pointer) - address_of(array)) / sizeof(T);
}

/// By integer arithmetic, because `slot` may lie outside the array.
template <class T>
STABLE_LIST_DETAIL_INLINE void prefetch_in_array(const T* array, std::size_t slot) noexcept {
    STABLE_LIST_DETAIL_PREFETCH(
        reinterpret_cast<const void*>(address_of(array) + slot * sizeof(T)));
}

/// One block: the values, then the records.
template <class T, class LedgerType>
class Storage<Preallocated, T, LedgerType> {
public:
    static constexpr bool in_object = false;
    static constexpr bool grows = false;

    static constexpr std::size_t max_capacity() noexcept {
        return heap_capacity_limit<T, LedgerType>();
    }

    template <class Allocator>
    unsigned char* allocate(const Allocator& allocator, std::size_t capacity) {
        const std::size_t value_bytes =
            round_up(capacity * sizeof(T), LedgerType::record_alignment);
        unsigned char* const bytes = block_.allocate(
            allocator, value_bytes + LedgerType::bytes_for(capacity), value_alignment<T>());
        values_ = static_cast<T*>(static_cast<void*>(bytes));
        poison(bytes, value_bytes);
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
        prefetch_in_array(values_, slot);
    }
    static std::size_t run_length(std::size_t slot, std::size_t end) noexcept { return end - slot; }
    [[nodiscard]] std::size_t slot_of(const T* pointer) const noexcept {
        return offset_in_array<T>(values_, pointer);
    }

private:
    T* values_ = nullptr;
    Block block_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP
