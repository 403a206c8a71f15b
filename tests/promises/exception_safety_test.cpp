// Promise 6: when T throws, the list stays whole and nothing leaks.
#include "support/testing.hpp"

#include "support/fragile.hpp"
#include "support/puppets.hpp"

namespace {
template <class Options>
StableList<Fragile, Options> sample(std::size_t capacity = room) {
    StableList<Fragile, Options> list(capacity, {1, 2, 3, 4, 5});
    list.erase(named(list, 2));
    list.move_to_front(named(list, 4));
    return list;
}

/// Whichever construction inside `edit` throws, the list keeps its elements, order and room.
template <class Options, class Edit>
void expect_no_trace(Edit edit) {
    at_every_throw_point([&](int length) {
        auto list = sample<Options>();
        const auto before = list;
        const bool blew = Fuse::blows(length, [&] { edit(list); });
        CHECK(list.validate());
        if (blew) {
            CHECK(list == before);
            CHECK(handles_in(list) == handles_in(before));
            CHECK(list.available() == before.available());
        }
        return blew;
    });
}
} // namespace

TEST_CASE_TEMPLATE("a failed add, take or copy changes nothing", Options, EVERY_KIND) {
    using List = StableList<Fragile, Options>;
    expect_no_trace<Options>([](List& list) { list.push_back(9); });
    expect_no_trace<Options>([](List& list) { list.emplace_front(9); });
    expect_no_trace<Options>([](List& list) { list.insert_after(list.front_handle(), 9); });
    expect_no_trace<Options>([](List& list) { list.emplace(list.begin(), 9); });
    expect_no_trace<Options>([](List& list) { CHECK(list.try_emplace_back(9)); });
    expect_no_trace<Options>([](List& list) { list.push_back_with([](auto) { return 9; }); });
    expect_no_trace<Options>([](List& list) { list.take(list.back_handle()); });
    expect_no_trace<Options>([](List& list) { CHECK(List(list).size() == 4); });
    expect_no_trace<Options>([](List&) { CHECK(List(room, {1, 2, 3}).size() == 3); });
}

TEST_CASE("a failed reserve, or assignment from another capacity, changes nothing") {
    const auto larger = sample<Default>(2 * room);
    expect_no_trace<Default>([](auto& list) { list.reserve(2 * room); });
    expect_no_trace<Default>([&](auto& list) { list = larger; });
}

TEST_CASE_TEMPLATE("a failed assignment leaves a usable list", Options, EVERY_KIND) {
    at_every_throw_point([](int length) {
        const auto source = sample<Options>();
        StableList<Fragile, Options> list(room, {7, 8});
        const bool blew = Fuse::blows(length, [&] { list = source; });
        CHECK(list.validate());
        CHECK(list.size() == (blew ? 0 : source.size()));
        CHECK(list[list.push_back(9)].value == 9);
        return blew;
    });
}

TEST_CASE("a failed swap of Inline lists empties both, and leaks nothing") {
    at_every_throw_point([](int length) {
        auto a = sample<Inlined>();
        StableList<Fragile, Inlined> b(room, {6, 7, 8, 9});
        b.erase(named(b, 8)); // so that a slot is held by both lists, by `a` alone or by `b` alone
        const bool blew = Fuse::blows(length, [&] { a.swap(b); });
        CHECK((a.validate() && b.validate()));
        CHECK(a.size() == (blew ? 0U : 3U));
        CHECK(b.size() == (blew ? 0U : 4U));
        CHECK(a.available() == room - a.size());
        CHECK(b[b.push_back(1)].value == 1);
        return blew;
    });
}

TEST_CASE_TEMPLATE("push_back_with's handle is stale until it returns", Options, EVERY_KIND) {
    auto list = letters<Options>("a");
    Handle<char, Options> shown;
    const auto fail = [&](auto handle) -> char {
        shown = handle;
        CHECK_FALSE(list.contains(handle));
        CHECK(list.validate());
        throw Blown{};
    };
    CHECK_THROWS_AS(list.push_back_with(fail), Blown);
    const auto spent = shown;
    const auto added = list.push_back_with([&](auto handle) {
        shown = handle;
        return 'b';
    });
    CHECK(added == shown);
    CHECK(added != spent);
    CHECK_FALSE(list.contains(spent));
}

TEST_CASE_TEMPLATE("a callback that throws ends its walk cleanly", Options, EVERY_KIND) {
    auto list = letters<Options>("abc");
    const auto edit_and_throw = [&](char) {
        list.insert_before(list.back_handle(), 'x');
        throw Blown{};
    };
    CHECK_THROWS_AS(list.for_each(edit_and_throw), Blown);
    std::string seen;
    list.for_each([&](char c) { seen += c; });
    CHECK(seen == "abxc");
}

TEST_CASE("a failed assignment empties the list also where T has no destructor") {
    struct Touchy {
        Touchy() = default;
        Touchy(const Touchy& /*other*/) { Fuse::burn(); }
    };
    const StableList<Touchy> source(2, {Touchy(), Touchy()});
    StableList<Touchy> list = source;
    REQUIRE(Fuse::blows(1, [&] { list = source; }));
    CHECK(list.empty());
}

TEST_CASE("an element whose anchor vanished while it was built is destroyed") {
    struct Rude : Fragile {
        Rude(StableList<Rude>& list, Handle<Rude> victim) : Fragile(0) { list.erase(victim); }
    };
    const int alive_before = Fragile::alive;
    StableList<Rude> list(2);
    const auto anchor = list.emplace_back(list, Handle<Rude>{});
    CHECK_THROWS_AS(list.emplace_after(anchor, list, anchor), std::out_of_range);
    CHECK(Fragile::alive == alive_before);
}

TEST_CASE_TEMPLATE("a load that throws changes nothing, though destructors erase from the list",
                   Options, EVERY_STORAGE) {
    StableList<Puppet, Options> list(room);
    add_puppets(list, 4);
    const auto make_value = [](auto /*handle*/) {
        Fuse::burn();
        return Puppet(5);
    };
    for (const int length : {1, 2, 3}) {
        expect_hidden_from_destructors(list, [&] {
            CHECK(Fuse::blows(length,
                              [&] { CHECK(restore(list, export_layout(list), make_value)); }));
        });
    }
}
