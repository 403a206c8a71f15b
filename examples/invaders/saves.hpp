// Two ways back in time: a ring of copies for rewinding, and a snapshot for a file.
#ifndef INVADERS_SAVES_HPP
#define INVADERS_SAVES_HPP

#include "game.hpp"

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

struct ViewCodec {
    void write(stable_list::Writer& out, const StageObject& object) const {
        out.write(std::holds_alternative<Bitmap>(object));
        if (const auto* bitmap = std::get_if<Bitmap>(&object)) {
            out.write_each(bitmap->id, bitmap->x, bitmap->y);
        } else if (const auto* rect = std::get_if<Rect>(&object)) {
            out.write_each(rect->width, rect->height, rect->x, rect->y);
        }
    }
    StageObject read(stable_list::Reader& in) const {
        if (in.read<bool>()) {
            return Bitmap{in.read<int>(), in.read<int>(), in.read<int>()};
        }
        return Rect{in.read<int>(), in.read<int>(), in.read<int>(), in.read<int>()};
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

    void write(stable_list::Writer& out, const Game& game) const {
        save_snapshot(game.stage.children(), out, ViewCodec{});
        save_snapshot(game.actors, out, ActorCodec{});
        out.write_each(game.last_shot, game.frame, game.score, game.lives, game.march, game.seed);
    }
    Game read(stable_list::Reader& in) const {
        Game game;
        if (load_snapshot(game.stage.children(), in, ViewCodec{}) &&
            load_snapshot(game.actors, in, ActorCodec{})) {
            game.last_shot = in.read<ActorHandle>();
            for (int* const number : {&game.frame, &game.score, &game.lives, &game.march}) {
                *number = in.read<int>();
            }
            game.seed = in.read<std::uint32_t>();
        }
        return game;
    }
};

/// A file is a list of one game, so that one checksum covers the score too.
inline std::vector<std::byte> save_game(const Game& game) {
    return save_snapshot(stable_list::StableList<Game>(1, {game}), GameCodec{});
}

/// On failure the game goes on as it was.
inline stable_list::LoadResult load_game(Game& game, const void* data, std::size_t size) {
    stable_list::StableList<Game> file(1);
    stable_list::LoadResult result = load_snapshot(file, data, size, GameCodec{});
    for (const Game& saved : file) {
        game = saved;
    }
    return result;
}

#endif // INVADERS_SAVES_HPP
