#ifndef STABLE_LIST_DETAIL_WALK_UNORDERED_WALK_HPP
#define STABLE_LIST_DETAIL_WALK_UNORDERED_WALK_HPP

#include "../storage/scopes.hpp"
#include "callbacks.hpp"

#include <cstddef>
#include <cstdint>
#include <type_traits>

// `for_each_unordered`, which reads the occupancy bits and so passes a word of dead slots at a
// time.
//
// Invariant: the callback may only erase, so a bit can be cleared during the walk, but never set.

namespace stable_list::detail {

/// Between two callbacks of an unordered walk: destroys what waited for the first.
template <class Owner>
STABLE_LIST_DETAIL_OUTLINE void end_unordered_callback(Owner& owner, typename Owner::Mark& walk,
                                                       std::uint64_t relinks) {
    detail::end_hold(owner, walk);
    walk.has_let_go = false;
    owner.ledger.checks.expect_only_erases(relinks);
}

/// The live slots, detached ones too, by index. `function` may erase. Unless the owner is const,
/// `walk` must be on its stack of marks.
template <class Value, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE void walk_unordered(Owner& owner, typename Owner::Mark* walk,
                                              Function& function) {
    using Index = typename Owner::Index;
    const auto& pool = owner.ledger.pool;
    const std::uint64_t relinks = owner.ledger.checks.relinks;
    for (std::size_t word = 0, words = detail::words_for_bits(pool.used); word < words; ++word) {
        Word live = pool.occupancy[word];
        Word left = live;
        if (live == ~Word{0}) { // a plain count, until something is erased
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
            left = done == word_bits ? 0 : live << done;
        }
        for (;;) {
            if (STABLE_LIST_DETAIL_RARELY(pool.occupancy[word] != live)) {
                if constexpr (!std::is_const_v<Owner>) {
                    detail::end_unordered_callback(owner, *walk, relinks);
                }
                live = pool.occupancy[word];
                left &= live;
            }
            if (left == 0) {
                break;
            }
            const std::size_t slot = word * word_bits + detail::lowest_one(left);
            if constexpr (!std::is_const_v<Owner>) {
                walk->current = static_cast<Index>(slot);
            }
            if (!detail::visit<Value>(owner, function, slot)) {
                return;
            }
            owner.ledger.checks.expect_only_erases(relinks);
            left &= left - 1;
        }
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_UNORDERED_WALK_HPP
