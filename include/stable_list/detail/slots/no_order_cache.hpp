#ifndef STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP
#define STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP

#include "cache_contents.hpp"
#include "chain.hpp"

#include <cstddef>

namespace stable_list::detail {

/// Stands in for the cache when `order_cache` is false.
template <class Index, class Generation>
class NoOrderCache {
    using Order = Chain<Index, Generation>;

public:
    static constexpr std::size_t indices_for(std::size_t /*capacity*/) noexcept { return 0; }
    void bind(Index* /*indices*/, std::size_t /*capacity*/) noexcept {}
    void reset() noexcept {}
    void assign(const Index* /*order*/, std::size_t /*count*/) noexcept {}
    void copy_from(const NoOrderCache& /*other*/, const Order& /*chain*/,
                   std::size_t /*used*/) noexcept {}
    void abandon() noexcept {}
    static constexpr bool patched() noexcept { return false; }
    void on_link(Index /*slot*/, Gap<Index> /*gap*/) noexcept {}
    void on_unlink(Index /*slot*/) noexcept {}
    void refresh(const Order& /*chain*/) noexcept {}
    static constexpr const Index* exact_order() noexcept { return nullptr; }
    void evict(const Order& /*chain*/, Stretch<Index> /*stretch*/) noexcept {}
    static CacheContents<Index> contents(const Order& /*chain*/) noexcept { return {}; }
    void postpone_rebuild() noexcept {}
    void review() noexcept {}
    [[nodiscard]] bool valid(const Order& /*chain*/) const noexcept { return true; }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP
