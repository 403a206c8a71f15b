// A JSON load builds each element once, and its constructors and destructors cannot spoil the
// destination.
#include "support/testing.hpp"

#include "support/creatures.hpp"
#include "support/in_use.hpp"
#include "support/puppets.hpp"
#include "support/test_allocator.hpp"

#include <stable_list/adapters/nlohmann_json.hpp>

#include <optional>

namespace json_lifetimes {
namespace {

using nlohmann::json;
using stable_list::JsonReader;
using stable_list::JsonWriter;
using stable_list::LoadError;
using stable_list::LoadResult;
using Puppets = StableList<Puppet>;

struct PuppetJson {
    std::function<void()> on_read = nullptr;

    void write(JsonWriter& out, const Puppet& puppet) const {
        out.write("picture", puppet.picture);
    }
    Puppet read(JsonReader& in) const {
        if (on_read) {
            on_read();
        }
        return Puppet(in.read<int>("picture"));
    }
};

/// Three puppets, as a scene or as an exact state.
struct Document {
    explicit Document(bool as_scene) : is_scene(as_scene) {
        Puppets list(room);
        add_puppets(list, 3);
        whole = is_scene ? save_scene(list, PuppetJson{}) : save_json(list, PuppetJson{});
    }
    json& element(std::size_t position) { return (is_scene ? whole : whole["values"])[position]; }
    LoadResult load_into(Puppets& list, const PuppetJson& codec = {}) const {
        return is_scene ? load_scene(list, whole, codec) : load_json(list, whole, codec);
    }

    bool is_scene;
    json whole;
};

} // namespace

TEST_CASE("an element that is loaded from JSON keeps what its destructor would release") {
    for (const bool as_scene : {false, true}) {
        Puppets list(room);
        add_puppets(list, 2);
        REQUIRE(Document(as_scene).load_into(list));
        CHECK(pictures_in(list) == "123");
        CHECK(Puppet::sprites().size() == 3);
    }
}

TEST_CASE("JSON builds an element inside an optional where it stays") {
    StableList<std::optional<Puppet>> list(2);
    REQUIRE(load_scene(list, json::parse(R"([{"picture": 7}, null])"), PuppetJson{}));
    CHECK((list.front().value().is_whole() && list.front().value().picture == 7));
    CHECK_FALSE(list.back().has_value());
}

TEST_CASE("JSON builds the elements of a nested list where they stay, from either form") {
    for (const bool as_scene : {false, true}) {
        const json object = {{"crew", Document(as_scene).whole}};
        JsonReader in(object);
        CHECK(pictures_in(in.read<Puppets>("crew", PuppetJson{})) == "123");
    }
}

TEST_CASE("the destructors of a refused JSON load cannot reach the destination") {
    for (const bool as_scene : {false, true}) {
        for (const char* field : {"picture", "typo"}) { // refused before and after it is built
            CAPTURE(as_scene);
            CAPTURE(field);
            Document document(as_scene);
            document.element(1)[field] = "left";
            Puppets list(room);
            add_puppets(list, 3);
            expect_hidden_from_destructors(
                list, [&] { CHECK(mentions(document.load_into(list).message(), field)); });
        }
    }
}

TEST_CASE("an element that a JSON codec adds fails the load, and stays") {
    for (const bool as_scene : {false, true}) {
        Puppets list(room);
        add_puppets(list, 1);
        const LoadResult result =
            Document(as_scene).load_into(list, {[&] { list.emplace_back(7); }});
        CHECK(result.error() == LoadError::bad_value);
        CHECK(mentions(result.message(), "added an element to the destination"));
        CHECK(pictures_in(list) == "1777");
    }
}

TEST_CASE("a load_scene that runs out of memory leaves the list as it was") {
    const json scene = std::vector<int>(1000, 7);
    at_every_throw_point([&](int length) {
        Arena arena;
        StableList<int, Growing, TestAllocator<int>> list(1, arena);
        const auto kept = list.push_back(1);
        const bool blew = Fuse::blows(length, [&] { CHECK(load_scene(list, scene)); });
        CHECK(list.validate());
        CHECK(list.size() == (blew ? 1U : 1000U));
        CHECK(list.contains(kept) == blew);
        return blew;
    });
}

TEST_CASE("load_scene keeps its first reading if the second one fails") {
    const Document scene(true);
    Puppets list(room);
    add_puppets(list, 1);
    bool has_spawned = false;
    const OnPuppetDeath spawner([&] {
        if (!std::exchange(has_spawned, true)) {
            list.emplace_back(9); // which makes load_scene read the scene again
        }
    });
    int reads = 0;
    CHECK(scene.load_into(list, {[&] {
                              if (++reads == 5) {
                                  throw Blown{};
                              }
                          }}));
    CHECK(reads == 5);
    CHECK((pictures_in(list) == "123" && Puppet::sprites().size() == 3));
}

TEST_CASE("a JSON load into a list in use asserts, even if the document is bad") {
    StableList<int> list(room, {1, 2, 3});
    for (const json& state : {save_json(list), json("junk")}) {
        expect_refused_in_every_use(list, [&] { static_cast<void>(load_json(list, state)); });
    }
    for (const json& scene : {save_scene(list), json("junk")}) {
        expect_refused_in_every_use(list, [&] { static_cast<void>(load_scene(list, scene)); });
    }
}

TEST_CASE("a codec that returns the holder saves and loads derived objects") {
    using creatures::Held;
    struct CreatureJson {
        void write(JsonWriter& out, const Held& held) const {
            out.write("kind", std::string(1, held->letter()));
            out.write("weight", held->weight());
        }
        Held read(JsonReader& in) const {
            const char letter = in.read<std::string>("kind")[0];
            return creatures::creature_from<Held>(letter, in.read<int>("weight"));
        }
    };
    StableList<Held> list(room);
    creatures::populate(list);
    list.reverse();
    StableList<Held> loaded(room);
    REQUIRE(load_json(loaded, save_json(list, CreatureJson{}), CreatureJson{}));
    CHECK(creatures::census(loaded) == "c3b2a1");
    CHECK(handles_in(loaded) == handles_in(list));
    list.pop_front();
    REQUIRE(load_scene(loaded, save_scene(list, CreatureJson{}), CreatureJson{}));
    CHECK(creatures::census(loaded) == "b2a1");
}

} // namespace json_lifetimes
