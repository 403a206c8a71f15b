#include "support/testing.hpp"

#include "support/fragile.hpp"

#include <stable_list/append.hpp>

#include <memory>

TEST_CASE_TEMPLATE("append_all copies to the back, and maps old handles to new", Options,
                   EVERY_KIND) {
    auto world = letters<Options>("xy");
    const auto scene = lived_in<Tiny>();
    const auto renamed = append_all(world, scene);
    CHECK(spelled(world) == "xyeb");
    CHECK(renamed.size() == 3);
    for (const char letter : {'e', 'b', 'd'}) {
        CHECK(*renamed.get(named(scene, letter)) == named(world, letter));
    }
    CHECK(world.contains(named(world, 'd')));

    append_all(world, world);
    CHECK(spelled(world) == "xyebxyeb");
}

TEST_CASE("append_all empties an rvalue, and calls the fixup when every element is there") {
    struct Node {
        std::unique_ptr<int> value;
        Handle<Node> other;
    };
    StableList<Node> scene(2);
    const auto first = scene.push_back({std::make_unique<int>(1), {}});
    scene[first].other = scene.push_back({std::make_unique<int>(2), first});
    StableList<Node> world(3);
    world.emplace_back();

    append_all(world, std::move(scene),
               [](Node& node, const auto& renamed) { node.other = *renamed.get(node.other); });
    CHECK(scene.available() == 2);
    CHECK(*world[world.back().other].value == 1);
    CHECK(world[world.back().other].other == world.back_handle());
}

TEST_CASE("a fixup may erase elements that it has yet to see") {
    auto world = letters("x");
    std::string seen;
    append_all(world, letters("abc"), [&](char letter, const auto& /*renamed*/) {
        seen += letter;
        world.erase(named(world, 'b'));
    });
    CHECK(seen == "ac");
}

TEST_CASE("append_all adds nothing unless everything fits") {
    StableList<char> world(3, {'x'});
    auto scene = lived_in();
    CHECK(mentions(message_of<std::length_error>([&] { append_all(world, std::move(scene)); }),
                   "append_all"));
    CHECK(identical(world, StableList<char>(3, {'x'})));
    CHECK(identical(scene, lived_in()));

    StableList<char, Growing> growing;
    append_all(growing, letters(std::string(room, 'a')));
    CHECK(growing.size() == room);
}

TEST_CASE("append_all adds nothing, and takes nothing, if a copy throws") {
    at_every_throw_point([](int length) {
        StableList<Fragile> world(8, {9});
        StableList<Fragile> scene(4, {1, 2, 3});
        const bool blew = Fuse::blows(length, [&] { append_all(world, std::move(scene)); });
        CHECK(world.size() == (blew ? 1 : 4));
        CHECK(scene.size() == (blew ? 3 : 0));
        return blew;
    });
}
