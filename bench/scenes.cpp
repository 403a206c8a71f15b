// A JSON scene to text and back. Every object has a name, and follows another.
#include "cases.hpp"

#include <stable_list/adapters/nlohmann_json.hpp>

namespace {

struct Prop {
    std::string name;
    float x, y;
    stable_list::Handle<Prop> follows;
};

struct PropCodec {
    void write(stable_list::JsonWriter& out, const Prop& prop) const {
        out.write("name", prop.name);
        out.write("x", prop.x);
        out.write("y", prop.y);
        out.write("follows", prop.follows);
    }
    Prop read(stable_list::JsonReader& in) const {
        return {in.read<std::string>("name"), in.read<float>("x"), in.read<float>("y"),
                in.read<stable_list::Handle<Prop>>("follows")};
    }
};

struct Scene {
    Scene(std::size_t size, Age /*always_fresh*/) : props(size) {
        Random random;
        const auto coordinate = [&] { return static_cast<float>(random.below(1U << 24U)) / 1000; };
        while (!props.full()) {
            props.push_back({"prop " + std::to_string(props.size()), coordinate(), coordinate(),
                             props.handle_at_slot(random.below(props.size()))});
        }
        text = save_scene(props, PropCodec{}).dump();
    }

    stable_list::StableList<Prop> props;
    std::string text;
};

const Registration scenes([] {
    add_case<Scene>("save_scene", "stable", {16384}, Age::fresh, [](Scene& scene) {
        scene.text = save_scene(scene.props, PropCodec{}).dump();
        return static_cast<std::uint32_t>(scene.props.size());
    });
    add_case<Scene>("save_scene", "load_scene", {16384}, Age::fresh, [](Scene& scene) {
        nlohmann::json document;
        const bool loaded = stable_list::parse_json(document, scene.text) &&
                            load_scene(scene.props, document, PropCodec{});
        return static_cast<std::uint32_t>(loaded ? scene.props.size() : 0);
    });
});

} // namespace
