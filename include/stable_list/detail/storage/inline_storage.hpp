#ifndef STABLE_LIST_DETAIL_STORAGE_INLINE_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_INLINE_STORAGE_HPP

#include "../support/memory.hpp"
#include "../support/poison.hpp"

#include <cstddef>

namespace stable_list::detail {

#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4324) // padding for alignas, which is the point
#endif

/// The values and the records, inside the list object.
template <std::size_t N, class T, class LedgerType>
class InlineStorage {
    static_assert(N >= 1 && N <= LedgerType::most_slots,
                  "stable_list: Inline<N> needs N from 1 to the Index type's maximum minus 1; "
                  "use a wider Index or a smaller N");

public:
    static constexpr bool in_object = true;
    static constexpr bool grows = false;

    static constexpr std::size_t max_capacity() noexcept { return N; }

    template <class Allocator>
    unsigned char* allocate(const Allocator& /*unused*/, std::size_t /*always_n*/) noexcept {
        detail::poison(values_, sizeof values_);
        return records_;
    }

    template <class Allocator>
    void release(const Allocator& /*unused*/) noexcept {
        detail::unpoison(values_, sizeof values_);
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE T* address(std::size_t slot) const noexcept {
        return static_cast<T*>(static_cast<void*>(values_)) + slot;
    }
    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        detail::prefetch_in_array<T>(address(0), slot);
    }
    static std::size_t run_length(std::size_t slot, std::size_t end) noexcept { return end - slot; }
    [[nodiscard]] std::size_t slot_of(const void* pointer) const noexcept {
        return detail::offset_in_array<T>(address(0), pointer);
    }

private:
    // Mutable because constness is the list's to apply, as with the heap storages' pointers.
    alignas(T) mutable unsigned char values_[N * sizeof(T)];
    alignas(LedgerType::record_alignment) mutable unsigned char records_[LedgerType::bytes_for(N)];
};

#ifdef _MSC_VER
#pragma warning(pop)
#endif

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_INLINE_STORAGE_HPP
