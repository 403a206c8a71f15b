#ifndef STABLE_LIST_SAVING_LOAD_CHECKS_HPP
#define STABLE_LIST_SAVING_LOAD_CHECKS_HPP

#include "load_result.hpp"

#include <cstddef>
#include <vector>

namespace stable_list::detail {

/// Fails unless some list could be in this state.
template <class Rules, class LayoutType>
LoadResult inspect(const LayoutType& layout) {
    const auto impossible = [](std::size_t slot, const char* why) {
        return failure(LoadError::invalid_contents, "slot ", slot, why);
    };
    enum class Role : unsigned char { retired, live, reusable };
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
        const bool exhausted = Rules::exhausted(layout.generations[slot]);
        if (roles[slot] == (exhausted ? Role::reusable : Role::retired)) {
            return impossible(slot, exhausted ? " is free, yet its generations are used up"
                                              : " is neither live, free nor worn out");
        }
    }
    return {};
}

/// What a load asks of a destination's capacity.
struct Demand {
    std::size_t needed;
    std::size_t saved;
    std::size_t max_size;
    bool grows;

    /// Changes the destination's `capacity` to what it will be after the load.
    LoadResult settle(std::size_t& capacity, const LoadLimits& limits) const {
        const bool takes_saved = capacity == 0 && !grows;
        const std::size_t most = grows || takes_saved ? max_size : capacity;
        if (needed > most) {
            return {LoadError::too_small,
                    detail::joined("the data needs capacity ", needed,
                                   ", and the destination holds ", most),
                    needed};
        }
        const std::size_t wished = takes_saved ? saved : capacity;
        capacity = wished > needed ? wished : needed;
        if (takes_saved && (capacity > limits.max_capacity || capacity > max_size)) {
            return failure(LoadError::over_limit, "the saved capacity, ", capacity,
                           ", is over the limit; give the destination a capacity, or raise "
                           "LoadLimits::max_capacity");
        }
        return {};
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_LOAD_CHECKS_HPP
