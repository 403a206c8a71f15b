// Promise 11.
#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/test_allocator.hpp"

#include <stable_list/pmr.hpp>

#include <array>
#if __has_include(<memory_resource>)
#include <memory_resource>
#endif

namespace {
template <class Options, class Propagates = std::false_type>
using Numbers = StableList<int, Options, TestAllocator<int, Propagates>>;

template <class List>
List sample(Arena& arena) {
    List list(room, {1, 2, 3}, arena);
    list.pop_front();
    return list;
}

template <class List>
void expect_propagation(bool propagates) {
    Arena ours;
    Arena theirs;
    List source = sample<List>(theirs);
    List list(room, {9}, ours);
    SUBCASE("copy assignment") {
        list = source;
    }
    SUBCASE("move assignment") {
        list = std::move(source);
        CHECK(source.empty());
    }
    SUBCASE("swap") {
        list.swap(source);
        CHECK(source.front() == 9);
        CHECK(source.get_allocator().arena == (propagates ? &ours : &theirs));
    }
    CHECK(list.get_allocator().arena == (propagates ? &theirs : &ours));
    CHECK(identical(list, sample<List>(ours)));
}
} // namespace

static_assert(!std::is_nothrow_move_assignable_v<Numbers<Default>>);
static_assert(std::is_nothrow_move_assignable_v<Numbers<Default, std::true_type>>);
static_assert(std::is_nothrow_move_constructible_v<Numbers<Default>>);

TEST_CASE_TEMPLATE("an allocator stays unless it propagates", Options, Default, Inlined, Growing) {
    SUBCASE("staying") {
        expect_propagation<Numbers<Options>>(false);
    }
    SUBCASE("propagating") {
        expect_propagation<Numbers<Options, std::true_type>>(true);
    }
}

TEST_CASE_TEMPLATE("lists in one arena assign and swap without allocating", Propagates,
                   std::false_type, std::true_type) {
    using List = Numbers<Default, Propagates>;
    Arena arena;
    List source = sample<List>(arena);
    List list(room, {9}, arena);
    const int* const address = &source.front();
    CHECK_FALSE(Fuse::blows(0, [&] {
        list.swap(source);
        source = list;
        source = std::move(list);
    }));
    CHECK(&source.front() == address);
}

TEST_CASE_TEMPLATE("a move hands memory over only to an equal allocator", Options, Default,
                   Growing) {
    Arena first;
    Arena second;
    auto source = sample<Numbers<Options>>(first);
    const int* const address = &source.front();
    Numbers<Options> same(std::move(source), first);
    CHECK(&same.front() == address);

    const Numbers<Options> copy(same, second);
    const Numbers<Options> other(std::move(same), second);
    CHECK(identical(other, copy));
    CHECK(first.blocks.empty());
}

TEST_CASE("every element goes through the allocator's construct and destroy") {
    struct Point {
        int x, y;
    };
    Arena arena;
    {
        StableList<Point, Default, TestAllocator<Point>> list(4, arena);
        list.push_back({1, 2});
        list.emplace_back(3, 4);
        list.push_back_with([](auto) { return Point{5, 6}; });
        CHECK(arena.constructed == 3);
        list.reserve(8);
        CHECK(list.back().y == 6);
    }
    CHECK(arena.constructed == 6);
    CHECK(arena.destroyed == 6);
}

TEST_CASE_TEMPLATE("a failed allocation leaves the list as it was", Options, Default, Growing) {
    at_every_throw_point([](int length) {
        Arena arena;
        Numbers<Options> list(room, arena);
        while (list.available() != 0) {
            list.push_front(static_cast<int>(list.size()));
        }
        const auto before = list;
        const int* const address = &list.front();
        const bool blew = Fuse::blows(
            length, [&] { list.full() ? list.reserve(2 * room) : void(list.push_back(0)); });
        CHECK(list.validate());
        CHECK((!blew ||
               (identical(list, before) && list.capacity() == room && &list.front() == address)));
        return blew;
    });
}

TEST_CASE_TEMPLATE("a failed swap of unequal allocators loses nothing", Options, Default, Growing) {
    at_every_throw_point([](int length) {
        Arena first;
        Arena second;
        Numbers<Options> a(2, {1}, first);
        Numbers<Options> b(3, {2}, second);
        const bool blew = Fuse::blows(length, [&] { a.swap(b); });
        REQUIRE((a.size() == 1 && b.size() == 1));
        CHECK(a.front() == (blew ? 1 : 2));
        CHECK(b.front() == (blew ? 2 : 1));
        return blew;
    });
}

#if __has_include(<memory_resource>)
TEST_CASE_TEMPLATE("a list of pmr strings lives wholly in one arena", Options, Default, Inlined,
                   Growing) {
    std::vector<std::byte> buffer(1 << 16);
    std::pmr::monotonic_buffer_resource arena(buffer.data(), buffer.size(),
                                              std::pmr::null_memory_resource());
    const std::pmr::string outsider(100, 'x');
    stable_list::pmr::StableList<std::pmr::string, Options> list(&arena);
    list.reserve(2);
    list.emplace_back(100U, 'a');
    list.push_back(outsider);
    list.reserve(room);
    list.push_back_with([&](auto) { return std::pmr::string(outsider); });
    for (const std::pmr::string& text : list) {
        CHECK(static_cast<const void*>(&text[0]) >= buffer.data());
        CHECK(static_cast<const void*>(&text[0]) < buffer.data() + buffer.size());
    }
    CHECK(heap_use_of([&] { list.push_back(list.front()); }).calls == 0);
    CHECK(decltype(list)(list).get_allocator().resource() == std::pmr::get_default_resource());
}

TEST_CASE_TEMPLATE("an arena's odd addresses still give aligned elements", Options, Default,
                   Growing) {
    struct alignas(128) Aligned {
        int id;
    };
    std::pmr::monotonic_buffer_resource arena;
    static_cast<void>(arena.allocate(3, 1));
    stable_list::pmr::StableList<Aligned, Options> list(3, &arena);
    CHECK(reinterpret_cast<std::uintptr_t>(list.get(list.emplace_back(1))) % 128 == 0);
}

TEST_CASE("an arena reaches nested lists and a side table's values") {
    using Inner = stable_list::pmr::StableList<int>;
    std::pmr::monotonic_buffer_resource arena;
    stable_list::pmr::StableList<Inner> lists(1, &arena);
    const auto handle = lists.emplace_back(4U);
    CHECK(lists[handle].get_allocator().resource() == &arena);

    stable_list::pmr::HandleMap<Handle<Inner>, std::pmr::string> names(1, &arena);
    put(names, handle, "a name");
    CHECK(names.get(handle)->get_allocator().resource() == &arena);
}
#endif
