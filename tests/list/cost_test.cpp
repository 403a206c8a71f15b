// The costs that docs/reference.md states, where they can be counted. bench/costs.cpp has the rest.
#include "support/testing.hpp"

#include "support/probe.hpp"

#include <algorithm>
#include <random>

namespace {
template <class Options = Default>
StableList<int, Options> counting_to(int size, int spare = 0) {
    StableList<int, Options> list(static_cast<std::size_t>(size) + static_cast<std::size_t>(spare));
    for (int value = 0; value < size; ++value) {
        list.push_back(value);
    }
    return list;
}

struct CountingLess {
    int* count;
    bool operator()(int a, int b) const { return ++*count, a < b; }
};
} // namespace

TEST_CASE("a nearly sorted list takes under 3n comparisons, wherever its misfits stand") {
    constexpr int size = 20'000;
    for (const int first : {0, size / 2, size - size / 50}) {
        for (const int shift : {size, -size}) {
            auto list = counting_to(size);
            for (int& value : list) {
                value += value >= first && value < first + size / 50 ? shift : 0;
            }
            int comparisons = 0;
            list.sort(CountingLess{&comparisons});
            CHECK(comparisons < 3 * size);
            CHECK(std::is_sorted(list.begin(), list.end()));
        }
    }
}

TEST_CASE("sort_by_key reads no more keys an element on a list ten times as long") {
    const auto reads_each = [](int size, int changed_in_100) {
        auto list = counting_to(size);
        std::mt19937 random(1);
        for (int& value : list) {
            const auto other = static_cast<int>(random() >> 1U);
            value = static_cast<int>(random() % 100) < changed_in_100 ? other : value * 20'000;
        }
        double reads = 0;
        list.sort_by_key([&](int value) { return ++reads, value; });
        return reads / size;
    };
    for (const int changed_in_100 : {0, 1, 5, 100}) {
        CAPTURE(changed_in_100);
        CHECK(reads_each(100'000, changed_in_100) < 1.25 * reads_each(10'000, changed_in_100));
    }
}

TEST_CASE("sort_by_key reads each key about once, whatever the length and the key's width") {
    for (const int size : {2'000, 200'000}) {
        for (const unsigned one_in : {1U, 17U, 100U}) {
            CAPTURE(size);
            CAPTURE(one_in);
            auto narrow = counting_to(size);
            std::mt19937 random(1);
            for (int& value : narrow) {
                value =
                    random() % one_in == 0 ? static_cast<int>(random() % 200'000) % size : value;
            }
            auto wide = narrow;
            double reads = 0;
            narrow.sort_by_key([&](int value) { return ++reads, value; });
            wide.sort_by_key([&](int value) { return ++reads, std::pair(value / 64, value % 64); });
            CHECK(reads / 2 / size < (one_in == 1 ? 1.1 : 2.0));
            CHECK((std::is_sorted(narrow.begin(), narrow.end()) && identical(narrow, wide)));
        }
    }
}

TEST_CASE("near the front, a position leaves the far end of a run of push_fronts unread") {
    auto list = counting_to(10'000, 100);
    list.optimize();
    const auto oldest = list.push_front(0);
    while (!list.full()) {
        list.push_front(0);
    }
    const auto second = list.next(list.front_handle());
    auto& far_link = Probe::links(list)[oldest.index()];
    const auto intact = std::exchange(far_link, {0x7FFFFFFF, 0x7FFFFFFF}); // following it crashes
    CHECK(list.position_of(second) == 1);
    CHECK(list.precedes(second, list.back_handle()));
    CHECK(list.move_to_position(list.back_handle(), 0));
    far_link = intact;
    CHECK(list.validate());
}

TEST_CASE_TEMPLATE("a sorted insert and a reposition cost their distance", Options, Default,
                   Uncached, Growing) {
    auto list = counting_to<Options>(1000, 1);
    int comparisons = 0;
    const auto added = list.insert_sorted(990, CountingLess{&comparisons});
    CHECK(comparisons == 10);
    list[added] = 985;
    list.reposition(added, CountingLess{&(comparisons = 0)});
    CHECK(comparisons == 6);
}

TEST_CASE("a step passes at most one tombstone, and then asks the chain") {
    auto list = counting_to(10'000);
    list.remove_if([](int value) { return value > 0 && value <= 200; });
    REQUIRE(Probe::cache(list).ready());
    Probe::ledger(list).pool.entries[3] = 5000; // where a step that read on would land
    int second = 0;
    list.for_each([&](int value) { return (second = value) == 0 ? Walk::proceed : Walk::stop; });
    CHECK(second == 201);
    CHECK(*std::next(list.begin()) == 201);
}

TEST_CASE_TEMPLATE("a walk that inserts and stops leaves the far end unread", Options, Default,
                   Uncached) {
    auto list = counting_to<Options>(1000, 1);
    auto& far_link = Probe::links(list)[500];
    const auto intact = std::exchange(far_link, {0x7FFFFFFF, 0x7FFFFFFF}); // following it crashes
    list.for_each([&](auto self, int) {
        list.insert_after(self, -1);
        return Walk::stop;
    });
    far_link = intact;
    CHECK(*std::next(list.begin()) == -1);
    CHECK(list.validate());
}

TEST_CASE("copying, growing and reversing leave no rebuild to the next walk") {
    auto list = counting_to<Growing>(100);
    auto fixed = counting_to(100);
    const auto is_cached = [](auto& subject) {
        const auto slot = subject.back_handle().index();
        const auto view = Probe::cache(subject).view();
        return view.cached(slot) && view.entries[view.places[slot]] == slot;
    };
    auto copy = fixed;
    CHECK(is_cached(copy));
    copy.pop_back();
    fixed = copy;
    CHECK(is_cached(fixed));
    fixed.reserve(200);
    CHECK(is_cached(fixed));
    fixed.reverse();
    CHECK(is_cached(fixed));
    list.push_back(100);
    CHECK(is_cached(list));
}
