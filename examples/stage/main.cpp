#include "stage.hpp"

#include <cstdio>

struct ConsoleRenderer {
    void draw(const Bitmap& bitmap) { std::printf("drawing Bitmap %d\n", bitmap.id); }
    void draw(const Rect& rect) { std::printf("drawing Rect %dx%d\n", rect.width, rect.height); }
};

// A game object keeps the handle of what shows it. No other edit to the stage disturbs that handle.
struct GameObject {
    StageHandle view;
};

int main() {
    Stage stage(640, 480, 128);
    ConsoleRenderer renderer;

    std::puts("-- add a player and a wall");
    const GameObject player{stage.add_child(Bitmap{5})};
    const GameObject wall{stage.add_child(Rect{10, 10})};
    stage.draw(renderer);

    std::puts("-- remove the player");
    stage.remove_child(player.view);
    stage.draw(renderer);

    const GameObject enemy{stage.add_child(Bitmap{7})};
    std::printf("-- add an enemy: it reuses slot %u, yet is drawn last\n",
                unsigned{enemy.view.index()});
    stage.draw(renderer);

    std::printf("-- remove the player again: its old handle to slot %u is %s\n",
                unsigned{player.view.index()},
                stage.remove_child(player.view) ? "accepted" : "refused");

    std::puts("-- raise the wall");
    stage.raise(wall.view);
    stage.draw(renderer);
}
