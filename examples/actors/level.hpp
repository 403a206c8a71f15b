// The game's only level. Two archers shoot the rats that run out of a nest.
#ifndef ACTORS_LEVEL_HPP
#define ACTORS_LEVEL_HPP

#include "actors.hpp"
#include "nest.hpp"

namespace corridor {

/// The first actors are spawned here, and not in a constructor, so that a load starts from an empty
/// world.
inline World new_game() {
    World world;
    world.spawn<Archer>(0);
    world.spawn<Archer>(4);
    world.spawn<Nest>(corridor_length - 1);
    return world;
}

} // namespace corridor

#endif // ACTORS_LEVEL_HPP
