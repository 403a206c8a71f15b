#include "../../examples/actors/level.hpp"
#include "../../examples/actors/saves.hpp"
#include "support/counting_new.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

namespace corridor {
namespace {

void play_to(World& world, int last_frame) {
    while (world.frame < last_frame) {
        world.update();
    }
}

/// Each actor owns one sprite, no sprite is left over, and the sprites are sorted by layer.
bool sprites_match_actors(const World& world) {
    for (const auto [handle, actor] : world.actors.items()) {
        const Sprite* sprite = world.sprites.get(actor.look.sprite);
        if (sprite == nullptr || sprite->owner != handle) {
            return false;
        }
    }
    return world.sprites.size() == world.actors.size() &&
           std::is_sorted(world.sprites.begin(), world.sprites.end(),
                          [](const Sprite& a, const Sprite& b) { return a.layer < b.layer; });
}

/// Plays on from each of many frames, calls `go_back(world, copy, file)`, and plays on again.
template <class GoBack>
void check_replays(GoBack go_back) {
    World world = new_game();
    for (int round = 0; round < 40; ++round) {
        const World copy = world;
        const std::vector<std::byte> file = save_world(world);
        const int last_frame = world.frame + 25;
        play_to(world, last_frame);
        REQUIRE(world.score > copy.score);
        const std::vector<std::byte> first_ending = save_world(world);

        go_back(world, copy, file);
        REQUIRE(world.frame == copy.frame);
        REQUIRE(sprites_match_actors(world));
        play_to(world, last_frame);
        CHECK(sprites_match_actors(world));
        CHECK(save_world(world) == first_ending);
    }
}

TEST_CASE("after a rollback, every actor has its sprite and the replay matches") {
    check_replays([](World& world, const World& copy, const auto&) { world = copy; });
}

TEST_CASE("after a load, every actor has its sprite and the replay matches") {
    check_replays(
        [](World& world, const World&, const auto& file) { REQUIRE(load_world(world, file)); });
}

TEST_CASE("a rat that two arrows reach in one frame is killed and scored once") {
    World world;
    const ActorHandle rat = world.spawn<Rat>(10);
    world.spawn<Arrow>(8, rat);
    world.spawn<Arrow>(8, rat);
    world.update();
    CHECK(world.score == Rat().bounty());
    CHECK(world.actors.empty());
    CHECK(world.sprites.empty());
    CHECK(world.actors.available() == world.actors.capacity());
}

TEST_CASE("a spawn into a full world leaves no sprite behind") {
    World world;
    while (world.spawn<Rat>(10)) {
    }
    const auto guard = world.actors.defer_destruction();
    world.kill(world.actors.front()); // frees the sprite's slot, but not yet the actor's
    CHECK_FALSE(world.spawn<Rat>(10));
    CHECK(sprites_match_actors(world));
}

TEST_CASE("a type that the game has never seen plays, and rolls back as its own type") {
    struct Bat final : Actor {
        int flaps = 0;

        void start(World& world) override { look.show(world, *this, 'b', Layer::creatures); }
        void update(World& /*world*/) override { ++flaps; }
        [[nodiscard]] int bounty() const override { return 1000; }
    };
    World world = new_game();
    const ActorHandle bat = world.spawn<Bat>(20);
    play_to(world, 2);
    const World copy = world;
    play_to(world, 10);
    CHECK_FALSE(world.actors.contains(bat));
    CHECK(world.score >= 1000);

    world = copy;
    CHECK(dynamic_cast<Bat&>(world.actors.at(bat)).flaps == 2);
    CHECK(sprites_match_actors(world));
}

TEST_CASE("a frame, a kept copy and a rollback of the actors allocate nothing") {
    World world = new_game();
    std::array<World, 8> past;
    const HeapUse use = heap_use_of([&] {
        while (world.frame < 1000) {
            for (World& kept : past) {
                kept = world;
                world.update();
            }
            world = past[1];
        }
    });
    CHECK(use.calls == 0);
    CHECK(world.score > 0);
}

} // namespace
} // namespace corridor
