// Promise 7: operators that T's namespace overloads for everything, and packed members.
#include "support/testing.hpp"

#include <stable_list.hpp>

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
