// The values inside a JSON file: containers, enums and numbers, and the messages about them.
#include "support/testing.hpp"

#include "support/golden.hpp"
#include "support/golden_containers.hpp"

#include <cfenv>
#include <limits>
#include <optional>

using nlohmann::json;
using stable_list::JsonReader;
using stable_list::JsonWriter;

namespace taught {
struct Tile {
    int id;
    bool operator==(const Tile& other) const { return id == other.id; }
};
using Corner = std::deque<Tile>;
void to_json(json& out, const Corner& corner) {
    out = corner[0].id * 10 + corner[1].id;
}
void from_json(const json& in, Corner& corner) {
    corner = {{in.get<int>() / 10}, {in.get<int>() % 10}};
}

struct Counted {
    static inline int reads = 0;
};
void from_json(const json& /*in*/, Counted& /*counted*/) {
    ++Counted::reads;
}

struct Rare {
    explicit Rare(int /*unused*/) {}
};
} // namespace taught

template <>
struct nlohmann::adl_serializer<std::optional<short>> {
    static void to_json(json& out, const std::optional<short>& value) { out = value.value_or(-1); }
    static void from_json(const json& in, std::optional<short>& value) {
        value = in == -1 ? std::nullopt : std::optional(in.get<short>());
    }
};
template <>
struct nlohmann::adl_serializer<taught::Rare> {
    static taught::Rare from_json(const json& /*in*/) {
        return taught::Rare(++taught::Counted::reads);
    }
};

namespace {
template <class Value, class... Codec>
std::string load_text(StableList<Value>& list, const std::string& text, Codec... codec) {
    json scene;
    const stable_list::LoadResult parsed = stable_list::parse_json(scene, text);
    return (parsed ? load_scene(list, scene, codec...) : parsed).message();
}

template <class Value, class... Codec>
std::string error_in_scene(const std::string& element, Codec... codec) {
    StableList<Value> list;
    return load_text(list, "[" + element + "]", codec...);
}

/// A value goes as a field, which is spelt as an element is, and needs no list of its own type.
template <class Value, class... Codec>
Value read_field(const json& node, std::string& error, Codec... codec) {
    JsonReader in(json::object({{"field", node}}));
    auto value = in.read<Value>("field", codec...);
    error = in.result().message();
    return value;
}

template <class Value>
std::string error_in(const std::string& text) {
    std::string error;
    read_field<Value>(json::parse(text), error);
    return error;
}

template <class Value, class... Codec>
Value value_of(const std::string& text, Codec... codec) {
    std::string error;
    auto value = read_field<Value>(json::parse(text), error, codec...);
    REQUIRE(error == "");
    return value;
}

/// How it is written. It must also load back: in the slower checks, as a scene and a state too.
template <class Value, class... Codec>
std::string spelling(const Value& value, Codec... codec) {
    json object;
    JsonWriter(object).write("field", value, codec...);
    std::string text = object["field"].dump();
    CHECK((value_of<Value>(text, codec...) == value));
#ifdef TEST_EVERY_KIND
    const StableList<Value> list(1, {value});
    const json scene = save_scene(list, codec...);
    StableList<Value> loaded;
    CHECK(load_text(loaded, scene.dump(), codec...) == "");
    CHECK((loaded == list));
    CHECK(load_json(loaded, json::parse(save_json(list, codec...).dump()), codec...));
    CHECK(identical(loaded, list));
    CHECK(scene[0].dump() == text);
#endif
    return text;
}

struct TileJson {
    void write(JsonWriter& out, const taught::Tile& tile) const { out.write("name", tile.id); }
    taught::Tile read(JsonReader& in) const { return {in.read<int>("name")}; }
};

template <class Value>
struct ReadsOneField {
    int read(JsonReader& in) const {
        static_cast<void>(in.read<Value>("field"));
        return 0;
    }
};
} // namespace

TEST_CASE("the containers and enums that 1.0.0 saved open whole, and keep their spelling") {
    StableList<Chest> chests;
    REQUIRE(load_json(chests, json::parse(golden_file("v1_containers_state.json")), ChestJson{})
                .message() == "");
    CHECK(identical(chests, golden_chests()));
    json old = json::parse(golden_file("v1_containers_scene.json"));
    REQUIRE(load_scene(chests, old, ChestJson{}).message() == "");
    CHECK((chests == golden_chests()));

    old[0].update({{"owner", "blue"},
                   {"visitors", json::array({"blue", "red"})},
                   {"initials", {65, 233}},
                   {"size", {0.1, -2.0}}});
    old[1]["owner"] = "red";
    CHECK(save_scene(chests, ChestJson{}) == old);
}

TEST_CASE("whatever is written loads back") {
    const float infinity = std::numeric_limits<float>::infinity();
    using Named = std::pair<std::string, int>;
    using Maybe = std::optional<int>;
    CHECK(spelling(std::array{0.1F, -infinity}) == R"([0.1,"-inf"])");
    CHECK(spelling(std::pair(Named("a", 1), Named("b", 2))) == R"([["a",1],["b",2]])");
    CHECK(spelling(std::multimap<std::string, int>{{"a", 2}, {"a", 1}}) == R"([["a",2],["a",1]])");
    CHECK(spelling(std::vector<Maybe>{1, {}}) == "[1,null]");
    CHECK(spelling(std::optional<Maybe>(Maybe())) == "[null]");
    CHECK(spelling(std::optional(std::vector<Maybe>(1))) == "[null]");
    CHECK(spelling(std::optional<std::optional<Maybe>>(std::in_place, Maybe())) == "[[null]]");
    CHECK(spelling(std::optional(Handle<int>{})) == "[null]");
    CHECK(spelling(std::tuple<>()) == "[]");
    CHECK(spelling(std::set<Team>{Team::blue, static_cast<Team>(7)}) == R"(["blue",7])");
    CHECK(spelling(std::map<int, std::optional<taught::Tile>>{{1, {{17}}}}, TileJson{}) ==
          R"([[1,{"name":17}]])");
    CHECK(spelling(std::optional(taught::Tile{17}), TileJson{}) == R"({"name":17})");
    CHECK(spelling(taught::Tile{17}, TileJson{}) == R"({"name":17})");

    json object;
    const struct {
        char initials[3];
        float spot[2];
    } fields{{'A', 'C', 'E'}, {0.1F, infinity}};
    JsonWriter(object).write("initials", fields.initials);
    JsonWriter(object).write("spot", fields.spot);
    CHECK(object.dump() == R"({"initials":"ACE","spot":[0.1,"inf"]})");
}

TEST_CASE("a container that the program has taught nlohmann keeps that spelling") {
    CHECK(spelling(std::list<taught::Corner>{{{1}, {2}}}) == "[12]");
    CHECK(spelling(std::optional<short>()) == "-1");
}

TEST_CASE("handles inside containers refer within the scene, even as keys or as the name") {
    struct Brute {
        std::string title;
        Handle<Brute> name;
        std::map<Handle<Brute>, int> grudges;
    };
    struct Codec {
        void write(JsonWriter& out, const Brute& unit) const {
            unit.name ? out.write("name", unit.name) : out.write("name", unit.title);
            out.write("grudges", unit.grudges);
        }
        Brute read(JsonReader& in) const {
            return {"", {}, in.read<std::map<Handle<Brute>, int>>("grudges")};
        }
    };
    StableList<Brute> units(4);
    const auto orc = units.push_back({"orc", {}, {}});
    const auto dead = Handle<Brute>::from_parts(3, 1);
    units.push_back({"", orc, {{orc, 1}, {dead, 2}, {{}, 3}}});
    json scene = save_scene(units, Codec{});
    CHECK(scene[1].dump() == R"({"grudges":[[null,3],["orc",1],[null,2]],"name":0})");
    scene[1].erase("name");
    REQUIRE(load_scene(units, scene, Codec{}).message() == "");
    CHECK(units.back().grudges.at(units.front_handle()) == 1);
}

TEST_CASE("a mistake inside a container is reported by its path") {
    using Colour = std::array<std::uint8_t, 3>;
    using Deep = std::map<std::string, std::list<std::pair<int, std::optional<Colour>>>>;
    CHECK(error_in_scene<Deep>(R"({"sky": [[1, null], [2, [0, 300, 0]]]})") ==
          R"(element 0, field "sky[1][1][1]": expected an integer from 0 to 255, but found 300)");
    CHECK(mentions(error_in<Colour>("[1, 2, 0.9]"), "a whole number"));
    CHECK(mentions(error_in<Colour>("[1, 2, 3, 4]"), "an array of 3, but found one of 4"));
    CHECK(mentions(error_in<Colour>("7"), "an array of 3, but found 7"));
    CHECK(mentions(error_in<Deep>("7"), "expected an object"));
    CHECK(mentions(error_in<std::set<int>>("{}"), "expected an array"));
    CHECK(mentions(error_in<std::map<int, int>>("[[1, 2], [1, 3]]"),
                   R"("field[1]": its key is given twice)"));
    CHECK(mentions(error_in<std::map<int, int>>("[7]"), "an array of 2"));
    CHECK(mentions(error_in<std::vector<Team>>(R"(["bleu"])"), R"(names, but found "bleu")"));
    CHECK(mentions(error_in_scene<std::list<taught::Corner>>(R"(["x"])"),
                   R"(field "[0]": [json.exception)"));
}

TEST_CASE("a missing field is not passed to a from_json") {
    taught::Counted::reads = 0;
    const std::string missing = R"(element 0, field "field": it is missing)";
    CHECK(error_in_scene<int>("{}", ReadsOneField<taught::Counted>{}) == missing);
    CHECK(error_in_scene<int>("{}", ReadsOneField<std::pair<int, taught::Counted>>{}) == missing);
    CHECK(error_in_scene<int>("{}", ReadsOneField<taught::Rare>{}) == missing);
    CHECK(taught::Counted::reads == 0);
}

TEST_CASE("a number that the type can hold loads, however it is spelt") {
    CHECK(value_of<float>("3.4028235e+38") == (std::numeric_limits<float>::max)());
    CHECK(value_of<float>("-3.40282347e38") == std::numeric_limits<float>::lowest());
    CHECK(value_of<std::int64_t>("-1e18") == -1'000'000'000'000'000'000);
    CHECK(value_of<std::uint64_t>("1.23456789012345e19") == 12'345'678'901'234'500'000U);
    CHECK(value_of<std::int64_t>("9007199254740991.0") == 9'007'199'254'740'991);
    CHECK(value_of<unsigned>("-0.0") == 0);
    CHECK(mentions(error_in<float>("3.4028236e38"), "its type's range"));
    CHECK(mentions(error_in<std::int64_t>("9007199254740993.0"), "no point or exponent"));
    CHECK(mentions(error_in<std::int64_t>("-9223372036854775809"), "an integer from"));
    CHECK(mentions(error_in<std::uint64_t>("18446744073709551616"), "an integer from"));
}

TEST_CASE("a message is short, whole UTF-8, and names the likely cause") {
    std::string accents = "x";
    while (accents.size() < 5000) {
        accents += "\xE4\xB8\x96";
    }
    const std::string key = '"' + accents + '"';
    std::string deep;
    for (int level = 0; level < 150; ++level) {
        deep.append("{").append(key).append(":");
    }
    const std::string long_member = "{" + key + ": " + key + "}";
    for (const std::string& text :
         {key, key.substr(0, 4000), accents.substr(1), "1" + std::string(5000, '0'), long_member,
          deep + R"({"a": 1, "a": 2})"}) {
        const std::string message = error_in_scene<std::map<std::string, int>>(text);
        CHECK(message.size() > 20);
        CHECK(message.size() < 400);
        CHECK_NOTHROW(static_cast<void>(json(message).dump())); // which refuses broken UTF-8
    }
    CHECK(mentions(error_in_scene<int>("1, // last\n"), "no comma after the last"));
    CHECK(mentions(error_in_scene<int>(R"({"a": 1,})"), "no comma after the last"));
    CHECK(mentions(error_in_scene<int>("1 2"), "a comma or a closing bracket may be missing"));
    CHECK(mentions(error_in_scene<int>("'a'"), "double quotes"));
}

TEST_CASE("keys that a map takes for equal are refused, as one value would be lost") {
    struct ByLength {
        bool operator()(const std::string& a, const std::string& b) const {
            return a.size() < b.size();
        }
    };
    using Map = std::map<std::string, int, ByLength>;
    CHECK(mentions(error_in<Map>(R"({"a": 1, "b": 2})"), R"("field.b": its key is given twice)"));
}

TEST_CASE("a number that no JSON text can hold is refused in a document made by code") {
    std::string error;
    read_field<float>(std::numeric_limits<double>::infinity(), error);
    CHECK(mentions(error, "expected a"));
    read_field<int>(std::numeric_limits<double>::infinity(), error);
    CHECK(mentions(error, "expected a"));
}

TEST_CASE("a codec can fail a whole object, by naming no field") {
    JsonReader in(json::object());
    in.fail("", "it is cursed");
    CHECK(in.result().message() == "it is cursed");
}

TEST_CASE("a float is spelt by the first of its roundings to 6 digits or more that reads back") {
    std::vector<float> values = {0x1.b90988p-64F, 0x1.d624acp-54F, 0x1.f524p+98F}; // near ties
    for (std::uint32_t bits = 1; bits < 0x7F800000; bits += 104'729) {
        std::memcpy(&values.emplace_back(), &bits, sizeof bits);
    }
    for (const float value : values) {
        double expected = 0;
        for (int digits = 9; digits >= 6; --digits) {
            char text[32];
            static_cast<void>(std::snprintf(text, sizeof text, "%.*g", digits, double{value}));
            const double rounding = std::strtod(text, nullptr);
            expected =
                stable_list::detail::stored_as<float>(rounding) == value ? rounding : expected;
        }
        REQUIRE(stable_list::detail::short_decimal(-value) == -expected);
    }
}

#if defined(FE_DOWNWARD) && !defined(__EMSCRIPTEN__) // WebAssembly has only one rounding mode
TEST_CASE("the rounding mode changes neither the text of a number nor the value that it loads as") {
    std::vector<float> floats = {-1123.1F, 0.1F};
    for (std::uint32_t bits = 1; bits < 0x7F800000; bits += 10'472'903) {
        std::memcpy(&floats.emplace_back(), &bits, sizeof bits);
    }
    const auto saved = [&] {
        json object = {{"double", 0.1}, {"whole", 1.23456789012345e19}};
        JsonWriter(object).write("floats", floats);
        return object.dump();
    };
    const std::string text = saved();
    const json expected = json::parse(text);
    for (const int mode : {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO}) {
        REQUIRE(std::fesetround(mode) == 0);
        const std::string text_in_mode = saved();
        json document;
        const bool parsed = static_cast<bool>(stable_list::parse_json(document, text));
        JsonReader in(document);
        const auto loaded = in.read<std::vector<float>>("floats");
        const auto whole = in.read<std::uint64_t>("whole");
        const int mode_afterwards = std::fegetround();
        std::fesetround(FE_TONEAREST);
        CHECK(mode_afterwards == mode);
        CHECK(text_in_mode == text);
        CHECK((parsed && document == expected));
        CHECK(loaded == floats);
        CHECK(whole == 12'345'678'901'234'500'000U);
    }
}
#endif
