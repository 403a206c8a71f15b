#ifndef STABLE_LIST_ADAPTERS_JSON_DECODER_HPP
#define STABLE_LIST_ADAPTERS_JSON_DECODER_HPP

#include "kinds.hpp"
#include "numbers.hpp"
#include "references.hpp"
#include "report.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// `JsonDecoder` turns JSON into values of any supported type, and checks each value's kind and
// range. Its functions that call a codec are defined in reader.hpp, those that call `fields` in
// fields.hpp, and `decode_into_list` in state.hpp.
//
// Invariant: JSON of the wrong kind or range fails the load. The decoder keeps the first failure,
// and returns zero or an empty value for what it cannot read.

namespace stable_list::detail {

/// Copies a document with a loop. nlohmann's own copy recurses, so a document that `parse_json`
/// accepts could overflow a small stack.
inline Json copy_without_recursion(const Json& original) {
    Json copy;
    std::vector<std::pair<const Json*, Json*>> pending{{&original, &copy}};
    while (!pending.empty()) {
        const auto [from, to] = pending.back();
        pending.pop_back();
        if (from->is_array()) {
            *to = Json(from->size(), Json());
            for (std::size_t i = 0; i < from->size(); ++i) {
                pending.emplace_back(&(*from)[i], &(*to)[i]);
            }
        } else if (from->is_object()) {
            *to = Json::object();
            for (auto field = from->begin(); field != from->end(); ++field) {
                pending.emplace_back(&*field, &(*to)[field.key()]);
            }
        } else {
            *to = *from;
        }
    }
    return copy;
}

/// The state of one JSON load, which all of that load's `JsonReader`s share.
struct JsonDecoder : JsonReport {
    References references;
    Versions versions;
    LoadLimits limits; // what remains of the load's limits
    /// The fields that codecs have read or ignored, in each object that is still being read. The
    /// fields of the innermost object come last.
    std::vector<const Json*> known_fields;

    /// Returns the `Value` that `node` describes. `path` says where `node` is, for a message.
    template <class Value, Within Place = Within::field, class Codec>
    Value decode(const Json& node, const JsonPath& path, Codec& codec) {
        constexpr Shape shape = detail::json_shape_of<Value>();
        if constexpr (JsonCalls<Codec>::template takes<Value, JsonReader,
                                                       Place == Within::field>()) {
            return decode_by_codec<Value>(node, path, codec);
        } else if constexpr (detail::has_json_fields<Value>()) {
            if constexpr (detail::can_build_for_fields<Value>()) {
                return decode_in_place<Value>(node, path, codec);
            } else {
                abandon();
            }
        } else if constexpr (shape == Shape::optional) {
            using Held = std::remove_cv_t<typename Value::value_type>;
            if (node.is_null() || !result) {
                return Value();
            }
            const Json& held = detail::needs_brackets<Held>(node) ? node[0] : node;
            return detail::make_wrapper<Value, Held>(std::in_place, [&] {
                return this->decode<Held, Within::container>(held, path, codec);
            });
        } else if constexpr (shape == Shape::tuple || shape == Shape::array) {
            return decode_parts<Value>(node, path, codec);
        } else if constexpr (shape == Shape::snapshot) {
            return decode_in_place<Value>(node, path, codec);
        } else if constexpr (shape == Shape::container) {
            if constexpr (is_u8string<Value>) { // release 1.1 wrote an array of its bytes
                if (!node.is_array()) {
                    const auto text = decode_plain<std::string>(node, path);
                    return Value(text.begin(), text.end());
                }
            }
            return decode_items<Value, within<Value, Place>>(node, path, codec);
        } else {
            static_assert(is_no_codec<Codec> || Place == Within::container,
                          "stable_list: the codec needs T read(JsonReader&)");
            return decode_plain<Value, Place>(node, path);
        }
    }

    /// Whether a `Value` is built first, and then read into by its `fields`.
    template <class Value, Within Place, class Codec>
    static constexpr bool is_filled() noexcept {
        return detail::has_json_fields<Value>() &&
               !JsonCalls<Codec>::template takes<Value, JsonReader, Place == Within::field>();
    }

    /// Returns a `make_value` for `restore_with`. It decodes one element after another.
    /// `locate(position)` must return the element's JSON and its path.
    template <class T, Within Place, class Locate, class Codec>
    auto maker_for(Locate locate, Codec& codec) {
        if constexpr (is_filled<T, Place, Codec>()) {
            auto fill = [&, locate, next = std::size_t{0}](T& value, LoadResult& outcome) mutable {
                const std::pair<const Json*, JsonPath> at = locate(next++);
                this->decode_into<Place>(value, *at.first, at.second, codec);
                outcome = result;
            };
            return Filling<decltype(fill)>{fill};
        } else {
            return [&, locate, next = std::size_t{0}](auto /*handle*/,
                                                      LoadResult& outcome) mutable -> T {
                const std::pair<const Json*, JsonPath> at = locate(next++);
                const AfterReturn report([&] {
                    if (!result) {
                        outcome = result;
                    }
                });
                return this->decode<T, Place>(*at.first, at.second, codec);
            };
        }
    }
    /// The same for the elements of the outermost list, whose JSON is `*element_at(position)`.
    template <class T, class ElementAt, class Codec>
    auto maker_for(ElementAt element_at, Codec& codec) {
        const auto locate = [this, element_at](std::size_t at) {
            position = at;
            element = element_at(at);
            return std::pair(element, JsonPath());
        };
        return maker_for<T, Within::field>(locate, codec);
    }

    /// Reads the fields of `object`, whose type is called `name`, and refuses any other field.
    /// `has_type` says that a registry has read the field "type".
    template <class Object, class Codec>
    static void read_members(JsonReader& in, Object& object, Codec& codec, std::string_view name,
                             bool has_type);

private:
    struct MemberReader;

    template <Within Place, class Member, class Codec>
    void decode_into(Member& member, const Json& node, const JsonPath& path, Codec& codec);

    // This is a separate function, so that the compiler builds `value` in the caller's place.
    template <class Value, class Codec>
    Value decode_in_place(const Json& node, const JsonPath& path, Codec& codec) {
        Value value = Value();
        decode_into<Within::container>(value, node, path, codec);
        return value;
    }

    template <class Value, Within Place, class Codec>
    Temporary<Value> temporary(const Json& node, const JsonPath& path, Codec& codec) {
        return Temporary<Value>([&] { return this->decode<Value, Place>(node, path, codec); });
    }

    template <class Value, class Codec>
    Value decode_by_codec(const Json& node, const JsonPath& path, Codec& codec);
    template <class Value, class Codec>
    Value read_fields(const Json& node, const JsonPath& path, Codec& codec);
    template <class List, class Codec>
    void decode_into_list(List& list, const Json& node, const JsonPath& path, Codec& codec);

    /// Stops a codec that goes on calling itself after a failure.
    std::size_t depth_left_after_failure_ = 200;

    void expect_array_of(std::size_t count, const Json& node, const JsonPath& path) {
        if (!node.is_array()) {
            refuse(node, path, detail::joined("an array of ", count));
        } else if (node.size() != count) {
            fail(path, detail::joined("expected an array of ", count, ", but found one of ",
                                      node.size()));
        }
    }

    /// Decodes a tuple, a pair or a `std::array` from a JSON array of the same length.
    template <class Value, class Codec>
    Value decode_parts(const Json& node, const JsonPath& path, Codec& codec) {
        expect_array_of(std::tuple_size_v<Value>, node, path);
        const Json nothing;
        return detail::make_parts<Value>([&](auto* part, std::size_t index) {
            return this->decode<std::remove_pointer_t<decltype(part)>, Within::container>(
                result ? node[index] : nothing, path.item(index), codec);
        });
    }

    /// Decodes a standard container from a JSON array. A map with string keys may also be a JSON
    /// object. An item that fails is left out, because it may be a holder with no object.
    template <class Items, Within Place, class Codec>
    Items decode_items(const Json& node, const JsonPath& path, Codec& codec) {
        using Item = typename Filler<Items>::Item;
        Filler<Items> filler;
        if constexpr (detail::has_text_keys<Items>()) {
            for (auto field = node.begin(); result && node.is_object() && field != node.end();
                 ++field) {
                const JsonPath inner = path.field(field.key());
                using Mapped = typename Item::second_type;
                Temporary<Item> item([&] {
                    return Item(typename Item::first_type(field.key()),
                                this->temporary<Mapped, Place>(*field, inner, codec).take());
                });
                const bool added = result && filler.add(item.take());
                if (!added) {
                    fail(inner, "its key is given twice");
                }
            }
        }
        if (!node.is_array() && !(detail::has_text_keys<Items>() && node.is_object())) {
            refuse(node, path, detail::has_text_keys<Items>() ? "an object" : "an array");
        }
        for (std::size_t i = 0; result && node.is_array() && i < node.size(); ++i) {
            auto item = temporary<Item, Place>(node[i], path.item(i), codec);
            const bool added = result && filler.add(item.take());
            // A repeated key is an error only in a map. A set loses nothing when it skips a repeat.
            if (!added && is_map<Items> && result && !is_lost_reference(node[i].front())) {
                fail(path.item(i), "its key is given twice");
            }
        }
        return filler.finish();
    }

    /// Whether a map's key in a scene is `null`, or has a `null` inside. A scene saves every stale
    /// handle as `null`. So keys that differed when they were saved may be equal now, which is no
    /// error.
    [[nodiscard]] bool is_lost_reference(const Json& key) const {
        // Search with a loop, because a recursion could overflow the stack on a deep key.
        std::vector<const Json*> parts{&key};
        while (references.handle_type && !parts.empty()) {
            const Json& part = *parts.back();
            parts.pop_back();
            if (part.is_null()) {
                return true;
            }
            for (auto inner = part.begin(); part.is_structured() && inner != part.end(); ++inner) {
                parts.push_back(&*inner);
            }
        }
        return false;
    }

    /// Decodes a value that needs no codec, and that this adapter does not take apart.
    template <class Value, Within Place = Within::field>
    Value decode_plain(const Json& node, const JsonPath& path) {
        constexpr Shape shape = detail::json_shape_of<Value>();
        if constexpr (shape == Shape::handle) {
            return decode_handle<Value>(node, path);
        } else if constexpr (shape == Shape::enumeration) {
            return decode_enum<Value, Place>(node, path);
        } else if constexpr (std::is_same_v<Value, bool>) {
            return node.is_boolean() ? node.get<bool>() : refuse(node, path, "true or false");
        } else if constexpr (shape == Shape::integer) {
            return decode_integer<Value>(node, path);
        } else if constexpr (shape == Shape::real) {
            return decode_real<Value>(node, path);
        } else if constexpr (shape == Shape::text) {
            return node.is_string() ? Value(node.get_ref<const std::string&>())
                                    : refuse<Value>(node, path, "a string");
        } else if constexpr (std::is_same_v<Value, Json>) {
            return result ? detail::copy_without_recursion(node) : Json();
        } else if constexpr (std::is_pointer_v<Value> || !nlohmann_reads<Value>) {
            detail::refuse_in_json<Value>();
            abandon();
        } else {
            return decode_by_from_json<Value>(node, path);
        }
    }

    /// Lets nlohmann convert `node`. After a failure, the program's `from_json` is not called.
    template <class Value>
    Value decode_by_from_json(const Json& node, const JsonPath& path) {
        if (result) {
            return recording_exceptions(path, [&] { return node.get<Value>(); });
        }
        if constexpr (std::is_default_constructible_v<Value>) {
            return Value();
        } else {
            abandon();
        }
    }

    /// Decodes an enum from `{"underlying": 2}`, from the enum's own spelling, or from its
    /// underlying value.
    template <class Enum, Within Place>
    Enum decode_enum(const Json& node, const JsonPath& path) {
        if (spells_numbers<Enum, Place> && node.size() == 1 && node.contains(underlying_field)) {
            return static_cast<Enum>(
                decode_plain<std::underlying_type_t<Enum>>(node.front(), path));
        }
        if constexpr (has_own_from_json<Enum> || has_names<Enum>) {
            if (result && (spells_numbers<Enum, Place> || !node.is_number())) {
                const auto value = decode_by_from_json<Enum>(node, path);
                // For an unknown name, nlohmann returns the first enumerator. Converting the value
                // back to JSON detects that.
                if (Json(value) == node || !has_names<Enum>) {
                    return value;
                }
                if (!node.is_number()) {
                    return refuse<Enum>(node, path, "one of its enum's names");
                }
            }
        }
        return static_cast<Enum>(decode_plain<std::underlying_type_t<Enum>>(node, path));
    }

    template <class Integer>
    Integer decode_integer(const Json& node, const JsonPath& path) {
        // JSON that is not a number counts as 0.5, so that the next test refuses it too.
        const double real = node.is_number() ? node.get<double>() : 0.5;
        if (real != std::trunc(real)) {
            return refuse<Integer>(node, path, "a whole number");
        }
        // Release 1.0 wrote some `char` values as negative numbers, so those are accepted too.
        constexpr bool is_char = std::is_same_v<Integer, char>;
        const std::optional<WideInteger> wide = detail::integer_in(node);
        if (wide && (wide->fits<Integer>() || (is_char && wide->fits<signed char>()))) {
            return wide->as<Integer>();
        }
        using Limits = std::numeric_limits<std::conditional_t<is_char, unsigned char, Integer>>;
        const bool lost_digits = !wide && real > static_cast<double>(Limits::lowest()) &&
                                 real < static_cast<double>((Limits::max)());
        return refuse<Integer>(node, path,
                               lost_digits ? "an integer this long to have no point or exponent"
                                           : detail::joined("an integer from ", Limits::lowest(),
                                                            " to ", (Limits::max)()));
    }

    template <class Real>
    Real decode_real(const Json& node, const JsonPath& path) {
        const auto* const name = node.get_ptr<const std::string*>();
        const std::optional<Real> value = name != nullptr ? RealBits<Real>::named(*name)
                                          : node.is_number()
                                              ? detail::rounded_to<Real>(node.get<double>())
                                              : std::nullopt;
        return value ? *value
                     : refuse<Real>(node, path,
                                    node.is_number() ? "a number in its type's range" : "a number");
    }

    /// Decodes a handle from `null`, from a scene's reference, or from an index and a generation.
    template <class HandleType>
    HandleType decode_handle(const Json& node, const JsonPath& path) {
        if (node.is_null()) {
            return {};
        }
        if (references.handle_type.is<HandleType>()) {
            return HandleType::from_bits(
                WideInteger{resolve(node, path)}.as<typename HandleType::bits_type>());
        }
        if (!node.is_object()) {
            return refuse<HandleType>(node, path, "null, or an index and a generation");
        }
        HandleFields<HandleType> fields;
        const auto handle = read_fields<HandleType>(node, path, fields);
        return result ? handle : HandleType{};
    }

    /// The codec for a handle that is saved as an object.
    template <class HandleType>
    struct HandleFields {
        template <class In>
        HandleType read(In& in) const {
            const auto index = in.template read<typename HandleType::index_type>("index");
            return HandleType::from_parts(
                index, in.template read<typename HandleType::generation_type>("generation"));
        }
    };

    /// Returns the bits of the handle that a scene's reference means. The reference, `node`, is a
    /// name or a position.
    std::uint64_t resolve(const Json& node, const JsonPath& path) {
        if (const auto* const name = node.get_ptr<const std::string*>()) {
            const auto named = references.positions.find(*name);
            const bool exists = named != references.positions.end();
            if (exists && named->second != References::shared) {
                return references.handles[named->second];
            }
            fail(path, (exists ? "several elements are named " : "no element is named ") +
                           in_quotes(*name));
            return 0;
        }
        const std::optional<WideInteger> at =
            node.is_number() ? detail::integer_in(node) : std::nullopt;
        if (at && !at->negative && at->magnitude < references.handles.size()) {
            return references.handles[at->as<std::size_t>()];
        }
        return refuse<std::uint64_t>(
            node, path,
            detail::joined("null, a name, or a position below ", references.handles.size()));
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_ADAPTERS_JSON_DECODER_HPP
