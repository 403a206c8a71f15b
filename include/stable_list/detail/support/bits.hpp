#ifndef STABLE_LIST_DETAIL_SUPPORT_BITS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_BITS_HPP

#include "compiler.hpp"

#include <cstddef>

namespace stable_list::detail {

/// What bitmaps are made of.
using Word = std::size_t;
inline constexpr std::size_t word_bits = 8 * sizeof(Word);

constexpr std::size_t words_for_bits(std::size_t bits) noexcept {
    return (bits + word_bits - 1) / word_bits;
}

STABLE_LIST_DETAIL_INLINE Word bit_in_word(std::size_t index) noexcept {
    return Word{1} << index % word_bits;
}

/// By sums of ever wider fields, as the processor's own instruction needs a compiler flag.
STABLE_LIST_DETAIL_INLINE std::size_t count_ones(Word word) noexcept {
    constexpr Word all = ~Word{0};
    word -= word >> 1U & all / 3;
    word = (word & all / 5) + (word >> 2U & all / 5);
    word = (word + (word >> 4U)) & all / 17;
    return word * (all / 255) >> (word_bits - 8);
}

/// The index of the lowest set bit. There must be one.
STABLE_LIST_DETAIL_INLINE std::size_t lowest_one(Word word) noexcept {
#if defined(__GNUC__) || defined(__clang__)
    return static_cast<std::size_t>(__builtin_ctzll(word));
#else
    return detail::count_ones(~word & (word - 1));
#endif
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_BITS_HPP
