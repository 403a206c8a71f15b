// With the option `assign_elements`, a copy assignment assigns the elements that both lists have.
#include "support/testing.hpp"

#include "support/asserting.hpp"
#include "support/counting_new.hpp"
#include "support/creatures.hpp"
#include "support/test_allocator.hpp"

#include <memory>

namespace creatures::assigning {
namespace {

using List = StableList<Held, Assigning<Default>>;
using Id = List::handle_type;
using Event = Spy::Event;

/// Spies that weigh 1 to `count`.
List spies(int count) {
    List list(room);
    for (int weight = 1; weight <= count; ++weight) {
        list.emplace_back<Spy>(weight);
    }
    return list;
}

/// What the spies report during `to = from`. "-1=2+3" means that the spy that weighs 1 was
/// destroyed, 2 was assigned, and 3 was copied.
template <class Spies>
std::string events_of_assignment(Spies& to, const Spies& from) {
    std::string events;
    const Watch watch([&](Event event, Spy& spy) {
        events += event == Event::destroyed ? '-' : event == Event::assigned ? '=' : '+';
        events += std::to_string(spy.weight());
    });
    to = from;
    return events;
}

TEST_CASE("strings keep their memory, so a rollback allocates nothing") {
    const std::string text(100, 'x');
    StableList<std::string, Assigning<Default>> world(room, {text, text, text});
    world.detach(world.front_handle());
    const auto past = world;
    world.front() = "short";
    world.reverse();
    world.push_back(text);
    CHECK(heap_use_of([&] { world = past; }).calls == 0);
    CHECK(identical(world, past));
}

TEST_CASE("without the option, each element is destroyed and built again") {
    StableList<Held> world(room);
    world.emplace_back<Spy>(1);
    CHECK(events_of_assignment(world, StableList<Held>(world)) == "-1+1");
}

TEST_CASE("an element is built again if its handle or its real type differs") {
    List world = spies(3);
    List other(room);
    other.emplace_back<Ant>(4);
    other.erase(other.emplace_back<Spy>(0));
    other.emplace_back<Spy>(5);
    other.emplace_back<Spy>(6);
    REQUIRE(other.front_handle() == world.front_handle());
    CHECK(events_of_assignment(world, other) == "-1-2+5=6");
    CHECK(census(world) == "a4s5s6");
    CHECK(handles_in(world) == handles_in(other));
}

TEST_CASE("a type with no assignment is built again") {
    List world(room);
    world.emplace_back<Crab>(1);
    const List past = world;
    world.front().body.value = 2;
    world = past;
    CHECK(census(world) == "c1");

    StableList<Fragile, Assigning<Default>> plain(room, {1});
    const auto plain_past = plain;
    plain.front().value = 2;
    plain = plain_past;
    CHECK(plain.front().value == 1);
}

TEST_CASE("a list of another capacity is replaced as a whole") {
    List world = spies(2);
    List larger = world;
    larger.reserve(2 * room);
    CHECK(events_of_assignment(world, larger) == "+1+2-1-2");
    CHECK(world.capacity() == 2 * room);
}

TEST_CASE("an element that waits in the source is not kept") {
    List world = spies(2);
    List source = world;
    const auto guard = source.defer_destruction();
    source.erase(source.front_handle());
    CHECK(events_of_assignment(world, source) == "-1=2");
    CHECK(world.available() == room - 1);
    CHECK(world.validate());
}

template <class Options>
using ArenaList = StableList<Held, Assigning<Options>, TestAllocator<Held, std::true_type>>;

TEST_CASE_TEMPLATE("each storage assigns in place, or is left empty by a throw", Options,
                   EVERY_STORAGE) {
    at_every_throw_point([](int length) {
        Arena arena;
        ArenaList<Options> world(room, arena);
        populate(world);
        const auto spy = world.template emplace_back<Spy>(4);
        const Creature* const address = world.get(spy);
        world.push_back_with([](auto) { return Bee(5); });
        const auto past = world;
        world.pop_front();
        world.pop_back();
        world.push_front(Ant(6));
        world.detach(spy);
        const int alive_outside = Fragile::alive - 4;
        const bool blew = Fuse::blows(length, [&] { world = past; });
        CHECK(census(world) == (blew ? "" : "a1b2c3s4b5"));
        CHECK(world.get(spy) == (blew ? nullptr : address));
        CHECK(Fragile::alive == alive_outside + (blew ? 0 : 5));
        CHECK(arena.constructed - arena.destroyed == (blew ? 5 : 10));
        CHECK(world.validate());
        return blew;
    });
}

TEST_CASE_TEMPLATE("no element is kept when another allocator propagates", Options, EVERY_STORAGE) {
    Arena ours;
    Arena theirs;
    ArenaList<Options> world(room, ours);
    world.template emplace_back<Spy>(1);
    const ArenaList<Options> source(world, theirs);
    CHECK_FALSE(mentions(events_of_assignment(world, source), "="));
    CHECK(world.get_allocator().arena == &theirs);
    CHECK(ours.constructed == ours.destroyed);
    CHECK(events_of_assignment(world, source) == "=1");
}

TEST_CASE("a Paged list grows and shrinks around the elements that it keeps") {
    Arena arena;
    ArenaList<Growing> world(arena);
    world.emplace_back<Spy>(1);
    const auto few = world;
    auto many = world;
    many.resize(1000, Ant(2));
    CHECK(events_of_assignment(world, many) == "=1");
    CHECK(world.size() == 1000);
    CHECK(events_of_assignment(world, few) == "=1");
    CHECK(census(world) == "s1");
    CHECK(world.validate());
}

TEST_CASE("a destructor finds the list whole, and may edit either list") {
    List world = spies(3);
    List source = world;
    const Id first = world.front_handle();
    world.emplace_back<Spy>(4);
    std::function<void()> edit;
    SUBCASE("it erases an element that would have been kept") {
        edit = [&] { world.erase(first); };
    }
    SUBCASE("it adds in a slot that has been passed") {
        edit = [&] {
            world.erase(first);
            world.emplace_back<Ant>(5);
        };
    }
    SUBCASE("it clears the list") {
        edit = [&] { world.clear(); };
    }
    SUBCASE("it erases from the source") {
        edit = [&] { source.erase(first); };
    }
    SUBCASE("it adds to the source") {
        edit = [&] { source.emplace_front<Bee>(5); };
    }
    SUBCASE("it raises the source's capacity") {
        edit = [&] { source.reserve(2 * room); };
    }
    SUBCASE("it moves another list into the source") {
        edit = [&] { source = List(room, {Ant(5)}); };
    }
    std::string seen;
    const Watch watch([&](Event event, Spy& spy) {
        if (event == Event::destroyed && spy.weight() == 4) {
            seen = census(world);
            edit();
        }
    });
    world = source;
    CHECK(seen == "s1s2s3");
    CHECK(census(world) == census(source));
    CHECK(handles_in(world) == handles_in(source));
    CHECK(world.validate());
}

TEST_CASE("after a throw, the destructor of a new copy may erase an element that was kept") {
    at_every_throw_point([](int length) {
        List world = spies(3);
        const List past = world;
        const Id child = world.back_handle();
        world.pop_front();
        const Watch watch([&](Event event, Spy& spy) {
            if (event == Event::destroyed && spy.weight() == 1) {
                world.erase(child);
            }
        });
        const bool blew = Fuse::blows(length, [&] { world = past; });
        CHECK(census(world) == (blew ? "" : "s1s2s3"));
        CHECK(world.validate());
        return blew;
    });
}

TEST_CASE("an assignment operator that edits either list asserts") {
    List world = spies(2);
    List source = world;
    const auto assign_while = [&](const std::function<void()>& edit) {
        const Watch watch([&](Event event, Spy&) {
            if (event == Event::assigned) {
                edit();
            }
        });
        world = source;
    };
    expect_assert("being copied", [&] { assign_while([&] { world.emplace_back<Ant>(3); }); });
    expect_assert("being copied", [&] { assign_while([&] { world.erase(world.back_handle()); }); });
    expect_assert("was edited", [&] { assign_while([&] { source.pop_back(); }); });
}

TEST_CASE("a source that is destroyed or replaced meanwhile asserts") {
    List world = spies(2);
    auto source = std::make_unique<List>(world);
    source->pop_back();
    const List other = spies(1);
    const auto assign_while = [&](Event when, std::function<void()> edit) {
        const Watch watch([&](Event event, Spy&) {
            if (event == when && edit) {
                std::exchange(edit, nullptr)();
            }
        });
        world = *source;
    };
    for (const Event when : {Event::destroyed, Event::assigned}) {
        expect_assert("the source was", [&] { assign_while(when, [&] { source.reset(); }); });
        expect_assert("the source was", [&] { assign_while(when, [&] { *source = other; }); });
    }
    expect_assert("was edited", [&] { assign_while(Event::assigned, [&] { *source = List(); }); });
}

struct Branch {
    std::string name;
    StableList<Branch, Assigning<Default>> children{2};
};

TEST_CASE("a list may be assigned from a list that is a member of one of its elements") {
    Branch root;
    Branch& child = root.children[root.children.push_back({"child"})];
    child.children[child.children.push_back({"grandchild"})].children.push_back({"leaf"});
    root.children = child.children;
    CHECK(&root.children.front() == &child);
    CHECK(child.name == "grandchild");
    CHECK(child.children.front().name == "leaf");
    CHECK(child.children.front().children.empty());
}

} // namespace
} // namespace creatures::assigning
