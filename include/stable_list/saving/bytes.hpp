#ifndef STABLE_LIST_SAVING_BYTES_HPP
#define STABLE_LIST_SAVING_BYTES_HPP

#include "../detail/support/hashing.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>

// Converts numbers to bytes and back, and computes the checksum of a snapshot.
//
// Invariant: neither the bytes nor the checksum depend on the machine's byte order.

namespace stable_list::detail {

/// An integer of any type, as a sign and a magnitude. A `char` counts as unsigned, because
/// platforms differ on whether `char` is signed.
struct WideInteger {
    std::uint64_t magnitude = 0;
    bool negative = false;

    template <class Integer>
    static constexpr bool has_sign = std::is_signed_v<Integer> && !std::is_same_v<Integer, char>;

    template <class Integer>
    static WideInteger of(Integer value) noexcept {
        if constexpr (has_sign<Integer>) {
            const auto bits = static_cast<std::uint64_t>(std::int64_t{value});
            return {value < 0 ? 0 - bits : bits, value < 0};
        } else if constexpr (std::is_same_v<Integer, char>) {
            return {static_cast<unsigned char>(value), false};
        } else {
            return {static_cast<std::uint64_t>(value), false};
        }
    }

    /// Whether the value is in the range of `Integer`.
    template <class Integer>
    [[nodiscard]] bool fits() const noexcept {
        constexpr std::size_t bits = std::is_same_v<Integer, bool> ? 1 : 8 * sizeof(Integer);
        constexpr std::uint64_t largest = ~std::uint64_t{0} >> (64 - bits + has_sign<Integer>);
        return negative ? has_sign<Integer> && magnitude - 1 <= largest : magnitude <= largest;
    }

    /// Converts the value without checking its range.
    template <class Integer>
    [[nodiscard]] Integer as() const noexcept {
        return static_cast<Integer>(negative ? 0 - magnitude : magnitude);
    }
};

inline bool little_endian() noexcept {
    const std::uint16_t one = 1;
    unsigned char first = 0;
    std::memcpy(&first, &one, 1);
    return first == 1;
}

/// Copies `count` numbers of `Width` bytes, between this machine's byte order and little-endian.
template <std::size_t Width>
void copy_little_endian(void* to, const void* from, std::size_t count) noexcept {
    if (!little_endian()) {
        for (std::size_t byte = 0; byte < count * Width; ++byte) {
            static_cast<std::byte*>(to)[byte] =
                static_cast<const std::byte*>(from)[byte ^ (Width - 1)];
        }
    } else if (count != 0) {
        std::memcpy(to, from, count * Width);
    }
}

template <class Number>
Number load_number(const std::byte* from) noexcept {
    Number number{};
    detail::copy_little_endian<sizeof number>(&number, from, 1);
    return number;
}

/// XXH64 with seed 0. XXH64 is several times as fast as a portable CRC, and other tools can compute
/// it.
inline std::uint64_t checksum(const std::byte* data, std::size_t size) noexcept {
    using namespace xxh;
    Lane hash = p5;
    std::size_t at = 0;
    if (size >= 32) {
        Lane a = p1 + p2;
        Lane b = p2;
        Lane c = 0;
        Lane d = 0 - p1;
        for (; size - at >= 32; at += 32) {
            a = stirred(a, load_number<Lane>(data + at));
            b = stirred(b, load_number<Lane>(data + at + 8));
            c = stirred(c, load_number<Lane>(data + at + 16));
            d = stirred(d, load_number<Lane>(data + at + 24));
        }
        hash = rotated(a, 1) + rotated(b, 7) + rotated(c, 12) + rotated(d, 18);
        for (const Lane lane : {a, b, c, d}) {
            hash = merged(hash, lane);
        }
    }
    hash += size;
    for (; size - at >= 8; at += 8) {
        hash = rotated(hash ^ stirred(0, load_number<Lane>(data + at)), 27) * p1 + p4;
    }
    for (; size - at >= 4; at += 4) {
        hash = rotated(hash ^ load_number<std::uint32_t>(data + at) * p1, 23) * p2 + p3;
    }
    for (; at < size; ++at) {
        hash = rotated(hash ^ load_number<std::uint8_t>(data + at) * p5, 11) * p1;
    }
    return finished(hash);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_BYTES_HPP
