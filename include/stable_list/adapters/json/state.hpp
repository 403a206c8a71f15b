#ifndef STABLE_LIST_ADAPTERS_JSON_STATE_HPP
#define STABLE_LIST_ADAPTERS_JSON_STATE_HPP

#include "reader.hpp"
#include "writer.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace stable_list {
namespace detail {

inline constexpr std::uint32_t json_format_version = 1;

/// Reads the fields of a saved state that say what it holds.
template <class HandleType, class Codec>
LoadResult read_json_label(JsonReader& in, const Codec& codec, std::uint32_t& codec_version) {
    if (!in.has("stable_list")) {
        return {LoadError::wrong_format,
                "this is not a saved list: it has no \"stable_list\" field"};
    }
    const auto version = in.read<std::uint32_t>("stable_list");
    if (version != json_format_version && in) {
        return failure(version == 0 ? LoadError::wrong_format : LoadError::newer_format,
                       "this release of StableList does not read JSON format version ", version);
    }
    const Label found{ContainerKind::list, in.read<std::uint8_t>("index_bytes"),
                      in.read<std::uint8_t>("generation_bytes"), in.read<std::string>("tag"),
                      in.read<std::uint32_t>("codec_version")};
    codec_version = found.codec_version;
    return in ? detail::compare_labels(found, detail::make_label<HandleType>(
                                                  found.kind, detail::declared_tag(codec), 0))
              : in.result();
}

} // namespace detail

/// The exact state: `load_json` gives an `identical` list.
template <class T, class Options, class Allocator, class Codec = detail::NoCodec>
[[nodiscard]] nlohmann::json save_json(const StableList<T, Options, Allocator>& list,
                                       Codec&& codec = {}) {
    const Layout<Handle<T, Options>> layout = stable_list::export_layout(list);
    nlohmann::json values = nlohmann::json::array();
    detail::for_each_live(layout, [&](Handle<T, Options> handle) {
        values.push_back(detail::JsonEncoder{}.encode(list[handle], codec));
        return true;
    });
    return {{"stable_list", detail::json_format_version},
            {"index_bytes", sizeof(typename Options::Index)},
            {"generation_bytes", sizeof(typename Options::Generation)},
            {"tag", detail::declared_tag(codec)},
            {"codec_version", detail::version_of(codec)},
            {"capacity", layout.capacity},
            {"wrap_generations", layout.wrap_generations},
            {"generations", layout.generations},
            {"order", layout.order},
            {"detached", layout.detached},
            {"free_stack", layout.free_stack},
            {"values", std::move(values)}};
}

/// Loads what `save_json` gave, or fails and changes nothing.
template <class T, class Options, class Allocator, class Codec = detail::NoCodec>
LoadResult load_json(StableList<T, Options, Allocator>& list, const nlohmann::json& state,
                     Codec&& codec = {}, const LoadLimits& limits = {}) {
    using HandleType = Handle<T, Options>;
    using Slots = std::vector<typename Options::Index>;
    detail::JsonDecoder decoder;
    JsonReader in(state);
    if (LoadResult label = detail::read_json_label<HandleType>(in, codec, decoder.version);
        !label) {
        return label;
    }
    const Layout<HandleType> layout{
        in.read<std::size_t>("capacity"),
        in.read<bool>("wrap_generations"),
        in.read<std::vector<typename Options::Generation>>("generations"),
        in.read<Slots>("order"),
        in.read<Slots>("detached"),
        in.read<Slots>("free_stack")};
    const std::size_t count = layout.order.size() + layout.detached.size();
    const auto values = state.find("values");
    if (values == state.end() || !values->is_array() || values->size() != count) {
        in.fail("values", detail::joined("expected an array of ", count, ", one for each element"));
    }
    if (!in) {
        return in.result();
    }
    return decoder.guarded([&] {
        return stable_list::restore(list, layout, decoder.maker_for<T>(*values, codec), limits);
    });
}

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_STATE_HPP
