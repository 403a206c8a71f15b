// Builds a value of each public type, and a list of each storage, for debuggers.sh to look at.
#include <stable_list.hpp>

#include <cstring>

struct Inlined : stable_list::DefaultOptions {
    using Index = std::uint8_t;
    using Generation = std::uint16_t;
    using Storage = stable_list::Inline<64>;
};

struct Growing : stable_list::DefaultOptions {
    using Storage = stable_list::Paged;
    static constexpr bool order_cache = false;
};

/// Holds 99, 101, 135 and a detached 102. Slot 35 is on the second page of a Paged list.
template <class Options>
stable_list::StableList<int, Options> lived_in() {
    stable_list::StableList<int, Options> list(64);
    for (int value = 100; value < 136; ++value) {
        list.push_back(value);
    }
    list.detach(list.handle_at_slot(2));
    list.remove_if([](int value) { return value != 101 && value != 135; });
    list.push_front(99);
    return list;
}

struct Actor {
    virtual ~Actor() = default;
    Actor& operator=(const Actor&) = delete;

protected:
    Actor() = default;
    Actor(const Actor&) = default;
};
struct Listener {
    virtual void hear() {}
    int heard = 0;
};

// The debuggers must find each of these types from a pointer to its `Actor`.
struct Rat : Actor {
    int own = 11;
};
struct Guard : Listener, Actor {
    int own = 22;
};
namespace {
struct Ghost : Listener, virtual Actor {
    int own = 33;
};
} // namespace
namespace game {
template <class Cargo>
struct Cart : Actor {
    Cargo own = 44;
};
} // namespace game

using AnyActor = stable_list::Polymorphic<Actor, 48>;
using PinnedActor = stable_list::Pinned<Actor, 48>;

void look_here() {}

/// A walk in this file must not spoil what GDB knows of the arguments here.
int damage(int health, int hit) {
    return health - hit;
}

int main() {
    const auto preallocated = lived_in<stable_list::DefaultOptions>();
    const auto inlined = lived_in<Inlined>();
    const auto paged = lived_in<Growing>();
    const stable_list::StableList<int> empty;
    const auto handle = inlined.front_handle();
    const auto null = empty.front_handle();
    stable_list::HandleMap<stable_list::Handle<int, Inlined>, int> map(64);
    map.set(inlined, inlined.back_handle(), 7);
    map.set(inlined, handle, 8);
    stable_list::StableList<int> once_large(1'000'000);
    once_large.resize(1'000'000);
    const auto large = once_large;
    once_large.detach(once_large.back_handle());
    once_large.resize(1);
    stable_list::Groups<stable_list::Handle<int>, int> groups(64);
    groups.set(preallocated, preallocated.back_handle(), -5);
    groups.set(preallocated, preallocated.front_handle(), -5);

    auto edited = preallocated;
    [[maybe_unused]] const auto erased = ++edited.begin();
    edited.erase(erased);
    const auto view = edited.ordered();
    const auto items = paged.items();
    [[maybe_unused]] const auto front = inlined.begin();
    [[maybe_unused]] const auto reversed = paged.rbegin();
    [[maybe_unused]] const auto end = preallocated.end();
    [[maybe_unused]] const auto item = items.begin();
    [[maybe_unused]] const auto entry = map.begin();
    [[maybe_unused]] const auto member = groups.members(preallocated, -5).begin();
    [[maybe_unused]] const auto second = view.begin() + 1;
    auto guarded = paged;
    auto narrow = inlined;
    const auto guard = guarded.defer_destruction();
    const auto narrow_guard = narrow.defer_destruction();
    guarded.erase(guarded.back_handle());
    guarded.erase(guarded.front_handle());
    narrow.erase(narrow.front_handle());
    narrow.pop_back(); // which does not wait
    alignas(AnyActor) unsigned char junk[sizeof large];
    std::memset(junk, 0x5A, sizeof junk);
    [[maybe_unused]] const auto& unbuilt = *reinterpret_cast<decltype(&large)>(junk);

    stable_list::StableList<AnyActor> actors(4);
    actors.emplace_back<Rat>();
    actors.emplace_back<Guard>();
    actors.emplace_back<Ghost>();
    actors.emplace_back<game::Cart<int>>();
    stable_list::StableList<PinnedActor, Growing> pinned;
    pinned.emplace_back<Guard>();
    const AnyActor lone = Guard();
    const PinnedActor lone_pinned = Rat();
    [[maybe_unused]] const auto at_actor = ++actors.begin();
    [[maybe_unused]] const auto last_actor = actors.crbegin();
    [[maybe_unused]] const auto at_pinned = pinned.items().begin();
    [[maybe_unused]] const auto third_actor = actors.ordered().begin() + 2;
    [[maybe_unused]] const auto& no_holder = *reinterpret_cast<const AnyActor*>(junk);
    look_here();
    for (const int hit : preallocated) {
        damage(1000, hit);
    }
    return handle && !null && preallocated.size() == paged.size() ? 0 : 1;
}
