#ifndef STABLE_LIST_DETAIL_SLOTS_CACHE_ENTRIES_HPP
#define STABLE_LIST_DETAIL_SLOTS_CACHE_ENTRIES_HPP

#include "records.hpp"

#include <cstddef>

// What the entries of the order cache mean, for the parts that only read them.
//
// Invariant: an entry is a slot, a tombstone or a detour. One more detour, a *guard entry*, stands
// before the first entry and after the last.

namespace stable_list::detail {

/// The two kinds of hole among the cache's entries.
template <class Index>
inline constexpr Index detour = no_slot<Index>;
template <class Index>
inline constexpr Index tombstone = no_slot<Index> - 1;

/// Walks prefetch this far ahead, in lists too long to fit in a core's own caches.
inline constexpr std::size_t prefetch_distance = 96;
inline constexpr std::size_t prefetch_from_length = 32768;

/// Where a step leads: a slot, and its entry, or one among detours.
template <class Index>
struct Neighbour {
    Index slot;
    const Index* entry;
};

/// The order cache's arrays, for reading.
template <class Index>
struct CacheView {
    const Index* entries = nullptr; // null if there is no cache to read
    const Index* places = nullptr;
    std::size_t length = 0;
    bool has_detours = false;

    [[nodiscard]] bool cached(Index slot) const noexcept {
        return entries != nullptr && places[slot] != no_slot<Index>;
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CACHE_ENTRIES_HPP
