#ifndef STABLE_LIST_DETAIL_WALK_CURSOR_HPP
#define STABLE_LIST_DETAIL_WALK_CURSOR_HPP

#include "../slots/order_cache.hpp"
#include "../support/errors.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

// The position of an iterator or a const walk, and its step.
//
// Invariant: while `seen` equals the list's count of changes, the cursor's element is still there,
// and `entry` is that element's place in the order cache or lies among detours.

namespace stable_list::detail {

/// Where an iterator or a const walk stands. While `seen` is the list's count of changes, the
/// element is still there, and `entry` is its place in the order cache or lies among detours.
template <class Owner>
struct Cursor {
    using Index = typename Owner::Index;
    static constexpr Index none = no_slot<Index>;

    const Owner* owner = nullptr;
    Index slot = none;
    typename Owner::LedgerType::Generation generation = 0;
    const Index* entry = nullptr;
    std::uint64_t seen = 0;

    /// On a live slot, or at the end for `none`. Its first step asks the chain.
    STABLE_LIST_DETAIL_INLINE static Cursor at(const Owner& list, Index slot) noexcept {
        Cursor cursor{std::addressof(list), slot, 0, list.ledger.cache.nowhere(),
                      list.ledger.checks.changes};
        if (slot != none) {
            cursor.generation = list.ledger.pool.generations[slot];
        }
        return cursor;
    }
    /// Where a walk begins. This is the one place where it may rebuild the cache.
    template <Direction Way>
    static Cursor start(const Owner& list) noexcept {
        list.ledger.cache.refresh_if_due(list.ledger.chain);
        return first<Way>(list);
    }
    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE static Cursor first(const Owner& list) noexcept {
        Cursor cursor = at(list, none);
        if (cursor.template step_by_chain<Way>()) {
            cursor.generation = list.ledger.pool.generations[cursor.slot];
        }
        return cursor;
    }

    // The checks. The first two are for when the list has changed since `seen`.

    STABLE_LIST_DETAIL_INLINE void expect_same_contents() const {
        STABLE_LIST_ASSERT(seen >= owner->ledger.checks.replaced_at,
                           "stable_list: iterator or range-for: the list was assigned, loaded, "
                           "moved or swapped; leave the loop at once, or use for_each");
    }
    STABLE_LIST_DETAIL_INLINE void expect_not_erased() const {
        if (slot != none) {
            expect_same_contents();
            STABLE_LIST_ASSERT(owner->ledger.pool.generations[slot] == generation,
                               "stable_list: iterator or range-for: its element was erased; use "
                               "for_each, or it = list.erase(it)");
        }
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

    /// The end lies between the back and the front, but only a `--` may leave it.
    template <Direction Way, bool MayLeaveEnd = false>
    STABLE_LIST_DETAIL_INLINE void step() {
        if (advance<Way, MayLeaveEnd>()) {
            generation = owner->ledger.pool.generations[slot]; // optimised out where nothing asks
        }
    }

private:
    /// Along the array if it can, past one tombstone at most, so it is O(1). False at the end.
    template <Direction Way, bool MayLeaveEnd>
    STABLE_LIST_DETAIL_INLINE bool advance() {
        if (STABLE_LIST_DETAIL_RARELY(seen != owner->ledger.checks.changes)) {
            expect_not_erased();
            seen = owner->ledger.checks.changes;
        } else if constexpr (Owner::LedgerType::cached) {
            constexpr std::ptrdiff_t stride = Way == Direction::forward ? 1 : -1;
            entry += stride;
            Index next = *entry;
            bool is_slot = true;
            if (STABLE_LIST_DETAIL_RARELY(next >= tombstone<Index>)) {
                if (next == tombstone<Index>) {
                    entry += stride;
                    next = *entry;
                }
                is_slot = next < tombstone<Index>;
            }
            if (is_slot) {
                slot = next;
                if (STABLE_LIST_DETAIL_RARELY(Way == Direction::forward
                                                  ? entry < owner->ledger.cache.prefetch_below
                                                  : entry > owner->ledger.cache.prefetch_above)) {
                    // Even a hole, as a test would mispredict.
                    owner->storage.prefetch(entry[stride * std::ptrdiff_t{prefetch_distance}]);
                }
                return true;
            }
        }
        if constexpr (!MayLeaveEnd) {
            expect_not_end(slot);
        }
        STABLE_LIST_ASSERT(slot == none || owner->ledger.pool.links[slot].next != slot,
                           "stable_list: iterator or range-for: its element is detached, so "
                           "nothing follows it; use for_each, or step before detaching");
        return step_by_chain<Way>();
    }

    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE bool step_by_chain() noexcept {
        const auto found = owner->ledger.cache.template neighbour<Way>(owner->ledger.chain, slot);
        slot = found.slot;
        entry = found.entry;
        return slot != none;
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_CURSOR_HPP
