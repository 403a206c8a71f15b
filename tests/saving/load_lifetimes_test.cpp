// A load builds each element once, and its constructors and destructors cannot spoil the
// destination.
#include "support/testing.hpp"

#include "support/mortals.hpp"
#include "support/puppets.hpp"
#include "support/snapshots.hpp"
#include "support/test_allocator.hpp"

#include <stable_list/handle_map.hpp>
#include <stable_list/pmr.hpp>

#if __has_include(<memory_resource>)
#include <memory_resource>
#endif
#include <optional>
#include <variant>

namespace load_lifetimes {
namespace {

using Puppets = StableList<Puppet>;
using PuppetMap = stable_list::HandleMap<Handle<Puppet>, Puppet>;

struct PuppetCodec {
    std::function<void(Reader&, int picture)> on_read = nullptr;

    void write(Writer& out, const Puppet& puppet) const { out.write(puppet.picture); }
    Puppet read(Reader& in) const {
        const int picture = in.read<int>();
        if (on_read) {
            on_read(in, picture);
        }
        return Puppet(picture);
    }
};

PuppetCodec refusing(int unwanted) {
    return {[unwanted](Reader& in, int picture) {
        if (picture == unwanted) {
            in.fail("its mod is not installed");
        }
    }};
}

/// Runs `edit` before it builds the puppet with picture 2.
PuppetCodec editing(const std::function<void()>& edit) {
    return {[edit](Reader& /*in*/, int picture) {
        if (picture == 2) {
            edit();
        }
    }};
}

Bytes file_of_puppets(int count) {
    Puppets list(room);
    add_puppets(list, count);
    return save_snapshot(list, PuppetCodec{});
}

Handle<Puppet> key(std::uint32_t slot) {
    return Handle<Puppet>::from_parts(slot, 1);
}

/// Entries with the pictures 1 to 3, in the slots 0 to 2.
PuppetMap map_of_puppets() {
    PuppetMap map(room);
    for (const std::uint32_t slot : {0U, 1U, 2U}) {
        put(map, key(slot), static_cast<int>(slot) + 1);
    }
    return map;
}

bool blames_an_add(const LoadResult& result) {
    return result.error() == LoadError::bad_value &&
           mentions(result.message(), "added an element to the destination");
}

} // namespace

TEST_CASE_TEMPLATE("a loaded element keeps what its destructor would release", Options, Default,
                   Growing) {
    StableList<Puppet, Options> list(room);
    add_puppets(list, 2);
    REQUIRE(load(list, file_of_puppets(3), PuppetCodec{}));
    CHECK(pictures_in(list) == "123");
    CHECK(Puppet::sprites().size() == 3);
}

TEST_CASE("restore builds an element with a destructor where it stays, detached or not") {
    Puppets list(room);
    add_puppets(list, 3);
    const auto hidden = list.back_handle();
    list.detach(hidden);
    int next = 4;
    REQUIRE(restore(list, export_layout(list), [&](auto) { return Puppet(next++); }));
    CHECK(pictures_in(list) == "45");
    CHECK(list[hidden].is_whole());
    CHECK(Puppet::sprites().size() == 3);
}

TEST_CASE("a map's loaded values are built where they stay") {
    PuppetMap map = map_of_puppets();
    REQUIRE(load(map, save_snapshot(map, PuppetCodec{}), PuppetCodec{}));
    for (const auto entry : map) {
        CHECK(entry.value.is_whole());
    }
    CHECK((map.size() == 3 && Puppet::sprites().size() == 3));
}

TEST_CASE("an element inside an optional or a variant is built where it stays") {
    StableList<std::optional<std::variant<int, Puppet>>> list(1);
    list.emplace_back(std::in_place, std::in_place_type<Puppet>, 7);
    REQUIRE(load(list, save_snapshot(list, PuppetCodec{}), PuppetCodec{}));
    const Puppet& loaded = std::get<Puppet>(list.front().value());
    CHECK((loaded.is_whole() && loaded.picture == 7));
}

TEST_CASE("an allocator with a construct of its own makes no load copy an element") {
    Arena arena;
    StableList<Puppet, Default, TestAllocator<Puppet>> list(room, arena);
    REQUIRE(load(list, file_of_puppets(3), PuppetCodec{}));
    CHECK(pictures_in(list) == "123");
}

#if __has_include(<memory_resource>)
TEST_CASE("a pmr list gives its resource to the loaded elements that take one") {
    std::pmr::monotonic_buffer_resource arena;
    stable_list::pmr::StableList<std::pmr::string> names(1, &arena);
    names.emplace_back(100U, 'x');
    REQUIRE(restore(names, export_layout(names), [](auto) { return std::pmr::string(90, 'y'); }));
    CHECK(names.front().size() == 90);
    CHECK(names.front().get_allocator().resource() == &arena);
}
#endif

TEST_CASE("an Inline list moves its loaded elements into its own memory") {
    Mortals<Inlined> world("ab");
    const Mortal* const first = &world.list.front();
    const auto make_value = [&](auto) { return Mortal('n', &world.deaths); };
    REQUIRE(restore(world.list, export_layout(world.list), make_value));
    CHECK((world.order() == "nn" && &world.list.front() == first));
    CHECK(world.deaths == "ab"); // the moves handed the log over
}

TEST_CASE_TEMPLATE("the destructors of a refused load cannot reach the destination", Options,
                   EVERY_STORAGE) {
    const Bytes file = file_of_puppets(3);
    StableList<Puppet, Options> list(room);
    add_puppets(list, 4);
    list.pop_back();
    for (const int unwanted : {1, 2, 3}) {
        expect_hidden_from_destructors(list, [&] {
            CHECK(load(list, file, refusing(unwanted)).error() == LoadError::bad_value);
        });
    }
    expect_hidden_from_destructors(list, [&] {
        CHECK(Fuse::blows(0, [&] { CHECK(load(list, file, editing(Fuse::burn))); }));
    });
}

TEST_CASE("the destructors of a refused restore cannot reach the destination") {
    Puppets list(room);
    add_puppets(list, 3);
    const auto refuse = [](auto /*handle*/, LoadResult& result) {
        result = {LoadError::bad_value, "unwanted"};
        return Puppet(5);
    };
    expect_hidden_from_destructors(
        list, [&] { CHECK(restore(list, export_layout(list), refuse).message() == "unwanted"); });
}

TEST_CASE("the destructors of a refused load cannot reach the destination map") {
    PuppetMap map = map_of_puppets();
    const Bytes file = save_snapshot(map, PuppetCodec{});
    int deaths = 0;
    {
        const OnPuppetDeath vandal([&] {
            CHECK(map.get(key(0)) == nullptr);
            CHECK_FALSE(map.erase(key(2)));
            if (deaths++ == 0) {
                put(map, key(5), 9);
            }
        });
        CHECK_FALSE(load(map, file, refusing(2)));
    }
    CHECK(deaths == 3);
    CHECK((map.size() == 3 && !map.contains(key(5)) && Puppet::sprites().size() == 3));
    CHECK((map.get(key(0))->is_whole() && map.get(key(2))->is_whole()));
}

TEST_CASE_TEMPLATE("a refused load disturbs no element or iterator", Options, EVERY_STORAGE) {
    const Bytes file = file_of_puppets(3);
    StableList<Puppet, Options> list(room);
    add_puppets(list, 4);
    auto third = std::next(list.begin(), 2);
    std::string seen;
    for (const Puppet& puppet : list) {
        if (puppet.picture == 2) {
            const OnPuppetDeath vandal([&] { list.clear(); });
            CHECK_FALSE(load(list, file, refusing(3)));
        }
        seen += puppet.is_whole() ? std::to_string(puppet.picture) : "?";
    }
    CHECK(seen == "1234");
    CHECK((pictures_in(list) == "1234" && Puppet::sprites().size() == 4));
    CHECK((++third)->picture == 4);
}

TEST_CASE("a value that the codec itself destroys makes the codec's own edit") {
    const Bytes file = file_of_puppets(3);
    Puppets list(room);
    add_puppets(list, 3);
    const auto first = list.front_handle();
    const OnPuppetDeath vandal([&] { list.erase(first); });
    const PuppetCodec codec{[](Reader& in, int /*picture*/) {
        const Puppet scrapped(8);
        in.fail("unwanted");
    }};
    CHECK_FALSE(load(list, file, codec));
    CHECK(pictures_in(list) == "23");
}

TEST_CASE_TEMPLATE("an element that a codec adds fails the load, and stays", Options,
                   EVERY_STORAGE) {
    const Bytes file = file_of_puppets(3);
    StableList<Puppet, Options> list(room);
    add_puppets(list, 1);
    CHECK(blames_an_add(load(list, file, editing([&] { list.emplace_back(7); }))));
    CHECK(pictures_in(list) == "17");

    const auto reuse_a_slot = [&] {
        list.pop_back();
        list.emplace_back(8);
    };
    CHECK(blames_an_add(load(list, file, editing(reuse_a_slot))));
    CHECK(pictures_in(list) == "18");

    Handle<Puppet> hidden;
    CHECK(blames_an_add(
        load(list, file, editing([&] { list.detach(hidden = list.emplace_back(9)); }))));
    CHECK((list[hidden].is_whole() && Puppet::sprites().size() == 3));
}

TEST_CASE("an element that make_value adds fails a restore, also where T has no destructor") {
    auto list = letters("ab");
    const auto make_value = [&](auto) { return list[list.push_back('x')]; };
    CHECK(blames_an_add(restore(list, export_layout(list), make_value)));
    CHECK(spelled(list) == "abxx");
}

TEST_CASE("an entry that a codec adds or replaces fails a map's load, and stays") {
    PuppetMap map = map_of_puppets();
    const Bytes file = save_snapshot(map, PuppetCodec{});
    for (const std::uint32_t slot : {5U, 0U}) {
        CHECK(blames_an_add(load(map, file, editing([&] { put(map, key(slot), 7); }))));
        CHECK((map.size() == 4 && map.get(key(slot))->picture == 7));
    }
}

TEST_CASE("a codec may erase a map's entries, and add what it erases again") {
    PuppetMap map = map_of_puppets();
    const Bytes file = save_snapshot(map, PuppetCodec{});
    const auto edit = [&] {
        put(map, key(0), 7);
        put(map, key(5), 7);
        CHECK((map.erase(key(0)) && map.erase(key(5))));
    };
    CHECK(load(map, file, editing(edit)));
    CHECK((map.size() == 3 && Puppet::sprites().size() == 3));
}

TEST_CASE("a codec may erase, clear, reorder, and add what it erases again") {
    const Bytes file = file_of_puppets(3);
    Puppets list(room);
    add_puppets(list, 4);
    const std::function<void()> edits[] = {[&] { list.pop_front(); }, [&] { list.clear(); },
                                           [&] { list.reverse(); },
                                           [&] { list.erase(list.emplace_back(7)); }};
    for (const auto& edit : edits) {
        CHECK(load(list, file, editing(edit)));
        CHECK((pictures_in(list) == "123" && Puppet::sprites().size() == 3));
    }
}

} // namespace load_lifetimes
