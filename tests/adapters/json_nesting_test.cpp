// Lists inside elements, recursion, and what must come out the same every time.
#include "support/testing.hpp"

#include "support/golden.hpp"
#include "support/golden_containers.hpp"
#include "support/golden_worlds.hpp"

#ifdef TEST_PLUGIN
#include "support/plugin_actor.hpp"
#endif

#include <optional>

namespace nesting {
using nlohmann::json;
using stable_list::JsonReader;
using stable_list::JsonWriter;

enum class Mood { calm, angry };
template <class Json,
          std::enable_if_t<
              std::is_same_v<Json, json> || std::is_same_v<Json, nlohmann::ordered_json>, int> = 0>
void to_json(Json& out, const Mood& mood) {
    out = mood == Mood::calm ? "calm" : "angry";
}
template <class Json,
          std::enable_if_t<
              std::is_same_v<Json, json> || std::is_same_v<Json, nlohmann::ordered_json>, int> = 0>
void from_json(const Json& in, Mood& mood) {
    mood = in.template get<std::string>() == "calm" ? Mood::calm : Mood::angry;
}

namespace {
struct Purse {
    StableList<Coin> coins;
    Handle<Coin> lucky;
};

struct PurseJson {
    void write(JsonWriter& out, const Purse& purse) const {
        out.write("coins", purse.coins);
        out.write("lucky", purse.lucky);
    }
    Purse read(JsonReader& in) const {
        return {in.read<StableList<Coin>>("coins"), in.read<Handle<Coin>>("lucky")};
    }
};

template <class Value, class... Codec>
json written(const Value& value, Codec... codec) {
    json object;
    JsonWriter(object).write("field", value, codec...);
    return object["field"];
}

template <class Value>
Value read_from(const json& node) {
    JsonReader in(json{{"field", node}});
    auto value = in.read<Value>("field");
    CHECK(in.result().message() == "");
    return value;
}

struct Room {
    StableList<Room> rooms;
    Handle<Room> exit;
};

struct RoomJson {
    void write(JsonWriter& out, const Room& room) const {
        out.write("rooms", room.rooms, *this);
        out.write("exit", room.exit);
    }
    Room read(JsonReader& in) const {
        return {in.read<StableList<Room>>("rooms", *this), in.read<Handle<Room>>("exit")};
    }
};

struct Endless {
    explicit Endless(int number) : depth(number) {}
    int depth;
};

struct EndlessJson {
    Endless read(JsonReader& in) const {
        return Endless(in.read<Endless>("next", *this).depth + 1);
    }
};

struct Thread {
    std::multimap<std::string, Thread> replies;
    std::unique_ptr<Thread> quoted = {};
};

struct ThreadJson {
    int* calls;

    void write(JsonWriter& out, const Thread& thread) const {
        ++*calls;
        out.write("replies", thread.replies, *this);
    }
    /// It needs "quoted" unless there is "last", so it goes on for ever on nothing.
    Thread read(JsonReader& in) const {
        ++*calls;
        return {{},
                in.has("last") ? nullptr
                               : std::make_unique<Thread>(in.read<Thread>("quoted", *this))};
    }
};
} // namespace

TEST_CASE("a list inside an element keeps its handles, in a state and in a scene") {
    const json state = json::parse(golden_file("v1_inner_state.json"));
    StableList<Purse> purses;
    REQUIRE(load_json(purses, state, PurseJson{}).message() == "");
    CHECK(save_json(purses, PurseJson{}) == state);
    REQUIRE(load_scene(purses, save_scene(purses, PurseJson{}), PurseJson{}).message() == "");

    const auto& [coins, lucky] = purses.front();
    CHECK((coins.at(lucky) == Coin::gold && coins.front_handle() == lucky));
    CHECK_FALSE(coins.contains(Handle<Coin>::from_parts(2, 1)));
    CHECK(coins.at(Handle<Coin>::from_parts(2, 2)) == static_cast<Coin>(100));
    CHECK((coins.detached_count() == 1 && coins.capacity() == 4));
}

TEST_CASE("the plain array that 1.1.0 wrote for an inner list opens whole") {
    StableList<Purse> purses;
    REQUIRE(
        load_json(purses, json::parse(golden_file("v1_inner_array.json")), PurseJson{}).message() ==
        "");
    const auto& [coins, lucky] = purses.front();
    CHECK((coins.front() == Coin::copper && coins.at(lucky) == Coin::gold && coins.size() == 2));
}

TEST_CASE("a fault in an inner list is reported by its path, and it shares the limits") {
    const auto error_with = [](const char* pointer, const json& value,
                               const stable_list::LoadLimits& limits = {}) {
        json state = json::parse(golden_file("v1_inner_state.json"));
        state[json::json_pointer(pointer)] = value;
        StableList<Purse> purses;
        return load_json(purses, state, PurseJson{}, limits).message();
    };
    CHECK(mentions(error_with("/values/0/coins/values/1", "x"), R"(field "coins.values[1]")"));
    CHECK(mentions(error_with("/values/0/coins/order/0", 0), R"("coins": slot 0 is listed twice)"));
    CHECK(mentions(error_with("/values/0/coins", 7), "a saved list, or an array"));
    CHECK(error_with("/capacity", 2, {/*max_capacity=*/6}) == "");
    CHECK(mentions(error_with("/capacity", 3, {/*max_capacity=*/6}), "max_capacity"));
    CHECK(mentions(error_with("/capacity", 2, {6, /*max_depth=*/1}), "max_depth"));
}

TEST_CASE("an inner array stops at its first fault, and must fit the list") {
    const auto error_with = [](const json& coins) {
        StableList<Purse> purses;
        const json purse = {{"coins", coins}, {"lucky", nullptr}};
        return load_scene(purses, json::array({purse}), PurseJson{}).message();
    };
    CHECK(mentions(error_with(json::array({"x", "y"})), R"(field "coins[0]")"));

    JsonReader in(json{{"bytes", std::vector<int>(255)}, {"state", json::object()}});
    CHECK(in.read<StableList<int, Tiny>>("bytes").empty());
    CHECK(in.read<StableList<int, Tiny>>("state").empty());
    CHECK(mentions(in.result().message(), "an array of at most 254"));
}

TEST_CASE("in a scene, a handle inside an inner list of the scene's own type is that list's") {
    StableList<Room> scene(1);
    StableList<Room>& inner = scene[scene.push_back({StableList<Room>(2), {}})].rooms;
    const auto cellar = inner.push_back({StableList<Room>(1), {}});
    const auto hall = inner.push_back({StableList<Room>(1), cellar});
    scene.front().exit = scene.front_handle();

    REQUIRE(load_scene(scene, save_scene(scene, RoomJson{}), RoomJson{}).message() == "");
    CHECK(scene.front().exit == scene.front_handle());
    CHECK(scene.front().rooms.at(hall).exit == cellar);
}

TEST_CASE("a codec that calls itself is stopped after a failure, though only it can make a value") {
    JsonReader in(json::parse(R"({"chain": {}})"));
    std::string thrown;
    try {
        static_cast<void>(in.read<Endless>("chain", EndlessJson{}));
    } catch (const std::exception& error) {
        thrown = error.what();
    }
    CHECK(mentions(thrown, R"("chain.next": it is missing)"));
}

TEST_CASE("an enum that is mapped to numbers loads as it was saved, in every container") {
    using Everywhere = std::tuple<std::optional<Coin>, std::set<Coin>, std::vector<Coin>>;
    for (const int number : {0, 1, 2, 100}) {
        const auto coin = static_cast<Coin>(number);
        const Everywhere saved{coin, {coin}, {coin}};
        CHECK(read_from<Everywhere>(written(saved)) == saved);
        CHECK(read_from<Coin>(written(coin)) == coin);
    }
}

TEST_CASE("an enum's constrained to_json gives its names, and the numbers of 1.1.0 still load") {
    CHECK(written(Mood::angry) == "angry");
    CHECK(read_from<Mood>("angry") == Mood::angry);
    CHECK(read_from<std::optional<Mood>>(1) == Mood::angry);
}

TEST_CASE("a document may stand inside a container") {
    const std::map<std::string, json> extras{{"a", {1, "two"}}, {"b", nullptr}};
    CHECK(written(extras).dump() == R"({"a":[1,"two"],"b":null})");
    CHECK(read_from<std::map<std::string, json>>(written(extras)) == extras);
}

TEST_CASE("a reader keeps the document that an ordered_json converts to") {
    const auto settings = nlohmann::ordered_json::parse(R"({"lives": 3})");
    JsonReader in(settings);
    CHECK(in.read<int>("lives") == 3);
}

TEST_CASE("unordered containers are written in key order, and those of 1.1.0 open") {
    const json old = json::parse(golden_file("v1_unordered.json"))["values"][0];
    CHECK(read_from<Unordered>(old) == golden_unordered().front());
    CHECK(written(read_from<Unordered>(old)).dump() ==
          R"([["key","map","rope","torch"],[[-2,2],[7,1],[40,3]]])");
}

TEST_CASE("a codec is called once for each value, and not again after a failure") {
    Thread thread;
    for (int depth = 0; depth < 15; ++depth) {
        Thread parent;
        parent.replies.emplace("same", Thread{});
        parent.replies.emplace("same", std::move(thread));
        thread = std::move(parent);
    }
    int calls = 0;
    written(thread, ThreadJson{&calls});
    CHECK(calls == 31);

    JsonReader in(json::parse(R"({"thread": {"quoted": {}}})"));
    static_cast<void>(in.read<Thread>("thread", ThreadJson{&(calls = 0)}));
    CHECK(mentions(in.result().message(), R"("thread.quoted.quoted": it is missing)"));
    CHECK(calls == 2);
}

#ifdef TEST_PLUGIN
TEST_CASE("a codec in a shared library names a scene's references, and follows them") {
    struct PetJson {
        void write(JsonWriter& out, const Pet& pet) const { write_pet(out, pet); }
        Pet read(JsonReader& in) const {
            Pet pet;
            read_pet(in, pet);
            return pet;
        }
    };
    StableList<Pet> pets(2);
    pets.push_front({"dog", pets.push_back({"cat", {}})});
    const json scene = save_scene(pets, PetJson{});
    CHECK(scene[0]["follows"] == "cat");
    REQUIRE(load_scene(pets, scene, PetJson{}).message() == "");
    CHECK(pets.at(pets.front().follows).name == "cat");
}
#endif

} // namespace nesting
