#include "support/testing.hpp"

#include "adapters/json_level.hpp"
#include "support/golden.hpp"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>

namespace json_fields_test {

using json_level::Actor;
using json_level::Actors;
using json_level::Held;
using json_level::Item;
using json_level::Nest;
using json_level::Rat;
using json_level::Tower;
using json_level::types;
using nlohmann::json;
using stable_list::JsonReader;
using stable_list::JsonRegistry;
using stable_list::JsonWriter;
using stable_list::LoadError;
using stable_list::LoadLimits;
using stable_list::LoadResult;

namespace {

/// Saves a list in the form that the running subcase chose, and loads that form.
struct Form {
    Form() {
        SUBCASE("as a state") {
            is_state = true;
        }
        SUBCASE("as a scene") {
            is_state = false;
        }
    }
    template <class List, class... Codec>
    [[nodiscard]] json save(const List& list, const Codec&... codec) const {
        return json::parse(
            (is_state ? save_json(list, codec...) : save_scene(list, codec...)).dump());
    }
    template <class List, class... Codec>
    LoadResult load(List& list, const json& file, const Codec&... codec) const {
        return is_state ? load_json(list, file, codec...) : load_scene(list, file, codec...);
    }
    bool is_state = false;
};

Actors golden_level() {
    Actors actors(8);
    actors.erase(actors.emplace_back<Rat>());
    Rat rat;
    rat.name = "Gnaw";
    rat.speed = 2;
    rat.loot = {{"bag", 3, {{"key", 1, {}}}}};
    const auto gnaw = actors.emplace_back<Rat>(rat);
    Tower tower(7);
    tower.target = gnaw;
    tower.armed = true;
    tower.ammo = 200;
    tower.aim[0] = 0.1F;
    actors[gnaw].target = actors.emplace_back<Tower>(tower);
    Nest nest;
    nest.name = "home";
    nest.young.emplace_back(std::in_place_type<Tower>, 7)->target = gnaw;
    nest.hoard.push_back({"coin", 2, {}});
    actors.detach(actors.emplace_back<Nest>(nest));
    return actors;
}

/// The failure of a level, which must leave the list as it was.
LoadResult refusal_of(const std::string& text, const LoadLimits& limits = {}) {
    const auto registry = types();
    Actors actors = golden_level();
    const Actor* const first = &actors.front();
    LoadResult result = load_scene(actors, json::parse(text), registry, limits);
    CHECK(save_json(actors, registry) == save_json(golden_level(), registry));
    CHECK(&actors.front() == first);
    return result;
}

/// The releases of a game, each of which lists other fields for a `Hero`.
enum class Patch { none, added, dropped, removed, renamed, reordered, real, text, narrow, twice };
Patch patch = Patch::none;

struct Hero {
    enum class Rank : std::uint8_t { low, high };

    int gold = 0;
    int level = 1;
    int mana = 50;
    float real_gold = 0;
    std::string text_gold;
    std::int8_t narrow_gold = 0;
    Rank rank = Rank::low;

    template <class Fields>
    void fields(Fields& f) {
        int unwanted = 0;
        switch (patch) {
        case Patch::none:
            f("gold", gold);
            break;
        case Patch::added:
            f("mana", mana);
            f("gold", gold);
            break;
        case Patch::dropped:
            f("gold", unwanted);
            break;
        case Patch::removed:
            break;
        case Patch::renamed:
            f("coins", gold);
            break;
        case Patch::reordered:
            f("level", level);
            f("gold", gold);
            return;
        case Patch::real:
            f("gold", real_gold);
            break;
        case Patch::text:
            f("gold", text_gold);
            break;
        case Patch::narrow:
            f("gold", narrow_gold);
            f("level", rank);
            return;
        case Patch::twice:
            f("level", gold);
            break;
        }
        f("level", level);
    }
};

/// Saves a hero with this much gold before any patch, and loads the hero after `later`.
struct Patched {
    Patched(const Form& form, Patch later, int gold = 300) {
        patch = Patch::none;
        heroes[heroes.emplace_back()].gold = gold;
        const json file = form.save(heroes);
        heroes.front().level = 9;
        patch = later;
        result = form.load(heroes, file);
        patch = Patch::none;
        CHECK(heroes.front().level == (result ? 1 : 9));
    }
    StableList<Hero> heroes{2};
    LoadResult result;
};

/// Gives an `Item` another spelling than its `fields` does.
struct ItemJson {
    void write(JsonWriter& out, const Item& item) const { out.write("kg", item.weight); }
    Item read(JsonReader& in) const { return {"by codec", in.read<int>("kg"), {}}; }
};

struct Tint {
    int red = 0;

    template <class Fields>
    void fields(Fields& f) {
        f("unused", red);
    }
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Tint, red)
};

struct Shade {
    template <class Fields>
    void fields(Fields& /*f*/) {}
    template <class Json, std::enable_if_t<std::is_same_v<Json, json>, int> = 0>
    friend void to_json(Json& node, const Shade& /*shade*/) {
        node = "its own";
    }
};

TEST_CASE("a to_json that is a constrained template comes before fields") {
    CHECK(save_scene(StableList<Shade>(1, {Shade()})) == json::array({"its own"}));
}

struct Shelf {
    Item best{"given", 4, {}};
    Item corners[1][2];
    std::map<std::string, std::optional<std::pair<int, Item>>> deep;
    Item own;
    Item own_row[1];
    Tint tint;

    template <class Fields>
    void fields(Fields& f) {
        f("best", best);
        f("corners", corners);
        f("deep", deep);
        f("own", own, ItemJson{});
        f("own_row", own_row, ItemJson{});
        f("tint", tint);
    }
};

/// Counts its objects, and cannot be moved.
struct Statue : Actor {
    static inline int built = 0;
    static inline int destroyed = 0;

    Statue() { ++built; }
    Statue(const Statue&) = delete;
    ~Statue() override { ++destroyed; }

    const Statue* birthplace = this;

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
    }
};

struct Impostor : Actor {
    template <class Fields>
    void fields(Fields& f) {
        f("type", name);
    }
};

using Fixed = stable_list::Pinned<Actor, 128>;

/// Its destructor visits the elements of its own list.
struct Gallery {
    static inline std::string seen;

    Gallery() = default;
    Gallery(const Gallery&) = delete;
    ~Gallery() {
        for (const Actor& actor : statues) {
            seen += actor.name + ";";
        }
    }

    StableList<Fixed> statues{2};

    template <class Fields>
    void fields(Fields& f) {
        f("statues", statues);
    }
};

template <bool HasVersion>
struct Version {};
template <>
struct Version<true> {
    static constexpr std::uint32_t version = 5;
};

/// Loads the version that it is told as the item's weight.
template <bool HasVersion>
struct AsksVersion : Version<HasVersion> {
    void write(JsonWriter& /*out*/, const Item& /*item*/) const {}
    Item read(JsonReader& in) const { return {"", static_cast<int>(in.version()), {}}; }
};

struct NestJson {
    static constexpr std::uint32_t version = 2;
    bool list_has_version;

    void write(JsonWriter& out, const Nest& nest) const {
        list_has_version ? out.write("hoard", nest.hoard, AsksVersion<true>{})
                         : out.write("hoard", nest.hoard, AsksVersion<false>{});
    }
    Nest read(JsonReader& in) const {
        Nest nest;
        nest.hoard = list_has_version ? in.read<StableList<Item>>("hoard", AsksVersion<true>{})
                                      : in.read<StableList<Item>>("hoard", AsksVersion<false>{});
        CHECK((!in || in.version() == 2));
        return nest;
    }
};

} // namespace

TEST_CASE("a JSON field that was added since the save keeps what the constructor gave it") {
    const Patched game(Form(), Patch::added);
    REQUIRE(game.result.message() == "");
    CHECK(game.heroes.front().mana == 50);
    CHECK(game.heroes.front().gold == 300);
}

TEST_CASE("a JSON field that was removed loads only if fields reads it into a local variable") {
    const Form form;
    CHECK(Patched(form, Patch::dropped).result.message() == "");
    const std::string message = Patched(form, Patch::removed).result.message();
    CHECK(mentions(message, R"(element 0, field "gold" of )"));
    CHECK(mentions(message, "Hero: "));
    CHECK(mentions(message, "read it into a local variable"));
}

TEST_CASE("JSON fields may be reordered, but a renamed field fails and is named") {
    const Form form;
    const Patched game(form, Patch::reordered);
    CHECK(game.result.message() == "");
    CHECK(game.heroes.front().gold == 300);
    CHECK(mentions(Patched(form, Patch::renamed).result.message(), R"(field "gold" of )"));
}

TEST_CASE("a JSON field whose type has changed loads if its value fits, and is named if not") {
    const Form form;
    CHECK(Patched(form, Patch::real).heroes.front().real_gold == 300);
    const Patched narrow(form, Patch::narrow, -128);
    CHECK(narrow.heroes.front().narrow_gold == -128);
    CHECK(narrow.heroes.front().rank == Hero::Rank::high);
    for (const Patch later : {Patch::narrow, Patch::text}) {
        const LoadResult result = Patched(form, later).result;
        CHECK(result.error() == LoadError::bad_value);
        CHECK(mentions(result.message(), R"(field "gold" of )"));
        CHECK(mentions(result.message(), "but found 300"));
    }
}

TEST_CASE("JSON knows a registered type only by its name, so C++ types may change") {
    const Form form;
    const json file = form.save(golden_level(), types());
    struct FastRat : Rat {};
    JsonRegistry<Held> later;
    later.add<Rat>("new");
    later.add<Nest>("nest");
    later.add<FastRat>("rat");
    Actors actors;
    CHECK(
        form.load(actors, file, later).message() ==
        R"(element 1 (""), field "type": no type is registered as "tower"; correct the name, or add the type to the registry)");
    later.add<Tower>("tower", 8);
    REQUIRE(form.load(actors, file, later).message() == "");
    CHECK(dynamic_cast<FastRat&>(actors.front()).speed == 2);
    CHECK(dynamic_cast<Tower&>(actors.back()).texture == 8);
}

TEST_CASE("a state that a hand-written codec saved is of the wrong type for fields") {
    StableList<Item> items(2);
    items.push_back({"axe", 3, {}});
    const json old = save_json(items, ItemJson{});
    CHECK(load_json(items, old).error() == LoadError::wrong_type);
    CHECK(load_json(items, save_json(items), ItemJson{}).error() == LoadError::wrong_type);
    CHECK(load_json(items, old, ItemJson{}).message() == "");
    const json level = {{{"type", "nest"}, {"hoard", old}}};
    CHECK(refusal_of(level.dump()).error() == LoadError::wrong_type);
    // A scene has no tag, so only the names of its fields can tell.
    CHECK(mentions(load_scene(items, save_scene(items, ItemJson{})).message(), R"(field "kg")"));
}

TEST_CASE("in JSON, a list's codec inside a codec with a version needs a version of its own") {
    const Form form;
    StableList<Nest> nests(1);
    nests[nests.emplace_back()].hoard.emplace_back();
    CHECK(mentions(form.load(nests, form.save(nests, NestJson{false}), NestJson{false}).message(),
                   "a list's codec needs a version of its own"));
    REQUIRE(form.load(nests, form.save(nests, NestJson{true}), NestJson{true}).message() == "");
    CHECK(nests.front().hoard.front().weight == 5);
}

struct Spot {
    int x = 0;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Spot, x)
};
struct Beacon : Spot {
    int range = 0;
    template <class Fields>
    void fields(Fields& f) {
        f("x", x);
        f("range", range);
    }
};

TEST_CASE("a base class's to_json does not hide a derived type's fields") {
    const json scene = json::parse(R"([{"x": 1, "range": 2}])");
    StableList<Beacon> beacons;
    REQUIRE(load_scene(beacons, scene).message() == "");
    CHECK(beacons.front().range == 2);
    CHECK(save_scene(beacons) == scene);
}

TEST_CASE("fields work at any depth in JSON, after a field's own codec and a type's to_json") {
    const json scene = json::parse(R"([{
        "best": {"name": "axe", "weight": 2, "parts": [{"name": "", "weight": 3, "parts": []}]},
        "corners": [[{"name": "", "weight": 4, "parts": []}, {"name": "", "weight": 5, "parts": []}]],
        "deep": {"a": null, "b": [6, {"name": "", "weight": 7, "parts": []}]},
        "own": {"kg": 8}, "own_row": [{"kg": 9}], "tint": {"red": 10}}])");
    StableList<Shelf> shelves;
    REQUIRE(load_scene(shelves, scene).message() == "");
    CHECK(shelves.front().corners[0][1].weight == 5);
    CHECK(save_scene(shelves) == scene);

    REQUIRE(load_scene(shelves, json::parse(R"([{"best": {"weight": 6}}])")).message() == "");
    CHECK(shelves.front().best.name == "given");
    const auto message = [&](const char* text) {
        return load_scene(shelves, json::parse(text)).message();
    };
    CHECK(message(R"([{"deep": {"b": [1, {"parts": [{"wieght": 1}]}]}}])")
              .rfind(R"(element 0, field "deep.b[1].parts[0].wieght" of json_level::Item: )", 0) ==
          0);
    CHECK(mentions(message(R"([{"corners": [[{}]]}])"), "an array of 2, but found one of 1"));
    CHECK(mentions(message(R"([{"tint": {"red": "x"}}])"), R"(field "tint" of )"));
}

TEST_CASE("the codec of a JSON call comes before fields, at any depth") {
    StableList<Shelf> shelves(1);
    shelves[shelves.emplace_back()].deep["a"].emplace(1, Item{"", 7, {}});
    const json scene = save_scene(shelves, ItemJson{});
    CHECK(scene[0]["best"].dump() == R"({"kg":4})");
    CHECK(scene[0]["corners"].dump() == R"([[{"kg":1},{"kg":1}]])");
    CHECK(scene[0]["deep"].dump() == R"({"a":[1,{"kg":7}]})");
    REQUIRE(load_scene(shelves, scene, ItemJson{}).message() == "");
    CHECK(shelves.front().corners[0][1].name == "by codec");
    CHECK(save_scene(shelves, ItemJson{}) == scene);
}

TEST_CASE("a JSON save stops if an object lists a name twice, or takes the registry's \"type\"") {
    const Form form;
    StableList<Hero> heroes(1);
    heroes.emplace_back();
    patch = Patch::twice;
    CHECK_ASSERTS("lists a name twice", form.save(heroes));
    patch = Patch::none;

    auto registry = types();
    registry.add<Impostor>("impostor");
    Actors actors(1);
    actors.emplace_back<Impostor>();
    CHECK_ASSERTS("lists \"type\"", form.save(actors, registry));
    CHECK_ASSERTS("lists \"type\"",
                  load_scene(actors, json::parse(R"([{"type": "impostor"}])"), registry));
    json plain; // with no registry, the name is free
    JsonWriter(plain).write("it", Impostor());
    CHECK(plain.dump() == R"({"it":{"type":""}})");
}

TEST_CASE("a JsonRegistry refuses a name or a type twice, and an object that it does not know") {
    auto registry = types();
    CHECK_ASSERTS("the name is added twice", registry.add<Impostor>("rat"));
    CHECK_ASSERTS("the type is added twice", registry.add<Rat>("mouse"));
    Actors actors(1);
    actors.emplace_back<Impostor>();
    CHECK(mentions(
        message_of<std::invalid_argument>([&] { static_cast<void>(save_scene(actors, registry)); }),
        "Impostor is not registered"));
}

TEST_CASE("a level of typed objects loads with defaults, and with handles by name") {
    const json level = json::parse(R"([
        {"target": "Gnaw", "ammo": 9, "armed": true, "sign": "go", "type": "tower"},
        {"type": "nest", "hoard": [{}, {}, {}, {}, {"weight": 2}], "young": [{"type": "rat", "target": 0}]},
        {"type": "rat", "name": "Gnaw", "speed": 2}])");
    Actors actors;
    REQUIRE(load_scene(actors, level, types()).message() == "");
    const auto handles = handles_in(actors);
    const auto& tower = dynamic_cast<Tower&>(actors[handles[0]]);
    CHECK(tower.target == handles[2]);
    CHECK(tower.texture == 7);
    CHECK(tower.ammo == 9);
    CHECK(tower.aim[1] == 1);
    CHECK(std::string(tower.sign) == "go");
    const auto& nest = dynamic_cast<Nest&>(actors[handles[1]]);
    CHECK(nest.hoard.size() == 5);
    CHECK(nest.hoard.back().weight == 2);
    CHECK(nest.young.at(0)->target == handles[0]);
    CHECK(dynamic_cast<Rat&>(actors[handles[2]]).speed == 2);
}

TEST_CASE("a mistake in a level is named with its path and its type, and changes nothing") {
    const std::pair<const char*, const char*> mistakes[] = {
        {R"({"type": "rat", "name": "Gnaw", "sped": 2})",
         R"(element 1 ("Gnaw"), field "sped" of "rat": fields() does not list this field)"},
        {R"({"type": "rat", "": 2})", R"(element 1, field "" of "rat": )"},
        {R"({"type": "Rat"})", R"(field "type": no type is registered as "Rat")"},
        {R"({"type": ""})", R"(field "type": no type is registered as "")"},
        {R"({"typ": "rat"})", R"(element 1, field "type": it is missing)"},
        {R"({"type": 3})", R"(field "type": expected a string, but found 3)"},
        {"null", "element 1: expected an object, but found null"},
        {R"({"type": "rat", "speed": 2.5})", R"(field "speed" of "rat": expected a whole number)"},
        {R"({"type": "rat", "target": "Gnaw"})", R"(of "rat": no element is named "Gnaw")"},
        {R"({"type": "rat", "loot": [3]})", R"(field "loot[0]" of "rat": expected an object)"},
        {R"({"type": "tower", "ammo": 1})", R"(field "ammo" of "tower": fields() does not list)"},
        {R"({"type": "tower", "sign": "123456789"})", "a text of 9 bytes does not fit in 8"},
        {R"({"type": "nest", "young": [{"type": "bat"}]})", R"(field "young[0].type" of "nest")"},
        {R"({"type": "nest", "young": [{"type": "rat", "x": 1}]})", R"("young[0].x" of "rat")"}};
    for (const auto& mistake : mistakes) {
        const LoadResult result =
            refusal_of(R"([{"type": "rat"}, )" + std::string(mistake.first) + "]");
        CHECK(result.error() == LoadError::bad_value);
        CHECK_MESSAGE(mentions(result.message(), mistake.second), result.message());
    }
}

TEST_CASE("control characters in a level's keys, names and types are spelt out in a message") {
    CHECK(mentions(refusal_of(R"([{"type": "rat", "name": "a\nb", "\u001b[2J": 1}])").message(),
                   R"(element 0 ("a\x0Ab"), field "\x1B[2J" of "rat")"));
    CHECK(mentions(refusal_of(R"([{"type": "\u0000\u009b"}])").message(), R"("\x00\xC2\x9B")"));
    const std::string bells(500, '\a');
    CHECK(refusal_of(json{{{"type", "rat"}, {"name", bells}, {bells, 1}}}.dump()).message().size() <
          450);

    const json tints = {{"all", {{"\x1B", {{"red", "x"}}}}}};
    JsonReader in(tints); // with JSON_DIAGNOSTICS, nlohmann's own message quotes the key
    using Tints = std::map<std::string, Tint>;
    CHECK_THROWS_AS(static_cast<void>(in.read<Tints>("all")), json::exception);
    CHECK(mentions(in.result().message(), R"(field "all.\x1B")"));
    CHECK(!mentions(in.result().message(), "\x1B"));
}

TEST_CASE("objects that nest in JSON, and the lists inside them, fall under LoadLimits") {
    const auto nested = [](const char* open, std::size_t depth) {
        std::string text;
        for (std::size_t level = 0; level < depth; ++level) {
            text.insert(0, open).append("]}");
        }
        return text;
    };
    LoadLimits limits;
    limits.max_codec_depth = 10;
    const auto rat = [&](std::size_t depth) {
        return R"([{"type": "rat", "loot": [)" + nested(R"({"parts": [)", depth) + "]}]";
    };
    const auto nest = [&](std::size_t depth) {
        return "[" + nested(R"({"type": "nest", "young": [)", depth + 1) + "]";
    };
    Actors actors(1);
    for (const auto& text : {std::function<std::string(std::size_t)>(rat), {nest}}) {
        CHECK(load_scene(actors, json::parse(text(10)), types(), limits).message() == "");
        CHECK(refusal_of(text(11), limits).error() == LoadError::over_limit);
        CHECK(refusal_of(text(5000), limits).error() == LoadError::over_limit);
    }

    json level = {{{"type", "nest"}, {"hoard", save_json(StableList<Item>(4))}}};
    limits.max_depth = 1;
    CHECK(mentions(refusal_of(level.dump(), limits).message(), "LoadLimits::max_depth"));
    level[0]["hoard"]["capacity"] = 1'000'000'000;
    CHECK(refusal_of(level.dump()).error() == LoadError::over_limit);
}

TEST_CASE("a JSON load builds each object once, in its final place, and none of a wrong type") {
    const Form form;
    JsonRegistry<Fixed> registry;
    registry.add<Statue>("statue");
    StableList<Fixed> saved(2);
    saved.emplace_back<Statue>();
    saved.emplace_back<Statue>();
    json file = form.save(saved, registry);
    StableList<Fixed> loaded;
    Statue::built = Statue::destroyed = 0;
    REQUIRE(form.load(loaded, file, registry).message() == "");
    CHECK(Statue::built == 2);
    CHECK(Statue::destroyed == 0);
    CHECK(dynamic_cast<Statue&>(loaded.back()).birthplace == &loaded.back());

    (form.is_state ? file["values"] : file)[1]["type"] = "ghost";
    CHECK(!form.load(loaded, file, registry));
    CHECK(Statue::built == 3);
    CHECK(Statue::destroyed == 1);
}

TEST_CASE("after a failed JSON load, no container holds a holder that has no object") {
    JsonRegistry<Fixed> registry;
    registry.add<Statue>("statue");
    const json scene =
        json::parse(R"([{"statues": [{"type": "statue", "name": "a"}, {"type": "ghost"}]}])");
    StableList<Gallery> galleries;
    Gallery::seen.clear();
    CHECK(mentions(load_scene(galleries, scene, registry).message(), "ghost"));
    CHECK(Gallery::seen == "a;");

    JsonReader in(json::parse(R"({"all": [{"type": "rat"}, {"type": "ghost"}]})"));
    CHECK(in.read<std::vector<Held>>("all", types()).size() == 1);
}

TEST_CASE("a JSON load builds an element with fields once, in its final place") {
    const Form form;
    StableList<Statue> saved(1);
    saved[saved.emplace_back()].name = "David";
    StableList<Statue> loaded;
    Statue::built = Statue::destroyed = 0;
    REQUIRE(form.load(loaded, form.save(saved)).message() == "");
    CHECK(Statue::built == 1);
    CHECK(Statue::destroyed == 0);
    CHECK(loaded.front().birthplace == &loaded.front());
    CHECK(loaded.front().name == "David");
}

TEST_CASE("a JsonRegistry saves a unique_ptr as its real type, and a null one as null") {
    using Pointers = std::vector<std::unique_ptr<Actor>>;
    int texture = 1;
    JsonRegistry<std::unique_ptr<Actor>> registry;
    registry.add<Tower>("tower", std::cref(texture));
    Pointers saved(2);
    saved[1] = std::make_unique<Tower>(0);
    json file;
    JsonWriter(file).write("all", saved, registry);
    CHECK(file["all"][0].is_null());
    CHECK(file["all"][1]["type"] == "tower");
    texture = 2;
    JsonReader in(file);
    const auto loaded = in.read<Pointers>("all", registry);
    REQUIRE(in.result().message() == "");
    CHECK(!loaded.at(0));
    CHECK(dynamic_cast<Tower&>(*loaded.at(1)).texture == 2);
}

TEST_CASE("the first JSON files with fields and a registry open whole, and are still written") {
    const Form form;
    const auto registry = types();
    const json file =
        json::parse(golden_file(form.is_state ? "v1_fields_state.json" : "v1_fields_scene.json"));
    CHECK(form.save(golden_level(), registry) == file);
    Actors actors;
    REQUIRE(form.load(actors, file, registry).message() == "");
    CHECK(form.save(actors, registry) == file);
    CHECK(actors[actors.back().target].name == "Gnaw");
    CHECK(dynamic_cast<Tower&>(actors.back()).aim[0] == doctest::Approx(0.1));
}

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
TEST_CASE("a rounding mode that is set for x87 alone changes no number in JSON, and is kept") {
    const auto control_word = [] {
        std::uint16_t word = 0;
        __asm__ volatile("fnstcw %0" : "=m"(word));
        return word;
    };
    const auto set_control_word = [](std::uint16_t word) {
        __asm__ volatile("fldcw %0" : : "m"(word) : "memory");
    };
    const auto respelt = [] {
        json document;
        const LoadResult parsed =
            stable_list::parse_json(document, R"({"a": [0.1, -0.3, 1123.1]})");
        JsonWriter(document).write("b", JsonReader(document).read<std::vector<float>>("a"));
        return parsed.message() + document.dump();
    };
    const std::uint16_t nearest = control_word();
    for (const unsigned mode : {0x400U, 0x800U, 0xC00U}) { // down, up and toward zero
        const auto word = static_cast<std::uint16_t>(nearest | mode);
        set_control_word(word);
        const std::string text = respelt();
        const std::uint16_t afterwards = control_word();
        set_control_word(nearest);
        CHECK(text == R"({"a":[0.1,-0.3,1123.1],"b":[0.1,-0.3,1123.1]})");
        CHECK(afterwards == word);
    }
}
#endif

} // namespace json_fields_test
