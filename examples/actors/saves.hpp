// Saves a World as bytes, and loads it again.
#ifndef ACTORS_SAVES_HPP
#define ACTORS_SAVES_HPP

#include "actors.hpp"
#include "nest.hpp"

#include <cstddef>
#include <vector>

namespace corridor {

/// A save knows each actor's type by the name that is given here. A load builds the actor with its
/// default constructor, and does not call `start`, because the sprite is in the save already.
inline stable_list::Registry<AnyActor> actor_types() {
    stable_list::Registry<AnyActor> types;
    types.add<Archer>("archer");
    types.add<Arrow>("arrow");
    types.add<Nest>("nest");
    types.add<Rat>("rat");
    return types;
}

inline std::vector<std::byte> save_world(const World& world) {
    return stable_list::save_value(world, actor_types());
}

/// If the load fails, `world` stays as it was.
inline stable_list::LoadResult load_world(World& world, const std::vector<std::byte>& file) {
    return stable_list::load_value(world, file.data(), file.size(), actor_types());
}

} // namespace corridor

#endif // ACTORS_SAVES_HPP
