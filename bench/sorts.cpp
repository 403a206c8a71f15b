// Sorting by y. The world is 1000 high, whatever its population.
#include "cases.hpp"
#include "keyed_vector.hpp"

namespace {

struct ByY {
    bool operator()(const Sprite& a, const Sprite& b) const { return a.y < b.y; }
};

template <class T>
struct StableByKey : Stable<T> {
    using Stable<T>::Stable;
};

template <class Container>
void sort_by_y(Container& container) {
    container.values.sort(ByY{});
}
template <class T>
void sort_by_y(TableVector<T>& container) {
    container.sort(ByY{});
}
template <class T>
void sort_by_y(BareVector<T>& container) {
    std::stable_sort(container.values.begin(), container.values.end(), ByY{});
}
template <class T>
void sort_by_y(KeyedVector<T>& container) {
    container.sort_by_y();
}
template <class T>
void sort_by_y(StableByKey<T>& container) {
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

template <class T, class Step>
void add_sorts(const char* workload, Step step) {
    const Sizes sizes = game_sizes();
    add_case<SortedWorld<Stable<T>>>(workload, "stable", sizes, Age::aged, step);
    add_case<SortedWorld<StableByKey<T>>>(workload, "by_key", sizes, Age::aged, step);
    add_case<SortedWorld<StdList<T>>>(workload, "list", sizes, Age::aged, step);
    add_case<SortedWorld<TableVector<T>>>(workload, "table_vector", sizes, Age::aged, step);
}

/// For the workloads that need no handles.
template <class T, class Step>
void add_sorts_and_vectors(const char* workload, Step step) {
    add_sorts<T>(workload, step);
    add_case<SortedWorld<BareVector<T>, BareWorld<BareVector<T>, Stable<T>>>>(
        workload, "bare_vector", game_sizes(), Age::aged, step);
    add_case<SortedWorld<KeyedVector<T>, BareWorld<KeyedVector<T>, Stable<T>>>>(
        workload, "keyed_vector", game_sizes(), Age::aged, step);
}

const Registration sorts([] {
    add_sorts_and_vectors<Sprite>("sort_random", [](auto& world) {
        for (Sprite& sprite : world.container.values) {
            sprite.y = world.random_y();
        }
        return world.timed_sort();
    });
    add_sorts<Sprite>("sort_1_changed", [](auto& world) {
        for (world.owed += world.size; world.owed >= 100; world.owed -= 100) {
            const Sprite* sprite =
                world.container.get(world.handles[world.random.below(world.size)]);
            const_cast<Sprite*>(sprite)->y = world.random_y();
        }
        return world.timed_sort();
    });
    const auto move_sort_and_draw = [](auto& world) {
        for (Sprite& sprite : world.container.values) {
            sprite.y += sprite.speed_y;
            if (sprite.y < 0 || sprite.y > 1000) {
                sprite.speed_y = -sprite.speed_y;
            }
        }
        sort_by_y(world.container);
        return checksum_of(world.container.values);
    };
    add_sorts_and_vectors<Sprite>("y_sorted_frame", move_sort_and_draw);
    add_sorts_and_vectors<Large<Sprite>>("y_sorted_120", move_sort_and_draw);
});

} // namespace
