#ifndef STABLE_LIST_ADAPTERS_JSON_NUMBERS_HPP
#define STABLE_LIST_ADAPTERS_JSON_NUMBERS_HPP

#include "kinds.hpp"

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <optional>

// Numbers to and from JSON. NaN and the infinities go by their bits, which -ffast-math leaves be.

namespace stable_list::detail {

template <class Real>
struct RealBits {
    using Bits = UnsignedOfAtLeast<sizeof(Real)>;
    static constexpr Bits sign = Bits{1} << (8 * sizeof(Real) - 1);
    static constexpr Bits quiet = Bits{1} << (std::numeric_limits<Real>::digits - 2);
    static constexpr Bits infinity = sign - 2 * quiet;

    /// Null for a finite number.
    static const char* name_of(const Real& value) noexcept {
        Bits bits = 0;
        std::memcpy(&bits, &value, sizeof bits);
        const volatile Bits opaque = bits; // or the optimiser knows the test, and drops it
        const Bits magnitude = opaque & ~sign;
        return magnitude < infinity   ? nullptr
               : magnitude > infinity ? "nan"
               : magnitude == bits    ? "inf"
                                      : "-inf";
    }

    static std::optional<Real> named(const std::string& name) noexcept {
        const volatile Bits opaque = name == "nan"    ? infinity | quiet
                                     : name == "inf"  ? infinity
                                     : name == "-inf" ? infinity | sign
                                                      : 0;
        const Bits bits = opaque;
        Real value = 0;
        std::memcpy(&value, &bits, sizeof value);
        return bits != 0 ? std::optional(value) : std::nullopt;
    }
};

/// Rounds for certain: on x87, a plain cast may keep the extra digits.
template <class Real, class Number>
Real stored_as(Number number) noexcept {
    const volatile auto stored = static_cast<Real>(number);
    return stored;
}

/// A short decimal that reads back as `value`, so that 0.1f is not 0.10000000149011612.
inline double short_decimal(float value) {
    using Limits = std::numeric_limits<float>;
    for (int digits = Limits::digits10; digits <= Limits::max_digits10; ++digits) {
        char text[32];
        static_cast<void>(std::snprintf(text, sizeof text, "%.*g", digits, double{value}));
        const double candidate = std::strtod(text, nullptr);
        if (std::abs(candidate) <= (Limits::max)() &&
            detail::stored_as<float>(candidate) == value) {
            return candidate;
        }
    }
    return value;
}

template <class Real>
Json real_to_json(const Real& value) {
    if (const char* const name = RealBits<Real>::name_of(value)) {
        return name;
    }
    return std::is_same_v<Real, float> ? short_decimal(static_cast<float>(value)) : value;
}

/// Empty unless the number rounds to a finite `Real`.
template <class Real>
std::optional<Real> rounded_to(double number) noexcept {
    constexpr double float_overflow = 0x1.FFFFFFp127; // halfway from the largest float to 2^128
    constexpr auto most = static_cast<double>((std::numeric_limits<Real>::max)());
    if (RealBits<double>::name_of(number) != nullptr ||
        (std::is_same_v<Real, float> && std::abs(number) >= float_overflow)) {
        return std::nullopt;
    }
    return static_cast<Real>(number > most ? most : number < -most ? -most : number);
}

/// The integer that a whole number stands for. Past 2^53 a double stands for many, so it is empty
/// unless one of them is a round number, as 1e18 is: of at most 15 digits, and then zeros.
inline std::optional<WideInteger> integer_in(const Json& number) {
    if (number.is_number_integer()) {
        return number.is_number_unsigned() ? WideInteger::of(number.get<std::uint64_t>())
                                           : WideInteger::of(number.get<std::int64_t>());
    }
    const double real = number.get<double>();
    if (RealBits<double>::name_of(real) != nullptr || std::abs(real) >= 0x1p64) {
        return std::nullopt;
    }
    const auto magnitude = static_cast<std::uint64_t>(std::abs(real));
    std::uint64_t unit = 1;
    while (magnitude >> 53U != 0 && magnitude / unit >= 1'000'000'000'000'000) {
        unit *= 10;
    }
    const std::uint64_t round =
        (magnitude / unit + (2 * (magnitude % unit) >= unit ? 1 : 0)) * unit;
    const auto nearest = detail::stored_as<double>(round);
    return nearest == std::abs(real) ? std::optional(WideInteger{round, real < 0}) : std::nullopt;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_ADAPTERS_JSON_NUMBERS_HPP
