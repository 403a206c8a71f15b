// The game, as a shared library. GAME_BUILD stands for an edit between two builds: the second has
// a new field, and gives its textures other ids.
#include "game_api.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>

namespace {

#if GAME_BUILD >= 2
constexpr std::array texture_paths{"coin.png", "tree.png", "ghost.png", "hero.png"};
#else
constexpr std::array texture_paths{"hero.png", "ghost.png", "tree.png"};
#endif

std::size_t texture_id(const std::string& path) {
    return static_cast<std::size_t>(std::find(texture_paths.begin(), texture_paths.end(), path) -
                                    texture_paths.begin());
}

/// Saves a texture as its path, because its id differs between builds.
struct TextureCodec {
    void write(stable_list::Writer& out, std::size_t id) const { out.write(texture_paths[id]); }
    std::size_t read(stable_list::Reader& in) const {
        const std::size_t id = texture_id(in.read<std::string>());
        if (id == texture_paths.size()) {
            in.fail("this build has no such texture");
        }
        return id;
    }
};

} // namespace

struct Sprite {
#if GAME_BUILD >= 2
    int health = 100; // a sprite that the first build saved keeps this value
#endif
    int x = 0;
    std::size_t texture = 0;

    template <class Fields>
    void fields(Fields& f) {
#if GAME_BUILD >= 2
        f("health", health);
#endif
        f("x", x);
        f("texture", texture, TextureCodec{});
    }
};

namespace {

struct Game {
    stable_list::StableList<Sprite> sprites{128};
    ~Game() { std::printf("build %d is unloaded\n", GAME_BUILD); }
} game;

SpriteHandle spawn(const char* texture) {
    const SpriteHandle handle = game.sprites.emplace_back();
    game.sprites[handle].texture = texture_id(texture);
    return handle;
}

SpriteHandle start() {
    const SpriteHandle ghost = spawn("ghost.png");
    spawn("tree.png");
    game.sprites.erase(ghost);
    return spawn("hero.png"); // in the ghost's slot, yet drawn last
}

void run_frame(SpriteHandle player) {
    Sprite& hero = game.sprites.at(player);
    ++hero.x;
    std::printf("build %d: handle %u:%u is %s (texture %zu) at x = %d", GAME_BUILD,
                unsigned{player.index()}, unsigned{player.generation()},
                texture_paths[hero.texture], hero.texture, hero.x);
#if GAME_BUILD >= 2
    std::printf(" with health %d", --hero.health);
#endif
    std::puts("");
}

std::vector<std::byte> save() {
    return stable_list::save_snapshot(game.sprites);
}

stable_list::LoadResult load(const std::vector<std::byte>& snapshot) {
    return stable_list::load_snapshot(game.sprites, snapshot.data(), snapshot.size());
}

} // namespace

const GameApi game_api{start, run_frame, save, load};
