#ifndef STABLE_LIST_DETAIL_SLOTS_RECORDS_HPP
#define STABLE_LIST_DETAIL_SLOTS_RECORDS_HPP

#include "../support/memory.hpp"

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// The arrays that a list keeps for its slots, and what their fields mean.
//
// Invariant: only `SlotPool` and `Chain` write a link or a generation. Any other part may read
// them, so `links` and `generations` point to const, and those two classes cast the const away.

namespace stable_list::detail {

/// The index that names no slot: what lies beyond either end of the chain.
template <class Index>
inline constexpr Index no_slot = static_cast<Index>(-1);

/// What a used slot is doing, and how its records say so.
enum class SlotState {
    //             generation   link.next        link.prev
    attached,   // live         following slot   preceding slot
    detached,   // live         itself           the next slot of its bulk add, if it is in one
    free,       // 0            next free slot   last generation
    waiting,    // 0            `waiting_link`   last generation; T is erased, but still intact
    in_transit, // 0            itself           last generation; T is being built or destroyed
    retired,    // 0            itself           the highest generation
};

/// Holds the list links while the slot is attached, and the slot pool's data otherwise. The table
/// in `SlotState` says what each field means when.
template <class Index, class Generation>
struct Link {
    using IndexOrGeneration =
        std::conditional_t<(sizeof(Generation) > sizeof(Index)), Generation, Index>;

    Index next;
    IndexOrGeneration prev;
};

/// The time, on the list's own clock, at which a slot was last linked during a walk.
using Stamp = std::uint16_t;
inline constexpr Stamp last_stamp = 0xFFFF;

/// What the editing walks know of a slot; see `Turns`.
struct Turn {
    Stamp stamp;        // when the slot was last linked during a walk
    std::uint16_t owed; // a bit for each nested walk that has yet to visit the slot
};

/// Waiting slots in the order in which they were erased, linked through their notes.
template <class Index>
struct WaitingQueue {
    Index first = no_slot<Index>;
    Index last = no_slot<Index>; // meaningless while the queue is empty
};

/// A slot's *note*. No walk visits a waiting slot, so its queue link can overwrite its `Turn`.
union SlotNote {
    Turn turn;
    std::uint32_t next_waiting;
};

/// The most entries that the order cache can hold. There is one for each slot, and more for the
/// holes that can gather before edits stop patching the cache.
constexpr std::size_t cache_room(std::size_t capacity) noexcept {
    return capacity + capacity / 4 + 8;
}

/// Every per-slot array of a list, in one block that the storage provides.
///
///     | occupancy | ends, links | generations | notes | places | fence, entries, fence |
///
/// Only the records of the first `used` slots have been written.
template <class Index, class Generation, bool Cached>
struct Records {
    std::size_t capacity = 0;
    std::size_t used = 0;
    Word* occupancy = nullptr;                      // one bit for each slot, set while it is live
    const Link<Index, Generation>* links = nullptr; // `links[-1]` holds the ends of the chain
    const Generation* generations = nullptr;
    SlotNote* notes = nullptr;
    Index* places = nullptr; // `places` and `entries` are null without the order cache
    Index* entries = nullptr;

    /// Where each array begins in the block, in bytes. `end` is the size of the block.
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

    /// Points the arrays into a new block for `count` slots. No slot is used yet.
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

    /// Sets `used`. Each newly used slot gets a cleared occupancy bit, note and place. The caller
    /// must write that slot's link and generation.
    void use(std::size_t count) noexcept {
        for (auto word = words_for_bits(used); word < words_for_bits(count); ++word) {
            occupancy[word] = 0;
        }
        const std::size_t first_new = used;
        used = count;
        for (std::size_t slot = first_new; slot < count; ++slot) {
            notes[slot].turn = {};
            if constexpr (Cached) {
                places[slot] = 0;
            }
        }
    }

    /// Does what `use(used + 1)` does, without the loops.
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
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_RECORDS_HPP
