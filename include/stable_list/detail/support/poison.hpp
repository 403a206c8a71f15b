#ifndef STABLE_LIST_DETAIL_SUPPORT_POISON_HPP
#define STABLE_LIST_DETAIL_SUPPORT_POISON_HPP

#include <cstddef>

#if defined(STABLE_LIST_NO_POISON)
#elif defined(__SANITIZE_ADDRESS__)
#define STABLE_LIST_DETAIL_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define STABLE_LIST_DETAIL_ASAN
#endif
#endif

#ifdef STABLE_LIST_DETAIL_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace stable_list::detail {

/// Under AddressSanitizer, makes a use of these bytes an error until `unpoison`.
inline void poison([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t size) noexcept {
#ifdef STABLE_LIST_DETAIL_ASAN
    __asan_poison_memory_region(start, size);
#endif
}

inline void unpoison([[maybe_unused]] const void* start,
                     [[maybe_unused]] std::size_t size) noexcept {
#ifdef STABLE_LIST_DETAIL_ASAN
    __asan_unpoison_memory_region(start, size);
#endif
}

#ifdef STABLE_LIST_DETAIL_ASAN
inline constexpr bool poisons_free_slots = true;
#else
inline constexpr bool poisons_free_slots = false;
#endif

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_POISON_HPP
