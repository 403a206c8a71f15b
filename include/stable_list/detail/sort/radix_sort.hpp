#ifndef STABLE_LIST_DETAIL_SORT_RADIX_SORT_HPP
#define STABLE_LIST_DETAIL_SORT_RADIX_SORT_HPP

#include "../support/memory.hpp"
#include "sort_key.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>

namespace stable_list::detail {

/// A stable sort of slot indices by key, one byte at a time from the least significant.
template <class Index>
class RadixSort {
public:
    /// `scratch` has room for `count` indices.
    template <class KeyOf>
    static void sort(Index* order, Index* scratch, std::size_t count, const KeyOf& key_of) {
        RadixSort sorter(order, scratch, count);
        sorter.sort_by(key_of);
        if (sorter.sorted_ != order) {
            detail::copy_records(order, sorter.sorted_, count);
        }
    }

private:
    static constexpr std::size_t bucket_count = 256;

    RadixSort(Index* order, Index* scratch, std::size_t count) noexcept
        : sorted_(order), scratch_(scratch), count_(count) {}

    /// Sorts by a whole key: its last part first.
    template <std::size_t Part = 0, class KeyOf>
    void sort_by(const KeyOf& key_of) {
        using Key = std::decay_t<decltype(key_of(Index{}))>;
        if constexpr (is_scalar_key<Key>) {
            sort_by_bits<sizeof(Key)>(
                [&](Index slot) { return detail::ordered_bits(key_of(slot)); });
        } else if constexpr (Part < std::tuple_size_v<Key>) {
            sort_by<Part + 1>(key_of);
            sort_by([&](Index slot) { return std::get<Part>(key_of(slot)); });
        }
    }

    template <std::size_t Bytes, class BitsOf>
    void sort_by_bits(const BitsOf& bits_of) {
        std::uint32_t sizes[Bytes][bucket_count] = {};
        for (std::size_t i = 0; i < count_; ++i) {
            auto bits = bits_of(sorted_[i]);
            for (auto& sizes_by_byte : sizes) {
                ++sizes_by_byte[bits & 0xFFU];
                bits >>= 8U;
            }
        }
        for (unsigned byte = 0; byte < Bytes; ++byte) {
            distribute(sizes[byte], [&](Index slot) {
                return static_cast<unsigned char>(bits_of(slot) >> (8 * byte));
            });
        }
    }

    template <class BucketOf>
    void distribute(const std::uint32_t (&sizes)[bucket_count], const BucketOf& bucket_of) {
        if (sizes[bucket_of(sorted_[0])] == count_) {
            return; // every key has the same byte here
        }
        struct Bucket {
            std::uint32_t next;
            std::uint32_t end;
        } buckets[bucket_count];
        std::uint32_t start = 0;
        for (std::size_t i = 0; i < bucket_count; start += sizes[i++]) {
            buckets[i] = {start, start + sizes[i]};
        }
        for (std::size_t i = 0; i < count_; ++i) {
            const Index slot = sorted_[i];
            Bucket& bucket = buckets[bucket_of(slot)];
            if (bucket.next == bucket.end) {
                return; // a key changed since it was counted, and going on would lose a slot
            }
            scratch_[bucket.next++] = slot;
        }
        std::swap(sorted_, scratch_);
    }

    Index* sorted_;
    Index* scratch_;
    std::size_t count_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_RADIX_SORT_HPP
