// try_emplace_as: adding under a handle that a server chose.
#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/snapshots.hpp"

#include <algorithm>
#include <numeric>
#include <random>

TEST_CASE_TEMPLATE("an element takes exactly the chosen handle, at the back", Options,
                   EVERY_STORAGE, Uncached) {
    using Chosen = Handle<char, Options>;
    auto list = letters<Options>("a");
    const auto beyond = Chosen::from_parts(9, 7);
    const auto add_both = [&] {
        CHECK(list.try_emplace_as(beyond, 'b') == beyond);
        CHECK(list.try_emplace_as(Chosen::from_parts(4, 1), 'c')); // which it passed over
    };
    CHECK(heap_use_of(add_both).calls == 0);
    CHECK(spelled(list) == "abc");
    CHECK(list.available() == room - 3);

    StableList<char> loaded;
    REQUIRE(load(loaded, save_snapshot(list)).message() == "");
    CHECK(loaded.at(beyond) == 'b');
    CHECK(loaded.push_back('d') == list.push_back('d'));
}

TEST_CASE_TEMPLATE("a handle that cannot be had gives null, and changes nothing", Options,
                   EVERY_STORAGE, Uncached) {
    using Chosen = Handle<char, Options>;
    auto list = lived_in<Options>();
    const auto gone = list.try_emplace_as(Chosen::from_parts(0, 5), 'z');
    REQUIRE(list.erase(gone));
    const auto before = list;
    for (const Chosen refused :
         {Chosen{}, Chosen::from_parts(2, 0), Chosen::from_parts(room, 1), Chosen::from_bits(~0ULL),
          Chosen::from_parts(1, 9), Chosen::from_parts(3, 9), Chosen::from_parts(0, 4)}) {
        CHECK_FALSE(list.try_emplace_as(refused, 'x'));
    }
    CHECK(identical(list, before));
    CHECK(list.capacity() == room);
    CHECK(list.try_emplace_as(gone, 'y') == gone); // it has come back into view
}

TEST_CASE("a refusal leaves the arguments untouched") {
    StableList<std::string> list(1, {"taken"});
    std::string name = "precious";
    CHECK_FALSE(list.try_emplace_as(list.front_handle(), std::move(name)));
    CHECK(name == "precious");
}

TEST_CASE("a retired slot is refused, and a wrapping one takes any generation") {
    const auto last = Handle<char, Tiny>::from_parts(1, 255);
    auto retiring = letters<Tiny>("");
    CHECK(retiring.erase(retiring.try_emplace_as(last, 'a')));
    CHECK_FALSE(retiring.try_emplace_as(last, 'a'));

    auto wrapping = letters<Wrapping<Tiny>>("");
    CHECK(wrapping.erase(wrapping.try_emplace_as(last, 'a')));
    CHECK(wrapping.try_emplace_as(Handle<char, Tiny>::from_parts(1, 1), 'a').generation() == 1);
}

TEST_CASE("a client that follows in any order ends with the server's handles") {
    std::mt19937 random(1);
    StableList<int> server(500);
    StableList<int> client(500);
    for (int round = 0; round < 20; ++round) {
        server.remove_if([&](int) { return random() % 3 == 0; });
        server.resize(400 + random() % 100, round);
        client.remove_if([&](auto handle, int) { return !server.contains(handle); });
        client.sort(); // which borrows the room where the free stack's hints are
        auto spawned = handles_in(server);
        std::shuffle(spawned.begin(), spawned.end(), random);
        for (const auto handle : spawned) {
            REQUIRE((client.contains(handle) ||
                     client.try_emplace_as(handle, static_cast<int>(random() % 1000))));
        }
        REQUIRE((client.validate() && client.size() == server.size()));
    }
}

TEST_CASE("a handle with junk in its spare bits cannot be chosen") {
    using List = StableList<char, Widths<std::uint8_t, std::uint16_t>>;
    List list(4);
    CHECK_FALSE(list.try_emplace_as(List::handle_type::from_bits(0x01'0001'02), 'a'));
    CHECK(list.try_emplace_as(List::handle_type::from_bits(0x00'0001'02), 'a'));
}
