// A small game made of virtual objects. Archers shoot the rats that run out of a nest.
// A World is a plain value, so you roll the game back by assigning an older copy to it.
#ifndef ACTORS_WORLD_HPP
#define ACTORS_WORLD_HPP

#include <stable_list.hpp>

#include <cstdint>
#include <variant>

namespace corridor {

constexpr int corridor_length = 32;

/// What the renderer draws. Each actor has one sprite.
struct Sprite {
    char glyph;
    int x;
};
using SpriteHandle = stable_list::Handle<Sprite>;

struct Archer;
struct Arrow;
struct Nest;
struct Rat;
struct World;

/// The list holds each actor by value, so a spawn allocates nothing and a copy needs no `clone()`.
/// A save stores the index of the alternative, so add new types only at the end.
using AnyActor = std::variant<Archer, Arrow, Nest, Rat>;

/// Actors refer to one another by handle. Unlike a pointer, a handle goes stale when its actor is
/// killed, and still names the right actor in a copy of the world or in a loaded save.
using ActorHandle = stable_list::Handle<AnyActor>;

struct Actor {
    SpriteHandle sprite;
    int x = 0;

    /// Plays this actor's turn. `self` is this actor's own handle.
    virtual void update(World& world, ActorHandle self) = 0;

    /// The score for shooting this actor.
    [[nodiscard]] virtual int bounty() const { return 0; }

protected:
    // The destructor must not erase the sprite: `World::kill` says why.
    // It need not be virtual, because the variant destroys each actor as its own type.
    ~Actor() = default;
};

/// Shoots at the oldest rat, one arrow at a time.
struct Archer final : Actor {
    ActorHandle arrow;

    void update(World& world, ActorHandle self) override;
};

/// Follows its target, and kills it.
struct Arrow final : Actor {
    ActorHandle target;

    void update(World& world, ActorHandle self) override;
};

/// Lets out a rat every few frames.
struct Nest final : Actor {
    int frames_to_wait = 0;

    void update(World& world, ActorHandle self) override;
};

/// Runs for the left end of the corridor.
struct Rat final : Actor {
    int speed = 1;

    void update(World& world, ActorHandle self) override;
    [[nodiscard]] int bounty() const override { return 10 * speed; }
};

/// Gives the base class of whichever type the variant holds.
inline Actor& as_actor(AnyActor& any) {
    return std::visit([](Actor& actor) -> Actor& { return actor; }, any);
}
inline const Actor& as_actor(const AnyActor& any) {
    return std::visit([](const Actor& actor) -> const Actor& { return actor; }, any);
}

/// Everything that changes as the game runs. State that is kept elsewhere would not roll back.
struct World {
    // A killed actor keeps its slot until the frame ends, so leave room for one frame's deaths.
    stable_list::StableList<AnyActor> actors{64};
    stable_list::StableList<Sprite> sprites{64};
    int frame = 0;
    int score = 0;
    std::uint32_t seed = 1;

    /// Adds the actor and its sprite. Returns the null handle if there is no room.
    ActorHandle spawn(AnyActor any, char glyph, int x) {
        if (actors.full() || sprites.full()) {
            return {};
        }
        Actor& actor = as_actor(any);
        actor.x = x;
        actor.sprite = sprites.push_back({glyph, x});
        return actors.push_back(any);
    }

    /// Erases the actor and its sprite. Does nothing if the actor is already dead.
    ///
    /// Unregister an actor here, and never in its destructor. A destructor also runs for each copy
    /// of the actor, and for each actor of a world that a rollback or a load replaces. Those
    /// objects hold the same sprite handles as the live actors, and would erase the live sprites.
    void kill(ActorHandle handle) {
        if (const Actor* actor = find(handle)) {
            sprites.erase(actor->sprite);
            actors.erase(handle);
        }
    }

    /// Returns null if the actor is dead.
    Actor* find(ActorHandle handle) {
        AnyActor* any = actors.get(handle);
        return any != nullptr ? &as_actor(*any) : nullptr;
    }

    /// Returns the null handle if there is no rat.
    [[nodiscard]] ActorHandle oldest_rat() const {
        for (const auto [handle, any] : actors.items()) {
            if (std::holds_alternative<Rat>(any)) {
                return handle;
            }
        }
        return {};
    }

    /// Returns a number from 0 to `limit - 1`. A replay gets the same numbers.
    int random_below(int limit) {
        seed = seed * 1664525U + 1013904223U;
        return static_cast<int>(seed >> 16U) % limit;
    }

    /// Plays one frame. An actor that is spawned now has its first turn in the next frame.
    void update() {
        // Killed actors are destroyed when this guard ends, so references to them last until then.
        const auto guard = actors.defer_destruction();
        actors.for_each(
            [this](ActorHandle self, AnyActor& any) { as_actor(any).update(*this, self); });

        for (const AnyActor& any : actors) {
            const Actor& actor = as_actor(any);
            sprites[actor.sprite].x = actor.x;
        }
        ++frame;
    }
};

inline void Archer::update(World& world, ActorHandle /*self*/) {
    if (world.actors.contains(arrow)) {
        return; // the last arrow is still in the air
    }
    if (const ActorHandle rat = world.oldest_rat()) {
        Arrow shot;
        shot.target = rat;
        arrow = world.spawn(shot, '>', x + 1);
    }
}

inline void Arrow::update(World& world, ActorHandle self) {
    const Actor* victim = world.find(target);
    if (victim == nullptr) { // the target escaped, or another arrow hit it first
        world.kill(self);
        return;
    }
    x += 3;
    if (x >= victim->x) {
        world.kill(target);
        world.kill(self);
        world.score += victim->bounty(); // safe only because of the guard in World::update
    }
}

inline void Nest::update(World& world, ActorHandle /*self*/) {
    if (frames_to_wait > 0) {
        --frames_to_wait;
        return;
    }
    Rat rat;
    rat.speed = 1 + world.random_below(3);
    world.spawn(rat, 'r', x - 1);
    frames_to_wait = 2 + world.random_below(4);
}

inline void Rat::update(World& world, ActorHandle self) {
    x -= speed;
    if (x < 0) {
        world.kill(self);
    }
}

/// The first actors are spawned here, and not in a constructor, so that a load starts from an empty
/// world.
inline World new_game() {
    World world;
    world.spawn(Archer(), 'A', 0);
    world.spawn(Archer(), 'A', 4);
    world.spawn(Nest(), 'N', corridor_length - 1);
    return world;
}

} // namespace corridor

#endif // ACTORS_WORLD_HPP
