#ifndef STABLE_LIST_SAVING_CHECKSUM_HPP
#define STABLE_LIST_SAVING_CHECKSUM_HPP

#include "bytes.hpp"

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace stable_list::detail {

/// XXH64 with seed 0: several times as fast as a portable CRC, and other tools can compute it.
inline std::uint64_t checksum(const std::byte* data, std::size_t size) noexcept {
    using Lane = std::uint64_t;
    constexpr Lane p1 = 0x9E3779B185EBCA87;
    constexpr Lane p2 = 0xC2B2AE3D27D4EB4F;
    constexpr Lane p3 = 0x165667B19E3779F9;
    constexpr Lane p4 = 0x85EBCA77C2B2AE63;
    constexpr Lane p5 = 0x27D4EB2F165667C5;
    const auto rotated = [](Lane word, unsigned by) { return word << by | word >> (64 - by); };
    const auto stirred = [&](Lane lane, Lane input) { return rotated(lane + input * p2, 31) * p1; };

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
            hash = (hash ^ stirred(0, lane)) * p1 + p4;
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
    hash = (hash ^ hash >> 33U) * p2;
    hash = (hash ^ hash >> 29U) * p3;
    return hash ^ hash >> 32U;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_CHECKSUM_HPP
