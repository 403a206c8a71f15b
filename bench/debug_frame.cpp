// The frame as a debug build runs it: no optimisation, asserts on.
#include "cases.hpp"

namespace {

const Registration debug_frames([] {
    add_ordered<Sprite>("frame_debug", {1024}, Age::aged,
                        [](auto& world) { return world.frame(10, false); });
});

} // namespace
