// Groups. The model test in support/grouping.hpp tries its calls in every combination.
#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/golden.hpp"
#include "support/golden_worlds.hpp"
#include "support/snapshots.hpp"
#include "support/test_allocator.hpp"

#include <limits>

namespace {
using Grouped = StableList<char>;

template <class AnyGroups, class List, class Key>
std::string group_of(const AnyGroups& groups, const List& list, Key key) {
    std::string text;
    for (const auto [handle, letter] : groups.members(list, key)) {
        text += letter;
    }
    CHECK(groups.count(list, key) == text.size());
    CHECK(groups.validate());
    return text;
}

/// Puts each capital in group 1, and each other letter in group 0.
LetterGroups by_case(const Grouped& list, std::size_t group_count = 0) {
    LetterGroups groups(list.capacity(), group_count);
    list.for_each([&](auto handle, char c) { groups.set(list, handle, c < 'a' ? 1 : 0); });
    return groups;
}
} // namespace

TEST_CASE(
    "an assignment leaves nothing behind in the rows and the groups that its source never used") {
    const Grouped list = letters("abcdE");
    LetterGroups few(list.capacity());
    few.set(list, named(list, 'a'), 0);
    LetterGroups many = by_case(list);
    many.set(list, named(list, 'd'), 40);
    const LetterGroups kept = many;

    many = few;
    CHECK(group_of(many, list, 0) + group_of(many, list, 1) + group_of(many, list, 40) == "a");
    CHECK_FALSE(many.key_of(list, named(list, 'E')));
    CHECK(state_hash(many, list) == state_hash(few, list));

    few = kept;
    CHECK(group_of(few, list, 0) + group_of(few, list, 1) + group_of(few, list, 40) == "abcEd");
    few.clear();
    few.set(list, named(list, 'c'), 40);
    CHECK(group_of(few, list, 0) + group_of(few, list, 1) + group_of(few, list, 40) == "c");
}

TEST_CASE("owners that used one slot in turn keep their children apart") {
    const Grouped list = letters("abc");
    StableList<int> owners(1);
    stable_list::Groups<Handle<char>, Handle<int>> children(list.capacity());
    const auto dead = owners.push_back(0);
    owners.erase(dead);
    const auto heir = owners.push_back(1);
    REQUIRE(heir.index() == dead.index());
    children.set(list, named(list, 'a'), dead);
    children.set(list, named(list, 'b'), heir);
    children.set(list, named(list, 'c'), dead);
    children.move_to_front(list, named(list, 'c'), dead);
    CHECK(group_of(children, list, dead) + '/' + group_of(children, list, heir) == "ca/b");
    CHECK(group_of(children, list, Handle<int>()).empty());
}

TEST_CASE("set keeps a member's place, and the moves choose one") {
    const Grouped list = letters("abCdE");
    auto groups = by_case(list, 1); // one chain for all keys
    const auto at = [&](char c) { return named(list, c); };
    CHECK(groups.set(list, at('a'), 0));
    CHECK(group_of(groups, list, 0) == "abd");
    CHECK(groups.move_to_back(list, at('a'), 0));
    CHECK(groups.move_to_front(list, at('E'), 0));
    CHECK(groups.move_after(list, at('b'), at('C')));
    CHECK(groups.move_before(list, at('a'), at('d')));
    CHECK(group_of(groups, list, 0) + '/' + group_of(groups, list, 1) == "Ead/Cb");
    CHECK(groups.key_of(list, at('b')) == 1);
    CHECK((groups.next(list, at('E')) == at('a') && !groups.prev(list, at('C'))));

    CHECK(groups.remove(list, at('C')));
    CHECK_FALSE(groups.remove(list, at('C')));
    CHECK_FALSE(groups.move_after(list, at('a'), at('C')));
    CHECK_FALSE(groups.key_of(list, at('C')));
    CHECK(groups.front(list, 1) == groups.back(list, 1));
}

TEST_CASE("an erased member is never shown, and a detached one stays") {
    Grouped list = letters("abcd");
    auto groups = by_case(list);
    const auto gone = named(list, 'a');
    list.erase(gone);
    list.detach(named(list, 'b'));
    const auto heir = list.push_back('x');
    CHECK(group_of(groups, list, 0) == "bcd");
    CHECK_FALSE((groups.key_of(list, heir) || groups.key_of(list, gone)));
    CHECK_FALSE((groups.set(list, gone, 1) || groups.move_to_front(list, {}, 0)));
    for (const auto [handle, letter] : groups.members(list, 0)) {
        letter = 'z';
        list.erase(handle);
    }
    CHECK(groups.prune(list) == 4);
    CHECK(entries_of(groups, list).empty());
}

TEST_CASE("taking the front of a queue drops the erased members before it") {
    Grouped list = letters("abcd");
    auto groups = by_case(list);
    list.erase(groups.front(list, 0));
    list.erase(groups.front(list, 0));
    CHECK(list[groups.front(list, 0)] == 'c');
    CHECK(groups.prune(list) == 0);
}

TEST_CASE("any key will do: negative, huge, an enum, or a handle by all its bits") {
    Grouped list = letters("pab");
    const auto parent = list.front_handle();
    stable_list::Groups<Handle<char>, Handle<char>> children;
    children.set(list, named(list, 'a'), parent);
    list.erase(parent);
    CHECK(group_of(children, list, list.push_back('q')).empty());
    CHECK(group_of(children, list, parent) == "a");

    LetterGroups groups;
    groups.set(list, named(list, 'a'), std::numeric_limits<int>::min());
    groups.set(list, named(list, 'b'), -1);
    CHECK(group_of(groups, list, std::numeric_limits<int>::min()) == "a");

    stable_list::Groups<Handle<char>, Side> sides(room, 2);
    sides.set(list, named(list, 'b'), Side::enemy);
    CHECK(sides.key_of(list, named(list, 'b')) == Side::enemy);
}

TEST_CASE("a walk visits each member once, while the list and the groups change and grow") {
    StableList<char, Growing> list(6, {'a', 'B', 'c', 'd', 'e', 'f'});
    LetterGroups groups;
    list.for_each([&](auto handle, char c) { groups.set(list, handle, c == 'B' ? 8 : 0); });
    std::string visited;
    groups.for_each(list, 0, [&](auto self, char c) {
        visited += c;
        if (c == 'c') {
            groups.set(list, self, 1); // the walk falls back on B, of another group
            list.erase(named(list, 'd'));
            groups.move_to_front(list, named(list, 'e'), 0);
            groups.move_to_back(list, named(list, 'f'), 0); // where it is
            while (list.size() < 100) {
                groups.set(list, list.push_back('n'), 0);
            }
        }
    });
    CHECK(visited == "acf");
    CHECK(groups.count(list, 0) == 98);
}

TEST_CASE("clearing or destroying the groups ends a walk, and a const walk may not regroup") {
    Grouped list = letters("abc");
    auto groups = std::make_unique<LetterGroups>(by_case(list));
    const LetterGroups copy = *groups;
    const auto regroup = [&](auto self, char) { groups->set(list, self, 1); };
    CHECK_ASSERTS("the Groups was edited", std::as_const(*groups).for_each(list, 0, regroup));
    int visits = 0;
    groups->for_each(list, 0, [&](char) { ++visits, groups->clear(); });
    *groups = copy;
    groups->for_each(list, 0, [&](char) { return ++visits, Walk::stop; });
    groups->for_each(list, 0, [&](char) { ++visits, groups.reset(); });
    CHECK(visits == 3);
}

TEST_CASE("a const walk can stop early") {
    const Grouped list = letters("abc");
    const LetterGroups groups = by_case(list);
    std::string seen;
    groups.for_each(list, 0, [&](char c) {
        seen += c;
        return c == 'b' ? Walk::stop : Walk::proceed;
    });
    CHECK(seen == "ab");
}

TEST_CASE("groups keep their members through reserve, a refused one, and self-assignment") {
    const Grouped list = letters("aBc");
    LetterGroups groups = by_case(list, 2);
    const LetterGroups& same = groups;
    groups.reserve(200);
    CHECK_THROWS_AS(groups.reserve(0xFFFFFFFF), std::length_error);
    groups = same;
    CHECK(groups.capacity() == 200);
    CHECK(group_of(groups, list, 0) + '/' + group_of(groups, list, 1) == "ac/B");
}

TEST_CASE("a stale member comes back with its handle, unless it was pruned") {
    auto list = letters<Wrapping<Tiny>>("a");
    const auto first = list.front_handle();
    stable_list::Groups<Handle<char, Tiny>, int> kept;
    kept.set(list, first, 5);
    auto pruned = kept;
    list.clear();
    pruned.prune(list);
    while (list.push_back('b') != first) {
        list.clear();
    }
    CHECK(kept.key_of(list, first) == 5);
    CHECK_FALSE(pruned.key_of(list, first));
}

TEST_CASE("edits, walks and a rollback allocate nothing") {
    Grouped list = letters("abCd");
    auto groups = by_case(list);
    auto saved = by_case(letters(""));
    const HeapUse use = heap_use_of([&] {
        saved = groups;
        groups.for_each(list, 0, [&](auto self, char c) { groups.set(list, self, c * 1000); });
        groups.clear();
        groups = saved;
    });
    CHECK(use.calls == 0);
    CHECK(group_of(groups, list, 0) == "abd");
}

TEST_CASE("groups copy, move and swap between allocators, and survive a throw") {
    using InArena = stable_list::Groups<Handle<char>, int, TestAllocator<int>>;
    const Grouped list = letters("ab");
    at_every_throw_point([&](int length) {
        Arena first;
        Arena second;
        InArena source(1, first);
        InArena other(2, 4, second);
        const bool blew = Fuse::blows(length, [&] {
            source.set(list, list.back_handle(), 7);
            other = source;
            other.set(list, list.front_handle(), 7);
            swap(source, other);
            other = InArena(std::move(source), second);
        });
        CHECK((source.validate() && other.validate()));
        CHECK((blew || (group_of(other, list, 7) == "ba" && source.capacity() == 0)));
        CHECK(other.get_allocator() == TestAllocator<int>(second));
        return blew;
    });
}

TEST_CASE("groups in one arena hand their memory over, so a swap or move cannot throw") {
    using InArena = stable_list::Groups<Handle<char>, int, TestAllocator<int>>;
    const Grouped list = letters("a");
    Arena arena;
    InArena full(1, arena);
    InArena empty(arena);
    full.set(list, list.front_handle(), 7);
    CHECK_FALSE(Fuse::blows(0, [&] {
        swap(full, empty);
        full = InArena(std::move(empty), arena);
    }));
    CHECK(group_of(full, list, 7) == "a");
}

TEST_CASE("a snapshot of groups opens whole, whatever the destination's group count") {
    const Grouped list = lived_in();
    const std::string file = golden_file("v1_groups.snapshot");
    for (LetterGroups groups : {LetterGroups(), LetterGroups(5, 1), LetterGroups(500, 2000)}) {
        REQUIRE(load_snapshot(groups, file.data(), file.size()).message() == "");
        CHECK(entries_of(groups, list) == "-7=1:1 -7=4:2 3=3:1 ");
    }
    const Bytes saved = save_snapshot(golden_groups(list));
    CHECK(std::string(reinterpret_cast<const char*>(saved.data()), saved.size()) == file);
}

TEST_CASE("a bad snapshot of groups names its fault, and changes nothing") {
    using Members = std::vector<std::pair<Handle<char>, std::int64_t>>;
    const Grouped list = lived_in();
    const auto error_for = [&](LetterGroups groups, std::size_t capacity, const Members& members,
                               std::size_t group_count = 0) {
        Bytes body;
        Writer(body).write_each(2, 4, 4, "<int>", 0, capacity, group_count, members);
        const std::string before = entries_of(groups, list);
        std::string message = load(groups, sealed(body)).message();
        CHECK((message.empty() || entries_of(groups, list) == before));
        return message;
    };
    const auto in_slot = [](std::uint32_t slot) { return Handle<char>::from_parts(slot, 1); };
    const LetterGroups kept = golden_groups(list);
    CHECK(error_for(kept, 4, {{in_slot(99), 0}}) == "");
    CHECK(mentions(error_for({}, 4, {}, ~std::size_t{0}), "group count"));
    CHECK(mentions(error_for(kept, 4, {{in_slot(1), 0}, {in_slot(1), 2}}), "listed twice"));
    CHECK(mentions(error_for(kept, 4, {{{}, 0}}), "generation 0"));
    CHECK(mentions(error_for({}, 4, {{in_slot(0xFFFFFFFF), 0}}), "needs capacity"));
    CHECK(mentions(error_for({}, 4, {{in_slot(20'000'000), 0}}), "max_capacity"));
    CHECK(mentions(error_for(kept, 4, {{in_slot(1), std::int64_t{1} << 40}}), "out of range"));
    LetterGroups groups;
    CHECK(mentions(load(groups, save_snapshot(list)).message(), "not of a Groups"));
}
