#include "support/preconditions.hpp"

#include "adapters/json_level.hpp"
#include "checks.hpp"
#include "support/golden_containers.hpp"
#include "support/spoiler.hpp"

#include <algorithm>
#include <memory>
#include <optional>

namespace {

using nlohmann::json;
using stable_list::LoadResult;
using stable_list::StableList;

/// A scene's element: it refers to others, and may hold more of its kind.
struct Prop {
    std::string name;
    float x;
    std::optional<stable_list::Handle<Prop>> follows;
    std::vector<Prop> parts;
    StableList<Coin> purse;
    std::shared_ptr<Prop> inside; // recursion with no container to end it
};

struct PropJson {
    void write(stable_list::JsonWriter& out, const Prop& prop) const {
        out.write("name", prop.name);
        out.write("x", prop.x);
        out.write("follows", prop.follows);
        out.write("parts", prop.parts, *this);
        out.write("purse", prop.purse);
        prop.inside ? out.write("inside", *prop.inside, *this) : out.write("hollow", true);
    }
    Prop read(stable_list::JsonReader& in) const {
        return {in.read_or<std::string>("name", {}),
                in.read_or("x", 0.0F),
                in.read_or<decltype(Prop::follows)>("follows", {}),
                in.read_or<std::vector<Prop>>("parts", {}, *this),
                in.read_or<StableList<Coin>>("purse", {}),
                in.read_or("hollow", !in.has("inside") && in)
                    ? nullptr
                    : std::make_shared<Prop>(in.read<Prop>("inside", *this))};
    }
};

/// Reads any object that has an "owner", as a chest does.
struct SpoilerJson {
    void write(stable_list::JsonWriter& out, const Spoiler& spoiler) const {
        out.write("owner", spoiler.letter);
    }
    Spoiler read(stable_list::JsonReader& in) const {
        in.ignore_rest();
        return Spoiler(in.read<char>("owner"));
    }
};

std::string judge(const LoadResult& refusal) {
    using Handler = json::error_handler_t;
    const json message = refusal.message();
    const bool is_utf8 = message.dump(0, ' ', false, Handler::ignore) ==
                         message.dump(0, ' ', false, Handler::replace);
    const bool is_text =
        std::none_of(refusal.message().begin(), refusal.message().end(),
                     [](unsigned char byte) { return byte < ' ' || byte == 0x7F; });
    return is_utf8 && is_text && !refusal.message().empty() && refusal.message().size() < 450
               ? ""
               : "a bad message: " + refusal.message();
}

template <class Value, class... Codec>
std::string try_loading_into(StableList<Value>& list, const json& document, Codec... codec) {
    const json before = save_json(list, codec...);
    const stable_list::LoadLimits limits{/*max_capacity=*/2000};
    const LoadResult result = !document.contains("stable_list")
                                  ? load_scene(list, document, codec..., limits)
                                  : load_json(list, document, codec..., limits);
    if (!result) {
        return save_json(list, codec...) == before ? judge(result)
                                                   : "a refusal changed the destination. ";
    }
    const json state = json::parse(save_json(list, codec...).dump());
    const json scene = json::parse(save_scene(list, codec...).dump());
    StableList<Value> from_state(list.capacity());
    StableList<Value> from_scene;
    const bool survives = load_json(from_state, state, codec...) &&
                          save_json(from_state, codec...)["values"] == state["values"] &&
                          load_scene(from_scene, scene, codec...) &&
                          save_scene(from_scene, codec...) == scene;
    return survives && list.validate() ? "" : "what loaded did not survive a second round trip. ";
}

template <class Value, class... Codec>
std::string try_loading(const json& document, Codec... codec) {
    StableList<Value> list;
    return try_loading_into(list, document, codec...);
}

std::string try_loading_spoilers(const json& document) {
    SpoiledList destination;
    return try_loading_into(destination.list, document, SpoilerJson{});
}

} // namespace

std::string check_json(const std::uint8_t* data, std::size_t size) {
    json document;
    if (const LoadResult parsed = stable_list::parse_json(document, std::string(data, data + size));
        !parsed) {
        return judge(parsed);
    }
    using Numbers =
        std::multimap<std::string, std::optional<std::tuple<std::int64_t, float, Team>>>;
    return try_loading<Chest>(document, ChestJson{}) + try_loading<Prop>(document, PropJson{}) +
           try_loading<Numbers>(document, stable_list::detail::NoCodec{}) +
           try_loading_spoilers(document) +
           try_loading<json_level::Held>(document, json_level::types());
}
