// JSON to text and back: the exact state against plain nlohmann/json on a vector, and a scene in
// which every object has a name and follows another.
#include "cases.hpp"

#include <stable_list/adapters/nlohmann_json.hpp>

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sprite, id, y, x, speed_x, speed_y, angle, scale, table_row)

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

struct SpriteCodec {
    void write(stable_list::JsonWriter& out, const Sprite& sprite) const {
        out.write("id", sprite.id);
        out.write("y", sprite.y);
        out.write("x", sprite.x);
        out.write("speed_x", sprite.speed_x);
        out.write("speed_y", sprite.speed_y);
        out.write("angle", sprite.angle);
        out.write("scale", sprite.scale);
        out.write("table_row", sprite.table_row);
    }
    Sprite read(stable_list::JsonReader& in) const {
        return {in.read<std::uint32_t>("id"), in.read<float>("y"),
                in.read<float>("x"),          in.read<float>("speed_x"),
                in.read<float>("speed_y"),    in.read<float>("angle"),
                in.read<float>("scale"),      in.read<std::uint32_t>("table_row")};
    }
};

struct State : World<Stable<Sprite>> {
    State(std::size_t count, Age age) : World(count, age) {
        const auto any = [&] { return static_cast<float>(random.below(1U << 24U)) / 16001; };
        for (Sprite& sprite : container.values) {
            sprite = {sprite.id, any(), any(), any(), any(), any(), any(), random.below(100)};
            plain.push_back(sprite);
        }
        text = save_json(container.values, SpriteCodec{}).dump();
        plain_text = nlohmann::json(plain).dump();
    }

    std::vector<Sprite> plain;
    std::string text;
    std::string plain_text;
};

void add_states() {
    const Sizes sizes{1024, 16384};
    add_case<State>("save_json", "stable", sizes, Age::aged, [](State& state) {
        state.text = save_json(state.container.values, SpriteCodec{}).dump();
        return state.container.values.back().id;
    });
    add_case<State>("load_json", "stable", sizes, Age::aged, [](State& state) {
        nlohmann::json document;
        auto& list = state.container.values;
        return stable_list::parse_json(document, state.text) &&
                       load_json(list, document, SpriteCodec{})
                   ? list.back().id
                   : 0;
    });
    add_case<State>("save_json", "nlohmann", sizes, Age::aged, [](State& state) {
        state.plain_text = nlohmann::json(state.plain).dump();
        return state.plain.back().id;
    });
    add_case<State>("load_json", "nlohmann", sizes, Age::aged, [](State& state) {
        nlohmann::json::parse(state.plain_text).get_to(state.plain);
        return state.plain.back().id;
    });
}

const Registration scenes([] {
    add_states();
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
