// The types that v1_fields_scene.json and v1_fields_state.json hold. The fuzzer loads them too.
#ifndef TESTS_ADAPTERS_JSON_LEVEL_HPP
#define TESTS_ADAPTERS_JSON_LEVEL_HPP

#include <stable_list/adapters/nlohmann_json.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace json_level {

struct Item {
    std::string name;
    int weight = 1;
    std::vector<Item> parts;

    template <class Fields>
    void fields(Fields& f) {
        f("name", name);
        f("weight", weight);
        f("parts", parts);
    }
};

struct Actor {
    virtual ~Actor() = default;
    Actor() = default;

    std::string name;
    stable_list::Handle<Actor> target;

    template <class Fields>
    void fields(Fields& f) {
        f("name", name);
        f("target", target);
    }

protected:
    Actor(const Actor&) = default;
    Actor& operator=(const Actor&) = default;
};

using Held = stable_list::Polymorphic<Actor, 512>;
using Actors = stable_list::StableList<Held>;

struct Rat : Actor {
    int speed = 1;
    std::vector<Item> loot;

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("speed", speed);
        f("loot", loot);
    }
};

struct Tower : Actor {
    explicit Tower(int texture_number) : texture(texture_number) {}

    int texture; // not saved
    bool armed = false;
    std::uint8_t ammo = 5;
    float aim[2] = {0, 1};
    char sign[8] = "keep";

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("armed", armed);
        if (armed) {
            f("ammo", ammo);
        }
        f("aim", aim);
        f("sign", sign);
    }
};

struct Nest : Actor {
    std::vector<Held> young;
    stable_list::StableList<Item> hoard{4};

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("young", young);
        f("hoard", hoard);
    }
};

inline stable_list::JsonRegistry<Held> types() {
    stable_list::JsonRegistry<Held> registry;
    registry.add<Rat>("rat");
    registry.add<Tower>("tower", 7);
    registry.add<Nest>("nest");
    return registry;
}

} // namespace json_level

#endif // TESTS_ADAPTERS_JSON_LEVEL_HPP
