// Plays a few frames, and then plays them again after a rollback and after a load.
#include "level.hpp"
#include "saves.hpp"

#include <cstdio>
#include <string>

using namespace corridor;

/// Draws the sprites from the lowest layer to the highest.
void draw(const World& world) {
    std::string row(corridor_length, '.');
    for (const Sprite& sprite : world.sprites) {
        row.at(static_cast<std::size_t>(world.actors[sprite.owner].x)) = sprite.glyph;
    }
    std::printf("frame %2d  %s  score %d\n", world.frame, row.c_str(), world.score);
}

void play(World& world, int frames) {
    for (int played = 0; played < frames; ++played) {
        world.update();
        draw(world);
    }
}

int main() {
    World world = new_game();
    play(world, 6);

    std::puts("-- keep a copy, and save");
    const World checkpoint = world;
    const std::vector<std::byte> file = save_world(world);
    play(world, 4);

    std::puts("-- roll back to the copy");
    world = checkpoint;
    play(world, 4);

    std::puts("-- load the save");
    if (const stable_list::LoadResult loaded = load_world(world, file); !loaded) {
        std::puts(loaded.message().c_str());
        return 1;
    }
    play(world, 4);
}
