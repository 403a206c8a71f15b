// A list or a `Groups` that is in use cannot be replaced, and its elements cannot be moved.
#include "support/testing.hpp"

#include "support/asserting.hpp"
#include "support/in_use.hpp"
#include "support/mortals.hpp"
#include "support/snapshots.hpp"
#include "support/test_allocator.hpp"

#include <stable_list/groups.hpp>

#include <memory>
#include <optional>

namespace in_use {
namespace {

using Letters = StableList<char>;
using Teams = stable_list::Groups<Handle<char>>;

/// Every way to replace `used` without a load. Most are noexcept, so each runs in a child process.
template <class Container>
void expect_no_transfer(const char* words, Container& used, Container& other, const Use& use) {
    const Action transfers[] = {
        [&] { used = other; },
        [&] { used = std::move(other); },
        [&] { other = std::move(used); },
        [&] { const Container taken(std::move(used)); },
        [&] { const Container taken(std::move(used), other.get_allocator()); },
        [&] { used.swap(other); },
        [&] { other.swap(used); },
        [&] { std::swap(other, used); },
    };
    int transfer = 0;
    for (const Action& action : transfers) {
        CAPTURE(transfer);
        expect_assert(words, [&] { use(action); });
        ++transfer;
    }
}

/// The list "abc", all in group 0.
struct Team {
    Team() {
        for (const auto handle : list.handles()) {
            groups.set(list, handle, 0);
        }
    }
    Letters list = letters("abc");
    Teams groups;
};

/// Its destructor erases another element of `home`, and so does the destructor of an old copy.
template <class Options, template <class...> class Allocator = std::allocator>
struct Rider {
    using List = StableList<Rider, Options, Allocator<Rider>>;

    Rider(List* list, Handle<Rider, Options> horse) : home(list), mount(horse) {}
    Rider(const Rider&) noexcept = default;
    Rider& operator=(const Rider&) = delete;
    ~Rider() { home->erase(mount); }

    /// Adds two elements to `list`, each of which erases the other from `home`.
    static void add_pair(List& list, List& home) {
        const auto first = list.emplace_back(&home, Handle<Rider, Options>{});
        list[first].mount = list.emplace_back(&home, first);
    }

    List* home;
    Handle<Rider, Options> mount;
};
template <class T>
using InArena = TestAllocator<T>;

} // namespace

TEST_CASE("a list in use cannot be assigned to, moved from or swapped") {
    Letters list = letters("abc");
    Letters other = letters("xy");
    with_every_use(
        list, [&](const Use& use) { expect_no_transfer("the list is in use", list, other, use); });
}

TEST_CASE_TEMPLATE("the rule for a list in use holds for each storage", Options, Inlined, Growing) {
    auto list = letters<Options>("abc");
    auto other = letters<Options>("xy");
    expect_no_transfer("the list is in use", list, other, guard_of(list));
}

TEST_CASE("the rule for a list in use holds between unequal allocators") {
    Arena first;
    Arena second;
    Rider<Default, InArena>::List list(2, first);
    Rider<Default, InArena>::List other(2, second);
    expect_no_transfer("the list is in use", list, other, guard_of(list));
}

TEST_CASE("a list stays in use after its walk has cleared it, and until its last guard ends") {
    Letters list = letters("abc");
    const Letters other = letters("xy");
    list.for_each([&](char) {
        list.clear();
        CHECK_ASSERTS("the list is in use", list = other);
    });
    {
        const auto outer = list.defer_destruction();
        guard_of(list)([] {});
        CHECK_ASSERTS("act on it after the frame", list = other);
    }
    list = other;
    CHECK(spelled(list) == "xy");
}

TEST_CASE("a vector that grows cannot move a list that is in use") {
    std::vector<Letters> rooms;
    rooms.push_back(letters("abc"));
    expect_assert("the list is in use",
                  [&] { rooms[0].for_each([&](char) { rooms.reserve(rooms.capacity() + 1); }); });
}

TEST_CASE("a load into a list in use asserts, even if the data is bad") {
    Letters list = letters("abc");
    const Bytes good = save_snapshot(letters("xy"));
    for (const Bytes& bytes : {good, Bytes(good.begin(), good.end() - 1), Bytes{}}) {
        expect_refused_in_every_use(list, [&] { static_cast<void>(load(list, bytes)); });
        expect_refused_in_every_use(list, [&] {
            Reader in(bytes.data(), bytes.size());
            static_cast<void>(load_snapshot(list, in));
        });
    }
    auto layout = export_layout(list);
    const auto restore_it = [&] {
        static_cast<void>(restore(list, layout, [](Handle<char>) { return 'x'; }));
    };
    expect_refused_in_every_use(list, restore_it);
    layout.order.push_back(layout.order.front());
    expect_refused_in_every_use(list, restore_it);
    layout.wrap_generations = true;
    expect_refused_in_every_use(list, restore_it);
}

TEST_CASE("load_value asserts only when it assigns to a list in use") {
    Letters list = letters("abc");
    const Bytes bytes = save_value(letters("xy"));
    with_every_use(list, [&](const Use& use) {
        expect_assert("the list is in use", [&] {
            use([&] { static_cast<void>(load_value(list, bytes.data(), bytes.size())); });
        });
        use([&] { CHECK_FALSE(load_value(list, bytes.data(), bytes.size() - 1)); });
    });
    CHECK(spelled(list) == "abc");
}

TEST_CASE("a list in use can be copied, saved, cleared and destroyed") {
    Letters list = letters("abc");
    with_every_use(list, [&](const Use& use) {
        Letters assigned;
        Letters loaded(room);
        use([&] {
            assigned = list;
            CHECK(load(loaded, save_snapshot(list)));
        });
        CHECK(spelled(assigned) + spelled(loaded) == "abcabc");
    });

    auto doomed = std::make_unique<Letters>(list);
    const auto guard = doomed->defer_destruction();
    int visits = 0;
    doomed->for_each([&](char) {
        ++visits;
        doomed->clear();
        doomed.reset();
    });
    CHECK(visits == 1);
}

TEST_CASE("a Groups in its own for_each cannot be assigned to, moved from, swapped or loaded") {
    Team team;
    Teams other = team.groups;
    const Bytes snapshot = save_snapshot(other);
    const Bytes value = save_value(other);
    const Use uses[] = {
        [&](const Action& action) { team.groups.for_each(team.list, 0, [&](char) { action(); }); },
        [&](const Action& action) {
            team.groups.for_each(std::as_const(team.list), 0, [&](char) { action(); });
        },
    };
    for (const Use& use : uses) {
        expect_no_transfer("the Groups is in use", team.groups, other, use);
        for (const Bytes& bytes : {snapshot, Bytes{}}) {
            CHECK_ASSERTS("the Groups is in use",
                          use([&] { static_cast<void>(load(team.groups, bytes)); }));
        }
        expect_assert("the Groups is in use", [&] {
            use([&] { static_cast<void>(load_value(team.groups, value.data(), value.size())); });
        });
        use([&] { CHECK_FALSE(load_value(team.groups, value.data(), value.size() - 1)); });
    }
    CHECK(team.groups.count(team.list, 0) == 3);
}

TEST_CASE("a Groups may grow and be copied in its own for_each") {
    Team team;
    std::string seen;
    team.groups.for_each(team.list, 0, [&](char letter) {
        team.groups.reserve(2 * team.groups.capacity());
        CHECK(Teams(team.groups).count(team.list, 0) == 3);
        seen += letter;
    });
    CHECK(seen == "abc");
}

TEST_CASE("a Groups is not in use while only its list is") {
    Team team;
    const Teams saved = team.groups;
    with_every_use(team.list, [&](const Use& use) {
        team.groups.clear();
        use([&] { team.groups = saved; });
        CHECK(team.groups.count(team.list, 0) == 3);
    });
}

TEST_CASE("a group's walk with a const list or a const Groups asserts after a replacement") {
    Team team;
    const Letters same = team.list;
    int visits = 0;
    const auto replace = [&](char) {
        ++visits;
        team.list = same;
    };
    const char* const words = "the list was assigned";
    CHECK_ASSERTS(words, team.groups.for_each(std::as_const(team.list), 0, replace));
    CHECK_ASSERTS(words, std::as_const(team.groups).for_each(team.list, 0, replace));
    CHECK_ASSERTS(words, std::as_const(team.groups).for_each(std::as_const(team.list), 0, replace));
    CHECK(visits == 3);
}

// reserve.

TEST_CASE("a reserve that moves the elements asserts in every editing walk") {
    Letters list = letters("abc");
    with_every_walk(list, [&](const Use& use) {
        CHECK_ASSERTS("it would move the elements", use([&] { list.reserve(room + 1); }));
        use([&] { list.reserve(room); });
        CHECK(list.capacity() == room);
    });
}

TEST_CASE("a Paged reserve works in every editing walk") {
    auto list = letters<Growing>("abc");
    const char* const front = &list.front();
    with_every_walk(list, [&](const Use& use) {
        const std::size_t wanted = list.capacity() + 100;
        use([&] { list.reserve(wanted); });
        CHECK(list.capacity() >= wanted);
    });
    CHECK(&list.front() == front);

    std::string seen;
    list.for_each([&](char letter) {
        list.reserve(2 * list.capacity());
        seen += letter;
    });
    CHECK(seen == "abc");
}

TEST_CASE("the destructors of the old copies find every handle stale after a reserve") {
    for (const bool is_guarded : {false, true}) {
        Rider<Default>::List list(2);
        Rider<Default>::add_pair(list, list);
        const auto first = list.begin();
        const Action reserve = [&] { list.reserve(3); };
        is_guarded ? guard_of(list)(reserve) : reserve();
        CHECK(list.size() == 2);
        CHECK(list.validate());
        CHECK(std::next(first).handle() == list.back_handle());
    }
}

TEST_CASE("the destructors of the old copies erase nothing from an Inline list that was moved to") {
    Rider<Inlined>::List world;
    Rider<Inlined>::List next;
    Rider<Inlined>::add_pair(next, world);
    world = std::move(next);
    CHECK(world.size() == 2);
    next.swap(world);
    world.swap(next);
    CHECK(world.size() == 2);
    CHECK(world.validate());
}

TEST_CASE("the destructors of the old copies erase nothing after a move between allocators") {
    using Element = Rider<Default, InArena>;
    for (const std::size_t capacity : {2U, 3U}) {
        for (int transfer = 0; transfer < 3; ++transfer) {
            CAPTURE(capacity);
            CAPTURE(transfer);
            Arena first;
            Arena second;
            Element::List world(capacity, first);
            Element::List next(2, second);
            Element::add_pair(next, world);
            if (transfer == 0) {
                world = std::move(next);
            } else {
                transfer == 1 ? world.swap(next) : next.swap(world);
            }
            CHECK(world.size() == 2);
            CHECK(world.validate());
        }
    }
}

// Elements that are waiting, or being built.

TEST_CASE("only list[handle] reaches an erased element that is waiting") {
    Mortals<> mortals("abc");
    auto& list = mortals.list;
    const auto a = mortals['a'];
    const Mortal* const address = list.get(a);
    {
        const auto guard = list.defer_destruction();
        list.erase(a);
        CHECK(&list[a] == address);
        CHECK(std::as_const(list)[a].name == 'a');
        CHECK_FALSE((list.contains(a) || list.get(a) || list.erase(a) || list.move_to_back(a)));
        CHECK_THROWS_AS(static_cast<void>(list.at(a)), std::out_of_range);

        CHECK(list.take(mortals['b']).has_value());
        CHECK(list[mortals['b']].name == '_');
    }
    CHECK_ASSERTS("stale handle", list[a]);

    list.for_each([&](Handle<Mortal> own, Mortal& mortal) {
        list.erase(own);
        CHECK(&list[own] == &mortal);
    });
    CHECK_ASSERTS("stale handle", list[mortals['c']]);
}

TEST_CASE("list[handle] asserts for every other handle of a slot that is waiting") {
    Letters list = letters("a");
    const auto earlier = list.front_handle();
    list.erase(earlier);
    const auto waiting = list.push_back('b');
    const auto guard = list.defer_destruction();
    list.clear();
    CHECK(list[waiting] == 'b');
    for (const auto stale : {earlier, Handle<char>{}, Handle<char>::from_parts(0, 0),
                             Handle<char>::from_parts(0, waiting.generation() + 1),
                             Handle<char>::from_parts(1, 1), Handle<char>::from_bits(~0ULL)}) {
        CHECK_ASSERTS("stale handle", list[stale]);
    }
}

TEST_CASE("list[handle] asserts for a waiting element once its destructor runs") {
    Mortals<> mortals("ab");
    auto& list = mortals.list;
    std::string heard;
    list.front().last_words = [&] {
        heard = assert_in([&] { static_cast<void>(list[mortals['a']]); });
        CHECK(list[mortals['b']].name == 'b');
    };
    guard_of(list)([&] { mortals.erase("ab"); });
    CHECK(mentions(heard, "stale handle"));
}

TEST_CASE("list[handle] says that an element is still being built") {
    Letters list(2);
    const auto added = list.push_back_with([&](Handle<char> own) {
        CHECK_ASSERTS("still being built", list[own]);
        CHECK_ASSERTS("still being built", std::as_const(list)[own]);
        CHECK_ASSERTS("stale handle", list[Handle<char>::from_parts(0, own.generation() + 1)]);
        return 'a';
    });
    CHECK(list[added] == 'a');
}

TEST_CASE("a pop from a list whose elements are all waiting names them") {
    Letters list(2, {'a', 'b'});
    guard_of(list)([&] {
        list.clear();
        CHECK(list.full());
        expect_assert("waiting", [&] { list.pop_front(); });
        expect_assert("waiting", [&] { list.pop_back(); });
        CHECK_FALSE(list.try_push_back('c'));
    });
    CHECK_FALSE(mentions(output_until_stopped([&] { list.pop_front(); }), "waiting"));
}

} // namespace in_use
