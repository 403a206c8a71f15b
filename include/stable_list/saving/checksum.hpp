#ifndef STABLE_LIST_SAVING_CHECKSUM_HPP
#define STABLE_LIST_SAVING_CHECKSUM_HPP

#include "../detail/support/hashing.hpp"
#include "bytes.hpp"

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace stable_list::detail {

/// XXH64 with seed 0: several times as fast as a portable CRC, and other tools can compute it.
inline std::uint64_t checksum(const std::byte* data, std::size_t size) noexcept {
    using namespace xxh;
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
            hash = merged(hash, lane);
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
    return finished(hash);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_CHECKSUM_HPP
