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

// Decides who converts a type to JSON and back: the type's codec, this adapter, or nlohmann. Much
// of the file detects whether the program has given nlohmann its own `to_json` or `from_json` for a
// type.
//
// Invariant: saving and loading both classify a type by `json_shape_of`, so they agree on who
// converts it.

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

/// Whether the program's own `to_json` and `from_json` cannot be detected for `Value`. From
/// nlohmann 3.11.3 on, that is so for a type that holds a JSON document. Argument-dependent look-up
/// on such a type also finds nlohmann's conversions, which cannot be told from the program's.
template <class Value>
inline constexpr bool
    hides_conversions = NLOHMANN_JSON_VERSION_MINOR * 100 + NLOHMANN_JSON_VERSION_PATCH >= 1103 &&
                        (std::is_same_v<const Json, const Value> ||
                         std::is_same_v<const nlohmann::ordered_json, const Value>);
template <template <class...> class Template, class... Parts>
inline constexpr bool hides_conversions<Template<Parts...>> = (hides_conversions<Parts> || ...);
template <class Value, std::size_t Length>
inline constexpr bool hides_conversions<std::array<Value, Length>> = hides_conversions<Value>;

/// Converts to a JSON document. Unlike `Json`, this type does not make argument-dependent look-up
/// find nlohmann's own conversions.
struct AnyJson {
    operator Json&() const;
};

/// A type that nlohmann can convert, but that no serializer of the program's knows.
struct AnyConvertible {
    friend void to_json(Json& /*json*/, AnyConvertible /*value*/) {}
};

/// Whether the program has specialised `adl_serializer` for `Value`. Only nlohmann's general
/// `adl_serializer` accepts an argument of any type, such as `AnyConvertible`.
template <class Value, class = void>
inline constexpr bool has_own_serializer = true;
template <class Value>
inline constexpr bool has_own_serializer<Value, decltype(nlohmann::adl_serializer<Value>::to_json(
                                                    std::declval<Json&>(), AnyConvertible()))> =
    false;

/// Whether the program has a `to_json` or a serializer for `Value`.
template <class Value, class = void>
inline constexpr bool has_own_to_json = has_own_serializer<Value>;
template <class Value>
inline constexpr bool has_own_to_json<
    Value, decltype(void(to_json(std::declval<AnyJson&>(), std::declval<const Value&>())))> = true;

/// Whether the program has a `from_json` or a serializer for `Value`.
template <class Value, class = void>
inline constexpr bool has_own_from_json = has_own_serializer<Value>;
template <class Value>
inline constexpr bool has_own_from_json<Value, decltype(void(from_json(std::declval<AnyJson&>(),
                                                                       std::declval<Value&>())))> =
    true;

/// Detects an enum's `to_json` and `from_json` that need a real document, and so refuse an
/// `AnyJson`. The two functions declared here are rivals in overload resolution. They tie with
/// nlohmann's general conversions, which makes the call ambiguous. They lose to a conversion that
/// names the enum. So `loses<Enum>` is true if the program has both conversions.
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

/// Whether the program has both a `to_json` and a `from_json` for an enum. Such conversions usually
/// give each enumerator a name.
template <class Enum>
inline constexpr bool
    has_names = (has_own_to_json<Enum> && has_own_from_json<Enum>) || rival::loses<Enum>;

/// The `Shape` of `Value` in JSON. `Shape::other` means that a codec or nlohmann converts the
/// value. A container for which the program has its own conversions is left to nlohmann, unless the
/// container is a vector.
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

/// Whether the program has a `to_json` for exactly `Value`. One for a base class would save only a
/// part of the object. This passes a real `Json`, because the functions from nlohmann's macros take
/// nothing else since its release 3.12.
template <class Value, class = void>
inline constexpr bool has_exact_to_json = false;
template <class Value>
inline constexpr bool has_exact_to_json<
    Value, decltype(void(to_json(std::declval<Json&>(), std::declval<Exactly<Value>>())))> = true;

/// Whether `Value` is saved by its `fields` when no codec takes it. The type's own `to_json` or
/// serializer comes first.
template <class Value>
constexpr bool has_json_fields() noexcept {
    if constexpr (!has_fields<Value>) {
        return false;
    } else if constexpr (hides_conversions<Value>) {
        return !has_own_serializer<Value>;
    } else {
        return !has_own_serializer<Value> && !has_exact_to_json<Value>;
    }
}

/// Where a value lies. The difference matters for enums, because files of release 1.0 spell an enum
/// differently in the two cases.
enum class Within {
    field,    // the value is a field or an element, or only vectors lie around it
    container // the value lies in any other container
};

/// Where the items of a `Container` lie, if the container itself lies in `Outer`.
template <class Container, Within Outer>
inline constexpr Within within = is_vector<Container> ? Outer : Within::container;

/// Where a member of a type with `fields` counts as lying. A codec of its own gets the whole
/// member. The codec of the call gets only what it would get inside a container.
template <bool HasOwnCodec>
inline constexpr Within place_of_member = HasOwnCodec ? Within::field : Within::container;

template <class Value, Within Place, class Codec, class Stream>
constexpr bool json_mentions_fields() noexcept;

template <class Codec, class Stream, template <class...> class Template, class... Parts>
constexpr bool parts_mention_fields(const Template<Parts...>* /*type*/) noexcept {
    return (detail::json_mentions_fields<ValueOfPart<Parts>, Within::container, Codec, Stream>() ||
            ...);
}

/// Whether `Value`, or any part of it, is saved by its `fields` or by a `JsonRegistry`.
template <class Value, Within Place, class Codec, class Stream>
constexpr bool json_mentions_fields() noexcept {
    constexpr Shape shape = detail::json_shape_of<Value>();
    if constexpr (JsonCalls<Codec>::template takes<Value, Stream, Place == Within::field>()) {
        return is_registry_of<Codec, Value>;
    } else if constexpr (detail::has_json_fields<Value>()) {
        return true;
    } else if constexpr (shape == Shape::optional || shape == Shape::tuple) {
        return detail::parts_mention_fields<Codec, Stream>(static_cast<const Value*>(nullptr));
    } else if constexpr (shape == Shape::array || shape == Shape::container) {
        return detail::json_mentions_fields<std::remove_cv_t<ItemOf<Value>>, within<Value, Place>,
                                            Codec, Stream>();
    } else if constexpr (shape == Shape::snapshot) {
        return detail::json_mentions_fields<typename Value::value_type, Within::container, Codec,
                                            Stream>();
    } else {
        return false;
    }
}

/// Whether nlohmann can convert a document to a `Value`.
template <class Value, class = void>
inline constexpr bool nlohmann_reads = false;
template <class Value>
inline constexpr bool
    nlohmann_reads<Value, decltype(void(std::declval<const Json&>().template get<Value>()))> = true;

/// Gives the error for a type that nothing converts. A save and a load share the one error.
template <class Value>
void refuse_in_json() noexcept {
    detail::refuse_pointer<Value>();
    static_assert(std::is_pointer_v<Value>,
                  "stable_list: JSON cannot hold this type; give it a public fields(), a to_json "
                  "and a from_json, or a codec or, for a derived type, pass a JsonRegistry");
}

/// Whether a JSON number is first passed to the enum's own `from_json`. If not, the number is
/// always the enum's underlying value.
template <class Enum, Within Place>
inline constexpr bool spells_numbers = (Place == Within::container) && has_own_from_json<Enum>;

/// The key in `{"underlying": 2}`. An enum's underlying value is saved in that form if the enum's
/// own `from_json` would read the bare number as another enumerator.
inline constexpr const char* underlying_field = "underlying";

/// Whether `Container` is a map that can be saved as a JSON object.
template <class Container>
constexpr bool has_text_keys() noexcept {
    if constexpr (is_map<Container>) {
        return std::is_constructible_v<std::string, typename Container::key_type>;
    } else {
        return false;
    }
}

/// Whether an optional's value must be wrapped in an array, when `held` is the JSON of that value.
/// An empty optional is saved as `null`. So an optional whose value is `null` is saved as `[null]`,
/// one whose value is `[null]` is saved as `[[null]]`, and so on.
template <class Held>
bool needs_brackets(const Json& held) {
    constexpr Shape shape = detail::json_shape_of<Held>();
    // A tuple, an array, a container or a list is never `null`, so it needs no extra brackets.
    constexpr bool is_never_null = shape >= Shape::tuple && shape != Shape::other;
    const Json* inner = &held;
    while (!is_never_null && inner->is_array() && inner->size() == 1) {
        inner = &inner->front();
    }
    return !is_never_null && inner->is_null();
}

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_KINDS_HPP
