#ifndef STABLE_LIST_SAVING_RESTORE_HPP
#define STABLE_LIST_SAVING_RESTORE_HPP

#include "layout.hpp"
#include "load_checks.hpp"
#include "load_result.hpp"

#include <cstddef>
#include <memory>
#include <type_traits>

namespace stable_list {
namespace detail {

/// The layout after `clear()` and `count` adds.
template <class Rules, class HandleType>
Layout<HandleType> refilled(Layout<HandleType> layout, std::size_t count) {
    layout.order = layout.detached = layout.free_stack = {};
    for (std::size_t slot = 0; slot < layout.generations.size() || layout.order.size() < count;
         ++slot) {
        auto& generation = slot < layout.generations.size() ? layout.generations[slot]
                                                            : layout.generations.emplace_back();
        if (Rules::exhausted(generation)) {
            continue;
        }
        const bool wanted = layout.order.size() < count;
        (wanted ? layout.order : layout.free_stack)
            .push_back(static_cast<typename HandleType::index_type>(slot));
        generation = wanted ? Rules::after(generation) : generation;
    }
    return layout;
}

/// `restore`, which asks `approves()` once all the values are built, and else discards them.
template <class T, class Options, class Allocator, class MakeValue, class Approves>
LoadResult restore_if(StableList<T, Options, Allocator>& list,
                      const Layout<Handle<T, Options>>& layout, MakeValue& make_value,
                      const LoadLimits& limits, Approves approves) {
    using HandleType = Handle<T, Options>;
    using Elements = detail::Elements<detail::ListParts<T, Options, Allocator>>;
    constexpr bool may_fail = std::is_invocable_v<MakeValue&, HandleType, LoadResult&>;
    static_assert(may_fail || std::is_invocable_v<MakeValue&, HandleType>,
                  "stable_list: make_value must take (handle) or (handle, LoadResult&)");
    auto& destination = detail::Access::elements(list);
    detail::expect_replaceable(destination.ledger);

    if (layout.wrap_generations != Options::wrap_generations) {
        return {LoadError::wrong_options, "wrap_generations is not as it was when this was saved"};
    }
    std::size_t capacity = list.capacity();
    const detail::Demand demand{layout.generations.size(), layout.capacity, list.max_size(),
                                Elements::StorageType::grows};
    LoadResult result = demand.settle(capacity, limits);
    if (result) {
        result = detail::inspect<typename Elements::LedgerType::Rules>(layout);
    }
    if (!result) {
        return result;
    }

    // On the heap, because an Inline list may be too large for the stack.
    const auto staged = std::make_unique<Elements>(capacity, list.get_allocator());
    std::size_t built = 0;
    detail::Rollback destroy_built([&] {
        detail::for_each_live(layout, [&](HandleType handle) {
            if (built == 0) {
                return false;
            }
            --built;
            staged->destroy(handle.index());
            return true;
        });
    });
    const auto build = [&](HandleType handle) {
        detail::construct_from_result(staged->allocator, staged->prepare(handle.index()),
                                      [&]() -> T {
                                          if constexpr (may_fail) {
                                              return make_value(handle, result);
                                          } else {
                                              return make_value(handle);
                                          }
                                      });
        ++built;
        return static_cast<bool>(result);
    };
    detail::for_each_live(layout, build, *staged);
    if (result && approves()) {
        destroy_built.cancel();
        staged->ledger.restore(layout);
        destination.take(*staged);
    }
    return result;
}

/// As `clear()` and `count` adds, but all or nothing. `maker_for(layout)` gives the `make_value`.
///
/// The values are built first, and may hold each other's handles. If the old elements' destructors
/// then issue handles of their own, those would clash, so the values are built a second time.
template <class T, class Options, class Allocator, class MakerFor>
LoadResult refill(StableList<T, Options, Allocator>& list, std::size_t count, MakerFor maker_for,
                  const LoadLimits& limits) {
    using Index = typename Options::Index;
    using Rules = typename ListParts<T, Options, Allocator>::LedgerType::Rules;
    const auto& ledger = Access::elements(list).ledger;
    for (bool first_try = true;; first_try = false) {
        const Layout<Handle<T, Options>> before = stable_list::export_layout(list);
        const auto layout = detail::refilled<Rules>(before, count);
        bool clashes = false;
        const auto clear_without_clash = [&] {
            list.clear();
            clashes = ledger.used() != before.generations.size();
            for (Index slot = 0; !clashes && slot < ledger.used(); ++slot) {
                clashes = ledger.last_generation(slot) != before.generations[slot];
            }
            return !(clashes = clashes && first_try);
        };
        auto make_value = maker_for(layout);
        LoadResult result =
            detail::restore_if(list, layout, make_value, limits, clear_without_clash);
        if (!clashes) {
            return result;
        }
        list.clear(); // of what the discarded values left
    }
}

} // namespace detail

/// Gives `list` this layout, or fails and leaves it as it was.
///
/// `make_value(handle)` returns each value: those in the order, then the detached. If it takes
/// `(handle, LoadResult&)`, it can assign a failure to stop the load.
template <class T, class Options, class Allocator, class MakeValue>
LoadResult restore(StableList<T, Options, Allocator>& list,
                   const Layout<Handle<T, Options>>& layout, MakeValue&& make_value,
                   const LoadLimits& limits = {}) {
    return detail::restore_if(list, layout, make_value, limits, [] { return true; });
}

} // namespace stable_list

#endif // STABLE_LIST_SAVING_RESTORE_HPP
