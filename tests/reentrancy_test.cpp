// Promise 9: constructors may add, and destructors may erase.
#include "support/testing.hpp"

#include <functional>

namespace {
/// Runs one function when it is built and another when it is destroyed.
struct Hooked {
    using Hook = std::function<void()>;
    explicit Hooked(const Hook& on_build = {}) {
        if (on_build) {
            on_build();
        }
    }
    Hooked(const Hooked& /*other*/) {}
    Hooked& operator=(const Hooked&) = delete;
    ~Hooked() {
        if (on_destroy) {
            on_destroy();
        }
    }
    Hook on_destroy;
};
} // namespace

TEST_CASE_TEMPLATE("a destructor may erase itself and a sibling", Options, EVERY_KIND) {
    std::string destroyed;
    {
        StableList<Hooked, Options> list(room);
        const auto a = list.emplace_back();
        const auto b = list.emplace_back();
        const auto c = list.emplace_back();
        list[b].on_destroy = [&] { destroyed += 'b'; };
        list[c].on_destroy = [&] { destroyed += 'c'; };
        list[a].on_destroy = [&, a, b] {
            destroyed += 'a';
            CHECK_FALSE(list.erase(a));
            CHECK(list.erase(b));
            CHECK(list.validate());
        };
        SUBCASE("under erase") {
            CHECK(list.erase(a));
        }
        SUBCASE("under an iterator's erase") {
            CHECK(list.erase(list.begin()).handle() == c);
        }
        SUBCASE("under a range erase that ends at the sibling") {
            CHECK(list.erase(list.begin(), list.find(b)).handle() == c);
        }
        SUBCASE("under remove_if") {
            CHECK(list.remove_if([](Hooked&) { return true; }) == 2);
        }
        SUBCASE("under clear") {
            list.clear();
        }
        SUBCASE("under assignment, which has the same handles") {
            const auto copy = list;
            list = copy;
            CHECK(list.size() == 3);
        }
        SUBCASE("under move assignment") {
            list = StableList<Hooked, Options>(list);
            CHECK(list.size() == 3);
        }
        SUBCASE("at the list's end") {
            CHECK(destroyed.empty());
        }
    }
    CHECK(destroyed == "abc");
}

TEST_CASE_TEMPLATE("a constructor may add, and is linked after that", Options, EVERY_KIND) {
    StableList<Hooked, Options> list(room);
    Handle<Hooked, Options> child;
    const auto parent = list.emplace_back([&] { child = list.emplace_back(); });
    CHECK(parent.index() == 0);
    CHECK(handles_in(list) == std::vector{child, parent});
}

TEST_CASE_TEMPLATE("a slot is not reused while its destructor runs", Options, EVERY_KIND) {
    StableList<Hooked, Options> list(room);
    const auto dying = list.emplace_back();
    list[dying].on_destroy = [&] {
        list.clear();
        CHECK(list.emplace_back().index() != dying.index());
    };
    list.erase(dying);
    CHECK(list.available() == room - 1);
    CHECK(list.validate());
}

TEST_CASE_TEMPLATE("an add fails if its constructor erases the anchor", Options, EVERY_KIND) {
    StableList<Hooked, Options> list(room);
    const auto anchor = list.emplace_back();
    CHECK_THROWS_AS(list.emplace_after(anchor, [&] { list.erase(anchor); }), std::out_of_range);
    CHECK(list.available() == room);
    CHECK(list.validate());
}

TEST_CASE_TEMPLATE("clear destroys what a detached element's destructor adds", Options,
                   EVERY_KIND) {
    StableList<Hooked, Options> list(room);
    const auto hidden = list.emplace_back();
    bool destroyed = false;
    list[hidden].on_destroy = [&] {
        list[list.emplace_back()].on_destroy = [&] { destroyed = true; };
    };
    list.detach(hidden);
    list.clear();
    CHECK(destroyed);
}
