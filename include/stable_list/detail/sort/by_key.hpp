#ifndef STABLE_LIST_DETAIL_SORT_BY_KEY_HPP
#define STABLE_LIST_DETAIL_SORT_BY_KEY_HPP

#include "by_comparison.hpp"
#include "keys.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// Stable sorts of slot indices by a key. `sort_by_key`, at the end of the file, chooses among them.
//
// The main method is a radix sort. It reads each key once, and *parks* the key's bits in the slot's
// link, which the sort rewrites anyway. The radix passes then touch no element and run no user
// code. A key that is wider than a link takes several rounds, and is read once in each round.
//
// Invariant: key bits overwrite the `next` links only after the last call of user code. Until then,
// those links give the old order.

namespace stable_list::detail {

/// What `sort_if_near_their_positions` has left for another sort to do.
enum class Disorder {
    none,      // the slots are sorted
    far_to_go, // some slot is far from its sorted position
    dense,     // many slots are out of order
};

/// A stable insertion sort for when every slot is near its sorted position, as after one frame of
/// movement. It reads each key once, and widens `changed` to contain every slot that it moves.
/// If it gives up, it leaves `order` partly sorted, and returns the reason.
template <class Index, class BitsOf>
STABLE_LIST_DETAIL_INLINE Disorder sort_if_near_their_positions(Index* order, std::size_t count,
                                                                const BitsOf& bits_of,
                                                                Span& changed) {
    constexpr std::size_t reach = 64;     // no slot is moved further than this
    constexpr std::size_t moves_each = 3; // beyond this average, a radix sort is about as fast
    // The keys of the latest `reach` slots. The key of `order[i]` is `keys[i % reach]`.
    std::uint64_t keys[reach];
    keys[0] = bits_of(order[0]);
    std::uint64_t highest = keys[0];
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
        // Give up if this slot must go back too far, if the slot with the highest key has been
        // pushed forward too far, or if there have been too many moves.
        const bool too_far = i >= reach && key < keys[i % reach];
        if (too_far || i - highest_came_from > reach || moves > moves_each * i) {
            return moves > moves_each * i ? Disorder::dense : Disorder::far_to_go;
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

/// A stable radix sort by the parked keys, one digit at a time from the lowest. `differing` has the
/// bits in which the keys differ, and each digit starts at the lowest such bit that is left. Each
/// pass also counts the digits for the next pass.
template <class Space>
STABLE_LIST_DETAIL_OUTLINE void radix_sort(Space& space, std::uint64_t differing) noexcept {
    using Index = typename Space::Index;
    const auto chain = space.borrow_prev_links();
    const std::size_t count = space.count;
    if (differing == 0) {
        return;
    }
    if (count < 48) { // so few slots would not repay filling the tables of digits
        return detail::merge_sort(
            space.order, space.borrow_scratch(), count, [&](Index a, Index b) {
                return (chain.parked_key(a) & differing) < (chain.parked_key(b) & differing);
            });
    }
    Index* from = space.order;
    Index* to = space.borrow_scratch();

    // Digits of 11 bits save a pass over digits of 8. Their two tables are too large for the stack,
    // so they are used only if the tables fit in `spare`.
    constexpr std::size_t wide_tables = std::size_t{2} << 11U;
    const std::size_t scratch_in_spare = to == space.spare ? count : 0;
    const bool wide = count >= wide_tables && space.spare_count >= scratch_in_spare + wide_tables;
    const unsigned digit_bits = wide ? 11 : 8;
    const std::size_t mask = (std::size_t{1} << digit_bits) - 1;
    Index narrow_tables[2 << 8U];
    // For each digit, `sizes` counts its slots, and `starts` says where its next slot goes.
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

/// Parks the bits of each key from bit `lowest` up, and returns the parked bits that differ between
/// keys. Without `InBoth`, it parks as many bits as `prev` holds. With `InBoth`, it fills `next`
/// too. `key_of` may read the list through `next`, so the bits for `next` are kept in
/// `space.places` until every key has been read.
template <bool InBoth, class Space, class KeyOf>
std::uint64_t park_keys(Space& space, const KeyOf& key_of, int lowest) {
    using Index = typename Space::Index;
    using HighBits = typename Space::Order::Record::IndexOrGeneration;
    constexpr unsigned index_bits = 8 * sizeof(Index);
    auto chain = space.borrow_prev_links();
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

/// Sorts `space.order`, and returns the span to pass to `finish`. It first tries the methods that
/// are quick for a nearly sorted order. Those give up early on any other order, and the radix sort
/// then takes over.
template <class Key, class Space, class KeyOf, class Before>
Span sort_array_by_key(Space& space, const KeyOf& key_of, [[maybe_unused]] const Before& before) {
    constexpr int key_width = 8 * key_bytes<Key>;
    constexpr int prev_width = 8 * sizeof(typename Space::Order::Record::IndexOrGeneration);
    constexpr int link_width = prev_width + 8 * int{sizeof(typename Space::Index)};
    // If more than one slot in this many is a misfit, a radix sort is faster. The limit also keeps
    // the cost of sorting the misfits at O(n).
    constexpr std::size_t misfit_share = 32;
    Span changed{space.count, 0};
    if constexpr (key_width <= 64) {
        const auto bits_of = [&](auto slot) { return detail::key_bits(key_of(slot), 0); };
        const Disorder found =
            detail::sort_if_near_their_positions(space.order, space.count, bits_of, changed);
        if (found == Disorder::none) {
            return changed;
        }
        if (found == Disorder::far_to_go) {
            space.record_positions(changed);
            if (detail::sort_if_nearly_sorted(space, misfit_share, bits_of, Less(), changed)) {
                return changed;
            }
        }
    } else if (detail::sort_if_nearly_sorted(space, misfit_share, SlotItself(), before, changed)) {
        return changed;
    }
    int lowest = 0;
    if constexpr (key_width > link_width) { // a wide key takes several rounds, lowest bits first
        for (; key_width - lowest > link_width; lowest += prev_width) {
            detail::radix_sort(space, detail::park_keys<false>(space, key_of, lowest));
        }
    }
    detail::radix_sort(space, detail::park_keys<(key_width > prev_width)>(space, key_of, lowest));
    return {0, space.count};
}

/// Sorts the range of `space` by `key_of(slot)`. It falls back on comparing the keys if the cache
/// is not used, or if the key has a number that is wider than 64 bits.
template <class LedgerType, class Values, class KeyOf>
void sort_by_key(SortSpace<LedgerType>& space, [[maybe_unused]] const Values& values,
                 const KeyOf& key_of) {
    using Index = typename LedgerType::Index;
    using Key = std::decay_t<decltype(key_of(Index{}))>;
    static_assert(is_key<Key, sizeof(long double)>,
                  "stable_list: a sort key must be a number, an enum, "
                  "or a pair or tuple of them; for others use sort()");
    // Testing again keeps further compiler errors from burying the message above.
    if constexpr (is_key<Key, sizeof(long double)>) {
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
