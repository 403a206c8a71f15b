// Hands libFuzzer's input to the check that FUZZ_CHECK names.
#include "checks.hpp"

#include <cstdio>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string failure = FUZZ_CHECK(data, size);
    if (!failure.empty()) {
        static_cast<void>(std::fprintf(stderr, "%s\n", failure.c_str()));
        std::abort();
    }
    return 0;
}
