// Promise 7: any T.
#include "support/testing.hpp"

#include <atomic>
#include <memory>

namespace {
struct Immovable {
    int id;
    std::atomic<int> lock{0};
};

struct alignas(256) Aligned {
    int id;
};

struct Awkward {
    explicit Awkward(int number) : id(number) {}
    void operator&() const = delete;
    const int id;
};
} // namespace

TEST_CASE_TEMPLATE("move-only values can be added, reordered and taken", Options, EVERY_KIND) {
    StableList<std::unique_ptr<int>, Options> list(room);
    const auto one = list.push_back(std::make_unique<int>(1));
    list.emplace_back(new int(2));
    list.move_to_back(one);
    auto moved = std::move(list);
    CHECK(*moved.front() == 2);
    CHECK(**moved.take(one) == 1);
    CHECK(moved.size() == 1);
}

TEST_CASE_TEMPLATE("immovable values are built in place", Options, EVERY_KIND) {
    StableList<Immovable, Options> list(room);
    const auto one = list.emplace_back(1);
    list.push_back_with([](auto) { return Immovable{2}; });
    list.move_to_back(one);
    CHECK(list.front().id == 2);
    list.sort_by_key(&Immovable::id);
    CHECK(list.front().id == 1);
    list.sort([](const Immovable& a, const Immovable& b) { return a.id > b.id; });
    CHECK(list.front().id == 2);
    CHECK(list.erase(one));
}

TEST_CASE("reserve refuses to move immovable values, unless there are none") {
    StableList<Immovable> list(1);
    const auto one = list.emplace_back(1);
    CHECK(mentions(message_of<std::length_error>([&] { list.reserve(2); }), "cannot be moved"));
    CHECK(list.at(one).id == 1);
    list.clear();
    list.reserve(2);
    CHECK(list.capacity() == 2);
    CHECK(list.emplace_back(2) != one);
}

TEST_CASE_TEMPLATE("every address of an over-aligned type is aligned", Options, EVERY_KIND) {
    StableList<Aligned, Options> list(room);
    for (int id = 0; id < static_cast<int>(room); ++id) {
        REQUIRE(reinterpret_cast<std::uintptr_t>(list.get(list.emplace_back(id))) % 256 == 0);
    }
}

TEST_CASE_TEMPLATE("const members and a deleted & are no obstacle", Options, EVERY_KIND) {
    StableList<Awkward, Options> list(room);
    list.erase(list.emplace_back(1));
    const auto two = list.emplace_back(2);
    StableList<Awkward, Options> copy;
    copy = list;
    CHECK(copy.begin()->id == 2);
    CHECK(copy.handle_of(copy.front()) == two);
}

TEST_CASE("emplace prefers parentheses to braces") {
    StableList<std::vector<int>> list(2);
    CHECK(list[list.emplace_back(2U, 7)] == std::vector<int>{7, 7});
    CHECK(list[list.emplace_back(1, 2, 3)] == std::vector<int>{1, 2, 3});
}

TEST_CASE_TEMPLATE("an element can be copied into its own list", Options, EVERY_KIND) {
    const std::string text(100, 'x');
    StableList<std::string, Options> list(room, {text});
    const auto copy = list.push_back(list.front());
    CHECK(list[copy] == text);
    CHECK(list.front() == text);
}
