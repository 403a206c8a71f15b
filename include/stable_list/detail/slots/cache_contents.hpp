#ifndef STABLE_LIST_DETAIL_SLOTS_CACHE_CONTENTS_HPP
#define STABLE_LIST_DETAIL_SLOTS_CACHE_CONTENTS_HPP

#include "link.hpp"

#include <cstddef>

namespace stable_list::detail {

/// The order cache's arrays, for reading. `OrderCache` has the picture and the invariant.
template <class Index>
struct CacheContents {
    static constexpr Index none = no_slot<Index>;
    static constexpr Index detour = none;
    static constexpr Index tombstone = none - 1;

    const Index* entries = nullptr; // null if there is no cache to read
    const Index* positions = nullptr;
    std::size_t length = 0;
    bool has_detours = false;

    [[nodiscard]] bool cached(Index slot) const noexcept { return positions[slot] != none; }

    /// Whether every step that the array offers is the chain's.
    template <class Order>
    [[nodiscard]] bool agrees_with(const Order& chain) const noexcept {
        std::size_t position = 0; // of the first entry that no slot has accounted for
        bool owes_detour = false;
        const auto accounts_up_to = [&](std::size_t end) {
            for (; position < end && entries[position] >= tombstone; ++position) {
                owes_detour = owes_detour && entries[position] != detour;
            }
            return position == end;
        };
        bool agrees = entries[length] == detour;
        for (Index slot = chain.front(); agrees && slot != none; slot = chain.next(slot)) {
            if (cached(slot)) {
                const bool is_first = position == 0; // the guard is its detour
                agrees = positions[slot] < length && accounts_up_to(positions[slot]) &&
                         entries[position++] == slot && (is_first || !owes_detour);
            }
            owes_detour = !cached(slot);
            agrees = agrees && (has_detours || !owes_detour);
        }
        return agrees && accounts_up_to(length);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CACHE_CONTENTS_HPP
