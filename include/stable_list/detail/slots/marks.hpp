#ifndef STABLE_LIST_DETAIL_SLOTS_MARKS_HPP
#define STABLE_LIST_DETAIL_SLOTS_MARKS_HPP

#include "../support/errors.hpp"
#include "chain.hpp"
#include "slot_pool.hpp"

#include <cstddef>
#include <cstdint>

// A call that runs user code, such as `for_each`, keeps a *mark* on the call stack. The user code
// may edit the list, and each edit updates every mark, so that the call can go on afterwards.
//
// Invariant: the position of a walk or a follower is always an attached slot, or `no_slot`.

namespace stable_list::detail {

/// What a call keeps its mark for.
enum class MarkKind : unsigned char {
    keeper,      // a call that only keeps elements alive, such as an unordered or a group's walk
    walk,        // an ordered editing walk that visits each of the original elements once
    visit_added, // an ordered editing walk with `Added::visit`, which goes by position alone
    follower,    // a `FollowerMark`
    batch,       // a `BatchMark`
    building,    // a `BuildingMark`
};

/// The fields of a mark that start as zero. As a base class they are cleared in one step.
struct MarkStatus {
    // These four belong to `Turns`.
    Stamp began; // the walk's time on the list's clock; 0 until the walk sees a link
    // The outermost ordered walk has depth 1. An ended walk, or any other mark, has depth 0.
    std::uint16_t depth;
    bool goes_by_owed_bits; // false while the walk goes by stamps
    bool has_own_owed_bits; // the walk is so deep that its owed bits are in `own_owed_bits`

    MarkKind kind;
    Direction way;        // of the walk; a position that leaves the chain steps the opposite way
    bool displaced;       // the position is `stand_in`, and not `current`
    bool has_let_go;      // an erase of `current` need not wait for this mark any more
    bool needs_attention; // the call may not simply end at its limit, nor skip its clean-up
    bool encloses_guards; // the guards of `defer_destruction` began inside this call
    bool ended;           // the list was cleared or destroyed, so a walk must stop
    bool list_is_gone;    // the list was destroyed, so nothing may touch it
};

/// The state of one call in progress.
template <class Index>
struct Mark : MarkStatus {
    static constexpr Index none = no_slot<Index>;

    /// Makes a mark of kind `keeper`.
    STABLE_LIST_DETAIL_INLINE Mark() noexcept : MarkStatus() {}
    Mark(const Mark&) = delete;
    Mark& operator=(const Mark&) = delete;
    ~Mark() = default;

    /// The slot from which the call goes on.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Index position() const noexcept {
        return displaced ? stand_in : current;
    }

    /// Makes a walk leave its fast loop when the running callback returns.
    STABLE_LIST_DETAIL_INLINE void interrupt() noexcept {
        entry_limit = 0;
        prefetch_limit = 0;
        slot_limit = 0;
        needs_attention = true;
    }
    /// Makes an ordered walk follow the chain, as the order cache no longer shows its way.
    void leave_cache() noexcept {
        cache_end = nullptr;
        interrupt();
    }

    Index current = none;  // the slot that the callback is running on, or that is being erased
    Index stand_in = none; // the neighbour that is the position once `current` has left
    // The erased slots that wait for this callback or this call to end.
    WaitingQueue<Index> waiting{none, none};
    Mark* outer = nullptr;

    // A walk stays in its fast loop while it is below its limit. So an edit can stop that loop by
    // clearing the limits, and the loop needs no second test. A walk sets the limits that it
    // reads. The others have no value, which saves each short walk some stores. The limit of a walk
    // along the order cache is an entry's address as an integer, so that 0 is below every entry.
    std::uintptr_t entry_limit;    // for an ordered walk along the order cache
    std::uintptr_t prefetch_limit; // the same, in a list so long that the walk prefetches
    const Index* cache_end;        // the walk may read the entries below this; null if it may not
    Index slot_limit;              // for a walk along links: a group's, or that of an uncached list

    // These have a value only if `has_own_owed_bits` is set.
    Word* own_owed_bits;
    std::size_t own_owed_words;
};

/// The mark of an erase that must know the first surviving slot from some slot on.
template <class Index>
struct FollowerMark : Mark<Index> {
    explicit FollowerMark(Index slot) noexcept {
        this->kind = MarkKind::follower;
        this->way = Direction::backward; // so that the position steps forward
        this->displaced = true;
        this->stand_in = slot;
    }
    [[nodiscard]] Index survivor() const noexcept { return this->position(); }
};

/// The mark of a bulk add.
template <class Index>
struct BatchMark : Mark<Index> {
    BatchMark() noexcept { this->kind = MarkKind::batch; }

    Index first_in_batch = no_slot<Index>;
};

/// The mark of an add whose constructor knows its own handle.
template <class Index>
struct BuildingMark : Mark<Index> {
    explicit BuildingMark(Index slot) noexcept : new_slot(slot) { this->kind = MarkKind::building; }

    Index new_slot;
};

STABLE_LIST_DETAIL_INLINE void expect_innermost([[maybe_unused]] bool is_innermost) {
    STABLE_LIST_ASSERT(
        is_innermost, "stable_list: for_each or remove_if: two threads or fibers ran editing walks "
                      "at once; to share a list, walk a const list: std::as_const(list)");
}

/// The stack of a list's marks. An edit costs one step for each mark.
template <class Index>
struct Marks {
    using MarkType = Mark<Index>;
    static constexpr Index none = no_slot<Index>;
    static constexpr std::size_t deepest = none < last_stamp ? none : last_stamp;

    MarkType* innermost = nullptr;

    Marks() = default;
    Marks(const Marks&) = delete;
    Marks& operator=(const Marks&) = delete;
    ~Marks() {
        end_walks();
        for (MarkType* mark = innermost; mark != nullptr; mark = mark->outer) {
            mark->list_is_gone = true;
        }
    }

    STABLE_LIST_DETAIL_INLINE void push(MarkType& mark) noexcept {
        mark.outer = innermost;
        detail::point_at_local(innermost, &mark);
    }
    /// Pops the mark of a call that ends. Calls on one thread end in the reverse order of their
    /// starts, so a mark that is not the innermost shows a race.
    STABLE_LIST_DETAIL_INLINE void pop(const MarkType& mark) noexcept {
        detail::expect_innermost(innermost == &mark);
        innermost = mark.outer;
    }
    /// The depth for a new ordered walk. Throws `length_error` if too many walks are nested.
    [[nodiscard]] STABLE_LIST_DETAIL_OUTLINE std::uint16_t next_walk_depth() const {
        const std::size_t outer_depth = walk_depth();
        if (outer_depth == deepest) {
            detail::fail_too_deep();
        }
        return static_cast<std::uint16_t>(outer_depth + 1);
    }

    /// The number of ordered walks in progress.
    [[nodiscard]] std::uint16_t walk_depth() const noexcept {
        for (const MarkType* mark = innermost; mark != nullptr; mark = mark->outer) {
            if (mark->depth != 0) {
                return mark->depth;
            }
        }
        return 0;
    }
    /// The innermost mark of this kind that has not been ended, or null.
    [[nodiscard]] const MarkType* find(MarkKind kind) const noexcept {
        const MarkType* mark = innermost;
        while (mark != nullptr && (mark->kind != kind || mark->ended)) {
            mark = mark->outer;
        }
        return mark;
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool is_building(std::size_t slot) const noexcept {
        for (const MarkType* mark = innermost; mark != nullptr; mark = mark->outer) {
            if (mark->kind == MarkKind::building &&
                static_cast<const BuildingMark<Index>*>(mark)->new_slot == slot) {
                return true;
            }
        }
        return false;
    }

    /// Tells the marks that a slot has left the chain. A mark that stood on the slot steps to a
    /// neighbour.
    STABLE_LIST_DETAIL_INLINE void on_unlink(Index slot, Index prev, Index next) noexcept {
        for (MarkType* mark = innermost; mark != nullptr; mark = mark->outer) {
            if (mark->position() == slot) {
                mark->stand_in = mark->way == Direction::forward ? prev : next;
                mark->displaced = true;
                mark->interrupt();
            }
        }
    }
    /// Tells the marks that `slot` was linked after `prev`. `Added::visit` walks stop using the
    /// order cache, which may not show the slot.
    ///
    /// Such a walk may have lost its current element, and be standing on `prev`. A slot that is
    /// linked forward of `prev` then lies before the lost element's position. So the walk moves
    /// past that slot.
    void on_link(Index slot, Index prev, Direction side) noexcept {
        for (MarkType* mark = innermost; mark != nullptr; mark = mark->outer) {
            if (mark->kind == MarkKind::visit_added) {
                mark->leave_cache();
                if (mark->displaced && mark->stand_in == prev && side == Direction::forward) {
                    mark->stand_in = slot;
                }
            }
        }
    }

    /// Makes every walk follow the chain. Call this when the order cache's entries move, or are no
    /// longer patched.
    void leave_cache() noexcept {
        for (MarkType* mark = innermost; mark != nullptr; mark = mark->outer) {
            mark->leave_cache();
        }
    }
    /// Ends every walk, because all the elements have gone. The running callbacks still keep their
    /// elements alive.
    void end_walks() noexcept {
        for (MarkType* mark = innermost; mark != nullptr; mark = mark->outer) {
            mark->stand_in = none;
            mark->displaced = true;
            mark->ended = true;
            mark->depth = 0;
            mark->leave_cache();
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_MARKS_HPP
