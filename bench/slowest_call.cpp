// The one call that pays for the edits before it.
#include "cases.hpp"

namespace {

template <class Container>
void add_slowest_call(const char* name) {
    add_case<World<Container>>("slowest_call", name, game_sizes(), Age::aged, [](auto& world) {
        world.churn(world.size / 2);
        return seconds_for([&] {
            world.container.end_edits();
            benchmark::DoNotOptimize(std::as_const(world.container.values).begin()->id);
        });
    });
}

const Registration slowest_calls([] {
    add_slowest_call<Stable<Sprite>>("stable");
    add_slowest_call<TableVector<Sprite>>("table_vector");
});

} // namespace
