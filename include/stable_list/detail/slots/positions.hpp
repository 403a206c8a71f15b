#ifndef STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP
#define STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP

#include "../support/compiler.hpp"
#include "cache_contents.hpp"
#include "chain.hpp"

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// Turns linked slots into positions and back. It changes nothing, so any thread may ask.
///
/// A cached slot's position is its place in the cache, less the holes before it, plus the uncached
/// slots before it. These are counted from the nearer end. With no cache, it follows the chain.
template <class Index, class Generation>
class Positions {
    using Cache = CacheContents<Index>;
    static constexpr Index none = no_slot<Index>;

public:
    Positions(const Chain<Index, Generation>& chain, Cache cache) noexcept
        : chain_(chain), cache_(cache) {}

    [[nodiscard]] std::size_t position_of(Index slot) const noexcept {
        return is_exact() ? cache_.positions[slot] : count_position(slot);
    }

    /// `position` must be below the size.
    [[nodiscard]] Index slot_at(std::size_t position) const noexcept {
        return is_exact() ? cache_.entries[position] : search(position);
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool precedes(Index a, Index b) const noexcept {
        if (cache_.entries != nullptr && !cache_.has_detours) {
            return cache_.positions[a] < cache_.positions[b];
        }
        return Positions(*this).precedes_by_anchors(a,
                                                    b); // a copy, so that this stays in registers
    }

private:
    static constexpr std::size_t block = 32;

    /// The entry of the first cached slot from some slot on, or the length; and the steps to it.
    struct Anchor {
        std::size_t entry;
        std::size_t steps;
    };

    [[nodiscard]] bool is_exact() const noexcept {
        return cache_.entries != nullptr && !cache_.has_detours && cache_.length == chain_.size();
    }

    [[nodiscard]] Anchor anchor_of(Index slot) const noexcept {
        std::size_t steps = 0;
        for (; slot != none && !cache_.cached(slot); slot = chain_.next(slot)) {
            ++steps;
        }
        return {slot == none ? cache_.length : cache_.positions[slot], steps};
    }

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY bool precedes_by_anchors(Index a,
                                                                         Index b) const noexcept {
        if (cache_.entries == nullptr) {
            return count_position(a) < count_position(b);
        }
        const Anchor of_a = anchor_of(a);
        const Anchor of_b = anchor_of(b);
        return of_a.entry != of_b.entry ? of_a.entry < of_b.entry : of_a.steps > of_b.steps;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY std::size_t
    count_position(Index slot) const noexcept {
        if (cache_.entries == nullptr) {
            std::size_t steps = 0;
            Index ahead = slot;
            for (; (slot = chain_.prev(slot)) != none; ++steps) { // both ways, to the nearer end
                if ((ahead = chain_.next(ahead)) == none) {
                    return chain_.size() - 1 - steps;
                }
            }
            return steps;
        }
        const Anchor anchor = anchor_of(slot);
        if (anchor.entry < cache_.length / 2) {
            return uncached_from(chain_.front()) + count_slots(0, anchor.entry) - anchor.steps;
        }
        return chain_.size() - count_slots(anchor.entry, cache_.length) - anchor.steps;
    }

    [[nodiscard]] std::size_t uncached_from(Index slot) const noexcept {
        return anchor_of(slot).steps;
    }

    /// The slots in the entries from `first` to `last`, with the uncached ones that follow each.
    /// The entry at `last` must be a slot, or the guard.
    [[nodiscard]] std::size_t count_slots(std::size_t first, std::size_t last) const noexcept {
        const Index* const entries = cache_.entries;
        std::size_t count = last - first;
        std::size_t at = first;
        for (; at + block <= last; at += block) {
            count -= count_holes<block>(entries + at, Cache::tombstone);
        }
        for (; at < last; ++at) {
            count -= entries[at] >= Cache::tombstone ? 1U : 0U;
        }
        return cache_.has_detours ? count + count_uncached(first, last) : count;
    }

    [[nodiscard]] std::size_t count_uncached(std::size_t first, std::size_t last) const noexcept {
        constexpr std::size_t stride = 8;
        std::size_t count = 0;
        const Index* entry = cache_.entries + first + 1;
        for (const Index* const end = cache_.entries + last + 1; entry != end; ++entry) {
            for (; static_cast<std::size_t>(end - entry) > stride; entry += stride) {
                if (count_holes<stride>(entry, Cache::detour) != 0) {
                    break;
                }
            }
            while (*entry != Cache::detour && entry + 1 != end) {
                ++entry;
            }
            count += *entry == Cache::detour ? uncached_behind(entry) : 0;
        }
        return count;
    }

    /// A gap between two cached slots may have several detours. Its first one answers for it.
    [[nodiscard]] std::size_t uncached_behind(const Index* detour) const noexcept {
        while (*--detour == Cache::tombstone) {
        }
        return *detour == Cache::detour ? 0 : uncached_from(chain_.next(*detour));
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
        const std::size_t size = chain_.size();
        Index slot = position < size / 2 ? chain_.front() : chain_.back();
        std::size_t at = position < size / 2 ? 0 : size - 1;
        const auto distance_to = [&](std::size_t other) {
            return other < position ? position - other : other - position;
        };
        if (cache_.entries != nullptr && distance_to(at) > block) {
            auto entry = static_cast<Index>(std::uint64_t{position} * cache_.length / size);
            while (entry < cache_.length && cache_.entries[entry] >= Cache::tombstone) {
                ++entry;
            }
            if (entry < cache_.length) {
                slot = cache_.entries[entry];
                at = count_position(slot);
            }
        }
        const Direction way = at < position ? Direction::forward : Direction::backward;
        for (std::size_t steps = distance_to(at); steps != 0; --steps) {
            slot = chain_.after(slot, way);
        }
        return slot;
    }

    const Chain<Index, Generation>& chain_;
    Cache cache_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP
