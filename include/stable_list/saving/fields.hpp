#ifndef STABLE_LIST_SAVING_FIELDS_HPP
#define STABLE_LIST_SAVING_FIELDS_HPP

#include "../detail/support/errors.hpp"
#include "../detail/support/text.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// Calls a type's `fields`, which lists its members by name. The binary format and JSON share this
// file. Each gives a `Visit`, whose `field<HasOwnCodec>(name, member, codec)` does the work.
//
// Invariant: a save casts the const away, but its `Visit` only reads the members.

namespace stable_list::detail {

/// Stands in for `f` in tests of a type's `fields`.
struct AnyFields {
    template <class... Arguments>
    void operator()(Arguments&&... /*arguments*/) const {}
};

/// A member that stops `f` from being copied. The fields that a copy was given would be lost.
struct PassByReference {
    PassByReference() = default;
    PassByReference(const PassByReference&) = delete;
    PassByReference& operator=(const PassByReference&) = delete;
};
struct UncopyableFields : AnyFields, PassByReference {};

template <class Value, class F, class = void>
inline constexpr bool fields_accepts = false;
template <class Value, class F>
inline constexpr bool
    fields_accepts<Value, F, decltype(void(std::declval<Value&>().fields(std::declval<F&>())))> =
        true;

template <class Value>
inline constexpr bool has_fields = fields_accepts<Value, AnyFields>;

template <class Object>
constexpr bool takes_f_by_reference() noexcept {
    static_assert(fields_accepts<Object, UncopyableFields>,
                  "stable_list: fields() must take f by reference; write fields(Fields& f)");
    return fields_accepts<Object, UncopyableFields>;
}

/// `Name` is a reference. An array that is not const is a buffer, whose text may end early.
template <class Name>
inline constexpr bool is_literal = false;
template <std::size_t Size>
inline constexpr bool is_literal<const char (&)[Size]> = true;

template <class Name, class Member>
constexpr bool can_be_field() noexcept {
    static_assert(is_literal<Name>, "stable_list: the name of a field must be a string literal");
    static_assert(!std::is_const_v<Member>,
                  "stable_list: a load must write to each field, so neither the member nor "
                  "fields() may be const");
    return is_literal<Name> && !std::is_const_v<Member>;
}

/// The `f` of a type's `fields(f)`. It holds its `Visit` by value, which saves each field a load.
template <class Visit, class Codec>
struct Fields {
    Visit visit;
    Codec& codec; // the codec of the whole save or load
    PassByReference pass_by_reference = {};

    /// Calls `object.fields(*this)`, and returns the `Visit`.
    template <class Object>
    STABLE_LIST_DETAIL_INLINE Visit& run(const Object& object) {
        if constexpr (detail::takes_f_by_reference<Object>()) {
            const_cast<Object&>(object).fields(*this);
        }
        return visit;
    }

    template <class Name, class Member>
    STABLE_LIST_DETAIL_INLINE void operator()(Name&& name, Member& member) {
        if constexpr (detail::can_be_field<Name, Member>()) {
            visit.template field<false>(name, member, codec);
        }
    }
    template <class Name, class Member, class OwnCodec>
    STABLE_LIST_DETAIL_INLINE void operator()(Name&& name, Member& member, OwnCodec&& own) {
        if constexpr (detail::can_be_field<Name, Member>()) {
            // No `read` can return a built-in array, so the codec of an array is for its items.
            visit.template field<!std::is_array_v<Member>>(name, member, own);
        }
    }
};

/// Whether a load can build an `Object` to read its fields into. If not, this gives an error.
template <class Object>
constexpr bool can_build_for_fields() noexcept {
    static_assert(std::is_default_constructible_v<Object>,
                  "stable_list: a load builds a type with fields by its default constructor; give "
                  "it a public one, or write a codec");
    return std::is_default_constructible_v<Object>;
}

inline void expect_new_name([[maybe_unused]] bool is_new) {
    STABLE_LIST_ASSERT(is_new,
                       "stable_list: save: an object's fields() lists a name twice; give each "
                       "field a name that its base classes do not use either");
}

template <class Pointer>
void refuse_pointer() noexcept {
    static_assert(!std::is_pointer_v<Pointer>,
                  "stable_list: a pointer means nothing after a load; use a handle, or a "
                  "std::string for text, or give the field a codec");
}

template <class Member>
void assign_field([[maybe_unused]] Member& member, [[maybe_unused]] Member&& value) {
    static_assert(
        std::is_move_assignable_v<Member>,
        "stable_list: a load assigns to this field, so its type needs an assignment; give "
        "it one, or give it fields of its own");
    if constexpr (std::is_move_assignable_v<Member>) {
        member = std::move(value); // NOLINT(bugprone-move-forwarding-reference): always an rvalue
    }
}

/// Copies `text` into a `char` array, and fills the rest with zeros. If the text does not fit, this
/// returns the reason.
template <std::size_t Size>
std::string copy_text(char (&array)[Size], std::string_view text) {
    if (text.size() > Size) {
        return detail::joined("a text of ", text.size(), " bytes does not fit in ", Size);
    }
    for (std::size_t at = 0; at < Size; ++at) {
        array[at] = at < text.size() ? text[at] : '\0';
    }
    return {};
}

/// The bases by which a `Registry` or a `JsonRegistry` is known.
struct AnyRegistry {};
template <class Holder>
struct RegistryOf : AnyRegistry {};

template <class Codec>
inline constexpr bool is_registry = std::is_base_of_v<AnyRegistry, std::decay_t<Codec>>;
template <class Codec, class Value>
inline constexpr bool is_registry_of = std::is_base_of_v<RegistryOf<Value>, std::decay_t<Codec>>;

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_FIELDS_HPP
