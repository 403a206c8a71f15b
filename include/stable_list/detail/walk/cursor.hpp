#ifndef STABLE_LIST_DETAIL_WALK_CURSOR_HPP
#define STABLE_LIST_DETAIL_WALK_CURSOR_HPP

#include "../slots/order_cache.hpp"
#include "../storage/prefetching.hpp"
#include "../support/errors.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

// The position of an iterator or a const walk, and how that position steps.
//
// Invariant: while `changes_seen` equals the list's count of changes, the cursor's element is still
// live. `entry` then points at that element's entry in the order cache, or else at
// `entry_among_detours()`, which has a detour on each side.

namespace stable_list::detail {

/// The list does not know its cursors. So a cursor notices an edit by comparing `changes_seen` with
/// the list's count of changes.
template <class Owner>
struct Cursor {
    using Index = typename Owner::Index;
    static constexpr Index none = no_slot<Index>;

    const Owner* owner = nullptr;
    Index slot = none; // `none` at the end
    typename Owner::LedgerType::Generation generation = 0;
    const Index* entry = nullptr;
    std::uint64_t changes_seen = 0; // `checks.changes` when the cursor was made or last stepped

    /// A cursor on a live slot, or at the end if `slot` is `none`. Its first step follows the
    /// chain.
    STABLE_LIST_DETAIL_INLINE static Cursor at(const Owner& list, Index slot) noexcept {
        Cursor cursor{std::addressof(list), slot, 0, list.ledger.cache.entry_among_detours(),
                      list.ledger.checks.changes};
        if (slot != none) {
            cursor.generation = list.ledger.pool.generations[slot];
        }
        return cursor;
    }
    /// A cursor on the first element in the direction `Way`. It rebuilds the order cache if a
    /// rebuild is due. No other call of a cursor rebuilds the cache.
    template <Direction Way>
    static Cursor start(const Owner& list) noexcept {
        list.ledger.cache.refresh_if_due(list.ledger.chain);
        return first<Way>(list);
    }
    /// The same as `start`, but it never rebuilds the cache.
    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE static Cursor first(const Owner& list) noexcept {
        Cursor cursor = at(list, none);
        if (cursor.template follow_chain<Way>()) {
            cursor.generation = list.ledger.pool.generations[cursor.slot];
        }
        return cursor;
    }

    // The checks. The first two are needed only if the list has
    // changed since the cursor's last step.

    STABLE_LIST_DETAIL_INLINE void expect_not_erased() const {
        if (slot != none) {
            owner->ledger.checks.expect_not_replaced_since(changes_seen);
            STABLE_LIST_ASSERT(owner->ledger.pool.generations[slot] == generation,
                               "stable_list: iterator or range-for: its element was erased; use "
                               "for_each, or it = list.erase(it)");
        }
    }
    /// A loop that followed its element to another position would skip elements, or never end.
    STABLE_LIST_DETAIL_INLINE void expect_not_erased_or_moved() const {
        owner->ledger.checks.expect_not_replaced_since(changes_seen);
        STABLE_LIST_ASSERT(
            is_in_place(*owner, slot, generation, changes_seen),
            "stable_list: items() or handles(): the loop moved its own element, or its "
            "element was erased, so it would skip or repeat others; use for_each");
    }
    STABLE_LIST_DETAIL_INLINE void expect_same_list([[maybe_unused]] const Cursor& other) const {
        STABLE_LIST_ASSERT(owner == other.owner || owner == nullptr || other.owner == nullptr,
                           "stable_list: iterator: it is compared with, or passed to, another "
                           "list; use an iterator of that list");
    }
    STABLE_LIST_DETAIL_INLINE static void expect_not_end([[maybe_unused]] Index slot) {
        STABLE_LIST_ASSERT(slot != none, "stable_list: *, ++ or erase of an iterator: it is at the "
                                         "end; compare it with end() first");
    }

    /// Steps to the next element in the direction `Way`. A step from the end asserts, unless
    /// `MayLeaveEnd` is true, as it is for `--end()`. The step then goes to the first element in
    /// that direction. Unless the cursor `FollowsMoves`, a step from a moved element asserts.
    template <Direction Way, bool MayLeaveEnd = false, bool FollowsMoves = true>
    STABLE_LIST_DETAIL_INLINE void step() {
        if (advance<Way, MayLeaveEnd, FollowsMoves>()) {
            // The compiler removes this load from a loop that never uses `generation`.
            generation = owner->ledger.pool.generations[slot];
        }
    }

private:
    /// This is out of line and takes copies, so that a step stays small enough to inline.
    STABLE_LIST_DETAIL_READS_ONLY static bool is_in_place(const Owner& list, Index slot,
                                                          std::uint32_t generation,
                                                          std::uint64_t seen) noexcept {
        return slot == none || (list.ledger.pool.generations[slot] == generation &&
                                !list.ledger.checks.has_moved_since(slot, seen));
    }

    /// Where a step along the chain leads.
    struct Neighbour {
        Index slot;
        const Index* entry; // null if the step was from a detached slot, which nothing follows
    };
    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE static Neighbour find_neighbour(const Owner& list,
                                                              Index from) noexcept {
        const auto& ledger = list.ledger;
        if (STABLE_LIST_DETAIL_RARELY(from != none && ledger.chain.link_of(from).next == from)) {
            return {none, nullptr};
        }
        const Index next = ledger.chain.after(from, Way);
        return {next, ledger.cache.entry_of(next)};
    }
    /// With an order cache, such a step is rare. This returns its results and writes nothing, so
    /// that the cursor can stay in registers.
    ///
    /// `from` is a `size_t` because the caller has already widened the slot, to find its value. A
    /// narrow copy would cost a loop one or two more instructions at every step.
    template <Direction Way>
    STABLE_LIST_DETAIL_READS_ONLY static Neighbour find_out_of_line(const Owner& list,
                                                                    std::size_t from) noexcept {
        return find_neighbour<Way>(list, static_cast<Index>(from));
    }

    /// Moves `slot` and `entry` one step, and returns false if that reaches the end. It reads the
    /// order cache if the list is unchanged, and otherwise follows the chain. It passes at most one
    /// tombstone before it turns to the chain, so a step is O(1).
    ///
    /// Keep this small. It is just within the size that g++ 12 inlines into a range-for at `-O2`.
    /// As a call, a step takes 16 more instructions, which the benchmark `call_range_for` would
    /// show.
    template <Direction Way, bool MayLeaveEnd, bool FollowsMoves>
    STABLE_LIST_DETAIL_INLINE bool advance() {
        if (STABLE_LIST_DETAIL_RARELY(changes_seen != owner->ledger.checks.changes)) {
            if constexpr (FollowsMoves) {
                expect_not_erased();
            } else {
                expect_not_erased_or_moved();
            }
            changes_seen = owner->ledger.checks.changes;
        } else if constexpr (Owner::LedgerType::cached) {
            Index next = entry[stride<Way>];
            entry += stride<Way>;
            if (!STABLE_LIST_DETAIL_RARELY(next >= tombstone<Index>) || pass_tombstone<Way>(next)) {
                slot = next;
                if (STABLE_LIST_DETAIL_RARELY(Way == Direction::forward
                                                  ? entry < owner->ledger.cache.prefetch_below
                                                  : entry > owner->ledger.cache.prefetch_above)) {
                    detail::prefetch_ahead<stride<Way>, false>(*owner, entry);
                }
                return true;
            }
        }
        if constexpr (!MayLeaveEnd) {
            expect_not_end(slot);
        }
        return follow_chain<Way>();
    }

    /// `next` is the value at `entry`. If it is a tombstone, this moves both on by one entry.
    /// Returns true if `next` is then a slot.
    ///
    /// `advance` calls this only after it has found a hole, so a step that finds a slot makes just
    /// one test. That saves a tenth of a range-for's time in a debug build with clang.
    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE bool pass_tombstone(Index& next) noexcept {
        if (next != tombstone<Index>) {
            return false;
        }
        entry += stride<Way>;
        next = *entry;
        return next < tombstone<Index>;
    }

    /// Follows the chain for one step, and finds the new slot's entry. Returns false at the end.
    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE bool follow_chain() {
        const Neighbour found = Owner::LedgerType::cached ? find_out_of_line<Way>(*owner, slot)
                                                          : find_neighbour<Way>(*owner, slot);
        STABLE_LIST_ASSERT(found.entry != nullptr,
                           "stable_list: iterator or range-for: its element is detached, so "
                           "nothing follows it; use for_each, or step before detaching");
        slot = found.slot;
        entry = found.entry;
        return slot != none;
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_CURSOR_HPP
