// Creatures on a tile grid. Each is in several lists at once: the draw order, its tile, and as the
// owner of items. A client mirrors those near the hero, and a save from midway replays the same.
#include <stable_list.hpp>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

constexpr int side = 12;

struct Creature {
    int x, y, health;
    stable_list::Handle<Creature> foe; // whom it last hit

    template <class Fields>
    void fields(Fields& f) {
        f("x", x);
        f("y", y);
        f("health", health);
        f("foe", foe);
    }
};
using CreatureHandle = stable_list::Handle<Creature>;
using Creatures = stable_list::StableList<Creature>;
using Items = stable_list::StableList<std::string>;

struct World {
    Creatures creatures{64};
    Items items{64};
    stable_list::Groups<CreatureHandle, int> by_tile{64, std::size_t{side} * side};
    stable_list::Groups<Items::handle_type, CreatureHandle> by_owner{64};
    CreatureHandle hero;
    std::uint32_t seed = 1;

    /// A load fills a new world's own lists, so a patch that raises a capacity reaches old saves.
    template <class Fields>
    void fields(Fields& f) {
        f("creatures", creatures);
        f("items", items);
        f("by_tile", by_tile);
        f("by_owner", by_owner);
        f("hero", hero);
        f("seed", seed);
    }

    int roll(int sides) {
        seed = seed * 1664525U + 1013904223U;
        return static_cast<int>(seed >> 16U) % sides;
    }

    CreatureHandle spawn(int health, const char* item) {
        const CreatureHandle creature = creatures.push_back({roll(side), roll(side), health, {}});
        by_owner.set(items, items.push_back(item), creature);
        return creature;
    }

    /// Hits one neighbour on each of the nine tiles around, and loots whoever dies.
    void collide(CreatureHandle self, Creature& creature) {
        for (int around = 0; around < 9; ++around) {
            const int x = (creature.x + side - 1 + around % 3) % side;
            const int y = (creature.y + side - 1 + around / 3) % side;
            by_tile.for_each(creatures, y * side + x, [&](CreatureHandle other, Creature& victim) {
                if (other == self) {
                    return stable_list::Walk::proceed;
                }
                creature.foe = other;
                if (--victim.health == 0) {
                    creatures.erase(other); // no group needs to be told
                    by_owner.for_each(items, other, [&](Items::handle_type item, std::string&) {
                        by_owner.set(items, item, self);
                    });
                }
                return stable_list::Walk::stop;
            });
        }
    }

    void update() {
        for (auto [self, creature] : creatures.items()) {
            creature.x = (creature.x + side - 1 + roll(3)) % side;
            creature.y = (creature.y + side - 1 + roll(3)) % side;
            by_tile.set(creatures, self, creature.y * side + creature.x);
        }
        creatures.for_each(
            [&](CreatureHandle self, Creature& creature) { collide(self, creature); });
        if (roll(4) == 0 && !items.full()) {
            spawn(3, "bone");
        }
        creatures.sort_by_key(&Creature::y);
    }

    /// What peers compare. Saved bytes would not do: those of a `Groups` also hold whichever erased
    /// members no walk has dropped yet.
    [[nodiscard]] std::array<std::uint64_t, 5> checksum() const {
        const auto of_creature = [](const Creature& creature) {
            return creature.foe.bits() * 31 +
                   static_cast<std::uint64_t>((creature.health * side + creature.y) * side +
                                              creature.x);
        };
        return {state_hash(creatures, of_creature),
                state_hash(items, [](const std::string& item) { return item.size(); }),
                state_hash(by_tile, creatures), state_hash(by_owner, items), seed};
    }
};

/// The client keeps what is near the hero under the server's handles, so `foe` needs no
/// translating.
void mirror(const World& server, Creatures& client) {
    const Creature& hero = server.creatures[server.hero];
    const auto is_near = [&](const Creature* creature) {
        return creature != nullptr && std::abs(creature->x - hero.x) <= 4 &&
               std::abs(creature->y - hero.y) <= 4;
    };
    client.remove_if(
        [&](CreatureHandle handle, Creature&) { return !is_near(server.creatures.get(handle)); });
    for (const auto [handle, creature] : server.creatures.items()) {
        if (Creature* known = client.get(handle)) {
            *known = creature;
        } else if (is_near(&creature) && !client.try_emplace_as(handle, creature)) {
            std::puts("the client refused a handle");
        }
    }
    client.sort_by_key(&Creature::y);
}

void play(World& world, Creatures& client, int frames) {
    for (; frames != 0; --frames) {
        world.update();
        mirror(world, client);
    }
}

int main() {
    World world;
    world.hero = world.spawn(1000, "sword");
    while (world.creatures.size() < 20) {
        world.spawn(6, "coin");
    }
    Creatures client(world.creatures.capacity());
    play(world, client, 10);
    const std::vector<std::byte> file = stable_list::save_value(world);
    play(world, client, 10);

    std::printf("%zu creatures live, and the hero carries %zu items. The client draws:\n",
                world.creatures.size(), world.by_owner.count(world.items, world.hero));
    for (const auto [handle, creature] : client.items()) {
        std::printf("  %s at %d,%d, whose foe is %s\n", to_string(handle).c_str(), creature.x,
                    creature.y, client.contains(creature.foe) ? "in view" : "not in view");
    }

    World replay;
    const stable_list::LoadResult loaded =
        stable_list::load_value(replay, file.data(), file.size());
    if (!loaded) {
        std::puts(loaded.message().c_str());
        return 1;
    }
    Creatures late_client(replay.creatures.capacity());
    play(replay, late_client, 10);
    const bool same = replay.checksum() == world.checksum();
    std::puts(same ? "A replay from the save ends the same." : "The replay differs.");
}
