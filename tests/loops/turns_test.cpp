// Promise 8: a move or a sort changes the order of a walk's visits, and costs no element its turn.
#include "support/testing.hpp"

#include "support/asserting.hpp"
#include "support/probe.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace turns {
namespace {

using stable_list::Added;
using Visit = std::function<void(char)>;

enum class Kind { for_each, remove_if, reverse, by_position };

/// Runs a script of edits, such as "fD sBC". Each is a letter for the call, and then its elements.
template <class List>
void edit(List& list, const std::string& script) {
    for (std::size_t at = 0; at < script.size(); ++at) {
        const std::size_t end = std::min(script.find(' ', at), script.size());
        const std::string names = script.substr(at + 1, end - at - 1);
        const auto first = names.empty() ? Handle<char>() : named(list, names.front());
        const auto last = names.empty() ? Handle<char>() : named(list, names.back());
        switch (script[at]) {
        case 'f':
            CHECK(list.move_to_front(first));
            break;
        case 'b':
            CHECK(list.move_to_back(first));
            break;
        case 'a':
            CHECK(list.move_after(first, last));
            break;
        case 's':
            CHECK(list.swap_order(first, last));
            break;
        case 'd':
            CHECK(list.detach(first));
            break;
        case 'e':
            CHECK(list.erase(first));
            break;
        case '+':
            list.push_back(names.front());
            break;
        case 'i':
            list.insert_sorted(names.front());
            break;
        case 'r':
            list.reverse();
            break;
        case 'k':
            list.sort_by_key([&](char c) { return names.find(c); });
            break;
        default:
            REQUIRE(script[at] == 'c');
            list.sort([&](char a, char b) { return names.find(a) < names.find(b); });
        }
        at = end;
    }
    CHECK(list.validate());
}

/// What a walk of ABCDE visits, if the callback for `editor` runs the script once.
template <class Options>
std::string visits_with(Kind kind, char editor, const std::string& script) {
    auto list = letters<Options>("ABCDE");
    std::string seen;
    const Visit visit = [&](char c) {
        const bool edits = c == editor && !mentions(seen, {c});
        seen += c;
        REQUIRE(seen.size() < room);
        edit(list, edits ? script : "");
    };
    if (kind == Kind::remove_if) {
        list.remove_if([&](char c) { return visit(c), false; });
    } else if (kind == Kind::reverse) {
        list.for_each_reverse(visit);
    } else {
        list.for_each(visit, kind == Kind::by_position ? Added::visit : Added::wait);
    }
    return seen;
}

/// The same, with a check that the order cache makes no difference.
std::string visits(Kind kind, char editor, const std::string& script) {
    std::string seen = visits_with<Default>(kind, editor, script);
    CHECK(seen == visits_with<Uncached>(kind, editor, script));
    return seen;
}

/// `for_each` and `remove_if` must both visit `expected`, if B runs the script.
void expect_visits(const std::string& script, const std::string& expected) {
    for (const Kind kind : {Kind::for_each, Kind::remove_if}) {
        INFO(script, " in walk ", kind);
        CHECK(visits(kind, 'B', script) == expected);
    }
}

/// Calls `innermost` inside `depth` walks, each at its first visit. Returns what each walk visited.
std::vector<std::string> nested(StableList<char>& list, std::size_t depth,
                                const std::function<void()>& innermost) {
    if (depth == 0) {
        innermost();
        return {};
    }
    std::vector<std::string> all;
    std::string seen;
    list.for_each(Visit([&](char c) {
        seen += c;
        if (seen.size() == 1) {
            all = nested(list, depth - 1, innermost);
        }
    }));
    all.push_back(seen);
    return all;
}

} // namespace

TEST_CASE("an element that is moved ahead is visited where it now stands, and only once") {
    expect_visits("bC", "ABDEC");
    expect_visits("aEB", "ABECD");
    expect_visits("sCE", "ABEDC");
    expect_visits("bA", "ABCDE");
    expect_visits("fC bC", "ABDEC");
}

TEST_CASE("a walk goes back for the elements that were moved behind it") {
    expect_visits("fD", "ABCED");
    expect_visits("fC fE", "ABDEC");
    expect_visits("fC fD fE", "ABEDC");
    expect_visits("sAD", "ABCED");
    CHECK(visits(Kind::reverse, 'D', "bB") == "EDCAB");
    CHECK(visits(Kind::reverse, 'D', "fC") == "EDBAC");
}

TEST_CASE("a walk goes on from where the current element stood before its own move") {
    expect_visits("bB", "ABCDE");
    expect_visits("aBD", "ABCDE");
    expect_visits("sBD", "ABDCE");
    expect_visits("sDB", "ABDCE");
    expect_visits("bB fD", "ABCED");
    expect_visits("eB bA", "ABCDE");
}

TEST_CASE("after a sort or a reverse, a walk goes on from where the current element stands now") {
    expect_visits("kDBEAC", "ABECD");
    expect_visits("cDBEAC", "ABECD");
    expect_visits("bB kDBEAC", "ABECD");
    expect_visits("eB kDEAC", "ABCDE"); // A stands in for it
    expect_visits("r", "ABEDC");
    expect_visits("r r", "ABCDE");
    CHECK(visits(Kind::reverse, 'D', "kBEADC") == "EDABC");
    CHECK(visits(Kind::reverse, 'D', "r") == "EDABC");
}

TEST_CASE("no move or sort gives a turn to an element that was added, erased or detached") {
    expect_visits("+x aDx", "ABCED");
    expect_visits("+x axB fD", "ABCED");
    expect_visits("+x kBxEDCA", "ABEDC");
    expect_visits("dD aDC", "ABCE");
    expect_visits("fD dD bD r", "ABEC");
    expect_visits("fD eD +x", "ABCE"); // in D's slot
}

TEST_CASE("a walk in which every callback sorts or reverses visits each element once, and ends") {
    for (const char* script : {"r", "kEDCBA", "fE bA sBD", "r +x"}) {
        auto list = letters("ABCDE");
        std::string seen;
        for (int frame = 0; frame < 2; ++frame) { // the first must leave no trace for the second
            list.remove('x');
            list.for_each(Visit([&](char c) { seen += c, edit(list, script); }));
        }
        std::sort(seen.begin(), seen.end());
        CHECK(seen == "AABBCCDDEE");
    }
}

TEST_CASE("a sort of a range, a reposition and a splice cost no turn either") {
    auto list = letters("BEDAFC");
    std::string seen;
    list.for_each(Visit([&](char c) {
        seen += c;
        if (c == 'E') {
            list.sort(list.begin(), std::prev(list.end()));
            list.reposition(named(list, 'C'));
            list.splice(list.begin(), list, std::prev(list.end()));
        }
    }));
    CHECK(seen + '/' + spelled(list) == "BEFACD/FABCDE");
}

TEST_CASE("unique goes back too, and compares each element with the one before it now") {
    auto list = letters("ABCDE");
    std::string pairs;
    list.unique([&](char before, char c) {
        pairs += {before, c, ' '};
        edit(list, c == 'B' ? "aDA" : "");
        return false;
    });
    CHECK(pairs == "AB BC CE AD ");
}

TEST_CASE("nested walks each keep their own turns") {
    auto list = letters("ABCDE");
    std::string outer;
    std::string inner;
    list.for_each(Visit([&](char c) {
        outer += c;
        if (c == 'B') {
            edit(list, "+x");
            list.for_each_reverse(Visit([&](char d) {
                inner += d;
                edit(list, d == 'E' ? "+y kCyEBxDA" : "");
            }));
        }
    }));
    CHECK(outer + '/' + inner == "ABDCE/xECADB");
}

TEST_CASE("16 nested walks keep their turns, and so do more") {
    auto list = letters("ABC");
    CHECK(nested(list, 16, [&] { edit(list, "fC"); }) == std::vector<std::string>(16, "ABC"));
    CHECK(nested(list, 17, [&] { edit(list, "bC +x fx ex"); }) ==
          std::vector<std::string>(17, "CAB"));
    CHECK(nested(list, 17, [&] { edit(list, "fC"); }) == std::vector<std::string>(17, "ABC"));
    CHECK(nested(list, 17, [&] { list.reverse(); }) == std::vector<std::string>(17, "CBA"));
}

TEST_CASE("moving the current element, or an added one, leaves the rest of the list unread") {
    auto list = letters<Uncached>(std::string(room - 1, 'a'));
    auto& far_link = Probe::links(list)[room / 2];
    const auto intact = std::exchange(far_link, {0x7FFFFFFF, 0x7FFFFFFF}); // following it crashes
    list.for_each([&](Handle<char> self, char& c) {
        c = 'b';
        list.move_to_back(self);
        list.move_to_front(list.push_back('x'));
        return Walk::stop;
    });
    far_link = intact;
    CHECK(spelled(list) == 'x' + std::string(room - 2, 'a') + 'b');
}

TEST_CASE("an Added::visit walk goes by position, and may not sort") {
    CHECK(visits(Kind::by_position, 'B', "fD") == "ABCE");
    CHECK(visits(Kind::by_position, 'B', "bA") == "ABCDEA");
    expect_assert("Added::visit", [] { visits(Kind::by_position, 'B', "r"); });
    expect_assert("Added::visit", [] { visits(Kind::by_position, 'B', "kEDCBA"); });
    expect_assert("Added::visit", [] { visits(Kind::by_position, 'B', "cEDCBA"); });
}

TEST_CASE("an Added::visit walk visits what insert_sorted puts where the current element stood") {
    CHECK(visits(Kind::by_position, 'C', "eC iC") == "ABCCDE");
    CHECK(visits(Kind::by_position, 'C', "eC iB") == "ABCBDE");
    CHECK(visits(Kind::by_position, 'C', "eC iA") == "ABCDE");
    CHECK(visits(Kind::by_position, 'A', "eA iA") == "AABCDE");
    CHECK(visits(Kind::by_position, 'E', "eE iF") == "ABCDEF");
}

TEST_CASE("in an Added::visit walk, the order of swap_order's arguments makes no difference") {
    for (const char other : {'A', 'B', 'D', 'E'}) {
        CAPTURE(other);
        CHECK(visits(Kind::by_position, 'C', {'s', 'C', other}) ==
              visits(Kind::by_position, 'C', {'s', other, 'C'}));
    }
    CHECK(visits(Kind::by_position, 'C', "sAC") == "ABCADE");
    CHECK(visits(Kind::by_position, 'C', "sEC") == "ABCEDC");
}

} // namespace turns
