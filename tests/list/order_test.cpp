#include "support/testing.hpp"

TEST_CASE_TEMPLATE("each add lands where its name says", Options, EVERY_KIND) {
    auto list = letters<Options>("");
    const char lvalue = '*';
    const auto m = list.push_back('m');
    list.push_front('b');
    list.emplace_front('a');
    list.emplace_back('y');
    CHECK(list.try_push_back('z'));
    list.insert_before(m, 'k');
    list.emplace_before(m, 'l');
    list.insert_after(m, 'o');
    list.emplace_after(m, 'n');
    CHECK(spelled(list) == "abklmnoyz");

    list.push_front(lvalue);
    list.insert_before(m, lvalue);
    list.insert_after(m, lvalue);
    CHECK(list.try_push_back(lvalue));
    CHECK(spelled(list) == "*abkl*m*noyz*");
    list.pop_front();
    list.pop_back();
    CHECK(list.front() == 'a');
    CHECK(list.back() == 'z');
    CHECK(list.size() == 11);
}

TEST_CASE_TEMPLATE("a move to where it already is changes nothing", Options, EVERY_KIND) {
    auto list = letters<Options>("12345");
    const auto three = named(list, '3');
    CHECK(list.move_to_back(list.back_handle()));
    CHECK(list.move_to_front(list.front_handle()));
    CHECK(list.move_before(three, three));
    CHECK(list.move_after(three, three));
    CHECK(list.move_before(three, named(list, '4')));
    CHECK(list.move_after(three, named(list, '2')));
    CHECK(list.swap_order(three, three));
    CHECK(spelled(list) == "12345");
}

TEST_CASE_TEMPLATE("moves reorder, and refuse stale handles", Options, EVERY_KIND) {
    auto list = letters<Options>("ABCx");
    const auto b = named(list, 'B');
    const auto gone = named(list, 'x');
    list.erase(gone);
    CHECK(list.move_to_back(b));
    CHECK(spelled(list) == "ACB");
    CHECK(list.move_to_front(b));
    CHECK(spelled(list) == "BAC");
    CHECK(list.move_after(b, named(list, 'C')));
    CHECK(spelled(list) == "ACB");
    CHECK(list.move_before(b, named(list, 'C')));

    CHECK_FALSE((list.move_to_back(gone) || list.move_to_front(gone)));
    CHECK_FALSE((list.move_before(b, gone) || list.move_before(gone, b)));
    CHECK_FALSE((list.move_after(b, gone) || list.move_after(gone, b)));
    CHECK_FALSE((list.swap_order(b, gone) || list.swap_order(gone, b)));
    CHECK(spelled(list) == "ABC");
}

TEST_CASE_TEMPLATE("any two elements swap places, either way round", Options, EVERY_KIND) {
    for (std::size_t a = 0; a < 4; ++a) {
        for (std::size_t b = 0; b < 4; ++b) {
            std::string expected = "ABCD";
            auto list = letters<Options>(expected);
            std::swap(expected[a], expected[b]);
            CHECK(list.swap_order(list.handle_at_slot(a), list.handle_at_slot(b)));
            CHECK(spelled(list) == expected);
        }
    }
}

TEST_CASE_TEMPLATE("next and prev lead through the list to null", Options, EVERY_KIND) {
    const auto list = letters<Options>("abc");
    std::string seen;
    for (auto handle = list.front_handle(); handle; handle = list.next(handle)) {
        seen += list[handle];
    }
    for (auto handle = list.back_handle(); handle; handle = list.prev(handle)) {
        seen += list.at(handle);
    }
    CHECK(seen == "abccba");
    CHECK_FALSE(list.next({}));
    CHECK_FALSE(letters<Options>("").front_handle());
}

TEST_CASE_TEMPLATE("walks go in their order, and stop when told", Options, EVERY_KIND) {
    auto list = letters<Options>("abxc");
    list.erase(named(list, 'x'));
    list.move_to_front(named(list, 'c'));
    std::string seen;
    const auto note = [&](char c) { seen += c; };
    const auto note_until_a = [&](auto handle, char c) {
        seen += list[handle];
        return c == 'a' ? Walk::stop : Walk::proceed;
    };
    const auto walk_every_way = [&](auto& walked, const auto& visit) {
        seen.clear();
        walked.for_each(visit);
        seen += ' ';
        walked.for_each_reverse(visit);
        seen += ' ';
        walked.for_each_unordered(visit);
        return seen;
    };
    CHECK(walk_every_way(list, note) == "cab bac abc");
    CHECK(walk_every_way(std::as_const(list), note) == "cab bac abc");
    CHECK(walk_every_way(list, note_until_a) == "ca ba a");
    CHECK(walk_every_way(std::as_const(list), note_until_a) == "ca ba a");
}

TEST_CASE("a full 8-bit list keeps its order when the cache runs out of positions") {
    for (int replaced = 1; replaced < 6; ++replaced) {
        StableList<int, Tiny> list(StableList<int, Tiny>::max_size());
        while (!list.full()) {
            list.push_back(0);
        }
        for (int round = 1; round <= replaced; ++round) {
            list.pop_front();
            list.push_back(round);
        }
        list.pop_back();
        CHECK(list.validate());
        CHECK(std::distance(list.begin(), list.end()) == 253);
    }
}
