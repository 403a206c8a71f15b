// Saves a World as bytes, and loads it again.
#ifndef ACTORS_SAVES_HPP
#define ACTORS_SAVES_HPP

#include "actors.hpp"
#include "nest.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace corridor {

struct SpriteCodec {
    void write(stable_list::Writer& out, const Sprite& sprite) const {
        out.write_each(sprite.owner, sprite.glyph, sprite.layer);
    }
    Sprite read(stable_list::Reader& in) const {
        return {in.read<ActorHandle>(), in.read<char>(), in.read<Layer>()};
    }
};

/// Saves each actor's kind, and then its fields.
/// Never save a virtual object as raw bytes: they include the address of its vtable.
class ActorCodec {
public:
    void write(stable_list::Writer& out, const AnyActor& any) const {
        const Actor* actor = &*any;
        if (const auto* archer = dynamic_cast<const Archer*>(actor)) {
            out.write_each(Kind::archer, archer->arrow);
        } else if (const auto* arrow = dynamic_cast<const Arrow*>(actor)) {
            out.write_each(Kind::arrow, arrow->target);
        } else if (const auto* nest = dynamic_cast<const Nest*>(actor)) {
            out.write_each(Kind::nest, nest->timer.frames_left);
        } else { // this cast throws for a type that is missing here
            out.write_each(Kind::rat, dynamic_cast<const Rat&>(*actor).speed);
        }
        out.write_each(actor->x, actor->look.sprite);
    }

    /// Does not call `start`, because the actor's sprite is in the save already.
    AnyActor read(stable_list::Reader& in) const {
        AnyActor actor = read_derived_part(in);
        in.read_each(actor->x, actor->look.sprite);
        return actor;
    }

private:
    /// A save stores these numbers, so add new kinds only at the end.
    enum class Kind : std::uint8_t { archer, arrow, nest, rat };

    static AnyActor read_derived_part(stable_list::Reader& in) {
        switch (in.read<Kind>()) {
        case Kind::archer: {
            Archer archer;
            in.read_each(archer.arrow);
            return {std::move(archer)};
        }
        case Kind::arrow:
            return Arrow(in.read<ActorHandle>());
        case Kind::nest: {
            Nest nest;
            in.read_each(nest.timer.frames_left);
            return {std::move(nest)};
        }
        case Kind::rat:
            return Rat(in.read<int>());
        }
        in.fail("the save has an unknown kind of actor");
        return Rat(); // a holder is never empty, but the failed load discards this one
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
