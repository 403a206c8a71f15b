// Promise 5: an error names the call, the cause and the cure, and changes nothing.
#include "support/testing.hpp"

#include <memory>

TEST_CASE("adding to a full list throws, names the call and changes nothing") {
    StableList<char> list(2, {'a', 'b'});
    const auto before = list;
    const auto a = list.front_handle();
    const auto refuses = [](const char* call, auto add) {
        return mentions(message_of<std::length_error>(add),
                        call + std::string(": the list is full"));
    };
    CHECK(list.full());
    CHECK(refuses("push_back", [&] { list.push_back('x'); }));
    CHECK(refuses("emplace_front", [&] { list.emplace_front('x'); }));
    CHECK(refuses("insert_after", [&] { list.insert_after(a, 'x'); }));
    CHECK(refuses("insert", [&] { list.insert(list.end(), 'x'); }));
    CHECK(refuses("push_back_with", [&] { list.push_back_with([](auto) { return 'x'; }); }));
    CHECK(refuses("StableList", [] { StableList<int>(1, {1, 2}); }));
    CHECK(identical(list, before));
}

TEST_CASE("a list with no capacity says how to get some") {
    StableList<int> list;
    const std::string message = message_of<std::length_error>([&] { list.push_back(1); });
    CHECK(mentions(message, "capacity 0"));
    CHECK(mentions(message, "Paged"));
    list.clear();
    list.optimize();
    CHECK(list.begin() == list.end());
    CHECK(list.validate());
}

TEST_CASE("a try on a full list gives null and leaves the argument") {
    StableList<std::unique_ptr<int>> list(1);
    CHECK(list.try_emplace_back());
    auto value = std::make_unique<int>(1);
    CHECK_FALSE(list.try_push_back(std::move(value)));
    CHECK_FALSE(list.try_emplace_back(std::move(value)));
    CHECK(value != nullptr);
}

TEST_CASE_TEMPLATE("more than max_size is refused", Options, EVERY_KIND) {
    using List = StableList<char, Options>;
    List list = letters<Options>("a");
    CHECK(mentions(message_of<std::length_error>([&] { list.reserve(List::max_size() + 1); }),
                   "reserve: the capacity asked for is above a list's max_size()"));
    CHECK_THROWS_AS(List(static_cast<std::size_t>(-1)), std::length_error);
    CHECK(spelled(list) == "a");
}

TEST_CASE_TEMPLATE("a stale anchor throws before the value is consumed", Options, EVERY_KIND) {
    StableList<std::string, Options> list(room, {"kept", "gone"});
    const auto gone = list.back_handle();
    list.erase(gone);
    const auto before = list;
    std::string value = "precious";
    CHECK(
        mentions(message_of<std::out_of_range>([&] { list.insert_before(gone, std::move(value)); }),
                 "insert_before: the handle is stale"));
    CHECK_THROWS_AS(list.emplace_after({}, std::move(value)), std::out_of_range);
    CHECK(mentions(message_of<std::out_of_range>([&] { return list.at(gone); }), "at: the handle"));
    CHECK(value == "precious");
    CHECK(identical(list, before));
}

TEST_CASE_TEMPLATE("broken preconditions reach the assert", Options, EVERY_KIND) {
    auto list = letters<Options>("a");
    auto other = letters<Options>("a");
    const auto gone = list.front_handle();
    auto it = list.begin();
    list.pop_back();
    CHECK_ASSERTS("is empty", list.front());
    CHECK_ASSERTS("is empty", std::as_const(list).back());
    CHECK_ASSERTS("is empty", list.pop_front());

    list.push_back('b'); // in the same slot
    CHECK_ASSERTS("stale handle", list[gone]);
    CHECK_ASSERTS("next or prev", list.next(gone));
    CHECK_ASSERTS("next or prev", list.prev(gone));
    CHECK_ASSERTS("was erased", *it);
    CHECK_ASSERTS("was erased", ++it);
    CHECK_ASSERTS("was erased", list.erase(it));
    CHECK_ASSERTS("at the end", *list.end());
    CHECK_ASSERTS("at the end", list.erase(list.end()));
    CHECK_ASSERTS("another list", list.erase(other.begin()));
    CHECK(spelled(list) == "b");
}

#ifdef STABLE_LIST_DETAIL_ASAN
extern "C" int __asan_address_is_poisoned(const volatile void* address);

TEST_CASE_TEMPLATE("AddressSanitizer sees free slots as poisoned", Options, EVERY_KIND) {
    StableList<double, Options> list(room, {1.0, 2.0});
    const double* const first = &list.front();
    const double* const second = &list.back();
    CHECK(__asan_address_is_poisoned(second + 1));
    list.pop_front();
    CHECK(__asan_address_is_poisoned(first));
    CHECK_FALSE(__asan_address_is_poisoned(second));
    list.clear();
    CHECK(__asan_address_is_poisoned(second));
}

TEST_CASE_TEMPLATE("a waiting element is poisoned only once it is destroyed", Options, EVERY_KIND) {
    StableList<double, Options> list(room, {0.0, 1.0, 2.0, 3.0, 4.0, 5.0});
    std::vector<const double*> addresses;
    for (const double& value : list) {
        addresses.push_back(&value);
    }
    const auto poisoned = [&] {
        std::string marks;
        for (const double* address : addresses) {
            marks += __asan_address_is_poisoned(address) ? 'x' : '.';
        }
        return marks;
    };
    list.for_each([&](double) {
        list.pop_front();
        list.pop_front();
        CHECK(poisoned() == ".x....");
        return Walk::stop;
    });
    list.remove_if([&](double value) {
        CHECK(poisoned() == "xx....");
        return value == 2.0;
    });
    {
        const auto guard = list.defer_destruction();
        list.erase(list.front_handle());
        list.pop_back();
        list.clear();
        CHECK(poisoned() == "xxx..x");
    }
    CHECK(poisoned() == "xxxxxx");
}
#endif

TEST_CASE_TEMPLATE("misuse that would read wild memory reaches the assert", Options, EVERY_KIND) {
    auto list = letters<Options>("abcdefgh");
    const auto other = list;
    CHECK_ASSERTS("another list", list.cbegin() == other.begin());
    CHECK_ASSERTS("another list", list.crend() != other.rend());
    const auto c = list.find(named(list, 'c'));
    CHECK_ASSERTS("last comes before", list.splice(list.begin(), list, std::next(c), c));
    CHECK_ASSERTS("last comes before", list.erase(std::next(c), c));
    CHECK(spelled(list) == "abcdefgh");

    const auto& view = list;
    CHECK_ASSERTS("const for_each", view.for_each([&](char) { list.pop_back(); }));
    CHECK_ASSERTS("const for_each", view.for_each([&](char) { list.push_back('x'); }));
    CHECK_ASSERTS("const for_each", view.for_each_reverse([&](char) { list.reverse(); }));
    CHECK_ASSERTS("const for_each", view.for_each([&](char) { list = other; }));
    CHECK_ASSERTS("const for_each", view.for_each([&](char) { list.clear(); }));
}
