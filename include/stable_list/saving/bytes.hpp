#ifndef STABLE_LIST_SAVING_BYTES_HPP
#define STABLE_LIST_SAVING_BYTES_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

// What `Writer` and `Reader` agree on about numbers.

namespace stable_list::detail {

/// Any integer, whatever its type. `char` counts as unsigned, as platforms differ on its sign.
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

    template <class Integer>
    [[nodiscard]] bool fits() const noexcept {
        constexpr std::size_t bits = std::is_same_v<Integer, bool> ? 1 : 8 * sizeof(Integer);
        constexpr std::uint64_t largest = ~std::uint64_t{0} >> (64 - bits + has_sign<Integer>);
        return negative ? has_sign<Integer> && magnitude - 1 <= largest : magnitude <= largest;
    }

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

/// At their full width, little-endian.
template <class Number>
void append_numbers(std::vector<std::byte>& buffer, const Number* numbers, std::size_t count) {
    const std::size_t start = buffer.size();
    buffer.resize(start + count * sizeof(Number));
    detail::copy_little_endian<sizeof(Number)>(buffer.data() + start, numbers, count);
}

template <class Number>
Number load_number(const std::byte* from) noexcept {
    Number number{};
    detail::copy_little_endian<sizeof number>(&number, from, 1);
    return number;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_BYTES_HPP
