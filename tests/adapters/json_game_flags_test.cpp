// Built with -ffast-math and without exceptions, as games are. The exit status counts the failures.
#include <stable_list/adapters/nlohmann_json.hpp>

#include <array>
#include <fstream>
#include <map>
#include <optional>

namespace {
/// The scene after loading and saving it, or the message.
template <class Value>
std::string resaved(const char* text) {
    nlohmann::json scene;
    stable_list::StableList<Value> list;
    stable_list::LoadResult result = stable_list::parse_json(scene, text);
    if (result) {
        result = load_scene(list, scene);
    }
    return result ? save_scene(list).dump() : result.message();
}

/// For a value, as it is written after it is read.
template <class Value>
std::string respelled(const nlohmann::json& node) {
    nlohmann::json object;
    stable_list::JsonWriter(object).write(
        "", stable_list::JsonReader(nlohmann::json::object({{"", node}})).read<Value>(""));
    return object[""].dump();
}

int differs(const std::string& found, const char* expected) {
    if (found != expected) {
        std::puts(found.c_str());
    }
    return found != expected ? 1 : 0;
}
} // namespace

int main() {
    const char* const specials = R"(["inf","-inf","nan",0.1])";
    using Deep = std::map<std::string, std::optional<std::pair<int, std::array<float, 2>>>>;
    int failures = 0;
#ifdef __cpp_char8_t // 1.1.0 saved such text as an array of numbers
    const auto old = nlohmann::json::parse(std::ifstream(GOLDEN_DIRECTORY "/v1_u8string.json"));
    failures = differs(respelled<std::u8string>(old[0]), "\"caf\xC3\xA9\"") +
               differs(respelled<std::u8string>("inn"), "\"inn\"");
#endif
    return failures + differs(resaved<float>(specials), specials) +
           differs(respelled<std::vector<double>>(nlohmann::json::parse(specials)), specials) +
           differs(resaved<Deep>(R"([{"a": [1, [1, "2"]]}])"),
                   R"(element 0, field "a[1][1]": expected a number, but found "2")");
}
