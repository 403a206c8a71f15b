#ifndef STABLE_LIST_DETAIL_SLOTS_TURNS_HPP
#define STABLE_LIST_DETAIL_SLOTS_TURNS_HPP

#include "marks.hpp"
#include "owed_bits.hpp"

#include <cstddef>
#include <cstdint>

// Knows which elements an editing walk has yet to visit, whatever its callback adds or moves.
//
// At first a walk goes by *stamps*. The list has a clock. A slot that is linked during a walk is
// stamped with the time, and the walk skips every slot whose stamp is not earlier than its `began`.
//
//     chain    A <-> B <-> x <-> C <-> y      a walk that began at 7 is visiting B,
//     stamp    0     6     7     2     7      and has added x and y
//
// Stamps cannot tell whether a moved element has had its turn. So before the first such move, or a
// sort, the walk sets its *owed bit* in each slot that it has yet to visit, and goes by those bits.
//
// Invariant: a walk that goes by stamps has yet to visit exactly the slots beyond its position that
// it does not skip. Any other walk has yet to visit the attached slots that have its bit.

namespace stable_list::detail {

template <class Index, class Generation>
struct Turns {
    using MarkType = Mark<Index>;
    using Order = Chain<Index, Generation>;
    static constexpr Index none = no_slot<Index>;

    Stamp clock = 0; // no slot's stamp is later than this

    /// Makes each walk that goes by stamps skip a slot that was just linked. There must be a mark.
    template <class Pool>
    STABLE_LIST_DETAIL_INLINE void skip(Index slot, Marks<Index>& marks, Pool& pool) noexcept {
        if (marks.innermost->began == 0) {
            give_walks_their_time(marks, pool);
        }
        pool.notes[slot].turn.stamp = clock;
    }
    /// Makes each walk that goes by owed bits skip a slot that was just added or attached.
    STABLE_LIST_DETAIL_INLINE static void clear_owed_bits(Index slot, const Marks<Index>& marks,
                                                          SlotNote* notes) noexcept {
        notes[slot].turn.owed = 0;
        for (const MarkType* mark = marks.innermost; mark != nullptr; mark = mark->outer) {
            if (STABLE_LIST_DETAIL_RARELY(mark->has_own_owed_bits)) {
                OwedBits<Index>(*mark, notes).set(slot, false);
            }
        }
    }

    /// Call this before an attached slot is moved. Each walk that could lose track of the slot
    /// starts to use its owed bit, which costs O(n) for that walk.
    template <class Pool>
    static void prepare_move(Index slot, Marks<Index>& marks, const Order& chain,
                             Pool& pool) noexcept {
        for (MarkType* mark = marks.innermost; mark != nullptr; mark = mark->outer) {
            if (goes_by_stamps(*mark) && slot != mark->current &&
                !skips(*mark, pool.notes[slot].turn)) {
                set_owed_bits(*mark, chain, pool);
            }
        }
    }

    /// Call this before a sort. Each walk that goes by stamps starts to use its owed bit. A walk
    /// will go on from wherever the sort puts its current element.
    template <class Pool>
    static void prepare_sort(Marks<Index>& marks, const Order& chain, Pool& pool) {
        for (MarkType* mark = marks.innermost; mark != nullptr; mark = mark->outer) {
            if (goes_by_stamps(*mark)) {
                set_owed_bits(*mark, chain, pool);
            }
            // If the current element was moved, but not erased or detached, it is the position
            // again.
            if (mark->depth != 0 && !mark->has_let_go &&
                pool.state(mark->current) == SlotState::attached) {
                mark->displaced = false;
            }
        }
    }

    /// Returns the next slot for the walk to visit, or `none` if the walk is over. If the walk goes
    /// by owed bits, this clears that slot's bit.
    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE static Index take_next(const MarkType& walk, const Order& chain,
                                                     SlotNote* notes) noexcept {
        if (STABLE_LIST_DETAIL_RARELY(walk.goes_by_owed_bits)) {
            return take_next_owed(walk, chain, notes, Way);
        }
        return next_by_stamps<Way>(walk, walk.position(), chain, notes);
    }
    /// Like `take_next`, for a walk that goes by stamps and whose position is `from`.
    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE static Index next_by_stamps(const MarkType& walk, Index from,
                                                          const Order& chain,
                                                          const SlotNote* notes) noexcept {
        Index slot = chain.after(from, Way);
        if (walk.began != 0 && walk.kind == MarkKind::walk) {
            while (slot != none && notes[slot].turn.stamp >= walk.began) {
                slot = chain.after(slot, Way);
            }
        }
        return slot;
    }

private:
    static bool skips(const MarkType& walk, Turn turn) noexcept {
        return walk.began != 0 && turn.stamp >= walk.began;
    }
    static bool goes_by_stamps(const MarkType& mark) noexcept {
        return mark.kind == MarkKind::walk && !mark.goes_by_owed_bits && !mark.ended;
    }

    /// Sets the walk's owed bit in just the slots that it has yet to visit.
    template <class Pool>
    STABLE_LIST_DETAIL_OUTLINE static void set_owed_bits(MarkType& walk, const Order& chain,
                                                         Pool& pool) {
        OwedBits<Index>::acquire(walk, pool.used);
        const OwedBits<Index> owed(walk, pool.notes);
        walk.leave_cache();
        const Direction way = walk.way;
        const Index position = walk.position();
        bool is_ahead = position == none;
        for (Index slot = chain.first(way); slot != none; slot = chain.after(slot, way)) {
            owed.set(slot, is_ahead && !skips(walk, pool.notes[slot].turn));
            is_ahead = is_ahead || slot == position;
        }
    }

    /// Finds the next slot that has the walk's owed bit, and clears the bit. The search goes from
    /// the walk's position to the end of the chain, and then on from the start.
    STABLE_LIST_DETAIL_OUTLINE static Index take_next_owed(const MarkType& walk, const Order& chain,
                                                           SlotNote* notes,
                                                           Direction way) noexcept {
        const OwedBits<Index> owed(walk, notes);
        const Index position = walk.position();
        Index slot = position;
        do {
            slot = chain.after(slot, way);
            if (slot != none && owed.has(slot)) {
                owed.set(slot, false);
                return slot;
            }
        } while (slot != position);
        return none;
    }

    /// Sets `began` in each mark that has no time yet. A walk gets its time only when it first sees
    /// a link, so most walks never touch the clock.
    template <class Pool>
    STABLE_LIST_DETAIL_OUTLINE void give_walks_their_time(Marks<Index>& marks,
                                                          Pool& pool) noexcept {
        MarkType* timed = marks.innermost;
        bool has_new_walk = false;
        for (; timed != nullptr && timed->began == 0; timed = timed->outer) {
            has_new_walk = has_new_walk || timed->depth != 0;
        }
        if (has_new_walk && clock == last_stamp) {
            turn_clock_back(timed, pool);
            clock = marks.walk_depth();
        } else if (has_new_walk) {
            ++clock;
        }
        for (MarkType* mark = marks.innermost; mark != timed; mark = mark->outer) {
            mark->began = clock;
        }
    }

    /// Makes room on a clock that has run out. The time of each walk, from `timed` outward, becomes
    /// its depth. Each stamp becomes the depth of the innermost walk that skips it. O(used slots).
    template <class Pool>
    static void turn_clock_back(MarkType* timed, Pool& pool) noexcept {
        for (Index slot = 0; slot < static_cast<Index>(pool.used); ++slot) {
            if (pool.state(slot) == SlotState::waiting) {
                continue; // its note holds a queue link, and no stamp
            }
            Stamp& stamp = pool.notes[slot].turn.stamp;
            const MarkType* walk = timed;
            while (walk != nullptr && (walk->depth == 0 || stamp < walk->began)) {
                walk = walk->outer;
            }
            stamp = walk != nullptr ? walk->depth : Stamp{0};
        }
        for (MarkType* mark = timed; mark != nullptr; mark = mark->outer) {
            mark->began = mark->depth;
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_TURNS_HPP
