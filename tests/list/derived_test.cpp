// `Polymorphic` and `Pinned`, alone and as a list's elements.
#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/creatures.hpp"
#include "support/snapshots.hpp"

#include <stable_list/append.hpp>
#include <stable_list/dump.hpp>
#include <stable_list/pmr.hpp>
#include <stable_list/state_hash.hpp>

#include <cstdint>
#include <optional>
#include <variant>
#if __has_include(<memory_resource>)
#include <memory_resource>
#endif

#ifdef STABLE_LIST_DETAIL_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace creatures::derived {
namespace {

using List = StableList<Held>;
using FixedList = StableList<Fixed>;
using Id = Handle<Creature>;
using Event = Spy::Event;

static_assert(std::is_same_v<List::handle_type, Id> && std::is_same_v<FixedList::handle_type, Id>);
static_assert(std::is_same_v<List::value_type, Held>);
static_assert(std::is_same_v<decltype(std::declval<List&>().get({})), Creature*>);
static_assert(std::is_same_v<decltype(*std::declval<const List&>().begin()), const Creature&>);
static_assert(std::is_same_v<decltype(std::declval<List&>().take({})), std::optional<Held>>);
static_assert(alignof(Held) == 16 && !std::is_default_constructible_v<Held>);
static_assert(!std::is_copy_constructible_v<Fixed> && !std::is_move_constructible_v<Fixed>);

template <class Holder>
struct CreatureCodec {
    void write(Writer& out, const Holder& holder) const {
        out.write(holder->letter());
        out.write(holder->weight());
    }
    Holder read(Reader& in) const {
        const char letter = in.read<char>();
        return creature_from<Holder>(letter, in.read<int>());
    }
};

TEST_CASE("a holder keeps its object inside itself, and allocates nothing") {
    const int alive = Fragile::alive;
    const HeapUse use = heap_use_of([] {
        Held held = Crab(1);
        const Held copy = held;
        held = Ant(2);
        const Fixed fixed(std::in_place_type<Hive>, 3);
        const Fixed converted = Ant(4);
        CHECK(held->letter() == 'a');
        CHECK((*copy).letter() == 'c');
        CHECK(fixed->weight() + converted->weight() == 7);
        const auto offset =
            reinterpret_cast<std::uintptr_t>(&*copy) - reinterpret_cast<std::uintptr_t>(&copy);
        CHECK(offset < sizeof(Held));
    });
    CHECK(use.calls == 0);
    CHECK(Fragile::alive == alive);
}

TEST_CASE("a vector of holders grows, erases, swaps and copies each object as its real type") {
    std::vector<Held> all;
    all.emplace_back(Ant(1));
    all.emplace_back(std::in_place_type<Bee>, 2);
    all.insert(all.begin(), Crab(3));
    std::swap(all[0], all[2]);
    const std::vector<Held> copy = all;
    all.erase(all.begin());
    all[0] = *&all[0];
    CHECK(census(all) == "a1c3");
    CHECK(census(copy) == "b2a1c3");
    CHECK(dynamic_cast<const Bee&>(*copy[0]).name == Named().name);
    CHECK(dynamic_cast<const Swimmer&>(*all[1]).fins == 2);
}

TEST_CASE("a holder keeps its object if the copy for an assignment throws") {
    Held held = Ant(1);
    const Held other = Bee(2);
    CHECK(Fuse::blows(0, [&] { held = other; }));
    CHECK(held->letter() == 'a');
}

// The holder's own code has template parameters with these names.
struct Derived : Ant {
    using Ant::Ant;
};
struct Type : Derived {
    using Derived::Derived;
    Fragile more = 0;
};

TEST_CASE("a holder destroys the whole object, whatever its base classes are called") {
    const int alive = Fragile::alive;
    {
        const Held held = Type(1);
        CHECK(Fragile::alive == alive + 2);
    }
    CHECK(Fragile::alive == alive);
}

TEST_CASE("every add takes an rvalue of a derived type") {
    List list(room);
    const Id ant = list.push_back(Ant(3));
    list.push_front(Bee(1));
    list.insert_before(ant, Crab(2));
    list.insert_after(ant, Bee(4));
    CHECK(list.try_push_back(Crab(6)));
    list.insert_sorted(Ant(5));
    CHECK(list.insert(list.end(), Bee(7))->letter() == 'b');
    list.insert(list.end(), 2, Ant(8));
    list.resize(10, Crab(9));
    CHECK(census(list) == "b1c2a3b4a5c6b7a8a8c9");
    list.assign(2, Bee(0));
    CHECK(census(list) == "b0b0");
}

TEST_CASE("every add takes a holder, so a prefab can be kept outside the list") {
    const Held prefab = Bee(2);
    List list(room, {Ant(1), prefab});
    const Id last = list.push_back(prefab);
    list.push_front(Held(Crab(0)));
    list.insert_before(last, prefab);
    list.insert_after(last, Held(Ant(4)));
    list.insert_sorted(Held(Crab(3)));
    CHECK(census(list) == "c0a1b2b2b2c3a4");
    const std::vector<Held> wave{Crab(5), prefab};
    list.assign(wave.begin(), wave.end());
    list.insert(list.begin(), prefab);
    list.push_back_with([&](Id) -> const Held& { return wave[0]; });
    CHECK(census(list) == "b2c5b2c5");
}

TEST_CASE_TEMPLATE("every emplace builds the named type in its slot", Holder, Held, Fixed) {
    StableList<Holder> list(7);
    std::vector<Id> seen;
    const Watch watch([&](Event event, Spy& spy) {
        CHECK(event == Event::built);
        seen.push_back(list.handle_of(spy));
        CHECK_FALSE(list.contains(seen.back()));
    });
    const Id first = list.template emplace_back<Spy>(3);
    const std::vector<Id> added{first,
                                list.template emplace_front<Spy>(1),
                                list.template emplace_before<Spy>(first, 2),
                                list.template emplace_after<Spy>(first, 4),
                                list.template emplace<Spy>(list.end(), 5).handle(),
                                list.template try_emplace_as<Spy>(Id::from_parts(6, 9), 6),
                                list.template try_emplace_back<Spy>(7)};
    CHECK_FALSE(list.template try_emplace_back<Spy>(8));
    CHECK(seen == added);
    CHECK(census(list) == "s1s2s3s4s5s6s7");
}

TEST_CASE_TEMPLATE("push_back_with builds a derived result in its slot", Holder, Held, Fixed) {
    StableList<Holder> list(room);
    std::vector<Id> seen;
    const Watch watch([&](Event, Spy& spy) { seen.push_back(list.handle_of(spy)); });
    const std::vector<Id> added{
        list.push_back_with([](Id) { return Spy(1); }),
        list.push_back_with([](Id) { return Holder(std::in_place_type<Spy>, 2); })};
    CHECK(seen == added);
    CHECK(census(list) == "s1s2");
}

TEST_CASE("emplace_back copies a named object as the type that it is told") {
    List list(room);
    Bee bee(1);
    bee.name = "Maya";
    CHECK(dynamic_cast<Bee&>(list[list.emplace_back<Bee>(bee)]).name == "Maya");
}

TEST_CASE("an rvalue that is part of a more derived object asserts, and is not added") {
    List list(room);
    Type whole(1);
    CHECK_ASSERTS("would be sliced", list.push_back(static_cast<Ant&&>(whole)));
    CHECK_ASSERTS("would be sliced", Fixed(static_cast<Ant&&>(whole)));
    CHECK(list.available() == room);
}

TEST_CASE("a list of Pinned holds a type that cannot be copied, and moves as a whole") {
    Zoo zoo{List(), FixedList(room)};
    const Id hive = zoo.fixed.emplace_back<Hive>(2);
    zoo.fixed.push_back(Hive(1));
    const Creature* const address = zoo.fixed.get(hive);
    FixedList moved = std::move(zoo.fixed);
    moved.sort();
    CHECK(census(moved) == "h1h2");
    CHECK(moved.get(hive) == address);
}

struct Colony : Ant {
    using Ant::Ant;
    List members{2};
};

TEST_CASE("an object may hold a list of its own base class") {
    StableList<stable_list::Polymorphic<Creature, sizeof(Colony)>> list(1);
    const Id id = list.emplace_back<Colony>(1);
    static_cast<Colony&>(list[id]).members.emplace_back<Bee>(2);
    const auto copy = list;
    CHECK(census(static_cast<const Colony&>(copy[id]).members) == "b2");
}

TEST_CASE("every look-up, iterator, view and callback gives the base class") {
    List list(room);
    populate(list);
    const Id bee = list.handle_at_position(1);
    Creature* const address = list.get(bee);
    CHECK(dynamic_cast<Bee*>(address) != nullptr);
    CHECK(list.get({}) == nullptr);
    CHECK(&list.at(bee) == address);
    CHECK(&*list.find(bee) == address);
    CHECK(&list.ordered()[1] == address);
    CHECK(list.ordered().begin()->letter() == 'a');
    CHECK(list.rbegin()->letter() == 'c');
    CHECK(list.handle_of(dynamic_cast<Crab&>(list.back())) == list.back_handle());
    CHECK_FALSE(list.handle_of(Ant(1)));

    std::string letters;
    const auto note = [&](auto& creature) { letters += creature.letter(); };
    list.for_each(note);
    list.for_each_reverse([&](Id, auto& creature) { note(creature); });
    list.for_each_unordered(note);
    std::as_const(list).for_each(note);
    std::as_const(list).for_each_unordered(note);
    for (const auto item : list.items()) {
        note(item.value);
    }
    CHECK(letters == "abccbaabcabcabcabc");
}

TEST_CASE("comparisons, keys and predicates take the base class") {
    List list(room);
    populate(list);
    list.sort([](const auto& a, const auto& b) { return a.letter() > b.letter(); });
    CHECK(census(list) == "c3b2a1");
    list.sort_by_key(&Creature::weight);
    CHECK(census(list) == "a1b2c3");
    list.front().body.value = 3;
    list.reposition(list.front_handle());
    CHECK(census(list) == "b2c3a3");
    CHECK(list.unique([](auto& a, auto& b) { return a.weight() == b.weight(); }) == 1);
    CHECK(erase_if(list, [](auto& creature) { return creature.letter() == 'b'; }) == 1);
    CHECK(census(list) == "c3");
}

TEST_CASE("a constructor may give its own handle to a Groups and a HandleMap") {
    List list(room);
    stable_list::Groups<Id> groups;
    stable_list::HandleMap<Id, Held> prey;
    const Watch watch([&](Event, Spy& spy) {
        CHECK(groups.set(list, list.handle_of(spy), 1));
        CHECK(prey.set(list, list.handle_of(spy), Ant(spy.weight())));
    });
    list.emplace_back<Spy>(1);
    const Id second = list.emplace_back<Spy>(2);
    CHECK(prey.set(list, second, Bee(5)));
    CHECK((*prey.get(second))->letter() == 'b');

    int total = 0;
    groups.for_each(list, 1, [&](auto& creature) { total += creature.weight(); });
    for (const auto member : groups.members(std::as_const(list), 1)) {
        total += 10 * member.value.weight();
    }
    CHECK(total == 33);
}

TEST_CASE("a constructor that adds another object still finds its own handle") {
    List list(room);
    std::vector<Id> seen;
    const Watch watch([&](Event, Spy& spy) {
        if (spy.weight() == 1) {
            list.emplace_back<Spy>(2);
        }
        seen.push_back(list.handle_of(spy));
    });
    list.emplace_back<Spy>(1);
    CHECK(seen == handles_in(list));
    CHECK(census(list) == "s2s1");
}

TEST_CASE("an object has no handle yet while its list is copied or loaded") {
    List list(room);
    List source(room);
    source.emplace_back<Spy>(1);
    const Bytes bytes = save_snapshot(source, CreatureCodec<Held>{});
    int built = 0;
    const Watch watch([&](Event event, Spy& spy) {
        built += event == Event::destroyed ? 0 : 1;
        CHECK_FALSE(list.handle_of(spy));
    });
    list = source;
    CHECK(load(list, bytes, CreatureCodec<Held>{}));
    CHECK(built == 2);
}

TEST_CASE("an erased object waits for its callback or a guard, and a detached one stays") {
    List list(room);
    populate(list);
    const int alive = Fragile::alive;
    const Id crab = list.back_handle();
    list.detach(crab);
    {
        const auto guard = list.defer_destruction();
        const Id ant = list.front_handle();
        list.erase(ant);
        CHECK(list[ant].letter() == 'a');
    }
    list.for_each([&](Creature& creature) {
        CHECK(list.erase(list.handle_of(creature)));
        CHECK(creature.letter() == 'b');
    });
    CHECK(Fragile::alive == alive - 2);
    CHECK(List(list)[crab].letter() == 'c');
}

TEST_CASE("take and append_all carry the holders") {
    List list(room);
    populate(list);
    const std::optional<Held> taken = list.take(list.back_handle());
    CHECK((taken && (*taken)->letter() == 'c'));
    List all(room);
    append_all(all, list, [](auto& creature, const auto&) { creature.body.value += 5; });
    append_all(all, std::move(list));
    CHECK(census(all) == "a6b7a1b2");
    CHECK(list.empty());
}

TEST_CASE("dump shows each object's real type, and state_hash reads the base class") {
    List list(room);
    populate(list);
    const std::uint64_t hash = state_hash(list, &Creature::weight);
    CHECK(state_hash(List(list), &Creature::weight) == hash);
    list.back().body.value = 4;
    CHECK(state_hash(list, &Creature::weight) != hash);

    const auto guard = list.defer_destruction();
    list.erase(list.front_handle());
    const std::string text = dump(list, [](const auto& creature) { return creature.weight(); });
    CHECK(mentions(text, "creatures::Ant\n"));
    CHECK(mentions(text, "creatures::Bee = 2\n"));
    CHECK(mentions(text, "creatures::Crab = 4\n"));
}

struct GrowingUncached : Growing {
    static constexpr bool order_cache = false;
};

TEST_CASE_TEMPLATE("each storage rolls objects back in place, and moves and loads them", Options,
                   Default, Inlined, GrowingUncached) {
    const int alive = Fragile::alive;
    {
        StableList<Held, Options> world(room);
        populate(world);
        const auto crab = world.back_handle();
        const Creature* const address = world.get(crab);
        CHECK(reinterpret_cast<std::uintptr_t>(&world.front()) % 16 == 0);
        auto past = world;
        world.erase(crab);
        world.template emplace_front<Bee>(4);
        world = past;
        CHECK(world.get(crab) == address);
        CHECK(world.handle_of(*address) == crab);

        past.pop_front();
        swap(world, past);
        CHECK(census(world) == "b2c3");
        world = std::move(past);
        CHECK(load(past, save_snapshot(world, CreatureCodec<Held>{}), CreatureCodec<Held>{}));
        past.reserve(std::min(2 * room, past.max_size()));
        CHECK(census(past) == "a1b2c3");
        CHECK(past[crab].letter() == 'c');
        CHECK(past.validate());
    }
    CHECK(Fragile::alive == alive);
}

TEST_CASE("a list of Pinned saves and loads") {
    FixedList list(room);
    populate(list);
    FixedList loaded;
    CHECK(load(loaded, save_snapshot(list, CreatureCodec<Fixed>{}), CreatureCodec<Fixed>{}));
    CHECK(census(loaded) == "a1b2c3");
}

TEST_CASE("a constructor that throws adds nothing, and a copy that throws leaks nothing") {
    at_every_throw_point([](int length) {
        List list(room);
        std::size_t added = 0;
        const bool blew = Fuse::blows(length, [&] {
            added += list.emplace_back<Crab>(1) ? 1U : 0U;
            added += list.push_front(Bee(2)) ? 1U : 0U;
            added += list.push_back_with([](Id) { return Ant(3); }) ? 1U : 0U;
            CHECK(census(List(list)) == "b2c1a3");
        });
        CHECK(list.available() == room - added);
        CHECK(list.validate());
        return blew;
    });
}

#if __has_include(<memory_resource>)
TEST_CASE("a pmr list of holders takes its slots from its resource") {
    alignas(64) std::byte memory[4096];
    std::pmr::monotonic_buffer_resource resource(memory + 1, sizeof memory - 1,
                                                 std::pmr::null_memory_resource());
    stable_list::pmr::StableList<Fixed> list(4, &resource);
    const HeapUse use = heap_use_of([&] {
        list.emplace_back<Hive>(1);
        list.push_back(Ant(2));
        list.push_back_with([](Id) { return Hive(3); });
    });
    CHECK(use.calls == 0);
    CHECK(census(list) == "h1a2h3");
    CHECK(reinterpret_cast<std::uintptr_t>(&list.front()) % 16 == 0);
}
#endif

#ifdef STABLE_LIST_DETAIL_ASAN
TEST_CASE("AddressSanitizer sees an erased object as poisoned") {
    List list(room);
    populate(list);
    const List past = list;
    const Creature* const crab = &list.back();
    list.pop_back();
    CHECK(__asan_address_is_poisoned(crab));
    CHECK(Fuse::blows(0, [&] { list.emplace_back<Crab>(3); }));
    CHECK(__asan_address_is_poisoned(crab));
    list = past;
    CHECK_FALSE(__asan_address_is_poisoned(crab));
}
#endif

struct Rooted {
    explicit Rooted(int number) : value(number) {}
    Rooted(const Rooted&) = delete;
    Rooted& operator=(const Rooted&) = delete;

    int value;
};

TEST_CASE("every emplace builds a variant's alternative, and handle_of finds it") {
    using Variants = StableList<std::variant<int, std::string, Rooted>>;
    Variants list(room);
    const auto text = list.emplace_back<std::string>(2U, 'x');
    const auto rooted = list.emplace_front<Rooted>(1);
    const auto number = list.emplace_before<int>(text, 2);
    list.emplace_after<Rooted>(text, 3);
    list.emplace<int>(list.end(), 4);
    CHECK(list.try_emplace_back<Rooted>(5));
    CHECK(list.try_emplace_as<std::string>(Variants::handle_type::from_parts(9, 1), "y"));
    std::string kinds;
    for (const auto& value : list) {
        kinds += std::to_string(value.index());
    }
    CHECK(kinds == "2012021");
    CHECK(list.handle_of(std::get<std::string>(list[text])) == text);
    CHECK(list.handle_of(std::get<Rooted>(list[rooted])) == rooted);
    CHECK(list.handle_of(std::get<int>(list[number])) == number);
    CHECK(list.handle_of(list[number]) == number);
    CHECK_FALSE(list.handle_of(std::string("xx")));
}

TEST_CASE("handle_of finds an optional's value, even one that cannot move") {
    StableList<std::optional<Rooted>> list(room);
    const auto handle = list.emplace_back();
    CHECK(list.handle_of(list[handle].emplace(1)) == handle);
    CHECK_FALSE(list.handle_of(Rooted(1)));
}

} // namespace
} // namespace creatures::derived
