#ifndef STABLE_LIST_DETAIL_STORAGE_BLOCK_HPP
#define STABLE_LIST_DETAIL_STORAGE_BLOCK_HPP

#include "../support/memory.hpp"
#include "../support/poison.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

/// Values start on a cache line, so that those of 16, 32 or 64 bytes never straddle two.
template <class T>
constexpr std::size_t value_alignment() noexcept {
    return alignof(T) > 64 ? alignof(T) : 64;
}

/// The most slots that both the index type and the address space can hold.
template <class T, class LedgerType>
constexpr std::size_t heap_capacity_limit() noexcept {
    constexpr std::size_t by_index = LedgerType::most_slots;
    constexpr std::size_t by_bytes = std::size_t{PTRDIFF_MAX} / (sizeof(T) + 32);
    return by_index < by_bytes ? by_index : by_bytes;
}

/// Bytes from an allocator. It aligns them itself, so any allocator serves an over-aligned `T`.
/// It does not hold the allocator, so its owner must call `release`.
class Block {
public:
    /// Returns `size` bytes aligned to `alignment`, a power of two. The block must be empty.
    template <class Allocator>
    unsigned char* allocate(const Allocator& allocator, std::size_t size, std::size_t alignment) {
        static_assert(std::is_pointer_v<typename Traits<Allocator>::pointer>,
                      "stable_list: the allocator must use raw pointers");
        typename Traits<Allocator>::allocator_type bytes(allocator);
        start_ = Traits<Allocator>::allocate(bytes, size + alignment - 1);
        size_ = size + alignment - 1;
        return start_ + ((0 - address_of(start_)) & (alignment - 1));
    }

    template <class Allocator>
    void release(const Allocator& allocator) noexcept {
        if (start_ != nullptr) {
            detail::unpoison(start_, size_);
            typename Traits<Allocator>::allocator_type bytes(allocator);
            Traits<Allocator>::deallocate(bytes, start_, size_);
            *this = {};
        }
    }

private:
    template <class Allocator>
    using Traits = typename std::allocator_traits<Allocator>::template rebind_traits<unsigned char>;

    unsigned char* start_ = nullptr;
    std::size_t size_ = 0;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_BLOCK_HPP
