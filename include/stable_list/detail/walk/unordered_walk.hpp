#ifndef STABLE_LIST_DETAIL_WALK_UNORDERED_WALK_HPP
#define STABLE_LIST_DETAIL_WALK_UNORDERED_WALK_HPP

#include "../storage/scopes.hpp"
#include "callbacks.hpp"

#include <cstddef>
#include <cstdint>
#include <type_traits>

// `for_each_unordered`. It reads the occupancy bits a word at a time, so it passes a whole word of
// dead slots in one step.
//
// Invariant: the callback may erase but not add, so a bit can be cleared during the walk, but never
// set.

namespace stable_list::detail {

/// Runs after a callback that erased something. Destroys the elements that waited for the callback.
template <class Owner>
STABLE_LIST_DETAIL_OUTLINE void end_unordered_callback(Owner& owner, typename Owner::Mark& walk,
                                                       std::uint64_t relinks) {
    detail::end_hold(owner, walk);
    walk.has_let_go = false;
    owner.ledger.checks.expect_only_erases(relinks);
}

/// Calls `function` on every live element, detached ones too, in slot order. `function` may erase.
/// If `Owner` is not const, `walk` must be on the list's stack of marks.
template <class Value, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE void walk_unordered(Owner& owner, typename Owner::Mark* walk,
                                              Function& function) {
    using Index = typename Owner::Index;
    const auto& pool = owner.ledger.pool;
    const std::uint64_t relinks = owner.ledger.checks.relinks;
    for (std::size_t word = 0, words = detail::words_for_bits(pool.used); word < words; ++word) {
        Word live = pool.occupancy[word]; // the word as it was last read
        Word unvisited = live;            // the slots of this word that are still to be visited
        // Every slot of this word is live, so count through them with no search for the next bit.
        // Stop counting if a callback erases one of them.
        if (live == ~Word{0}) {
            std::size_t done = 0;
            do {
                const std::size_t slot = word * word_bits + done;
                if constexpr (!std::is_const_v<Owner>) {
                    walk->current = static_cast<Index>(slot);
                }
                if (!detail::visit<Value>(owner, function, slot)) {
                    return;
                }
                owner.ledger.checks.expect_only_erases(relinks);
                ++done;
            } while (done != word_bits && pool.occupancy[word] == live);
            unvisited = done == word_bits ? 0 : live << done;
        }
        for (;;) {
            // If the last callback erased slots of this word, take them out of `unvisited`.
            if (STABLE_LIST_DETAIL_RARELY(pool.occupancy[word] != live)) {
                if constexpr (!std::is_const_v<Owner>) {
                    detail::end_unordered_callback(owner, *walk, relinks);
                }
                live = pool.occupancy[word];
                unvisited &= live;
            }
            if (unvisited == 0) {
                break;
            }
            const std::size_t slot = word * word_bits + detail::lowest_one(unvisited);
            if constexpr (!std::is_const_v<Owner>) {
                walk->current = static_cast<Index>(slot);
            }
            if (!detail::visit<Value>(owner, function, slot)) {
                return;
            }
            owner.ledger.checks.expect_only_erases(relinks);
            unvisited &= unvisited - 1; // clears the lowest set bit
        }
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_UNORDERED_WALK_HPP
