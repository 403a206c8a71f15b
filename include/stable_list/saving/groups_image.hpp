#ifndef STABLE_LIST_SAVING_GROUPS_IMAGE_HPP
#define STABLE_LIST_SAVING_GROUPS_IMAGE_HPP

#include "../groups.hpp"
#include "load_result.hpp"

#include <cstddef>
#include <utility>
#include <vector>

// Converts a `Groups` to the plain data that a file format stores, and back.
//
// Invariant: `restore` replaces the destination only after every member has passed its checks.

namespace stable_list::detail {

/// What a file format stores of a `Groups`. The image includes the stale rows, because a save has
/// no list to ask which handles are still live.
template <class HandleType, class Key>
struct GroupsImage {
    std::size_t capacity = 0;
    std::size_t group_count = 0;
    std::vector<std::pair<HandleType, Key>> members; // group by group, each front to back

    template <class Allocator>
    static GroupsImage of(const Groups<HandleType, Key, Allocator>& groups) {
        const auto& table = Access::table(groups);
        const auto* const rows = table.arrays.rows;
        GroupsImage image{groups.capacity(), table.arrays.group_count, {}};
        std::vector<typename HandleType::generation_type> generations(table.arrays.rows_used);
        for (std::size_t slot = 0; slot < generations.size(); ++slot) {
            generations[slot] = rows[slot].generation;
        }
        // `is_live` and `seek` need a list's slot pool. In this imitation, every member is live.
        const struct {
            std::size_t used;
            const typename HandleType::generation_type* generations;
        } pool{generations.size(), generations.data()};
        using Index = typename HandleType::index_type;
        // A row with no earlier member in its group is the front of that group. List each group
        // from its front.
        for (Index front = 0; front < static_cast<Index>(generations.size()); ++front) {
            const Key key = rows[front].key;
            if (table.is_live(pool, front) &&
                table.seek(pool, front, key, Direction::backward) == table.none) {
                for (auto slot = front; slot != table.none;
                     slot = table.seek(pool, slot, key, Direction::forward)) {
                    image.members.emplace_back(HandleType::from_parts(slot, generations[slot]),
                                               key);
                }
            }
        }
        return image;
    }

    /// Gives `groups` the members of this image, or fails and leaves `groups` as it was.
    template <class Allocator>
    LoadResult restore(Groups<HandleType, Key, Allocator>& groups, LoadLimits& left) const {
        constexpr auto none = no_slot<typename HandleType::index_type>;
        Demand demand{0, capacity, none - 1U, true};
        for (const auto& member : members) {
            const std::size_t slot = member.first.index();
            // A slot above `max_size` fails anyway, and adding 1 to it could wrap round to 0.
            const std::size_t end = slot > demand.max_size ? slot : slot + 1;
            demand.needed = end > demand.needed ? end : demand.needed;
        }
        std::size_t room = groups.capacity();
        std::size_t hint = Access::table(groups).arrays.group_count;
        LoadResult result = demand.settle(room, left);
        if (result && group_count > hint) {
            hint = group_count;
            result = detail::charge(left, "group count", group_count);
        }
        if (!result) {
            return result;
        }
        Groups<HandleType, Key, Allocator> staged(room, hint, groups.get_allocator());
        auto& table = Access::table(staged);
        for (const auto& [handle, key] : members) {
            if (handle.generation() == 0 || table.arrays.rows[handle.index()].generation != 0) {
                return detail::failure(LoadError::invalid_contents, "slot ", handle.index(),
                                       " is listed twice, or with generation 0");
            }
            table.move(handle.index(), handle.generation(), key, none, Direction::backward);
        }
        groups = std::move(staged);
        return {};
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_GROUPS_IMAGE_HPP
