// What a game saved loads as it was: its versions, its capacities, and values of any size.
#include "support/testing.hpp"

#include "support/small_stack.hpp"
#include "support/snapshots.hpp"

#include <map>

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
    CHECK(round_trip(KnightCodec<2, SwordCodec<2>>{}) == "35");

    Bytes loose;
    Writer(loose).write(Sword{35}, SwordCodec<2>{});
    Reader in(loose.data(), loose.size());
    static_cast<void>(in.read<Sword>(SwordCodec<2>{}));
    CHECK(mentions(in.result().message(), "version()"));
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
