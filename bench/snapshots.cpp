// Saving and loading a whole list. The rival is the limit: one memcpy of the snapshot.
#include "cases.hpp"

#include <cstring>

namespace {

using stable_list::RawCodec;

struct Saved : World<Stable<Sprite>> {
    Saved(std::size_t count, Age age)
        : World(count, age), copy(container.values),
          file(stable_list::save_snapshot(copy, RawCodec{})) {}

    stable_list::StableList<Sprite> copy;
    std::vector<std::byte> file;
};

struct Flat : Saved {
    Flat(std::size_t count, Age age) : Saved(count, age), other_file(file) {}

    std::vector<std::byte> other_file;
};

const Registration snapshots([] {
    for (const char* workload : {"save_raw", "load_raw"}) {
        add_case<Flat>(workload, "memcpy", game_sizes(), Age::aged, [](Flat& world) {
            std::memcpy(world.other_file.data(), world.file.data(), world.file.size());
            benchmark::ClobberMemory();
            return world.container.values.back().id;
        });
    }
    add_case<Saved>("save_raw", "stable", game_sizes(), Age::aged, [](Saved& world) {
        world.file.clear();
        stable_list::Writer out(world.file);
        stable_list::save_snapshot(world.container.values, out, RawCodec{});
        return world.container.values.back().id;
    });
    add_case<Saved>("load_raw", "stable", game_sizes(), Age::aged, [](Saved& world) {
        const stable_list::LoadResult result = stable_list::load_snapshot(
            world.copy, world.file.data(), world.file.size(), RawCodec{});
        return result ? world.copy.back().id : 0;
    });
});

} // namespace
