#ifndef STABLE_LIST_DETAIL_SORT_LOCAL_SORT_HPP
#define STABLE_LIST_DETAIL_SORT_LOCAL_SORT_HPP

#include "../support/compiler.hpp"
#include "sort_space.hpp"

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// A stable insertion sort for when every slot is near its place, as after a frame of movement. It
/// reads each key once, and keeps the latest on the stack. At a slot that has far to go, either
/// way, it returns false, with the order partly sorted. It widens `changed` by what it moves.
template <class Index, class BitsOf>
bool sort_if_near_their_places(Index* order, std::size_t count, const BitsOf& bits_of,
                               Span& changed) {
    constexpr std::size_t reach = 64;
    constexpr std::size_t moves_each = 3; // beyond this average, a radix sort is about as fast
    std::uint64_t keys[reach];
    std::uint64_t highest = keys[0] = bits_of(order[0]);
    std::size_t highest_came_from = 0;
    std::size_t moves = 0;
    for (std::size_t i = 1; i < count; ++i) {
        const Index slot = order[i];
        const std::uint64_t key = bits_of(slot);
        if (!STABLE_LIST_DETAIL_RARELY(key < highest)) {
            keys[i % reach] = highest = key;
            highest_came_from = i;
            continue;
        }
        const bool too_far = i >= reach && key < keys[i % reach];
        if (too_far || i - highest_came_from > reach || moves > moves_each * i) {
            return false;
        }
        std::size_t hole = i;
        const std::size_t lowest = i >= reach ? i - reach + 1 : 0;
        do {
            keys[hole % reach] = keys[(hole - 1) % reach];
            order[hole] = order[hole - 1];
        } while (--hole != lowest && key < keys[(hole - 1) % reach]);
        keys[hole % reach] = key;
        order[hole] = slot;
        moves += i - hole;
        changed = {hole < changed.first ? hole : changed.first, i + 1};
    }
    return true;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_LOCAL_SORT_HPP
