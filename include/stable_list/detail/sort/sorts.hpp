#ifndef STABLE_LIST_DETAIL_SORT_SORTS_HPP
#define STABLE_LIST_DETAIL_SORT_SORTS_HPP

#include "array_sort.hpp"
#include "local_sort.hpp"
#include "radix_sort.hpp"
#include "sort_key.hpp"

#include <cstddef>
#include <type_traits>

// Chooses the algorithms for a ledger's sort.

namespace stable_list::detail {

template <class Index, class Before>
Span sort_array_by_comparison(const SortSpace<Index>& space, const Before& before) {
    Span changed{space.count, 0};
    if (detail::sort_if_nearly_sorted(space, before, changed)) {
        return changed;
    }
    detail::merge_sort(space.order, space.scratch(), space.count, before);
    return {0, space.count};
}

/// Tries the ways that are quick for some orders first. Each gives up early on the others.
template <class Index, class KeyOf, class Before>
Span sort_array_by_keys(const SortSpace<Index>& space, const KeyOf& key_of, const Before& before) {
    using Key = std::decay_t<decltype(key_of(Index{}))>;
    Span changed{space.count, 0};
    if constexpr (key_bytes<Key> <= 8) {
        const auto bits_of = [&](Index slot) { return detail::packed_bits(key_of(slot)); };
        if (detail::sort_if_near_their_places(space.order, space.count, bits_of, changed)) {
            return changed;
        }
        space.record_positions(changed);
    }
    if (detail::sort_if_nearly_sorted(space, before, changed)) {
        return changed;
    }
    if constexpr (is_key<Key, 8>) {
        if (space.count >= 16 * sizeof(Key)) { // enough to pay for the buckets of each byte
            RadixSort<Index>::sort(space.order, space.scratch(), space.count, key_of);
            return {0, space.count};
        }
    }
    detail::merge_sort(space.order, space.scratch(), space.count, before);
    return {0, space.count};
}

/// Sorts a `Stretch`, or `Everything`, by `before(slot, slot)`.
template <class LedgerType, class Extent, class Before>
void sort_by_comparison(LedgerType& ledger, Extent extent, const Before& before) {
    ledger.sort(extent, before,
                [&](const auto& space) { return detail::sort_array_by_comparison(space, before); });
}

/// Sorts by `key_of(slot)`.
template <class LedgerType, class Extent, class KeyOf>
void sort_by_keys(LedgerType& ledger, Extent extent, const KeyOf& key_of) {
    using Index = typename LedgerType::Index;
    using Key = std::decay_t<decltype(key_of(Index{}))>;
    static_assert(is_key<Key, sizeof(long double)>,
                  "stable_list: a sort key must be a number, an enum, "
                  "or a pair or tuple of them; for others use sort()");
    if constexpr (is_key<Key, sizeof(long double)>) { // else errors would bury that message
        const auto before = [&](Index a, Index b) {
            return detail::key_less(key_of(a), key_of(b));
        };
        ledger.sort(extent, before, [&](const auto& space) {
            return detail::sort_array_by_keys(space, key_of, before);
        });
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_SORTS_HPP
