// Loads a hand-edited scene into a world that already has objects, and prints the draw order.
#include "objects.hpp"

#include <fstream>
#include <iostream>
#include <sstream>

namespace {

struct Growing : stable_list::DefaultOptions {
    using Storage = stable_list::Paged;
};
using World = stable_list::StableList<Object, Growing>;

stable_list::LoadResult add_scene(World& world, const std::string& text) {
    nlohmann::json document;
    World scene;
    stable_list::LoadResult result = stable_list::parse_json(document, text);
    if (result) {
        result = stable_list::load_scene(scene, document);
    }
    if (result) {
        stable_list::append_all(world, std::move(scene), [](Object& object, const auto& renamed) {
            const auto* target = renamed.get(object.follows);
            object.follows = target != nullptr ? *target : World::handle_type{};
        });
    }
    return result;
}

void print(const World& world) {
    Textures textures;
    for (const auto [handle, object] : world.items()) {
        std::cout << "slot " << handle.index() << ": " << object.name << " at " << object.x << ", "
                  << object.y;
        if (object.kind == Kind::sprite) {
            std::cout << " shows texture " << textures.load(object.texture) << ", "
                      << object.texture;
        } else if (object.kind == Kind::label) {
            std::cout << " says " << object.text;
        } else {
            std::cout << " lights a radius of " << object.radius;
        }
        if (const Object* target = world.get(object.follows)) {
            std::cout << " and follows " << target->name;
        }
        std::cout << '\n';
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: scene FILE.json\n";
        return 2;
    }
    std::ostringstream text;
    if (!(text << std::ifstream(argv[1], std::ios::binary).rdbuf())) {
        std::cerr << argv[1] << ": the file is missing, unreadable or empty\n";
        return 1;
    }

    World world;
    world.push_back({"sky", 0, 0, {}, Kind::sprite, "art/sky.png", "", 0});
    world.push_back({"hero", 16, 48, {}, Kind::sprite, "art/hero.png", "", 0});

    if (const stable_list::LoadResult result = add_scene(world, text.str()); !result) {
        std::cerr << argv[1] << ": " << result.message() << '\n';
        return 1;
    }
    print(world);
}
