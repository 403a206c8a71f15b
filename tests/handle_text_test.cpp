#include "support/testing.hpp"

#include <iomanip>
#include <sstream>

namespace game {
struct Ship;
template <class Tag, class Index, class Generation>
std::string to_string(stable_list::BasicHandle<Ship, Tag, Index, Generation> /*handle*/) {
    return "a ship";
}
std::ostream& operator<<(std::ostream& stream, const Handle<Ship>& handle) {
    return stream << to_string(handle);
}

struct Rock;
struct RockId {
    RockId(Handle<Rock> /*handle*/) {}
};
std::string to_string(RockId /*id*/) {
    return "a rock";
}
} // namespace game

TEST_CASE("a handle prints as its slot and generation") {
    CHECK(to_string(Handle<int, Tiny>::from_parts(3, 7)) == "3:7");
    CHECK(to_string(Handle<int>::from_bits(~std::uint64_t{0})) == "4294967295:4294967295");
    std::ostringstream stream;
    stream << Handle<int>{} << std::hex << std::setw(7) << Handle<int>::from_parts(10, 11);
    CHECK(stream.str() == "null  10:11");
}

TEST_CASE("a program's own way to print handles still wins") {
    std::ostringstream stream;
    stream << Handle<game::Ship>{};
    CHECK(stream.str() == "a ship");
    CHECK(to_string(Handle<game::Rock>{}) == "a rock");
}
