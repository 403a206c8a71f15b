#ifndef STABLE_LIST_DETAIL_SLOTS_OCCUPANCY_HPP
#define STABLE_LIST_DETAIL_SLOTS_OCCUPANCY_HPP

#include "../support/bits.hpp"
#include "../support/memory.hpp"

#include <cstddef>

namespace stable_list::detail {

/// One bit a used slot, set while it is live, so that a walk by slot passes the dead ones a word at
/// a time. The rest of the last used word is clear, and later words are unwritten.
class Occupancy {
public:
    void bind(Word* words) noexcept { words_ = words; }

    void copy_from(const Occupancy& other, std::size_t used) noexcept {
        detail::copy_records(words_, other.words_, detail::words_for_bits(used));
    }
    void exchange(std::size_t used, Occupancy& other, std::size_t other_used) noexcept {
        detail::swap_records(words_, detail::words_for_bits(used), other.words_,
                             detail::words_for_bits(other_used));
    }
    void clear(std::size_t used) noexcept {
        for (std::size_t i = 0; i < detail::words_for_bits(used); ++i) {
            words_[i] = 0;
        }
    }

    /// For the first use of a slot.
    STABLE_LIST_DETAIL_INLINE void open(std::size_t slot) noexcept {
        if (STABLE_LIST_DETAIL_RARELY(slot % word_bits == 0)) {
            words_[slot / word_bits] = 0;
        }
    }
    STABLE_LIST_DETAIL_INLINE void flip(std::size_t slot) noexcept {
        words_[slot / word_bits] ^= detail::bit_in_word(slot);
    }
    [[nodiscard]] bool test(std::size_t slot) const noexcept {
        return (word_of(slot) & detail::bit_in_word(slot)) != 0;
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Word word_of(std::size_t slot) const noexcept {
        return words_[slot / word_bits];
    }

private:
    Word* words_ = nullptr;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_OCCUPANCY_HPP
