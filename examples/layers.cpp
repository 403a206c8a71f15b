// Layers, y-sorting, picking and undo, with every kind of object in one list.
#include <stable_list.hpp>

#include <array>
#include <cstdio>
#include <limits>
#include <utility>
#include <variant>

enum Layer : std::size_t { floors, characters, roofs, shadows, texts, layer_count };

struct Marker {}; // invisible: it stands at the start of a layer
struct Sprite {
    const char* image;
};
struct Text {
    const char* words;
};

struct Object {
    Layer layer;
    int x, y, size;
    std::variant<Marker, Sprite, Text> look;
};

using Handle = stable_list::Handle<Object>;

void draw(const Object& object) {
    if (const auto* sprite = std::get_if<Sprite>(&object.look)) {
        std::printf(" %s", sprite->image);
    } else if (const auto* text = std::get_if<Text>(&object.look)) {
        std::printf(" %s'%s'", object.layer == shadows ? "shadow:" : "", text->words);
    }
}

struct Scene {
    stable_list::StableList<Object> objects{128};
    std::array<Handle, layer_count + 1> markers; // the last one closes the top layer

    Scene() {
        for (std::size_t layer = 0; layer < markers.size(); ++layer) {
            markers[layer] =
                objects.push_back({Layer{layer}, 0, std::numeric_limits<int>::min(), 0, Marker{}});
        }
    }

    /// Only characters sort by y. The sort is stable, so the rest stay in the order of adding.
    void sort() {
        objects.sort_by_key(
            [](const Object& o) { return std::pair(o.layer, o.layer == characters ? o.y : 0); });
    }

    /// Touches only the layers from `first` to `last`.
    void draw_layers(const char* title, Layer first, Layer last) const {
        std::printf("%s:", title);
        for (auto it = objects.find(markers[first]); it.handle() != markers[last + 1]; ++it) {
            draw(*it);
        }
        std::puts("");
    }

    [[nodiscard]] Handle topmost_at(int x, int y) const {
        for (auto it = objects.rbegin(); it != objects.rend(); ++it) {
            if (x >= it->x && x < it->x + it->size && y >= it->y && y < it->y + it->size) {
                return it.handle();
            }
        }
        return {};
    }
};

struct Deletion {
    Handle object;
    Handle next; // null if the object was the topmost
};

Deletion delete_undoably(stable_list::StableList<Object>& objects, Handle object) {
    const Deletion deletion{object, objects.next(object)};
    objects.detach(object);
    return deletion;
}

void undo(stable_list::StableList<Object>& objects, Deletion deletion) {
    if (!objects.move_before(deletion.object, deletion.next)) { // there was none, or it has gone
        objects.move_to_back(deletion.object);
    }
}

int main() {
    Scene scene;
    auto& objects = scene.objects;
    objects.push_back({texts, 0, 0, 8, Text{"Inn"}});
    objects.push_back({shadows, 1, 1, 8, Text{"Inn"}});
    objects.push_back({roofs, 0, 0, 24, Sprite{"roof"}});
    const Handle knight = objects.push_back({characters, 20, 30, 16, Sprite{"knight"}});
    objects.push_back({characters, 20, 20, 16, Sprite{"cat"}});
    objects.push_back({floors, 0, 0, 32, Sprite{"planks"}});
    objects.push_back({floors, 0, 32, 32, Sprite{"grass"}});
    scene.sort();
    scene.draw_layers("everything", floors, texts);

    objects[knight].y = 18;
    scene.sort();
    scene.draw_layers("the knight steps behind the cat", characters, characters);

    const Handle picked = scene.topmost_at(25, 25);
    std::printf("topmost at 25,25:");
    draw(objects[picked]);
    std::puts("");

    const Deletion deletion = delete_undoably(objects, picked);
    scene.draw_layers("deleted", characters, characters);
    undo(objects, deletion);
    scene.draw_layers("undone", characters, characters);
    std::printf("same handle: %s\n", scene.topmost_at(25, 25) == picked ? "yes" : "no");

    stable_list::StableList<Object> unmarked(1, {objects[picked]}); // so the only one is topmost
    undo(unmarked, delete_undoably(unmarked, unmarked.back_handle()));
    std::printf("the topmost comes back too: %s\n", unmarked.empty() ? "no" : "yes");
}
