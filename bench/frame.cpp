// A game's frame: erase some objects, add as many, walk them all.
#include "cases.hpp"

namespace {

auto frame_step(std::size_t per_mille, bool in_the_middle) {
    return [=](auto& world) { return world.frame(per_mille, in_the_middle); };
}

template <class T>
void add_frame(const std::string& workload, const Sizes& sizes, std::size_t per_mille,
               bool in_the_middle) {
    add_ordered<T>(workload, sizes, Age::aged, frame_step(per_mille, in_the_middle));
}

const Registration frames([] {
    for (const bool middle : {false, true}) {
        const std::string place = middle ? "middle" : "back";
        add_frame<Sprite>("frame_0.1_" + place, game_sizes(), 1, middle);
        add_frame<Sprite>("frame_1_" + place, middle ? game_sizes() : all_sizes(), 10, middle);
        add_frame<Sprite>("frame_10_" + place, middle ? all_sizes() : game_sizes(), 100, middle);
    }
    add_storages("frame_1_back", frame_step(10, false));
    add_frame<Particle>("frame_8_bytes", {1024, 131072}, 10, false);
    add_frame<Actor>("frame_256_bytes", {1024, 131072}, 10, false);
});

} // namespace
