#ifndef STABLE_LIST_SAVING_RESTORE_HPP
#define STABLE_LIST_SAVING_RESTORE_HPP

#include "../handle_map.hpp"
#include "layout.hpp"
#include "load_result.hpp"
#include "loaded_value.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// Rebuilds each container from what any format has read. Each checks first, and charges `left`.

namespace stable_list {
namespace detail {

enum class Role : unsigned char { retired, live, reusable };

/// Fails unless some list could be in this state.
template <class Pool, class LayoutType>
LoadResult inspect(const LayoutType& layout) {
    const auto impossible = [](std::size_t slot, const char* why) {
        return detail::failure(LoadError::invalid_contents, "slot ", slot, why);
    };
    std::vector<Role> roles(layout.generations.size(), Role::retired);
    for (const auto* group : {&layout.order, &layout.detached, &layout.free_stack}) {
        const Role role = group == &layout.free_stack ? Role::reusable : Role::live;
        for (const auto slot : *group) {
            if (slot >= roles.size()) {
                return impossible(slot, " is listed, but is past the slots in use");
            }
            if (roles[slot] != Role::retired) {
                return impossible(slot, roles[slot] == role ? " is listed twice"
                                                            : " is live, yet on the free stack");
            }
            roles[slot] = role;
        }
    }
    for (std::size_t slot = 0; slot < roles.size(); ++slot) {
        if (layout.generations[slot] == 0) {
            return impossible(slot, " has generation 0, which is never issued");
        }
        const bool exhausted = Pool::is_final(layout.generations[slot]);
        if (roles[slot] == (exhausted ? Role::reusable : Role::retired)) {
            return impossible(slot, exhausted ? " is free, yet its generations are used up"
                                              : " is neither live, free nor worn out");
        }
    }
    return {};
}

/// Notices an element that user code adds to a load's destination, which the load would drop.
template <class Owner>
class AddWatch {
public:
    explicit AddWatch(const Owner& destination)
        : ledger_(destination.ledger), relinks_(ledger_.checks.relinks),
          generations_(ledger_.pool.generations, ledger_.pool.generations + ledger_.pool.used) {}

    /// Fails if the destination has an element that it did not have at the start.
    [[nodiscard]] LoadResult verdict() const {
        const auto& pool = ledger_.pool;
        for (std::size_t slot = 0; ledger_.checks.relinks != relinks_ && slot < pool.used; ++slot) {
            if (pool.is_live(slot) &&
                (slot >= generations_.size() || generations_[slot] != pool.generations[slot])) {
                return {LoadError::bad_value,
                        "a codec or a constructor added an element to the destination during the "
                        "load, which would have dropped it; give loaded objects a constructor that "
                        "adds nothing, or add after the load"};
            }
        }
        return {};
    }

private:
    const typename Owner::LedgerType& ledger_;
    std::uint64_t relinks_;
    std::vector<typename Owner::LedgerType::Generation> generations_;
};

struct TakeOver {
    template <class Destination, class Staged, class Watch>
    LoadResult operator()(Destination& destination, Staged& staged, const Watch& /*watch*/) const {
        destination.load_from(staged);
        return {};
    }
};

/// `restore`, which builds a second list and then returns `finish(destination, staged, watch)`.
/// A list that `is_nested` in an element or a value has no capacity that must stay.
template <class T, class Options, class Allocator, class MakeValue, class Finish = TakeOver>
LoadResult restore_with(StableList<T, Options, Allocator>& list,
                        const Layout<Handle<T, Options>>& layout, MakeValue& make_value,
                        LoadLimits& left, bool is_nested, Finish finish = {}) {
    using HandleType = Handle<T, Options>;
    using Elements = detail::Elements<T, Options, Allocator>;
    auto& destination = detail::Access::elements(list);
    detail::expect_replaceable(destination.ledger);

    if (layout.wrap_generations != Options::wrap_generations) {
        return {LoadError::wrong_options, "wrap_generations is not as it was when this was saved"};
    }
    std::size_t capacity = list.capacity();
    constexpr bool grows = Elements::StorageType::grows;
    const std::size_t used = layout.generations.size();
    const detail::Demand demand{used, layout.capacity, list.max_size(), grows || is_nested,
                                grows ? 2 * used : 0};
    LoadResult result = demand.settle(capacity, left);
    if (result) {
        result = detail::inspect<typename Elements::LedgerType::Pool>(layout);
    }
    if (!result) {
        return result;
    }

    // On the heap, because an Inline list may be too large for the stack.
    Boxed<Elements> box;
    Elements& staged = box.make(capacity, list.get_allocator());
    const AddWatch<Elements> watch(destination);
    detail::restore_ledger(staged.ledger, layout);
    std::size_t built = 0;
    const Rollback discard_leftovers([&] {
        const std::size_t ordered = layout.order.size();
        for (std::size_t at = built; at < ordered + layout.detached.size(); ++at) {
            staged.erase_unbuilt(at < ordered ? layout.order[at] : layout.detached[at - ordered]);
        }
        destination.discard(staged);
    });
    detail::for_each_live(layout, staged.storage, [&](HandleType handle) {
        detail::build_one(staged.allocator, staged.prepare(handle.index()), make_value, handle,
                          result);
        ++built;
        return static_cast<bool>(result);
    });
    if (result) {
        result = watch.verdict();
    }
    return result ? finish(destination, staged, watch) : result;
}

/// By slot, up to the last entry; 0 where there is none.
template <class HandleType, class V, class Allocator>
auto generations_in(const HandleMap<HandleType, V, Allocator>& map) {
    std::vector<typename HandleType::generation_type> generations;
    for (const auto item : map) {
        generations.resize(item.handle.index());
        generations.push_back(item.handle.generation());
    }
    return generations;
}

/// Calls `visit(handle)` for each entry that `generations_in` listed, until it returns false.
template <class HandleType, class Generations, class Visit>
void for_each_entry(const Generations& generations, Visit visit) {
    using Index = typename HandleType::index_type;
    for (Index slot = 0; slot < static_cast<Index>(generations.size()); ++slot) {
        if (generations[slot] != 0 && !visit(HandleType::from_parts(slot, generations[slot]))) {
            return;
        }
    }
}

/// The same for a map. It builds a second map with an entry for each of `generations`, calls
/// `fill(staged)`, and then takes that map over.
template <class Map, class Generations, class MakeValue, class Fill>
LoadResult restore_map(Map& map, std::size_t saved_capacity, const Generations& generations,
                       MakeValue& make_value, LoadLimits& left, Fill fill) {
    using HandleType = typename Map::handle_type;
    std::size_t capacity = map.capacity();
    LoadResult result =
        Demand{generations.size(), saved_capacity, map.max_size(), true}.settle(capacity, left);
    if (!result) {
        return result;
    }
    Map staged(capacity, map.get_allocator());
    const AddWatch watch(Access::values(map));
    const Rollback discard_leftovers([&] { Access::discard(map, staged); });
    detail::for_each_entry<HandleType>(generations, [&](HandleType handle) {
        Access::build_entry(staged, handle, [&](typename Map::mapped_type* place) {
            detail::build_one(Access::values(staged).allocator, place, make_value, handle, result);
        });
        return static_cast<bool>(result);
    });
    if (result) {
        fill(staged);
        result = watch.verdict();
    }
    if (result) {
        map = std::move(staged);
    }
    return result;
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
    LoadLimits left = limits;
    return detail::restore_with(list, layout, make_value, left, false);
}

} // namespace stable_list

#endif // STABLE_LIST_SAVING_RESTORE_HPP
