// Promise 9: what a constructor may do with its own handle.
#include "support/mortals.hpp"

#include "support/asserting.hpp"

#include <stable_list/groups.hpp>
#include <stable_list/handle_map.hpp>

#include <stdexcept>

namespace own_handle {
namespace {

using Self = Handle<char>;

/// The list "ab", with both in team 0.
struct World {
    World() {
        teams.set(list, a, 0);
        teams.set(list, b, 0);
    }

    /// Adds an 'x', and runs `constructor` while that is being built.
    Self build(const std::function<void(Self)>& constructor) {
        return list.push_back_with([&](Self self) { return constructor(self), 'x'; });
    }
    /// Reads with the calls that drop stale members.
    std::string team(int key) {
        std::string names;
        static_cast<void>(teams.front(list, key));
        static_cast<void>(teams.back(list, key));
        teams.for_each(list, key, [&](char c) { names += c; });
        CHECK((teams.count(list, key) == names.size() && teams.validate()));
        return names;
    }

    StableList<char> list = letters("ab");
    Self a = list.front_handle();
    Self b = list.back_handle();
    stable_list::Groups<Self, int> teams;
    stable_list::HandleMap<Self, char> ranks;
};

} // namespace

TEST_CASE("a constructor's edits of a Groups take effect when the add returns") {
    const std::pair<const char*, bool (*)(World&, Self)> edits[] = {
        {"abx", [](World& w, Self self) { return w.teams.set(w.list, self, 0); }},
        {"abx", [](World& w, Self self) { return w.teams.move_to_back(w.list, self, 0); }},
        {"xab", [](World& w, Self self) { return w.teams.move_to_front(w.list, self, 0); }},
        {"axb", [](World& w, Self self) { return w.teams.move_after(w.list, self, w.a); }},
        {"axb", [](World& w, Self self) { return w.teams.move_before(w.list, self, w.b); }},
        {"abx",
         [](World& w, Self self) {
             return w.teams.move_to_front(w.list, self, 0) &&
                    w.teams.move_before(w.list, w.a, self) &&
                    w.teams.move_before(w.list, w.b, self);
         }},
        {"ab",
         [](World& w, Self self) {
             return w.teams.set(w.list, self, 0) && w.teams.remove(w.list, self);
         }},
    };
    for (const auto& edit : edits) {
        CAPTURE(&edit - edits);
        World world;
        world.build([&](Self self) {
            CHECK(edit.second(world, self));
            CHECK(world.team(0) == "ab");
            CHECK_FALSE(world.teams.key_of(world.list, self));
            CHECK(world.teams.prune(world.list) == 0);
        });
        CHECK(world.team(0) == edit.first);
    }
}

TEST_CASE("a constructor's entry in a HandleMap survives a prune") {
    World world;
    const Self built = world.build([&](Self self) {
        CHECK(world.ranks.set(world.list, self, '1'));
        CHECK(world.ranks.prune(world.list) == 0);
    });
    REQUIRE(world.ranks.contains(built));
    CHECK(*world.ranks.get(built) == '1');
}

TEST_CASE("an element that is built by another's constructor may edit the entries of both") {
    World world;
    world.build([&](Self parent) {
        world.build([&](Self child) {
            CHECK(world.teams.set(world.list, parent, 1));
            CHECK(world.teams.move_after(world.list, child, parent));
            CHECK(world.team(1) == "");
        });
        CHECK(world.team(1) == "x");
    });
    CHECK(world.team(1) == "xx");
}

TEST_CASE("a constructor under try_emplace_as may use the handle that it was promised") {
    struct Joiner {
        operator char() const { return joined = world.teams.set(world.list, self, 0), 'x'; }
        World& world;
        Self self;
        bool& joined;
    };
    World world;
    bool joined = false;
    const Self chosen = Self::from_parts(9, 4);
    CHECK(world.list.try_emplace_as(chosen, Joiner{world, chosen, joined}) == chosen);
    CHECK((joined && world.team(0) == "abx"));
}

TEST_CASE("only the new handle of a slot that is being built is accepted") {
    World world;
    world.list.erase(world.b);
    world.build([&](Self self) {
        REQUIRE(self.index() == world.b.index());
        for (const Self other : {world.b, Self::from_parts(self.index(), 3), Self()}) {
            CHECK_FALSE(world.teams.set(world.list, other, 1));
            CHECK_FALSE(world.ranks.set(world.list, other, '1'));
            CHECK_FALSE(world.list.detach(other));
        }
        CHECK(world.teams.prune(world.list) == 1);
    });
    CHECK(world.team(0) == "a");
}

TEST_CASE("the entries of a constructor that throws are stale") {
    World world;
    const auto join_and_throw = [&](Self self) {
        world.teams.set(world.list, self, 0);
        world.ranks.set(world.list, self, '1');
        throw std::runtime_error("failed");
    };
    CHECK_THROWS_AS(world.build(join_and_throw), std::runtime_error);
    const Self heir = world.list.push_back('y');
    CHECK_FALSE((world.teams.key_of(world.list, heir) || world.ranks.contains(heir)));
    CHECK((world.teams.prune(world.list) == 1 && world.ranks.prune(world.list) == 1));
    CHECK(world.team(0) == "ab");
}

TEST_CASE("look-ups, erase and take treat an element that is being built as stale") {
    World world;
    auto& list = world.list;
    world.build([&](Self self) {
        CHECK_FALSE((list.contains(self) || list.get(self) || list.attached(self)));
        CHECK_FALSE((list.position_of(self) || list.erase(self) || list.take(self)));
    });
    CHECK(spelled(list) == "abx");
}

TEST_CASE("the list's moves assert for an element that is being built, but not for a dying one") {
    using List = StableList<Mortal>;
    using Any = Handle<Mortal>;
    bool (*const calls[])(List&, Any) = {
        [](List& list, Any self) { return list.detach(self); },
        [](List& list, Any self) { return list.move_to_front(self); },
        [](List& list, Any self) { return list.move_to_back(self); },
        [](List& list, Any self) { return list.move_to_position(self, 1); },
        [](List& list, Any self) { return list.move_before(self, list.front_handle()); },
        [](List& list, Any self) { return list.move_after(self, list.front_handle()); },
        [](List& list, Any self) { return list.move_before(list.front_handle(), self); },
        [](List& list, Any self) { return list.move_after(list.front_handle(), self); },
        [](List& list, Any self) { return list.swap_order(self, list.front_handle()); },
        [](List& list, Any self) { return list.swap_order(list.front_handle(), self); },
        [](List& list, Any self) { return list.reposition(self, std::equal_to<>()); },
    };
    for (const auto& call : calls) {
        CAPTURE(&call - calls);
        Mortals<> mortals("ab");
        List& list = mortals.list;
        expect_assert("being built", [&] {
            list.push_back_with([&](Any self) { return Mortal(call(list, self) ? 'y' : 'n'); });
        });
        stable_list::Groups<Any, int> teams;
        const auto is_refused = [&] {
            CHECK_FALSE((call(list, mortals['b']) || teams.set(list, mortals['b'], 0)));
        };
        list.back().last_words = is_refused;
        {
            const auto guard = list.defer_destruction();
            mortals.erase("b");
            is_refused();
        }
        CHECK(mortals.deaths == "b");
    }
}

} // namespace own_handle
