// A type in a file of its own. The set of actors is open: the world and the other actors do not
// know that this type exists.
#ifndef ACTORS_NEST_HPP
#define ACTORS_NEST_HPP

#include "actors.hpp"

namespace corridor {

/// Lets out a rat every few frames.
struct Nest final : Actor {
    Timer timer;

    void start(World& world) override { look.show(world, *this, 'N', Layer::buildings); }
    void update(World& world) override {
        if (timer.tick()) {
            world.spawn<Rat>(x - 1, 1 + world.random_below(3));
            timer.frames_left = 2 + world.random_below(4);
        }
    }

    template <class Fields>
    void fields(Fields& f) {
        Actor::fields(f);
        f("timer", timer);
    }
};

} // namespace corridor

#endif // ACTORS_NEST_HPP
