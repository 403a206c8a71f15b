// Promise 8: the element that a callback is running on outlives that callback.
#include "support/mortals.hpp"

#include <stable_list/groups.hpp>

#include <memory>
#include <stdexcept>

namespace running_element {
namespace {

using List = StableList<Mortal>;
using Teams = stable_list::Groups<Handle<Mortal>, int>;
using Callback = std::function<void(Mortal&)>;

struct EditingWalk {
    std::string name;
    void (*run)(List&, const Callback&);
};

Teams one_team(const List& list) {
    Teams teams;
    for (const auto handle : list.handles()) {
        teams.set(list, handle, 0);
    }
    return teams;
}

const std::vector<EditingWalk>& walks_that_may_add() {
    static const std::vector<EditingWalk> walks = {
        {"for_each", [](List& list, const Callback& call) { list.for_each(call); }},
        {"Added::visit",
         [](List& list, const Callback& call) { list.for_each(call, stable_list::Added::visit); }},
        {"for_each_reverse", [](List& list, const Callback& call) { list.for_each_reverse(call); }},
        {"remove_if",
         [](List& list, const Callback& call) {
             list.remove_if([&](Mortal& mortal) { return call(mortal), false; });
         }},
        {"unique",
         [](List& list, const Callback& call) {
             list.unique([&](const Mortal&, const Mortal& next) {
                 return call(list[list.handle_of(next)]), false;
             });
         }},
        {"a group's for_each",
         [](List& list, const Callback& call) { one_team(list).for_each(list, 0, call); }},
    };
    return walks;
}

std::vector<EditingWalk> all_walks() {
    std::vector<EditingWalk> walks = walks_that_may_add();
    walks.push_back({"for_each_unordered",
                     [](List& list, const Callback& call) { list.for_each_unordered(call); }});
    return walks;
}

/// Runs `call` on the visit to one element, which the walk must reach once.
void at(char name, const EditingWalk& walk, List& list, const Callback& call) {
    int visits = 0;
    walk.run(list, [&](Mortal& mortal) {
        if (mortal.name == name) {
            ++visits;
            call(mortal);
        }
    });
    CHECK(visits == 1);
}

} // namespace

TEST_CASE("an element that erases itself is stale at once, and destroyed before the next visit") {
    for (const EditingWalk& walk : all_walks()) {
        CAPTURE(walk.name);
        Mortals<> mortals("abcde");
        List& list = mortals.list;
        const Teams teams = one_team(list);
        std::string erased;
        walk.run(list, [&](Mortal& mortal) {
            CHECK(mortals.deaths == erased);
            const char name = mortal.name;
            const std::size_t available = list.available();
            CHECK(list.erase(mortals[name]));
            CHECK_FALSE((list.contains(mortals[name]) || list.handle_of(mortal)));
            CHECK_FALSE((list.erase(mortals[name]) || teams.key_of(list, mortals[name])));
            CHECK_FALSE(mentions(mortals.order(), {name}));
            CHECK(list.available() == available);
            CHECK(mortals.deaths == erased);
            erased += mortal.name;
        });
        CHECK(erased.size() >= 4); // unique has no call for the front
        CHECK(mortals.deaths == erased);
        CHECK(list.available() == room - list.size());
    }
}

TEST_CASE("the running element waits whichever call erases it, and no other element does") {
    struct Way {
        std::string name;
        void (*erase)(Mortals<>&);
        const char* at_once;
    };
    const Way ways[] = {
        {"erase", [](Mortals<>& m) { m.erase("cba"); }, "ca"},
        {"an iterator", [](Mortals<>& m) { m.list.erase(m.list.find(m['b'])); }, ""},
        {"pop_front", [](Mortals<>& m) { m.list.pop_front(), m.list.pop_front(); }, "a"},
        {"pop_back", [](Mortals<>& m) { m.list.pop_back(), m.list.pop_back(); }, "c"},
        {"clear", [](Mortals<>& m) { m.list.clear(); }, "ac"},
        {"resize", [](Mortals<>& m) { m.list.resize(1); }, "c"},
        {"a range", [](Mortals<>& m) { m.list.erase(m.list.begin(), m.list.end()); }, "ac"},
        {"remove", [](Mortals<>& m) { m.list.remove('B'); }, ""},
        {"remove_if", [](Mortals<>& m) { m.list.remove_if([](Mortal&) { return true; }); }, "ac"},
        {"a destructor",
         [](Mortals<>& m) {
             m.list[m['c']].last_words = [&m] { m.erase("b"); };
             m.erase("c");
         },
         "c"},
    };
    for (const EditingWalk& walk : all_walks()) {
        for (const Way& way : ways) {
            INFO(walk.name, ", by ", way.name);
            Mortals<> mortals("abc");
            at('b', walk, mortals.list, [&](Mortal& mortal) {
                way.erase(mortals);
                CHECK_FALSE(mortals.list.contains(mortals['b']));
                CHECK((mortal.name == 'b' && mortals.list.validate()));
                CHECK(mortals.deaths == way.at_once);
            });
            CHECK(mortals.deaths == way.at_once + std::string("b"));
            CHECK(mortals.list.available() == room - mortals.order().size());
        }
    }
}

TEST_CASE("the running element also waits if it was moved or detached before the erase") {
    for (const EditingWalk& walk : walks_that_may_add()) {
        for (const bool detaches : {false, true}) {
            CAPTURE(walk.name);
            Mortals<> mortals("abc");
            at('b', walk, mortals.list, [&](Mortal&) {
                CHECK((detaches ? mortals.list.detach(mortals['b'])
                                : mortals.list.move_to_front(mortals['b'])));
                mortals.erase("bac"); // the walk stands on a neighbour now, which must not wait
                CHECK(mortals.deaths == "ac");
            });
            CHECK(mortals.deaths == "acb");
            CHECK((mortals.order().empty() && mortals.list.detached_count() == 0));
        }
    }
}

TEST_CASE("an element with several callbacks running on it waits for the outermost") {
    for (const EditingWalk& outer : all_walks()) {
        for (const EditingWalk& inner : all_walks()) {
            INFO(inner.name, " in ", outer.name);
            Mortals<> mortals("abc");
            at('b', outer, mortals.list, [&](Mortal&) {
                at('c', inner, mortals.list, [&](Mortal&) {
                    at('b', inner, mortals.list, [&](Mortal&) { mortals.erase("bc"); });
                    CHECK(mortals.deaths == "");
                });
                CHECK(mortals.deaths == "c");
            });
            CHECK(mortals.deaths == "cb");
        }
    }
}

TEST_CASE("a callback that throws or stops the walk still has its element destroyed") {
    for (const EditingWalk& walk : all_walks()) {
        CAPTURE(walk.name);
        Mortals<> mortals("abc");
        const auto erase_and_throw = [&](Mortal&) {
            mortals.erase("b");
            throw std::runtime_error("failed");
        };
        CHECK_THROWS_AS(at('b', walk, mortals.list, erase_and_throw), std::runtime_error);
        CHECK(mortals.deaths + '/' + mortals.order() == "b/ac");
        CHECK(mortals.next_slots(1) == "1");
    }
    Mortals<> mortals("abcd");
    const auto erase_and_stop = [&](Handle<Mortal> self, Mortal&) {
        mortals.list.erase(self);
        return Walk::stop;
    };
    mortals.list.for_each(erase_and_stop);
    mortals.list.for_each_unordered(erase_and_stop);
    one_team(mortals.list).for_each(mortals.list, 0, erase_and_stop);
    CHECK(mortals.deaths + '/' + mortals.order() == "abc/d");
}

TEST_CASE("what a callback adds never takes the running element's slot") {
    for (const EditingWalk& walk : walks_that_may_add()) {
        CAPTURE(walk.name);
        Mortals<> mortals("abc");
        at('b', walk, mortals.list, [&](Mortal& mortal) {
            mortals.erase("ab");
            CHECK(mortals.next_slots(2) == "03");
            CHECK(mortal.name == 'b');
        });
        CHECK(mortals.next_slots(2) == "14");
    }
}

TEST_CASE("a full list has no room for an add until the running element is destroyed") {
    for (const EditingWalk& walk : walks_that_may_add()) {
        CAPTURE(walk.name);
        Mortals<> mortals("abc", 3);
        List& list = mortals.list;
        const auto heir = Handle<Mortal>::from_parts(1, 2);
        at('b', walk, list, [&](Mortal&) {
            mortals.erase("b");
            CHECK((list.full() && list.available() == 0));
            CHECK(mentions(message_of<std::length_error>([&] { mortals.add('x'); }), "wait"));
            CHECK_FALSE((list.try_emplace_back('x') || list.try_emplace_as(heir, 'x')));
        });
        CHECK(list.try_emplace_as(heir, 'x') == heir);
        CHECK_FALSE(mentions(message_of<std::length_error>([&] { mortals.add('y'); }), "wait"));
    }
}

TEST_CASE("popping in a loop makes room, even if the oldest element is the running one") {
    Mortals<> mortals("abc", 3);
    mortals.list.for_each([&](Mortal&) {
        while (mortals.list.full()) {
            mortals.list.pop_front();
        }
        mortals.add('x');
        return Walk::stop;
    });
    CHECK(mortals.deaths + '/' + mortals.order() == "ba/cx");
}

TEST_CASE("assign from a callback does not count the running element's slot as room") {
    Mortals<> mortals("abc", 3);
    mortals.list.for_each([&](Mortal& mortal) {
        CHECK_THROWS_AS(mortals.list.assign(3, 'x'), std::length_error);
        CHECK(mortals.deaths + '/' + mortals.order() == "/abc");
        mortals.list.assign(2, 'x');
        CHECK((mortal.name == 'a' && mortals.deaths == "bc"));
    });
    CHECK(mortals.deaths + '/' + mortals.order() == "bca/xx");
}

TEST_CASE("take hands the running element's value over at once, and only the slot waits") {
    Mortals<> mortals("a", 1);
    mortals.list.for_each([&](Handle<Mortal> self, Mortal& mortal) {
        CHECK(mortals.list.take(self).value_or('?').name == 'a');
        CHECK((mortals.deaths == "a" && mortal.name == '_' && mortals.list.full()));
    });
    CHECK(mortals.list.available() == 1);
}

TEST_CASE("after clear, the running element's slot goes on top, whether or not T is trivial") {
    Mortals<> mortals("abcd");
    at('c', all_walks().front(), mortals.list, [&](Mortal&) { mortals.list.clear(); });
    CHECK(mortals.next_slots(5) == "20134");

    auto trivial = letters("abcd");
    trivial.for_each([&](char c) { c == 'c' ? trivial.clear() : void(); });
    for (const auto expected : handles_in(mortals.list)) {
        CHECK(trivial.push_back('x').bits() == expected.bits());
    }
}

TEST_CASE("the running element's destructor may erase, add and move, and the walk goes on") {
    Mortals<> mortals("abcde");
    List& list = mortals.list;
    list[mortals['b']].last_words = [&] {
        mortals.erase("c");
        CHECK(mortals.deaths == "bc");
        CHECK(mortals.next_slots(2) == "25"); // its own slot is freed afterwards
        list.move_to_front(mortals['d']);
    };
    std::string visited;
    list.for_each([&](Handle<Mortal> self, Mortal& mortal) {
        visited += mortal.name;
        if (mortal.name == 'b') {
            list.erase(self);
        }
    });
    CHECK(visited + '/' + mortals.order() == "abed/dae??");
}

TEST_CASE("an assignment or a reserve from a callback asserts before it destroys anything") {
    const List other(room, {'x', 'y'});
    for (const EditingWalk& walk : walks_that_may_add()) {
        CAPTURE(walk.name);
        Mortals<> mortals("abc");
        at('b', walk, mortals.list, [&](Mortal&) {
            mortals.erase("b");
            CHECK_ASSERTS("in use", mortals.list = other);
            CHECK_ASSERTS("move the elements", mortals.list.reserve(2 * room));
            CHECK(mortals.deaths == "");
        });
        CHECK(mortals.deaths + '/' + mortals.order() == "b/ac");
    }
}

TEST_CASE("a callback may erase its element and then destroy the list") {
    std::string deaths;
    auto list = std::make_unique<List>(2);
    list->emplace_back('a', &deaths);
    list->emplace_back('b', &deaths);
    list->for_each_reverse([&](Handle<Mortal> self, Mortal&) {
        list->erase(self);
        list.reset();
        CHECK(deaths == "ba");
    });
    CHECK(deaths == "ba");
}

TEST_CASE("ending a group's walk does not end the running element's protection") {
    Mortals<> mortals("ab");
    auto teams = std::make_unique<Teams>(one_team(mortals.list));
    teams->for_each(mortals.list, 0, [&](Mortal&) {
        teams.reset();
        mortals.erase("a");
        CHECK(mortals.deaths == "");
    });
    CHECK(mortals.deaths + '/' + mortals.order() == "a/b");
}

TEST_CASE("a loop that writes nothing keeps nothing alive") {
    Mortals<> mortals("abc");
    const Teams teams = one_team(mortals.list);
    teams.for_each(mortals.list, 0, [&](Mortal&) {
        mortals.erase("a");
        CHECK(mortals.deaths == "a");
        return Walk::stop;
    });
    for (const auto member : teams.members(mortals.list, 0)) {
        const char name = member.value.name;
        mortals.list.erase(member.handle);
        CHECK(mortals.deaths.back() == name);
    }
    CHECK(mortals.deaths == "abc");
}

} // namespace running_element
