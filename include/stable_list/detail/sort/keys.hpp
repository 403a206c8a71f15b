#ifndef STABLE_LIST_DETAIL_SORT_KEYS_HPP
#define STABLE_LIST_DETAIL_SORT_KEYS_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

// Reads a sort key from an element, compares two keys, and turns a key into bits for a radix sort.
// A key is a number, an enum, or a pair or tuple of keys.
//
// Invariant: `key_less` and `key_bits` define the same order. In both, -0 equals +0, and NaN comes
// after every other number.

namespace stable_list::detail {

/// Replaces `std::less<>`, because <functional> is slow to compile.
struct Less {
    template <class Value>
    bool operator()(const Value& a, const Value& b) const {
        return a < b;
    }
};

/// Replaces `std::equal_to<>`, for the same reason.
struct Equal {
    template <class Value>
    bool operator()(const Value& a, const Value& b) const {
        return a == b;
    }
};

template <class Key>
inline constexpr bool is_scalar_key = std::is_arithmetic_v<Key> || std::is_enum_v<Key>;

/// Returns a copy of a member of `value`, or of `*value` if `value` is a pointer. It copies the
/// member's bytes, because a reference to a member of a packed struct could be misaligned.
template <class Member, class Owner, class Value>
auto read_member(Member Owner::*member, const Value& value) {
    if constexpr (!std::is_convertible_v<const Value&, const Owner&>) {
        return detail::read_member(member, *value);
    } else {
        const Owner& owner = value;
        std::remove_cv_t<Member> copy{};
        std::memcpy(reinterpret_cast<unsigned char(&)[sizeof copy]>(copy),
                    reinterpret_cast<const unsigned char(&)[sizeof copy]>(owner.*member),
                    sizeof copy);
        return copy;
    }
}

/// Whether `KeyOf` is a pointer to a data member that is a number or an enum, and is not volatile.
template <class KeyOf>
inline constexpr bool points_to_number = false;
template <class Member, class Owner>
inline constexpr bool points_to_number<Member Owner::*> =
    is_scalar_key<Member> && !std::is_volatile_v<Member>;

/// Gets the key of `value`. `key_of` is a function or a pointer to a member.
template <class KeyOf, class Value>
decltype(auto) extract_key(KeyOf& key_of, const Value& value) {
    if constexpr (points_to_number<KeyOf>) {
        return detail::read_member(key_of, value);
    } else if constexpr (std::is_member_pointer_v<KeyOf>) {
        return std::apply(key_of, std::tie(value)); // `std::invoke` would need <functional>
    } else {
        return key_of(value);
    }
}

/// Whether `Key` is a sort key in which no number is larger than `MaxBytes`.
template <class Key, std::size_t MaxBytes>
inline constexpr bool is_key = is_scalar_key<Key> && sizeof(Key) <= MaxBytes;
template <class... Parts, std::size_t MaxBytes>
inline constexpr bool
    is_key<std::tuple<Parts...>, MaxBytes> = (is_key<std::decay_t<Parts>, MaxBytes> && ...);
template <class First, class Second, std::size_t MaxBytes>
inline constexpr bool is_key<std::pair<First, Second>, MaxBytes> =
    is_key<std::tuple<First, Second>, MaxBytes>;

/// Whether `a` sorts before `b`. A pair or a tuple is compared part by part, from `Part` on.
template <std::size_t Part = 0, class Key>
bool key_less(const Key& a, const Key& b) noexcept {
    if constexpr (std::is_floating_point_v<Key>) {
        return !(a >= b) && a >= a; // `a >= a` is false only if `a` is NaN
    } else if constexpr (is_scalar_key<Key>) {
        return a < b;
    } else if constexpr (Part + 1 == std::tuple_size_v<Key>) {
        return detail::key_less(std::get<Part>(a), std::get<Part>(b));
    } else {
        return detail::key_less(std::get<Part>(a), std::get<Part>(b)) ||
               (!detail::key_less(std::get<Part>(b), std::get<Part>(a)) &&
                detail::key_less<Part + 1>(a, b));
    }
}

/// Turns a number or an enum into an unsigned integer that sorts in the same order.
template <class Key>
auto ordered_bits(Key key) noexcept {
    using Bits = std::conditional_t<sizeof(Key) <= 4, std::uint32_t, std::uint64_t>;
    constexpr Bits top_bit = Bits{1} << (8 * sizeof(Key) - 1);
    if constexpr (std::is_enum_v<Key>) {
        return detail::ordered_bits(static_cast<std::underlying_type_t<Key>>(key));
    } else if constexpr (std::is_floating_point_v<Key>) {
        constexpr auto infinity =
            static_cast<Bits>(sizeof(Key) == 4 ? 0x7F800000U : 0x7FF0000000000000U);
        Bits bits = 0;
        std::memcpy(&bits, &key, sizeof bits);
        // A float is a sign and a magnitude. Positive numbers go above `top_bit`, and negative ones
        // below. A magnitude above infinity's is a NaN.
        const Bits magnitude = bits & ~top_bit;
        const Bits ordered = bits == magnitude ? top_bit + magnitude : top_bit - magnitude;
        return magnitude > infinity ? ~Bits{0} : ordered;
    } else {
        return static_cast<Bits>(static_cast<Bits>(key) + (std::is_signed_v<Key> ? top_bit : 0));
    }
}

/// The total size of the numbers in a key, without padding.
template <class Key>
inline constexpr std::size_t key_bytes = sizeof(Key);
template <class... Parts>
inline constexpr std::size_t key_bytes<std::tuple<Parts...>> = (key_bytes<std::decay_t<Parts>> +
                                                                ... + 0);
template <class First, class Second>
inline constexpr std::size_t key_bytes<std::pair<First, Second>> =
    key_bytes<std::tuple<First, Second>>;

/// Treats a whole key as one long number, in which the first part has the highest bits. Returns the
/// 64 bits of that number from bit `lowest` up. A negative `lowest` shifts the number to the left.
/// `Part` and `above` are for the recursion: `above` counts the bits of the parts before `Part`.
template <std::size_t Part = 0, class Key>
std::uint64_t key_bits(const Key& key, int lowest, int above = 0) noexcept {
    if constexpr (is_scalar_key<Key>) {
        const std::uint64_t bits = detail::ordered_bits(key);
        return lowest >= 64 || lowest <= -64 ? 0 : lowest >= 0 ? bits >> lowest : bits << -lowest;
    } else if constexpr (Part == std::tuple_size_v<Key>) {
        return 0;
    } else {
        above += int{8 * key_bytes<std::decay_t<std::tuple_element_t<Part, Key>>>};
        const int below = int{8 * key_bytes<Key>} - above;
        return detail::key_bits(std::get<Part>(key), lowest - below) |
               detail::key_bits<Part + 1>(key, lowest, above);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_KEYS_HPP
