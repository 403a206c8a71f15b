#ifndef STAGE_HPP
#define STAGE_HPP

#include <stable_list.hpp>

#include <cstddef>
#include <variant>

struct Bitmap {
    int id = 0;
    int x = 0;
    int y = 0;
};

struct Rect {
    int width = 0;
    int height = 0;
    int x = 0;
    int y = 0;
};

using StageObject = std::variant<Bitmap, Rect>;
using StageHandle = stable_list::Handle<StageObject>;

/// What is on screen. Objects are drawn in list order, so the last one is on top.
class Stage {
public:
    Stage(int width, int height, std::size_t capacity)
        : width_(width), height_(height), children_(capacity) {}

    [[nodiscard]] int width() const { return width_; }
    [[nodiscard]] int height() const { return height_; }

    /// Puts the object on top. Returns null if the stage is full.
    StageHandle add_child(const StageObject& object) { return children_.try_push_back(object); }

    /// These return false if the object is gone.
    bool remove_child(StageHandle child) { return children_.erase(child); }
    bool raise(StageHandle child) { return children_.move_to_back(child); }
    bool lower(StageHandle child) { return children_.move_to_front(child); }

    /// For all else: moving an object, finer changes to the order, saving and loading.
    stable_list::StableList<StageObject>& children() { return children_; }
    [[nodiscard]] const stable_list::StableList<StageObject>& children() const { return children_; }

    /// Calls `renderer.draw` with each Bitmap and Rect, bottom first.
    template <class Renderer>
    void draw(Renderer& renderer) const {
        for (const StageObject& object : children_) {
            std::visit([&](const auto& shape) { renderer.draw(shape); }, object);
        }
    }

private:
    int width_;
    int height_;
    stable_list::StableList<StageObject> children_;
};

#endif // STAGE_HPP
