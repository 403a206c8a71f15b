#ifndef STABLE_LIST_SAVING_SHAPES_HPP
#define STABLE_LIST_SAVING_SHAPES_HPP

#include "../handle.hpp"

#include <array>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

// Sorts types by how they are saved. The binary and the JSON calls share it.

namespace stable_list::detail {

enum class Shape {
    enumeration,
    integer,
    real,
    handle,
    text, // a string, or what converts to one and so can only be written
    optional,
    variant,
    tuple,     // or pair
    array,     // of a fixed length
    container, // a sequence, set or map
    other,
};

template <class Value>
inline constexpr bool is_string = false;
template <class Allocator>
inline constexpr bool is_string<std::basic_string<char, std::char_traits<char>, Allocator>> = true;

template <class Value, class = void>
inline constexpr bool has_handles = false;
template <class Value>
inline constexpr bool has_handles<Value, std::void_t<typename Value::handle_type>> = true;

/// A template that has an allocator and iterators, so that no container's header is needed. It
/// leaves out a class derived from one, and our own: each has more to it than its items.
template <class Value, class = void>
inline constexpr bool is_container = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool
    is_container<Template<Arguments...>,
                 std::void_t<typename Template<Arguments...>::allocator_type,
                             typename Template<Arguments...>::value_type,
                             decltype(std::declval<Template<Arguments...>&>().clear())>> =
        !has_handles<Template<Arguments...>>;

template <class Value>
inline constexpr Shape shape_of = std::is_enum_v<Value> ? Shape::enumeration
                                  : std::is_integral_v<Value> && sizeof(Value) <= 8 ? Shape::integer
                                  : std::is_same_v<Value, float> || std::is_same_v<Value, double>
                                      ? Shape::real
                                  : is_handle<Value> ? Shape::handle
                                  : std::is_convertible_v<const Value&, std::string_view>
                                      ? Shape::text
                                  : std::is_array_v<Value> ? Shape::array
                                  : is_container<Value>    ? Shape::container
                                                           : Shape::other;
template <class Value>
inline constexpr Shape shape_of<std::optional<Value>> = Shape::optional;
template <class... Values>
inline constexpr Shape shape_of<std::variant<Values...>> = Shape::variant;
template <class... Values>
inline constexpr Shape shape_of<std::tuple<Values...>> = Shape::tuple;
template <class First, class Second>
inline constexpr Shape shape_of<std::pair<First, Second>> = Shape::tuple;
template <class Value, std::size_t Length>
inline constexpr Shape shape_of<std::array<Value, Length>> = Shape::array;

template <class Value>
inline constexpr bool is_composite =
    shape_of<Value> >= Shape::optional&& shape_of<Value> != Shape::other;

/// A `char` array ends at its first zero, or else at its own end.
template <class Text>
std::string_view text_of(const Text& text) {
    if constexpr (std::extent_v<Text> != 0) {
        const std::string_view whole(text, std::extent_v<Text>);
        return whole.substr(0, whole.find('\0'));
    } else {
        return text;
    }
}

template <class Items>
using ItemOf =
    typename std::iterator_traits<decltype(std::begin(std::declval<Items&>()))>::value_type;

template <std::size_t Index, class Tuple>
using PartOf = std::remove_cv_t<std::tuple_element_t<Index, Tuple>>;

template <class Tuple, class MakePart, std::size_t... Indices>
Tuple make_parts([[maybe_unused]] MakePart make_part, std::index_sequence<Indices...> /*unused*/) {
    return Tuple{make_part(static_cast<PartOf<Indices, Tuple>*>(nullptr), Indices)...};
}

/// Makes a tuple or an array, first part first, by `make_part(Part* null, index)`.
template <class Tuple, class MakePart>
Tuple make_parts(MakePart make_part) {
    if constexpr (shape_of<Tuple> == Shape::array && std::is_default_constructible_v<Tuple> &&
                  std::is_move_assignable_v<Tuple>) { // a loop, as it may be long
        Tuple parts{};
        for (std::size_t index = 0; index != parts.size(); ++index) {
            parts[index] = make_part(static_cast<typename Tuple::value_type*>(nullptr), index);
        }
        return parts;
    } else {
        return detail::make_parts<Tuple>(make_part,
                                         std::make_index_sequence<std::tuple_size_v<Tuple>>());
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_SHAPES_HPP
