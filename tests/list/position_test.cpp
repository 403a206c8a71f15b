#include "support/testing.hpp"

#include <algorithm>
#include <random>

namespace {
template <class List>
void expect_right_positions(const List& list) {
    std::vector<typename List::handle_type> order; // by links, which leaves the cache as it is
    for (auto handle = list.front_handle(); handle; handle = list.next(handle)) {
        order.push_back(handle);
    }
    std::size_t wrong = 0;
    for (std::size_t position = 0; position < order.size(); ++position) {
        wrong += list.position_of(order[position]) != position;
        wrong += list.handle_at_position(position) != order[position];
        for (const std::size_t other : {position, position / 2, (position + 1) % order.size()}) {
            wrong += list.precedes(order[position], order[other]) != (position < other);
        }
    }
    CHECK(wrong == 0);
    CHECK_FALSE(list.handle_at_position(order.size()));
}
} // namespace

TEST_CASE_TEMPLATE("stale and detached elements have no position", Options, EVERY_KIND) {
    const auto list = lived_in<Options>();
    const auto hidden = named(list, 'd');
    CHECK(list.position_of(named(list, 'b')) == 1);
    CHECK(list.detached_count() == 1);
    for (const auto placeless : {hidden, Handle<char, Options>{}}) {
        CHECK_FALSE(list.position_of(placeless));
        CHECK_FALSE(list.precedes(placeless, list.back_handle()));
        CHECK_FALSE(list.precedes(list.front_handle(), placeless));
    }
    CHECK_FALSE(list.handle_at_position(static_cast<std::size_t>(-1)));
}

TEST_CASE_TEMPLATE("positions are right among holes and uncached slots", Options, Default, Uncached,
                   Growing) {
    std::mt19937 random(1);
    for (const unsigned window : {700U, 40U}) { // edits spread out, then crowded
        StableList<int, Options> list(720);
        list.resize(700);
        for (int round = 0; round < 24; ++round) {
            const std::size_t start =
                round % 2 == 0 ? 0 : list.size() - std::min<std::size_t>(window, list.size());
            for (int edit = 0; edit < 4; ++edit) {
                const auto any = [&] { return list.handle_at_position(start + random() % window); };
                list.erase(any());
                const auto added = list.push_back(0);
                if (round >= 6) {
                    list.move_before(added, any());
                }
            }
            expect_right_positions(list);
        }
    }
}

TEST_CASE_TEMPLATE("move_to_position puts it exactly there", Options, EVERY_KIND) {
    for (const bool detached : {false, true}) {
        for (std::size_t from = 0; from < 4; ++from) {
            for (std::size_t to = 0; to < 6; ++to) {
                std::string expected = "abcd";
                auto list = letters<Options>(expected);
                const auto moved = list.handle_at_position(from);
                expected.erase(from, 1).insert(std::min<std::size_t>(to, 3), 1, list[moved]);
                if (detached) {
                    list.detach(moved);
                }
                CHECK(list.move_to_position(moved, to));
                CHECK(spelled(list) == expected);
                CHECK_FALSE(list.move_to_position({}, to));
            }
        }
    }
}

TEST_CASE_TEMPLATE("handles() yields the handles in order", Options, EVERY_KIND) {
    const auto list = lived_in<Options>();
    const auto handles = list.handles();
    CHECK(std::vector(handles.begin(), handles.end()) == handles_in(list));
}

TEST_CASE_TEMPLATE("the ordered view gives random access in draw order", Options, Default, Inlined,
                   Growing) {
    auto list = letters<Options>("xbdfh");
    list.pop_front();
    list.insert_after(list.front_handle(), 'c');
    const auto view = list.ordered();
    CHECK(std::string(view.begin(), view.end()) == "bcdfh");
    CHECK(view.size() == 5);
    CHECK(view.handle(1) == named(list, 'c'));
    CHECK_FALSE(view.handle(5));
    const auto found = std::lower_bound(view.begin(), view.end(), 'e');
    CHECK(found - view.begin() == 3);
    CHECK(found.handle() == named(list, 'f'));
    CHECK(std::string{found[-1], *(1 + found), *(view.end() - 1)} == "dhh");
    CHECK((view.begin() < found && found <= found && view.end() > found && found >= found));
    auto it = found;
    CHECK((*it++ == 'f' && *it-- == 'h' && *--it == 'd'));
    view[0] = 'a';
    CHECK(list.front() == 'a');
    CHECK_ASSERTS("outside the view", view[5]);
    CHECK(StableList<char, Options>().ordered().empty());
}

TEST_CASE_TEMPLATE("the ordered view holds until the order changes", Options, Default, Inlined,
                   Growing) {
    using List = StableList<char, Options>;
    const auto survives = [](auto edit) {
        List list = lived_in<Options>();
        const auto view = list.ordered();
        const auto it = view.begin();
        edit(list);
        try {
            return *it == 'e';
        } catch (const BrokenPrecondition&) {
            CHECK_ASSERTS("ordered() again", view.size());
            return false;
        }
    };
    CHECK(survives([](List& list) { list.for_each([](char) {}); }));
    CHECK(survives([](List& list) { static_cast<void>(list.ordered()); }));
    CHECK(survives([](List& list) { list.erase(named(list, 'd')); }));
    CHECK(survives([](List& list) { list.move_to_back(list.back_handle()); }));
    CHECK(survives([](List& list) { list.sort(std::greater<>()); }));
    CHECK_FALSE(survives([](List& list) { list.sort(); }));
    CHECK_FALSE(survives([](List& list) { list.push_back('z'); }));
    CHECK_FALSE(survives([](List& list) { list.erase(list.push_back('z')); }));
    CHECK_FALSE(survives([](List& list) { list.move_to_front(list.back_handle()); }));
    CHECK_FALSE(survives([](List& list) { list = List(list); }));
    CHECK_FALSE(survives([](List& list) { list.clear(); }));
}

TEST_CASE("the ordered view holds after a sort that throws, and a failed add that grew the list") {
    StableList<char, Growing> list(3, {'c', 'a', 'b'});
    const auto view = list.ordered();
    int comparisons = 0;
    CHECK_THROWS_AS(list.sort([&](char a, char b) { return ++comparisons == 3 ? throw 1 : a < b; }),
                    int);
    CHECK_THROWS_AS(list.push_back_with([](auto) -> char { throw 1; }), int);
    CHECK(list.capacity() > 3);
    CHECK(std::string(view.begin(), view.end()) == "cab");
}

TEST_CASE("a position is found where the cache ends in holes") {
    StableList<int> list(400);
    while (!list.full()) {
        list.push_back(static_cast<int>(list.size()));
    }
    list.for_each([&](int) { // inside a walk, the holes are left for longer
        for (int erased = 0; erased < 60; ++erased) {
            list.pop_back();
        }
        CHECK(list[list.handle_at_position(300)] == 300);
        return Walk::stop;
    });
}
