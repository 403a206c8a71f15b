// Promise 8: a bulk erase erases all of its elements first, and destroys them afterwards.
#include "support/mortals.hpp"

#include <iterator>
#include <stdexcept>

namespace bulk_erase {
namespace {
using List = StableList<Mortal>;

bool is_capital(const Mortal& mortal) {
    return mortal.name < 'a';
}
} // namespace

TEST_CASE("the first destructor of a bulk erase finds all the erased stale, and still intact") {
    struct Case {
        std::string name;
        const char* before; // the capitals go
        void (*erase)(List&);
    };
    const Case cases[] = {
        {"remove_if", "aXbYZ", [](List& list) { CHECK(list.remove_if(is_capital) == 3); }},
        {"unique", "xXyYzZ", [](List& list) { CHECK(list.unique() == 3); }},
        {"a range", "aXYZb", [](List& list) { list.erase(++list.begin(), --list.end()); }},
        {"resize", "abXYZ", [](List& list) { list.resize(2); }},
    };
    for (const Case& each : cases) {
        CAPTURE(each.name);
        Mortals<> mortals(each.before);
        List& list = mortals.list;
        const std::size_t size = list.size();
        const Mortal& last = list[mortals['Z']];
        list[mortals['X']].last_words = [&] {
            CHECK_FALSE((list.get(mortals['Y']) || list.get(mortals['Z'])));
            CHECK((mortals.order().size() == size - 3 && list.available() == room - size));
            CHECK((mortals.deaths == "X" && last.name == 'Z'));
        };
        each.erase(list);
        CHECK(mortals.deaths == "XYZ");
        for (const char freed : {'Z', 'Y', 'X'}) {
            CHECK(list.emplace_back().index() == mortals[freed].index());
        }
    }
}

TEST_CASE("remove may be given an element that goes, which is destroyed in its turn") {
    Mortals<> mortals("xaXb");
    List& list = mortals.list;
    list.front().last_words = [&] { CHECK(mortals.order() == "ab"); };
    CHECK(list.remove(list.front()) == 2);
    CHECK(mortals.deaths == "xX");
}

TEST_CASE("a predicate may keep pointers to the elements that it has removed") {
    Mortals<> mortals("AbCd");
    std::vector<const Mortal*> kept;
    std::string read;
    mortals.list.remove_if([&](const Mortal& mortal) {
        kept.push_back(&mortal);
        read.clear();
        for (const Mortal* earlier : kept) {
            read += earlier->name;
        }
        CHECK(mortals.deaths == "");
        return is_capital(mortal);
    });
    CHECK(read + '/' + mortals.deaths == "AbCd/AC");
}

TEST_CASE("what a predicate erases by a call of its own does not wait for the removal") {
    Mortals<> mortals("AbCde");
    const std::size_t removed = mortals.list.remove_if([&](const Mortal& mortal) {
        if (mortal.name == 'b') {
            mortals.erase("bd");
            CHECK(mortals.deaths == "d");
        } else if (mortal.name == 'e') {
            CHECK(mortals.deaths == "db");
        }
        return is_capital(mortal);
    });
    CHECK(removed == 2);
    CHECK(mortals.deaths + '/' + mortals.order() == "dbAC/e");
}

TEST_CASE("a removal inside a predicate destroys its own elements when it ends") {
    Mortals<> mortals("Abcd");
    mortals.list.remove_if([&](const Mortal& outer) {
        if (outer.name == 'b') {
            mortals.list.remove_if([](const Mortal& inner) { return inner.name != 'c'; });
            CHECK(mortals.deaths == "d");
        }
        return is_capital(outer);
    });
    CHECK(mortals.deaths + '/' + mortals.order() == "dbA/c");
}

TEST_CASE("a predicate that adds cannot use the slots of the removed") {
    Mortals<> mortals("Ab", 2);
    const auto add_at_b = [&](const Mortal& mortal) {
        if (mortal.name == 'b') {
            mortals.add('x');
        }
        return is_capital(mortal);
    };
    CHECK(
        mentions(message_of<std::length_error>([&] { mortals.list.remove_if(add_at_b); }), "wait"));
    CHECK(mortals.deaths + '/' + mortals.order() == "A/b"); // the throw ended the wait
    CHECK(mortals.list.available() == 1);
}

TEST_CASE("a predicate that clears the list leaves the removed waiting, and they go on top") {
    Mortals<> mortals("aBcd");
    mortals.list.remove_if([&](const Mortal& mortal) {
        if (mortal.name == 'c') {
            mortals.list.clear();
            CHECK(mortals.deaths == "ad");
        }
        return is_capital(mortal);
    });
    CHECK(mortals.deaths == "adcB");
    CHECK(mortals.next_slots(4) == "1203");
}

TEST_CASE("a copy that a destructor makes has the slots of the whole removal free") {
    Mortals<> mortals("AbCD");
    List copy;
    mortals.list[mortals['C']].last_words = [&] { copy = mortals.list; };
    mortals.list.remove_if(is_capital);
    CHECK((copy.validate() && identical(copy, mortals.list)));
}

} // namespace bulk_erase
