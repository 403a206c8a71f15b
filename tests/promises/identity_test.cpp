// Promises 1 and 2: a handle names its element while that lives, and nothing afterwards.
#include "support/testing.hpp"

#include "support/snapshots.hpp"

#include <functional>
#include <set>

TEST_CASE_TEMPLATE("a handle and an address outlast every edit to others", Options, EVERY_KIND) {
    auto list = letters<Options>("abc");
    const auto b = named(list, 'b');
    const char* const address = &list[b];
    for (int round = 0; round < 200; ++round) {
        list.push_front('x');
        list.move_to_back(b);
        list.pop_front();
        list.optimize();
    }
    CHECK(list.get(b) == address);
    CHECK(&list.at(b) == address);
    CHECK(&*list.find(b) == address);
    CHECK(list.handle_of(*address) == b);
    CHECK(list.handle_at_slot(b.index()) == b);
}

TEST_CASE_TEMPLATE("an erased handle is refused though its slot is reused", Options, EVERY_KIND) {
    auto list = letters<Options>("ab");
    const auto a = named(list, 'a');
    CHECK(list.erase(a));
    CHECK_FALSE(list.handle_at_slot(a.index()));
    CHECK(list.push_back('c').index() == a.index());

    CHECK_FALSE(list.contains(a));
    CHECK_FALSE(list.erase(a));
    CHECK_FALSE(list.take(a));
    CHECK(list.get(a) == nullptr);
    CHECK(list.find(a) == list.end());
    CHECK(std::as_const(list).find(a) == list.cend());
    CHECK(spelled(list) == "bc");
}

TEST_CASE_TEMPLATE("a handle stays stale after clear and another add", Options, EVERY_KIND) {
    auto list = letters<Options>("a");
    const auto first = list.front_handle();
    list.clear();
    CHECK(list.push_back('b') != first);
    CHECK_FALSE(list.contains(first));
}

TEST_CASE_TEMPLATE("only this list's elements have a handle in it", Options, EVERY_KIND) {
    const auto list = letters<Options>("ab");
    const auto other = letters<Options>("ab");
    const char outsider = 'a';
    CHECK_FALSE(list.handle_of(outsider));
    CHECK_FALSE(list.handle_of(other.front()));
    CHECK_FALSE(other.handle_of(list.front()));
    CHECK_FALSE(list.handle_at_slot(2));
    CHECK_FALSE(list.handle_at_slot(static_cast<std::size_t>(-1)));
}

TEST_CASE("8-bit generations never repeat, and then the list says it is full") {
    StableList<int, Tiny> list(2);
    std::set<Handle<int, Tiny>> issued;
    while (const auto handle = list.try_push_back(0)) {
        REQUIRE(issued.insert(handle).second);
        if (issued.size() % 5 == 0) {
            list.clear();
        } else {
            list.erase(handle);
        }
    }
    CHECK(issued.size() == 2 * 255);
    CHECK(list.available() == 0);
    CHECK(list.validate());
    CHECK(mentions(message_of<std::length_error>([&] { list.push_back(0); }), "generations"));

    list.reserve(3);
    CHECK(list.push_back(0).index() == 2);
}

TEST_CASE("wrapping generations keep the slot and skip 0") {
    StableList<int, Wrapping<Tiny>> list(1);
    for (int round = 0; round < 600; ++round) {
        const auto handle = list.push_back(round);
        REQUIRE(handle.generation() == round % 255 + 1);
        list.erase(handle);
    }
    CHECK(list.available() == 1);
}

TEST_CASE("the last slot of an 8-bit index works like any other") {
    using List = StableList<int, Tiny>;
    static_assert(List::max_size() >= 254);
    List list(List::max_size());
    while (!list.full()) {
        list.push_back(static_cast<int>(list.size()));
    }
    const auto last = list.back_handle();
    CHECK(last.index() == List::max_size() - 1);
    for (int round = 0; round < 300; ++round) {
        list.move_to_back(list.front_handle());
        REQUIRE(*std::next(list.begin(), 253) == round % 254);
        REQUIRE(list.validate());
    }
    CHECK(list.take(last) == 253);
    CHECK(list.push_front(7).index() == last.index());
}

// Promise 1: going back, by an assignment or a load, keeps each slot's address.

namespace addresses {
namespace {

template <class List>
auto addresses_in(const List& list) {
    std::vector<const void*> addresses;
    list.for_each_unordered([&](const auto& value) { addresses.push_back(&value); });
    return addresses;
}

/// Takes its child along, and has no move constructor of its own.
struct Parent {
    static inline std::function<void(Handle<Parent>)> erase;

    explicit Parent(Handle<Parent> handle) : child(handle) {}
    Parent(const Parent&) = default;
    Parent& operator=(const Parent&) = default;
    ~Parent() {
        if (erase) {
            erase(child);
        }
    }

    Handle<Parent> child;
};
struct ParentCodec {
    void write(Writer& out, const Parent& parent) const { out.write(parent.child); }
    Parent read(Reader& in) const { return Parent(in.read<Handle<Parent>>()); }
};

} // namespace

TEST_CASE_TEMPLATE("a load of plain data keeps every address, and a failed one changes nothing",
                   Options, EVERY_STORAGE) {
    auto world = letters<Options>("abc");
    const auto saved = world;
    const auto before = addresses_in(world);
    const Bytes file = save_snapshot(world);
    world.pop_front();
    world.push_back('d');
    REQUIRE(load(world, file));
    CHECK((identical(world, saved) && world.validate()));
    CHECK(addresses_in(world) == before);

    Bytes body = body_of(file);
    body.pop_back();
    CHECK_FALSE(load(world, sealed(body)));
    CHECK((identical(world, saved) && addresses_in(world) == before));
}

TEST_CASE_TEMPLATE("a Paged list keeps its addresses through any capacity", T, int, std::string) {
    using List = StableList<T, Growing>;
    List world;
    world.resize(3);
    const List small = world;
    const auto few = addresses_in(world);
    world.resize(200);
    const List large = world;
    const auto many = addresses_in(world);
    const List none;
    for (const List* source : {&small, &large, &none, &small, &none, &large}) {
        world = *source;
        CHECK((identical(world, *source) && identical(List(world), *source) && world.validate()));
        CHECK(world.capacity() == source->capacity());
        CHECK((source == &none || addresses_in(world) == (source == &small ? few : many)));
    }
    world = small;
    world.resize(200); // onto the pages that it kept
    CHECK(addresses_in(world) == many);

    world = small;
    REQUIRE(load(world, save_snapshot(large)));
    CHECK((identical(world, large) && world.capacity() == large.capacity()));
    CHECK((addresses_in(world) == many) == std::is_trivially_destructible_v<T>);
}

TEST_CASE("a copy from inside an element keeps the addresses too") {
    StableList<Folder> folders = nested_folders(3, 4);
    const auto before = addresses_in(folders);
    const auto inner = folders.front().children;
    folders = folders.front().children;
    CHECK((identical(folders, inner) && addresses_in(folders) == before));
}

TEST_CASE_TEMPLATE("what a load leaves over cannot erase what it loaded", Options, EVERY_STORAGE) {
    StableList<Parent, Options> family(room);
    family.emplace_back(family.emplace_back(Handle<Parent>{}));
    const Bytes file = save_snapshot(family, ParentCodec{});
    Parent::erase = [&](Handle<Parent> child) { family.erase(child); };
    CHECK(load(family, file, ParentCodec{}));
    Parent::erase = nullptr;
    CHECK((family.size() == 2 && family.validate()));
}

} // namespace addresses
