#include "support/testing.hpp"

#include "support/fragile.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <random>
#include <tuple>

namespace {
template <class Key>
struct Keyed {
    [[nodiscard]] Key get() const { return key; }
    Key key;
};

/// A list of the keys in which slot order is unrelated to list order.
template <class Options, class Key>
StableList<Keyed<Key>, Options> scattered(const std::vector<Key>& keys) {
    StableList<Keyed<Key>, Options> list(keys.size());
    while (!list.full() && list.size() < keys.size()) {
        list.size() % 3 == 0 ? list.emplace_front() : list.emplace_back();
    }
    auto key = keys.begin();
    for (auto& element : list) {
        element.key = *key++;
    }
    return list;
}

/// The handles in the order that `std::stable_sort` gives.
template <class List, class Less>
std::vector<typename List::handle_type> stably_sorted(const List& list, Less less) {
    auto handles = handles_in(list);
    std::stable_sort(handles.begin(), handles.end(),
                     [&](auto a, auto b) { return less(list[a].key, list[b].key); });
    return handles;
}

std::vector<int> shaped(int shape, int count) {
    std::mt19937 random(static_cast<unsigned>(shape * 1000 + count));
    const auto below = [&](int limit) {
        return static_cast<int>(random() % static_cast<unsigned>(limit));
    };
    std::vector<int> keys;
    for (int i = 0; i < count; ++i) {
        const int choices[] = {
            i,                                            // sorted
            -i,                                           // reversed
            7,                                            // all equal
            static_cast<int>(random() >> 1U) - (1 << 30), // random
            below(4),                                     // few values
            i % 17,                                       // saw teeth
            std::min(i, count - i),                       // a peak
            i + below(6),                                 // each near its place
            below(40) == 0 ? below(count) / 4 : i / 4,    // a few strays, among ties
            i < count * 3 / 4 ? i / 4 : below(count) / 4, // a long unsorted tail
            (i + 1) % count,                              // the least comes last
            i + (below(30) == 0 ? below(140) - 70 : 0),  // strays about as far as insertion reaches
            i < count - 3 ? i + below(6) : below(count), // near their places, then newcomers
        };
        keys.push_back(choices[shape]);
    }
    return keys;
}
constexpr int shape_count = 13;

const auto by_key = [](const auto& a, const auto& b) { return a.key < b.key; };

/// `ranks` lists keys in ascending order, with equal keys side by side in one inner list.
template <class Key>
void expect_key_order(const std::vector<std::vector<Key>>& ranks) {
    for (const std::size_t count : {20U, 600U}) { // by comparison, then by radix
        std::mt19937 random(3);
        StableList<Keyed<int>> list(count); // of ranks; the keys lie beside it, by slot
        std::vector<Key> keys;
        while (!list.full()) {
            const std::size_t rank = random() % ranks.size();
            keys.push_back(ranks[rank][random() % ranks[rank].size()]);
            list.push_back({static_cast<int>(rank)});
        }
        auto expected = list;
        expected.sort(by_key);
        list.sort_by_key(
            [&](const auto& element) -> Key { return keys[list.handle_of(element).index()]; });
        CHECK(handles_in(list) == handles_in(expected));
    }
}
} // namespace

TEST_CASE_TEMPLATE("both sorts agree with std::stable_sort", Options, EVERY_KIND, Tiny) {
    for (const int count : {0, 1, 2, 3, 33, 64, 254, 1500}) {
        for (int shape = 0; shape < shape_count; ++shape) {
            if (static_cast<std::size_t>(count) > StableList<int, Options>::max_size()) {
                break;
            }
            CAPTURE(count);
            CAPTURE(shape);
            auto compared = scattered<Options>(shaped(shape, count));
            auto keyed = compared;
            const auto expected = stably_sorted(compared, std::less<>());
            compared.sort(by_key);
            keyed.sort_by_key(&Keyed<int>::key);
            REQUIRE(handles_in(compared) == expected);
            REQUIRE(handles_in(keyed) == expected);
            REQUIRE((compared.validate() && keyed.validate()));
        }
    }
}

TEST_CASE_TEMPLATE("equal keys never flicker, and a swap of two survives", Options, Default,
                   Uncached) {
    auto list = scattered<Options>(std::vector<int>(100, 1));
    list.swap_order(list.front_handle(), list.handle_at_slot(50));
    const auto order = handles_in(list);
    for (int frame = 0; frame < 4; ++frame) {
        frame % 2 == 0 ? list.sort(by_key) : list.sort_by_key(&Keyed<int>::get);
        CHECK(handles_in(list) == order);
    }
}

TEST_CASE_TEMPLATE("a sorted list takes n - 1 comparisons", Options, Default, Uncached) {
    auto list = scattered<Options>(shaped(0, 50'000));
    int comparisons = 0;
    list.sort([&](const auto& a, const auto& b) { return ++comparisons, a.key < b.key; });
    CHECK(comparisons == 49'999);
}

TEST_CASE("a nearly sorted list takes under 3n comparisons") {
    auto list = scattered<Default>(shaped(8, 10'000));
    int comparisons = 0;
    list.sort([&](const auto& a, const auto& b) { return ++comparisons, a.key < b.key; });
    CHECK(comparisons < 30'000);
}

TEST_CASE_TEMPLATE("-0 equals +0, and NaN goes last", Real, float, double, long double) {
    using Limits = std::numeric_limits<Real>;
    expect_key_order<Real>({{-Limits::infinity()},
                            {Limits::lowest()},
                            {-1},
                            {-Limits::denorm_min()},
                            {-Real{0}, Real{0}},
                            {Limits::denorm_min()},
                            {1},
                            {Limits::infinity()},
                            {Limits::quiet_NaN(), -Limits::quiet_NaN()}});
}

TEST_CASE("integers of any width, enums and tuples sort by value") {
    enum class Layer : signed char { below = -1, ground, sky };
    using Wide = std::numeric_limits<std::int64_t>;
    const float nan = std::numeric_limits<float>::quiet_NaN();
    expect_key_order<bool>({{false}, {true}});
    expect_key_order<std::int16_t>({{-32768}, {-1}, {0}, {256}, {32767}});
    expect_key_order<std::int64_t>({{Wide::min()}, {-1}, {0}, {Wide::max() / 2}, {Wide::max()}});
    expect_key_order<std::uint32_t>({{0}, {255}, {0x80000000}, {0xFFFFFFFF}});
    expect_key_order<std::pair<Layer, float>>({{{Layer::below, 9.F}},
                                               {{Layer::below, nan}},
                                               {{Layer::ground, -0.F}, {Layer::ground, 0.F}},
                                               {{Layer::sky, -5.F}}});
    expect_key_order<std::tuple<float, bool, int>>({{{1.F, false, 9}},
                                                    {{1.F, true, -1}},
                                                    {{1.F, true, 0}},
                                                    {{nan, false, 1}},
                                                    {{nan, true, 0}}});
}

TEST_CASE("a key may be a tuple of references, or a member behind a pointer") {
    StableList<std::unique_ptr<Keyed<int>>> list(300);
    for (const int key : shaped(3, 300)) {
        list.push_back(std::make_unique<Keyed<int>>(Keyed<int>{key}));
    }
    const auto less = [](const auto& a, const auto& b) { return a->key < b->key; };
    list.sort_by_key(&Keyed<int>::key);
    CHECK(std::is_sorted(list.begin(), list.end(), less));
    list.reverse();
    list.sort_by_key([](const auto& element) { return std::tie(element->key, element->key); });
    CHECK(std::is_sorted(list.begin(), list.end(), less));
}

TEST_CASE_TEMPLATE("a comparison or key that throws leaves the old order", Options, EVERY_KIND) {
    for (const int shape : {3, 8}) {
        at_every_throw_point([&](int length) {
            auto list = scattered<Options>(shaped(shape, room));
            const auto order = handles_in(list);
            const bool blew = Fuse::blows(length, [&] {
                if (length % 2 == 0) {
                    list.sort(
                        [](const auto& a, const auto& b) { return Fuse::burn(), a.key < b.key; });
                } else {
                    list.sort_by_key([](const auto& element) { return Fuse::burn(), element.key; });
                }
            });
            REQUIRE((!blew || handles_in(list) == order));
            REQUIRE(list.validate());
            list.sort(by_key);
            REQUIRE(list.validate());
            REQUIRE(std::is_sorted(list.begin(), list.end(), by_key));
            return blew;
        });
    }
}

TEST_CASE_TEMPLATE("an inconsistent comparison or key loses nothing", Options, Default, Uncached) {
    std::mt19937 random(5);
    auto list = scattered<Options>(shaped(0, 400));
    for (const unsigned odds : {1U, 2U, 3U, 50U, 200U}) {
        list.sort([&](const auto&, const auto&) { return random() % odds == 0; });
        REQUIRE(list.validate());
        list.sort_by_key([&](const auto&) { return random() % (std::size_t{odds} * odds); });
        REQUIRE(list.validate());
        CHECK(handles_in(list).size() == 400);
    }
}

TEST_CASE_TEMPLATE("a sort keeps iterators, and leaves the detached alone", Options, EVERY_KIND) {
    auto list = letters<Options>("dxbeac");
    const auto hidden = named(list, 'x');
    list.detach(hidden);
    auto it = list.begin();
    list.sort([&](char a, char b) { return list.at(hidden) == 'x' && a < b; });
    CHECK(spelled(list) == "abcde");
    CHECK(*++it == 'e');
    list.reverse();
    CHECK(spelled(list) == "edcba");
    CHECK(*++it == 'd');
    CHECK_FALSE(list.attached(hidden));
}

TEST_CASE_TEMPLATE("a sorted insert goes after its equals", Options, EVERY_KIND) {
    auto list = letters<Options>("123");
    const auto two = named(list, '2');
    const char lvalue = '0';
    CHECK(list.prev(list.insert_sorted('2')) == two);
    list.insert_sorted(lvalue);
    list.insert_sorted('4');
    CHECK(spelled(list) == "012234");
}

TEST_CASE_TEMPLATE("reposition moves only what is out of order", Options, EVERY_KIND) {
    auto list = letters<Options>("12223");
    const auto slot = [&](std::size_t index) { return list.handle_at_slot(index); };
    CHECK(list.reposition(slot(1)));
    CHECK(list.next(slot(0)) == slot(1));

    list[slot(0)] = '2'; // equal to its neighbour, so still in order
    list.reposition(slot(0));
    CHECK(list.front_handle() == slot(0));
    list[slot(0)] = '3';
    list.reposition(slot(0));
    CHECK(list.back_handle() == slot(0));
    list[slot(0)] = '2';
    list.reposition(slot(0));
    CHECK(list.prev(slot(0)) == slot(3));
    CHECK(spelled(list) == "22223");
}

TEST_CASE_TEMPLATE("a walk that repositions each element visits it once", Options, EVERY_KIND) {
    auto list = letters<Options>("acegi");
    std::string seen;
    list.for_each([&](auto handle, char& c) {
        seen += c;
        c = static_cast<char>(c + 5);
        list.reposition(handle);
    });
    CHECK(seen == "acegi");
    CHECK(spelled(list) == "fhjln");
}

TEST_CASE_TEMPLATE("sorting a range leaves the rest", Options, Default, Uncached, Growing) {
    for (const int length : {0, 1, 9, 70, 400, 900}) { // up to more than the cache's spare room
        for (int shape = 0; shape < 2 * shape_count; ++shape) {
            CAPTURE(length);
            CAPTURE(shape);
            auto list = scattered<Options>(shaped(shape / 2, 1000));
            list.optimize();
            if (shape % 2 == 0) { // a hole and an uncached slot inside the range
                list.move_after(list.handle_at_position(52), list.handle_at_position(55));
            }
            auto keyed = list;
            auto expected = handles_in(list);
            std::stable_sort(expected.begin() + 50, expected.begin() + 50 + length,
                             [&](auto a, auto b) { return by_key(list[a], list[b]); });
            list.sort(std::next(list.begin(), 50), std::next(list.begin(), 50 + length), by_key);
            keyed.sort_by_key(std::next(keyed.begin(), 50), std::next(keyed.begin(), 50 + length),
                              &Keyed<int>::key);
            REQUIRE((list.validate() && keyed.validate()));
            REQUIRE(handles_in(list) == expected);
            REQUIRE(handles_in(keyed) == expected);
        }
    }
}

TEST_CASE_TEMPLATE("a range sort that throws leaves the old order", Options, Default, Uncached) {
    for (const bool fresh : {false, true}) {
        at_every_throw_point([&](int length) {
            auto list = scattered<Options>(shaped(3, 400));
            list.optimize();
            if (!fresh) {
                list.pop_back();
            }
            const auto before = handles_in(list);
            const bool blew = Fuse::blows(length, [&] {
                list.sort(std::next(list.begin()), std::next(list.begin(), 8),
                          [](const auto& a, const auto& b) { return Fuse::burn(), a.key < b.key; });
            });
            CHECK(list.validate());
            CHECK((handles_in(list) == before) == blew);
            return blew;
        });
    }
}

TEST_CASE("a range to sort must run forwards, between attached elements") {
    auto list = lived_in();
    CHECK_ASSERTS("last comes before", list.sort(std::next(list.begin()), list.begin()));
    CHECK_THROWS_AS(list.sort(list.find(named(list, 'd')), list.end()), std::out_of_range);
}

TEST_CASE_TEMPLATE("keys wider than a link sort too, in long lists and ranges", Options, Default,
                   Tiny) {
    for (const std::size_t count : {200U, 20'000U}) {
        auto list = scattered<Options>(
            shaped(3, static_cast<int>(std::min(count, StableList<int, Options>::max_size()))));
        list.reserve(std::min(5 * count, list.max_size())); // room for wide digits, and scratch
        const auto wide = [](const Keyed<int>& element) {
            return std::tuple(element.key % 3, element.key % 1000 * 1e10, element.key % 2 == 0);
        };
        auto expected = list;
        expected.sort(std::next(expected.begin()), expected.end(),
                      [&](const auto& a, const auto& b) { return wide(a) < wide(b); });
        list.sort_by_key(std::next(list.begin()), list.end(), wide);
        CHECK((handles_in(list) == handles_in(expected) && list.validate()));
    }
}

TEST_CASE("a key of more than 64 bits is read only a few times when one element has moved") {
    StableList<int> list(1000);
    while (!list.full()) {
        list.push_back(static_cast<int>(list.size()));
    }
    list.move_to_front(list.handle_at_position(500));
    int reads = 0;
    list.sort_by_key([&](int value) {
        ++reads;
        return std::tuple(std::int64_t{value / 100}, std::int64_t{value / 10}, std::int64_t{value});
    });
    CHECK(std::is_sorted(list.begin(), list.end()));
    CHECK(reads < 3000);
}
