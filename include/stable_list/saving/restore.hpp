#ifndef STABLE_LIST_SAVING_RESTORE_HPP
#define STABLE_LIST_SAVING_RESTORE_HPP

#include "../groups.hpp"
#include "../handle_map.hpp"
#include "layout.hpp"
#include "load_result.hpp"
#include "loaded_value.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// Rebuilds a list or a `HandleMap` from what a file format has read. Each load checks the data, and
// charges the capacity to `left`, which is what remains of the `LoadLimits`. The load then builds a
// staged container, which the destination takes over.
//
// Invariant: the destination takes over the staged container only after every check has passed and
// every value has been built.

namespace stable_list {
namespace detail {

/// Every load begins with this call, so that a load into a container that is in use asserts
/// whatever the data holds.
template <class T, class Options, class Allocator>
void expect_loadable(const StableList<T, Options, Allocator>& list) {
    detail::expect_replaceable(Access::elements(list).ledger);
}
template <class HandleType, class Key, class Allocator>
void expect_loadable(const Groups<HandleType, Key, Allocator>& groups) {
    Access::table(groups).expect_replaceable();
}
/// A `HandleMap` has no walks, and `load_value` asserts when it assigns.
template <class Other>
void expect_loadable(const Other& /*destination*/) noexcept {}

/// What a layout says of a slot. A slot that the layout does not list is retired.
enum class SlotRole : unsigned char { retired, live, reusable };

/// Fails unless some list could have this layout.
template <class Pool, class LayoutType>
LoadResult check_layout(const LayoutType& layout) {
    const auto impossible = [](std::size_t slot, const char* why) {
        return detail::failure(LoadError::invalid_contents, "slot ", slot, why);
    };
    std::vector<SlotRole> roles(layout.generations.size(), SlotRole::retired);
    for (const auto* group : {&layout.order, &layout.detached, &layout.free_stack}) {
        const SlotRole role = group == &layout.free_stack ? SlotRole::reusable : SlotRole::live;
        for (const auto slot : *group) {
            if (slot >= roles.size()) {
                return impossible(slot, " is listed, but is past the slots in use");
            }
            if (roles[slot] != SlotRole::retired) {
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
        if (roles[slot] == (exhausted ? SlotRole::reusable : SlotRole::retired)) {
            return impossible(slot, exhausted ? " is free, yet its generations are used up"
                                              : " is neither live, free nor worn out");
        }
    }
    return {};
}

/// Detects an element that user code adds to the destination during a load. The load would lose
/// such an element without a word, so the load fails instead.
template <class Owner>
class AddWatch {
public:
    /// A map builds a new value under an old handle too, which only the slot's note shows.
    explicit AddWatch(const Owner& destination, bool is_map = false)
        : ledger_(destination.ledger), changes_(ledger_.checks.changes),
          generations_(ledger_.pool.generations, ledger_.pool.generations + ledger_.pool.used),
          notes_(ledger_.pool.notes, ledger_.pool.notes + (is_map ? ledger_.pool.used : 0)) {}

    /// Fails if the destination has an element that it did not have when this watch was made.
    [[nodiscard]] LoadResult verdict() const {
        const auto& pool = ledger_.pool;
        // The slots are compared only if the destination has changed at all.
        for (std::size_t slot = 0; ledger_.checks.changes != changes_ && slot < pool.used; ++slot) {
            if (pool.is_live(slot) &&
                (slot >= generations_.size() || generations_[slot] != pool.generations[slot] ||
                 (!notes_.empty() && notes_[slot].turn.stamp != pool.notes[slot].turn.stamp))) {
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
    std::uint64_t changes_;
    std::vector<typename Owner::LedgerType::Generation> generations_;
    std::vector<SlotNote> notes_; // empty for a list
};

/// Whether `value` is the holder with no object that a `Registry` returns after a failure.
template <class T>
bool lacks_object([[maybe_unused]] const T& value) noexcept {
    if constexpr (is_holder<T>) {
        return !HolderAccess::has_object(value);
    } else {
        return false;
    }
}

/// The usual last step of `restore_with`: the destination takes the staged list's state.
struct TakeOver {
    template <class Destination, class Staged, class Watch>
    LoadResult operator()(Destination& destination, Staged& staged, const Watch& /*watch*/) const {
        destination.load_from(staged);
        return {};
    }
};

/// Does the work of `restore`. Builds the staged list, and then returns
/// `finish(destination, staged, watch)`, which must give the destination the loaded state.
///
/// `is_nested` says that `list` lies inside an element or a saved value. Such a list may grow to
/// the saved capacity even if its storage is `Preallocated`.
template <class T, class Options, class Allocator, class MakeValue, class Finish = TakeOver>
LoadResult restore_with(StableList<T, Options, Allocator>& list,
                        const Layout<detail::HandleOf<T, Options>>& layout, MakeValue& make_value,
                        LoadLimits& left, bool is_nested, Finish finish = {}) {
    using HandleType = detail::HandleOf<T, Options>;
    using Elements = detail::Elements<T, Options, Allocator>;
    auto& destination = detail::Access::elements(list);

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
        result = detail::check_layout<typename Elements::LedgerType::Pool>(layout);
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
    // Runs on every way out. It frees the slots whose values were never built, and then destroys
    // whatever the staged list still holds.
    const Rollback discard_leftovers([&] {
        const std::size_t ordered = layout.order.size();
        for (std::size_t at = built; at < ordered + layout.detached.size(); ++at) {
            staged.erase_unbuilt(at < ordered ? layout.order[at] : layout.detached[at - ordered]);
        }
        detail::discard<Elements>(destination, staged);
    });
    detail::for_each_live(layout, staged.storage, [&](HandleType handle) {
        detail::build_one(staged.allocator, staged.prepare(handle.index()), make_value, handle,
                          result);
        if (is_holder<T> && !result &&
            detail::lacks_object(staged.storage.values[handle.index()])) {
            return false;
        }
        ++built;
        return static_cast<bool>(result);
    });
    if (result) {
        result = watch.verdict();
    }
    return result ? finish(destination, staged, watch) : result;
}

/// The generation of each entry of `map`, indexed by slot. A slot with no entry has 0. The vector
/// ends at the last entry.
template <class HandleType, class V, class Allocator>
auto generations_in(const HandleMap<HandleType, V, Allocator>& map) {
    std::vector<typename HandleType::generation_type> generations;
    for (const auto item : map) {
        generations.resize(item.handle.index());
        generations.push_back(item.handle.generation());
    }
    return generations;
}

/// Calls `visit(handle)` for each entry that `generations_in` listed. Stops when `visit` returns
/// false.
template <class HandleType, class Generations, class Visit>
void for_each_entry(const Generations& generations, Visit visit) {
    using Index = typename HandleType::index_type;
    for (Index slot = 0; slot < static_cast<Index>(generations.size()); ++slot) {
        if (generations[slot] != 0 && !visit(HandleType::from_parts(slot, generations[slot]))) {
            return;
        }
    }
}

/// Loads a `HandleMap`. Builds a staged map with an entry for each generation that is not 0, and
/// calls `fill(staged)`. Then `map` takes the staged map over.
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
    auto& values = Access::elements(staged);
    const AddWatch watch(Access::elements(map), /*is_map=*/true);
    const Rollback discard_leftovers([&] { detail::discard(Access::elements(map), values); });
    detail::for_each_entry<HandleType>(generations, [&](HandleType handle) {
        const auto build = [&](typename Map::mapped_type* place, auto /*own_handle*/) {
            detail::build_one(values.allocator, place, make_value, handle, result);
        };
        detail::add_entry(values, handle, BuiltBy<decltype(build)>{build});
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

/// Gives `list` this layout and new values, or fails and leaves `list` as it was.
///
/// `make_value(handle)` must return the value for `handle`. It is called for each element in the
/// order, and then for each detached element. `make_value` may take `(handle, LoadResult&)`
/// instead, and assign a failure to that result to stop the load.
template <class T, class Options, class Allocator, class MakeValue>
LoadResult restore(StableList<T, Options, Allocator>& list,
                   const Layout<detail::HandleOf<T, Options>>& layout, MakeValue&& make_value,
                   const LoadLimits& limits = {}) {
    detail::expect_loadable(list);
    LoadLimits left = limits;
    return detail::restore_with(list, layout, make_value, left, false);
}

} // namespace stable_list

#endif // STABLE_LIST_SAVING_RESTORE_HPP
