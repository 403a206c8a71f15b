// The game's rules need no SDL, so these run everywhere.
#include "../../examples/invaders/saves.hpp"
#include "support/counting_new.hpp"
#include "support/golden.hpp"

#include <doctest/doctest.h>

namespace {
void play_to(Game& game, int last_frame) {
    while (game.frame < last_frame) {
        game.update(scripted_input(game.frame));
    }
}
} // namespace

TEST_CASE("a game resumed from a save ends as an unbroken one does") {
    Game unbroken;
    play_to(unbroken, 300);
    const std::vector<std::byte> file = save_game(unbroken);
    const int score_when_saved = unbroken.score;
    play_to(unbroken, 900);
    REQUIRE(unbroken.score != score_when_saved);

    Game resumed;
    REQUIRE(load_game(resumed, file.data(), file.size()));
    CHECK(resumed.frame == 300);
    play_to(resumed, 900);
    CHECK(save_game(resumed) == save_game(unbroken));
}

TEST_CASE("a game saved by release 1.0.0 or 1.1.0 opens whole") {
    Game expected;
    play_to(expected, 300);
    for (const char* name : {"v1_invaders.snapshot", "v1_invaders_1_1.snapshot"}) {
        const std::string file = golden_file(name);
        Game loaded;
        REQUIRE(load_game(loaded, file.data(), file.size()).message() == "");
        CHECK(save_game(loaded) == save_game(expected));
    }
}

TEST_CASE("a damaged save leaves the game as it was") {
    Game game;
    std::vector<std::byte> file = save_game(game);
    file[file.size() - 10] ^= std::byte{1};
    play_to(game, 50);
    const std::vector<std::byte> before = save_game(game);
    CHECK(load_game(game, file.data(), file.size()).error() ==
          stable_list::LoadError::bad_checksum);
    CHECK(save_game(game) == before);
}

TEST_CASE("playing and rewinding allocate nothing, and a replay ends the same") {
    Game game;
    History history;
    Game before_rewinding;
    CHECK(game.stage.children().size() == 98);
    const HeapUse use = heap_use_of([&] {
        while (game.frame < 3000) {
            history.remember(game);
            game.update(scripted_input(game.frame));
        }
        before_rewinding = game;
        for (int frames = 0; frames < 400; ++frames) {
            history.rewind(game);
        }
    });
    CHECK(use.calls == 0);
    CHECK(game.frame == 2700);
    play_to(game, 3000);
    CHECK(save_game(game) == save_game(before_rewinding));
}
