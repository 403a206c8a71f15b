// The game's objects, and how they look in a scene file.
#ifndef SCENE_OBJECTS_HPP
#define SCENE_OBJECTS_HPP

#include <stable_list/adapters/nlohmann_json.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <variant>
#include <vector>

/// Texture ids depend on the order of loading, so files name textures by path.
struct Textures {
    std::vector<std::string> paths;

    std::size_t load(const std::string& path) {
        const auto found = std::find(paths.begin(), paths.end(), path);
        const auto id = static_cast<std::size_t>(found - paths.begin());
        if (found == paths.end()) {
            paths.push_back(path);
        }
        return id;
    }
};

struct Sprite {
    std::size_t texture;
};
struct Label {
    std::string text;
};
struct Light {
    float radius;
};

struct Object {
    std::string name;
    float x;
    float y;
    stable_list::Handle<Object> follows;
    std::variant<Sprite, Label, Light> look;
};

/// Kinds go by name, not by variant index, so that adding one does not change old files' meaning.
struct ObjectCodec {
    Textures& textures;

    Object read(stable_list::JsonReader& in) const {
        Object object{in.read<std::string>("name"), in.read_or("x", 0.0F), in.read_or("y", 0.0F),
                      in.read_or("follows", stable_list::Handle<Object>{}), Light{}};
        const auto kind = in.read<std::string>("kind");
        if (kind == "sprite") {
            object.look = Sprite{textures.load(in.read<std::string>("texture"))};
        } else if (kind == "label") {
            object.look = Label{in.read<std::string>("text")};
        } else if (kind == "light") {
            object.look = Light{in.read<float>("radius")};
        } else {
            in.fail("kind", '"' + kind + R"(" is not "sprite", "label" or "light")");
        }
        return object;
    }
};

#endif // SCENE_OBJECTS_HPP
