#ifndef STABLE_LIST_DETAIL_SLOTS_CURSOR_HPP
#define STABLE_LIST_DETAIL_SLOTS_CURSOR_HPP

#include "link.hpp"

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// A slot, and where the order cache has it.
template <class Index>
struct Place {
    Index slot;
    const Index* entry;
};

/// A place in a walk. `entry` means something only while `epoch` is the cache's.
template <class Index>
struct Cursor {
    Index slot = no_slot<Index>;
    const Index* entry = nullptr;
    std::uint64_t epoch = 0;
};

/// Walks prefetch from this length on. Below it, the values fit in a core's own caches.
inline constexpr std::size_t look_from_length = 32768;
inline constexpr std::size_t look_distance = 96;

/// For a walk that has nothing to load ahead.
struct Cold {
    void prefetch(std::size_t /*slot*/) const noexcept {}
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CURSOR_HPP
