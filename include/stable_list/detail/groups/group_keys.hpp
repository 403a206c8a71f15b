#ifndef STABLE_LIST_DETAIL_GROUPS_GROUP_KEYS_HPP
#define STABLE_LIST_DETAIL_GROUPS_GROUP_KEYS_HPP

#include "../support/compiler.hpp"

#include <cstdint>
#include <type_traits>

// Turns the key of a group into the number of its chain.
//
// Invariant: a key gives the same number on every platform.

namespace stable_list::detail {

/// Turns an integer, an enum or a handle into a number. Different keys give different numbers.
template <class Key>
STABLE_LIST_DETAIL_INLINE std::uint64_t key_as_number(Key key) noexcept {
    if constexpr (std::is_class_v<Key>) {
        return key.bits();
    } else if constexpr (std::is_same_v<Key, char>) { // `char` is signed on some platforms only
        return static_cast<unsigned char>(key);
    } else {
        return static_cast<std::uint64_t>(key);
    }
}

/// The number that chooses a key's chain. For a handle, that is its index alone, which needs no
/// hash. Only one of the handles with the same index can be live.
template <class Key>
STABLE_LIST_DETAIL_INLINE std::uint64_t chain_number(Key key) noexcept {
    if constexpr (std::is_class_v<Key>) {
        return key.index();
    } else {
        return detail::key_as_number(key);
    }
}

/// The chain of a number that is too large to be a chain's own: its low bits, plus a hash of its
/// other bits. There are 2 to the power `bits` chains.
STABLE_LIST_DETAIL_INLINE std::uint64_t fold_to_chain(std::uint64_t number,
                                                      unsigned bits) noexcept {
    const std::uint64_t high = (number >> bits) * 0x9E3779B97F4A7C15;
    const std::uint64_t hash = (high ^ high >> 32U) * 0x9E3779B97F4A7C15 >> 32U;
    return (number + hash) & ((std::uint64_t{1} << bits) - 1);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_GROUPS_GROUP_KEYS_HPP
