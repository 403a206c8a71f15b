#include "support/testing.hpp"

#include "support/fragile.hpp"

TEST_CASE_TEMPLATE("a detached element comes back with its handle and place", Options, EVERY_KIND) {
    auto list = letters<Options>("ABC");
    const auto b = named(list, 'B');
    const char* const address = list.get(b);
    CHECK(list.detach(b));
    CHECK_FALSE(list.detach(b));
    CHECK(list.push_back('D').index() == 3);
    CHECK(spelled(list) == "ACD");
    CHECK(list.move_before(b, named(list, 'C')));
    CHECK(spelled(list) == "ABCD");
    CHECK(list.attached(b));
    CHECK(list.get(b) == address);
}

TEST_CASE_TEMPLATE("look-ups and copies see a detached element", Options, EVERY_KIND) {
    auto list = letters<Options>("ABC");
    const auto b = named(list, 'B');
    list.detach(b);
    CHECK(list.size() == 2);
    CHECK(list.available() == room - 3);
    CHECK(list.at(b) == 'B');
    CHECK(named(list, 'B') == b);
    CHECK(list.handle_of(list[b]) == b);
    CHECK(*list.find(b) == 'B');
    CHECK_ASSERTS("is detached", std::next(list.find(b)));
    CHECK_ASSERTS("erased or detached", list.next(b));
    CHECK_ASSERTS("erased or detached", list.prev(b));

    auto copy = list;
    CHECK(identical(copy, list));
    CHECK_FALSE(copy.attached(b));
    copy[b] = 'x';
    CHECK(copy == list);
    CHECK_FALSE(identical(copy, list));
    CHECK(copy.take(b) == 'x');
    CHECK(spelled(copy) == "AC");
}

TEST_CASE_TEMPLATE("as an anchor, a detached element is stale", Options, EVERY_KIND) {
    auto list = letters<Options>("AB");
    const auto a = named(list, 'A');
    const auto b = named(list, 'B');
    list.detach(b);
    CHECK_FALSE((list.move_before(a, b) || list.move_after(a, b) || list.move_after(b, b)));
    CHECK_FALSE((list.swap_order(a, b) || list.swap_order(b, a) || list.reposition(b)));
    CHECK_THROWS_AS(list.insert_after(b, 'x'), std::out_of_range);
    CHECK_THROWS_AS(list.insert(list.find(b), 'x'), std::out_of_range);
    CHECK_THROWS_AS(list.splice(list.find(b), list, list.begin()), std::out_of_range);
    CHECK(spelled(list) == "A");
}

TEST_CASE_TEMPLATE("clear and the destructor destroy detached elements", Options, EVERY_KIND) {
    {
        StableList<Fragile, Options> list(room, {1, 2});
        const auto hidden = list.front_handle();
        list.detach(hidden);
        list.clear();
        CHECK(Fragile::alive == 0);
        CHECK_FALSE(list.contains(hidden));
        list.detach(list.push_back(3));
    }
    CHECK(Fragile::alive == 0);
}
