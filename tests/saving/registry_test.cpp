#include "support/testing.hpp"

#include "support/golden.hpp"
#include "support/golden_fields.hpp"
#include "support/snapshots.hpp"
#ifdef TEST_PLUGIN
#include "support/plugin_types.hpp"
#endif

#include <functional>
#include <stdexcept>

namespace registry_test {
namespace {

using dungeon::Actor;
using dungeon::Actors;
using dungeon::Ghost;
using dungeon::Item;
using dungeon::Nest;
using dungeon::Rat;
using dungeon::types;
using dungeon::Types;
using stable_list::Registry;

Bytes file_named(const std::string& name) {
    const std::string contents = golden_file(name);
    Bytes bytes;
    Writer(bytes).write_bytes(contents.data(), contents.size());
    return bytes;
}

void expect_golden_actors(const Actors& actors) {
    REQUIRE(handles_in(actors) == handles_in(dungeon::golden_actors()));
    CHECK(dynamic_cast<const Ghost*>(&actors.front()) != nullptr);
    const auto& rat = dynamic_cast<const Rat&>(actors[actors.next(actors.front_handle())]);
    CHECK((rat.armed && rat.ammo == 6 && rat.target == actors.front_handle()));
    CHECK((rat.loot == std::vector<Item>{{"cheese", 2}, {"key", 1}}));
    const auto& nest = dynamic_cast<const Nest&>(actors.back());
    REQUIRE((nest.health == 99 && nest.young.size() == 2));
    CHECK_FALSE(dynamic_cast<const Rat&>(*nest.young[0]).armed);
    CHECK(dynamic_cast<const Ghost*>(&*nest.young[1]) != nullptr);
}

TEST_CASE("version 1 lists with named fields open whole, and a save gives the same bytes") {
    dungeon::Items items;
    REQUIRE(load(items, file_named("v1_fields.snapshot")).message() == "");
    CHECK(identical(items, dungeon::golden_items()));
    CHECK(save_snapshot(dungeon::golden_items()) == file_named("v1_fields.snapshot"));

    Actors actors;
    REQUIRE(load(actors, file_named("v1_registry.snapshot"), types()).message() == "");
    expect_golden_actors(actors);
    CHECK(save_snapshot(dungeon::golden_actors(), types()) == file_named("v1_registry.snapshot"));
}

TEST_CASE("a version 1 world with a field of every kind opens whole, and saves as the same bytes") {
    const Bytes file = file_named("v1_fields_world.snapshot");
    CHECK(save_value(dungeon::golden_world(), types()) == file);
    dungeon::World world;
    REQUIRE(load_value(world, file.data(), file.size(), types()).message() == "");
    CHECK(save_value(world, types()) == file);
    CHECK((world.seed == -9'000'000'000 && world.grid[1][0] == -5 && world.sky.grey == 128));
    CHECK((world.traps.at(0) == nullptr && world.traps.at(1)->damage == 12));
    CHECK(world.teams.count(world.actors, 3) == 1);
    expect_golden_actors(world.actors);
}

/// Counts its objects, and takes a constructor argument of each sort.
struct Tower : Actor {
    static inline int built = 0;
    static inline int alive = 0;
    const std::string* textures;
    int range;

    Tower(const std::string& shared, int first_range) : textures(&shared), range(first_range) {
        ++built;
        ++alive;
    }
    Tower(const Tower& other) : Tower(*other.textures, other.range) { health = other.health; }
    Tower& operator=(const Tower&) = delete;
    ~Tower() override { --alive; }

    template <class Fields>
    void fields(Fields& f) {
        const int before = health;
        Actor::fields(f);
        if (health < 0 && before >= 0) {
            throw std::runtime_error("a fallen tower");
        }
    }
};

TEST_CASE("a registry may gain types in any order, and a dropped type fails the load by name") {
    const std::string textures;
    Types later;
    later.add<Tower>("tower", std::cref(textures), 3);
    later.add<Rat>("rat");
    later.add<Ghost>("ghost");
    const Bytes file = save_snapshot(dungeon::golden_actors(), types());
    Actors actors(4);
    const Actor* const old = &actors[actors.emplace_back<Rat>()];
    Tower::built = 0;
    const LoadResult result = load(actors, file, later);
    CHECK(result.error() == LoadError::bad_value);
    CHECK(mentions(result.message(), "element 2: no type is registered as \"nest\""));
    CHECK((actors.size() == 1 && &actors.front() == old && Tower::built == 0));

    later.add<Nest>("nest");
    REQUIRE(load(actors, file, later));
    expect_golden_actors(actors);
}

TEST_CASE("an unknown type inside an object or a HandleMap fails the load, which gives the path") {
    Types few;
    few.add<Nest>("nest");
    few.add<Rat>("rat");
    Actors actors = dungeon::golden_actors();
    actors.erase(actors.front_handle());
    CHECK(mentions(load(actors, save_snapshot(actors, types()), few).message(),
                   "element 1: field \"young\" of \"nest\": item 1: no type is registered"));

    stable_list::HandleMap<Handle<Actor>, dungeon::Held> map;
    map.set(actors, actors.front_handle(), Ghost());
    const Bytes bytes = save_snapshot(map, types());
    CHECK(mentions(load(map, bytes, few).message(), "\"ghost\""));
    CHECK((load(map, bytes, types()) && map.size() == 1));
}

TEST_CASE("registered objects nest no deeper than max_codec_depth") {
    Nest nest;
    for (int depth = 0; depth < 10; ++depth) {
        Nest outer;
        outer.young.emplace_back(std::move(nest));
        nest = std::move(outer);
    }
    Actors actors(1);
    actors.push_back(std::move(nest));
    const Bytes bytes = save_snapshot(actors, types());
    stable_list::LoadLimits limits;
    limits.max_codec_depth = 5;
    Reader in(bytes.data(), bytes.size(), limits);
    CHECK(load_snapshot(actors, in, types()).error() == LoadError::over_limit);
    CHECK(load(actors, bytes, types()));
}

TEST_CASE("a Pinned object is built once from the registry's arguments, and a throw leaves none") {
    using Fixed = stable_list::Pinned<Actor, 96>;
    const std::string textures;
    const std::string others;
    Registry<Fixed> towers;
    towers.add<Tower>("tower", std::cref(textures), 3);
    StableList<Fixed> list(2);
    list[list.emplace_back<Tower>(others, 0)].health = 4;
    Tower::built = 0;
    REQUIRE(load(list, save_snapshot(list, towers), towers));
    const auto& tower = dynamic_cast<const Tower&>(list.front());
    CHECK((tower.textures == &textures && tower.range == 3 && tower.health == 4));
    CHECK((Tower::built == 1 && Tower::alive == 1));

    list[list.emplace_back<Tower>(others, 0)].health = -1;
    const Bytes fallen = save_snapshot(list, towers);
    CHECK_THROWS_WITH(static_cast<void>(load(list, fallen, towers)), "a fallen tower");
    CHECK((Tower::alive == 2 && &list.front() == &tower && list.validate()));
}

struct Listener {
    virtual ~Listener() = default;
    int channel = 0;
};
struct Walker : virtual Actor {};
struct Swimmer : virtual Actor {};
struct Frog final : Listener, Walker, Swimmer {
    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("channel", channel);
    }
};
struct FinalRat final : Rat {};

TEST_CASE("an object with several bases or virtual bases loads into any holder") {
    using Owned = std::unique_ptr<Actor>;
    Frog frog;
    frog.channel = 7;
    frog.health = 8;
    Registry<Owned> owned;
    owned.add<Frog>("frog");
    owned.add<FinalRat>("rat");
    Bytes bytes;
    Writer out(bytes);
    out.write(Owned(std::make_unique<Frog>(frog)), owned);
    out.write(Owned(), owned);
    const auto is_the_frog = [](const Actor& actor) {
        return actor.health == 8 && dynamic_cast<const Frog&>(actor).channel == 7;
    };

    Reader in(bytes.data(), bytes.size());
    CHECK(is_the_frog(*in.read<Owned>(owned)));
    CHECK((in.read<Owned>(owned) == nullptr && in && in.remaining() == 0));

    Types held;
    held.add<Frog>("frog");
    Reader again(bytes.data(), bytes.size());
    CHECK(is_the_frog(*again.read<dungeon::Held>(held)));
    static_cast<void>(again.read<dungeon::Held>(held));
    CHECK(mentions(again.result().message(), "a null pointer was saved here"));
}

TEST_CASE("saving a type that is not registered throws, names the type, and writes nothing") {
    Actors actors = dungeon::golden_actors();
    actors.emplace_back<FinalRat>();
    Bytes bytes;
    Writer out(bytes);
    CHECK(mentions(message_of<std::invalid_argument>([&] { save_snapshot(actors, out, types()); }),
                   "FinalRat is not registered"));
    CHECK(bytes.empty());
    const std::unique_ptr<Actor> owned = std::make_unique<Ghost>();
    const Registry<std::unique_ptr<Actor>> none;
    CHECK(mentions(message_of<std::invalid_argument>([&] { out.write(owned, none); }), "Ghost"));
}

TEST_CASE("adding a name or a type twice asserts, and so does an empty name") {
    Types some;
    some.add<Rat>("rat");
    CHECK_ASSERTS("the name is added twice", some.add<Ghost>("rat"));
    CHECK_ASSERTS("the type is added twice", some.add<Rat>("mouse"));
    CHECK_ASSERTS("the name is empty", some.add<Ghost>(""));
}

#ifdef TEST_PLUGIN
TEST_CASE("a registry and an object may come from either side of a library that hides symbols") {
    plugin::Spells theirs;
    plugin::add_bolt(theirs);
    plugin::Spells ours;
    ours.add<plugin::Bolt>("bolt");
    std::unique_ptr<plugin::Spell> spell;
    plugin::make_bolt(spell, 5);
    const Bytes bytes = save_value(spell, ours);
    for (const plugin::Spells* loader : {&ours, &theirs}) {
        spell = nullptr;
        REQUIRE(load_value(spell, bytes.data(), bytes.size(), *loader));
        CHECK(static_cast<const plugin::Bolt&>(*spell).power == 5);
        CHECK((save_value(spell, ours) == bytes && save_value(spell, theirs) == bytes));
    }
    CHECK_ASSERTS("the type is added twice", theirs.add<plugin::Bolt>("again"));
}
#endif

} // namespace
} // namespace registry_test
