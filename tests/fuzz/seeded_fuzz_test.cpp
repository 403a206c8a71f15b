// Quick, repeatable runs of what scripts/fuzz runs at length.
#include "support/testing.hpp"

#include "fuzz/checks.hpp"
#include "support/choices.hpp"
#include "support/deep_edits.hpp"
#include "support/golden.hpp"
#include "support/trees.hpp"

#include <cstring>

TEST_CASE("random operations agree with a model built on std::list, also in deeply nested walks") {
    deep_edits = {};
    for (unsigned seed = 0; seed < 256; ++seed) {
        CAPTURE(seed);
        std::vector<std::uint8_t> bytes = seeded_bytes(seed, 20'000);
        bytes[0] = static_cast<std::uint8_t>(seed); // each kind of list in turn
        REQUIRE(check_operations(bytes.data(), bytes.size()) == "");
    }
    CHECK(deep_edits.moves >= 100);
    CHECK(deep_edits.swaps >= 100);
    CHECK(deep_edits.sorts >= 100);
    CHECK(deep_edits.detaches >= 100);
    CHECK(deep_edits.attaches >= 100);
    CHECK(deep_edits.adds >= 100);
    CHECK(deep_edits.growths >= 1);
}

TEST_CASE("a damaged snapshot with a correct checksum is refused, or loads as a valid list") {
    std::mt19937 random(1);
    for (const std::string name : {"letters", "units", "nested", "raw", "plain", "composites",
                                   "groups", "value", "fields", "registry", "fields_world"}) {
        const std::string file = golden_file("v1_" + name + ".snapshot");
        for (int round = 0; round < 200; ++round) {
            CAPTURE(name);
            CAPTURE(round);
            std::vector<std::uint8_t> bytes(file.begin(), file.end());
            for (int damage = 0; damage <= round % 2; ++damage) {
                const auto value = static_cast<std::uint8_t>(random() % (round % 3 == 0 ? 256 : 8));
                bytes[random() % bytes.size()] = value;
            }
            REQUIRE(check_loading(bytes.data(), bytes.size()) == "");
        }
    }
}

TEST_CASE("a damaged tree is refused, or loads as a tree") {
    const std::vector<std::byte> file = save_snapshot(list_of_trees(), TreeCodec{});
    for (std::size_t at = 0; at < file.size(); ++at) {
        std::vector<std::uint8_t> bytes(file.size());
        std::memcpy(bytes.data(), file.data(), file.size());
        bytes[at] ^= 2U;
        REQUIRE(check_loading(bytes.data(), bytes.size()) == "");
    }
}

TEST_CASE("restore accepts exactly the random layouts that are possible") {
    for (unsigned seed = 0; seed < 500; ++seed) {
        CAPTURE(seed);
        const std::vector<std::uint8_t> bytes = seeded_bytes(seed, 100);
        REQUIRE(check_loading(bytes.data(), bytes.size()) == "");
    }
}
