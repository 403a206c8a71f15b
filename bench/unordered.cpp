// Work that needs no order, where pools and an ECS can compete: look-ups, and walks by slot.
#include "cases.hpp"

#ifdef HAVE_ENTT
#include <entt/entity/registry.hpp>
#endif
#ifdef HAVE_PLF_COLONY
#include <plf_colony.h>
#endif

namespace {

/// The limit for a look-up: unchecked indices into a vector whose objects never move.
struct IndexedVector {
    using Value = Sprite;
    using Handle = std::uint32_t;

    explicit IndexedVector(std::size_t capacity) : values(capacity) {}
    Handle push_back(const Sprite& value) {
        const Handle index = used < values.size() ? used++ : hole;
        values[index] = value;
        return index;
    }
    void erase(Handle index) { hole = index; }
    [[nodiscard]] const Sprite* get(Handle index) const { return &values[index]; }
    void end_edits() {}

    std::vector<Sprite> values;
    Handle used = 0;
    Handle hole = 0;
};

#ifdef HAVE_PLF_COLONY
struct Colony {
    using Value = Sprite;
    using Handle = plf::colony<Sprite>::iterator;

    explicit Colony(std::size_t capacity) { values.reserve(capacity); }
    [[gnu::always_inline]] Handle push_back(const Sprite& value) { return values.insert(value); }
    [[gnu::always_inline]] void erase(const Handle& handle) { values.erase(handle); }
    void end_edits() {}

    plf::colony<Sprite> values;
};
#endif

#ifdef HAVE_ENTT
/// EnTT's storages used directly, which spares it the registry's search for them and its signals.
struct Entt {
    using Value = Sprite;
    using Handle = entt::entity;

    explicit Entt(std::size_t capacity) {
        entities.reserve(capacity);
        values.reserve(capacity);
    }
    [[gnu::always_inline]] Handle push_back(const Sprite& value) {
        const Handle handle = entities.generate();
        values.emplace(handle, value);
        return handle;
    }
    [[gnu::always_inline]] void erase(Handle handle) {
        values.erase(handle);
        entities.erase(handle);
    }
    [[nodiscard]] const Sprite* get(Handle handle) const {
        return values.contains(handle) ? &values.get(handle) : nullptr;
    }
    void end_edits() {}

    entt::storage<entt::entity> entities;
    entt::storage<Sprite> values;
};
#endif

template <class Range>
std::uint32_t sum_of(const Range& values) {
    std::uint32_t sum = 0;
    for (const Sprite& sprite : values) {
        sum += sprite.id;
    }
    return sum;
}
std::uint32_t sum_of(const stable_list::StableList<Sprite>& values) {
    std::uint32_t sum = 0;
    values.for_each_unordered([&](const Sprite& sprite) { sum += sprite.id; });
    return sum;
}

/// A world whose handles are in no order, and of which `Percent` are still alive.
template <class Container, std::size_t Percent = 100>
struct Shuffled : World<Container> {
    Shuffled(std::size_t count, Age age) : World<Container>(count, age) {
        auto& kept = this->handles;
        for (std::size_t left = count; left > 1; --left) {
            std::swap(kept[left - 1], kept[this->random.below(left)]);
        }
        for (; kept.size() > count * Percent / 100; kept.pop_back()) {
            this->container.erase(kept.back());
        }
        this->container.end_edits();
    }
};

template <class Container>
void add_look_up(const char* name) {
    add_case<Shuffled<Container>>("look_up", name, game_sizes(), Age::aged, [](const auto& world) {
        Checksum checksum;
        for (const auto handle : world.handles) {
            if (const Sprite* sprite = world.container.get(handle)) {
                checksum.add(sprite->id);
            }
        }
        return checksum.weighted;
    });
}

template <class Container>
void add_walks(const char* name) {
    const auto walk = [](const auto& world) { return sum_of(world.container.values); };
    add_case<Shuffled<Container, 100>>("unordered_100", name, game_sizes(), Age::aged, walk);
    add_case<Shuffled<Container, 5>>("unordered_5", name, game_sizes(), Age::aged, walk);
}

template <class Container>
void add_pool(const char* name) {
    add_walks<Container>(name);
    add_case<World<Container>>("unordered_churn", name, game_sizes(), Age::aged, [](auto& world) {
        world.churn(world.size);
        return sum_of(world.container.values);
    });
}

const Registration unordered([] {
    add_pool<Stable<Sprite>>("stable");
    add_walks<TableVector<Sprite>>("bare_vector"); // its walk is over a vector of the live ones
    add_look_up<Stable<Sprite>>("stable");
    add_case<Shuffled<Stable<Sprite>>>("look_up", "subscript", game_sizes(), Age::aged,
                                       [](const auto& world) {
                                           Checksum checksum;
                                           for (const auto handle : world.handles) {
                                               checksum.add(world.container.values[handle].id);
                                           }
                                           return checksum.weighted;
                                       });
    add_look_up<StdList<Sprite>>("list");
    add_look_up<TableVector<Sprite>>("table_vector");
    add_look_up<IndexedVector>("indexed_vector");
#ifdef HAVE_PLF_COLONY
    add_pool<Colony>("colony");
#endif
#ifdef HAVE_ENTT
    add_pool<Entt>("entt");
    add_look_up<Entt>("entt");
#endif
});

} // namespace
