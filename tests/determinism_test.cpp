// Promise 3: the same calls give the same handles.
#include "support/testing.hpp"

namespace {
/// The next few handles, as "slot.generation".
template <class List>
std::string next_handles(List& list, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
        const auto handle = list.emplace_back();
        text += std::to_string(handle.index()) + "." + std::to_string(handle.generation()) + " ";
    }
    return text;
}
} // namespace

TEST_CASE_TEMPLATE("slots are used from 0, and the last freed comes first", Options, EVERY_KIND) {
    auto list = letters<Options>("");
    CHECK(next_handles(list, 5) == "0.1 1.1 2.1 3.1 4.1 ");
    for (const std::size_t slot : {3U, 0U, 2U}) {
        list.erase(list.handle_at_slot(slot));
    }
    CHECK(next_handles(list, 4) == "2.2 0.2 3.2 5.1 ");
}

TEST_CASE_TEMPLATE("bulk erases free front to back", Options, EVERY_KIND) {
    auto list = letters<Options>("abcd");
    list.move_to_front(named(list, 'c'));
    SUBCASE("remove_if") {
        CHECK(list.remove_if([](char c) { return c != 'd'; }) == 3);
    }
    SUBCASE("erase_if") {
        CHECK(erase_if(list, [](auto handle, char) { return handle.index() != 3; }) == 3);
    }
    SUBCASE("a range") {
        CHECK(*list.erase(list.begin(), std::prev(list.end())) == 'd');
    }
    CHECK(next_handles(list, 3) == "1.2 0.2 2.2 ");
}

TEST_CASE_TEMPLATE("clear starts again from the lowest slot", T, char, std::string) {
    StableList<T> list(room);
    next_handles(list, 3);
    list.move_to_front(list.handle_at_slot(1));
    list.erase(list.handle_at_slot(2));
    list.clear();
    CHECK(list.available() == room);
    CHECK(next_handles(list, 4) == "0.2 1.2 2.2 3.1 ");
}
