#ifndef STABLE_LIST_DETAIL_STORAGE_ELEMENT_TYPES_HPP
#define STABLE_LIST_DETAIL_STORAGE_ELEMENT_TYPES_HPP

#include "../../handle.hpp"

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

// All that the core knows of class hierarchies. A slot stores a *value* of type `T`, and the list
// hands out an *element*. The two are the same, unless `T` is a holder from polymorphic.hpp. The
// element is then the holder's base class.
//
// Invariant: a `T&` converts implicitly to an `ElementOf<T>&`.

namespace stable_list::detail {

template <class T>
struct ElementType {
    using Type = T;
};
template <class Base, std::size_t Size>
struct ElementType<Polymorphic<Base, Size>> {
    using Type = Base;
};
template <class Base, std::size_t Size>
struct ElementType<Pinned<Base, Size>> {
    using Type = Base;
};
template <class T>
using ElementOf = typename ElementType<T>::Type;

template <class T>
inline constexpr bool is_holder = !std::is_same_v<T, ElementOf<T>>;

/// The `handle_type` of a `StableList<T, Options>`.
template <class T, class Options>
using HandleOf = Handle<ElementOf<T>, Options>;

/// Selects the constructor of a holder that builds the result of a function in place.
struct FromResult {};
/// Selects the constructor that a failed load uses. It leaves the holder with no object.
struct NoObject {};

/// What the library may do with a holder, beyond its public calls.
struct HolderAccess {
    template <class Holder>
    static auto type_name(const Holder& holder) noexcept {
        return holder.type_->name();
    }
    template <class Holder>
    static bool has_object(const Holder& holder) noexcept {
        return holder.object_ != nullptr;
    }
    /// Whether the two objects have the same real type, and that type has a copy assignment.
    template <class Holder>
    static bool can_assign(const Holder& to, const Holder& from) noexcept {
        return to.type_ == from.type_ && to.type_->assign != nullptr;
    }
    template <class Holder>
    static void assign(Holder& to, const Holder& from) {
        to.type_->assign(to.bytes_, from.bytes_);
    }
};

/// Whether `Object`, which may be a reference, is a `Base` or is derived from it.
template <class Object, class Base>
inline constexpr bool is_derived_from =
    std::is_convertible_v<std::remove_reference_t<Object>*, const Base*>;

/// Whether an add must take this `Object` as its own type, and not convert it to `T` first. A list
/// of holders builds the object straight into its slot. A plain list refuses to slice it.
template <class T, class Object>
constexpr bool is_added_as_object() noexcept {
    using Type = std::remove_cv_t<std::remove_reference_t<Object>>;
    if constexpr (!std::is_class_v<Type> || std::is_same_v<Type, T>) {
        return false;
    } else if constexpr (is_holder<T>) {
        // A type that is neither derived nor convertible counts too, to get the holder's own error.
        return is_derived_from<Type, ElementOf<T>> || !std::is_convertible_v<Object, T>;
    } else {
        return std::is_polymorphic_v<T> && is_derived_from<ElementOf<Type>, T>;
    }
}

/// Whether nothing is sliced when an add builds a `T` from `Args`, or when an algorithm later
/// assigns one element to another. If not, this gives one error, which says why. `Type` is the
/// template argument of an `emplace` call.
template <class T, class Type, class... Args>
constexpr bool never_slices() noexcept {
    using Element = ElementOf<T>;
    if constexpr (is_holder<T>) {
        constexpr bool is_assignable =
            std::is_copy_assignable_v<Element> || std::is_move_assignable_v<Element>;
        static_assert(
            !is_assignable,
            "stable_list: Base has a public assignment, which would slice one object over "
            "another; declare `protected: Base(const Base&) = default; Base& "
            "operator=(const Base&) = default;`");
        return !is_assignable;
    } else if constexpr (std::is_polymorphic_v<T>) {
        constexpr bool slices =
            detail::is_added_as_object<T, Type>() ||
            (sizeof...(Args) == 1 && (detail::is_added_as_object<T, Args>() || ...));
        static_assert(!slices, "stable_list: a StableList<Base> would slice this derived object; "
                               "use a StableList<Polymorphic<Base, Size>>");
        return !slices;
    } else {
        return true;
    }
}

/// Gives the one error for an add to a list of holders, when no `T` can be made from `Args`.
template <class T, class... Args>
void refuse_holder_from() {
    constexpr bool is_one = sizeof...(Args) == 1;
    constexpr bool is_pinned = is_one && (std::is_same_v<std::decay_t<Args>, T> && ...);
    constexpr bool is_object = is_one && (detail::is_added_as_object<T, Args>() && ...);
    static_assert(!is_pinned, "stable_list: a Pinned cannot be copied or moved into a list; write "
                              "emplace_back<Type>(args...), or use Polymorphic");
    static_assert(!is_object,
                  "stable_list: the object is not derived from Base, and is not this list's "
                  "holder; derive it from Base, or write emplace_back<Type>(args...)");
    static_assert(is_pinned || is_object,
                  "stable_list: a list of Polymorphic or Pinned must be told which type to build; "
                  "write emplace_back<Type>(args...)");
}

/// Whether `Part` is an alternative of `Variant`, or the value of an `optional`. This avoids
/// including <variant>.
template <class Part, class Variant, class = void>
inline constexpr bool is_alternative = false;
template <class Part, template <class...> class Variant, class... Parts>
inline constexpr bool
    is_alternative<Part, Variant<Parts...>,
                   std::void_t<decltype(&Variant<Parts...>::valueless_by_exception)>> =
        (std::is_same_v<const Part, const Parts> || ...);
template <class Part>
inline constexpr bool is_alternative<Part, std::optional<Part>> = true;

/// Whether a `Part` can lie inside an `Element`, as in a `variant` or an `optional`. To pass it as
/// a `const Element&` would build a temporary. Only a `const volatile Element&` refuses to bind
/// one.
template <class Part, class Element>
inline constexpr bool
    can_lie_inside = is_alternative<Part, Element> ||
                     (std::is_convertible_v<Part, const Element&> &&
                      !std::is_convertible_v<const Part&, const volatile Element&>);

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_ELEMENT_TYPES_HPP
