#ifndef STABLE_LIST_DETAIL_SLOTS_OWED_BITS_HPP
#define STABLE_LIST_DETAIL_SLOTS_OWED_BITS_HPP

#include "marks.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

// Where a walk keeps its *owed bits*, one for each slot that it has yet to visit. The 16 outermost
// walks each have a bit in every slot's note. A deeper walk allocates a bitmap of its own.
//
// Invariant: a slot beyond the end of a walk's own bitmap is newer than the walk, and is not owed.

namespace stable_list::detail {

template <class Index>
class OwedBits {
public:
    OwedBits(const Mark<Index>& walk, SlotNote* notes) noexcept : walk_(walk), notes_(notes) {}

    /// Gives the walk room for the bits of `used` slots. The caller must then set or clear each.
    static void acquire(Mark<Index>& walk, std::size_t used) {
        if (walk.depth > 8 * sizeof(Turn::owed)) {
            walk.own_owed_words = detail::words_for_bits(used);
            walk.own_owed_bits = std::allocator<Word>().allocate(walk.own_owed_words);
            std::uninitialized_fill_n(walk.own_owed_bits, walk.own_owed_words, Word{0});
            walk.has_own_owed_bits = true;
        }
        walk.goes_by_owed_bits = true;
    }
    static void release(const Mark<Index>& walk) noexcept {
        if (walk.has_own_owed_bits) {
            std::allocator<Word>().deallocate(walk.own_owed_bits, walk.own_owed_words);
        }
    }

    [[nodiscard]] bool has(std::size_t slot) const noexcept {
        if (!walk_.has_own_owed_bits) {
            return (notes_[slot].turn.owed & bit_in_note()) != 0;
        }
        return slot / word_bits < walk_.own_owed_words &&
               (walk_.own_owed_bits[slot / word_bits] >> slot % word_bits & 1U) != 0;
    }
    void set(std::size_t slot, bool is_owed) const noexcept {
        if (has(slot) == is_owed) {
            return;
        }
        if (walk_.has_own_owed_bits) {
            walk_.own_owed_bits[slot / word_bits] ^= Word{1} << slot % word_bits;
        } else {
            notes_[slot].turn.owed ^= bit_in_note();
        }
    }

private:
    [[nodiscard]] std::uint16_t bit_in_note() const noexcept {
        return static_cast<std::uint16_t>(1U << (walk_.depth - 1U));
    }

    const Mark<Index>& walk_;
    SlotNote* notes_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_OWED_BITS_HPP
