// What a game that rolls back pays in each frame: it keeps a copy of its world.
#include "actors.hpp"

#include <array>

namespace {

/// A version that lacks this option ignores it.
struct Assigning : stable_list::DefaultOptions {
    static constexpr bool assign_elements = true;
};

/// Objects with two children each. The list and the `Groups` have `Room` times the slots they need.
template <std::size_t Room>
struct Families {
    struct State {
        stable_list::StableList<Sprite> sprites;
        stable_list::Groups<stable_list::Handle<Sprite>, stable_list::Handle<Sprite>> children;
    };

    Families(std::size_t count, Age age)
        : now{stable_list::StableList<Sprite>(Room * count),
              decltype(State::children)(Room * count)} {
        const World<Stable<Sprite>> aged(count, age);
        for (const auto [handle, sprite] : aged.container.values.items()) {
            benchmark::DoNotOptimize(now.sprites.try_emplace_as(handle, sprite));
        }
        for (std::size_t at = 0; at < count; ++at) {
            now.children.set(now.sprites, aged.handles[at], aged.handles[at / 2]);
        }
        past = now;
    }

    State now;
    State past;
};

template <std::size_t Room>
void add_families(const char* name) {
    add_case<Families<Room>>("spare_copy", name, game_sizes(), Age::aged, [](auto& world) {
        world.past = world.now;
        benchmark::ClobberMemory();
        return world.past.sprites.back().id;
    });
}

/// An element whose string and vector are both on the heap.
struct Unit {
    std::uint32_t id;
    std::uint32_t frames_left;
    std::string name;
    std::vector<int> path;
};

/// `Values` is a list or a vector of `Unit`.
template <class Values>
struct Units : Spawner {
    void spawn(Values& values) {
        values.push_back({++last_id, 30 + random.below(61), std::string(20 + random.below(20), 'n'),
                          std::vector<int>(4 + random.below(5))});
    }
    static bool update(Unit& unit) { return --unit.frames_left == 0; }
    static void copy(Values& to, const Values& from) { to = from; }
    static std::uint32_t id_of(const Unit& unit) { return unit.id; }
};

#if STABLE_LIST_VERSION >= 10500
template <class Values>
struct Holders : Spawner {
    void spawn(Values& values) {
        next([&](auto... parts) { return values.emplace_back(parts...); });
    }
    static bool update(Actor& actor) { return actor.update(); }
    static void copy(Values& to, const Values& from) { to = from; }
    static std::uint32_t id_of(const Actor& actor) { return actor.id; }
};
#endif

template <class Values>
struct Clones : Spawner {
    void spawn(Values& values) { values.push_back(next_pointer()); }
    static bool update(Pointer& actor) { return actor->update(); }
    /// Freeing each old object just before its clone is made lets the heap reuse it at once.
    static void copy(Values& to, const Values& from) {
        to.resize(from.size());
        for (std::size_t at = 0; at < from.size(); ++at) {
            to[at].reset();
            to[at] = from[at]->clone();
        }
    }
    static std::uint32_t id_of(const Pointer& actor) { return actor->id; }
};

template <class T, class Options, class Dies>
void remove_dead(stable_list::StableList<T, Options>& values, Dies dies) {
    values.remove_if(dies);
}
template <class T, class Dies>
void remove_dead(std::vector<T>& values, Dies dies) {
    values.erase(std::remove_if(values.begin(), values.end(), dies), values.end());
}

/// Plays a frame, and copies the world over the oldest of eight copies. Only the copy is timed.
template <template <class> class Rules, class Values>
struct Ring : Rules<Values> {
    Ring(std::size_t count, Age /*always_aged*/) : size(count) {
        now.reserve(count);
        for (int frames = 0; frames < 240; ++frames) {
            play();
        }
        for (std::size_t frames = 0; frames < 2 * copies.size(); ++frames) {
            step();
        }
    }

    void play() {
        remove_dead(now, [](auto& value) { return Rules<Values>::update(value); });
        while (now.size() < size) {
            this->spawn(now);
        }
    }
    double step() {
        play();
        newest = (newest + 1) % copies.size();
        return seconds_for([&] { this->copy(copies[newest], now); });
    }
    [[nodiscard]] std::uint32_t checksum() const {
        Checksum ids;
        for (const auto& value : copies[newest]) {
            ids.add(this->id_of(value));
        }
        return ids.weighted;
    }

    std::size_t size;
    Values now;
    std::array<Values, 8> copies;
    std::size_t newest = 0;
};

template <template <class> class Rules, class Values>
std::uint32_t checksum_of_world(const Ring<Rules, Values>& ring) {
    return ring.checksum();
}

template <template <class> class Rules, class Values>
void add_ring(const char* workload, const char* name) {
    add_case<Ring<Rules, Values>>(workload, name, {128, 1024, 16384}, Age::aged,
                                  [](auto& ring) { return ring.step(); });
}

const Registration rollbacks([] {
    add_families<16>("stable");
    add_families<1>("tight");

    add_ring<Units, stable_list::StableList<Unit, Assigning>>("ring", "assigning");
    add_ring<Units, stable_list::StableList<Unit>>("ring", "stable");
    add_ring<Units, std::vector<Unit>>("ring", "bare_vector");

#if STABLE_LIST_VERSION >= 10500
    add_ring<Holders, stable_list::StableList<AnyActor, Assigning>>("ring_derived", "assigning");
    add_ring<Holders, stable_list::StableList<AnyActor>>("ring_derived", "stable");
#endif
    add_ring<Clones, std::vector<Pointer>>("ring_derived", "cloned_vector");
});

} // namespace
