// Promise 8: a for_each callback may edit the list.
#include "support/testing.hpp"

namespace {
/// Walks ABCDE, runs `edit` while visiting B, and returns "visited > final order".
template <class Options, class Edit>
std::string editing_at_b(Edit edit) {
    auto list = letters<Options>("ABCDE");
    std::string seen;
    list.for_each([&](char c) {
        seen += c;
        if (c == 'B') {
            edit(list, [&](char wanted) { return named(list, wanted); });
            CHECK(list.validate());
        }
    });
    return seen + " > " + spelled(list);
}
} // namespace

TEST_CASE_TEMPLATE("each survivor of an erase is visited once", Options, EVERY_KIND) {
    const auto erasing = [](const std::string& victims) {
        return editing_at_b<Options>([&](auto& list, auto at) {
            for (const char victim : victims) {
                list.erase(at(victim));
            }
        });
    };
    CHECK(erasing("B") == "ABCDE > ACDE");
    CHECK(erasing("C") == "ABDE > ABDE");
    CHECK(erasing("BC") == "ABDE > ADE");
    CHECK(erasing("CB") == "ABDE > ADE");
    CHECK(erasing("EDC") == "AB > AB");
}

TEST_CASE_TEMPLATE("added elements wait for the next walk", Options, EVERY_KIND) {
    CHECK(editing_at_b<Options>([](auto& list, auto at) {
              list.push_back('1');
              list.push_front('2');
              list.insert_after(at('B'), '3');
              list.insert_after(at('C'), '4');
              list.insert_after(at('4'), '5');
              list.erase(at('E'));
              list.insert_before(at('D'), '6'); // in E's slot
          }) == "ABCD > 2AB3C456D1");
}

TEST_CASE_TEMPLATE("a moved element is visited once", Options, EVERY_KIND) {
    const auto walk = [](auto edit) { return editing_at_b<Options>(edit); };
    CHECK(walk([](auto& list, auto at) { list.move_to_back(at('B')); }) == "ABCDE > ACDEB");
    CHECK(walk([](auto& list, auto at) { list.move_after(at('A'), at('C')); }) == "ABCDE > BCADE");
    CHECK(walk([](auto& list, auto at) { list.move_after(at('C'), at('D')); }) == "ABDCE > ABDCE");
    CHECK(walk([](auto& list, auto at) { list.swap_order(at('C'), at('D')); }) == "ABDCE > ABDCE");
    CHECK(walk([](auto& list, auto at) { list.move_to_back(at('E')); }) == "ABCDE > ABCDE");
}

TEST_CASE_TEMPLATE("clear ends the walk", Options, EVERY_KIND) {
    CHECK(editing_at_b<Options>([](auto& list, auto) {
              list.clear();
              list.push_back('x');
              list.push_back('y');
              list.push_back('z');
          }) == "AB > xyz");
}

TEST_CASE_TEMPLATE("a nested walk sees what the outer one skips", Options, EVERY_KIND) {
    std::string inner;
    CHECK(editing_at_b<Options>([&](auto& list, auto at) {
              list.insert_after(at('C'), 'x');
              list.for_each_reverse([&](char c) {
                  inner += c;
                  if (c == 'E') {
                      list.insert_after(at('x'), 'y');
                  }
              });
              list.for_each([&](char c) { inner += c; });
          }) == "ABCDE > ABCxyDE");
    CHECK(inner == "EDxCBAABCxyDE");
}

TEST_CASE_TEMPLATE("a copy made during a walk knows nothing of it", Options, EVERY_KIND) {
    std::string seen;
    editing_at_b<Options>([&](auto& list, auto at) {
        list.insert_after(at('C'), 'x');
        auto copy = list;
        copy.for_each([&](char c) { seen += c; });
    });
    CHECK(seen == "ABCxDE");
}

TEST_CASE_TEMPLATE("an unordered walk may erase", Options, EVERY_KIND) {
    auto list = letters<Options>("abcd");
    std::string seen;
    list.for_each_unordered([&](auto handle, char c) {
        seen += c;
        list.erase(list.next(handle));
        list.erase(handle);
    });
    CHECK(seen == "ac");
    CHECK(list.empty());
}

TEST_CASE_TEMPLATE("an unordered walk of a full list stops when told", Options, EVERY_KIND) {
    auto list = letters<Options>(std::string(room, 'a'));
    int visits = 0;
    list.for_each_unordered([&](char) { return ++visits == 3 ? Walk::stop : Walk::proceed; });
    CHECK(visits == 3);
}

TEST_CASE("nesting deeper than the index can count is an error, not a wrong walk") {
    auto list = letters<Tiny>("a");
    int depth = 0;
    const auto descend = [&](const auto& self) -> void {
        list.for_each([&](char) {
            ++depth;
            self(self);
        });
    };
    CHECK(mentions(message_of<std::length_error>([&] { descend(descend); }), "nested"));
    CHECK(depth == 255);
    CHECK(spelled(list) == "a");
}

TEST_CASE("remove_if does not count an element that its predicate erased") {
    auto list = letters("ab");
    CHECK(list.remove_if(
              [&](Handle<char> handle, char c) { return c == 'b' || list.erase(handle); }) == 1);
    CHECK(list.empty());
}

TEST_CASE_TEMPLATE("walks skip the right elements when their clock runs out", Options, Default,
                   Uncached) {
    auto list = letters<Options>("ABC");
    const auto run_the_clock_round = [&] {
        for (int time = 0; time < 66'000; ++time) {
            list.for_each([&](auto self, char) {
                list.erase(list.insert_after(self, '.'));
                return Walk::stop;
            });
        }
    };
    std::string outer;
    std::string inner;
    list.for_each([&](char c) {
        outer += c;
        if (c == 'A') {
            list.insert_before(named(list, 'C'), 'x');
            list.for_each([&](char d) {
                inner += d;
                if (d == 'A') {
                    list.insert_before(named(list, 'C'), 'y');
                    run_the_clock_round();
                }
            });
        }
    });
    CHECK(outer == "ABC");
    CHECK(inner == "ABxC");
    outer.clear();
    list.for_each([&](char c) { outer += c; });
    CHECK(outer == "ABxyC");
}

TEST_CASE(
    "an unordered walk skips what is erased, and can stop, where 64 slots in a row are live") {
    const auto visits = [](int erases_at, int stops_at) {
        StableList<int> list(130);
        while (!list.full()) {
            list.push_back(static_cast<int>(list.size()));
        }
        int count = 0;
        list.for_each_unordered([&](int number) {
            ++count;
            if (number == erases_at) {
                list.erase(list.handle_at_slot(static_cast<std::size_t>(number)));
                list.erase(list.handle_at_slot(static_cast<std::size_t>(number) + 1));
            }
            return number == stops_at ? Walk::stop : Walk::proceed;
        });
        return count;
    };
    CHECK(visits(-1, -1) == 130);
    for (const int slot : {0, 62, 63, 64, 128}) {
        CAPTURE(slot);
        CHECK(visits(slot, -1) == 129);
        CHECK(visits(-1, slot) == slot + 1);
    }
}

TEST_CASE("a const walk can stop early, with the cache fresh or patched") {
    auto list = letters("abcd");
    const auto up_to = [&](char last) {
        std::string seen;
        std::as_const(list).for_each([&](char c) {
            seen += c;
            return c == last ? Walk::stop : Walk::proceed;
        });
        return seen;
    };
    CHECK(up_to('c') + '/' + up_to('z') == "abc/abcd");
    list.erase(named(list, 'b'));
    CHECK(up_to('c') + '/' + up_to('z') == "ac/acd");
}
