// Walks in order, with no edits between them. Nothing here calls optimize().
#include "cases.hpp"

namespace {

template <class Range, class Visit>
void visit_in_order(const Range& values, Visit visit) {
    for (const auto& value : values) {
        visit(value);
    }
}
template <class Options, class Visit>
void visit_in_order(const stable_list::StableList<Sprite, Options>& values, Visit visit) {
    values.for_each(visit);
}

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
    add_ordered<Sprite>("range_for_aged", all_sizes(), Age::aged,
                        [](const auto& world) { return checksum_of(world.container.values); });

    const auto for_each = [](const auto& world) {
        Checksum checksum;
        visit_in_order(world.container.values, [&](const Sprite& s) { checksum.add(s.id); });
        return checksum.weighted;
    };
    add_ordered<Sprite>("for_each_fresh", game_sizes(), Age::fresh, for_each);
    add_ordered<Sprite>("for_each_aged", game_sizes(), Age::aged, for_each);

    add_updates();
});

} // namespace
