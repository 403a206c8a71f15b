#include "support/testing.hpp"

#include <iomanip>
#include <sstream>

TEST_CASE("a handle prints as its slot and generation") {
    CHECK(to_string(Handle<int, Tiny>::from_parts(3, 7)) == "3:7");
    CHECK(to_string(Handle<int>::from_bits(~std::uint64_t{0})) == "4294967295:4294967295");
    std::ostringstream stream;
    stream << Handle<int>{} << std::hex << std::setw(7) << Handle<int>::from_parts(10, 11);
    CHECK(stream.str() == "null  10:11");
}
