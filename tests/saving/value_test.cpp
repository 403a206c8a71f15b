// save_value and load_value, and what any value's bytes must be like.
#include "support/testing.hpp"

#include "support/golden.hpp"
#include "support/golden_worlds.hpp"
#include "support/small_stack.hpp"
#include "support/snapshots.hpp"
#include "support/trees.hpp"

#include <map>
#include <memory>

namespace {
struct Realm {
    StableList<char> list;
    LetterGroups groups;
    std::unique_ptr<int> score; // so that it cannot be copied
};

struct RealmCodec {
    static constexpr const char* tag = "Realm";
    static constexpr std::uint32_t version = 4;

    void write(Writer& out, const Realm& realm) const {
        out.write_each(realm.list, realm.groups, *realm.score);
    }
    Realm read(Reader& in) const {
        CHECK(in.version() == version);
        return {in.read<StableList<char>>(), in.read<LetterGroups>(),
                std::make_unique<int>(in.read<int>())};
    }
};

Realm realm_with(int score) {
    return {lived_in(), golden_groups(lived_in()), std::make_unique<int>(score)};
}

/// Neither can be made without the codec, and the one that recurses comes first.
struct Pair;
struct Leaf {
    explicit Leaf(int /*unused*/) {}
};
struct Pair {
    explicit Pair(const std::variant<Pair, Leaf>* /*unused*/) {}
};
struct Endless {
    explicit Endless(int /*unused*/) {}
};
struct StrictCodec {
    template <class Value>
    Value read(Reader& in) const {
        if constexpr (std::is_same_v<Value, Pair>) {
            const std::variant<Pair, Leaf> parts[] = {in.read<std::variant<Pair, Leaf>>(*this),
                                                      in.read<std::variant<Pair, Leaf>>(*this)};
            return Pair(parts);
        } else if constexpr (std::is_same_v<Value, Leaf>) {
            return Leaf(in.read<int>());
        } else {
            return in.read<bool>() ? Endless(0) : in.read<Endless>(*this);
        }
    }
};
} // namespace

TEST_CASE("a const, move-only world saves and loads whole") {
    const Realm saved = realm_with(7);
    const Bytes file = save_value(saved, RealmCodec{});
    Realm loaded;
    REQUIRE(load_value(loaded, file.data(), file.size(), RealmCodec{}).message() == "");
    CHECK(identical(loaded.list, saved.list));
    CHECK(loaded.list.capacity() == room);
    CHECK(entries_of(loaded.groups, loaded.list) == entries_of(saved.groups, saved.list));
    CHECK(*loaded.score == 7);
}

TEST_CASE("one checksum covers a world, and a failed load changes nothing") {
    const Bytes file = save_value(realm_with(7), RealmCodec{});
    Realm realm = realm_with(8);
    for (std::size_t at = 0; at < file.size(); ++at) {
        Bytes damaged = file;
        damaged[at] ^= std::byte{4};
        REQUIRE_FALSE(load_value(realm, damaged.data(), damaged.size(), RealmCodec{}));
    }
    Reader strict(file.data(), file.size(), {/*max_capacity=*/room + 1});
    const LoadResult over = load_value(realm, strict, RealmCodec{});
    CHECK(over.error() == LoadError::over_limit);
    CHECK(mentions(over.message(), "LoadLimits::max_capacity; pass higher limits to the Reader"));
    CHECK(*realm.score == 8);

    int number = 1;
    CHECK(load_value(number, file.data(), file.size()).error() == LoadError::wrong_type);
    const Bytes list = save_snapshot(realm.list);
    CHECK(mentions(load_value(number, list.data(), list.size()).message(), "not of a value"));
}

TEST_CASE("a version 1 value opens whole, and values follow each other in a file") {
    std::tuple<StableList<char>, LetterMap, LetterGroups, int> value;
    const std::string file = golden_file("v1_value.snapshot");
    REQUIRE(load_value(value, file.data(), file.size()).message() == "");
    const auto& [list, map, groups, number] = value;
    CHECK(identical(list, lived_in()));
    CHECK(*map.get(list.front_handle()) == 42);
    CHECK(entries_of(groups, list) == "-7=1:1 -7=4:2 3=3:1 ");
    CHECK(number == 7);

    Bytes bytes;
    Writer out(bytes);
    save_value(1, out);
    save_value(2, out);
    Reader in(bytes.data(), bytes.size());
    int first = 0;
    int second = 0;
    CHECK((load_value(first, in) && load_value(second, in) && first == 1 && second == 2));
}

TEST_CASE("a codec for a list's elements goes through write and read, as for a vector") {
    Bytes bytes;
    Writer out(bytes);
    out.write(golden_units(), UnitCodec{});
    out.write(StableList<std::uint32_t>(1, {5}), stable_list::RawCodec{});
    Reader in(bytes.data(), bytes.size());
    CHECK(identical(in.read<Units>(UnitCodec{}), golden_units()));
    CHECK(in.read<StableList<std::uint32_t>>(stable_list::RawCodec{}).front() == 5);
    CHECK(in.result().message() == "");
}

TEST_CASE("unordered containers that 1.1.0 saved open, and equal ones now give equal bytes") {
    const std::string file = golden_file("v1_unordered.snapshot");
    StableList<Unordered> loaded;
    REQUIRE(load_snapshot(loaded, file.data(), file.size()).message() == "");
    CHECK(identical(loaded, golden_unordered()));
    CHECK(save_snapshot(loaded) == save_snapshot(golden_unordered()));

    using Repeats = std::unordered_multimap<int, int>;
    CHECK(save_value(Repeats{{2, 9}, {1, 5}, {1, 4}}) ==
          save_value(Repeats{{1, 4}, {1, 5}, {2, 9}}));
}

TEST_CASE("reading stops after a failure, however the types recurse") {
    const auto error_at_depth = [](int depth) {
        const Bytes file = save_value(tree_of_depth(depth), TreeCodec{});
        Tree tree;
        return load_value(tree, file.data(), file.size(), TreeCodec{}).error();
    };
    CHECK(error_at_depth(200) == LoadError::none);
    CHECK(error_at_depth(201) == LoadError::over_limit);

    Reader failed(nullptr, 0);
    failed.fail("the codec refuses");
    CHECK(failed.read<Tree>(TreeCodec{}).index() == 0);
    static_cast<void>(failed.read<std::variant<Pair, Leaf>>(StrictCodec{}));
    CHECK(failed.result().message() == "the codec refuses");
    CHECK(
        mentions(message_of<std::length_error>([&] { return failed.read<Endless>(StrictCodec{}); }),
                 "without end"));
}

// What a game saved loads as it was: its versions, its capacities, and values of any size.

namespace whole_save {
namespace {

struct Sword {
    int damage;
};
template <std::uint32_t Version, bool Asks = true>
struct SwordCodec {
    static constexpr std::uint32_t version = Version; // version 1 stored tens

    void write(Writer& out, const Sword& sword) const { out.write(sword.damage); }
    Sword read(Reader& in) const { return {in.read<int>() * (Asks && in.version() < 2 ? 10 : 1)}; }
};
struct Unversioned {
    Sword read(Reader& in) const { return {in.read<int>()}; }
};

/// `SwordCodec<2>` after the cure, for a file whose outermost codec went to version 3 with it.
struct CuredSwordCodec {
    void write(Writer& out, const Sword& sword) const { out.write(sword.damage); }
    Sword read(Reader& in) const { return {in.read<int>() * (in.version() < 3 ? 10 : 1)}; }
};

struct Knight {
    Sword sword;
};
template <std::uint32_t Version, class Inner, bool AsValue = false>
struct KnightCodec {
    static constexpr std::uint32_t version = Version;

    void write(Writer& out, const Knight& knight) const {
        AsValue ? save_value(knight.sword, out, Inner{}) : out.write(knight.sword, Inner{});
    }
    Knight read(Reader& in) const {
        Knight knight{};
        AsValue ? void(load_value(knight.sword, in, Inner{}))
                : void(knight.sword = in.read<Sword>(Inner{}));
        return in.version() == Version ? knight : Knight{};
    }
};

/// The damage, or else the message.
template <class Codec>
std::string round_trip(Codec codec) {
    StableList<Knight> army(1, {{{35}}});
    const LoadResult result = load(army, save_snapshot(army, codec), codec);
    return result ? std::to_string(army.front().sword.damage) : result.message();
}

/// Reads by calling itself, and gives the version that the innermost call is told.
struct ChainCodec {
    std::uint32_t version;
    std::uint32_t version_inside = version;

    Sword read(Reader& in) const {
        return in.read<bool>() ? in.read<Sword>(ChainCodec{version_inside})
                               : Sword{static_cast<int>(in.version())};
    }
    void write(Writer& out, const Sword& /*unused*/) const { out.write_each(true, true, false); }
};

struct Hero {
    StableList<int> bag{8};
};
struct HeroCodec {
    void write(Writer& out, const Hero& hero) const { out.write(hero.bag); }
    Hero read(Reader& in) const {
        Hero hero;
        static_cast<void>(load_snapshot(hero.bag, in));
        return hero;
    }
};

} // namespace

TEST_CASE("a save of a later version of its codec is refused, at any depth") {
    StableList<Sword> swords(1, {{35}});
    const Bytes file = save_snapshot(swords, SwordCodec<2>{});
    CHECK(load(swords, file, SwordCodec<1>{}).error() == LoadError::newer_format);
    CHECK(load(swords, file, Unversioned{}).error() == LoadError::newer_format);
    CHECK((load(swords, file, SwordCodec<3>{}) && swords.front().damage == 35));

    StableList<Knight> army(1, {{{35}}});
    const Bytes nested = save_snapshot(army, KnightCodec<1, SwordCodec<3>, true>{});
    CHECK(load(army, nested, KnightCodec<1, SwordCodec<2>, true>{}).error() ==
          LoadError::newer_format);
}

TEST_CASE("a nested codec is never told another codec's version") {
    CHECK(mentions(round_trip(KnightCodec<1, SwordCodec<2>>{}), "save_value"));
    CHECK(round_trip(KnightCodec<1, SwordCodec<2>, true>{}) == "35");
    CHECK(round_trip(KnightCodec<1, SwordCodec<2, false>>{}) == "35");
    CHECK(mentions(round_trip(KnightCodec<2, SwordCodec<2>>{}), "Delete that declaration"));

    Bytes loose;
    Writer(loose).write(Sword{35}, SwordCodec<2>{});
    Reader in(loose.data(), loose.size());
    static_cast<void>(in.read<Sword>(SwordCodec<2>{}));
    CHECK(mentions(in.result().message(), "version()"));
}

TEST_CASE("a nested codec whose version catches up with the outer one's never misreads a file") {
    struct OldKnightCodec {
        std::uint32_t version = 2;
        void write(Writer& out, const Knight& knight) const {
            out.write(knight.sword, SwordCodec<1>{});
        }
    };
    struct CuredKnightCodec {
        std::uint32_t version = 3;
        Knight read(Reader& in) const { return {in.read<Sword>(CuredSwordCodec{})}; }
    };
    StableList<Knight> army(1, {{{4}}});
    const Bytes file = save_snapshot(army, OldKnightCodec{});
    CHECK(load(army, file, KnightCodec<2, SwordCodec<2>>{}).error() == LoadError::bad_value);
    REQUIRE(load(army, file, CuredKnightCodec{}));
    CHECK(army.front().sword.damage == 40);
}

TEST_CASE("a codec that calls itself is told the file's version at every depth") {
    StableList<Sword> swords(1, {{0}});
    const Bytes file = save_snapshot(swords, ChainCodec{2});
    REQUIRE(load(swords, file, ChainCodec{3}).message() == "");
    CHECK(swords.front().damage == 2);
    CHECK(mentions(load(swords, file, ChainCodec{3, 4}).message(), "version()"));
}

TEST_CASE("a world of many chunks and a large map loads with the default limits") {
    using Tiles = stable_list::Groups<Handle<int>, int>;
    std::pair<std::vector<StableList<int>>, Tiles> world{{}, Tiles(16, 1'100'000)};
    world.first.assign(1100, StableList<int>(1024));
    const Bytes file = save_value(world);
    world = {};
    REQUIRE(load_value(world, file.data(), file.size()).message() == "");
    CHECK(save_value(world) == file);
}

TEST_CASE("what can grow, or lies inside an element, ends with at least the saved capacity") {
    StableList<Hero> party(2);
    party[party.emplace_back()].bag = StableList<int>(16, {1, 2, 3, 4, 5, 6, 7, 8, 9});
    party[party.emplace_back()].bag = StableList<int>(4);
    REQUIRE(load(party, save_snapshot(party, HeroCodec{}), HeroCodec{}));
    CHECK((party.front().bag.capacity() == 16 && party.back().bag.capacity() == 8));

    using Tiles = stable_list::Groups<Handle<int>, int>;
    Tiles tiles(4, 2);
    const Bytes file = save_snapshot(Tiles(100, 50));
    REQUIRE(load(tiles, file));
    CHECK(save_snapshot(tiles) == file);
}

TEST_CASE("RawCodec is for the structs inside a container, and checks their size") {
    struct Wide {
        int damage, weight;
    };
    const stable_list::RawCodec raw;
    StableList<std::vector<Sword>> racks(1, {{{3}, {4}}});
    const Bytes file = save_snapshot(racks, raw);
    racks.clear();
    REQUIRE(load(racks, file, raw));
    CHECK(racks.front().at(1).damage == 4);
    StableList<std::vector<Wide>> wider;
    CHECK(load(wider, file, raw).error() == LoadError::wrong_type);
    CHECK(load(racks, save_snapshot(StableList<Sword>(), raw), raw).error() ==
          LoadError::wrong_type);
}

TEST_CASE("no load puts a large value on the stack") {
    struct Fixed : Default {
        using Storage = stable_list::Inline<2>;
    };
    using List = StableList<Bulky, Fixed>;
    using Mixed = std::tuple<std::optional<List>, std::variant<int, List>, std::vector<List>,
                             std::array<List, 1>>;
    const auto list = std::make_unique<List>();
    (*list)[list->emplace_back()].bytes.back() = 'z';
    const auto mixed = std::make_unique<Mixed>();
    std::get<0>(*mixed).emplace(*list);
    std::get<1>(*mixed).emplace<List>(*list);
    std::get<2>(*mixed).push_back(*list);
    stable_list::HandleMap<Handle<Bulky>, Bulky> map;
    map.set(*list, list->front_handle(), list->front());

    const auto survives = [](auto& value) {
        const Bytes file = save_value(value, stable_list::RawCodec{});
        return load_value(value, file.data(), file.size(), stable_list::RawCodec{}) &&
               save_value(value, stable_list::RawCodec{}) == file;
    };
    bool all_survive = false;
    on_a_small_stack([&] {
        all_survive =
            survives(*list) && survives(*mixed) && survives(map) && survives(list->front());
    });
    CHECK(all_survive);
}

} // namespace whole_save
