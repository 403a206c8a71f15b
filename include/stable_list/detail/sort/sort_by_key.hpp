#ifndef STABLE_LIST_DETAIL_SORT_SORT_BY_KEY_HPP
#define STABLE_LIST_DETAIL_SORT_SORT_BY_KEY_HPP

#include "../slots/ledger.hpp"
#include "../support/rollback.hpp"
#include "array_sort.hpp"
#include "chain_sort.hpp"
#include "radix_sort.hpp"
#include "sort_key.hpp"

#include <cstddef>
#include <optional>
#include <type_traits>

namespace stable_list::detail {

/// Sorts in the order cache's arrays and relinks last, so a throw leaves the old order.
/// `sort_array(order, scratch, count)` is for when the order is far from sorted.
template <class Index, class Generation, bool Wrap, bool Cached, class Before, class SortArray>
void sort_ledger(Ledger<Index, Generation, Wrap, Cached>& ledger, const Before& before,
                 [[maybe_unused]] const SortArray& sort_array) {
    if (ledger.chain.size() == 0) {
        return;
    }
    if constexpr (Cached) {
        const SortSpace<Index> space = ledger.cache.lend(ledger.chain);
        Rollback abandon_cache([&] { ledger.cache.abandon(); });
        std::optional<Span> changed = sort_if_nearly_sorted(space, before);
        if (!changed) {
            sort_array(space.order, space.positions, space.count);
            changed = Span{0, space.count};
        }
        abandon_cache.cancel();
        ledger.chain.relink(space.order, changed->first, changed->last);
        ledger.cache.take_back(changed->first, changed->last);
    } else {
        sort_chain(ledger.chain, before);
    }
}

/// Sorts by `before(slot, slot)`.
template <class LedgerType, class Before>
void sort_by_comparison(LedgerType& ledger, const Before& before) {
    sort_ledger(ledger, before, [&](auto* order, auto* scratch, std::size_t count) {
        merge_sort(order, scratch, count, before);
    });
}

/// Sorts by `key_of(slot)`.
template <class Index, class LedgerType, class KeyOf>
void sort_by_keys(LedgerType& ledger, const KeyOf& key_of) {
    using Key = std::decay_t<decltype(key_of(Index{}))>;
    static_assert(is_key<Key, sizeof(long double)>,
                  "stable_list: a sort key must be a number, an enum, "
                  "or a pair or tuple of them; for others use sort()");
    if constexpr (is_key<Key, sizeof(long double)>) { // else errors would bury that message
        const auto before = [&](Index a, Index b) { return key_less(key_of(a), key_of(b)); };
        sort_ledger(ledger, before, [&](Index* order, Index* scratch, std::size_t count) {
            if constexpr (is_key<Key, 8>) {
                if (count >= 16 * sizeof(Key)) { // enough to pay for the buckets of each byte
                    return RadixSort<Index>::sort(order, scratch, count, key_of);
                }
            }
            merge_sort(order, scratch, count, before);
        });
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_SORT_BY_KEY_HPP
