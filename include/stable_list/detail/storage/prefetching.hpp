#ifndef STABLE_LIST_DETAIL_STORAGE_PREFETCHING_HPP
#define STABLE_LIST_DETAIL_STORAGE_PREFETCHING_HPP

#include "../slots/cache_entries.hpp"
#include "../support/compiler.hpp"
#include "element_types.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

// Prefetches the elements ahead of a walk, and decides by their type when that pays.
//
// Invariant: prefetching makes no data race, even beside a thread that writes another element.

namespace stable_list::detail {

/// Whether `T` is a pointer that owns its object. A walk is then after the object.
template <class T>
inline constexpr bool points_to_object = false;
template <class Object>
inline constexpr bool points_to_object<std::unique_ptr<Object>> =
    std::is_class_v<Object> && !std::is_volatile_v<Object>;
template <class Object>
inline constexpr bool points_to_object<std::shared_ptr<Object>> =
    std::is_class_v<Object> && !std::is_volatile_v<Object>;

/// A walk prefetches once the elements outgrow a core's own caches. A loop of virtual calls starts
/// sooner, because each mispredicted call stops the processor from loading ahead by itself. Its
/// steps are slow, so it looks less far ahead.
template <class T>
constexpr PrefetchPlan choose_prefetch_plan() noexcept {
    constexpr bool is_virtual = is_holder<T> || points_to_object<T>;
    constexpr std::size_t usual_object_size = 64;
    constexpr std::size_t bytes_each = sizeof(T) + (points_to_object<T> ? usual_object_size : 0);
    constexpr std::size_t length = std::size_t{is_virtual ? 256U : 2048U} * 1024 / bytes_each;
    constexpr std::uint32_t distance = is_virtual ? 16 : 96;
    return {length > 2 * std::size_t{distance} ? static_cast<std::uint32_t>(length) : 2 * distance,
            distance};
}
template <class T>
inline constexpr PrefetchPlan prefetch_plan = detail::choose_prefetch_plan<T>();

/// Prefetches the object of a smart pointer that another thread may be writing. C++ has no way to
/// read such a pointer, so one machine instruction loads its first word. A stale word is harmless,
/// because a prefetch never faults. On other processors this does nothing.
STABLE_LIST_DETAIL_INLINE void prefetch_through([[maybe_unused]] const void* pointer) noexcept {
#if defined(__GNUC__) && defined(__x86_64__)
    const void* object = nullptr;
    __asm__ volatile("mov {(%q1), %0|%0, [%q1]}" : "=r"(object) : "r"(pointer));
    STABLE_LIST_DETAIL_PREFETCH(object);
#elif defined(__GNUC__) && defined(__aarch64__)
    const void* object = nullptr;
    __asm__ volatile("ldr %0, [%1]" : "=r"(object) : "r"(pointer));
    STABLE_LIST_DETAIL_PREFETCH(object);
#endif
}

/// Prefetches an element that lies ahead of `entry`, by `Step` 1 or -1. It does so even if that
/// entry is a hole, because a branch would mispredict. The object of a pointer is prefetched when
/// the walk has come halfway to it. A walk that `IsExclusive` counts as a write, so it may read the
/// pointer.
template <std::ptrdiff_t Step, bool IsExclusive, class Owner, class Index>
STABLE_LIST_DETAIL_INLINE void prefetch_ahead(const Owner& owner, const Index* entry) noexcept {
    using T = typename Owner::Value;
    constexpr std::ptrdiff_t ahead = Step * std::ptrdiff_t{prefetch_plan<T>.distance};
    owner.storage.prefetch(entry[ahead]);
    if constexpr (points_to_object<T>) {
        if (entry[ahead / 2] < tombstone<Index>) {
            if constexpr (IsExclusive) {
                STABLE_LIST_DETAIL_PREFETCH(owner.storage.values[entry[ahead / 2]].get());
            } else {
                detail::prefetch_through(owner.storage.values + entry[ahead / 2]);
            }
        }
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_PREFETCHING_HPP
