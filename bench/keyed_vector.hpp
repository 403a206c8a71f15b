#ifndef BENCH_KEYED_VECTOR_HPP
#define BENCH_KEYED_VECTOR_HPP

#include "rivals.hpp"
#include "world.hpp"

#include <array>
#include <cstring>

/// A bare vector with the fastest stable sort we know for it. It reads each key once into an
/// array, sorts that by insertion for as long as it pays and else by radix, and moves each object
/// once.
template <class T>
struct KeyedVector : BareVector<T> {
    using BareVector<T>::values;

    explicit KeyedVector(std::size_t capacity)
        : BareVector<T>(capacity), rows(capacity), spare_rows(capacity), spare_values(capacity) {}

    void sort_by_y() {
        for (std::uint32_t position = 0; position < values.size(); ++position) {
            std::uint32_t bits = 0;
            std::memcpy(&bits, &values[position].y, sizeof bits);
            rows[position] = {bits >> 31U != 0 ? 0 - bits : bits | 1U << 31U, position};
        }
        if (!sort_by_insertion()) {
            values.size() < 4096 ? sort_by_radix<8>() : sort_by_radix<11>();
        }
        for (std::size_t position = 0; position < values.size(); ++position) {
            spare_values[position] = values[rows[position].position];
        }
        values.swap(spare_values);
    }

    struct Row {
        std::uint32_t key;
        std::uint32_t position;
    };

    bool sort_by_insertion() {
        std::size_t moves = 0;
        for (std::size_t i = 1; i < rows.size(); ++i) {
            const Row row = rows[i];
            std::size_t hole = i;
            for (; hole != 0 && row.key < rows[hole - 1].key; --hole) {
                rows[hole] = rows[hole - 1];
            }
            rows[hole] = row;
            if ((moves += i - hole) > 2 * i + 64) {
                return false;
            }
        }
        return true;
    }

    template <unsigned DigitBits>
    void sort_by_radix() {
        constexpr unsigned passes = (32 + DigitBits - 1) / DigitBits;
        constexpr std::uint32_t mask = (1U << DigitBits) - 1;
        std::array<std::array<std::uint32_t, mask + 1>, passes> places{};
        for (const Row row : rows) {
#pragma GCC unroll 4
            for (unsigned pass = 0; pass < passes; ++pass) {
                ++places[pass][row.key >> (DigitBits * pass) & mask];
            }
        }
        for (unsigned pass = 0; pass < passes; ++pass) {
            std::uint32_t start = 0;
            for (std::uint32_t& place : places[pass]) {
                const std::uint32_t count = std::exchange(place, start);
                start += count;
            }
            for (const Row row : rows) {
                spare_rows[places[pass][row.key >> (DigitBits * pass) & mask]++] = row;
            }
            rows.swap(spare_rows);
        }
    }

    std::vector<Row> rows;
    std::vector<Row> spare_rows;
    std::vector<T> spare_values;
};

#endif // BENCH_KEYED_VECTOR_HPP
