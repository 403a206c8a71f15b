// When a Groups drops a stale member, and how a members loop goes on without its own.
#include "support/testing.hpp"

#include <stable_list/groups.hpp>

namespace stale_members {
namespace {

using Rooms = stable_list::Groups<Handle<char>, int>;

/// Makes each read that may drop members.
template <class AnyRooms, class List>
std::string read_room(AnyRooms& rooms, const List& list) {
    std::string names;
    static_cast<void>(rooms.front(list, 0));
    static_cast<void>(rooms.back(list, 0));
    rooms.for_each(list, 0, [&](char c) { names += c; });
    CHECK(rooms.validate());
    return names;
}

/// A key that counts its comparisons. A search of a group makes one for each row that it passes.
enum class Counted { monsters, loot };
std::size_t key_comparisons = 0;

bool operator==(Counted a, Counted b) {
    ++key_comparisons;
    return static_cast<int>(a) == static_cast<int>(b);
}
bool operator!=(Counted a, Counted b) {
    return !(a == b);
}

} // namespace

TEST_CASE("a read with an older copy of the list drops no newer member") {
    auto list = letters("abc");
    list.pop_back();
    const auto older = list;
    list.pop_front();
    Rooms rooms;
    rooms.set(list, list.front_handle(), 0);
    for (const char c : {'x', 'y', 'z'}) { // the older copy has these slots live, free and unused
        rooms.set(list, list.push_back(c), 0);
    }
    CHECK(read_room(rooms, older) == "b");
    CHECK(read_room(rooms, StableList<char>()) == "");
    CHECK(read_room(rooms, list) == "bxyz");
    CHECK(rooms.prune(older) == 3);
    CHECK(read_room(rooms, list) == "b");
}

TEST_CASE("a read drops a member that the list has erased, whatever became of its slot") {
    auto list = letters("abcd");
    Rooms rooms;
    for (const auto handle : list.handles()) {
        rooms.set(list, handle, 0);
    }
    list.pop_front();
    list.pop_front();
    list.push_back('x');
    const auto guard = list.defer_destruction();
    list.erase(list.front_handle());
    CHECK(read_room(rooms, list) == "d");
    CHECK(rooms.prune(list) == 0);
}

TEST_CASE("with wrap_generations, a read drops every member that the list lacks") {
    auto list = letters<Wrapping<Tiny>>("a");
    const auto older = list;
    list.clear();
    stable_list::Groups<Handle<char, Tiny>, int> rooms;
    rooms.set(list, list.push_back('b'), 0);
    CHECK(read_room(rooms, older) == "");
    CHECK(read_room(rooms, list) == "");
}

TEST_CASE("a members loop that replaces members costs the same a step in a longer group") {
    const auto comparisons_a_step = [](std::size_t size, Counted replacement_joins) {
        StableList<char> list(size);
        stable_list::Groups<Handle<char>, Counted> kinds(size);
        while (!list.full()) {
            kinds.set(list, list.push_back('m'), Counted::monsters);
        }
        key_comparisons = 0;
        std::size_t steps = 0;
        for (const auto member : kinds.members(list, Counted::monsters)) {
            if (++steps % 4 == 0) {
                list.erase(member.handle);
                kinds.move_to_front(list, list.push_back('n'), replacement_joins); // in its row
            }
        }
        CHECK(steps == size);
        CHECK(key_comparisons >= size);
        return static_cast<double>(key_comparisons) / static_cast<double>(size);
    };
    for (const Counted group : {Counted::loot, Counted::monsters}) {
        CHECK(comparisons_a_step(2000, group) < 1.25 * comparisons_a_step(200, group));
    }
}

TEST_CASE("a members loop whose member is replaced goes on, whatever happens to the next one") {
    const auto visits = [](void (*edit)(StableList<char>&, Rooms&)) {
        auto list = letters("abcd");
        Rooms rooms;
        for (const auto handle : list.handles()) {
            rooms.set(list, handle, 0);
        }
        std::string seen;
        for (const auto member : rooms.members(list, 0)) {
            seen += member.value;
            if (member.value == 'b') {
                list.erase(member.handle);
                rooms.set(list, list.push_back('x'), 0);
                edit(list, rooms);
            }
        }
        return seen;
    };
    using List = StableList<char>;
    CHECK(visits([](List&, Rooms&) {}) == "abcdx");
    CHECK(visits([](List& list, Rooms&) { list.erase(named(list, 'c')); }) == "abdx");
    CHECK(visits([](List& list, Rooms& rooms) { rooms.set(list, named(list, 'c'), 1); }) == "abdx");
    CHECK(visits([](List& list, Rooms& rooms) { rooms.move_to_back(list, named(list, 'c'), 0); }) ==
          "abdxc");
    CHECK(visits([](List& list, Rooms& rooms) {
              list.erase(named(list, 'c'));
              rooms.set(list, list.push_back('y'), 0); // in its row
          }) == "abdxy");
}

} // namespace stale_members
