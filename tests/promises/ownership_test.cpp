// Lists that own lists, and arguments that are elements. These are sharpest under AddressSanitizer.
#include "support/testing.hpp"

#include "support/asserting.hpp"

#include <stable_list/handle_map.hpp>

#include <memory>

using stable_list::HandleMap;

namespace {
std::string long_text(char letter) {
    return std::string(40, letter);
}

template <class Options>
struct Node {
    explicit Node(char letter, std::size_t capacity = 4)
        : name(long_text(letter)), children(capacity) {}
    std::string name;
    StableList<Node, Options> children;
};

template <class Options>
struct Owning {
    std::unique_ptr<StableList<Owning, Options>> inside;
};

struct Label {
    Label(std::string words) : text(std::move(words)) {}
    const std::string text;
};

Handle<int> key(std::uint32_t index, std::uint32_t generation) {
    return Handle<int>::from_parts(index, generation);
}
} // namespace

TEST_CASE_TEMPLATE("destroying a list ends its walks, the outer ones too", Options, EVERY_KIND) {
    auto list = std::make_unique<StableList<char, Options>>(letters<Options>("abc"));
    std::string seen;
    list->for_each([&](char outer) {
        seen += outer;
        list->for_each_reverse([&](char inner) {
            seen += inner;
            list->remove_if([&](char judged) {
                seen += judged;
                list.reset();
                return true;
            });
        });
    });
    CHECK(seen == "aca");
}

TEST_CASE_TEMPLATE("a list can be assigned from one inside its own element", Options, Default,
                   Uncached, Growing) {
    for (const bool moves : {false, true}) {
        for (const std::size_t inner_capacity : {4U, 8U}) {
            Node<Options> root('r');
            auto& group = root.children[root.children.emplace_back('g', inner_capacity)].children;
            const auto leaf = group.emplace_back('l');
            group[leaf].children.emplace_back('m');
            moves ? root.children = std::move(group) : root.children = group;
            CHECK(root.children.capacity() == inner_capacity);
            CHECK(root.children.at(leaf).name == long_text('l'));

            root.children = root.children.front().children;
            CHECK(root.children.front().name == long_text('m'));
        }
    }
}

TEST_CASE_TEMPLATE("a list can be moved from one that an element owns further away", Options,
                   Default, Inlined) {
    using List = StableList<Owning<Options>, Options>;
    List root(1);
    auto& inside = *(root[root.emplace_back()].inside = std::make_unique<List>(2));
    inside.emplace_back();
    inside.emplace_back();
    root = std::move(inside);
    CHECK(root.size() == 2);
}

TEST_CASE("a map can be assigned from one inside its own value") {
    struct Table {
        HandleMap<Handle<int>, Table> rows{2};
    };
    for (const bool moves : {false, true}) {
        Table outer;
        put(outer.rows, key(0, 1), Table{});
        auto& inner = outer.rows.get(key(0, 1))->rows;
        put(inner, key(1, 5), Table{});
        moves ? outer.rows = std::move(inner) : outer.rows = inner;
        CHECK(outer.rows.size() == 1);
        CHECK(outer.rows.contains(key(1, 5)));
        const Table unrelated;
        outer.rows = unrelated.rows; // from outside, the same call takes no copy first
        CHECK(outer.rows.empty());
    }
}

TEST_CASE("every add may be given an element, also when that makes the list grow") {
    StableList<std::string, Growing> list(1, {long_text('a')});
    for (int round = 0; round < 12; ++round) {
        list.push_back(list.front());
        list.push_front(list.back());
        list.insert_after(list.front_handle(), list.front());
        list.insert_before(list.back_handle(), list.back());
        list.insert(list.begin(), list.back());
        list.insert_sorted(list.front());
        CHECK(list.try_push_back(list.back()));
    }
    CHECK(list.remove_if([](const std::string& text) { return text == long_text('a'); }) == 85);
}

TEST_CASE_TEMPLATE("a map's entry may be replaced by itself", Value, Label, std::string) {
    for (const std::size_t capacity : {1U, 2U}) { // full, and not
        HandleMap<Handle<int>, Value> map(capacity);
        put(map, key(0, 1), long_text('x'));
        CHECK(put(map, key(0, 2), *map.get(key(0, 1))));
        CHECK(put(map, key(0, 3), std::move(*map.get(key(0, 2)))));
        CHECK(Label(*map.get(key(0, 3))).text == long_text('x'));
        CHECK(map.size() == 1);
    }
}

TEST_CASE("a map's entry may be replaced by a part of itself") {
    HandleMap<Handle<int>, Label> map(1);
    put(map, key(0, 1), long_text('x'));
    put(map, key(0, 2), map.get(key(0, 1))->text);
    CHECK(map.get(key(0, 2))->text == long_text('x'));
}

TEST_CASE("swapping, moving and assigning Inline lists needs no stack to match") {
    struct Huge : Default {
        using Storage = stable_list::Inline<65536>;
    };
    struct Entity {
        char bytes[256];
    };
    const auto a = std::make_unique<StableList<Entity, Huge>>(); // twice a usual stack
    const auto b = std::make_unique<StableList<Entity, Huge>>();
    const auto kept = a->push_back({"kept"});
    swap(*a, *b);
    CHECK(a->empty());
    *a = *b;
    *b = std::move(*a);
    CHECK(b->at(kept).bytes[0] == 'k');
}

TEST_CASE_TEMPLATE("a source that dies while it is copied gives a message", Options,
                   EVERY_STORAGE) {
    using List = StableList<std::shared_ptr<void>, Options>;
    List shown(room);
    auto* const submenu = new List(room, {nullptr, nullptr});
    shown.emplace_back(submenu);
    expect_assert("list = List(source)", [&] { shown = *submenu; });
    const auto expect_assign_to_stop = [&](auto first, auto last) {
        expect_assert("list = List(source)", [&] { shown.assign(first, last); });
    };
    expect_assign_to_stop(submenu->begin(), submenu->end());
    expect_assign_to_stop(submenu->crbegin(), submenu->crend());
    expect_assign_to_stop(std::make_reverse_iterator(submenu->end()),
                          std::make_reverse_iterator(submenu->begin()));
    expect_assign_to_stop(std::make_move_iterator(submenu->rbegin()),
                          std::make_move_iterator(submenu->rend()));
    shown = List(*submenu);
    CHECK(shown.size() == 2);
}

TEST_CASE("so does a map's, and an element that destroys its own list") {
    using Map = stable_list::HandleMap<Handle<int>, std::shared_ptr<void>>;
    Map map(1);
    auto* const inner = new Map(1);
    put(map, Handle<int>::from_parts(0, 1), std::shared_ptr<void>(inner));
    expect_assert("the source was destroyed", [&] { map = *inner; });

    expect_assert("destroyed the list", [] {
        auto* const list = new StableList<std::shared_ptr<void>>(1);
        list->erase(list->emplace_back(list));
    });
}
