// A loop that an edit disturbs gives the right result, or a message.
#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/deep_edits.hpp"
#include "support/in_use.hpp"

#include <stable_list/groups.hpp>

#include <algorithm>
#include <functional>

namespace disturbed_loops {
namespace {

using Letters = StableList<char>;
using Name = Handle<char>;
using Edit = std::function<void(Letters& list, Name own)>;

/// Loops over "abcde", and makes the edit once, on 'c'. Gives the letters seen, or the message.
template <class View>
std::string loop_over(View view, const Edit& edit, bool is_in_walk) {
    Letters list = letters("abcde");
    std::string seen;
    const auto loop = [&] {
        for (const auto item : view(list)) {
            if constexpr (std::is_same_v<decltype(item), const Name>) {
                seen += list[item];
            } else {
                seen += item.value;
            }
            if (seen == "abc") {
                edit(list, named(list, 'c'));
            }
        }
    };
    try {
        is_in_walk ? list.for_each([&](char) {
            loop();
            return Walk::stop;
        })
                   : loop();
    } catch (const BrokenPrecondition& broken) {
        return seen + ": " + broken.message;
    }
    return seen;
}

/// The outcome that `items()` and `handles()` share, on their own and inside an editing walk.
std::string outcome_of(const Edit& edit) {
    const auto items = [](Letters& list) { return list.items(); };
    std::string outcome = loop_over(items, edit, false);
    CHECK(loop_over(items, edit, true) == outcome);
    CHECK(loop_over([](const Letters& list) { return list.items(); }, edit, false) == outcome);
    CHECK(loop_over([](Letters& list) { return list.handles(); }, edit, false) == outcome);
    return outcome;
}

bool stops(const Edit& edit) {
    return mentions(outcome_of(edit), "abc: stable_list: items() or handles(): the loop moved");
}

/// Runs `action` inside `depth` nested walks, each at its first element. Every walk then goes on
/// to its end. Returns what each one saw, with the innermost first.
template <class List>
std::vector<std::string> nest(List& list, std::size_t depth, const Action& action) {
    std::vector<std::string> walks;
    if (depth == 0) {
        action();
        return walks;
    }
    std::string seen;
    list.for_each([&](char letter) {
        seen += letter;
        if (seen.size() == 1) {
            walks = nest(list, depth - 1, action);
        }
    });
    walks.push_back(seen);
    return walks;
}

/// "abcd", with 'a' and 'b' in group 0, and 'c' and 'd' in group 1.
struct Pairs {
    Pairs() {
        for (const auto [handle, letter] : list.items()) {
            groups.set(list, handle, letter < 'c' ? 0 : 1);
        }
    }
    /// Loops over the entries as `source` has them, and runs `action` at each.
    std::string entries(
        const Letters& source, const Action& action = [] {}) const {
        std::string seen;
        for (const auto entry : groups.entries(source)) {
            seen += source[entry.handle];
            action();
        }
        return seen;
    }

    Letters list = letters("abcd");
    stable_list::Groups<Name> groups;
};

} // namespace

TEST_CASE("an items() or handles() loop that moves its own element stops at its next step") {
    CHECK(stops([](Letters& list, Name own) { list.move_to_front(own); }));
    CHECK(stops([](Letters& list, Name own) { list.move_to_back(own); }));
    CHECK(stops([](Letters& list, Name own) { list.move_before(own, list.prev(own)); }));
    CHECK(stops([](Letters& list, Name own) { list.move_after(own, list.next(own)); }));
    CHECK(stops([](Letters& list, Name own) { list.move_to_position(own, 1); }));
    CHECK(stops([](Letters& list, Name own) { list.swap_order(own, list.back_handle()); }));
    CHECK(stops([](Letters& list, Name own) { list.swap_order(list.back_handle(), own); }));
    CHECK(stops([](Letters& list, Name own) { list.swap_order(own, list.next(own)); }));
    CHECK(stops([](Letters& list, Name own) { list.swap_order(list.prev(own), own); }));
    CHECK(stops([](Letters& list, Name own) { list.splice(list.end(), list, list.find(own)); }));
    CHECK(stops([](Letters& list, Name own) {
        list[own] = 'z';
        list.reposition(own);
    }));
    CHECK(stops([](Letters& list, Name own) {
        list.detach(own);
        list.move_to_back(own);
    }));
    CHECK(stops([](Letters& list, Name own) {
        list.move_to_front(own);
        list.erase(list.push_back('x')); // a later edit that is not a move hides nothing
    }));
}

TEST_CASE("an items() or handles() loop goes on after a move that changes no position") {
    CHECK(outcome_of([](Letters& list, Name own) {
              list.move_before(own, list.next(own));
              list.move_after(own, list.prev(own));
              list.move_before(own, own);
              list.move_to_position(own, 2);
              list.swap_order(own, own);
              list.reposition(own);
              list.splice(list.find(list.next(own)), list, list.find(own));
              list.push_back('f'); // so that the next step sees a change, and makes its checks
          }) == "abcdef");
    CHECK(outcome_of([](Letters& list, Name own) {
              list.erase(list.begin(), list.find(own));
              list.move_to_front(own);
          }) == "abcde");
}

TEST_CASE("an items() or handles() loop may move the other elements") {
    CHECK(outcome_of([](Letters& list, Name own) {
              list.move_to_back(list.next(own));
              list.push_front('x');
          }) == "abced");

    Letters list = letters("abc");
    std::string seen;
    for (const auto [handle, letter] : list.items()) {
        seen += letter;
        if (letter == 'a') {
            list.swap_order(named(list, 'b'), named(list, 'c'));
        }
        list.erase(list.push_front('x')); // the swap was before the loop came to 'c' or 'b'
    }
    CHECK(seen == "acb");
}

TEST_CASE("a plain iterator follows an element that is moved") {
    Letters list = letters("abc");
    auto it = std::next(list.begin());
    list.move_to_front(it.handle());
    CHECK(*++it == 'a');
}

TEST_CASE("every one of 40 nested walks visits each element once, whatever the reordering") {
    const Edit edits[] = {
        [](Letters& list, Name) { list.move_to_front(list.back_handle()); },
        [](Letters& list, Name own) { list.move_to_back(own); },
        [](Letters& list, Name own) { list.swap_order(own, list.back_handle()); },
        [](Letters& list, Name) { list.reverse(); },
        [](Letters& list, Name) { list.sort(std::greater<>()); },
    };
    for (const Edit& edit : edits) {
        Letters list = letters("abcde");
        const auto walks = nest(list, 40, [&] { edit(list, list.front_handle()); });
        CHECK(std::count(walks.begin(), walks.end(), walks.back()) == 40);
        std::string seen = walks.back();
        std::sort(seen.begin(), seen.end());
        CHECK(seen == "abcde");
        CHECK(list.validate());
    }
}

TEST_CASE("deep walks that have reordered skip what is added or attached, also after growth") {
    auto list = letters<Growing>("abcde");
    const auto walks = nest(list, 20, [&] {
        list.move_to_back(named(list, 'b'));
        list.erase(named(list, 'c'));
        list.detach(named(list, 'd'));
        list.move_to_back(named(list, 'd'));
        for (int added = 0; added < 200; ++added) {
            list.move_to_front(list.push_back('x'));
        }
    });
    CHECK(walks == std::vector<std::string>(20, "aeb"));
}

TEST_CASE("a reordering allocates only for the walks that are more than 16 deep") {
    Letters list = letters("abc");
    for (const std::size_t deeper : {0U, 2U}) {
        nest(list, shallow_walks + deeper,
             [&] { CHECK(heap_use_of([&] { list.reverse(); }).calls == deeper); });
    }
}

TEST_CASE("a members loop asserts after Groups::clear, even if the group is filled again") {
    for (const bool refills : {false, true}) {
        Pairs pairs;
        auto it = pairs.groups.members(pairs.list, 0).begin();
        pairs.groups.clear();
        if (refills) {
            pairs.groups.set(pairs.list, named(pairs.list, 'a'), 0);
            pairs.groups.set(pairs.list, named(pairs.list, 'd'), 0);
        }
        CHECK_ASSERTS("the Groups was cleared", ++it);
    }
}

TEST_CASE("a members loop that begins after Groups::clear may edit") {
    Pairs pairs;
    pairs.groups.clear();
    pairs.groups.set(pairs.list, named(pairs.list, 'a'), 0);
    std::string seen;
    for (const auto member : pairs.groups.members(pairs.list, 0)) {
        seen += member.value;
        pairs.groups.set(pairs.list, named(pairs.list, 'd'), 0);
    }
    CHECK(seen == "ad");
}

TEST_CASE("entries loops that only read cannot disturb each other, even with different lists") {
    Pairs pairs;
    Letters without_a = pairs.list;
    Letters without_d = pairs.list; // as many members as `without_a`, but other fronts
    without_a.erase(named(without_a, 'a'));
    without_d.erase(named(without_d, 'd'));
    CHECK(pairs.entries(without_d, [&] { CHECK(pairs.entries(without_a) == "bcd"); }) == "abc");
    CHECK(pairs.entries(without_a, [&] { CHECK(pairs.entries(without_d) == "abc"); }) == "bcd");
}

TEST_CASE("an entries loop that erases visits each group once, or asserts after a nested loop") {
    Pairs pairs;
    CHECK(pairs.entries(pairs.list, [&] { pairs.list.erase(named(pairs.list, 'a')); }) == "abcd");

    Pairs nested;
    const auto erase_and_loop = [&] {
        nested.list.erase(named(nested.list, 'a'));
        CHECK(nested.entries(nested.list) == "bcd");
    };
    CHECK_ASSERTS("another entries loop", nested.entries(nested.list, erase_and_loop));
}

} // namespace disturbed_loops
