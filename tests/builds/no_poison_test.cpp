// Built with STABLE_LIST_NO_POISON, under AddressSanitizer.
#include "support/testing.hpp"

#include <sanitizer/asan_interface.h>

TEST_CASE_TEMPLATE("no slot is poisoned, so a copy may go as bytes", Options, EVERY_KIND) {
    StableList<double, Options> list(room, {1.0, 2.0});
    const double* const first = &list.front();
    list.pop_front();
    CHECK_FALSE(__asan_address_is_poisoned(first));
    const auto copy = list;
    CHECK(*(&copy.front() - 1) == 1.0); // the erased one's bytes came along
}
