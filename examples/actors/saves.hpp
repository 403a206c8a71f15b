// Saves a World as bytes, and loads it again.
#ifndef ACTORS_SAVES_HPP
#define ACTORS_SAVES_HPP

#include "world.hpp"

#include <cstddef>
#include <vector>

namespace corridor {

struct SpriteCodec {
    void write(stable_list::Writer& out, const Sprite& sprite) const {
        out.write_each(sprite.glyph, sprite.x);
    }
    Sprite read(stable_list::Reader& in) const { return {in.read<char>(), in.read<int>()}; }
};

/// The library saves which type each variant holds, so this codec saves only the fields.
/// Never save a virtual object with `RawCodec`: its bytes include the address of its vtable.
class ActorCodec {
public:
    void write(stable_list::Writer& out, const Archer& archer) const {
        out.write_each(archer.sprite, archer.x, archer.arrow);
    }
    void write(stable_list::Writer& out, const Arrow& arrow) const {
        out.write_each(arrow.sprite, arrow.x, arrow.target);
    }
    void write(stable_list::Writer& out, const Nest& nest) const {
        out.write_each(nest.sprite, nest.x, nest.frames_to_wait);
    }
    void write(stable_list::Writer& out, const Rat& rat) const {
        out.write_each(rat.sprite, rat.x, rat.speed);
    }

    /// Does not call `World::spawn`, because the actor's sprite is in the save already.
    template <class Derived>
    Derived read(stable_list::Reader& in) const {
        Derived actor;
        read_fields(in, actor);
        return actor;
    }

private:
    static void read_fields(stable_list::Reader& in, Archer& archer) {
        in.read_each(archer.sprite, archer.x, archer.arrow);
    }
    static void read_fields(stable_list::Reader& in, Arrow& arrow) {
        in.read_each(arrow.sprite, arrow.x, arrow.target);
    }
    static void read_fields(stable_list::Reader& in, Nest& nest) {
        in.read_each(nest.sprite, nest.x, nest.frames_to_wait);
    }
    static void read_fields(stable_list::Reader& in, Rat& rat) {
        in.read_each(rat.sprite, rat.x, rat.speed);
    }
};

/// Both lists keep their handles through a load, so no handle inside an actor needs mending.
struct WorldCodec {
    static constexpr const char* tag = "Corridor";

    void write(stable_list::Writer& out, const World& world) const {
        save_snapshot(world.actors, out, ActorCodec{});
        save_snapshot(world.sprites, out, SpriteCodec{});
        out.write_each(world.frame, world.score, world.seed);
    }
    World read(stable_list::Reader& in) const {
        World world;
        if (load_snapshot(world.actors, in, ActorCodec{}) &&
            load_snapshot(world.sprites, in, SpriteCodec{})) {
            in.read_each(world.frame, world.score, world.seed);
        }
        return world;
    }
};

inline std::vector<std::byte> save_world(const World& world) {
    return stable_list::save_value(world, WorldCodec{});
}

/// If the load fails, `world` stays as it was.
inline stable_list::LoadResult load_world(World& world, const std::vector<std::byte>& file) {
    return stable_list::load_value(world, file.data(), file.size(), WorldCodec{});
}

} // namespace corridor

#endif // ACTORS_SAVES_HPP
