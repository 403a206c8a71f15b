// A game may rename cereal's functions, so these tests do.
#define CEREAL_SERIALIZE_FUNCTION_NAME transfer
#define CEREAL_SAVE_FUNCTION_NAME save_to
#define CEREAL_LOAD_FUNCTION_NAME load_from

#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/golden.hpp"
#include "support/golden_worlds.hpp"
#include "support/in_use.hpp"
#include "support/puppets.hpp"
#include "support/small_stack.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/archives/json.hpp>
#include <cereal/archives/portable_binary.hpp>
#include <cereal/archives/xml.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/string.hpp>
#include <stable_list/adapters/cereal.hpp>

#include <sstream>

namespace {
struct Binary {
    using Out = cereal::BinaryOutputArchive;
    using In = cereal::BinaryInputArchive;
};
struct Portable {
    using Out = cereal::PortableBinaryOutputArchive;
    using In = cereal::PortableBinaryInputArchive;
};
struct Json {
    using Out = cereal::JSONOutputArchive;
    using In = cereal::JSONInputArchive;
};

struct Xml {
    using Out = cereal::XMLOutputArchive;
    using In = cereal::XMLInputArchive;
};

template <class Format, class Value>
std::string saved(const Value& value) {
    std::ostringstream stream;
    {
        typename Format::Out archive(stream);
        archive(value);
    }
    return stream.str();
}

/// The message, or nothing if it loads.
template <class Format, class Value>
std::string loading(Value& value, const std::string& data) {
    std::istringstream stream(data);
    try {
        typename Format::In archive(stream);
        archive(value);
    } catch (const cereal::Exception& error) {
        return error.what();
    }
    return "";
}

struct Actor {
    virtual ~Actor() = default;
    template <class Archive>
    void transfer(Archive& archive) {
        archive(target);
    }
    Handle<std::unique_ptr<Actor>> target;
};
struct Archer : virtual Actor {
    template <class Archive>
    void transfer(Archive& archive) {
        archive(cereal::virtual_base_class<Actor>(this), arrows);
    }
    int arrows = 0;
};

/// Stands for an element that a false length makes ask for too much, or that has a bug.
struct Faulty {
    static inline void (*on_transfer)() = nullptr;

    template <class Archive>
    void transfer(Archive& /*archive*/) {
        on_transfer();
    }
};

struct Folder {
    template <class Archive>
    void transfer(Archive& archive) {
        archive(children);
    }
    StableList<Folder> children;
};

struct Hero {
    template <class Archive>
    void transfer(Archive& archive) {
        archive(bag);
    }
    StableList<int> bag{8};
};

/// cereal remembers the address of its base, and of what it defers.
class Scout : public virtual Actor {
public:
    explicit Scout(int seen) : sightings(seen) {}
    int sightings = 0;

private:
    friend cereal::access;
    Scout() = default;
    template <class Archive>
    void transfer(Archive& archive) {
        archive(cereal::virtual_base_class<Actor>(this), cereal::defer(sightings));
    }
};

/// A puppet that only cereal can make without a picture.
class Marionette : public Puppet {
public:
    static inline std::function<void()> on_birth;

    explicit Marionette(int number) : Puppet(number) {}

private:
    friend cereal::access;
    Marionette() {
        if (on_birth) {
            on_birth();
        }
    }
    template <class Archive>
    void transfer(Archive& archive) {
        archive(picture);
    }
};

struct Chunk : Bulky {
    template <class Archive>
    void transfer(Archive& archive) {
        archive(bytes.back());
    }
};

StableList<Folder> folders(int depth, std::size_t capacity) {
    StableList<Folder> list(capacity);
    if (depth > 1) {
        list.push_back({folders(depth - 1, capacity)});
    }
    return list;
}

std::string replaced(std::string text, const std::string& part, const std::string& with) {
    return text.replace(text.find(part), part.size(), with);
}
} // namespace

CEREAL_REGISTER_TYPE(Archer)

#ifdef TEST_EVERY_KIND
#define EVERY_FORMAT Binary, Portable, Json
#else
#define EVERY_FORMAT Portable, Json
#endif

TEST_CASE_TEMPLATE("an archive gives an identical list, in any storage", Format, EVERY_FORMAT) {
    const std::string data = saved<Format>(lived_in());
    StableList<char> unsized;
    auto inlined = letters<Inlined>("other");
    StableList<char, Growing> growing;
    CHECK(loading<Format>(unsized, data) + loading<Format>(inlined, data) +
              loading<Format>(growing, data) ==
          "");
    CHECK(identical(unsized, lived_in()));
    CHECK(unsized.capacity() == room);
    CHECK(identical(inlined, lived_in<Inlined>()));
    CHECK(identical(growing, lived_in<Growing>()));
}

TEST_CASE_TEMPLATE("polymorphic elements keep their handles to each other", Format, EVERY_FORMAT) {
    StableList<std::unique_ptr<Actor>> actors(4);
    const auto victim = actors.push_back(std::make_unique<Actor>());
    auto archer = std::make_unique<Archer>();
    archer->target = victim;
    archer->arrows = 7;
    const auto shooter = actors.push_front(std::move(archer));

    StableList<std::unique_ptr<Actor>> loaded;
    REQUIRE(loading<Format>(loaded, saved<Format>(actors)) == "");
    CHECK(dynamic_cast<Archer&>(*loaded.at(shooter)).arrows == 7);
    CHECK(loaded.at(shooter)->target == loaded.back_handle());
}

TEST_CASE_TEMPLATE("a map comes back with its generations", Format, EVERY_FORMAT) {
    const auto key = Handle<int, Tiny>::from_parts(2, 255);
    stable_list::HandleMap<Handle<int, Tiny>, std::string> names(5);
    put(names, key, "orc");
    decltype(names) loaded;
    REQUIRE(loading<Format>(loaded, saved<Format>(names)) == "");
    CHECK((loaded.size() == 1 && loaded.capacity() == 5));
    CHECK(*loaded.get(key) == "orc");
    decltype(names) cramped(2);
    CHECK((loading<Format>(cramped, saved<Format>(names)).empty() && cramped.capacity() == 5));
}

TEST_CASE_TEMPLATE("damaged data is refused and changes nothing, or gives a valid list", Format,
                   EVERY_FORMAT) {
    const std::string data = saved<Format>(lived_in());
    const auto before = letters("kept");
    for (std::size_t at = 0; at < data.size(); ++at) {
        for (const char damage : {'\0', '9', '\xFF'}) {
            auto list = before;
            std::string message;
            const HeapUse use = heap_use_of([&] {
                message = loading<Format>(list, std::string(data).replace(at, 1, 1, damage));
            });
            REQUIRE((message.empty() ? list.validate() : identical(list, before)));
            REQUIRE(use.bytes < 100'000);
        }
        auto list = before;
        REQUIRE(loading<Format>(list, data.substr(0, at)) != "");
        REQUIRE(identical(list, before));
    }
}

TEST_CASE("a refusal names its cause") {
    const std::string data = saved<Json>(lived_in<Tiny>());
    const auto error_with = [&](const std::string& part, const std::string& with) {
        StableList<char, Tiny> list;
        return loading<Json>(list, replaced(data, part, with));
    };
    CHECK(mentions(error_with(R"("stable_list": 1)", R"("stable_list": 2)"), "format version 2"));
    CHECK(
        mentions(error_with(R"("index_bytes": 1)", R"("index_bytes": 4)"), "Index and Generation"));
    CHECK(mentions(error_with(R"("order": [)", R"("order": [257,)"), "257 is too large"));
    CHECK(mentions(error_with(R"("order": [)", R"("order": [1,)"), "listed twice"));
    CHECK(mentions(error_with(R"("values": [)", R"("values": [1,)"), "4 values for 3 elements"));
    CHECK(mentions(error_with("98", "null"), "element 1: "));
}

TEST_CASE("nested lists share one set of limits") {
    StableList<Folder> list;
    CHECK(loading<Binary>(list, saved<Binary>(folders(32, 1))) == "");
    CHECK(mentions(loading<Binary>(list, saved<Binary>(folders(33, 1))), "max_depth"));

    const std::string data = saved<Binary>(folders(3, 10));
    const auto error_within = [&](std::size_t capacity) {
        const stable_list::CerealLimits limits({capacity});
        StableList<Folder> unsized;
        return loading<Binary>(unsized, data);
    };
    CHECK(error_within(30) == "");
    CHECK(mentions(error_within(29), "max_capacity"));
}

TEST_CASE_TEMPLATE("the archives that 1.1.0 saved open whole, and are still written so", Format,
                   Portable, Json) {
    const std::string file =
        golden_file(std::is_same_v<Format, Json> ? "v1_json.cereal" : "v1_portable.cereal");
    StableList<char> list;
    LetterMap map;
    Handle<char> back;
    std::istringstream stream(file);
    typename Format::In{stream}(list, map, back);
    CHECK(identical(list, lived_in()));
    CHECK((*map.get(list.front_handle()) == 42 && back == list.back_handle()));
    std::ostringstream again;
    typename Format::Out{again}(list, map, back);
    CHECK(again.str() == file);
}

TEST_CASE("groups come back in order, or are refused whole") {
    const auto list = lived_in();
    const std::string expected = "-7=1:1 -7=4:2 3=3:1 ";
    LetterGroups groups(5, 1);
    CHECK(loading<Portable>(groups, golden_file("v1_groups.cereal")) == "");
    CHECK(entries_of(groups, list) == expected);

    const std::string data = saved<Json>(groups);
    CHECK(mentions(loading<Json>(groups, replaced(data, "-7", "-7000000000")), "too large"));
    CHECK(mentions(loading<Json>(groups, replaced(data, R"("index": 3)", R"("index": 1)")),
                   "listed twice"));
    CHECK(entries_of(groups, list) == expected);
}

TEST_CASE("the elements of Inline lists are loaded where they stay") {
    StableList<Scout, Inlined> red;
    StableList<Scout, Inlined> blue;
    const auto target = Handle<std::unique_ptr<Actor>>::from_parts(3, 4);
    red.emplace_back(1);
    blue[blue.emplace_back(2)].target = target;
    std::stringstream file;
    cereal::BinaryOutputArchive{file}(red, blue).serializeDeferments();
    const std::string data = file.str();

    StableList<Scout, Inlined> loaded[2];
    const Scout* const kept = loaded[0].get(loaded[0].emplace_back(9));
    CHECK(loading<Binary>(loaded[0], data.substr(0, 72)) != ""); // cut inside the element
    CHECK((&loaded[0].front() == kept && kept->sightings == 9));

    cereal::BinaryInputArchive{file}(loaded[0], loaded[1]).serializeDeferments();
    CHECK((loaded[0].front().sightings == 1 && loaded[1].front().sightings == 2));
    CHECK(loaded[1].front().target == target);
}

TEST_CASE("bad XML is refused with cereal's exception and the cause") {
    const std::string data = saved<Xml>(lived_in());
    const auto error_with = [&](const std::string& part, const std::string& with) {
        StableList<char> list;
        std::string message = loading<Xml>(list, replaced(data, part, with));
        CHECK(identical(list, message.empty() ? lived_in() : StableList<char>()));
        return message;
    };
    CHECK(error_with("<capacity>64", "<capacity>65") == "");
    CHECK(mentions(error_with("<capacity>64", "<capacity>"), "capacity: a number is missing"));
    CHECK(mentions(error_with("<capacity>64", "<capacity>99999999999999999999"), "too large"));
    CHECK(mentions(error_with("<value0>1<", "<value0>4294967297<"), "4294967297 is too large"));
    CHECK(mentions(error_with("<value0>1<", "<value0>-1<"), "too large"));
}

TEST_CASE("an element that asks for too much memory is bad data, and its other errors pass") {
    Faulty::on_transfer = [] {};
    StableList<Faulty> list(1, {Faulty{}});
    const std::string data = saved<Binary>(list);
    Faulty::on_transfer = [] { throw std::length_error("too long"); };
    CHECK(mentions(loading<Binary>(list, data), "too long"));
    Faulty::on_transfer = [] { throw std::bad_alloc(); };
    CHECK(mentions(loading<Binary>(list, data), std::bad_alloc().what()));
    Faulty::on_transfer = [] { throw std::logic_error("a bug"); };
    CHECK_THROWS_AS(loading<Binary>(list, data), std::logic_error);
    CHECK(list.size() == 1);
}

TEST_CASE_TEMPLATE(
    "cereal keeps the addresses of plain data, and only a load that succeeds stops a loop", Options,
    EVERY_STORAGE) {
    using List = StableList<char, Options>;
    const List cave(room, {'c', 'b'});
    const std::string file = saved<Binary>(cave);
    const bool grows = std::is_same_v<Options, Growing>;
    List level(grows ? 4 : room, {'h', 'e', 't'});
    const std::size_t capacity = level.capacity();
    const char* const first = &level.front();
    auto it = level.begin();
    level.insert_after(level.front_handle(), 'n');
    CHECK(loading<Binary>(level, file.substr(0, file.size() - 1)) != "");
    CHECK((level.size() == 4 && level.capacity() == capacity && *first == 'h'));
    CHECK(*++it == 'n');
    CHECK(loading<Binary>(level, file) == "");
    CHECK_ASSERTS("leave the loop", ++it);
    CHECK((identical(level, cave) && level.validate() && &level.front() == first));
}

TEST_CASE("a cereal load into a list in use asserts, even if the data is bad") {
    auto list = letters("abc");
    for (const std::string& file : {saved<Binary>(letters("xy")), std::string()}) {
        expect_refused_in_every_use(list, [&] { loading<Binary>(list, file); });
    }
}

TEST_CASE("a cereal load into a Groups in its own for_each asserts, even if the data is bad") {
    auto list = letters("abc");
    LetterGroups groups;
    groups.set(list, list.front_handle(), 0);
    const std::string good = saved<Portable>(groups);
    for (const std::string& file : {good, good.substr(0, 1)}) { // the archive reads one byte itself
        CHECK_ASSERTS("the Groups is in use",
                      groups.for_each(list, 0, [&](char) { loading<Portable>(groups, file); }));
    }
}

TEST_CASE("a list inside an element comes back with at least its saved capacity") {
    StableList<Hero> party(2);
    party[party.emplace_back()].bag = StableList<int>(16, {1, 2, 3, 4, 5, 6, 7, 8, 9});
    party[party.emplace_back()].bag = StableList<int>(4);
    const stable_list::CerealLimits limits({}); // which is no nesting
    StableList<Hero> loaded(3);
    REQUIRE(loading<Binary>(loaded, saved<Binary>(party)) == "");
    CHECK((loaded.front().bag.capacity() == 16 && loaded.back().bag.capacity() == 8));
    StableList<Hero> cramped(1);
    CHECK(mentions(loading<Binary>(cramped, saved<Binary>(party)), "needs capacity 2"));
}

TEST_CASE("cereal builds an element with a destructor where it stays, by a private constructor") {
    StableList<Marionette> list(room);
    add_puppets(list, 3);
    const std::string file = saved<Binary>(list);
    list.pop_front();
    REQUIRE(loading<Binary>(list, file) == "");
    CHECK(pictures_in(list) == "123");
    CHECK(Puppet::sprites().size() == 3);
}

TEST_CASE("the destructors of a refused cereal load cannot reach the destination") {
    StableList<Marionette> list(room);
    add_puppets(list, 4);
    const std::string file = saved<Binary>(list);
    list.erase(list.back_handle());
    expect_hidden_from_destructors(
        list, [&] { CHECK(loading<Binary>(list, file.substr(0, file.size() - 1)) != ""); });
}

TEST_CASE("cereal builds a map's values where they stay, and hides the map if it is refused") {
    const auto key = Handle<int>::from_parts(2, 1);
    stable_list::HandleMap<Handle<int>, Marionette> map(4);
    put(map, key, 7);
    const std::string file = saved<Binary>(map);
    REQUIRE(loading<Binary>(map, file) == "");
    CHECK((map.get(key)->is_whole() && map.get(key)->picture == 7));

    int deaths = 0;
    const OnPuppetDeath vandal([&] {
        ++deaths;
        CHECK_FALSE(map.erase(key));
    });
    CHECK(loading<Binary>(map, file.substr(0, file.size() - 1)) != "");
    CHECK((deaths == 1 && map.contains(key)));
}

TEST_CASE("an element that a constructor adds fails a cereal load, and stays") {
    StableList<Marionette> list(room);
    add_puppets(list, 2);
    const std::string file = saved<Binary>(list);
    Marionette::on_birth = [&] { list.emplace_back(7); };
    CHECK(mentions(loading<Binary>(list, file), "added an element to the destination"));
    Marionette::on_birth = nullptr;
    CHECK(pictures_in(list) == "1277");
}

TEST_CASE("no cereal load puts a large element on the stack") {
    StableList<Chunk> world(2);
    Chunk& chunk = world[world.emplace_back()];
    chunk.bytes.back() = 'z';
    const std::string file = saved<Binary>(world);
    chunk.bytes.back() = 'a';
    std::string message = "it did not run";
    on_a_small_stack([&] { message = loading<Binary>(world, file); });
    CHECK(message == "");
    CHECK((&world.front() == &chunk && chunk.bytes.back() == 'z'));
}
