#ifndef STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP
#define STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP

#include "../support/compiler.hpp"
#include "chain.hpp"
#include "cursor.hpp"

#include <cstddef>

namespace stable_list::detail {

/// Stands in for the cache when `order_cache` is false.
template <class Index, class Generation>
class NoOrderCache {
    using Order = Chain<Index, Generation>;

public:
    static constexpr std::size_t words_for(std::size_t /*capacity*/) noexcept { return 0; }
    void bind(Index* /*words*/, std::size_t /*capacity*/) noexcept {}
    void reset() noexcept {}
    void assign(const Index* /*order*/, std::size_t /*count*/) noexcept {}
    void abandon() noexcept {}
    void on_link(Index /*slot*/, Gap<Index> /*gap*/) noexcept {}
    void on_unlink(Index /*slot*/) noexcept {}
    void refresh_if_due(const Order& /*chain*/) const noexcept {}
    void refresh(const Order& /*chain*/) noexcept {}
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Cursor<Index> locate(Index slot) const noexcept {
        return {slot};
    }
    template <Direction Way, class Warm>
    STABLE_LIST_DETAIL_INLINE bool try_step(Cursor<Index>& /*cursor*/,
                                            const Warm& /*warm*/) const noexcept {
        return false;
    }
    template <Direction Way, class Visit>
    bool visit_run(Cursor<Index>& cursor, const Visit& visit) const {
        return visit(cursor.slot);
    }
    [[nodiscard]] bool valid(const Order& /*chain*/) const noexcept { return true; }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP
