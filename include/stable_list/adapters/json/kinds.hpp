#ifndef STABLE_LIST_ADAPTERS_JSON_KINDS_HPP
#define STABLE_LIST_ADAPTERS_JSON_KINDS_HPP

#include <nlohmann/json.hpp>
#include <stable_list.hpp>

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// Decides who turns a type into JSON and back: its codec, this adapter, or nlohmann.

namespace stable_list {

class JsonReader;
class JsonWriter;

namespace detail {

using Json = nlohmann::json;

template <class Codec>
using JsonCalls = CodecCalls<Codec, JsonWriter, JsonReader>;

template <class Value>
inline constexpr bool is_vector = false;
template <class Value, class Allocator>
inline constexpr bool is_vector<std::vector<Value, Allocator>> = true;

/// Passes for a document, but does not lead a look-up to nlohmann's own conversions.
struct AnyJson {
    operator Json&() const;
};

struct AnyConvertible {
    friend void to_json(Json& /*json*/, AnyConvertible /*value*/) {}
};

/// Only nlohmann's own `adl_serializer` takes any type at all.
template <class Value, class = void>
inline constexpr bool has_own_serializer = true;
template <class Value>
inline constexpr bool has_own_serializer<Value, decltype(nlohmann::adl_serializer<Value>::to_json(
                                                    std::declval<Json&>(), AnyConvertible()))> =
    false;

template <class Value, class = void>
inline constexpr bool has_own_to_json = has_own_serializer<Value>;
template <class Value>
inline constexpr bool has_own_to_json<
    Value, decltype(void(to_json(std::declval<AnyJson&>(), std::declval<const Value&>())))> = true;

template <class Value, class = void>
inline constexpr bool has_own_from_json = has_own_serializer<Value>;
template <class Value>
inline constexpr bool has_own_from_json<Value, decltype(void(from_json(std::declval<AnyJson&>(),
                                                                       std::declval<Value&>())))> =
    true;

/// A container that the program has taught nlohmann about stays nlohmann's, but for a vector.
template <class Value>
constexpr Shape json_shape_of() noexcept {
    constexpr Shape shape = shape_of<Value>;
    if constexpr (shape == Shape::text) {
        return is_string<Value> || std::is_array_v<Value> ? shape : Shape::other;
    } else if constexpr (is_composite<Value> && !is_vector<Value>) {
        const bool is_taught = has_own_to_json<Value> || has_own_from_json<Value>;
        return is_taught || shape == Shape::variant ? Shape::other : shape;
    } else {
        return shape;
    }
}

/// Where a value stands. Files of release 1.0 spell an enum differently in the two.
enum class Within {
    field,    // a field or an element, or vectors in one
    container // any other container
};

template <class Container, Within Outer>
inline constexpr Within within = is_vector<Container> ? Outer : Within::container;

template <class Value, class Codec, Within Place>
constexpr bool codec_writes() noexcept {
    using Calls = JsonCalls<Codec>;
    return Calls::template writes<Value> &&
           (Place == Within::field || needs_codec<Value> || Calls::template names<Value>());
}

template <class Value, class Codec, Within Place>
constexpr bool codec_reads() noexcept {
    using Calls = JsonCalls<Codec>;
    return (Calls::template reads_whole<Value>() || Calls::template writes<Value>)&&(
        Place == Within::field || needs_codec<Value> || Calls::template names<Value>());
}

template <class Container>
constexpr bool has_text_keys() noexcept {
    if constexpr (is_map<Container>) {
        return std::is_constructible_v<std::string, typename Container::key_type>;
    } else {
        return false;
    }
}

/// An empty optional is `null`. So one that holds what is itself `null` is `[null]`, and so on.
template <class Held>
bool needs_brackets(const Json& held) {
    constexpr Shape shape = detail::json_shape_of<Held>();
    // These are never null, so there is nothing to tell apart.
    constexpr bool is_bracketed =
        shape == Shape::tuple || shape == Shape::array || shape == Shape::container;
    return !is_bracketed && (held.is_null() || (held.is_array() && held.size() == 1 &&
                                                detail::needs_brackets<Held>(held[0])));
}

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_KINDS_HPP
