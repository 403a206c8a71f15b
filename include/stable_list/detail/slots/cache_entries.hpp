#ifndef STABLE_LIST_DETAIL_SLOTS_CACHE_ENTRIES_HPP
#define STABLE_LIST_DETAIL_SLOTS_CACHE_ENTRIES_HPP

#include "records.hpp"

#include <cstddef>
#include <cstdint>

// What the entries of the order cache mean, for the parts that only read them.
//
// Invariant: an entry is a slot, a tombstone or a detour. One more detour, a *fence*, stands
// before the first entry and after the last.

namespace stable_list::detail {

/// The entry that means "follow the chain from here".
template <class Index>
inline constexpr Index detour = no_slot<Index>;
/// The entry that means "skip this". Both kinds of hole are above every slot's index, so
/// `entry >= tombstone` tests for either kind.
template <class Index>
inline constexpr Index tombstone = no_slot<Index> - 1;

/// When walks prefetch the elements, and how far ahead. That depends on the elements' type.
struct PrefetchPlan {
    std::uint32_t from_length = 0; // a walk prefetches if the cache has this many entries
    std::uint32_t distance = 0;    // in entries; below `from_length`
};

/// The order cache's arrays, for reading.
template <class Index>
struct CacheView {
    const Index* entries = nullptr; // null if there is no cache to read
    const Index* places = nullptr;  // each slot's index in `entries`, or `no_slot`
    std::size_t length = 0;
    bool has_detours = false;

    /// Whether this attached slot has an entry.
    [[nodiscard]] bool cached(Index slot) const noexcept {
        return entries != nullptr && places[slot] != no_slot<Index>;
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CACHE_ENTRIES_HPP
