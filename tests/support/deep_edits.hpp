#ifndef TESTS_SUPPORT_DEEP_EDITS_HPP
#define TESTS_SUPPORT_DEEP_EDITS_HPP

#include <cstddef>

/// A slot has room for the turns of this many nested walks. A deeper walk allocates for its own.
inline constexpr std::size_t shallow_walks = 16;

/// Counts the edits that the model test has made inside more than `shallow_walks` ordered walks.
struct DeepEdits {
    std::size_t moves = 0;
    std::size_t swaps = 0;
    std::size_t sorts = 0;
    std::size_t detaches = 0;
    std::size_t attaches = 0;
    std::size_t adds = 0;
    std::size_t growths = 0;
};
inline DeepEdits deep_edits;

#endif // TESTS_SUPPORT_DEEP_EDITS_HPP
