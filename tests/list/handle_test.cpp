#include "support/testing.hpp"

#include <iomanip>
#include <sstream>
#include <unordered_set>

namespace {
struct Enemies : Default {
    using Tag = struct EnemyTag;
};
using Mixed = Widths<std::uint8_t, std::uint16_t>;
} // namespace

static_assert(sizeof(Handle<int>) == 8);
static_assert(sizeof(Handle<int, Widths<std::uint16_t, std::uint16_t>>) == 4);
static_assert(sizeof(Handle<int, Mixed>) == 4);
static_assert(sizeof(Handle<int, Tiny>) == 2);
static_assert(std::is_trivially_copyable_v<Handle<int>>);
static_assert(std::is_same_v<Handle<int>, Handle<int, Uncached>>);
static_assert(!std::is_convertible_v<Handle<int>, Handle<int, Enemies>>);
static_assert(!std::is_convertible_v<Handle<int>, Handle<long>>);
static_assert(!std::is_convertible_v<Handle<int>, bool>);

TEST_CASE("a handle is the index low and the generation high, and null is all zero") {
    constexpr auto handle = Handle<int>::from_parts(5, 9);
    CHECK(handle.bits() == 0x0000000900000005U);
    CHECK(handle.index() == 5);
    CHECK(handle.generation() == 9);
    CHECK(Handle<int>::from_bits(handle.bits()) == handle);
    CHECK(Handle<int, Mixed>::from_parts(0xAB, 0x1234).bits() == 0x1234ABU);
    CHECK(handle);
    CHECK_FALSE(Handle<int>{});
    CHECK(Handle<int>{}.bits() == 0);
}

TEST_CASE("handles compare and hash by index and generation") {
    const auto older = Handle<int>::from_parts(3, 1);
    const auto newer = Handle<int>::from_parts(3, 2);
    CHECK((older != newer && older < newer && older <= newer && newer > older && newer >= older));
    CHECK_FALSE((older == newer || older > newer || older >= newer || newer <= older));
    CHECK(std::unordered_set<Handle<int>>{older, newer, older}.size() == 2);
    CHECK(std::hash<Handle<int>>{}(older) != std::hash<Handle<int>>{}(newer));
}

TEST_CASE("of all bit patterns, only the live handles are accepted") {
    auto list = letters<Tiny>("abc");
    list.erase(list.front_handle());
    int accepted = 0;
    for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
        const auto handle = Handle<char, Tiny>::from_bits(static_cast<std::uint16_t>(bits));
        accepted += list.get(handle) != nullptr ? 1 : 0;
    }
    CHECK(accepted == 2);
}

TEST_CASE("junk in a handle's spare bits makes it stale") {
    const auto list = letters<Mixed>("a");
    CHECK_FALSE(
        list.contains(Handle<char, Mixed>::from_bits(list.front_handle().bits() | 1U << 30U)));
}

TEST_CASE("a type can hold handles to itself and a list of itself") {
    struct Node {
        Handle<Node> parent;
        StableList<Node> children;
    };
    Node root{{}, StableList<Node>(2)};
    const auto child = root.children.push_back({{}, StableList<Node>(3)});
    root.children[child].children.push_back({child, {}});

    const Node copy = root;
    CHECK(copy.children[child].children.front().parent == child);

    root.children = std::move(root.children[child].children);
    CHECK(root.children.capacity() == 3);
    CHECK(root.children.front().parent == child);
}

TEST_CASE("a handle prints as its slot and generation") {
    CHECK(to_string(Handle<int, Tiny>::from_parts(3, 7)) == "3:7");
    CHECK(to_string(Handle<int>::from_bits(~std::uint64_t{0})) == "4294967295:4294967295");
    std::ostringstream stream;
    stream << Handle<int>{} << std::hex << std::setw(7) << Handle<int>::from_parts(10, 11);
    CHECK(stream.str() == "null  10:11");
}
