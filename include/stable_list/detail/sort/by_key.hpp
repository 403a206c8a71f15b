#ifndef STABLE_LIST_DETAIL_SORT_BY_KEY_HPP
#define STABLE_LIST_DETAIL_SORT_BY_KEY_HPP

#include "by_comparison.hpp"
#include "keys.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// A sort by key reads each key once, in order, and *parks* its bits in the slot's link, which the
// sort rewrites anyway. From then on it touches no element and runs no user code.

namespace stable_list::detail {

/// What is left for another sort: nothing, a slot that has far to go, or many that are out of
/// place.
enum class Disorder { none, strays, dense };

/// A stable insertion sort for when every slot is near its place, as after a frame of movement. It
/// reads each key once, and keeps the latest on the stack. If it gives up, the order is partly
/// sorted. It widens `changed` by what it moves.
template <class Index, class BitsOf>
Disorder sort_if_near_their_places(Index* order, std::size_t count, const BitsOf& bits_of,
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
            return moves > moves_each * i ? Disorder::dense : Disorder::strays;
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
    return Disorder::none;
}

/// A stable sort by the parked bits that are `differing`, a digit at a time from the lowest. Each
/// pass counts the digits for the next.
template <class Space>
STABLE_LIST_DETAIL_OUTLINE void radix_sort(Space& space, std::uint64_t differing) noexcept {
    using Index = typename Space::Index;
    const auto chain = space.borrow_prev_links();
    const std::size_t count = space.count;
    if (differing == 0) {
        return;
    }
    if (count < 48) { // too few to pay for the tables
        return detail::merge_sort(
            space.order, space.borrow_scratch(), count, [&](Index a, Index b) {
                return (chain.parked_key(a) & differing) < (chain.parked_key(b) & differing);
            });
    }
    Index* from = space.order;
    Index* to = space.borrow_scratch();

    // Wide digits save a pass. Their two tables are too large for the stack.
    constexpr std::size_t wide_tables = std::size_t{2} << 11U;
    const std::size_t scratch_in_spare = to == space.spare ? count : 0;
    const bool wide = count >= wide_tables && space.spare_count >= scratch_in_spare + wide_tables;
    const unsigned digit_bits = wide ? 11 : 8;
    const std::size_t mask = (std::size_t{1} << digit_bits) - 1;
    Index narrow_tables[2 << 8U];
    Index* starts = wide ? space.spare + scratch_in_spare : narrow_tables;
    Index* sizes = starts + mask + 1;

    unsigned shift = detail::lowest_one(differing);
    std::memset(sizes, 0, (mask + 1) * sizeof(Index));
    for (std::size_t i = 0; i < count; ++i) {
        ++sizes[chain.parked_key(from[i]) >> shift & mask];
    }
    while (differing != 0) {
        std::size_t start = 0;
        for (std::size_t digit = 0; digit <= mask; ++digit) {
            starts[digit] = static_cast<Index>(start);
            start += std::exchange(sizes[digit], Index{0});
        }
        differing &= ~(std::uint64_t{mask} << shift);
        const unsigned next_shift = differing != 0 ? detail::lowest_one(differing) : 0;
        for (std::size_t i = 0; i < count; ++i) {
            const Index slot = from[i];
            const std::uint64_t bits = chain.parked_key(slot);
            to[starts[bits >> shift & mask]++] = slot;
            ++sizes[bits >> next_shift & mask];
        }
        shift = next_shift;
        std::swap(from, to);
    }
    if (from != space.order) {
        detail::copy_records(space.order, from, count);
    }
}

/// Parks the bits of each key from `lowest` up: as many as `prev` holds or, with `InBoth`, as the
/// whole link does. User code still needs `next`, so those bits wait among the places until it has
/// all run. Returns the parked bits that differ between keys.
template <bool InBoth, class Space, class KeyOf>
std::uint64_t park_keys(Space& space, const KeyOf& key_of, int lowest) {
    using Index = typename Space::Index;
    using HighBits = typename Space::Order::Record::IndexOrGeneration;
    constexpr unsigned index_bits = 8 * sizeof(Index);
    const auto chain = space.borrow_prev_links();
    std::uint64_t in_any = 0;
    std::uint64_t in_all = ~std::uint64_t{0};
    for (std::size_t i = 0, count = space.count; i < count; ++i) {
        const Index slot = space.order[i];
        const std::uint64_t bits = detail::key_bits(key_of(slot), lowest);
        const auto high = static_cast<HighBits>(InBoth ? bits >> index_bits : bits);
        const auto low = static_cast<Index>(InBoth ? bits : 0);
        chain.park_high_bits(slot, high);
        if constexpr (InBoth) {
            space.places[slot] = low;
        }
        in_any |= std::uint64_t{high} << index_bits | low;
        in_all &= std::uint64_t{high} << index_bits | low;
    }
    for (std::size_t i = 0; InBoth && i < space.count; ++i) {
        chain.park_low_bits(space.order[i], space.places[space.order[i]]);
    }
    return in_any ^ in_all;
}

/// Tries the ways that are quick for some orders first. Each gives up early on the others.
template <class Key, class Space, class KeyOf, class Before>
Span sort_array_by_key(Space& space, const KeyOf& key_of, [[maybe_unused]] const Before& before) {
    constexpr int key_width = 8 * key_bytes<Key>;
    constexpr int prev_width = 8 * sizeof(typename Space::Order::Record::IndexOrGeneration);
    constexpr int link_width = prev_width + 8 * int{sizeof(typename Space::Index)};
    // Beyond this share of misfits a radix sort is faster. It also bounds their sort to O(n).
    constexpr std::size_t misfit_share = 32;
    Span changed{space.count, 0};
    if constexpr (key_width <= 64) {
        const auto bits_of = [&](auto slot) { return detail::key_bits(key_of(slot), 0); };
        const Disorder found =
            detail::sort_if_near_their_places(space.order, space.count, bits_of, changed);
        if (found == Disorder::none) {
            return changed;
        }
        if (found == Disorder::strays) {
            space.record_positions(changed);
            if (detail::sort_if_nearly_sorted(space, misfit_share, bits_of, Less(), changed)) {
                return changed;
            }
        }
    } else if (detail::sort_if_nearly_sorted(space, misfit_share, SlotItself(), before, changed)) {
        return changed;
    }
    int lowest = 0;
    if constexpr (key_width > link_width) { // it takes several rounds, lowest bits first
        for (; key_width - lowest > link_width; lowest += prev_width) {
            detail::radix_sort(space, detail::park_keys<false>(space, key_of, lowest));
        }
    }
    detail::radix_sort(space, detail::park_keys<(key_width > prev_width)>(space, key_of, lowest));
    return {0, space.count};
}

/// Sorts by `key_of(slot)`.
template <class LedgerType, class Values, class KeyOf>
void sort_by_key(SortSpace<LedgerType>& space, [[maybe_unused]] const Values& values,
                 const KeyOf& key_of) {
    using Index = typename LedgerType::Index;
    using Key = std::decay_t<decltype(key_of(Index{}))>;
    static_assert(is_key<Key, sizeof(long double)>,
                  "stable_list: a sort key must be a number, an enum, "
                  "or a pair or tuple of them; for others use sort()");
    if constexpr (is_key<Key, sizeof(long double)>) { // else errors would bury that message
        const auto before = [&](Index a, Index b) {
            return detail::key_less(key_of(a), key_of(b));
        };
        if constexpr (!LedgerType::cached || !is_key<Key, 8>) {
            detail::sort_by_comparison(space, values, before);
        } else if (space.order != nullptr) {
            space.finish(detail::sort_array_by_key<Key>(space, key_of, before));
        } else if (!space.empty()) {
            detail::sort_by_links(space, before);
        }
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_BY_KEY_HPP
