// What the golden files with named fields hold. The files are never regenerated.
#ifndef TESTS_SUPPORT_GOLDEN_FIELDS_HPP
#define TESTS_SUPPORT_GOLDEN_FIELDS_HPP

#include "snapshots.hpp"

#include <stable_list/saving/registry.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace dungeon {

struct Item {
    std::string name;
    int weight = 1;

    template <class Fields>
    void fields(Fields& f) {
        f("name", name);
        f("weight", weight);
    }
    friend bool operator==(const Item& a, const Item& b) {
        return a.name == b.name && a.weight == b.weight;
    }
};
using Items = stable_list::StableList<Item>;

struct Actor {
    virtual ~Actor() = default;

    int health = 10;
    stable_list::Handle<Actor> target;

    template <class Fields>
    void fields(Fields& f) {
        f("health", health);
        f("target", target);
    }

protected:
    Actor() = default;
    Actor(const Actor&) = default;
    Actor& operator=(const Actor&) = default;
};
using Held = stable_list::Polymorphic<Actor, 96>;
using Actors = stable_list::StableList<Held>;
using Types = stable_list::Registry<Held>;

struct Ghost : Actor {};

struct Rat : Actor {
    bool armed = false;
    int ammo = 0;
    std::vector<Item> loot;

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("armed", armed);
        if (armed) {
            f("ammo", ammo);
        }
        f("loot", loot);
    }
};

struct Nest : Actor {
    std::vector<Held> young;

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("young", young);
    }
};

inline const Types& types() {
    static const Types all = [] {
        Types made;
        made.add<Ghost>("ghost");
        made.add<Rat>("rat");
        made.add<Nest>("nest");
        return made;
    }();
    return all;
}

struct Trap {
    virtual ~Trap() = default;

    int damage = 0;

    template <class Fields>
    void fields(Fields& f) {
        f("damage", damage);
    }
};

inline const stable_list::Registry<std::unique_ptr<Trap>>& trap_types() {
    static const auto all = [] {
        stable_list::Registry<std::unique_ptr<Trap>> made;
        made.add<Trap>("trap");
        return made;
    }();
    return all;
}

struct Colour {
    int grey = 0;
};
struct ColourCodec {
    void write(Writer& out, const Colour& colour) const { out.write(colour.grey); }
    Colour read(Reader& in) const { return {in.read<int>()}; }
};

enum class Weather : std::uint8_t { dry, wet = 200 };

/// Has a field of every kind but that of `RawCodec`, whose bytes are not portable.
struct World {
    std::int64_t seed = 0;
    Weather weather = Weather::dry;
    float gravity = 0;
    double clock = 0;
    char code[4] = {};
    std::int16_t grid[2][2] = {};
    std::array<Item, 2> hands;
    std::optional<Item> prize;
    std::variant<std::monostate, int, Item> quest;
    std::map<std::string, Item> shops;
    Colour sky;
    std::vector<std::unique_ptr<Trap>> traps;
    Actors actors{4};
    stable_list::HandleMap<stable_list::Handle<Actor>, Item> gifts;
    stable_list::Groups<stable_list::Handle<Actor>, int> teams;

    template <class Fields>
    void fields(Fields& f) {
        f("seed", seed);
        f("weather", weather);
        f("gravity", gravity);
        f("clock", clock);
        f("code", code);
        f("grid", grid);
        f("hands", hands);
        f("prize", prize);
        f("quest", quest);
        f("shops", shops);
        f("sky", sky, ColourCodec{});
        f("traps", traps, trap_types());
        f("actors", actors);
        f("gifts", gifts);
        f("teams", teams);
    }
};

inline Items golden_items() {
    return Items(3, {{"sword", 7}, {"feather", -300}});
}

inline Actors golden_actors() {
    Actors actors(4);
    actors.erase(actors.emplace_back<Ghost>());
    Rat rat;
    rat.armed = true;
    rat.ammo = 6;
    rat.loot = {{"cheese", 2}, {"key", 1}};
    rat.target = actors.emplace_back<Ghost>();
    actors.push_back(std::move(rat));
    Nest nest;
    nest.health = 99;
    nest.young.emplace_back(Rat());
    nest.young.emplace_back(Ghost());
    actors.push_back(std::move(nest));
    return actors;
}

inline World golden_world() {
    World world;
    world.seed = -9'000'000'000;
    world.weather = Weather::wet;
    world.gravity = 9.5F;
    world.clock = 0.25;
    world.code[0] = '\xE9';
    world.grid[1][0] = -5;
    world.hands[1] = {"torch", 3};
    world.prize = Item{"crown", 4};
    world.quest = Item{"grail", 5};
    world.shops = {{"east", {"rope", 6}}, {"west", {"lamp", 8}}};
    world.sky.grey = 128;
    world.traps.resize(2);
    world.traps[1] = std::make_unique<Trap>();
    world.traps[1]->damage = 12;
    world.actors = golden_actors();
    world.gifts.set(world.actors, world.actors.back_handle(), Item{"egg", 9});
    world.teams.set(world.actors, world.actors.front_handle(), 3);
    return world;
}

} // namespace dungeon

#endif // TESTS_SUPPORT_GOLDEN_FIELDS_HPP
