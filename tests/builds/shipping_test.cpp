// The default assert, in the build that ships: this file is compiled with -O2 -DNDEBUG.
#include "support/testing.hpp"

#include "support/asserting.hpp"

#if !defined(NDEBUG) || !defined(TEST_DEFAULT_ASSERT)
#error "this tests a release build with the library's own assert"
#endif

TEST_CASE(
    "a release build stops at a stale handle, an empty list and an edit that is not allowed") {
    auto list = letters("abc");
    const auto gone = list.front_handle();
    list.erase(gone);
    list.push_back('d'); // in the same slot
    expect_assert("stale handle", [&] { list[gone] = 'x'; });
    expect_assert("empty", [] { StableList<int>(1).pop_front(); });
    expect_assert("empty", [] { StableList<int>().back() = 1; });
    expect_assert("at the end", [&] { *list.end() = 'x'; });
    expect_assert("reserve", [&] { list.for_each([&](char) { list.reserve(2 * room); }); });
    expect_assert("in use", [&] {
        const auto guard = list.defer_destruction();
        list = letters("x");
    });
    expect_assert("const for_each",
                  [&] { std::as_const(list).for_each([&](char) { list.pop_back(); }); });
    expect_assert("a comparison",
                  [&] { list.sort([&](char, char) { return list.detach(list.back_handle()); }); });
    CHECK(spelled(list) == "bcd");
}
