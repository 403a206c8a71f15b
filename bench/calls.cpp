// Walks whose callback is a real call, as a virtual function is, and work on very short lists.
#include "cases.hpp"
#include "group_walk.hpp"

namespace {

void add_id(const Sprite& sprite, std::uint32_t& sum) {
    sum += sprite.id;
}

/// Sums the ids of the sprites that `walk(callback)` shows it. The compiler cannot see which
/// function the callback calls.
template <class Walk>
[[gnu::always_inline]] inline std::uint32_t sum_by_calls(Walk walk) {
    static void (*volatile const hidden)(const Sprite&, std::uint32_t&) = add_id;
    std::uint32_t sum = 0;
    walk([&sum, call = hidden](const Sprite& sprite) { call(sprite, sum); });
    return sum;
}

const auto by_for_each = [](auto& list, auto callback) { list.for_each(callback); };
const auto by_range_for = [](auto& list, auto callback) {
    for (Sprite& sprite : list) {
        callback(sprite);
    }
};

template <class Container, class Walk>
void add_long_walk(const char* workload, const char* name, Walk walk) {
    add_case<World<Container>>(workload, name, game_sizes(), Age::aged, [walk](auto& world) {
        return sum_by_calls([&](auto callback) { walk(world.container.values, callback); });
    });
}

/// `count` objects in lists of two, as when each actor has a list of components.
template <class Container>
struct Pairs {
    Pairs(std::size_t count, Age /*always_fresh*/) {
        pairs.reserve(count / 2);
        for (std::uint32_t id = 0; id < count; id += 2) {
            Container& pair = pairs.emplace_back(4);
            pair.push_back({id, 0, 0, 0, 0, 0, 1, 0});
            pair.push_back({id + 1, 0, 0, 0, 0, 0, 1, 0});
        }
    }
    std::vector<Container> pairs;
};

template <class Container, class Walk>
void add_short_walks(const char* workload, const char* name, Walk walk) {
    add_case<Pairs<Container>>(workload, name, {1024}, Age::fresh, [walk](auto& world) {
        return sum_by_calls([&](auto callback) {
            for (Container& pair : world.pairs) {
                walk(pair.values, callback);
            }
        });
    });
}

struct Count {
    Count(std::size_t count, Age /*always_fresh*/) : size(count) {}
    std::size_t size;
};

/// `make()` gives an empty list with room for four.
template <class Make>
void add_small_lists(const char* name, Make make) {
    add_case<Count>("make_pair", name, {1024}, Age::fresh, [make](const Count& world) {
        std::uint32_t sum = 0;
        for (std::uint32_t id = 0; id < world.size; id += 2) {
            auto list = make();
            list.push_back({id, 0, 0, 0, 0, 0, 1, 0});
            list.push_back({id + 1, 0, 0, 0, 0, 0, 1, 0});
            benchmark::DoNotOptimize(list);
            sum += list.back().id;
        }
        return sum;
    });
}

void add_group_calls() {
    const Sizes sizes{1024, 16384};
    add_case<Dealt>("call_group_walk", "stable", sizes, Age::aged, [](Dealt& world) {
        return sum_by_calls([&](auto callback) {
            for (std::uint32_t key = 0, keys = world.group_count(); key < keys; ++key) {
                world.groups.for_each(world.container.values, key, callback);
            }
        });
    });
    add_case<Dealt>("call_members", "stable", sizes, Age::aged, [](Dealt& world) {
        return sum_by_calls([&](auto callback) {
            for (std::uint32_t key = 0, keys = world.group_count(); key < keys; ++key) {
                for (const auto member : world.groups.members(world.container.values, key)) {
                    callback(member.value);
                }
            }
        });
    });
    for (const char* workload : {"call_group_walk", "call_members"}) {
        add_case<Dealt>(workload, "list", sizes, Age::aged, [](Dealt& world) {
            return sum_by_calls([&](auto callback) {
                for (const std::list<Sprite*>& group : world.lists) {
                    for (const Sprite* sprite : group) {
                        callback(*sprite);
                    }
                }
            });
        });
    }
}

/// Half as many owners as there are objects, each with two children.
struct Owners : World<Stable<Sprite>> {
    using Handle = stable_list::Handle<Sprite>;

    Owners(std::size_t count, Age age)
        : World(count, age), owners(count / 2, age), children(count), vectors(count / 2) {
        for (std::size_t at = 0; at < count; ++at) {
            children.set(container.values, handles[at], owners.handles[at / 2]);
            vectors[at / 2].push_back(container.values.get(handles[at]));
        }
    }

    World<Stable<Sprite>> owners;
    stable_list::Groups<Handle, Handle> children;
    std::vector<std::vector<Sprite*>> vectors;
};

void add_children() {
    add_case<Owners>("children", "stable", {1024, 16384}, Age::aged, [](Owners& world) {
        return sum_by_calls([&](auto callback) {
            for (const Owners::Handle owner : world.owners.handles) {
                world.children.for_each(world.container.values, owner, callback);
            }
        });
    });
    add_case<Owners>("children", "child_vectors", {1024, 16384}, Age::aged, [](Owners& world) {
        return sum_by_calls([&](auto callback) {
            for (const std::vector<Sprite*>& children : world.vectors) {
                for (const Sprite* child : children) {
                    callback(*child);
                }
            }
        });
    });
}

/// Each object in turn goes to the front of its own group.
void add_regrouping() {
    add_case<Dealt>("group_to_front", "stable", {1024, 16384}, Age::aged, [](Dealt& world) {
        const std::uint32_t keys = world.group_count();
        std::uint32_t key = 0;
        for (const auto handle : world.handles) {
            world.groups.move_to_front(world.container.values, handle, key);
            key = key + 1 == keys ? 0 : key + 1;
        }
        return world.container.values[world.groups.front(world.container.values, 0)].id;
    });
    add_case<Dealt>("group_to_front", "list", {1024, 16384}, Age::aged, [](Dealt& world) {
        const std::uint32_t keys = world.group_count();
        std::uint32_t key = 0;
        for (const auto node : world.nodes) {
            world.lists[key].splice(world.lists[key].begin(), world.lists[key], node);
            key = key + 1 == keys ? 0 : key + 1;
        }
        return world.lists[0].front()->id;
    });
}

const Registration calls([] {
    using Paged = Stored<stable_list::Paged>;
    add_long_walk<Stable<Sprite>>("call_for_each", "stable", by_for_each);
    add_long_walk<Stable<Sprite>>("call_range_for", "stable", by_range_for);
    add_long_walk<Stable<Sprite, Paged>>("call_range_for", "paged", by_range_for);
    add_short_walks<Stable<Sprite>>("pair_for_each", "stable", by_for_each);
    add_short_walks<Stable<Sprite>>("pair_range_for", "stable", by_range_for);
    // With a second loop over a `Paged` list, g++ no longer inlines `++` merely because it is used
    // once.
    add_short_walks<Stable<Sprite, Paged>>("pair_range_for", "paged", by_range_for);
    for (const std::string walk : {"_for_each", "_range_for"}) { // a range-for is its quickest walk
        add_long_walk<StdList<Sprite>>(("call" + walk).c_str(), "list", by_range_for);
        add_short_walks<StdList<Sprite>>(("pair" + walk).c_str(), "list", by_range_for);
    }
    add_small_lists("stable", [] { return stable_list::StableList<Sprite>(4); });
    add_small_lists("paged", [] { return stable_list::StableList<Sprite, Paged>(4); });
    add_small_lists("list", [] { return std::list<Sprite>(); });
    add_group_calls();
    add_children();
    add_regrouping();
});

} // namespace
