#ifndef STABLE_LIST_DETAIL_SLOTS_RECORDS_HPP
#define STABLE_LIST_DETAIL_SLOTS_RECORDS_HPP

#include "../support/memory.hpp"

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

/// The index that names no slot: what lies beyond either end of the chain.
template <class Index>
inline constexpr Index no_slot = static_cast<Index>(-1);

/// The chain's while its slot is attached, and else the slot pool's; see `SlotState`.
template <class Index, class Generation>
struct Link {
    using Either = std::conditional_t<(sizeof(Generation) > sizeof(Index)), Generation, Index>;

    Index next;
    Either prev;
};

using Stamp = std::uint16_t;
inline constexpr Stamp last_stamp = 0xFFFF;

/// What the editing walks know of a slot; see `Turns`.
struct Turn {
    Stamp stamp;        // when the slot was last linked during a walk
    std::uint16_t owed; // a bit for each nested walk that has yet to visit the slot
};

/// A waiting slot is in no walk, so its queue link takes the place of its turn.
union SlotNote {
    Turn turn;
    std::uint32_t next_waiting;
};

/// The most entries that the order cache can hold: one a slot, and its holes.
constexpr std::size_t cache_room(std::size_t capacity) noexcept {
    return capacity + capacity / 4 + 8;
}

/// Every per-slot array of a list, in one block that the storage provides.
///
///     | occupancy | ends, links | generations | notes | places | guard, entries, guard |
///
/// Only the records of the first `used` slots have been written.
template <class Index, class Generation, bool Cached>
struct Records {
    std::size_t capacity = 0;
    std::size_t used = 0;
    Word* occupancy = nullptr;                // a bit a slot, set while it is live
    Link<Index, Generation>* links = nullptr; // `links[-1]` holds the ends of the chain
    Generation* generations = nullptr;
    SlotNote* notes = nullptr;
    Index* places = nullptr; // these two are the order cache, and null without it
    Index* entries = nullptr;

    /// Where each array begins, in bytes.
    struct Offsets {
        std::size_t links, generations, notes, places, end;
    };
    static constexpr Offsets offsets_for(std::size_t count) noexcept {
        Offsets at{};
        at.links = detail::words_for_bits(count) * sizeof(Word);
        at.generations = at.links + (count + 1) * sizeof(Link<Index, Generation>);
        at.notes = detail::round_up(at.generations + count * sizeof(Generation), sizeof(SlotNote));
        at.places = detail::round_up(at.notes + count * sizeof(SlotNote), sizeof(Word));
        at.end = at.places + (Cached ? count + detail::cache_room(count) + 2 : 0) * sizeof(Index);
        return at;
    }

    /// Starts on a new block, with no slot used.
    void bind(unsigned char* block, std::size_t count) noexcept {
        const Offsets at = offsets_for(count);
        capacity = count;
        used = 0;
        occupancy = detail::array_at<Word>(block);
        links = detail::array_at<Link<Index, Generation>>(block + at.links) + 1;
        generations = detail::array_at<Generation>(block + at.generations);
        notes = detail::array_at<SlotNote>(block + at.notes);
        places = Cached ? detail::array_at<Index>(block + at.places) : nullptr;
        entries = Cached ? places + count + 1 : nullptr;
    }

    /// Sets `used`. A new slot is not live, and its link and generation are the caller's to write.
    void use(std::size_t count) noexcept {
        for (auto word = words_for_bits(used); word < words_for_bits(count); ++word) {
            occupancy[word] = 0;
        }
        for (std::size_t slot = std::exchange(used, count); slot < count; ++slot) {
            notes[slot].turn = {};
            if constexpr (Cached) {
                places[slot] = 0;
            }
        }
    }

    /// `use(used + 1)`, without the loops.
    void use_one_more() noexcept {
        if (used % word_bits == 0) {
            occupancy[used / word_bits] = 0;
        }
        notes[used].turn = {};
        if constexpr (Cached) {
            places[used] = 0;
        }
        ++used;
    }

    /// Copies all but the notes, and the order cache only if it has `entry_count` entries.
    void copy_from(const Records& other, std::size_t entry_count) noexcept {
        use(other.used);
        detail::copy_records(occupancy, other.occupancy, detail::words_for_bits(used));
        detail::copy_records(links - 1, other.links - 1, used + 1);
        detail::copy_records(generations, other.generations, used);
        if (entry_count != 0 && Cached) {
            detail::copy_records(places, other.places, used);
            detail::copy_records(entries, other.entries, entry_count);
        }
    }

    /// Exchanges all but the order cache, while each stays in its block.
    void swap_contents(Records& other) noexcept {
        const std::size_t ours = used;
        const std::size_t theirs = other.used;
        use(ours < theirs ? theirs : ours); // so that every slot of both has been written
        other.use(used);
        used = theirs;
        other.used = ours;
        detail::swap_records(occupancy, words_for_bits(ours), other.occupancy,
                             words_for_bits(theirs));
        detail::swap_records(links - 1, ours + 1, other.links - 1, theirs + 1);
        detail::swap_records(generations, ours, other.generations, theirs);
        detail::swap_records(notes, ours, other.notes, theirs);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_RECORDS_HPP
