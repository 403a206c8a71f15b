#include "support/testing.hpp"

#include "support/snapshots.hpp"

#include <cmath>
#include <limits>

namespace {

enum class Team : std::int8_t { red = -1, blue = 100 };

template <class Value>
Bytes written(const Value& value) {
    Bytes bytes;
    Writer(bytes).write(value);
    return bytes;
}

/// Nothing if the read fails.
template <class Value>
std::optional<Value> read_as(const Bytes& bytes) {
    Reader in(bytes.data(), bytes.size());
    const auto value = in.read<Value>();
    CHECK(in.remaining() == 0);
    CHECK((in || value == Value{}));
    return in ? std::optional(value) : std::nullopt;
}

Bytes written(std::initializer_list<int> numbers) {
    Bytes bytes;
    for (const int number : numbers) {
        bytes.push_back(static_cast<std::byte>(number));
    }
    return bytes;
}

} // namespace

TEST_CASE_TEMPLATE("an integer is read as any type that it fits, and no other", Integer, bool,
                   std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t) {
    constexpr Integer least = (std::numeric_limits<Integer>::min)();
    constexpr Integer most = (std::numeric_limits<Integer>::max)();
    CHECK((read_as<Integer>(written(std::int64_t{least})) == least));
    CHECK((read_as<Integer>(written(std::uint64_t{most})) == most));
    CHECK((read_as<std::int64_t>(written(least)) == std::int64_t{least}));
    if constexpr (most != ~std::uint64_t{0}) {
        CHECK_FALSE(read_as<Integer>(written(std::uint64_t{most} + 1)));
    }
    if constexpr (!std::is_same_v<Integer, std::int64_t>) {
        CHECK_FALSE(read_as<Integer>(written(std::int64_t{least} - 1)));
    }
}

TEST_CASE("values have the bytes that docs/snapshots.md gives") {
    CHECK(written(63) == written({0x7E}));
    CHECK(written(-1) == written({0x03}));
    CHECK(written(300) == written({0xD8, 0x04}));
    CHECK(written('\xFF') == written(255));
    CHECK(written(Team::red) == written(-1));
    CHECK(written(1.0F) == written({0, 0, 0x80, 0x3F}));
    CHECK(written(-2.0) == written({0, 0, 0, 0, 0, 0, 0, 0xC0}));
    CHECK(written("hi") == written({4, 'h', 'i'}));
    CHECK(written(Handle<int>::from_parts(1, 2)) == written({2, 4}));
}

TEST_CASE("every other carried type comes back as it was") {
    const std::string text("a\0\xC3\xA9", 4);
    CHECK((read_as<std::string>(written(text)) == text));
    CHECK((read_as<std::string>(written("")) == std::string()));
    CHECK((read_as<char>(written('\xE9')) == '\xE9'));
    CHECK((read_as<Team>(written(Team::blue)) == Team::blue));
    CHECK(std::signbit(*read_as<float>(written(-0.0F))));
    CHECK(std::isnan(*read_as<double>(written(std::numeric_limits<double>::quiet_NaN()))));
    const auto handle = Handle<int>::from_parts(7, 300);
    CHECK((read_as<Handle<int>>(written(handle)) == handle));
    CHECK_FALSE(read_as<Handle<int, Tiny>>(written(handle)));
}

TEST_CASE("an integer that is cut short, too long or minus zero fails") {
    CHECK_FALSE(read_as<int>(written({0x82})));
    CHECK_FALSE(read_as<int>(written({0x01})));
    Bytes bytes(9, std::byte{0x80});
    bytes.push_back(std::byte{4});
    CHECK_FALSE(read_as<std::uint64_t>(bytes));
}

TEST_CASE("the first failure sticks, and later reads give zero") {
    const Bytes bytes = written({2, 2, 2});
    Reader in(bytes.data(), bytes.size());
    CHECK(in.read<float>() == 0);
    in.fail("something later");
    int raw = 5;
    in.read_bytes(&raw, sizeof raw);
    CHECK(raw == 0);
    CHECK(in.read<int>() == 0);
    CHECK(in.read<std::string>().empty());
    CHECK(in.result().error() == LoadError::truncated);
}

TEST_CASE("a count must fit the data that is left") {
    const Bytes bytes = written({4, 0, 0, 0, 0, 0});
    CHECK(Reader(bytes.data(), 5).read_count(2) == 2);
    CHECK(Reader(bytes.data(), 4).read_count(2) == 0);
    CHECK(Reader(bytes.data(), 3).read_count(0) == 2);
}

TEST_CASE("the checksum agrees with xxh64sum") {
    Bytes bytes;
    CHECK(stable_list::detail::checksum(bytes.data(), 0) == 0xEF46DB3751D8E999);
    for (int number = 0; number < 111; ++number) {
        bytes.push_back(static_cast<std::byte>(2 * number));
    }
    CHECK(stable_list::detail::checksum(bytes.data(), 32) == 0xDEDD9D4C86ED90C6);
    CHECK(stable_list::detail::checksum(bytes.data(), 111) == 0x004B91C687E88DB3);
}

TEST_CASE("a held Writer shows each write at once, and a codec may not append by another way") {
    struct Codec {
        Bytes* other_way;
        void write(Writer& out, const std::string& text) const {
            out.write(text);
            if (other_way != nullptr) {
                Writer(*other_way).write(1);
            }
        }
    };
    const StableList<std::string> list(3, {"a", std::string(5000, 'b'), "c"}); // past one block
    Bytes bytes;
    Writer out(bytes);
    out.write(1.0F);
    CHECK(bytes.size() == 4);
    save_snapshot(list, out, Codec{nullptr});
    const Bytes alone = save_snapshot(list, Codec{nullptr});
    CHECK(Bytes(bytes.begin() + 4, bytes.end()) == alone);
    CHECK_ASSERTS("another way", save_snapshot(list, out, Codec{&bytes}));
    CHECK_ASSERTS("own buffer", out.write_bytes(bytes.data(), 1));
    out.write(true);
    CHECK(bytes.size() == 4 + alone.size() + 1);
}

TEST_CASE("read_each reads what write_each wrote, in order") {
    Bytes bytes;
    Writer(bytes).write_each(7, std::string("troll"), Team::blue, StableList<int>(2, {1, 2}), 8);
    int first = 0;
    std::string name = "old";
    Team team = Team::red;
    StableList<int> loot(50);
    int last = 0;
    Reader in(bytes.data(), bytes.size());
    in.read_each(first, name, team, loot, last);
    CHECK((in && in.remaining() == 0));
    CHECK((first == 7 && name == "troll" && team == Team::blue && last == 8));
    CHECK((loot.size() == 2 && loot.back() == 2));
    CHECK(loot.capacity() == 50);
}

TEST_CASE("read_each leaves the argument that fails, and all later ones, as they were") {
    Bytes bytes;
    Writer(bytes).write_each(7, 300, std::string("troll"), StableList<int>(2, {1, 2}));
    int first = 0;
    std::uint8_t too_narrow = 5;
    std::string name = "old";
    StableList<int> loot(2, {9});
    Reader in(bytes.data(), bytes.size());
    in.read_each(first, too_narrow, name, loot);
    CHECK(mentions(in.result().message(), "300"));
    CHECK((first == 7 && too_narrow == 5 && name == "old"));
    CHECK((loot.size() == 1 && loot.front() == 9));
}
