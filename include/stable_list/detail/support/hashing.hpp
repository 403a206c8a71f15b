#ifndef STABLE_LIST_DETAIL_SUPPORT_HASHING_HPP
#define STABLE_LIST_DETAIL_SUPPORT_HASHING_HPP

#include <cstdint>

// The steps of the hash function XXH64. The snapshot's checksum and `state_hash` both use them.
//
// Invariant: the results are the same on every platform. They must never change, because saved
// snapshots contain the checksum.

namespace stable_list::detail::xxh {

/// XXH64's word for 64 bits of input or of state.
using Lane = std::uint64_t;

// The five primes of XXH64.
inline constexpr Lane p1 = 0x9E3779B185EBCA87;
inline constexpr Lane p2 = 0xC2B2AE3D27D4EB4F;
inline constexpr Lane p3 = 0x165667B19E3779F9;
inline constexpr Lane p4 = 0x85EBCA77C2B2AE63;
inline constexpr Lane p5 = 0x27D4EB2F165667C5;

/// Rotates `word` to the left. `by` must be from 1 to 63.
constexpr Lane rotated(Lane word, unsigned by) noexcept {
    return word << by | word >> (64 - by);
}

/// Mixes `input` into `lane`. XXH64 calls this a round.
constexpr Lane stirred(Lane lane, Lane input) noexcept {
    return xxh::rotated(lane + input * p2, 31) * p1;
}

/// Mixes a finished lane into the hash.
constexpr Lane merged(Lane hash, Lane lane) noexcept {
    return (hash ^ xxh::stirred(0, lane)) * p1 + p4;
}

/// The last step, which spreads each bit over the whole hash. XXH64 calls this the avalanche.
constexpr Lane finished(Lane hash) noexcept {
    hash = (hash ^ hash >> 33U) * p2;
    hash = (hash ^ hash >> 29U) * p3;
    return hash ^ hash >> 32U;
}

} // namespace stable_list::detail::xxh

#endif // STABLE_LIST_DETAIL_SUPPORT_HASHING_HPP
