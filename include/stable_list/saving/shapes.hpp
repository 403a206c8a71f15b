#ifndef STABLE_LIST_SAVING_SHAPES_HPP
#define STABLE_LIST_SAVING_SHAPES_HPP

#include "../detail/sort/by_comparison.hpp"
#include "../detail/storage/temporaries.hpp"
#include "../handle.hpp"

#include <array>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

// Classifies each type by its `Shape`, which says how the type is saved. The helpers here take
// containers, tuples and the like apart for a save, and build them for a load. The binary format
// and JSON share this file.
//
// Invariant: a load builds the parts of a value in the order in which a save visits them.

namespace stable_list::detail {

/// Identifies a type by its name, because the address of a static object would differ between
/// shared libraries. The mangled name is preferred, because it is the same for g++ and clang. A
/// game that is built without RTTI has only the signature of the function `of`.
struct TypeName {
    const char* signature = nullptr; // null for no type
    const char* mangled = nullptr;

    template <class Type>
    static TypeName of() noexcept {
#if defined(_MSC_VER) && !defined(__clang__)
        return {__FUNCSIG__};
#elif defined(__cpp_rtti)
        return {__PRETTY_FUNCTION__, typeid(Type).name()};
#else
        return {__PRETTY_FUNCTION__};
#endif
    }

    explicit operator bool() const noexcept {
        return signature != nullptr;
    }
    template <class Type>
    [[nodiscard]] bool is() const noexcept {
        const TypeName other = of<Type>();
        if (signature == other.signature) {
            return true;
        }
        return mangled != nullptr && other.mangled != nullptr
                   ? std::strcmp(mangled, other.mangled) == 0
                   : signature != nullptr && std::strcmp(signature, other.signature) == 0;
    }
};

/// How a type is saved. The order of the enumerators matters, because `is_composite` and others
/// test ranges of them.
enum class Shape {
    enumeration,
    integer,
    real,
    handle,
    text, // a string; or a type that converts to `string_view`, which can only be written
    optional,
    variant,
    tuple,     // a tuple or a pair
    array,     // an array of a fixed length
    container, // a sequence, set or map
    snapshot,  // a StableList, HandleMap or Groups
    other,     // any other type, such as a program's own struct
};

template <class Value>
inline constexpr bool is_string = false;
template <class Allocator>
inline constexpr bool is_string<std::basic_string<char, std::char_traits<char>, Allocator>> = true;

template <class Value, class = void>
inline constexpr bool has_handles = false;
template <class Value>
inline constexpr bool has_handles<Value, std::void_t<typename Value::handle_type>> = true;

/// Whether `Value` looks like a standard container: a template with an `allocator_type`, a
/// `value_type` and `clear()`. Testing for those members avoids including each container's header.
/// A class that is derived from a container does not count, and nor do this library's containers.
/// Each of those holds more than its items.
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
template <class T, class Options, class Allocator>
inline constexpr Shape shape_of<StableList<T, Options, Allocator>> = Shape::snapshot;
template <class HandleType, class V, class Allocator>
inline constexpr Shape shape_of<HandleMap<HandleType, V, Allocator>> = Shape::snapshot;
template <class HandleType, class Key, class Allocator>
inline constexpr Shape shape_of<Groups<HandleType, Key, Allocator>> = Shape::snapshot;

/// Whether `Value` is an optional, a variant, a tuple, an array or a container.
template <class Value>
inline constexpr bool is_composite = (shape_of<Value> >= Shape::optional) &&
                                     (shape_of<Value> <= Shape::container);

/// The characters of `text`. A `char` array ends at its first zero or, if it has no zero, at the
/// end of the array.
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

/// The type of a part's value. A part may be const, or a reference, as in the result of `std::tie`.
template <class Part>
using ValueOfPart = std::remove_cv_t<std::remove_reference_t<Part>>;

template <std::size_t Index, class Tuple>
using PartOf = std::remove_cv_t<std::tuple_element_t<Index, Tuple>>;

template <class Part, class MakePart>
Temporary<Part> make_temporary(MakePart& make_part, std::size_t index) {
    return Temporary<Part>([&] { return make_part(static_cast<Part*>(nullptr), index); });
}

template <class Tuple, class MakePart, std::size_t... Indices>
Tuple make_parts([[maybe_unused]] MakePart make_part, std::index_sequence<Indices...> /*unused*/) {
    if constexpr (shape_of<Tuple> == Shape::array) { // an array's items can be built in place
        return Tuple{make_part(static_cast<PartOf<Indices, Tuple>*>(nullptr), Indices)...};
    } else {
        return Tuple{detail::make_temporary<PartOf<Indices, Tuple>>(make_part, Indices).take()...};
    }
}

/// Makes a default array, and then assigns each item.
template <class Array, class MakePart>
Array make_items(MakePart make_part) {
    Array items{};
    for (std::size_t index = 0; index != items.size(); ++index) {
        items[index] = detail::make_temporary<typename Array::value_type>(make_part, index).take();
    }
    return items;
}

/// Makes a tuple or an array, from its first part to its last. `make_part(null, index)` must return
/// each part. `null` is a null `Part*`, which tells `make_part` the type of the part.
template <class Tuple, class MakePart>
Tuple make_parts(MakePart make_part) {
    if constexpr (shape_of<Tuple> == Shape::array && std::is_default_constructible_v<Tuple> &&
                  std::is_move_assignable_v<Tuple>) {
        return detail::make_items<Tuple>(make_part); // a loop, because the array may be long
    } else {
        return detail::make_parts<Tuple>(make_part,
                                         std::make_index_sequence<std::tuple_size_v<Tuple>>());
    }
}

template <class Container, class = void>
inline constexpr bool has_keys = false;
template <class Container>
inline constexpr bool has_keys<Container, std::void_t<typename Container::key_type>> = true;

template <class Container, class = void>
inline constexpr bool is_map = false;
template <class Container>
inline constexpr bool is_map<Container, std::void_t<typename Container::mapped_type>> = true;

template <class Container, class = void>
inline constexpr bool has_size = false;
template <class Container>
inline constexpr bool has_size<Container, decltype(void(std::declval<Container&>().size()))> = true;

/// The type of a container's item, in a form that can be moved from. For a map, that is a pair
/// whose key is not const.
template <class Container, bool = is_map<Container>>
struct MovableItem {
    using Item = typename Container::value_type;
};
template <class Container>
struct MovableItem<Container, true> {
    using Item = std::pair<typename Container::key_type, typename Container::mapped_type>;
};

/// Fills any standard container, in order.
template <class Container>
class Filler {
public:
    using Item = typename MovableItem<Container>::Item;

    /// Adds the next item. Returns false if a set or a map refuses the item because it repeats a
    /// key.
    bool add(Item&& item) {
        if constexpr (has_keys<Container>) {
            const std::size_t before = items_.size();
            items_.insert(std::move(item));
            return items_.size() != before;
        } else if constexpr (has_size<Container>) {
            items_.push_back(std::move(item));
            return true;
        } else {
            items_.push_front(std::move(item));
            return true;
        }
    }

    Container finish() {
        if constexpr (!has_size<Container>) { // a `forward_list`, which `add` filled from the front
            items_.reverse();
        }
        return std::move(items_);
    }

private:
    Container items_;
};

template <class Container, class = void>
inline constexpr bool is_hashed = false;
template <class Container>
inline constexpr bool is_hashed<Container, std::void_t<typename Container::hasher>> = true;

template <class Value, class = void>
inline constexpr bool declares_less = false;
template <class Value>
inline constexpr bool declares_less<Value, decltype(void(std::declval<const Value&>() <
                                                         std::declval<const Value&>()))> = true;

template <class Value, bool AnyStruct>
constexpr bool has_order() noexcept;

template <bool AnyStruct, template <class...> class Template, class... Parts>
constexpr bool parts_have_order(const Template<Parts...>* /*unused*/) noexcept {
    return (detail::has_order<std::remove_cv_t<Parts>, AnyStruct>() && ...);
}

/// Whether `<` really works on `Value`. A standard container or tuple declares `<` even if its
/// parts have none, so the parts are tested too. The `<` of a program's own struct counts only if
/// `AnyStruct` is true.
template <class Value, bool AnyStruct>
constexpr bool has_order() noexcept {
    if constexpr (shape_of<Value> == Shape::container || shape_of<Value> == Shape::array) {
        return declares_less<Value> && detail::has_order<ItemOf<Value>, AnyStruct>();
    } else if constexpr (is_composite<Value>) {
        return detail::parts_have_order<AnyStruct>(static_cast<Value*>(nullptr));
    } else {
        return declares_less<Value> && (AnyStruct || shape_of<Value> != Shape::other);
    }
}

/// The order in which the items of an unordered container are saved. Items are compared by key. A
/// multimap may repeat a key, so whole items are compared if they hold no struct of the program's.
template <class Items, class Item>
bool saved_before(const Item* a, const Item* b) {
    if constexpr (!is_map<Items> || detail::has_order<Item, false>()) {
        return static_cast<bool>(*a < *b);
    } else {
        return static_cast<bool>(a->first < b->first);
    }
}

/// Whether `Items` is an unordered container whose keys have a `<`.
template <class Items>
constexpr bool is_saved_in_key_order() noexcept {
    if constexpr (is_hashed<Items>) {
        return detail::has_order<typename Items::key_type, true>();
    } else {
        return false;
    }
}

/// Calls `visit(item)` for each item, in the order in which the items are saved. An unordered
/// container is visited in key order if it can be, so that equal contents give equal files.
template <class Items, class Visit>
void for_each_item(const Items& items, Visit visit) {
    if constexpr (detail::is_saved_in_key_order<Items>()) {
        using Item = typename Items::value_type;
        std::vector<const Item*> order(2 * items.size()); // the second half is scratch
        std::size_t count = 0;
        for (const Item& item : items) {
            order[count++] = std::addressof(item);
        }
        detail::merge_sort(order.data(), order.data() + count, count, saved_before<Items, Item>);
        for (std::size_t at = 0; at < count; ++at) {
            visit(*order[at]);
        }
    } else {
        for (const auto& item : items) {
            visit(item);
        }
    }
}

/// Converts to `Value` by calling `make()`. When a `Value` is constructed from a `Deferred`, g++
/// and clang build the result of `make()` directly in that `Value`, with no move.
template <class Value, class Make>
struct Deferred {
    Make& make;

    operator Value() const { return make(); }
};

/// Returns an `optional` or a `variant` that holds what `make()` returns. A value with a destructor
/// is built in place, because destroying a moved-from original might release what the value owns.
template <class Wrapper, class Value, class Tag, class Make>
Wrapper make_wrapper(Tag tag, Make make) {
    // A `Value` that can be built from a `Stranger` has a catch-all constructor, as `std::any`
    // does. That constructor would take the `Deferred` itself, and never call `make()`.
    struct Stranger {};
    if constexpr (!std::is_trivially_destructible_v<Value> &&
                  !std::is_constructible_v<Value, Stranger> &&
                  std::is_constructible_v<Value, Deferred<Value, Make>>) {
        return Wrapper(tag, Deferred<Value, Make>{make});
    } else {
        return Wrapper(tag, Temporary<Value>(make).take());
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_SHAPES_HPP
