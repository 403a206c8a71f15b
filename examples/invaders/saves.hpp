// Two ways back in time: a ring of copies for rewinding, and a snapshot for a file.
#ifndef INVADERS_SAVES_HPP
#define INVADERS_SAVES_HPP

#include "game.hpp"

#include <tuple>
#include <type_traits>
#include <vector>

/// The last five seconds. Lists of equal capacity assign without allocating.
class History {
public:
    void remember(const Game& game) {
        frames_[next_++ % frames_.size()] = game;
        kept_ = std::min(kept_ + 1, frames_.size());
    }

    void rewind(Game& game) {
        if (kept_ != 0) {
            --kept_;
            game = frames_[--next_ % frames_.size()];
        }
    }

private:
    std::vector<Game> frames_{300};
    std::size_t next_ = 0;
    std::size_t kept_ = 0;
};

/// For the structs inside a StageObject. The variant itself needs no code.
struct ShapeCodec {
    void write(stable_list::Writer& out, const Bitmap& b) const { out.write_each(b.id, b.x, b.y); }
    void write(stable_list::Writer& out, const Rect& r) const {
        out.write_each(r.width, r.height, r.x, r.y);
    }
    template <class Shape>
    Shape read(stable_list::Reader& in) const {
        if constexpr (std::is_same_v<Shape, Bitmap>) {
            return {in.read<int>(), in.read<int>(), in.read<int>()};
        } else {
            return {in.read<int>(), in.read<int>(), in.read<int>(), in.read<int>()};
        }
    }
};

/// A game saved as version 0 numbers the two shapes the other way round.
struct Version0ShapeCodec {
    StageObject read(stable_list::Reader& in) const {
        return std::visit([](auto shape) { return StageObject(shape); },
                          in.read<std::variant<Rect, Bitmap>>(ShapeCodec{}));
    }
};

struct ActorCodec {
    void write(stable_list::Writer& out, const Actor& actor) const {
        out.write_each(actor.kind, actor.view, actor.number);
    }
    Actor read(stable_list::Reader& in) const {
        return {in.read<Kind>(), in.read<StageHandle>(), in.read<int>()};
    }
};

struct GameCodec {
    static constexpr const char* tag = "Invaders";
    static constexpr std::uint32_t version = 1;

    template <class AnyGame>
    static auto fields(AnyGame& game) {
        return std::tie(game.last_shot, game.frame, game.score, game.lives, game.march, game.seed);
    }

    void write(stable_list::Writer& out, const Game& game) const {
        out.write(game.stage.children(), ShapeCodec{});
        out.write(game.actors, ActorCodec{});
        out.write(fields(game));
    }
    Game read(stable_list::Reader& in) const {
        Game game;
        auto& shapes = game.stage.children();
        if ((in.version() == 0 ? load_snapshot(shapes, in, Version0ShapeCodec{})
                               : load_snapshot(shapes, in, ShapeCodec{})) &&
            load_snapshot(game.actors, in, ActorCodec{})) {
            fields(game) = in.read<std::tuple<ActorHandle, int, int, int, int, std::uint32_t>>();
        }
        return game;
    }
};

inline std::vector<std::byte> save_game(const Game& game) {
    return stable_list::save_value(game, GameCodec{});
}

/// On failure the game goes on as it was.
inline stable_list::LoadResult load_game(Game& game, const void* data, std::size_t size) {
    stable_list::LoadResult result = stable_list::load_value(game, data, size, GameCodec{});
    if (result.error() == stable_list::LoadError::wrong_type) { // an older file is a list of one
        stable_list::StableList<Game> file(1);
        result = load_snapshot(file, data, size, GameCodec{});
        for (const Game& saved : file) {
            game = saved;
        }
    }
    return result;
}

#endif // INVADERS_SAVES_HPP
