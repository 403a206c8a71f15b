#ifndef STABLE_LIST_DETAIL_SORT_SORTS_HPP
#define STABLE_LIST_DETAIL_SORT_SORTS_HPP

#include "array_sort.hpp"
#include "radix_sort.hpp"
#include "sort_key.hpp"

#include <cstddef>
#include <type_traits>

// Chooses the algorithms for a ledger's sort.

namespace stable_list::detail {

/// Sorts by `before(slot, slot)`.
template <class LedgerType, class Before>
void sort_by_comparison(LedgerType& ledger, const Before& before) {
    ledger.sort(before, [&](auto* order, auto* scratch, std::size_t count) {
        detail::merge_sort(order, scratch, count, before);
    });
}

/// Sorts by `key_of(slot)`.
template <class LedgerType, class KeyOf>
void sort_by_keys(LedgerType& ledger, const KeyOf& key_of) {
    using Index = typename LedgerType::Index;
    using Key = std::decay_t<decltype(key_of(Index{}))>;
    static_assert(is_key<Key, sizeof(long double)>,
                  "stable_list: a sort key must be a number, an enum, "
                  "or a pair or tuple of them; for others use sort()");
    if constexpr (is_key<Key, sizeof(long double)>) { // else errors would bury that message
        const auto before = [&](Index a, Index b) {
            return detail::key_less(key_of(a), key_of(b));
        };
        ledger.sort(before, [&](Index* order, Index* scratch, std::size_t count) {
            if constexpr (is_key<Key, 8>) {
                if (count >= 16 * sizeof(Key)) { // enough to pay for the buckets of each byte
                    return RadixSort<Index>::sort(order, scratch, count, key_of);
                }
            }
            detail::merge_sort(order, scratch, count, before);
        });
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_SORTS_HPP
