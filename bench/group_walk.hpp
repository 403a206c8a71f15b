#ifndef BENCH_GROUP_WALK_HPP
#define BENCH_GROUP_WALK_HPP

// Walks every group, with four members in each, by the call that may edit.
#include "cases.hpp"

/// The objects of an aged world, dealt into groups in three ways.
struct Dealt : World<Stable<Sprite>> {
    Dealt(std::size_t count, Age age)
        : World(count, age), groups(count, count / 4), lists(count / 4), vectors(count / 4) {
        for (std::size_t at = 0; at < count; ++at) {
            const auto key = static_cast<std::uint32_t>(at % (count / 4));
            groups.set(container.values, handles[at], key);
            nodes.push_back(lists[key].insert(lists[key].end(), container.values.get(handles[at])));
            vectors[key].push_back(container.values.get(handles[at]));
        }
    }

    [[nodiscard]] std::uint32_t group_count() const { return static_cast<std::uint32_t>(size / 4); }

    template <class Pointers>
    static std::uint32_t sum_of(const std::vector<Pointers>& all) {
        std::uint32_t sum = 0;
        for (const Pointers& group : all) {
            for (const Sprite* sprite : group) {
                sum += sprite->id;
            }
        }
        return sum;
    }

    stable_list::Groups<stable_list::Handle<Sprite>, std::uint32_t> groups;
    std::vector<std::list<Sprite*>> lists;
    std::vector<std::list<Sprite*>::iterator> nodes; // each object's place in `lists`
    std::vector<std::vector<Sprite*>> vectors;
};

inline void add_group_walks(const std::string& workload, const Sizes& sizes) {
    add_case<Dealt>(workload, "stable", sizes, Age::aged, [](Dealt& world) {
        std::uint32_t sum = 0;
        for (std::uint32_t key = 0; key < world.size / 4; ++key) {
            world.groups.for_each(world.container.values, key,
                                  [&sum](Sprite& sprite) { sum += sprite.id; });
        }
        return sum;
    });
    add_case<Dealt>(workload, "list", sizes, Age::aged,
                    [](Dealt& world) { return Dealt::sum_of(world.lists); });
    add_case<Dealt>(workload, "tile_vectors", sizes, Age::aged,
                    [](Dealt& world) { return Dealt::sum_of(world.vectors); });
}

#endif // BENCH_GROUP_WALK_HPP
