// Edits with no walk between them. Each step makes as many edits as there are objects.
#include "cases.hpp"

namespace {

template <class Container>
struct Copies : World<Container> {
    Copies(std::size_t count, Age age) : World<Container>(count, age), copy(count, age) {}
    World<Container> copy;
};

template <class Container>
void add_copy(const char* name) {
    add_case<Copies<Container>>("copy", name, all_sizes(), Age::aged, [](auto& world) {
        world.copy.container = world.container;
        benchmark::ClobberMemory();
        return world.copy.container.values.back().id;
    });
}

const Registration edits([] {
    const auto churn = [](auto& world) {
        world.churn(world.size);
        world.container.end_edits();
        return world.container.values.front().id;
    };
    add_ordered<Sprite>("churn", all_sizes(), Age::aged, churn);
    add_storages("churn", churn);
    add_lists<Sprite>("lru", all_sizes(), Age::aged, [](auto& world) {
        for (std::size_t hit = 0; hit < world.size; ++hit) {
            world.container.move_to_front(world.handles[world.random.below(world.size)]);
        }
        return world.container.values.back().id;
    });
    add_ordered<Sprite>("fill", all_sizes(), Age::fresh, [](auto& world) {
        world.container.clear();
        return seconds_for([&] { world.fill(); });
    });
    add_ordered<Sprite>("clear", all_sizes(), Age::fresh, [](auto& world) {
        const double seconds = seconds_for([&] { world.container.clear(); });
        world.fill();
        return seconds;
    });
    add_copy<Stable<Sprite>>("stable");
    add_copy<Stable<Sprite, Uncached>>("uncached");
    add_copy<StdList<Sprite>>("list");
    add_copy<TableVector<Sprite>>("table_vector");
});

} // namespace
