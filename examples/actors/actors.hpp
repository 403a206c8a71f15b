// Archers, their arrows, and the rats that they shoot.
#ifndef ACTORS_ACTORS_HPP
#define ACTORS_ACTORS_HPP

#include "world.hpp"

namespace corridor {

/// Runs for the left end of the corridor.
struct Rat final : Actor {
    int speed;

    explicit Rat(int cells_a_frame = 1) : speed(cells_a_frame) {}

    void start(World& world) override { look.show(world, *this, 'r', Layer::creatures); }
    void update(World& world) override {
        x -= speed;
        if (x < 0) {
            world.kill(*this);
        }
    }
    [[nodiscard]] int bounty() const override { return 10 * speed; }

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("speed", speed);
    }
};

/// Follows its target, and kills it.
struct Arrow final : Actor {
    ActorHandle target;

    explicit Arrow(ActorHandle prey = {}) : target(prey) {}

    void start(World& world) override { look.show(world, *this, '>', Layer::missiles); }
    void update(World& world) override {
        const Actor* victim = world.actors.get(target);
        if (victim == nullptr) { // the target escaped, or another arrow hit it first
            world.kill(*this);
            return;
        }
        x += 3;
        if (x >= victim->x) {
            world.kill(*victim);
            world.kill(*this);
            world.score += victim->bounty(); // safe only because of the guard in World::update
        }
    }

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("target", target);
    }
};

/// Shoots at the oldest prey, one arrow at a time.
struct Archer final : Actor {
    ActorHandle arrow;

    void start(World& world) override { look.show(world, *this, 'A', Layer::creatures); }
    void update(World& world) override {
        if (world.actors.contains(arrow)) {
            return; // the last arrow is still in the air
        }
        if (const ActorHandle prey = world.oldest_prey()) {
            arrow = world.spawn<Arrow>(x + 1, prey);
        }
    }

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("arrow", arrow);
    }
};

} // namespace corridor

#endif // ACTORS_ACTORS_HPP
