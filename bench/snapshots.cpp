// Saving and loading a whole list. The rivals are cereal on a vector, and the limit: one memcpy.
#include "cases.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/vector.hpp>

#include <cstring>
#include <sstream>

template <class Archive>
void serialize(Archive& archive, Sprite& s) {
    archive(s.id, s.y, s.x, s.speed_x, s.speed_y, s.angle, s.scale, s.table_row);
}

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

struct FieldCodec {
    void write(stable_list::Writer& out, const Sprite& s) const {
        out.write_each(s.id, s.y, s.x, s.speed_x, s.speed_y, s.angle, s.scale, s.table_row);
    }
    Sprite read(stable_list::Reader& in) const {
        return {in.read<std::uint32_t>(), in.read<float>(),        in.read<float>(),
                in.read<float>(),         in.read<float>(),        in.read<float>(),
                in.read<float>(),         in.read<std::uint32_t>()};
    }
};

struct ByFields : Saved {
    ByFields(std::size_t count, Age age) : Saved(count, age) {
        file = stable_list::save_snapshot(copy, FieldCodec{});
    }
};

/// It reuses its stream's memory, as we do our buffer's.
struct ByCereal : VectorWorld {
    ByCereal(std::size_t count, Age age) : VectorWorld(count, age) {
        cereal::BinaryOutputArchive{stream}(container.values);
    }

    std::stringstream stream;
};

void add_fields() {
    add_case<ByFields>("save_fields", "stable", game_sizes(), Age::aged, [](ByFields& world) {
        world.file.clear();
        stable_list::Writer out(world.file);
        stable_list::save_snapshot(world.container.values, out, FieldCodec{});
        return world.container.values.back().id;
    });
    add_case<ByFields>("load_fields", "stable", game_sizes(), Age::aged, [](ByFields& world) {
        return stable_list::load_snapshot(world.copy, world.file.data(), world.file.size(),
                                          FieldCodec{})
                   ? world.copy.back().id
                   : 0;
    });
    add_case<ByCereal>("save_fields", "cereal", game_sizes(), Age::aged, [](ByCereal& world) {
        world.stream.seekp(0);
        cereal::BinaryOutputArchive{world.stream}(world.container.values);
        return world.container.values.back().id;
    });
    add_case<ByCereal>("load_fields", "cereal", game_sizes(), Age::aged, [](ByCereal& world) {
        world.stream.seekg(0);
        cereal::BinaryInputArchive{world.stream}(world.container.values);
        return world.container.values.back().id;
    });
}

const Registration snapshots([] {
    add_fields();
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
