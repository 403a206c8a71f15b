#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/snapshots.hpp"

#include <array>
#include <memory>
#include <mutex>

namespace {

struct Point {
    Point(float across, float down) : x(across), y(down) {}
    float x;
    float y;
};

struct Locked {
    std::mutex mutex;
    int value;
};

struct LockedCodec {
    void write(Writer& out, const Locked& locked) const { out.write(locked.value); }
    Locked read(Reader& in) const { return {{}, in.read<int>()}; }
};

template <std::uint32_t Version>
struct CountingCodec {
    static constexpr const char* tag = "Letter";
    static constexpr std::uint32_t version = Version;

    void write(Writer& out, char letter) const { out.write(letter); }
    char read(Reader& in) {
        versions_seen.push_back(in.version());
        return in.read<char>();
    }

    std::vector<std::uint32_t> versions_seen;
};

} // namespace

TEST_CASE_TEMPLATE("a loaded list is identical, whatever its storage", Options, EVERY_KIND) {
    auto saved = lived_in<Options>();
    auto loaded = letters<Options>("something else");
    CHECK(save_snapshot(saved) == save_snapshot(lived_in()));
    REQUIRE(load(loaded, save_snapshot(saved)));
    CHECK(identical(loaded, saved));
    CHECK(spelled(loaded) == "eb");
    CHECK(loaded.available() == saved.available());
    for (const char letter : {'1', '2', '3'}) {
        CHECK(loaded.push_back(letter) == saved.push_back(letter));
    }
    CHECK(loaded.move_to_front(named(saved, 'd')));
    CHECK(spelled(loaded) == "deb123");

    REQUIRE(load(loaded, save_snapshot(StableList<char, Options>())));
    CHECK(spelled(loaded).empty());
    CHECK(loaded.capacity() == room);
}

TEST_CASE("erased handles stay stale and worn-out slots stay retired") {
    StableList<int, Tiny> list(2);
    Handle<int, Tiny> erased;
    for (int round = 0; round < 256; ++round) {
        list.erase(erased = list.push_back(round));
    }
    StableList<int, Tiny> loaded;
    REQUIRE(load(loaded, save_snapshot(list)));
    CHECK(loaded.available() == 1);
    CHECK(loaded.push_back(0) == Handle<int, Tiny>::from_parts(1, 2));
    CHECK_FALSE(loaded.contains(erased));
}

TEST_CASE("a fixed list keeps its capacity, and any other takes the saved one") {
    const Bytes bytes = save_snapshot(lived_in());
    StableList<char> exact(5);
    StableList<char> none;
    StableList<char, Growing> growing(1);
    REQUIRE((load(exact, bytes) && load(none, bytes) && load(growing, bytes)));
    CHECK(exact.capacity() == 5);
    CHECK(none.capacity() == room);
    CHECK(growing.capacity() == room);

    StableList<char> cramped(4, {'z'});
    const LoadResult result = load(cramped, bytes);
    CHECK(result.error() == LoadError::too_small);
    CHECK(result.required_capacity() == 5);
    CHECK(spelled(cramped) == "z");
}

TEST_CASE("the saved capacity is taken only up to a limit, shared by all that one reader loads") {
    Bytes bytes;
    Writer out(bytes);
    save_snapshot(lived_in(), out);
    save_snapshot(lived_in(), out);
    for (const std::size_t limit : {2 * room - 1, 2 * room}) {
        Reader in(bytes.data(), bytes.size(), {limit});
        std::array<StableList<char>, 2> lists;
        CHECK(load_snapshot(lists[0], in));
        CHECK(load_snapshot(lists[1], in).error() ==
              (limit == 2 * room ? LoadError::none : LoadError::over_limit));
    }
    Reader in(bytes.data(), bytes.size(), {room});
    StableList<char, Growing> growing(room);
    StableList<char> fixed;
    CHECK((load_snapshot(growing, in) && load_snapshot(fixed, in))); // the first had its own
}

TEST_CASE("one file holds lists, side tables and loose values") {
    const auto list = lived_in();
    using Names = stable_list::HandleMap<Handle<char>, std::string>;
    Names names(room);
    put(names, named(list, 'e'), "Eve");
    put(names, named(list, 'b'), "Bob");
    Bytes bytes;
    Writer out(bytes);
    out.write(std::uint64_t{0xFEEDFACECAFEBEEF});
    save_snapshot(list, out);
    save_snapshot(names, out);
    out.write(named(list, 'b'));

    Reader in(bytes.data(), bytes.size());
    StableList<char> loaded;
    Names loaded_names;
    CHECK(in.read<std::uint64_t>() == 0xFEEDFACECAFEBEEF);
    REQUIRE((load_snapshot(loaded, in) && load_snapshot(loaded_names, in)));
    const auto player = in.read<Handle<char>>();
    CHECK((in && in.remaining() == 0));
    CHECK(loaded.at(player) == 'b');
    CHECK(loaded_names.size() == 2);
    CHECK(loaded_names.capacity() == room);
    CHECK(*loaded_names.get(player) == "Bob");
    CHECK(*loaded_names.get(loaded.front_handle()) == "Eve");

    Names cramped(4);
    CHECK((load(cramped, save_snapshot(names)) && cramped.capacity() == room));
}

TEST_CASE("a codec may keep state, and is told the version that wrote the snapshot") {
    const Bytes bytes = save_snapshot(lived_in(), CountingCodec<7>{});
    CountingCodec<9> codec;
    StableList<char> loaded;
    REQUIRE(load_snapshot(loaded, bytes.data(), bytes.size(), codec));
    CHECK(codec.versions_seen == std::vector<std::uint32_t>{7, 7, 7});
}

TEST_CASE("a codec can nest a list") {
    const auto tree = nested_folders(5, 3);
    StableList<Folder> loaded;
    REQUIRE(load(loaded, save_snapshot(tree, FolderCodec{}), FolderCodec{}));
    CHECK(identical(loaded, tree));
    CHECK(loaded.front().children.capacity() == 3);
}

TEST_CASE("values need no default constructor, and with a codec need not move") {
    StableList<Point> points(4, {{1, 2}, {3, 4}});
    StableList<Point> loaded_points;
    REQUIRE(load(loaded_points, save_snapshot(points, stable_list::RawCodec{}),
                 stable_list::RawCodec{}));
    CHECK(loaded_points.back().x == 3);
    CHECK(loaded_points.back().y == 4);

    StableList<Locked> locks(2);
    const auto handle = locks.push_back_with([](auto) { return Locked{{}, 7}; });
    StableList<Locked> loaded_locks;
    REQUIRE(load(loaded_locks, save_snapshot(locks, LockedCodec{}), LockedCodec{}));
    CHECK(loaded_locks.at(handle).value == 7);
}

TEST_CASE("a second save into the same buffer reuses its memory") {
    const auto list = lived_in();
    Bytes bytes = save_snapshot(list);
    const Bytes first = bytes;
    const std::byte* const memory = bytes.data();
    bytes.clear();
    Writer out(bytes);
    save_snapshot(list, out);
    CHECK(bytes == first);
    CHECK(bytes.data() == memory);
}

TEST_CASE("a list can be saved from inside a walk or an add, but not loaded inside a walk") {
    auto list = lived_in();
    Bytes bytes;
    Handle<char> pending;
    list.for_each([&](char& /*letter*/) {
        list.insert_after(list.front_handle(), '+');
        pending = list.push_back_with([&](Handle<char> /*added*/) {
            bytes = save_snapshot(list);
            return '!';
        });
        return Walk::stop;
    });
    REQUIRE(load(list, bytes));
    CHECK(spelled(list) == "e+b");
    CHECK(list.push_back('?') ==
          Handle<char>::from_parts(pending.index(), pending.generation() + 1));
}

TEST_CASE("export_layout and restore are enough to write another format") {
    const auto list = lived_in();
    const stable_list::Layout<Handle<char>> layout = export_layout(list);
    CHECK(layout.generations == std::vector<std::uint32_t>{1, 1, 1, 1, 2});
    CHECK(layout.order == std::vector<std::uint32_t>{4, 1});
    CHECK(layout.detached == std::vector<std::uint32_t>{3});
    CHECK(layout.free_stack == std::vector<std::uint32_t>{2, 0});

    StableList<char> copy;
    std::string asked;
    REQUIRE(
        restore(copy, layout, [&](Handle<char> handle) { return (asked += list[handle]).back(); }));
    CHECK(asked == "ebd");
    CHECK(identical(copy, list));

    int calls = 0;
    const LoadResult result = restore(copy, layout, [&](Handle<char>, LoadResult& outcome) {
        outcome = {LoadError::bad_value, "no"};
        return static_cast<char>(++calls);
    });
    CHECK(result.message() == "no");
    CHECK(calls == 1);
    CHECK(identical(copy, list));
}

TEST_CASE_TEMPLATE("a ring of copies rewinds and replays with no allocation", Options, EVERY_KIND) {
    using List = StableList<int, Options>;
    const auto play = [](List& list, int frame) {
        list.push_back(frame);
        list.for_each([&](auto handle, int& value) {
            value += frame;
            value % 5 == 0 ? list.erase(handle) : value % 3 == 0 && list.move_to_front(handle);
        });
    };
    List world(room);
    List unbroken(room);
    std::vector<List> ring(8, world);
    bool always_identical = true;
    const HeapUse use = heap_use_of([&] {
        for (int frame = 0; frame < 60; ++frame) {
            ring[static_cast<std::size_t>(frame) % 8] = world;
            play(unbroken, frame);
            play(world, -frame); // a wrong guess at the input
            const int first = frame < 7 ? 0 : frame - 7;
            world = ring[static_cast<std::size_t>(first) % 8];
            for (int replayed = first; replayed <= frame; ++replayed) {
                play(world, replayed);
            }
            always_identical = always_identical && identical(world, unbroken);
        }
    });
    CHECK(always_identical);
    CHECK(use.calls == 0);
    CHECK(world.size() > 2);
}
