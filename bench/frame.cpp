// A game's frame: erase some objects, add as many, walk them all.
#include "cases.hpp"

namespace {

auto frame_step(std::size_t per_mille, bool in_the_middle) {
    return [=](auto& world) { return world.frame(per_mille, in_the_middle); };
}

const Registration frames([] {
    add_ordered<Sprite>("frame_1_back", game_sizes(), Age::aged, frame_step(10, false));
    add_ordered<Sprite>("frame_1_middle", game_sizes(), Age::aged, frame_step(10, true));
    add_ordered<Sprite>("frame_10_middle", game_sizes(), Age::aged, frame_step(100, true));
    add_ordered<Large<Sprite>>("frame_120", game_sizes(), Age::aged, frame_step(10, false));
    add_storages("frame_1_back", frame_step(10, false));
});

} // namespace
