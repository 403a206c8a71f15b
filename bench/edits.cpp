// Many edits and then one walk, which pays for whatever the edits put off. Each step makes as many
// edits as there are objects.
#include "cases.hpp"

namespace {

template <class WorldType>
struct Copies : WorldType {
    Copies(std::size_t count, Age age) : WorldType(count, age), copy(count, age) {}
    WorldType copy;
};

template <class Container>
void assign(Container& to, const Container& from) {
    to = from;
}
void assign(TableVector<Sprite>& to, const TableVector<Sprite>& from) {
    to.copy_from(from);
}

template <class WorldType>
void add_rollback(const char* name) {
    add_case<Copies<WorldType>>("rollback", name, game_sizes(), Age::aged, [](auto& world) {
        assign(world.copy.container, world.container);
        return checksum_of(world.copy.container.values);
    });
}

const Registration edits([] {
    const auto churn = [](auto& world) {
        world.churn(world.size);
        world.container.end_edits();
        return checksum_of(world.container.values);
    };
    add_ordered<Sprite>("churn", game_sizes(), Age::aged, churn);
    add_storages("churn", churn);
    add_lists<Sprite>("lru", game_sizes(), Age::aged, [](auto& world) {
        for (std::size_t hit = 0; hit < world.size; ++hit) {
            world.container.move_to_front(world.handles[world.random.below(world.size)]);
        }
        return checksum_of(world.container.values);
    });
    add_ordered<Sprite>("fill", game_sizes(), Age::fresh, [](auto& world) {
        world.container.clear();
        return seconds_for([&] { world.fill(); });
    });
    add_rollback<World<Stable<Sprite>>>("stable");
    add_rollback<World<Stable<Sprite, Uncached>>>("uncached");
    add_rollback<World<StdList<Sprite>>>("list");
    add_rollback<World<TableVector<Sprite>>>("table_vector");
    add_rollback<VectorWorld>("bare_vector");
});

} // namespace
