#include "support/testing.hpp"

#include "support/differential.hpp"

TEST_CASE_TEMPLATE("random operations agree with a model built on std::list", Test,
                   Differential<Noisy, Default>, Differential<Plain, Tiny>,
                   Differential<Noisy, Wrapping<Widths<std::uint16_t, std::uint8_t, Uncached>>>,
                   Differential<Plain, Widths<std::uint8_t, std::uint32_t, Uncached>>,
                   Differential<Noisy, Widths<std::uint8_t, std::uint16_t, Inlined>>,
                   Differential<Noisy, Growing>) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        const std::vector<std::uint8_t> bytes = seeded_bytes(seed, 20'000);
        REQUIRE(Test::run({bytes.data(), bytes.size()}) == "");
    }
}
