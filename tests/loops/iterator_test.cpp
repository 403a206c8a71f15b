#include "support/testing.hpp"

#include <algorithm>

using Letters = StableList<char>;
static_assert(std::is_convertible_v<Letters::iterator, Letters::const_iterator>);
static_assert(!std::is_convertible_v<Letters::const_iterator, Letters::iterator>);
static_assert(!std::is_convertible_v<Letters::iterator, Letters::reverse_iterator>);
static_assert(!std::is_convertible_v<Letters::reverse_iterator, Letters::iterator>);

TEST_CASE_TEMPLATE("iterators work with the standard algorithms", Options, EVERY_KIND) {
    auto list = letters<Options>("abcd");
    std::reverse(list.begin(), list.end());
    CHECK(spelled(list) == "dcba");
    CHECK(std::find(list.cbegin(), list.cend(), 'b').handle() == named(list, 'b'));
    CHECK(*std::make_reverse_iterator(list.end()) == 'a');
    CHECK(list.begin() == list.cbegin());
    CHECK_FALSE(list.end().handle());

    auto it = list.begin();
    CHECK(*it++ == 'd');
    CHECK(*it-- == 'c');
    CHECK(it == list.begin());
}

TEST_CASE_TEMPLATE("reverse iterators have handles and bases", Options, EVERY_KIND) {
    auto list = letters<Options>("abc");
    using Reverse = typename decltype(list)::reverse_iterator;
    CHECK(list.rbegin().handle() == list.back_handle());
    CHECK(list.rbegin().base() == list.end());
    CHECK(list.crend().base() == list.cbegin());
    CHECK(*std::next(list.crbegin()).base() == 'c');
    CHECK(Reverse(list.end()) == list.rbegin());
    CHECK(Reverse(list.begin()) == list.rend());
    CHECK(*std::prev(list.rend()) == 'a');
}

TEST_CASE_TEMPLATE("items give each handle with its value", Options, EVERY_KIND) {
    auto list = letters<Options>("abc");
    for (auto [handle, value] : list.items()) {
        CHECK(list.get(handle) == &value);
        ++value;
    }
    CHECK(spelled(list) == "bcd");

    auto it = std::as_const(list).items().end();
    static_assert(std::is_same_v<decltype((*it).value), const char&>);
    CHECK((*--it).value == 'd');
    CHECK((*it--).value == 'd');
    CHECK((*it++).value == 'c');
    CHECK(++it == std::as_const(list).items().end());
}

TEST_CASE_TEMPLATE("an iterator sees the edits made around it", Options, EVERY_KIND) {
    auto list = letters<Options>("abcd");
    auto it = list.begin();
    const auto end = list.end();
    list.erase(named(list, 'b'));
    CHECK(*++it == 'c');
    list.insert_after(it.handle(), 'x');
    CHECK(*++it == 'x');
    list.move_to_front(it.handle());
    list.optimize();
    CHECK(*++it == 'a');
    list.push_back('z');
    CHECK(*std::prev(end) == 'z');
}

TEST_CASE_TEMPLATE("insert and erase take iterators as std::list's do", Options, EVERY_KIND) {
    auto list = letters<Options>("bd");
    const char lvalue = 'a';
    CHECK(*list.insert(list.begin(), lvalue) == 'a');
    CHECK(*list.insert(list.end(), 'e') == 'e');
    CHECK(*list.emplace(list.find(named(list, 'd')), 'c') == 'c');
    CHECK(spelled(list) == "abcde");

    CHECK(*list.erase(list.begin()) == 'b');
    CHECK(list.erase(std::prev(list.end())) == list.end());
    CHECK(*list.erase(list.begin(), list.begin()) == 'b');
    CHECK(list.erase(std::next(list.begin()), list.end()) == list.end());
    CHECK(spelled(list) == "b");
}

TEST_CASE_TEMPLATE("splice moves elements within the list", Options, EVERY_KIND) {
    auto list = letters<Options>("abcde");
    const auto at = [&](char c) { return list.find(named(list, c)); };
    list.splice(list.begin(), list, at('c'));
    CHECK(spelled(list) == "cabde");
    list.splice(list.end(), list, at('c'), at('d'));
    CHECK(spelled(list) == "decab");
    list.splice(at('e'), list, at('a'), list.end());
    CHECK(spelled(list) == "dabec");

    list.splice(at('a'), list, at('a'));
    list.splice(at('b'), list, at('a'));
    list.splice(at('e'), list, at('d'), at('e'));
    list.splice(list.end(), list, at('b'), list.end());
    CHECK(spelled(list) == "dabec");

    auto other = letters<Options>("x");
    CHECK_THROWS_AS(list.splice(list.end(), other, other.begin()), std::invalid_argument);
    CHECK_ASSERTS("inside the range", list.splice(at('a'), list, at('d'), at('c')));
}

TEST_CASE("50,000 elements can be erased through begin()") {
    StableList<int> list(50'000);
    while (!list.full()) {
        list.push_back(static_cast<int>(list.size()));
    }
    int in_order = 0;
    while (!list.empty()) {
        in_order += *list.begin() == in_order ? 1 : 0;
        list.erase(list.begin());
    }
    CHECK(in_order == 50'000);
}

namespace {
struct LargeInline : Default {
    using Storage = stable_list::Inline<40'000>;
};
/// A number that takes a cache line, because walks prefetch by the bytes of the list.
struct Wide {
    int number;
    char spare[60];

    operator int() const { return number; }
};
} // namespace

TEST_CASE_TEMPLATE("a list long enough for prefetching walks the same every way", Options, Default,
                   LargeInline, Growing) {
    const auto on_the_heap = std::make_unique<StableList<Wide, Options>>(40'000U);
    auto& list = *on_the_heap;
    REQUIRE(list.capacity() > stable_list::detail::prefetch_plan<Wide>.from_length);
    while (list.available() != 0) {
        list.push_front({static_cast<int>(list.size()), {}});
    }
    list.optimize();
    list.remove_if([](int value) { return value % 100 == 7; });
    std::vector<int> expected;
    for (auto handle = list.front_handle(); handle; handle = list.next(handle)) {
        expected.push_back(list[handle]);
    }
    std::vector<int> forward;
    std::vector<int> backward;
    std::as_const(list).for_each([&](int value) { forward.push_back(value); });
    std::as_const(list).for_each_reverse([&](int value) { backward.push_back(value); });
    CHECK(expected.size() == 39'600);
    CHECK(forward == expected);
    CHECK(std::equal(backward.rbegin(), backward.rend(), expected.begin(), expected.end()));
    CHECK(std::equal(list.begin(), list.end(), expected.begin(), expected.end()));
    CHECK(std::equal(list.rbegin(), list.rend(), expected.rbegin(), expected.rend()));
}

TEST_CASE_TEMPLATE("walks that prefetch the objects of pointers pass nulls and holes", Options,
                   Default, Growing) {
    using Pointer = std::unique_ptr<Wide>;
    StableList<Pointer, Options> list(2 * stable_list::detail::prefetch_plan<Pointer>.from_length);
    std::vector<int> expected;
    for (int number = 0; list.available() != 0; ++number) {
        list.push_back(number % 5 == 0 ? nullptr : std::make_unique<Wide>(Wide{number, {}}));
        if (number % 5 != 0 && number % 100 != 7) {
            expected.push_back(number);
        }
    }
    list.push_back(list.take(list.back_handle()).value());
    list.optimize(); // the hole makes this rebuild the cache, which turns the prefetching on
    CHECK(list.remove_if([](const Pointer& wide) { return wide && *wide % 100 == 7; }) > 50);
    std::vector<int> seen;
    const auto note = [&](const Pointer& wide) {
        if (wide) {
            seen.push_back(*wide);
        }
    };
    list.for_each(note);
    CHECK(std::exchange(seen, {}) == expected);
    std::for_each(list.begin(), list.end(), note);
    CHECK(std::exchange(seen, {}) == expected);
    list.for_each_reverse(note);
    CHECK(std::equal(seen.rbegin(), seen.rend(), expected.begin(), expected.end()));
}

TEST_CASE_TEMPLATE("both of std::list's ways to erase backwards work", Options, EVERY_KIND) {
    for (unsigned doomed = 0; doomed < 32; ++doomed) {
        const auto dies = [&](char letter) { return (doomed >> (letter - 'a') & 1U) != 0; };
        auto expected = letters<Options>("abcde");
        auto in_place = expected;
        auto assigned = expected;
        expected.remove_if(dies);
        for (auto it = in_place.rbegin(); it != in_place.rend();) {
            dies(*it) ? void(in_place.erase(std::next(it).base())) : void(++it);
        }
        for (auto it = assigned.rbegin(); it != assigned.rend();) {
            dies(*it) ? it = std::make_reverse_iterator(assigned.erase(std::next(it).base()))
                      : ++it;
        }
        CHECK(spelled(in_place) == spelled(expected));
        CHECK(spelled(assigned) == spelled(expected));
    }
}

TEST_CASE_TEMPLATE("a reverse iterator falls back only when its own element goes", Options,
                   EVERY_KIND) {
    auto list = letters<Options>("abcd");
    const auto on_c = std::next(list.rbegin());
    const auto on_b = std::next(on_c);
    list.erase(named(list, 'd'));
    CHECK(*on_c == 'c');
    list.erase(named(list, 'b'));
    CHECK(*on_b == 'a');
    list.erase(named(list, 'c'));
    CHECK_ASSERTS("reverse iterator", *on_b);
}
