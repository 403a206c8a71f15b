// All that the host knows of the game. `Sprite` stays incomplete here, so it is free to change.
#ifndef HOT_RELOAD_GAME_API_HPP
#define HOT_RELOAD_GAME_API_HPP

#include <stable_list.hpp>

#include <cstddef>
#include <vector>

struct Sprite;
using SpriteHandle = stable_list::Handle<Sprite>;

struct GameApi {
    SpriteHandle (*start)(); // returns the player
    void (*run_frame)(SpriteHandle player);
    std::vector<std::byte> (*save)();
    stable_list::LoadResult (*load)(const std::vector<std::byte>& snapshot);
};

extern "C" __attribute__((visibility("default"))) const GameApi game_api;

#endif // HOT_RELOAD_GAME_API_HPP
