#include "support/testing.hpp"

#include "support/golden.hpp"
#include "support/golden_worlds.hpp"
#include "support/snapshots.hpp"

namespace {

Bytes golden_bytes(const std::string& name) {
    const std::string contents = golden_file(name);
    Bytes bytes;
    Writer(bytes).write_bytes(contents.data(), contents.size());
    return bytes;
}

/// The file opens as `expected`, and saving that still gives the file.
template <class List, class... Codec>
void expect_golden(const std::string& name, const List& expected, Codec... codec) {
    CAPTURE(name);
    List list;
    REQUIRE(load(list, golden_bytes(name), codec...).message() == "");
    CHECK(identical(list, expected));
    CHECK(list.capacity() == expected.capacity());
    CHECK(save_snapshot(expected, codec...) == golden_bytes(name));
}

template <class Value>
void save_one(Writer& out, const Value& value) {
    save_snapshot(StableList<Value, Wrapping<Tiny>>(1, {value}), out);
}

template <class Value>
void expect_one(Reader& in, const Value& value) {
    StableList<Value, Wrapping<Tiny>> list;
    REQUIRE(load_snapshot(list, in).message() == "");
    CHECK((list.front() == value));
}

struct Waypoint {
    std::int32_t x, y;
};

/// In release 1.2, a codec needed a `write` like this one to save containers of plain structs.
struct PathCodec : stable_list::RawCodec {
    static constexpr const char* tag = "Paths";

    template <class Value, std::enable_if_t<std::is_trivially_copyable_v<Value>, int> = 0>
    void write(Writer& out, const Value& value) const {
        RawCodec::write(out, value);
    }
};

} // namespace

TEST_CASE("version 1 snapshots open whole") {
    expect_golden("v1_letters.snapshot", lived_in());
    expect_golden("v1_units.snapshot", golden_units(), UnitCodec{});
    expect_golden("v1_nested.snapshot", nested_folders(3, 2), FolderCodec{});
}

TEST_CASE("a version 1 raw snapshot opens on little-endian machines, and is refused on others") {
    const StableList<std::uint32_t> expected(3, {0x01020304, 5});
    if (stable_list::detail::little_endian()) {
        expect_golden("v1_raw.snapshot", expected, stable_list::RawCodec{});
    } else {
        StableList<std::uint32_t> list;
        CHECK(load(list, golden_bytes("v1_raw.snapshot"), stable_list::RawCodec{}).error() ==
              LoadError::wrong_type);
    }
}

TEST_CASE("raw files that give the size of a container open, whatever that size is now" *
          doctest::skip(!stable_list::detail::little_endian())) {
    const auto opened = [](auto value, const std::string& name, auto codec) {
        const Bytes file = golden_bytes(name);
        REQUIRE(load_value(value, file.data(), file.size(), codec).message() == "");
        return value;
    };
    const stable_list::RawCodec raw;
    const StableList<char> list = lived_in();
    CHECK(identical(opened(StableList<char>(), "v1_raw_list_value.snapshot", raw), list));
    CHECK(spelled(opened(StableList<char, Uncached>(), "v1_raw_list_value.snapshot", raw)) == "eb");
    CHECK(*opened(LetterMap(), "v1_raw_map_value.snapshot", raw).get(list.front_handle()) == 42);
    CHECK(entries_of(opened(LetterGroups(), "v1_raw_groups_value.snapshot", raw), list) ==
          entries_of(golden_groups(list), list));
    const RawWorld world = opened(RawWorld(), "v1_raw_world.snapshot", RawWorldCodec{});
    CHECK((identical(world.letters, list) && world.turn == 7));

    StableList<StableList<char>> lists;
    REQUIRE(load(lists, golden_bytes("v1_raw_lists.snapshot"), raw).message() == "");
    CHECK(identical(lists.front(), list));
    CHECK(spelled(lists.back()) == "xy");
}

TEST_CASE("containers that release 1.2 saved with a codec derived from RawCodec open" *
          doctest::skip(!stable_list::detail::little_endian())) {
    const Bytes file = golden_bytes("v1_raw_derived.snapshot");
    Reader in(file.data(), file.size());
    StableList<std::vector<Waypoint>> paths;
    REQUIRE(load_snapshot(paths, in, PathCodec{}).message() == "");
    REQUIRE((paths.size() == 2 && paths.front().size() == 2 && paths.back().empty()));
    CHECK((paths.front()[0].y == 2 && paths.front()[1].x == -3));
    std::pair<std::string, Waypoint> place;
    REQUIRE(load_value(place, in, PathCodec{}).message() == "");
    CHECK((place.first == "home" && place.second.y == 6 && in.remaining() == 0));
}

TEST_CASE("a raw file of one type does not pass for an old file of a container") {
    struct Tagged : stable_list::RawCodec {
        const char* tag = "Paths";
    };
    std::vector<Waypoint> path;
    const Bytes point = save_value(Waypoint{}, Tagged{});
    CHECK(load_value(path, point.data(), point.size(), Tagged{}).error() == LoadError::wrong_type);
    const Bytes list = save_value(lived_in(), PathCodec{});
    CHECK(load_value(path, list.data(), list.size(), PathCodec{}).error() == LoadError::wrong_type);
}

TEST_CASE("a raw file depends on the size of the elements, and not on that of their list") {
    const stable_list::RawCodec raw;
    const Bytes file = save_value(lived_in(), raw);
    CHECK(file == save_value(lived_in<Uncached>(), raw));
    StableList<int> wider;
    CHECK(load_value(wider, file.data(), file.size(), raw).error() == LoadError::wrong_type);
}

TEST_CASE("a version 1 file with a list of each plain type and a side table opens whole") {
    const auto handle = Handle<int>::from_parts(2, 70'000);
    const std::tuple values{true,
                            '\xE9',
                            std::int8_t{-8},
                            std::uint8_t{8},
                            std::int16_t{-16},
                            std::uint16_t{16},
                            -32L,
                            std::size_t{32},
                            0.5F,
                            0.25,
                            Side::enemy,
                            handle,
                            std::string("text")};
    stable_list::HandleMap<Handle<int>, int> table(5);
    put(table, handle, 42);
    Bytes bytes;
    Writer out(bytes);
    std::apply([&](const auto&... value) { (save_one(out, value), ...); }, values);
    save_snapshot(table, out);
    const Bytes file = golden_bytes("v1_plain.snapshot");
    CHECK(bytes == file);

    Reader in(file.data(), file.size());
    std::apply([&](const auto&... value) { (expect_one(in, value), ...); }, values);
    table = {};
    REQUIRE(load_snapshot(table, in));
    CHECK(*table.get(handle) == 42);
}
