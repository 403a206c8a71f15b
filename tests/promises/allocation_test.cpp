// Promise 4: no allocation after construction.
#include "support/testing.hpp"

#include "support/counting_new.hpp"

TEST_CASE("construction allocates once, or never with no capacity") {
    CHECK(heap_use_of([] { CHECK(StableList<int>(100).empty()); }).calls == 1);
    CHECK(heap_use_of([] { CHECK(StableList<int>().empty()); }).calls == 0);
}

TEST_CASE_TEMPLATE("edits, walks and same-size assignment allocate nothing", Options, EVERY_KIND) {
    auto list = letters<Options>("abcdefgh");
    auto backup = list;
    const auto play = [&] {
        for (int frame = 0; frame < 100; ++frame) {
            list.for_each([&](auto handle, char c) {
                list.insert_after(handle, c);
                list.erase(handle);
            });
            list.move_to_front(list.back_handle());
            list.swap_order(list.front_handle(), list.back_handle());
            list.erase(list.insert(list.begin(), 'x'));
            list.optimize();
            list.sort();
            list.reverse();
            list.sort_by_key([](char c) { return c; });
            list.erase(list.insert_sorted('c'));
            backup = list;
            list.clear();
            list.swap(backup);
        }
    };
    CHECK(heap_use_of(play).calls == 0);
    CHECK(list.size() == 8);
}

TEST_CASE_TEMPLATE("waiting elements, and sorts inside a walk, allocate nothing", Options,
                   EVERY_KIND) {
    auto list = letters<Options>("abcdefgh");
    auto backup = list;
    int visits = 0;
    const auto play = [&] {
        const auto frame = list.defer_destruction();
        list.for_each([&](auto handle, char c) {
            ++visits;
            list.erase(handle);
            list.push_back(c);
            list.sort();
            list.reverse();
            list.move_to_front(list.back_handle());
            backup = list;
        });
        list.remove('a');
        list.resize(2);
    };
    CHECK(heap_use_of(play).calls == 0);
    CHECK((visits == 8 && list.available() == room - 2));
}
