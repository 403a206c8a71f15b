#ifndef STABLE_LIST_ADAPTERS_JSON_NUMBERS_HPP
#define STABLE_LIST_ADAPTERS_JSON_NUMBERS_HPP

#include "kinds.hpp"

#include <cfenv>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <optional>
#include <string>

// Converts numbers to JSON and back. NaN and the infinities are recognised and built by their bits,
// because -ffast-math lets the compiler assume that no floating-point value is one of them.
//
// Invariant: no conversion that the rest of the adapter calls depends on the floating-point
// rounding mode that the game has set.

namespace stable_list::detail {

/// Converts between NaN or an infinity and its name in JSON: "nan", "inf" or "-inf".
template <class Real>
struct RealBits {
    using Bits = UnsignedOfAtLeast<sizeof(Real)>;
    static constexpr Bits sign = Bits{1} << (8 * sizeof(Real) - 1);
    static constexpr Bits quiet = Bits{1} << (std::numeric_limits<Real>::digits - 2);
    static constexpr Bits infinity = sign - 2 * quiet;

    /// The name of `value`, or null if `value` is finite.
    static const char* name_of(const Real& value) noexcept {
        Bits bits = 0;
        std::memcpy(&bits, &value, sizeof bits);
        // Without `volatile`, -ffast-math would recognise this test for NaN, and remove it.
        const volatile Bits opaque = bits;
        const Bits magnitude = opaque & ~sign;
        return magnitude < infinity   ? nullptr
               : magnitude > infinity ? "nan"
               : magnitude == bits    ? "inf"
                                      : "-inf";
    }

    /// The value that has this name, or nothing if `name` is not one of the three names.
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

/// Converts `number` to `Real` through memory, which forces the rounding. On x87, a plain cast may
/// keep the extra digits.
template <class Real, class Number>
Real stored_as(Number number) noexcept {
    const volatile auto stored = static_cast<Real>(number);
    return stored;
}

/// While this object lives, arithmetic rounds to nearest. So a file means the same whatever
/// rounding mode the game has set. Pass numbers in and out through `stored_as`, or the compiler may
/// move the arithmetic outside the object's lifetime.
class NearestRounding {
public:
    NearestRounding() noexcept {
        // `strtod` may obey a mode that was set for x87 alone, which only `fegetround` shows.
        if (game_mode_ != FE_TONEAREST || std::fegetround() != FE_TONEAREST) {
            std::fegetenv(&game_environment_.emplace());
            std::fesetround(FE_TONEAREST);
        }
    }
    NearestRounding(const NearestRounding&) = delete;
    NearestRounding& operator=(const NearestRounding&) = delete;
    ~NearestRounding() {
        if (game_environment_) {
            std::fesetenv(&*game_environment_);
            if (mode_in_effect() != game_mode_) { // MinGW's `fesetenv` leaves SSE's mode alone
                std::fesetround(game_mode_);
            }
        }
    }

private:
    /// Tests the mode by doing arithmetic, because `fegetround` may miss a mode that was set for
    /// SSE alone.
    static int mode_in_effect() noexcept {
#if defined(FE_UPWARD) && defined(FE_DOWNWARD) && defined(FE_TOWARDZERO)
        const volatile float tiny = 0x1p-30F;
        if (stored_as<float>(1 + tiny) > 1) {
            return FE_UPWARD;
        }
        if (stored_as<float>(1 - tiny) < 1) {
            return stored_as<float>(-1 - tiny) < -1 ? FE_DOWNWARD : FE_TOWARDZERO;
        }
#endif
        return FE_TONEAREST;
    }

    int game_mode_ = mode_in_effect();
    std::optional<std::fenv_t> game_environment_;
};

/// The `Real` that is nearest to `number`, in any rounding mode.
template <class Real, class Number>
Real nearest(Number number) noexcept {
    const NearestRounding rounding;
    return detail::stored_as<Real>(detail::stored_as<Number>(number));
}

/// Returns `number` times 10^exponent. For an exponent from -22 to 22 the result is rounded only
/// once, because 10^22 is the largest power of ten that a double holds exactly.
inline double times_ten_to(double number, int exponent) noexcept {
    static constexpr double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    for (; exponent > 22 || exponent < -22; exponent += exponent < 0 ? 22 : -22) {
        number = exponent < 0 ? number / tens[22] : number * tens[22];
    }
    return exponent < 0 ? number / tens[-exponent] : number * tens[exponent];
}

/// Rounds `value` to `digits` significant decimal digits, and returns the nearest double. The last
/// of those digits must have the weight 10^exponent.
inline double with_digits(double value, int digits, [[maybe_unused]] int exponent) {
#if FLT_EVAL_METHOD == 0 && !defined(__FAST_MATH__) && !defined(_M_FP_FAST)
    // With a larger exponent, the error of the scaling would make a few floats round the wrong way.
    if (std::abs(exponent) <= 20) {
        return detail::times_ten_to(std::rint(detail::times_ten_to(value, -exponent)), exponent);
    }
#endif
    char text[32];
    static_cast<void>(std::snprintf(text, sizeof text, "%.*g", digits, value));
    return std::strtod(text, nullptr);
}

/// Returns a short decimal that reads back as `value`, so that 0.1f is not saved as
/// 0.10000000149011612. The function rounds `value` to 6, 7, 8 and 9 digits, and returns the first
/// result that reads back. The rounding mode must be to nearest. `std::to_chars` would do this job,
/// but Emscripten 3.1.6 lacks it for floats.
inline double short_decimal(float value) {
    const double size = std::abs(double{value});
    if (size == 0) {
        return value;
    }
    // Find the weight of the sixth digit. 77 / 256 is about log10(2). The estimate is never too
    // low, so the loop only has to lower it.
    int exponent = (std::ilogb(size) + 1) * 77 / 256 - 4;
    while (detail::times_ten_to(size, -exponent) < 1e5) {
        --exponent;
    }
    for (int digits = 6; digits <= 9; ++digits, --exponent) {
        const double candidate = detail::with_digits(double{value}, digits, exponent);
        if (std::abs(candidate) <= FLT_MAX && detail::stored_as<float>(candidate) == value) {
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
    if constexpr (std::is_same_v<Real, float>) {
        const NearestRounding rounding;
        return detail::stored_as<double>(detail::short_decimal(detail::stored_as<float>(value)));
    } else {
        return value;
    }
}

/// Returns the `Real` that is nearest to `number`, or nothing if that `Real` would not be finite.
template <class Real>
std::optional<Real> rounded_to(double number) noexcept {
    constexpr double float_overflow = 0x1.FFFFFFp127; // halfway from the largest float to 2^128
    constexpr auto most = static_cast<double>((std::numeric_limits<Real>::max)());
    if (RealBits<double>::name_of(number) != nullptr ||
        (std::is_same_v<Real, float> && std::abs(number) >= float_overflow)) {
        return std::nullopt;
    }
    return detail::nearest<Real>(number > most ? most : number < -most ? -most : number);
}

/// Returns the integer that a whole JSON number stands for, or nothing if that is not certain.
/// Above 2^53, many integers are parsed to the same double. Such a double is accepted only if one
/// of those integers is a round number, as 1e18 is. A round number has at most 15 digits, followed
/// by zeros.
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
    return detail::nearest<double>(round) == std::abs(real)
               ? std::optional(WideInteger{round, real < 0})
               : std::nullopt;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_ADAPTERS_JSON_NUMBERS_HPP
