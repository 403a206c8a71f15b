#ifndef STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP
#define STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP

#include "cache_entries.hpp"
#include "chain.hpp"

#include <cstddef>

// Replaces `OrderCache` when the option `order_cache` is false. The functions have the same names
// as in order_cache.hpp, so that most callers need not know which class they have.
//
// Invariant: `ready()` is always false, so every walk follows the chain.

namespace stable_list::detail {

template <class Index, class Generation>
struct NoOrderCache {
    using Order = Chain<Index, Generation>;
    static constexpr bool is_patched = false;

    void bind(const Records<Index, Generation, false>& /*records*/,
              PrefetchPlan /*plan*/) noexcept {}
    void assign(const Index* /*order*/, std::size_t /*count*/) noexcept {}
    void copy_from(const NoOrderCache& /*other*/, std::size_t /*slot_count*/) noexcept {}
    void abandon() noexcept {}
    static constexpr bool ready() noexcept { return false; }
    static constexpr bool fresh() noexcept { return false; }
    static constexpr bool is_worn() noexcept { return false; }
    static bool on_link(Index /*slot*/, Index /*prev*/, Index /*next*/) noexcept { return false; }
    static bool on_unlink(Index /*slot*/) noexcept { return false; }
    void review(bool /*being_walked*/) noexcept {}
    static CacheView<Index> view() noexcept { return {}; }
    void refresh_if_due(const Order& /*chain*/) const noexcept {}
    /// A cursor never reads this entry, but it must not be null.
    STABLE_LIST_DETAIL_INLINE static const Index* entry_among_detours() noexcept {
        return &detour<Index>;
    }
    static const Index* entry_of(Index /*slot*/) noexcept { return entry_among_detours(); }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP
