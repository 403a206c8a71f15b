// The game's objects, and how they look in a scene file.
#ifndef SCENE_OBJECTS_HPP
#define SCENE_OBJECTS_HPP

#include <stable_list/adapters/nlohmann_json.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

/// Texture ids depend on the order of loading, so objects name textures by path.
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

enum class Kind { sprite, label, light };

// Kinds go by name, not by number, so that adding one does not change old files' meaning.
NLOHMANN_JSON_SERIALIZE_ENUM(Kind, {{Kind::sprite, "sprite"},
                                    {Kind::label, "label"},
                                    {Kind::light, "light"}})

struct Object {
    std::string name;
    float x = 0;
    float y = 0;
    stable_list::Handle<Object> follows;
    Kind kind = Kind::sprite;
    std::string texture;
    std::string text;
    float radius = 1;

    /// A field that the file leaves out keeps its default. A field of another kind fails the load.
    template <class Fields>
    void fields(Fields& f) {
        f("name", name);
        f("x", x);
        f("y", y);
        f("follows", follows);
        f("kind", kind);
        if (kind == Kind::sprite) {
            f("texture", texture);
        } else if (kind == Kind::label) {
            f("text", text);
        } else {
            f("radius", radius);
        }
    }
};

#endif // SCENE_OBJECTS_HPP
