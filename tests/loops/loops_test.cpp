// Every way to loop, against every edit: it visits what a model says, or stops with a message.
// This also runs with the library's own assert, at -O2 -DNDEBUG.
#include "support/testing.hpp"

#include "support/asserting.hpp"

#include <stable_list.hpp>

#include <algorithm>

namespace loops {
namespace {

/// Each edits what the loop is over: the list, a group or a map. Erases and adds are the list's
/// too.
enum class Edit {
    erase,
    take_out, // detach, or remove from the group
    to_back,
    to_front,
    add_after,
    add_back,
    add_front,
    erase_and_add,
    clear,
    assign,
    load,
    swap,
    replace_the_list, // under a group
    reserve,
};
constexpr int edit_count = 14;

/// Where a loop goes on after an edit.
enum Rule : char {
    follows = 'f',    // from where its element is now
    stays = 'g',      // from the gap where its element stood
    as_begun = 'b',   // with those that were ahead at the start, and have not left or moved
    by_turns = 't',   // as `stays`, and then back for what was ahead and is now behind
    falls_back = 'r', // one further than `stays`, as std::list's reverse iterator does
    by_slot = 's',    // as `as_begun`, and a newcomer too if its slot is ahead
    ends = 'e',
    stops = 'S',       // with a message that names the loop's cure
    in_use = 'U',      // the edit asserts, because the loop has the container in use
    cannot_move = 'R', // `reserve` asserts, because it would move the elements
    must_leave = 'L',  // the next step asserts, because the container was replaced or cleared
    no_such_edit = '-',
};

enum class Over { list, group, map };
enum class Cache { fresh, patched, worn_in_the_loop, rebuilt_in_the_loop };

template <class Options>
struct World {
    StableList<char, Options> list = letters<Options>("abcdefg");
    stable_list::Groups<Handle<char>, int> groups{room, 1};
    stable_list::HandleMap<Handle<char>, char> map{room};
};

using Visit = std::function<void(char)>;

template <class Options>
struct Loop {
    const char* name;
    Over over;
    bool backwards;
    const char* of_current; // a rule for each edit
    const char* of_another;
    const char* cure;
    void (*run)(World<Options>&, const Visit&);
};

// clang-format off
template <class Options>
const Loop<Options> all_loops[] = {
    {"range-for", Over::list, false, "SSfffffSSLLL-f", "ffffffffSLLL-f", "for_each",
     [](auto& w, auto& visit) { for (const char c : w.list) { visit(c); } }},
    {"items", Over::list, false, "SSSSfffSSLLL-f", "ffffffffSLLL-f", "for_each",
     [](auto& w, auto& visit) { for (const auto item : w.list.items()) { visit(item.value); } }},
    {"handles", Over::list, false, "SSSSfffSSLLL-f", "ffffffffSLLL-f", "for_each",
     [](auto& w, auto& visit) { for (const auto h : w.list.handles()) { visit(w.list[h]); } }},
    {"--", Over::list, true, "SSfffffSSLLL-f", "ffffffffSLLL-f", "for_each",
     [](auto& w, auto& visit) { for (auto it = w.list.end(); --it != w.list.end();) { visit(*it); } }},
    {"reverse iterator", Over::list, true, "rSfffff--LLL-f", "ffffffff-LLL-f", "for_each",
     [](auto& w, auto& visit) { for (auto it = w.list.rbegin(); it != w.list.rend(); ++it) { visit(*it); } }},
    {"next", Over::list, false, "SSfffffSS----f", "ffffffffS----f", "for_each",
     [](auto& w, auto& visit) { for (auto h = w.list.front_handle(); h; h = w.list.next(h)) { visit(w.list[h]); } }},
    {"prev", Over::list, true, "SSfffffSS----f", "ffffffffS----f", "for_each",
     [](auto& w, auto& visit) { for (auto h = w.list.back_handle(); h; h = w.list.prev(h)) { visit(w.list[h]); } }},
    {"for_each", Over::list, false, "bbbbbbbbeUUU-R", "bbttbbbbeUUU-R", "",
     [](auto& w, auto& visit) { w.list.for_each([&](char c) { visit(c); }); }},
    {"for_each_reverse", Over::list, true, "bbbbbbbbeUUU-R", "bbttbbbbeUUU-R", "",
     [](auto& w, auto& visit) { w.list.for_each_reverse([&](char c) { visit(c); }); }},
    {"remove_if", Over::list, false, "bbbbbbbbeUUU-R", "bbttbbbbeUUU-R", "",
     [](auto& w, auto& visit) { w.list.remove_if([&](char c) { return visit(c), false; }); }},
    {"Added::visit", Over::list, false, "ggggggggeUUU-R", "ggggggggeUUU-R", "",
     [](auto& w, auto& visit) { w.list.for_each([&](char c) { visit(c); }, stable_list::Added::visit); }},
    {"const for_each", Over::list, false, "SSSSSSSSSSSS-S", "SSSSSSSSSSSS-S", "non-const list",
     [](auto& w, auto& visit) { std::as_const(w.list).for_each([&](char c) { visit(c); }); }},
    {"const for_each_reverse", Over::list, true, "SSSSSSSSSSSS-S", "SSSSSSSSSSSS-S", "non-const list",
     [](auto& w, auto& visit) { std::as_const(w.list).for_each_reverse([&](char c) { visit(c); }); }},
    {"for_each_unordered", Over::list, false, "bSSSSSSSeUUU-R", "bSSSSSSSeUUU-R", "use for_each",
     [](auto& w, auto& visit) { w.list.for_each_unordered([&](char c) { visit(c); }); }},
    {"ordered", Over::list, false, "SSSSSSSSSSSS-S", "SSSSSSSSSSSS-S", "ordered() again",
     [](auto& w, auto& visit) { if constexpr (Options::order_cache) { for (const char c : w.list.ordered()) { visit(c); } } }},
    {"members", Over::group, false, "gSSSfffgLLLLLf", "ffffffffLLLLLf", "for_each",
     [](auto& w, auto& visit) { for (const auto member : w.groups.members(w.list, 0)) { visit(member.value); } }},
    {"entries", Over::group, false, "bSSSSSSSSSSSLS", "bSSSSSSSSSSSLS", "for_each",
     [](auto& w, auto& visit) { for (const auto entry : w.groups.entries(w.list)) { visit(w.list[entry.handle]); } }},
    {"a group's next", Over::group, false, "SSfffffSS----f", "ffffffffS----f", "for_each",
     [](auto& w, auto& visit) { for (auto h = w.groups.front(w.list, 0); h; h = w.groups.next(w.list, h)) { visit(w.list[h]); } }},
    {"a group's prev", Over::group, true, "SSfffffSS----f", "ffffffffS----f", "for_each",
     [](auto& w, auto& visit) { for (auto h = w.groups.back(w.list, 0); h; h = w.groups.prev(w.list, h)) { visit(w.list[h]); } }},
    {"a group's for_each", Over::group, false, "bbbbbbbbeUUUUb", "bbbbbbbbeUUUUb", "",
     [](auto& w, auto& visit) { w.groups.for_each(w.list, 0, [&](char c) { visit(c); }); }},
    {"a group's const for_each", Over::group, false, "bSSSSSSSSSSSLS", "bSSSSSSSSSSSLS", "non-const Groups",
     [](auto& w, auto& visit) { std::as_const(w.groups).for_each(w.list, 0, [&](char c) { visit(c); }); }},
    {"a map's loop", Over::map, false, "ss---s-seSSS-s", "ss---s-seSSS-s", "leave the loop",
     [](auto& w, auto& visit) { for (const auto entry : w.map) { visit(entry.value); } }},
};
// clang-format on

template <class Container>
void replace(Edit edit, Container& container) {
    Container other = container; // the same handles, so that nothing looks stale
    if (edit == Edit::load) {
        const auto file = save_snapshot(other);
        static_cast<void>(load_snapshot(container, file.data(), file.size()));
    } else if (edit == Edit::swap) {
        using std::swap;
        swap(container, other);
    } else {
        container = other;
    }
}

/// A newcomer is 'x'.
template <class Options>
void make(Edit edit, Over over, World<Options>& world, char letter) {
    auto& [list, groups, map] = world;
    const auto target = named(list, letter);
    const bool of_list = over == Over::list;
    const bool of_map = over == Over::map;
    const auto on_subject = [&](auto call) {
        of_list ? call(world.list) : of_map ? call(world.map) : call(world.groups);
    };
    switch (edit) {
    case Edit::erase:
    case Edit::erase_and_add:
        list.erase(target);
        map.erase(target);
        return edit == Edit::erase ? void() : make(Edit::add_back, over, world, letter);
    case Edit::take_out:
        return void(of_list  ? list.detach(target)
                    : of_map ? map.erase(target)
                             : groups.remove(list, target));
    case Edit::to_back:
        return void(of_list ? list.move_to_back(target) : groups.move_to_back(list, target, 0));
    case Edit::to_front:
        return void(of_list ? list.move_to_front(target) : groups.move_to_front(list, target, 0));
    case Edit::add_after:
        return void(groups.move_after(list, list.insert_after(target, 'x'), target));
    case Edit::add_back:
        return void(of_map ? map.set(list, list.push_back('x'), 'x')
                           : groups.set(list, list.push_back('x'), 0));
    case Edit::add_front:
        return void(groups.move_to_front(list, list.push_front('x'), 0));
    case Edit::clear:
        return on_subject([](auto& subject) { subject.clear(); });
    case Edit::replace_the_list:
        return replace(edit, list);
    case Edit::reserve:
        return on_subject([](auto& subject) { subject.reserve(2 * room); });
    default:
        return on_subject([&](auto& subject) { replace(edit, subject); });
    }
}

/// The model: what a loop visits after `current`, once `target` has had the edit.
std::string rest_of(Rule rule, Edit edit, bool backwards, char current, char target) {
    std::string order = "abcdefg";
    order.insert(order.find(current) + (backwards ? 0 : 1), "|");
    const std::string before = order;
    const bool leaves = edit <= Edit::to_front || edit == Edit::erase_and_add;
    if (leaves) {
        order.erase(order.find(target), 1);
    }
    if (rule == by_slot && edit == Edit::erase_and_add) {
        order.insert(before.find(target), "x");
    } else if (rule != as_begun) {
        if (edit == Edit::to_back || edit == Edit::add_back || edit == Edit::erase_and_add) {
            order += edit == Edit::to_back ? target : 'x';
        } else if (edit == Edit::to_front || edit == Edit::add_front) {
            order.insert(0, 1, edit == Edit::to_front ? target : 'x');
        } else if (edit == Edit::add_after) {
            order.insert(order.find(target) + (target == current && !backwards ? 2 : 1), "x");
        }
    }
    if (backwards) {
        order.assign(std::string(order.rbegin(), order.rend()));
    }
    if (rule == by_turns) {
        const std::size_t gap = order.find('|');
        order = order.substr(gap + 1) + order.substr(0, gap);
        const auto had_its_turn = [&](char c) { return backwards ? c >= current : c <= current; };
        order.erase(std::remove_if(order.begin(), order.end(), had_its_turn), order.end());
        return order;
    }
    std::string rest = order.substr(order.find(rule == follows ? current : '|') + 1);
    if (rest.find('|') != std::string::npos) {
        rest.erase(rest.find('|'), 1);
    }
    return rule == ends ? "" : rest.substr(rule == falls_back ? 1 : 0);
}

template <class Options>
std::string visits(const Loop<Options>& loop, Cache cache, Edit edit, char current, char target) {
    World<Options> world;
    auto& list = world.list;
    for (const auto item : list.items()) {
        world.groups.set(list, item.handle, 0);
        world.map.set(list, item.handle, item.value);
    }
    if (cache == Cache::patched) {
        list.erase(list.insert_after(named(list, 'c'), '.'));
    }
    std::string seen;
    loop.run(world, [&](char letter) {
        seen += letter;
        if (seen.size() > room) {
            throw std::runtime_error("the loop does not end");
        }
        if (seen.find(current) + 1 != seen.size()) {
            return;
        }
        make(edit, loop.over, world, target);
        if (cache >= Cache::worn_in_the_loop && loop.over == Over::group) {
            world.groups.prune(list); // a read that drops the erased
        }
        const bool may_add = loop.of_another[static_cast<int>(Edit::add_back)] != stops;
        for (int round = 0; cache >= Cache::worn_in_the_loop && may_add && round < 30; ++round) {
            list.erase(list.push_back('.'));
        }
        if (cache == Cache::rebuilt_in_the_loop) {
            list.optimize();
        }
    });
    CHECK((list.validate() && world.groups.validate()));
    return seen;
}

template <class Options>
void try_edit(const Loop<Options>& loop, Cache cache, Edit edit, char current, char target) {
    INFO(std::string(loop.name), ", edit ", edit, " of ", target, " at ", current, ", cache ",
         cache);
    const auto rule = static_cast<Rule>(
        (target == current ? loop.of_current : loop.of_another)[static_cast<int>(edit)]);
    const char* const words = rule == stops         ? loop.cure
                              : rule == in_use      ? "is in use"
                              : rule == cannot_move ? "reserve beforehand"
                              : rule == must_leave  ? "leave the loop"
                                                    : nullptr;
    if (words != nullptr) {
        expect_assert(words, [&] { visits(loop, cache, edit, current, target); });
    } else if (rule != no_such_edit) {
        const std::string all = loop.backwards ? "gfedcba" : "abcdefg";
        CHECK(visits(loop, cache, edit, current, target) ==
              all.substr(0, all.find(current) + 1) +
                  rest_of(rule, edit, loop.backwards, current, target));
    }
}

} // namespace

TEST_CASE_TEMPLATE("each loop visits what the model says after each edit, or always stops", Options,
                   Default, Uncached) {
    for (const Loop<Options>& loop : all_loops<Options>) {
        if (!Options::order_cache && loop.name == std::string("ordered")) {
            continue;
        }
        for (int cache = 0; cache < (Options::order_cache ? 4 : 1); ++cache) {
            for (int edit = 0; edit < edit_count; ++edit) {
                for (const char target : {'c', 'd', 'e'}) {
                    try_edit(loop, static_cast<Cache>(cache), static_cast<Edit>(edit), 'd', target);
                }
            }
        }
    }
}

TEST_CASE("no step leads past the end, or on from a detached element") {
    auto list = lived_in();
    const auto hidden = list.find(named(list, 'd'));
    expect_assert("at the end", [&] { ++list.end(); });
    expect_assert("at the end", [&] { ++list.rend(); });
    stable_list::Groups<Handle<char>, int> groups;
    groups.set(list, list.front_handle(), 0);
    expect_assert("at the end", [&] { ++ ++groups.members(list, 0).begin(); });
    expect_assert("at the end", [&] { ++groups.entries(list).end(); });
    expect_assert("detached", [&] { static_cast<void>(std::next(hidden)); });
    expect_assert("for_each_reverse", [&] {
        const auto it = std::next(list.rbegin());
        list.pop_front();
        list.detach(list.back_handle());
        static_cast<void>(*it);
    });
    CHECK_THROWS_AS(list.splice(list.end(), list, hidden), std::out_of_range);
    CHECK(list.erase(hidden) == list.end());
}

TEST_CASE("entries visits each survivor once, by the fronts at its start, whatever is erased") {
    for (unsigned doomed = 0; doomed < 64; ++doomed) {
        auto list = letters("abcdefg");
        stable_list::Groups<Handle<char>, int> groups(room, 1);
        for (const char c :
             std::string("gfacebd")) { // so the fronts come before and after the rest
            groups.set(list, named(list, c), c % 2);
        }
        list.erase(named(list, 'g'));
        std::string expected = "a";
        for (const char c : std::string("cefbd")) {
            expected += (doomed >> (c - 'a') & 1U) != 0 ? "" : std::string(1, c);
        }
        std::string seen;
        for (const auto entry : groups.entries(list)) {
            seen += list[entry.handle];
            list.remove_if([&](char c) { return (doomed >> (c - 'a') & 1U) != 0; });
            groups.prune(list);
        }
        CHECK(seen == expected);
    }
}

TEST_CASE("a group loop stops where it cannot know its way") {
    auto list = letters("abc");
    stable_list::Groups<Handle<char>, int> groups;
    list.for_each([&](auto handle, char) { groups.set(list, handle, 0); });
    expect_assert("another entries loop", [&] {
        for (const auto entry : groups.entries(list)) {
            list.erase(entry.handle);
            static_cast<void>(groups.entries(list));
        }
    });
    groups.move_before(list, named(list, 'c'), named(list, 'a'));
    expect_assert("hides where it stood", [&] {
        for (const auto member : groups.members(list, 0)) {
            list.erase(groups.next(list, member.handle));
            list.erase(member.handle);
            groups.set(list, list.push_back('x'), 0);
            groups.prune(list);
        }
    });
}

} // namespace loops
