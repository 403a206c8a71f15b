// Walks in order, with no edits between them. Nothing here calls optimize().
#include "cases.hpp"

namespace {

void move(Sprite& sprite) {
    sprite.x += sprite.speed_x;
    sprite.y += sprite.speed_y;
}

void add_updates() {
    const auto by_range_for = [](auto& world) {
        for (Sprite& sprite : world.container.values) {
            move(sprite);
        }
        return world.container.values.back().id;
    };
    using Ours = World<Stable<Sprite>>;
    add_case<Ours>("update", "stable", game_sizes(), Age::aged, [](Ours& world) {
        world.container.values.for_each([](Sprite& sprite) { move(sprite); });
        return world.container.values.back().id;
    });
    add_case<Ours>("update", "range_for", game_sizes(), Age::aged, by_range_for);
    add_case<World<StdList<Sprite>>>("update", "list", game_sizes(), Age::aged, by_range_for);
    add_case<VectorWorld>("update", "bare_vector", game_sizes(), Age::aged, by_range_for);
}

const Registration reads([] {
    add_ordered<Sprite>("range_for_aged", game_sizes(), Age::aged,
                        [](const auto& world) { return checksum_of(world.container.values); });
    add_updates();
});

} // namespace
