#ifndef STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP
#define STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP

#include "order_cache.hpp"

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// Turns linked slots into positions and back. It changes nothing, so any thread may ask.
///
/// A cached slot's position is its place in the cache, less the holes before it, plus the uncached
/// slots before it. These are counted from the nearer end. Any other slot follows the chain to the
/// nearest cached slot, or end. Good until the next edit.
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

    [[nodiscard]] bool precedes(Index a, Index b) const noexcept {
        if (cache_.entries != nullptr && !cache_.has_detours) {
            return cache_.places[a] < cache_.places[b];
        }
        const Positions copy = *this; // so that the quick way keeps `*this` in registers
        return copy.precedes_by_anchors(a, b);
    }

private:
    static constexpr std::size_t block = 32;

    /// A slot lies `steps` after the entry at `place`, which is -1 or the length for an end.
    struct Anchor {
        std::ptrdiff_t place;
        std::ptrdiff_t steps;
    };

    [[nodiscard]] bool is_fresh() const noexcept {
        return cache_.entries != nullptr && !cache_.has_detours && cache_.length == chain_.size;
    }

    [[nodiscard]] Anchor anchor_of(Index slot) const noexcept {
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

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY bool precedes_by_anchors(Index a,
                                                                         Index b) const noexcept {
        const Anchor of_a = anchor_of(a);
        const Anchor of_b = anchor_of(b);
        return of_a.place != of_b.place ? of_a.place < of_b.place : of_a.steps < of_b.steps;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY std::size_t
    count_position(Index slot) const noexcept {
        const Anchor anchor = anchor_of(slot);
        const auto steps = static_cast<std::size_t>(anchor.steps); // may wrap, and then subtracts
        const auto place = static_cast<std::size_t>(anchor.place);
        if (anchor.place < 0) {
            return steps - 1;
        }
        if (place < cache_.length / 2) {
            return uncached_from(chain_.front()) + count_slots(0, place) + steps;
        }
        return chain_.size - (place == cache_.length ? 0 : count_slots(place, cache_.length)) +
               steps;
    }

    [[nodiscard]] std::size_t uncached_from(Index slot) const noexcept {
        std::size_t count = 0;
        for (; slot != none && !cache_.cached(slot); slot = chain_.link_of(slot).next) {
            ++count;
        }
        return count;
    }

    /// The slots in the entries from `first` to `last`, with the uncached ones that follow each.
    /// The entry at `last` must be a slot, or the guard.
    [[nodiscard]] std::size_t count_slots(std::size_t first, std::size_t last) const noexcept {
        const Index* const entries = cache_.entries;
        std::size_t count = last - first;
        std::size_t at = first;
        for (; at + block <= last; at += block) {
            count -= count_holes<block>(entries + at, tombstone<Index>);
        }
        for (; at < last; ++at) {
            count -= entries[at] >= tombstone<Index> ? 1U : 0U;
        }
        return cache_.has_detours ? count + count_uncached(first, last) : count;
    }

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
            count += *entry == detour<Index> ? uncached_behind(entry) : 0;
        }
        return count;
    }

    /// A gap between two cached slots may have several detours. Only its first one counts it.
    [[nodiscard]] std::size_t uncached_behind(const Index* entry) const noexcept {
        while (*--entry == tombstone<Index>) {
        }
        return *entry == detour<Index> ? 0 : uncached_from(chain_.link_of(*entry).next);
    }

    /// The entries that are at least `lowest`. A fixed count is what compilers vectorise at -O2.
    template <std::size_t Count>
    [[nodiscard]] static Index count_holes(const Index* entries, Index lowest) noexcept {
        Index holes = 0;
        for (std::size_t i = 0; i < Count; ++i) {
            holes = static_cast<Index>(holes + (entries[i] >= lowest));
        }
        return holes;
    }

    /// Starts from a slot that would be right if the holes were spread evenly, or else from an end.
    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY Index search(std::size_t position) const noexcept {
        const std::size_t size = chain_.size;
        const bool from_front = position < size / 2 || chain_.prev_is_borrowed;
        Index slot = from_front ? chain_.ends->next : static_cast<Index>(chain_.ends->prev);
        std::size_t at = from_front ? 0 : size - 1;
        if (cache_.entries != nullptr && (from_front ? position : at - position) > block) {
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
