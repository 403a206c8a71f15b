#ifndef TESTS_SUPPORT_CHOICES_HPP
#define TESTS_SUPPORT_CHOICES_HPP

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

/// Reads bytes, from a seed or a fuzzer, as a series of decisions.
class Choices {
public:
    Choices(const std::uint8_t* data, std::size_t size) : next_(data), end_(data + size) {}

    [[nodiscard]] bool spent() const { return next_ == end_; }

    /// A number below `count`, which is 1 to 256. Always 0 once the bytes are spent.
    std::size_t below(std::size_t count) { return spent() ? 0 : *next_++ % count; }

    /// Never true once the bytes are spent.
    bool one_in(std::size_t count) { return below(count) == count - 1; }

private:
    const std::uint8_t* next_;
    const std::uint8_t* end_;
};

inline std::vector<std::uint8_t> seeded_bytes(unsigned seed, std::size_t count) {
    std::mt19937 random(seed);
    std::vector<std::uint8_t> bytes(count);
    for (std::uint8_t& choice : bytes) {
        choice = static_cast<std::uint8_t>(random());
    }
    return bytes;
}

#endif // TESTS_SUPPORT_CHOICES_HPP
