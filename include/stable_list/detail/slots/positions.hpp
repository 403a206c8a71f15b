#ifndef STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP
#define STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP

#include "order_cache.hpp"

#include <cstddef>
#include <cstdint>

// Finds the position of an attached slot in the order, and the slot at a position.
//
// A cached slot's position is its place in the order cache, less the holes before it, plus the
// uncached slots before it. The count starts from the nearer end of the cache. For an uncached
// slot, the search first follows the chain to the nearest cached slot, or to an end of the chain.
//
// Invariant: `Positions` only reads the list, so several threads may ask at once.

namespace stable_list::detail {

/// A `Positions` is valid until the next edit of its list.
template <class Index, class Generation>
class Positions {
    static constexpr Index none = no_slot<Index>;

public:
    Positions(const Chain<Index, Generation>& chain, CacheView<Index> cache) noexcept
        : chain_(chain), cache_(cache) {}

    [[nodiscard]] std::size_t position_of(Index slot) const noexcept {
        return is_fresh() ? cache_.places[slot] : count_position(slot);
    }

    /// `position` must be below the size.
    [[nodiscard]] Index slot_at(std::size_t position) const noexcept {
        return is_fresh() ? cache_.entries[position] : search(position);
    }

    /// Whether `a` comes before `b` in the order.
    [[nodiscard]] bool precedes(Index a, Index b) const noexcept {
        if (cache_.entries != nullptr && !cache_.has_detours) {
            return cache_.places[a] < cache_.places[b];
        }
        // The call takes the address of a copy, so that `*this` can stay in registers above.
        const Positions copy = *this;
        return copy.precedes_by_nearest_entries(a, b);
    }

private:
    /// `count_slots` reads this many entries at a time. `search` walks this far from an end.
    static constexpr std::size_t block_length = 32;

    /// Says that a slot lies `steps` links after the entry at `place`. `steps` may be negative.
    /// `place` is -1 for the start of the chain, and the cache's length for the end.
    struct NearestEntry {
        std::ptrdiff_t place;
        std::ptrdiff_t steps;
    };

    /// Whether the cache has no holes, so that each slot's place is its position.
    [[nodiscard]] bool is_fresh() const noexcept {
        return cache_.entries != nullptr && !cache_.has_detours && cache_.length == chain_.size;
    }

    /// Follows the chain both ways at once, until it finds a cached slot or an end. It goes only
    /// forward while a sort has the `prev` links.
    [[nodiscard]] NearestEntry nearest_entry_of(Index slot) const noexcept {
        Index behind = slot;
        for (std::ptrdiff_t steps = 0;; ++steps, slot = chain_.link_of(slot).next) {
            if (slot == none || cache_.cached(slot)) {
                const std::size_t place = slot == none ? cache_.length : cache_.places[slot];
                return {static_cast<std::ptrdiff_t>(place), -steps};
            }
            if (!chain_.prev_is_borrowed) {
                behind = static_cast<Index>(chain_.link_of(behind).prev);
                if (behind == none || cache_.cached(behind)) {
                    return {behind == none ? -1
                                           : static_cast<std::ptrdiff_t>(cache_.places[behind]),
                            steps + 1};
                }
            }
        }
    }

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY bool
    precedes_by_nearest_entries(Index a, Index b) const noexcept {
        const NearestEntry of_a = nearest_entry_of(a);
        const NearestEntry of_b = nearest_entry_of(b);
        return of_a.place != of_b.place ? of_a.place < of_b.place : of_a.steps < of_b.steps;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY std::size_t
    count_position(Index slot) const noexcept {
        const NearestEntry nearest = nearest_entry_of(slot);
        // A negative number of steps wraps round here, so that adding `steps` subtracts.
        const auto steps = static_cast<std::size_t>(nearest.steps);
        const auto place = static_cast<std::size_t>(nearest.place);
        if (nearest.place < 0) {
            return steps - 1;
        }
        if (place < cache_.length / 2) {
            return uncached_from(chain_.front()) + count_slots(0, place) + steps;
        }
        return chain_.size - (place == cache_.length ? 0 : count_slots(place, cache_.length)) +
               steps;
    }

    /// The number of uncached slots that follow one another in the chain, starting with `slot`.
    [[nodiscard]] std::size_t uncached_from(Index slot) const noexcept {
        std::size_t count = 0;
        for (; slot != none && !cache_.cached(slot); slot = chain_.link_of(slot).next) {
            ++count;
        }
        return count;
    }

    /// Counts the slots in the entries [first, last), and the uncached slots that follow each one.
    /// The entry at `last` must be a slot, or the back fence.
    [[nodiscard]] std::size_t count_slots(std::size_t first, std::size_t last) const noexcept {
        const Index* const entries = cache_.entries;
        std::size_t count = last - first;
        std::size_t at = first;
        for (; at + block_length <= last; at += block_length) {
            count -= count_holes<block_length>(entries + at, tombstone<Index>);
        }
        for (; at < last; ++at) {
            count -= entries[at] >= tombstone<Index> ? 1U : 0U;
        }
        return cache_.has_detours ? count + count_uncached(first, last) : count;
    }

    /// Counts the uncached slots that the detours in the entries (first, last] stand for.
    [[nodiscard]] std::size_t count_uncached(std::size_t first, std::size_t last) const noexcept {
        constexpr std::size_t stride = 8;
        std::size_t count = 0;
        const Index* entry = cache_.entries + first + 1;
        for (const Index* const end = cache_.entries + last + 1; entry != end; ++entry) {
            while (static_cast<std::size_t>(end - entry) > stride &&
                   count_holes<stride>(entry, detour<Index>) == 0) {
                entry += stride;
            }
            while (*entry != detour<Index> && entry + 1 != end) {
                ++entry;
            }
            count += *entry == detour<Index> ? uncached_at_detour(entry) : 0;
        }
        return count;
    }

    /// The number of uncached slots that the detour at `entry` stands for. There may be several
    /// detours between two cached slots. The first detour counts the slots, and the rest count 0.
    [[nodiscard]] std::size_t uncached_at_detour(const Index* entry) const noexcept {
        do {
            --entry;
        } while (*entry == tombstone<Index>);
        return *entry == detour<Index> ? 0 : uncached_from(chain_.link_of(*entry).next);
    }

    /// Counts how many of `Count` entries are at least `lowest`. Pass `tombstone` to count all
    /// holes, or `detour` to count only detours. `Count` is fixed so that -O2 vectorises the loop.
    template <std::size_t Count>
    [[nodiscard]] static Index count_holes(const Index* entries, Index lowest) noexcept {
        Index holes = 0;
        for (std::size_t i = 0; i < Count; ++i) {
            holes = static_cast<Index>(holes + (entries[i] >= lowest));
        }
        return holes;
    }

    /// Finds the slot at `position` by following the chain from a slot nearby. It starts at an end
    /// if that end is near, or if there is no cache. Otherwise it starts at the entry that would be
    /// right if the holes were spread evenly.
    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY Index search(std::size_t position) const noexcept {
        const std::size_t size = chain_.size;
        const bool from_front = position < size / 2 || chain_.prev_is_borrowed;
        Index slot = from_front ? chain_.ends->next : static_cast<Index>(chain_.ends->prev);
        std::size_t at = from_front ? 0 : size - 1;
        if (cache_.entries != nullptr && (from_front ? position : at - position) > block_length) {
            auto place = static_cast<Index>(std::uint64_t{position} * cache_.length / size);
            while (place < cache_.length && cache_.entries[place] >= tombstone<Index>) {
                ++place;
            }
            if (place < cache_.length) {
                slot = cache_.entries[place];
                at = count_position(slot);
            }
        }
        for (; at < position; ++at) {
            slot = chain_.link_of(slot).next;
        }
        for (; at > position; --at) {
            slot = static_cast<Index>(chain_.link_of(slot).prev);
        }
        return slot;
    }

    const Chain<Index, Generation>& chain_;
    CacheView<Index> cache_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP
