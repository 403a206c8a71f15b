// What a game saved as JSON loads as it was, and what an editor adds does no harm.
#include "support/testing.hpp"

#include "support/small_stack.hpp"

#include <stable_list/adapters/nlohmann_json.hpp>

namespace json_whole_save {
namespace {

using nlohmann::json;
using stable_list::JsonReader;
using stable_list::JsonWriter;
using stable_list::LoadError;

struct Node {
    std::uint32_t told = 0;
    std::vector<Node> kids;
};
template <std::uint32_t Version, std::uint32_t OfKids = Version>
struct NodeJson {
    static constexpr std::uint32_t version = Version;

    void write(JsonWriter& out, const Node& node) const { out.write("kids", node.kids, *this); }
    Node read(JsonReader& in) const {
        auto kids = in.read<std::vector<Node>>("kids", NodeJson<OfKids>{});
        return {in.version(), std::move(kids)};
    }
};

/// Has the version of `NodeJson<2>`, and is another type.
struct RootJson {
    static constexpr std::uint32_t version = 2;

    Node read(JsonReader& in) const {
        return {0, in.read<std::vector<Node>>("kids", NodeJson<2>{})};
    }
};

/// `inside`, with `open` and `close` around it `depth` times.
std::string wrapped(int depth, const char* open, const std::string& inside, const char* close) {
    std::string before;
    std::string after;
    for (int level = 0; level < depth; ++level) {
        before += open;
        after += close;
    }
    return before + inside + after;
}

json tree_of_depth(int depth) {
    return json::parse("[" + wrapped(depth, R"({"kids":[)", "", "]}") + "]");
}

/// Keeps the "notes" of the last node as JSON.
struct NotesJson {
    json* notes;

    Node read(JsonReader& in) const {
        *notes = in.read_or("notes", json());
        return {0, in.read_or("kids", std::vector<Node>(), *this)};
    }
};

struct Spawn {
    int x;
    Node node;
};
struct SpawnJson {
    Spawn read(JsonReader& in) const {
        in.ignore_rest();
        return {in.read<int>("x"), in.read_or("node", Node{}, NodeJson<0>{})};
    }
};

struct BulkyJson {
    void write(JsonWriter& out, const Bulky& bulky) const { out.write("last", bulky.bytes.back()); }
    Bulky read(JsonReader& in) const {
        Bulky bulky;
        bulky.bytes.back() = in.read<char>("last");
        return bulky;
    }
};

} // namespace

TEST_CASE("JSON refuses a later version, and tells a nested codec no other's") {
    StableList<Node> nodes(1, {{0, {Node{}}}});
    const json state = save_json(nodes, NodeJson<2>{});
    CHECK(load_json(nodes, state, NodeJson<1>{}).error() == LoadError::newer_format);
    CHECK(mentions(load_json(nodes, state, NodeJson<2, 5>{}).message(), "version()"));
    const std::string refusal = load_json(nodes, state, RootJson{}).message();
    CHECK((mentions(refusal, "Delete that declaration") && !mentions(refusal, "...")));
    REQUIRE(load_json(nodes, state, NodeJson<3>{}));
    CHECK(nodes.front().kids[0].told == 2);

    REQUIRE(load_scene(nodes, state["values"], NodeJson<2, 5>{}));
    CHECK((nodes.front().told == 2 && nodes.front().kids[0].told == 5));
}

TEST_CASE("JSON bounds the depth of codecs as a snapshot does") {
    StableList<Node> nodes(1);
    CHECK(load_scene(nodes, tree_of_depth(201), NodeJson<0>{}));
    CHECK(load_scene(nodes, tree_of_depth(202), NodeJson<0>{}).error() == LoadError::over_limit);
    CHECK(load_scene(nodes, tree_of_depth(50'000), NodeJson<0>{}).error() == LoadError::over_limit);
}

TEST_CASE("the text of the deepest tree that may load parses, at four levels for each codec") {
    StableList<Node> nodes(1);
    REQUIRE(load_scene(nodes, tree_of_depth(201), NodeJson<0>{}));
    json document;
    REQUIRE(stable_list::parse_json(document, save_json(nodes, NodeJson<0>{}).dump()));
    CHECK(load_json(nodes, document, NodeJson<0>{}));
    CHECK(stable_list::parse_json(
        document, R"({"values":[)" + wrapped(201, R"({"map":[[1,[)", "", "]]]}") + "]}"));
}

TEST_CASE("a document at the depth limit parses, loads and is destroyed on a small stack") {
#if defined(__OPTIMIZE__) && !defined(STABLE_LIST_DETAIL_ASAN)
    const int codecs = 200;
#else
    const int codecs = 20; // each call of a codec takes several times as much stack here
#endif
    const auto text_of_depth = [&](int depth) {
        const std::string notes = wrapped(depth - 2 * codecs - 3, "[", R"({"a":1,"b":"x"})", "]");
        return "[" + wrapped(codecs, R"({"kids":[)", R"({"notes":)" + notes + "}", "]}") + "]";
    };
    stable_list::LoadResult at_limit;
    stable_list::LoadResult past_limit;
    json notes;
    on_a_small_stack([&] {
        json document;
        past_limit = stable_list::parse_json(document, text_of_depth(1001));
        at_limit = stable_list::parse_json(document, text_of_depth(1000));
        StableList<Node> nodes(1);
        at_limit = at_limit ? load_scene(nodes, document, NotesJson{&notes}) : at_limit;
    });
    CHECK(at_limit.message() == "");
    CHECK(past_limit.error() == LoadError::over_limit);
    CHECK(mentions(text_of_depth(1000), (R"({"notes":)" + notes.dump() + "}").c_str()));
}

#if JSON_DIAGNOSTICS && NLOHMANN_JSON_VERSION_MINOR >= 10
TEST_CASE("nlohmann's diagnostics give the path to a value in a parsed document") {
    json document;
    REQUIRE(stable_list::parse_json(document, R"([{"stats": {"hp": [1, "ten", 3]}}, 2, 3])"));
    CHECK_THROWS_WITH(static_cast<void>(document[0].at("stats").at("hp").at(1).get<int>()),
                      doctest::Contains("(/0/stats/hp/1)"));
}
#endif

TEST_CASE("ignore_rest accepts the other fields of its own object only") {
    StableList<Spawn> spawns(1);
    REQUIRE(load_scene(spawns, json::parse(R"([{"id": 1, "name": 5, "x": 8}])"), SpawnJson{}));
    CHECK(spawns.front().x == 8);
    CHECK(mentions(load_scene(spawns, json::parse(R"([{"id": 1}])"), SpawnJson{}).message(),
                   "missing"));
    const json inner = json::parse(R"([{"x": 8, "node": {"kids": [], "id": 1}}])");
    CHECK(mentions(load_scene(spawns, inner, SpawnJson{}).message(), "ignore_rest()"));
}

TEST_CASE("a plain array gives a list with room, or with its fallback's capacity") {
    JsonReader in(json{{"few", {1, 2}}, {"many", std::vector<int>(100)}});
    CHECK(in.read<StableList<int>>("few").capacity() == 16);
    CHECK(in.read<StableList<int>>("many").capacity() == 200);
    CHECK(in.read<StableList<int, Tiny>>("many").capacity() == 200);
    CHECK(in.read_or("few", StableList<int>(50)).capacity() == 50);
}

TEST_CASE_TEMPLATE("a JSON load keeps the addresses of trivially destructible elements", Options,
                   EVERY_STORAGE) {
    StableList<int, Options> world(room, {3, 7});
    const int* const last = &world.back();
    REQUIRE(load_json(world, save_json(world)));
    CHECK((&world.back() == last && *last == 7));
    REQUIRE(load_scene(world, save_scene(world)));
    CHECK((&world.back() == last && *last == 7));
}

TEST_CASE("no JSON load puts a large element on the stack") {
    StableList<Bulky> list(1);
    list[list.emplace_back()].bytes.back() = 'z';
    StableList<std::optional<std::vector<Bulky>>> nested(1);
    nested[nested.emplace_back(std::in_place)]->push_back(list.front());
    bool loaded = false;
    on_a_small_stack([&] {
        loaded = load_json(list, save_json(list, BulkyJson{}), BulkyJson{}) &&
                 load_scene(nested, save_scene(nested, BulkyJson{}), BulkyJson{});
    });
    CHECK(
        (loaded && list.front().bytes.back() == 'z' && nested.front()->at(0).bytes.back() == 'z'));
}

} // namespace json_whole_save
