// Saving and loading by `fields` and by a `Registry`. The rival is cereal's binary archive, which
// saves no names. snapshots.cpp has its row for the eight fields.
#include "cases.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/polymorphic.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace saved {

struct Listed : Sprite {
    template <class Fields>
    void fields(Fields& f) {
        f("id", id);
        f("y", y);
        f("x", x);
        f("speed_x", speed_x);
        f("speed_y", speed_y);
        f("angle", angle);
        f("scale", scale);
        f("table_row", table_row);
    }
};

struct Creature {
    virtual ~Creature() = default;
    [[nodiscard]] virtual int kind() const = 0;

    std::uint32_t id = 0;
    float x = 0;
    float y = 0;

protected:
    Creature() = default;
    Creature(const Creature&) = default;
    Creature& operator=(const Creature&) = default;
};

/// Three types, with five, six and seven fields.
template <int Kind>
struct Breed final : Creature {
    int health = 100;
    float speed = 1;
    float range = 2;
    int ammo = 30;

    [[nodiscard]] int kind() const override { return Kind; }

    template <class Fields>
    void fields(Fields& f) {
        f("id", id);
        f("x", x);
        f("y", y);
        f("health", health);
        f("speed", speed);
        if constexpr (Kind >= 2) {
            f("range", range);
        }
        if constexpr (Kind >= 3) {
            f("ammo", ammo);
        }
    }
    template <class Archive>
    void serialize(Archive& archive) {
        const auto pass_on = [&](const char* /*name*/, auto& member) { archive(member); };
        fields(pass_on);
    }
};

} // namespace saved

CEREAL_REGISTER_TYPE_WITH_NAME(saved::Breed<1>, "rat")
CEREAL_REGISTER_TYPE_WITH_NAME(saved::Breed<2>, "bat")
CEREAL_REGISTER_TYPE_WITH_NAME(saved::Breed<3>, "orc")
CEREAL_REGISTER_POLYMORPHIC_RELATION(saved::Creature, saved::Breed<1>)
CEREAL_REGISTER_POLYMORPHIC_RELATION(saved::Creature, saved::Breed<2>)
CEREAL_REGISTER_POLYMORPHIC_RELATION(saved::Creature, saved::Breed<3>)

namespace saved {

/// Calls `add(object)` for `count` objects of random types.
template <class Add>
void breed(std::size_t count, Add add) {
    Random random;
    for (std::uint32_t id = 1; id <= count; ++id) {
        const auto add_numbered = [&](auto object) {
            object.id = id;
            add(std::move(object));
        };
        const std::uint32_t kind = random.below(3);
        kind == 0   ? add_numbered(Breed<1>())
        : kind == 1 ? add_numbered(Breed<2>())
                    : add_numbered(Breed<3>());
    }
}

/// A list, its snapshot, and a list to load that into.
template <class List>
struct Snapshot {
    template <class... Codec>
    std::uint32_t save(const List& list, const Codec&... codec) {
        file.clear();
        stable_list::Writer out(file);
        stable_list::save_snapshot(list, out, codec...);
        return list.back().id;
    }
    template <class... Codec>
    std::uint32_t load(const Codec&... codec) {
        return stable_list::load_snapshot(copy, file.data(), file.size(), codec...) ? copy.back().id
                                                                                    : 0;
    }

    List copy;
    std::vector<std::byte> file;
};

struct ByFields : World<Stable<Listed>> {
    ByFields(std::size_t count, Age age) : World(count, age) { save(); }
    std::uint32_t save() { return snapshot.save(container.values); }
    std::uint32_t load() { return snapshot.load(); }

    Snapshot<stable_list::StableList<Listed>> snapshot;
};

struct ByRegistry {
    using List = stable_list::StableList<stable_list::Polymorphic<Creature, 48>>;

    ByRegistry(std::size_t count, Age /*always_fresh*/) : list(count) {
        types.add<Breed<1>>("rat");
        types.add<Breed<2>>("bat");
        types.add<Breed<3>>("orc");
        breed(count, [&](auto object) { list.push_back(std::move(object)); });
        save();
    }
    std::uint32_t save() { return snapshot.save(list, types); }
    std::uint32_t load() { return snapshot.load(types); }

    List list;
    stable_list::Registry<List::value_type> types;
    Snapshot<List> snapshot;
};

/// It reuses its stream's memory, as we do our buffer's.
struct ByCerealPointers {
    ByCerealPointers(std::size_t count, Age /*always_fresh*/) {
        breed(count,
              [&](auto object) { list.push_back(std::make_unique<decltype(object)>(object)); });
        save();
    }
    std::uint32_t save() {
        stream.seekp(0);
        cereal::BinaryOutputArchive{stream}(list);
        return list.back()->id;
    }
    std::uint32_t load() {
        stream.seekg(0);
        cereal::BinaryInputArchive{stream}(copy);
        return copy.back()->id;
    }

    std::vector<std::unique_ptr<Creature>> list;
    std::vector<std::unique_ptr<Creature>> copy;
    std::stringstream stream;
};

template <class Game>
void add_saves(const std::string& what, const char* name) {
    add_case<Game>("save_" + what, name, game_sizes(), Age::aged,
                   [](Game& game) { return game.save(); });
    add_case<Game>("load_" + what, name, game_sizes(), Age::aged,
                   [](Game& game) { return game.load(); });
}

const Registration saves([] {
    add_saves<ByFields>("fields", "fields");
    add_saves<ByRegistry>("derived", "stable");
    add_saves<ByCerealPointers>("derived", "cereal");
});

} // namespace saved
