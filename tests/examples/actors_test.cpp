#include "../../examples/actors/saves.hpp"
#include "support/counting_new.hpp"

#include <doctest/doctest.h>

#include <set>

namespace corridor {
namespace {

void play_to(World& world, int last_frame) {
    while (world.frame < last_frame) {
        world.update();
    }
}

/// Each actor has a sprite of its own, in the right place, and no sprite is left over.
bool sprites_match_actors(const World& world) {
    std::set<SpriteHandle> owned;
    for (const AnyActor& any : world.actors) {
        const Actor& actor = as_actor(any);
        const Sprite* sprite = world.sprites.get(actor.sprite);
        if (sprite == nullptr || sprite->x != actor.x || !owned.insert(actor.sprite).second) {
            return false;
        }
    }
    return owned.size() == world.sprites.size();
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
    Arrow arrow;
    arrow.target = world.spawn(Rat(), 'r', 10);
    world.spawn(arrow, '>', 8);
    world.spawn(arrow, '>', 8);
    world.update();
    CHECK(world.score == Rat().bounty());
    CHECK(world.actors.empty());
    CHECK(world.sprites.empty());
    CHECK(world.actors.available() == world.actors.capacity());
}

TEST_CASE("a spawn into a full world leaves no sprite behind") {
    World world;
    while (world.spawn(Rat(), 'r', 10)) {
    }
    const auto guard = world.actors.defer_destruction();
    world.kill(world.oldest_rat()); // frees the sprite's slot, but not yet the actor's
    CHECK_FALSE(world.spawn(Rat(), 'r', 10));
    CHECK(sprites_match_actors(world));
}

TEST_CASE("the actors' frames and rollbacks allocate nothing") {
    World world = new_game();
    World checkpoint;
    const HeapUse use = heap_use_of([&] {
        while (world.frame < 1000) {
            checkpoint = world;
            play_to(world, checkpoint.frame + 8);
            world = checkpoint;
            world.update();
        }
    });
    CHECK(use.calls == 0);
    CHECK(world.score > 0);
}

} // namespace
} // namespace corridor
