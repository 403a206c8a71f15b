#ifndef STABLE_LIST_ADAPTERS_JSON_STATE_HPP
#define STABLE_LIST_ADAPTERS_JSON_STATE_HPP

#include "fields.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

// Saves and loads the exact state of a list as JSON: its label, its `Layout` and its values. A list
// inside an element is saved in the same form.
//
// Invariant: no value of a state is decoded until the label has been checked, and the number of
// values is known to match the layout.

namespace stable_list {
namespace detail {

inline constexpr std::uint32_t json_format_version = 1;

/// The tag of a saved state. It shows the use of `fields`, so that a state which a hand-written
/// codec saved is not misread.
template <class T, Within Place, class Stream, class Codec>
std::string json_tag_of(Codec& codec) {
    return detail::declared_tag(codec) +
           (detail::json_mentions_fields<T, Place, Codec, Stream>() ? "<fields>" : "");
}

/// Reads the fields that say what a saved state holds, and compares them with the destination's.
/// Also sets `versions`.
template <class HandleType, class Codec>
LoadResult read_json_label(JsonReader& in, const Codec& codec, const std::string& tag,
                           Versions& versions) {
    if (!in.has("stable_list")) {
        return {LoadError::wrong_format,
                "this is not a saved list: it has no \"stable_list\" field"};
    }
    const auto version = in.read<std::uint32_t>("stable_list");
    if (version != json_format_version && in) {
        return detail::failure(version == 0 ? LoadError::wrong_format : LoadError::newer_format,
                               "this release of StableList does not read JSON format version ",
                               version);
    }
    const Label found{SnapshotKind::list, in.read<std::uint8_t>("index_bytes"),
                      in.read<std::uint8_t>("generation_bytes"), in.read<std::string>("tag"),
                      in.read<std::uint32_t>("codec_version")};
    const Versions enclosing = versions;
    versions = {found.codec_version, detail::version_of(codec)};
    versions.begin(codec, enclosing);
    return in ? detail::compare_labels(
                    found, detail::make_label<HandleType>(found.kind, tag, versions.outer))
              : in.result();
}

template <Within Place, class List, class Codec>
Json JsonEncoder::encode_state(const List& list, Codec& codec) const {
    using HandleType = typename List::handle_type;
    JsonEncoder inside = *this;
    // A list inside a scene may have the scene's handle type. A handle of that type in the list's
    // values then refers to this list, so the handle is not written as a reference.
    if (handle_type.is<HandleType>()) {
        inside.handle_type = {};
    }
    Json state = {{"stable_list", json_format_version},
                  {"index_bytes", sizeof(typename HandleType::index_type)},
                  {"generation_bytes", sizeof(typename HandleType::generation_type)},
                  {"tag", detail::json_tag_of<typename List::value_type, Place, JsonWriter>(codec)},
                  {"codec_version", detail::version_of(codec)}};
    const Layout<HandleType> layout = stable_list::export_layout(list);
    detail::for_each_field(layout,
                           [&](const char* name, const auto& field) { state[name] = field; });
    Json& values = state["values"];
    values = Json::array();
    detail::for_each_live(layout, Access::elements(list).storage, [&](HandleType handle) {
        values.push_back(inside.encode<Place>(detail::stored_value(list, handle), codec));
        return true;
    });
    return state;
}

/// Reads everything in a saved state but its values, and checks that there is one value for each
/// element.
template <class T, Within Place, class HandleType, class Codec>
LoadResult read_json_layout(const Json& state, Codec& codec, Layout<HandleType>& layout,
                            Versions& versions) {
    JsonReader in(state);
    const std::string tag = detail::json_tag_of<T, Place, JsonReader>(codec);
    if (LoadResult label = detail::read_json_label<HandleType>(in, codec, tag, versions); !label) {
        return label;
    }
    detail::for_each_field(layout, [&](const char* name, auto& field) {
        field = in.read<std::decay_t<decltype(field)>>(name);
    });
    const std::size_t count = layout.order.size() + layout.detached.size();
    const auto values = state.find("values");
    if (values == state.end() || !values->is_array() || values->size() != count) {
        in.fail("values", detail::joined("expected an array of ", count, ", one for each element"));
    }
    return in.result();
}

/// Decodes a list that lies inside an element. `node` is a saved state, or a plain array as people
/// and release 1.1 write it. A plain array gives no capacity. So a list that has no room yet gets
/// room for twice the array's items, and for at least 16.
template <class List, class Codec>
void JsonDecoder::decode_into_list(List& list, const Json& node, const JsonPath& path,
                                   Codec& codec) {
    using T = typename List::value_type;
    using HandleType = typename List::handle_type;
    if (result && node.is_array() && node.size() <= list.max_size()) {
        list.clear(); // its owner's constructor may have added elements
        std::size_t capacity = list.capacity();
        const std::size_t wished = list.full() ? (std::max)(2 * node.size(), std::size_t{16}) : 0;
        const Demand demand{node.size(), (std::min)(wished, list.max_size()), list.max_size(), true,
                            2 * node.size()};
        if (const LoadResult room = demand.settle(capacity, limits); !room) {
            fail(path, room.message(), room.error());
        }
        list.reserve(result ? capacity : 0);
        for (std::size_t i = 0; result && i < node.size(); ++i) {
            if constexpr (!is_filled<T, Within::container, Codec>()) {
                const HandleType added = list.push_back_with([&](HandleType /*handle*/) {
                    return this->decode<T, Within::container>(node[i], path.item(i), codec);
                });
                if (!result) { // the owner's destructor must not meet a holder with no object
                    list.erase(added);
                }
            } else if constexpr (detail::can_build_for_fields<T>()) {
                decode_into<Within::container>(list[list.emplace_back()], node[i], path.item(i),
                                               codec);
            }
        }
    } else if (!node.is_object()) {
        refuse(node, path,
               detail::joined("a saved list, or an array of at most ", list.max_size()));
    } else if (result) {
        // The nested list has its own handles and its own codec version. The outer settings come
        // back at the end.
        const Rollback leave([this, outer = references.handle_type, outer_versions = versions] {
            references.handle_type = outer;
            versions = outer_versions;
        });
        if (references.handle_type.is<HandleType>()) {
            references.handle_type = {};
        }
        const Nesting nesting(limits.max_depth);
        Layout<HandleType> layout;
        LoadResult outcome =
            limits.max_depth == 0 || nesting.is_too_deep() // the outermost list has depth 1
                ? LoadResult(LoadError::over_limit, "lists nest deeper than LoadLimits::max_depth")
                : detail::read_json_layout<T, Within::container>(node, codec, layout, versions);
        const std::string field = "values";
        const JsonPath values = path.field(field);
        auto make_value = maker_for<T, Within::container>(
            [&](std::size_t at) { return std::pair(&node[field][at], values.item(at)); }, codec);
        outcome = outcome ? detail::restore_with(list, layout, make_value, limits, true) : outcome;
        if (!outcome) {
            fail(path, outcome.message(), detail::error_of_outer(outcome));
        }
    }
}

} // namespace detail

/// Returns the exact state of `list` as JSON. Loading that state with `load_json` gives an
/// `identical` list.
template <class T, class Options, class Allocator, class Codec = detail::NoCodec>
[[nodiscard]] nlohmann::json save_json(const StableList<T, Options, Allocator>& list,
                                       Codec&& codec = {}) {
    return detail::JsonEncoder{}.encode_state<detail::Within::field>(list, codec);
}

/// Loads a state that `save_json` returned, or fails and leaves `list` as it was.
template <class T, class Options, class Allocator, class Codec = detail::NoCodec>
LoadResult load_json(StableList<T, Options, Allocator>& list, const nlohmann::json& state,
                     Codec&& codec = {}, const LoadLimits& limits = {}) {
    detail::expect_loadable(list);
    detail::JsonDecoder decoder;
    decoder.limits = limits;
    Layout<detail::HandleOf<T, Options>> layout;
    if (LoadResult read = detail::read_json_layout<T, detail::Within::field>(state, codec, layout,
                                                                             decoder.versions);
        !read) {
        return read;
    }
    const nlohmann::json& values = state["values"];
    auto make_value = decoder.maker_for<T>([&](std::size_t at) { return &values[at]; }, codec);
    return decoder.catching_exceptions(
        [&] { return detail::restore_with(list, layout, make_value, decoder.limits, false); });
}

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_STATE_HPP
