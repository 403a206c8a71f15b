// The engine of a small game made of virtual objects. It names no type that is derived from Actor.
// A World is a plain value, so you roll the game back by assigning an older copy to it.
#ifndef ACTORS_WORLD_HPP
#define ACTORS_WORLD_HPP

#include <stable_list.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace corridor {

constexpr int corridor_length = 32;

struct Actor;
struct World;

/// Holds any actor of up to 64 bytes inside the list. So a spawn allocates nothing, and a copy
/// needs no `clone()`.
using AnyActor = stable_list::Polymorphic<Actor, 64>;

/// Actors refer to one another by handle. Unlike a pointer, a handle goes stale when its actor is
/// killed, and still names the right actor in a copy of the world or in a loaded save.
using ActorHandle = stable_list::Handle<Actor>;

/// A later layer is drawn on top of an earlier one.
enum class Layer : std::uint8_t { buildings, creatures, missiles };

/// What the renderer draws. A sprite stands wherever its owner is.
struct Sprite {
    ActorHandle owner;
    char glyph;
    Layer layer;

    template <class Fields>
    void fields(Fields& f) {
        f("owner", owner);
        f("glyph", glyph);
        f("layer", layer);
    }
};

// Components are plain members of an actor, so they are copied and rolled back with the actor.

/// The component that gives an actor one sprite.
struct Look {
    stable_list::Handle<Sprite> sprite;

    void show(World& world, const Actor& owner, char glyph, Layer layer);
    void hide(World& world) const;

    template <class Fields>
    void fields(Fields& f) {
        f("sprite", sprite);
    }
};

/// The component that makes an actor wait.
struct Timer {
    int frames_left = 0;

    /// Counts one frame, and says whether the wait was over already.
    bool tick() {
        if (frames_left == 0) {
            return true;
        }
        --frames_left;
        return false;
    }

    template <class Fields>
    void fields(Fields& f) {
        f("frames_left", frames_left);
    }
};

/// An actor's constructors and its destructor must not touch the world. They also run for each copy
/// of the actor, and for each actor that a rollback or a load replaces. Register the actor in
/// `start`, and unregister it in `World::kill`.
struct Actor {
    int x = 0;
    Look look;

    virtual ~Actor() = default;

    /// Runs once, when the actor is spawned. A copy, a rollback and a load do not call it.
    virtual void start(World& world) = 0;

    /// Plays this actor's turn.
    virtual void update(World& world) = 0;

    /// The score for shooting this actor. Archers ignore an actor that has no bounty.
    [[nodiscard]] virtual int bounty() const { return 0; }

    /// Lists what a save holds. A derived type calls this, and then lists its own members.
    template <class Fields>
    void fields(Fields& f) {
        f("x", x);
        f("look", look);
    }

protected: // so that nothing can assign one kind of actor over another
    Actor() = default;
    Actor(const Actor&) = default;
    Actor& operator=(const Actor&) = default;
};

/// Everything that changes as the game runs. State that is kept elsewhere would not roll back.
struct World {
    /// A killed actor keeps its slot until the frame ends, so leave room for one frame's deaths.
    static constexpr std::size_t capacity = 64;

    stable_list::StableList<AnyActor> actors{capacity};
    stable_list::StableList<Sprite> sprites{capacity}; // sorted by layer
    int frame = 0;
    int score = 0;
    std::uint32_t seed = 1;

    /// Both lists keep their handles through a load, so no handle inside an actor needs mending.
    template <class Fields>
    void fields(Fields& f) {
        f("actors", actors);
        f("sprites", sprites);
        f("frame", frame);
        f("score", score);
        f("seed", seed);
    }

    /// Builds `Type(args...)` at `x`, and starts it. Returns the null handle if there is no room.
    template <class Type, class... Args>
    ActorHandle spawn(int x, Args&&... args) {
        const ActorHandle handle = actors.try_emplace_back<Type>(std::forward<Args>(args)...);
        if (Actor* actor = actors.get(handle)) {
            actor->x = x;
            actor->start(*this);
        }
        return handle;
    }

    /// Erases the actor and its sprite. Does nothing if the actor is already dead.
    void kill(const Actor& actor) {
        actor.look.hide(*this);
        actors.erase(actors.handle_of(actor));
    }

    /// Returns the oldest actor that has a bounty, or the null handle if there is none.
    [[nodiscard]] ActorHandle oldest_prey() const {
        for (const auto [handle, actor] : actors.items()) {
            if (actor.bounty() > 0) {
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
        actors.for_each([this](Actor& actor) { actor.update(*this); });
        ++frame;
    }
};

inline void Look::show(World& world, const Actor& owner, char glyph, Layer layer) {
    const auto is_lower = [](const Sprite& a, const Sprite& b) { return a.layer < b.layer; };
    sprite = world.sprites.insert_sorted({world.actors.handle_of(owner), glyph, layer}, is_lower);
}

inline void Look::hide(World& world) const {
    world.sprites.erase(sprite);
}

} // namespace corridor

#endif // ACTORS_WORLD_HPP
