#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/test_allocator.hpp"

#include <stable_list/handle_map.hpp>

#include <memory>

using stable_list::HandleMap;
using Key = Handle<char>;

TEST_CASE("an entry never answers for another generation") {
    HandleMap<Key, std::string> names(4);
    const Key old_one = Key::from_parts(2, 1);
    const Key new_one = Key::from_parts(2, 2);
    CHECK(put(names, old_one, "old"));
    CHECK(names.get(new_one) == nullptr);
    CHECK_FALSE(names.erase(new_one));

    CHECK(put(names, new_one, "new"));
    CHECK(names.size() == 1);
    CHECK_FALSE(names.contains(old_one));
    CHECK(*std::as_const(names).get(new_one) == "new");
    CHECK(names.erase(new_one));
    CHECK(names.empty());
    CHECK_FALSE(names.contains(new_one));
}

TEST_CASE("null and out-of-range handles are refused, with no allocation") {
    HandleMap<Key, int> map(4);
    const StableList<char> list(4, {'a', 'b'});
    const auto try_bad_keys = [&] {
        for (const Key key :
             {Key{}, Key::from_parts(1, 0), Key::from_parts(4, 1), Key::from_bits(~0ULL)}) {
            CHECK_FALSE((map.set(list, key, 1) || map.contains(key) || map.erase(key)));
        }
    };
    CHECK(heap_use_of(try_bad_keys).calls == 0);
    CHECK(map.empty());

    put(map, Key::from_parts(3, 1), 3);
    map.reserve(5);
    map.reserve(1);
    CHECK(put(map, Key::from_parts(4, 1), 4));
    CHECK(*map.get(Key::from_parts(3, 1)) == 3);
}

TEST_CASE("iteration is in slot order, and prune drops the erased") {
    auto list = letters("abcd");
    HandleMap<Key, std::unique_ptr<char>> copies(list.capacity());
    list.for_each_reverse([&](Key key, char c) { put(copies, key, std::make_unique<char>(c)); });
    list.erase(named(list, 'b'));
    list.push_back('x');
    list.detach(named(list, 'c'));
    CHECK(copies.prune(list) == 1);

    std::string seen;
    for (auto [key, value] : std::as_const(copies)) {
        CHECK(list[key] == *value);
        seen += *value;
    }
    CHECK(seen == "acd");
    auto it = copies.begin();
    CHECK(*(*it++).value == 'a');
    CHECK(*(*it).value == 'c');
    copies.clear();
    CHECK(copies.begin() == copies.end());
    CHECK(copies.empty());
}

TEST_CASE("a value that cannot be assigned is replaced, however often") {
    HandleMap<Key, Fragile> map(1);
    for (int i = 1; i < 600; ++i) {
        REQUIRE(put(map, Key::from_parts(0, 1), i));
    }
    CHECK(map.get(Key::from_parts(0, 1))->value == 599);
    CHECK(Fragile::alive == 1);
}

TEST_CASE("clear also takes what a destructor adds to a slot that it has passed") {
    HandleMap<Key, std::shared_ptr<void>> map(2);
    const auto add_one = [&](void*) { put(map, Key::from_parts(0, 1), nullptr); };
    put(map, Key::from_parts(1, 1), std::shared_ptr<void>(nullptr, add_one));
    map.clear();
    CHECK(map.empty());
    CHECK_FALSE(map.contains(Key::from_parts(0, 1)));
}

TEST_CASE("a map copies and moves between allocators, and survives a throw") {
    using Map = HandleMap<Key, Fragile, TestAllocator<Fragile>>;
    const Key key = Key::from_parts(1, 7);
    at_every_throw_point([&](int length) {
        Arena first;
        Arena second;
        Map source(2, first);
        put(source, key, 5);
        Map map(1, second);
        put(map, Key::from_parts(0, 1), 1);
        const bool blew = Fuse::blows(length, [&] {
            map = source;
            map = Map(Map(source, second), first);
            Map& alias = map;
            map = alias;
            map = std::move(alias);
        });
        CHECK(map.size() == static_cast<std::size_t>(std::distance(map.begin(), map.end())));
        CHECK((blew || map.get(key)->value == 5));

        const Map taken(std::move(source), second);
        CHECK(taken.get(key)->value == 5);
        CHECK_FALSE(source.contains(key));
        return blew;
    });
}

TEST_CASE("set follows a growing list, and refuses a stale handle") {
    StableList<int, Growing> list;
    stable_list::HandleMap<Handle<int>, std::string> names;
    const auto first = list.push_back(0);
    CHECK(names.set(list, first, std::string(40, 'x')));
    while (list.size() < 100) {
        CHECK(names.set(list, list.push_back(0), *names.get(first))); // growth moves the argument
    }
    CHECK(names.size() == 100);
    CHECK(names.capacity() == list.capacity());
    CHECK(*names.get(list.handle_at_slot(64)) == std::string(40, 'x'));

    list.erase(first);
    const auto heir = list.push_back(1);
    CHECK(names.set(list, heir, "heir"));
    CHECK_FALSE(names.set(list, first, "late"));
    CHECK_FALSE(names.set(list, {}, "null"));
    CHECK(*names.get(heir) == "heir");
}
