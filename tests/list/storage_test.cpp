// What sets Inline and Paged apart. The other suites cover what they share with Preallocated.
#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/fragile.hpp"

#include <atomic>

static_assert(std::is_nothrow_move_constructible_v<StableList<std::string, Inlined>>);
static_assert(!std::is_nothrow_move_constructible_v<StableList<Fragile, Inlined>>);
static_assert(!std::is_nothrow_swappable_v<StableList<Fragile, Inlined>>);
static_assert(std::is_nothrow_move_assignable_v<StableList<Fragile, Growing>>);

TEST_CASE("an Inline list never touches the heap") {
    using List = StableList<int, Inlined>;
    int last = 0;
    const auto whole_life = [&] {
        List list;
        while (!list.full()) {
            list.push_front(static_cast<int>(list.size()));
        }
        List copy = list;
        List moved = std::move(list);
        moved.sort();
        swap(copy, moved);
        list = std::move(copy);
        list.reserve(room);
        last = list.back();
    };
    CHECK(heap_use_of(whole_life).calls == 0);
    CHECK(last == 63);
}

TEST_CASE("an Inline list has capacity N, and its elements inside it") {
    StableList<int, Inlined> list(2, {1});
    CHECK(list.capacity() == room);
    CHECK(list.max_size() == room);
    CHECK(static_cast<void*>(&list.front()) >= static_cast<void*>(&list));
    CHECK(static_cast<void*>(&list.front()) < static_cast<void*>(&list + 1));
    CHECK(mentions(message_of<std::length_error>([] { StableList<int, Inlined>{room + 1}; }),
                   "Inline<N>"));
}

TEST_CASE("moving an Inline list leaks nothing and keeps the source if T throws") {
    at_every_throw_point([](int length) {
        StableList<Fragile, Inlined> source(room, {1, 2, 3});
        const bool blew = Fuse::blows(length, [&] { const auto moved = std::move(source); });
        CHECK(source.size() == (blew ? 3 : 0));
        return blew;
    });
}

TEST_CASE("a Paged list grows geometrically, and nothing in it moves") {
    StableList<std::atomic<int>, Growing> list;
    std::vector<std::pair<Handle<std::atomic<int>>, const void*>> added;
    added.reserve(10'000);
    const auto fill = [&] {
        for (int i = 0; i < 10'000; ++i) {
            const auto handle = list.try_emplace_back(i);
            added.emplace_back(handle, list.get(handle));
        }
    };
    CHECK_FALSE(list.full());
    CHECK(heap_use_of(fill).calls <= 20);
    list.reserve(list.capacity() + 1);
    list.reserve(list.capacity() + 1);
    CHECK(list.validate());
    for (const auto& [handle, address] : added) {
        REQUIRE(list.get(handle) == address);
        REQUIRE(list[handle] == static_cast<int>(handle.index()));
        REQUIRE(list.handle_of(list[handle]) == handle);
    }
}

TEST_CASE("a Paged list may grow under a walk and under an iterator") {
    StableList<int, Growing> list(3, {1, 2, 3});
    auto it = list.begin();
    std::vector<int> seen;
    list.for_each([&](auto handle, int& value) {
        for (int i = 0; i < 100; ++i) {
            list.insert_after(handle, 0);
        }
        seen.push_back(value);
    });
    CHECK(seen == std::vector{1, 2, 3});
    CHECK(*std::next(it, 101) == 2);
    CHECK(list.validate());
}

TEST_CASE("an element can be copied into its own list just as it grows") {
    const std::string text(100, 'x');
    StableList<std::string, Growing> list(1, {text});
    while (list.size() < 200) {
        REQUIRE(list[list.push_back(list.back())] == text);
    }
    CHECK(list.front() == text);
}

TEST_CASE("a copy of a grown list is identical") {
    StableList<int, Growing> list(5);
    for (int i = 0; i < 333; ++i) {
        list.push_front(i);
    }
    CHECK(identical(list, StableList<int, Growing>(list)));
}

TEST_CASE("a Paged list is full only at max_size") {
    StableList<int, Widths<std::uint8_t, std::uint8_t, Growing>> list;
    while (list.try_push_back(0)) {
    }
    CHECK(list.size() == 254);
    CHECK(list.full());
    CHECK_THROWS_AS(list.push_back(0), std::length_error);
}

TEST_CASE("handle_of does not take the address past a chunk for the next chunk's first slot") {
    StableList<int, Growing> list;
    const int* const first = &list[list.push_back(0)];
    const std::size_t in_first_chunk = list.capacity();
    while (list.size() <= in_first_chunk) {
        list.push_back(0);
    }
    CHECK(list.handle_of(first[in_first_chunk - 1]));
    CHECK_FALSE(list.handle_of(first[in_first_chunk]));
}
