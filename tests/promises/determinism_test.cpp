// Promise 3: the same calls give the same handles.
#include "support/testing.hpp"

#include <stable_list/state_hash.hpp>

#include <algorithm>
#include <set>

namespace {
/// The next few handles, as "slot.generation".
template <class List>
std::string next_handles(List& list, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
        const auto handle = list.emplace_back();
        text += std::to_string(handle.index()) + "." + std::to_string(handle.generation()) + " ";
    }
    return text;
}
} // namespace

TEST_CASE_TEMPLATE("slots are used from 0, and the last freed comes first", Options, EVERY_KIND) {
    auto list = letters<Options>("");
    CHECK(next_handles(list, 5) == "0.1 1.1 2.1 3.1 4.1 ");
    for (const std::size_t slot : {3U, 0U, 2U}) {
        list.erase(list.handle_at_slot(slot));
    }
    CHECK(next_handles(list, 4) == "2.2 0.2 3.2 5.1 ");
}

TEST_CASE_TEMPLATE("bulk erases free front to back", Options, EVERY_KIND) {
    auto list = letters<Options>("abcd");
    list.move_to_front(named(list, 'c'));
    SUBCASE("remove_if") {
        CHECK(list.remove_if([](char c) { return c != 'd'; }) == 3);
    }
    SUBCASE("erase_if") {
        CHECK(erase_if(list, [](auto handle, char) { return handle.index() != 3; }) == 3);
    }
    SUBCASE("a range") {
        CHECK(*list.erase(list.begin(), std::prev(list.end())) == 'd');
    }
    CHECK(next_handles(list, 3) == "1.2 0.2 2.2 ");
}

TEST_CASE_TEMPLATE("clear starts again from the lowest slot", T, char, std::string) {
    StableList<T> list(room);
    next_handles(list, 3);
    list.move_to_front(list.handle_at_slot(1));
    list.erase(list.handle_at_slot(2));
    list.clear();
    CHECK(list.available() == room);
    CHECK(next_handles(list, 4) == "0.2 1.2 2.2 3.1 ");
}

namespace {
template <class List>
std::uint64_t hash(const List& list) {
    return state_hash(list, [](char letter) { return letter; });
}
} // namespace

TEST_CASE_TEMPLATE("the hash is the same for any capacity, storage and platform", Options,
                   EVERY_KIND) {
    auto list = lived_in<Options>();
    CHECK(hash(list) == 12996466322348677575U);
    list.reserve(std::min(2 * room, list.max_size()));
    CHECK(hash(list) == hash(lived_in()));
}

TEST_CASE("the hash differs exactly where identical does") {
    using List = StableList<char>;
    std::vector<List> lists{List(4)};
    for (std::size_t next = 0; lists.size() < 600; ++next) { // every short history
        for (int edit = 0; edit < 6; ++edit) {
            List list = lists[next];
            const auto any = list.handle_at_slot(next % 3);
            if (edit < 2) {
                static_cast<void>(list.try_push_back(edit == 0 ? '\0' : 'b'));
            } else {
                edit == 2   ? list.erase(any)
                : edit == 3 ? list.detach(any)
                : edit == 4 ? list.move_to_front(any)
                            : list.erase(list.back_handle());
            }
            if (std::none_of(lists.begin(), lists.end(),
                             [&](const List& seen) { return identical(seen, list); })) {
                lists.push_back(list);
            }
        }
    }
    std::set<std::uint64_t> hashes;
    for (const List& list : lists) {
        hashes.insert(hash(list));
    }
    CHECK(hashes.size() == lists.size());
}

TEST_CASE("the hash may come from a member") {
    struct Soldier {
        int health;
    };
    const StableList<Soldier> units(1, {{7}});
    CHECK(state_hash(units, &Soldier::health) == hash(letters("\7")));
}

TEST_CASE("the hash of groups is of the live members, their keys and their order alone") {
    using Rooms = stable_list::Groups<Handle<char>, int>;
    auto list = letters("abcd");
    const auto hash_after = [&](Rooms groups, auto edit) {
        for (const char c : {'b', 'c', 'd'}) {
            groups.set(list, named(list, c), c == 'd' ? -1 : 7);
        }
        edit(groups);
        return state_hash(groups, list);
    };
    Rooms with_a_stale_member(room, 1);
    with_a_stale_member.set(list, list.front_handle(), 7);
    list.pop_front();
    const std::uint64_t hash = hash_after({}, [](Rooms&) {});
    CHECK(hash == hash_after(with_a_stale_member, [](Rooms&) {}));
    CHECK(hash == hash_after(Rooms(500, 900), [](Rooms&) {}));
    CHECK(hash != hash_after({}, [&](Rooms& it) { it.move_to_back(list, named(list, 'b'), 7); }));
    CHECK(hash != hash_after({}, [&](Rooms& it) { it.set(list, named(list, 'd'), 8); }));
    CHECK(hash != hash_after({}, [&](Rooms& it) { it.remove(list, named(list, 'd')); }));
}
