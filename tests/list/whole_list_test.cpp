#include "support/testing.hpp"

#include "support/fragile.hpp"

static_assert(std::is_nothrow_move_constructible_v<StableList<Fragile>>);
static_assert(std::is_nothrow_move_assignable_v<StableList<Fragile>>);
static_assert(std::is_nothrow_swappable_v<StableList<Fragile>>);

namespace {
template <class Options>
StableList<std::string, Options> with_history() {
    StableList<std::string, Options> list(room, {"a", "b", "c", "d"});
    list.erase(named(list, "c"));
    list.erase(named(list, "a"));
    list.move_to_front(named(list, "d"));
    return list;
}
} // namespace

TEST_CASE("one number in braces is a capacity, and builds no element") {
    const StableList<int> numbers{128};
    CHECK(numbers.capacity() == 128);
    CHECK(numbers.empty());
    const StableList<Fragile> list(8);
    CHECK(Fragile::alive == 0);
}

TEST_CASE_TEMPLATE("handles and history survive copy, move and swap", Options, EVERY_STORAGE,
                   Uncached) {
    using List = StableList<std::string, Options>;
    List source = with_history<Options>();
    List result(room / 2, {"old"});
    SUBCASE("copy construction") {
        List(source).swap(result);
    }
    SUBCASE("copy assignment") {
        result = source;
    }
    SUBCASE("move assignment") {
        result = std::move(source);
    }
    SUBCASE("swap") {
        swap(source, result);
        CHECK(source.front() == "old");
    }
    SUBCASE("assignment to itself") {
        result = source;
        List& alias = result;
        result = alias;
        result = std::move(alias);
        result.swap(alias);
    }
    List expected = with_history<Options>();
    CHECK(result.validate());
    CHECK(result.capacity() == room);
    CHECK(result == expected);
    CHECK(handles_in(result) == handles_in(expected));
    for (int i = 0; i < 3; ++i) {
        CHECK(result.emplace_back() == expected.emplace_back());
    }
}

TEST_CASE_TEMPLATE("a moved-from list is empty and reusable", Options, EVERY_STORAGE, Uncached) {
    for (const char* text : {"", "abc"}) {
        auto source = letters<Options>(text);
        const auto destination = std::move(source);
        CHECK(spelled(destination) == text);
        CHECK(spelled(source).empty());
        source.reserve(1);
        source.push_back('x');
        CHECK(spelled(source) == "x");
    }
}

TEST_CASE("reserve keeps handles, order and history, and never shrinks") {
    auto list = with_history<Default>();
    list.reserve(3 * room);
    list.reserve(1);
    CHECK(list.capacity() == 3 * room);
    CHECK(list.available() == 3 * room - 2);
    CHECK(identical(list, with_history<Default>()));
}

TEST_CASE_TEMPLATE("== sees values in order; identical sees handles too", Options, EVERY_STORAGE,
                   Uncached) {
    auto a = letters<Options>("xxyz");
    auto b = a;
    REQUIRE(identical(a, b));
    bool equal = true;
    SUBCASE("another value") {
        b.back() = '!';
        equal = false;
    }
    SUBCASE("another length") {
        b.pop_back();
        CHECK(b != a);
        equal = false;
    }
    SUBCASE("equal values in another order") {
        b.move_to_front(b.handle_at_slot(1));
    }
    SUBCASE("another generation") {
        b.push_back(*b.take(b.back_handle()));
    }
    SUBCASE("one more used slot") {
        b.erase(b.push_back('!'));
    }
    SUBCASE("another generation in a free slot") {
        a.erase(a.push_back('!'));
        b.erase(b.push_back('!'));
        b.erase(b.push_back('!'));
    }
    SUBCASE("another order deep in the free stack") {
        for (const std::size_t slot : {0U, 1U, 2U}) {
            a.erase(a.handle_at_slot(slot));
            b.erase(b.handle_at_slot(slot < 2 ? 1 - slot : slot));
        }
    }
    CHECK((a == b) == equal);
    CHECK((a != b) == !equal);
    CHECK_FALSE(identical(a, b));
    CHECK_FALSE(identical(b, a));
}
