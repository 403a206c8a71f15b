// Promise 1: going back, by an assignment or a load, keeps each slot's address.
#include "support/testing.hpp"

#include "support/snapshots.hpp"

#include <functional>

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

TEST_CASE_TEMPLATE("a load keeps every address, and a failed one changes nothing", Options,
                   EVERY_STORAGE) {
    StableList<std::string, Options> world(room, {"hero", std::string(40, 'x'), "rock"});
    const auto saved = world;
    const auto before = addresses_in(world);
    const Bytes file = save_snapshot(world);
    world.pop_front();
    world.push_back("tree");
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
    CHECK((addresses_in(world) == many && world.capacity() == large.capacity()));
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
