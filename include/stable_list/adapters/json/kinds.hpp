#ifndef STABLE_LIST_ADAPTERS_JSON_KINDS_HPP
#define STABLE_LIST_ADAPTERS_JSON_KINDS_HPP

#include <nlohmann/json.hpp>
#include <stable_list.hpp>

#include <array>
#include <cstddef>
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

template <class Value>
inline constexpr bool is_list = false;
template <class T, class Options, class Allocator>
inline constexpr bool is_list<StableList<T, Options, Allocator>> = true;

template <class Value>
inline constexpr bool is_u8string = false;
#ifdef __cpp_char8_t
template <class Traits, class Allocator>
inline constexpr bool is_u8string<std::basic_string<char8_t, Traits, Allocator>> = true;
#endif

/// From nlohmann 3.11.3 on, a type that holds a document leads a look-up to nlohmann's own
/// conversions, among which a program's cannot be told apart.
template <class Value>
inline constexpr bool
    hides_conversions = NLOHMANN_JSON_VERSION_MINOR * 100 + NLOHMANN_JSON_VERSION_PATCH >= 1103 &&
                        (std::is_same_v<const Json, const Value> ||
                         std::is_same_v<const nlohmann::ordered_json, const Value>);
template <template <class...> class Template, class... Parts>
inline constexpr bool hides_conversions<Template<Parts...>> = (hides_conversions<Parts> || ...);
template <class Value, std::size_t Length>
inline constexpr bool hides_conversions<std::array<Value, Length>> = hides_conversions<Value>;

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

/// Finds an enum's conversions that insist on a real document. These two tie with nlohmann's own,
/// and lose to any that name the enum.
namespace rival {
template <class AnyDocument, class Value>
int to_json(AnyDocument& json, Value value);
template <class AnyDocument, class Value>
int from_json(const AnyDocument& json, Value& value);

template <class Enum, class = void, class = void>
inline constexpr bool loses = false;
template <class Enum>
inline constexpr bool
    loses<Enum, decltype(to_json(std::declval<Json&>(), std::declval<const Enum&>())),
          decltype(from_json(std::declval<const Json&>(), std::declval<Enum&>()))> = true;
} // namespace rival

/// Whether the program converts an enum both ways.
template <class Enum>
inline constexpr bool
    has_names = (has_own_to_json<Enum> && has_own_from_json<Enum>) || rival::loses<Enum>;

/// A container that the program has taught nlohmann about stays nlohmann's, but for a vector.
template <class Value>
constexpr Shape json_shape_of() noexcept {
    constexpr Shape shape = shape_of<Value>;
    if constexpr (shape == Shape::text) {
        return is_string<Value> || std::is_array_v<Value> ? shape : Shape::other;
    } else if constexpr (shape == Shape::variant || (shape == Shape::snapshot && !is_list<Value>)) {
        return Shape::other;
    } else if constexpr (is_vector<Value> || !(is_composite<Value> || is_list<Value>)) {
        return shape;
    } else if constexpr (hides_conversions<Value>) {
        return has_own_serializer<Value> ? Shape::other : shape;
    } else {
        return has_own_to_json<Value> || has_own_from_json<Value> ? Shape::other : shape;
    }
}

/// Where a value stands. Files of release 1.0 spell an enum differently in the two.
enum class Within {
    field,    // a field or an element, or vectors in one
    container // any other container
};

template <class Container, Within Outer>
inline constexpr Within within = is_vector<Container> ? Outer : Within::container;

/// Whether a number here is in an enum's own spelling, if it is one of its spellings.
template <class Enum, Within Place>
inline constexpr bool spells_numbers = (Place == Within::container) && has_own_from_json<Enum>;

/// Wraps an enum's number that would otherwise be taken for its own spelling of another value.
inline constexpr const char* underlying_field = "underlying";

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
    constexpr bool is_bracketed = shape >= Shape::tuple && shape != Shape::other;
    const Json* inner = &held;
    while (!is_bracketed && inner->is_array() && inner->size() == 1) {
        inner = &inner->front();
    }
    return !is_bracketed && inner->is_null();
}

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_KINDS_HPP
