// Promise 8: while a guard from defer_destruction() exists, erased elements wait.
#include "support/mortals.hpp"

#include <stable_list/state_hash.hpp>

#include <memory>
#include <stdexcept>
#include <type_traits>

namespace defer_destruction {
namespace {

using List = StableList<Mortal>;
using Guard = decltype(std::declval<List&>().defer_destruction());

static_assert(!std::is_copy_constructible_v<Guard> && !std::is_move_constructible_v<Guard>);
static_assert(!std::is_copy_assignable_v<Guard> && !std::is_move_assignable_v<Guard>);

/// A guard that can end in any order, as one that is a member of a game object does.
std::unique_ptr<Guard> heap_guard(List& list) {
    return std::unique_ptr<Guard>(new Guard(list.defer_destruction()));
}

std::uint64_t hash_of(const List& list) {
    return state_hash(list, [](const Mortal& mortal) { return mortal.name; });
}

} // namespace

TEST_CASE("a guard keeps erased values intact, and destroys them in the order of the erases") {
    Mortals<> mortals("abcde");
    List& list = mortals.list;
    list.detach(mortals['e']);
    {
        const auto guard = list.defer_destruction();
        const Mortal& victim = list[mortals['c']];
        mortals.erase("cea");
        CHECK_FALSE((list.contains(mortals['c']) || list.handle_of(victim)));
        CHECK_FALSE((list.handle_at_slot(2) || list.erase(mortals['c'])));
        CHECK_FALSE((list.move_to_front(mortals['c']) || list.detach(mortals['c'])));
        CHECK((list.available() == room - 5 && list.detached_count() == 0));
        CHECK(mortals.next_slots(1) == "5");
        CHECK(victim.name == 'c');
        CHECK(mortals.deaths + '/' + mortals.order() == "/bd?");
    }
    CHECK(mortals.deaths == "cea");
    CHECK(mortals.next_slots(4) == "0426");
}

TEST_CASE("the elements wait for the last guard of their own list, in any order of ending") {
    for (const bool oldest_ends_first : {false, true}) {
        Mortals<> mortals("abc");
        Mortals<> unguarded("x");
        auto oldest = heap_guard(mortals.list);
        mortals.erase("c");
        auto newest = heap_guard(mortals.list);
        mortals.erase("a");
        unguarded.erase("x");
        (oldest_ends_first ? oldest : newest).reset();
        mortals.erase("b");
        CHECK(mortals.deaths + '/' + unguarded.deaths == "/x");
        (oldest_ends_first ? newest : oldest).reset();
        CHECK(mortals.deaths == "cab");
    }
}

TEST_CASE("a guard that an exception ends destroys the waiting elements") {
    Mortals<> mortals("ab");
    const auto frame = [&] {
        const auto guard = mortals.list.defer_destruction();
        mortals.erase("b");
        throw std::runtime_error("failed");
    };
    CHECK_THROWS_AS(frame(), std::runtime_error);
    CHECK(mortals.deaths + '/' + mortals.order() == "b/a");
}

TEST_CASE("a guard defers every erase but pop_front and pop_back") {
    Mortals<> mortals("abcdeEfghijk");
    List& list = mortals.list;
    list.detach(mortals['b']);
    {
        const auto guard = list.defer_destruction();
        list.pop_front();
        list.pop_back();
        CHECK((mortals.deaths == "ak" && list.available() == room - 10));
        list.resize(list.size() - 1);
        list.unique();
        list.remove('G');
        list.remove_if([](const Mortal& mortal) { return mortal.name == 'd'; });
        list.erase(list.find(mortals['h']), list.end());
        list.erase(list.begin());
        list.clear();
        CHECK((mortals.deaths == "ak" && list.available() == room - 10 && list.validate()));
    }
    CHECK(mortals.deaths == "akjEgdhicefb");
}

TEST_CASE("an element that a callback and a guard both hold waits for the outer of the two") {
    Mortals<> mortals("abcde");
    List& list = mortals.list;
    list.for_each([&](Mortal&) {
        {
            const auto guard = list.defer_destruction();
            mortals.erase("ab");
        }
        CHECK(mortals.deaths == "b");
        return Walk::stop;
    });
    CHECK(mortals.deaths == "ba");
    {
        const auto guard = list.defer_destruction();
        list.for_each([&](Mortal& mortal) {
            mortal.name == 'c' ? mortals.erase("c") : list.pop_front();
            CHECK(mortals.deaths == (mortal.name == 'e' ? "bad" : "ba"));
        });
        CHECK(mortals.deaths == "bade"); // a popped element waits only for its callback
    }
    CHECK(mortals.deaths == "badec");
}

TEST_CASE("a guard that a callback opens may outlive the walk") {
    Mortals<> mortals("abc");
    std::unique_ptr<Guard> guard;
    mortals.list.for_each([&](Mortal&) {
        guard = heap_guard(mortals.list);
        mortals.erase("b");
        return Walk::stop;
    });
    mortals.erase("a");
    CHECK(mortals.deaths + '/' + mortals.order() == "/c");
    guard.reset();
    CHECK(mortals.deaths == "ba");
}

TEST_CASE("a guard is over while its destructors run, and each slot is freed before the next") {
    Mortals<> mortals("abcd");
    mortals.list[mortals['a']].last_words = [&] {
        mortals.erase("d");
        CHECK(mortals.deaths + '/' + mortals.order() == "ad/c");
    };
    mortals.list[mortals['b']].last_words = [&] { CHECK(mortals.next_slots(3) == "034"); };
    {
        const auto guard = mortals.list.defer_destruction();
        mortals.erase("ab");
    }
    CHECK(mortals.deaths + '/' + mortals.order() == "adb/c???");
}

TEST_CASE("a waiting element's destructor may open a guard of its own, or clear the list") {
    Mortals<> mortals("abcd");
    mortals.list[mortals['a']].last_words = [&] {
        const auto guard = mortals.list.defer_destruction();
        mortals.erase("d");
        CHECK(mortals.deaths == "a");
    };
    mortals.list[mortals['b']].last_words = [&] { mortals.list.clear(); };
    {
        const auto guard = mortals.list.defer_destruction();
        mortals.erase("ab");
    }
    CHECK(mortals.deaths + '/' + mortals.order() == "adbc/");
    CHECK(mortals.list.available() == room);
}

TEST_CASE("under a guard, a fixed list needs room for the dead, and popping still makes room") {
    Mortals<> mortals("abc", 3);
    List& list = mortals.list;
    const auto guard = list.defer_destruction();
    mortals.erase("b");
    CHECK(mentions(message_of<std::length_error>([&] { mortals.add('x'); }), "wait"));
    CHECK_FALSE(list.try_emplace_as(Handle<Mortal>::from_parts(1, 2), 'x'));
    CHECK_THROWS_AS(list.assign(1, 'x'), std::length_error);
    CHECK(mortals.order() == "ac");
    while (list.full()) {
        list.pop_front();
    }
    mortals.add('x');
    CHECK(mortals.deaths + '/' + mortals.order() == "a/cx");
}

TEST_CASE("a Paged list grows around its waiting elements") {
    StableList<char, Growing> list(room);
    list.resize(room, 'a');
    const auto guard = list.defer_destruction();
    const char& dead = list.front();
    list.erase(list.front_handle());
    CHECK(list.push_back('b').index() == room);
    list.reserve(4 * room);
    CHECK((dead == 'a' && list.validate()));
    CHECK(list.available() == list.capacity() - room - 1);
}

TEST_CASE("slots that wait through clear go on top of the restacked ones, whatever T is") {
    const auto play = [](auto list) {
        list.resize(5);
        list.erase(list.handle_at_slot(1));
        list.erase(list.handle_at_slot(3));
        {
            const auto guard = list.defer_destruction();
            list.erase(list.handle_at_slot(4));
            list.detach(list.handle_at_slot(0));
            list.clear();
        }
        std::string slots;
        while (list.size() < 6) {
            slots += std::to_string(list.emplace_back().index());
        }
        return slots;
    };
    CHECK(play(List(room)) == "024135");
    CHECK(play(letters("")) == "024135");
}

TEST_CASE("a slot that waits on its last generation is retired afterwards") {
    StableList<int, Tiny> list(2);
    for (int round = 1; round < 255; ++round) {
        list.erase(list.push_back(0));
    }
    StableList<int, Tiny> copy;
    {
        const auto guard = list.defer_destruction();
        list.erase(list.push_back(0));
        copy = list;
        CHECK((list.validate() && copy.validate()));
    }
    CHECK((identical(list, copy) && list.available() == 1 && copy.available() == 1));
    CHECK(list.push_back(0).index() == 1);
}

TEST_CASE("a copy, a save and a hash see the list as it will be once the waiting are destroyed") {
    Mortals<> mortals("abcdef");
    List& list = mortals.list;
    std::vector<List> copies(3, List(room));
    std::uint64_t hash = 0;
    list.for_each([&](Mortal&) {
        const auto guard = list.defer_destruction();
        mortals.erase("eac"); // 'a' waits for the callback, and so is freed last
        list.pop_back();
        copies[0] = list;
        copies[1] = List(list);
        const auto file = save_snapshot(list, MortalCodec{});
        CHECK(load_snapshot(copies[2], file.data(), file.size(), MortalCodec{}));
        hash = hash_of(list);
        CHECK((identical(list, copies[0]) && identical(copies[0], list)));
        CHECK((mortals.deaths == "f" && list.validate()));
        return Walk::stop;
    });
    CHECK(hash == hash_of(list));
    for (const List& copy : copies) {
        CHECK((copy.validate() && identical(copy, list) && copy.available() == room - 2));
    }
    CHECK(mortals.next_slots(4) == "0245");
}

TEST_CASE("lists whose waiting slots will be freed in different orders are not identical") {
    Mortals<> one("abc");
    Mortals<> other("abc");
    const auto first_guard = one.list.defer_destruction();
    const auto second_guard = other.list.defer_destruction();
    one.erase("ab");
    other.erase("ba");
    CHECK((one.list == other.list && !identical(one.list, other.list)));
    CHECK(hash_of(one.list) != hash_of(other.list));
}

TEST_CASE("a reserve that moves destroys the waiting, and a load that asserts does not") {
    Mortals<> mortals("abc");
    List& list = mortals.list;
    const auto file = save_snapshot(list, MortalCodec{});
    const auto guard = list.defer_destruction();
    mortals.erase("b");
    list.reserve(room);
    CHECK_ASSERTS("in use", load_snapshot(list, file.data(), file.size(), MortalCodec{}));
    CHECK(mortals.deaths == "");
    list.reserve(2 * room);
    mortals.erase("c");
    CHECK(mortals.deaths + '/' + mortals.order() == "b/a");
}

TEST_CASE("a guard that outlives its list does nothing") {
    std::string deaths;
    auto list = std::make_unique<List>(2);
    {
        const auto outer = list->defer_destruction();
        const auto inner = list->defer_destruction();
        list->emplace_back('a', &deaths);
        list->erase(list->emplace_back('b', &deaths));
        list.reset();
        CHECK(deaths == "ba");
    }
    CHECK(deaths == "ba");
}

} // namespace defer_destruction
