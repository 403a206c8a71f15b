// Containers, optionals, variants and tuples in a Writer and a Reader.
#include "support/testing.hpp"

#include "support/composites.hpp"
#include "support/counting_new.hpp"
#include "support/golden.hpp"
#include "support/snapshots.hpp"

#include <deque>
#include <forward_list>
#include <list>
#include <unordered_map>
#include <unordered_set>

namespace {
template <class Value, class... Codec>
Bytes written(const Value& value, Codec... codec) {
    Bytes bytes;
    Writer(bytes).write(value, codec...);
    return bytes;
}

template <class Value, class... Codec>
bool comes_back(const Value& value, Codec... codec) {
    const Bytes bytes = written(value, codec...);
    Reader in(bytes.data(), bytes.size());
    return in.read<Value>(codec...) == value && in && in.remaining() == 0;
}

template <class Value, class... Codec>
LoadResult reading(const Bytes& bytes, Codec... codec) {
    Reader in(bytes.data(), bytes.size());
    static_cast<void>(in.read<Value>(codec...));
    return in.result();
}

Bytes bytes_of(std::initializer_list<int> numbers) {
    Bytes bytes;
    for (const int number : numbers) {
        bytes.push_back(static_cast<std::byte>(number));
    }
    return bytes;
}
} // namespace

TEST_CASE("a tuple of references is written as a tuple of their values") {
    const int level = 3;
    std::string name = "crypt";
    std::vector<std::byte> bytes;
    stable_list::Writer(bytes).write(std::tie(level, name));
    stable_list::Reader in(bytes.data(), bytes.size());
    CHECK((in.read<std::tuple<int, std::string>>() == std::tuple(level, name)));
}

TEST_CASE("every standard container comes back, at any depth") {
    CHECK(comes_back(std::vector<bool>{true, false}));
    CHECK(comes_back(std::deque<std::list<std::forward_list<int>>>{{{1, 2, 3}, {}}, {}}));
    CHECK(comes_back(std::multimap<int, std::string>{{1, "b"}, {1, "a"}}));
    CHECK(comes_back(std::multiset<int>{1, 1}));
    CHECK(comes_back(std::unordered_map<std::string, std::unordered_set<int>>{{"a", {1, 2}}}));
    CHECK(comes_back(std::optional<std::optional<int>>(std::in_place)));
    CHECK(comes_back(std::variant<int, int>(std::in_place_index<1>, 5)));
    CHECK(comes_back(std::u16string(u"\u00e9\u4e16")));
    CHECK(comes_back(std::array<int, 0>{}));
    CHECK(comes_back(std::array<Bag, 2>{Bag("a", {}), Bag("b", {})}, BagCodec{}));
}

TEST_CASE("the bytes are as docs/snapshots.md says") {
    CHECK(written(std::vector<int>{1, -2}) == bytes_of({4, 2, 5}));
    CHECK(written(std::array<int, 2>{1, -2}) == bytes_of({4, 2, 5}));
    const int plain[2] = {1, -2};
    CHECK(written(plain) == bytes_of({4, 2, 5}));
    CHECK(written(std::pair(std::optional<int>(3), std::optional<int>())) == bytes_of({2, 6, 0}));
    CHECK(written(std::variant<bool, std::string>(std::string("a"))) == bytes_of({2, 2, 'a'}));
    CHECK(written(std::map<int, bool>{{3, true}}) == bytes_of({2, 6, 2}));
    CHECK(written(std::vector<std::monostate>(2)) == bytes_of({4, 0, 0}));
}

TEST_CASE("the golden file of composites opens whole, and is still what is saved") {
    const std::string file = golden_file("v1_composites.snapshot");
    StableList<Composite> list;
    REQUIRE(load_snapshot(list, file.data(), file.size(), BagCodec{}).message() == "");
    CHECK(identical(list, golden_composites()));
    const Bytes saved = save_snapshot(list, BagCodec{});
    CHECK(std::string(reinterpret_cast<const char*>(saved.data()), saved.size()) == file);
}

TEST_CASE("an unordered map of structs is saved in key order") {
    const std::map<int, Bag> sorted{{3, Bag("a", {})}, {20, Bag("b", {})}, {7, Bag("c", {})}};
    CHECK(written(std::unordered_map<int, Bag>(sorted.begin(), sorted.end()), BagCodec{}) ==
          written(sorted, BagCodec{}));
}

TEST_CASE("a char array ends at its first zero, or at its own end") {
    const struct {
        char full[3];
        char padded[6];
    } names{{'A', 'C', 'E'}, "ab\0cd"};
    CHECK(written(names.full) == written("ACE"));
    CHECK(written(names.padded) == written(std::string("ab")));
}

TEST_CASE("bad counts, indices and keys are refused, before any large allocation") {
    const HeapUse use = heap_use_of([] {
        CHECK(mentions(reading<std::vector<double>>(written(1'000'000'000)).message(), "a count"));
        Bytes lying = written(5000);
        lying.resize(5002, std::byte{1});
        CHECK_FALSE(reading<std::vector<std::array<double, 1000>>>(lying));
    });
    CHECK(use.bytes < 20'000);
    CHECK(mentions(reading<std::variant<int, bool>>(written(std::pair(2, 0))).message(),
                   "index is 2"));
    CHECK(mentions(reading<std::set<int>>(written(std::vector{1, 1})).message(), "repeats a key"));
    CHECK(mentions(
        reading<std::map<int, int>>(written(std::multimap<int, int>{{1, 2}, {1, 3}})).message(),
        "item 1 of a set or map repeats"));
    CHECK(mentions(reading<std::array<int, 3>>(written(std::vector{1, 2})).message(),
                   "an array of 2"));
    CHECK(mentions(reading<std::optional<int>>(written(2)).message(), "out of range"));
}

TEST_CASE("a tree that is too deep is refused, not a stack overflow") {
    const auto chain = [](int depth) {
        Bytes bytes;
        while (depth-- != 0) {
            Writer(bytes).write_each("", depth == 0 ? 0 : 1);
        }
        return bytes;
    };
    CHECK(reading<Bag>(chain(200), BagCodec{}));
    CHECK(reading<Bag>(chain(201), BagCodec{}).error() == LoadError::over_limit);
    CHECK(reading<Bag>(chain(1'000'000), BagCodec{}).error() == LoadError::over_limit);
}

TEST_CASE("a codec gets the types that it names, and not those that convert to them") {
    struct Id {
        Id(int value) : number(value) {}
        bool operator==(const Id& other) const { return number == other.number; }
        int number;
    };
    struct IdCodec {
        void write(Writer& out, const Id& id) const { out.write_each(id.number, 0); }
        Id read(Reader& in) const { return in.read<std::pair<int, int>>().first; }
    };
    CHECK(written(std::pair<int, Id>(1, 2), IdCodec{}) == bytes_of({2, 4, 0}));
    CHECK(comes_back(std::pair<int, Id>(1, 2), IdCodec{}));

    const StableList<std::optional<Id>> list(2, {std::nullopt, Id(5)});
    StableList<std::optional<Id>> loaded;
    CHECK(load(loaded, save_snapshot(list, IdCodec{}), IdCodec{}));
    CHECK(loaded == list);

    struct TwinCodec {
        void write(Writer& out, const std::pair<int, int>& twins) const { out.write(twins.first); }
        std::pair<int, int> read(Reader& in) const {
            const int both = in.read<int>();
            return {both, both};
        }
    };
    const std::vector<std::pair<int, int>> twins{{3, 3}};
    CHECK(written(twins, TwinCodec{}) == bytes_of({2, 6}));
    CHECK(comes_back(twins, TwinCodec{}));
    CHECK(comes_back(std::vector<Id>{7}, stable_list::RawCodec{}));
}

TEST_CASE("a list of composites needs no codec, and is not taken for another") {
    using Row = std::map<std::string, std::variant<int, std::optional<float>>>;
    const StableList<Row> list(1, {{{"a", 1}}});
    StableList<Row> loaded;
    CHECK(load(loaded, save_snapshot(list)));
    CHECK(identical(loaded, list));
    StableList<std::vector<int>> other;
    CHECK(mentions(load(other, save_snapshot(list)).message(), "<[(string,{int|float?})]>"));
}
