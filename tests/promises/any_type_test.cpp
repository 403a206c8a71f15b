// Promise 7: any T.
#include "support/testing.hpp"

#include <stable_list.hpp>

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

// Promise 7: operators that T's namespace overloads for everything, and packed members.

namespace script {
struct Value {
    int number;
    bool operator==(const Value& other) const { return number == other.number; }
    bool operator<(const Value& other) const { return number < other.number; }
};
template <class Any>
void operator&(Any&&) = delete;
template <class Left, class Right>
void operator,(Left&&, Right&&) = delete;
template <class Left, class Right>
void operator&&(Left&&, Right&&) = delete;
template <class Left, class Right>
void operator||(Left&&, Right&&) = delete;
} // namespace script

namespace {
#pragma pack(push, 1)
struct PackedTile {
    char kind;
    int z;
};
#pragma pack(pop)
} // namespace

TEST_CASE("a free &, comma, && or || beside T is never called") {
    using List = StableList<script::Value, Growing>;
    List a(4, {{3}, {1}, {1}});
    List b = a;
    a.insert(a.begin(), b.begin(), b.end());
    a.erase(a.insert(a.end(), 2, {2}), a.end());
    a.splice(a.end(), a, a.begin());
    a.sort_by_key(&script::Value::number);
    a.reposition(a.insert_sorted({2}));
    CHECK(a.unique() == 4);
    CHECK(a.remove({3}) == 1);
    b = std::move(a);
    a = b;
    swap(a, b);
    CHECK(a.rbegin()->number + a.ordered()[0].number + (*a.items().begin()).value.number == 4);

    const auto bytes = save_snapshot(a, stable_list::RawCodec{});
    CHECK(load_snapshot(b, bytes.data(), bytes.size(), stable_list::RawCodec{}));
    CHECK(identical(a, b));
    auto renamed = append_all(b, a);
    renamed = decltype(renamed)(renamed);
    CHECK(renamed.set(a, a.front_handle(), b.front_handle()));
    CHECK(renamed.prune(a) == 0);

    stable_list::Groups<List::handle_type, List::handle_type> groups;
    CHECK(groups.set(a, a.front_handle(), {}));
    CHECK(groups.move_before(a, a.back_handle(), a.front_handle()));
    groups = decltype(groups)(groups);
    int sum = 0;
    groups.for_each(a, {}, [&](script::Value& value) { sum += value.number; });
    for (const auto member : groups.members(a, {})) {
        sum += member.value.number;
    }
    CHECK(sum == 6);
}

TEST_CASE("a packed member may be a sort key, or be hashed") { // sharpest under UBSan
    StableList<PackedTile> tiles(4, {{'a', 3}, {'b', 1}, {'c', 2}});
    tiles.sort_by_key(&PackedTile::z);
    CHECK(tiles.front().kind == 'b');
    CHECK(state_hash(tiles, &PackedTile::z) ==
          state_hash(tiles, [](const PackedTile& tile) { return int{tile.z}; }));
}
