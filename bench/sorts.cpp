// Sorting by y. The world is 1000 high, whatever its population.
#include "cases.hpp"
#include "keyed_vector.hpp"

namespace {

struct ByY {
    bool operator()(const Sprite& a, const Sprite& b) const { return a.y < b.y; }
};

struct StableByKey : Stable<Sprite> {
    using Stable::Stable;
};

template <class Container>
void sort_by_y(Container& container) {
    container.values.sort(ByY{});
}
void sort_by_y(TableVector<Sprite>& container) {
    container.sort(ByY{});
}
void sort_by_y(BareVector<Sprite>& container) {
    std::stable_sort(container.values.begin(), container.values.end(), ByY{});
}
void sort_by_y(KeyedVector& container) {
    container.sort_by_y();
}
void sort_by_y(StableByKey& container) {
    container.values.sort_by_key([](const Sprite& sprite) { return sprite.y; });
}

template <class Container, class Base = World<Container>>
struct SortedWorld : Base {
    SortedWorld(std::size_t count, Age age) : Base(count, age) {
        for (Sprite& sprite : this->container.values) {
            sprite.y = random_y();
            sprite.speed_y = random_y() / 500 - 1; // up to one unit a frame, either way
        }
        sort_by_y(this->container);
    }

    float random_y() {
        return static_cast<float>(this->random.below(1U << 24U)) * 1000 / (1U << 24U);
    }

    double timed_sort() {
        return seconds_for([&] { sort_by_y(this->container); });
    }
};

template <class Step>
void add_sorts(const char* workload, Step step) {
    const Sizes sizes = game_sizes();
    add_case<SortedWorld<Stable<Sprite>>>(workload, "stable", sizes, Age::aged, step);
    add_case<SortedWorld<StableByKey>>(workload, "by_key", sizes, Age::aged, step);
    add_case<SortedWorld<Stable<Sprite, Uncached>>>(workload, "uncached", sizes, Age::aged, step);
    add_case<SortedWorld<StdList<Sprite>>>(workload, "list", sizes, Age::aged, step);
    add_case<SortedWorld<TableVector<Sprite>>>(workload, "table_vector", sizes, Age::aged, step);
}

/// For the workloads that need no handles.
template <class Step>
void add_sorts_and_vectors(const char* workload, Step step) {
    using Bare = BareVector<Sprite>;
    add_sorts(workload, step);
    add_case<SortedWorld<Bare, VectorWorld>>(workload, "bare_vector", game_sizes(), Age::aged,
                                             step);
    add_case<SortedWorld<KeyedVector, BareWorld<KeyedVector, Stable<Sprite>>>>(
        workload, "keyed_vector", game_sizes(), Age::aged, step);
}

const Registration sorts([] {
    add_sorts_and_vectors("sort_random", [](auto& world) {
        for (Sprite& sprite : world.container.values) {
            sprite.y = world.random_y();
        }
        return world.timed_sort();
    });
    add_sorts("sort_1_changed", [](auto& world) {
        for (world.owed += world.size; world.owed >= 100; world.owed -= 100) {
            const Sprite* sprite =
                world.container.get(world.handles[world.random.below(world.size)]);
            const_cast<Sprite*>(sprite)->y = world.random_y();
        }
        return world.timed_sort();
    });
    add_sorts_and_vectors("y_sorted_frame", [](auto& world) {
        for (Sprite& sprite : world.container.values) {
            sprite.y += sprite.speed_y;
            if (sprite.y < 0 || sprite.y > 1000) {
                sprite.speed_y = -sprite.speed_y;
            }
        }
        sort_by_y(world.container);
        return checksum_of(world.container.values);
    });
});

} // namespace
