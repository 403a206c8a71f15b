#include "support/testing.hpp"

#include "fuzz/checks.hpp"
#include "support/golden.hpp"

#include <stable_list/adapters/nlohmann_json.hpp>

#include <limits>
#include <random>

using nlohmann::json;
using stable_list::JsonReader;
using stable_list::JsonWriter;
using stable_list::LoadError;
using stable_list::LoadResult;

namespace {

struct UnitJson {
    static constexpr const char* tag = "Unit";
    static constexpr std::uint32_t version = 3;

    void write(JsonWriter& out, const Unit& unit) const {
        out.write("name", unit.name);
        out.write("x", unit.x);
        out.write("mass", unit.mass);
        out.write("score", unit.score);
        out.write("asleep", unit.asleep);
        out.write("side", unit.side);
        out.write("target", unit.target);
    }
    Unit read(JsonReader& in) const {
        CHECK(in.version() == 3);
        return {in.read<std::string>("name"),
                in.read_or("x", 0.0F),
                in.read_or("mass", 1.0),
                in.read_or("score", std::int64_t{0}),
                in.read_or("asleep", false),
                in.read_or("side", Side::ally),
                in.read_or("target", Units::handle_type{})};
    }
};

/// Has no default constructor and no name, and holds objects, arrays and another list's handle.
struct Squad {
    Squad(std::vector<Handle<Squad>> friends, Handle<int> mine)
        : allies(std::move(friends)), base(mine) {}
    std::vector<Handle<Squad>> allies;
    Handle<int> base;
    std::vector<Squad> reserves;
};

struct SquadCodec {
    void write(JsonWriter& out, const Squad& squad) const {
        out.write("allies", squad.allies);
        out.write("base", squad.base);
        out.write("reserves", squad.reserves, *this);
    }
    Squad read(JsonReader& in) const {
        in.ignore("note");
        Squad squad({}, in.read_or("base", Handle<int>{}));
        squad.allies = in.read<std::vector<Handle<Squad>>>("allies");
        squad.reserves = in.read_or("reserves", squad.reserves, *this);
        return squad;
    }
};

struct Colour {
    int red = 0;
    int blue = 0;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Colour, red, blue)
};

json parsed(const std::string& text) {
    json document;
    REQUIRE(stable_list::parse_json(document, text).message() == "");
    return document;
}

std::string scene_error(const std::string& text) {
    Units units = golden_units();
    json document;
    LoadResult result = stable_list::parse_json(document, text);
    if (result) {
        result = load_scene(units, document, UnitJson{});
    }
    CHECK(identical(units, golden_units()));
    return result.message();
}

LoadResult state_error(const char* pointer, const json& value) {
    Units units = golden_units();
    json state = save_json(units, UnitJson{});
    state[json::json_pointer(pointer)] = value;
    units.pop_back();
    const Units before = units;
    LoadResult result = load_json(units, state, UnitJson{});
    CHECK(identical(units, before));
    return result;
}

} // namespace

TEST_CASE_TEMPLATE("the exact state survives as text", Options, Default, Inlined, Growing) {
    auto list = letters<Options>("other");
    REQUIRE(load_json(list, parsed(save_json(lived_in()).dump())));
    CHECK(identical(list, lived_in<Options>()));
}

TEST_CASE("version 1 files open whole") {
    const json state = parsed(golden_file("v1_state.json"));
    Units units;
    REQUIRE(load_json(units, state, UnitJson{}));
    CHECK(identical(units, golden_units()));
    CHECK(units.capacity() == 10);
    CHECK(save_json(units, UnitJson{}) == state);
    CHECK(state["values"][0]["target"] == json{{"index", 1}, {"generation", 3}});

    const json scene = parsed(golden_file("v1_scene.json"));
    CHECK(save_scene(units, UnitJson{})["order"] == scene);
    units = {};
    REQUIRE(load_scene(units, scene, UnitJson{}));
    CHECK(units.front().target == units.back_handle());
    CHECK(save_scene(units, UnitJson{}) == scene);
    CHECK(scene[0]["target"] == "knight");
    CHECK(scene[1]["x"].dump() == "0.1");
}

TEST_CASE("a scene keeps its detached elements, and the links to them") {
    Units units = golden_units();
    units.back().target = units.handle_at_slot(4);
    REQUIRE(units.at(units.back().target).name == "ghost");
    const json scene = parsed(golden_file("v1_scene_detached.json"));
    CHECK(save_scene(units, UnitJson{}) == scene);

    units = {};
    REQUIRE(load_scene(units, scene, UnitJson{}));
    CHECK((units.size() == 2 && units.detached_count() == 1 && units.validate()));
    CHECK(units.at(units.back().target).name == "ghost");
    CHECK(save_scene(units, UnitJson{}) == scene);

    const json by_position =
        parsed(R"({"order": [{"name": "a", "target": 1}], "detached": [{"name": "b"}]})");
    REQUIRE(load_scene(units, by_position, UnitJson{}));
    CHECK(units.at(units.front().target).name == "b");
    for (const char* text : {R"({"order": [], "detatched": []})", R"({"order": [], "detached": 1})",
                             R"({"detached": []})"}) {
        CHECK(load_scene(units, parsed(text), UnitJson{}).error() == LoadError::wrong_format);
    }
}

TEST_CASE("a damaged state is refused with its cause") {
    CHECK(state_error("", json::array()).error() == LoadError::wrong_format);
    CHECK(state_error("/stable_list", 2).error() == LoadError::newer_format);
    CHECK(state_error("/index_bytes", 4).error() == LoadError::wrong_options);
    CHECK(state_error("/wrap_generations", true).error() == LoadError::wrong_options);
    CHECK(state_error("/tag", "Tile").error() == LoadError::wrong_type);
    CHECK(mentions(state_error("/tag", 5).message(), R"(field "tag": expected a string)"));
    CHECK(state_error("/order/0", 1).message() == "slot 1 is listed twice");
    CHECK(state_error("/generations/1", 256).message() ==
          R"(field "generations[1]": expected an integer from 0 to 255, but found 256)");
    CHECK(mentions(state_error("/values/3", 1).message(), "expected an array of 3"));
    CHECK(mentions(state_error("/values/1/target/index", 65536).message(),
                   R"(element 1 ("knight"), field "target.index": expected an integer from 0)"));
    CHECK(mentions(state_error("/values/1/target", 259).message(), "an index and a generation"));
    CHECK(
        mentions(state_error("/values/1/target/bits", 259).message(), "does not read this field"));
}

TEST_CASE("a mistake in a scene is reported by element and field") {
    const auto with = [](const std::string& field) {
        const std::string message = scene_error(R"([{"name": "a"}, {"name": "b", )" + field + "}]");
        const std::string place = R"(element 1 ("b"), field )";
        return message.rfind(place, 0) == 0 ? message.substr(place.size()) : message;
    };
    CHECK(with(R"("x": "1")") == R"("x": expected a number, but found "1")");
    CHECK(with(R"("x": 1e39)") == R"("x": expected a number in its type's range, but found 1e+39)");
    CHECK(with(R"("score": 1.5)") == R"("score": expected a whole number, but found 1.5)");
    CHECK(with(R"("score": [])") == R"("score": expected a whole number, but found an array)");
    CHECK(mentions(with(R"("score": 9223372036854775808)"), "expected an integer from -9"));
    CHECK(mentions(with(R"("score": 1e19)"), "expected an integer"));
    CHECK(with(R"("side": -1)") == R"("side": expected an integer from 0 to 255, but found -1)");
    CHECK(with(R"("asleep": 1)") == R"("asleep": expected true or false, but found 1)");
    CHECK(
        with(R"("asleap": true)") ==
        R"("asleap": the codec does not read this field; correct its name, or call ignore() or ignore_rest())");
    CHECK(with(R"("target": "c")") == R"("target": no element is named "c")");
    CHECK(mentions(with(R"("target": 2)"), "a position below 2, but found 2"));
    CHECK(mentions(with(R"("target": -1)"), "a position below 2, but found -1"));
    CHECK(with(R"("x": 1, "x": 2)") == R"(element 1, field "x": it is given twice)");

    CHECK(scene_error("[{}]") == R"(element 0, field "name": it is missing)");
    CHECK(scene_error("[7]") == "element 0: expected an object, but found 7");
    CHECK(mentions(scene_error(R"([{"name": "a"}, {"name": "a", "target": "a"}])"), "several"));
    CHECK(mentions(scene_error("{}"), "must be an array"));
}

TEST_CASE("text that is not JSON is reported by place") {
    CHECK(mentions(scene_error("[\n{},\n]"), "line 3, column 1"));
    CHECK(mentions(scene_error("[\"\xE9\"]"), "UTF-8"));
    CHECK(mentions(scene_error("[1e999]"), "at byte 6"));
    CHECK(mentions(scene_error(std::string("\xFF\xFE[\0]\0", 6)), "UTF-16"));
    CHECK(mentions(scene_error(std::string(100'000, '[')), "nests deeper"));
    const bool is_reworded = std::tuple(NLOHMANN_JSON_VERSION_MAJOR, NLOHMANN_JSON_VERSION_MINOR,
                                        NLOHMANN_JSON_VERSION_PATCH) >= std::tuple(3, 11, 3);
    CHECK(mentions(scene_error(""), is_reworded ? "empty input" : "end of input"));
}

TEST_CASE("a scene refers by position where there are no names, and leaves other handles alone") {
    const auto base = Handle<int>::from_parts(5, 6);
    StableList<Squad> squads(4);
    const auto gone = squads.push_back({{}, {}});
    const auto first = squads.push_back({{}, base});
    squads[first].allies = {squads.push_front({{first}, {}}), gone};
    squads[first].reserves.push_back({{first}, {}});
    squads.erase(gone);
    json scene = save_scene(squads, SquadCodec{});
    CHECK(scene[1]["allies"] == json::array({0, nullptr}));

    scene[0]["name"] = "left";
    scene[0]["note"] = "ignored";
    scene[1]["allies"][0] = "left";
    StableList<Squad> loaded;
    REQUIRE(load_scene(loaded, scene, SquadCodec{}).message() == "");
    CHECK(loaded.back().allies == std::vector<Handle<Squad>>{loaded.front_handle(), {}});
    CHECK(loaded.back().reserves.at(0).allies.at(0) == loaded.back_handle());
    CHECK(loaded.back().base == base);

    scene[1]["reserves"][0]["allies"] = 1;
    CHECK(load_scene(loaded, scene, SquadCodec{}).message() ==
          R"(element 1, field "reserves[0].allies": expected an array, but found 1)");
}

TEST_CASE_TEMPLATE("loading a scene is like clearing and adding", Options, Tiny, Wrapping<Tiny>) {
    StableList<int, Options> list(4);
    for (int round = 0; round < 255; ++round) {
        list.erase(list.push_back(0));
    }
    for (const int value : {1, 2, 3}) {
        list.push_back(value);
    }
    for (int round = 0; round < 260 && list.available() + list.size() >= 2; ++round) {
        StableList<int, Options> expected = list;
        expected.clear();
        if (expected.available() >= 2) {
            expected.push_back(7);
            expected.push_back(8);
        }
        CHECK(load_scene(list, json{7, 8}).error() ==
              (expected.empty() ? LoadError::too_small : LoadError::none));
        CHECK((expected.empty() || identical(list, expected)));
    }
    StableList<int, Options> unsized;
    CHECK(load_scene(unsized, json(300, 1)).required_capacity() == 300);
}

TEST_CASE("numbers that JSON lacks or would round come back exactly") {
    using Limits = std::numeric_limits<float>;
    const StableList<float> floats(8, {Limits::infinity(), -Limits::infinity(), (Limits::max)(),
                                       Limits::denorm_min(), 16777216.0F / 3, Limits::quiet_NaN()});
    StableList<float> loaded;
    REQUIRE(load_scene(loaded, parsed(save_scene(floats).dump())));
    CHECK(std::isnan(loaded.back()));
    loaded.pop_back();
    CHECK(std::equal(loaded.begin(), loaded.end(), floats.begin()));

    StableList<std::uint64_t> wide;
    REQUIRE(load_scene(wide, parsed("[18446744073709551615, 3.0]")));
    CHECK(wide == StableList<std::uint64_t>(2, {~std::uint64_t{0}, 3}));
}

TEST_CASE("a type with to_json and from_json needs no codec") {
    StableList<Colour> colours;
    REQUIRE(load_json(colours, save_json(StableList<Colour>(2, {{1, 2}}))));
    const LoadResult result = load_scene(colours, parsed(R"([{"red": 3, "blue": 4}, {"red": 5}])"));
    CHECK(mentions(result.message(), "element 1: "));
    CHECK(mentions(result.message(), "'blue' not found"));
    CHECK(colours.front().blue == 2);
}

TEST_CASE("a writer and a reader serve for the fields around a list") {
    const auto list = lived_in();
    json save;
    JsonWriter out(save);
    out.write("world", save_json(list));
    out.write("player", list.back_handle());

    JsonReader in(save);
    StableList<char> loaded;
    REQUIRE(load_json(loaded, in.read<json>("world")));
    CHECK(loaded.at(in.read<Handle<char>>("player")) == 'b');
    CHECK(in.read<int>("seed") == 0);
    CHECK(in.result().message() == R"(field "seed": it is missing)");
    CHECK_FALSE(in.read<Handle<char>>("player"));
}

TEST_CASE("a state with a bad version or bad values is refused") {
    const auto error_with = [](const char* field, const char* text) {
        json state = save_json(lived_in());
        REQUIRE(stable_list::parse_json(state[field], text));
        StableList<char> list;
        return load_json(list, state).error();
    };
    CHECK(error_with("stable_list", "0") == LoadError::wrong_format);
    CHECK(error_with("stable_list", "null") == LoadError::bad_value);
    CHECK(error_with("values", "3") == LoadError::bad_value);
}

TEST_CASE("a scene refers by position to an element whose name is shared") {
    Units units(2);
    const auto first = units.push_back({"twin", 0, 0, 0, false, Side::ally, {}});
    units.push_back({"twin", 0, 0, 0, false, Side::ally, first});
    json scene = save_scene(units, UnitJson{});
    CHECK(scene[1]["target"] == 0);
    scene[1]["target"] = true;
    CHECK(mentions(load_scene(units, scene, UnitJson{}).message(), "a name, or a position"));
}

TEST_CASE("a handle that a destructor issues during load_scene is stale afterwards") {
    struct Barrel;
    static StableList<Barrel>* world = nullptr;
    static Handle<Barrel> debris;
    struct Barrel {
        Barrel(bool armed, Handle<Barrel> next) : explodes(armed), twin(next) {}
        Barrel(Barrel&& other) noexcept
            : explodes(std::exchange(other.explodes, false)), twin(other.twin) {}
        ~Barrel() { debris = explodes ? world->emplace_back(false, debris) : debris; }
        bool explodes;
        Handle<Barrel> twin;
    };
    struct Codec {
        Barrel read(JsonReader& in) const { return {false, in.read<Handle<Barrel>>("twin")}; }
    };
    StableList<Barrel> barrels(4);
    world = &barrels;
    barrels.emplace_back(true, debris);
    REQUIRE(load_scene(barrels, parsed(R"([{"twin": 1}, {"twin": 0}])"), Codec{}));
    CHECK(barrels.front().twin == barrels.back_handle());
    for (int round = 0; round < 4; ++round) {
        CHECK((debris && !barrels.contains(debris)));
        barrels.pop_back();
        barrels.emplace_back(false, debris);
    }
}

TEST_CASE("a damaged file is refused with a fit message, or loads and saves again") {
    std::mt19937 random(1);
    for (const char* name : {"v1_containers_scene.json", "v1_containers_state.json",
                             "v1_fields_scene.json", "v1_fields_state.json"}) {
        const std::string file = golden_file(name);
        for (int round = 0; round < 300; ++round) {
            std::vector<std::uint8_t> bytes(file.begin(), file.end());
            bytes[random() % bytes.size()] = bytes[random() % bytes.size()];
            REQUIRE(check_json(bytes.data(), bytes.size()) == "");
        }
    }
}
