// Promise 9: constructors may add, and destructors may erase.
#include "support/testing.hpp"

#include <stable_list/saving/snapshot.hpp>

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
            CHECK(list.remove_if([&](auto handle, Hooked&) { return handle != b; }) == 2);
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

// Promise 9: what a constructor or destructor may do to the whole list that it is in.

namespace {
/// Runs a hook while it is being built or destroyed. Its copies have none.
struct Ranked {
    using Hook = std::function<void()>;

    Ranked(int number, const Hook& on_build = {}, Hook on_destroy = {})
        : rank(number), last_words(std::move(on_destroy)) {
        if (on_build) {
            on_build();
        }
    }
    Ranked(const Ranked& other) : rank(other.rank) {}
    Ranked& operator=(const Ranked&) = delete;
    ~Ranked() {
        if (last_words) {
            last_words();
        }
    }

    int rank;
    Hook last_words;
};

struct RankCodec {
    void write(stable_list::Writer& out, const Ranked& ranked) const { out.write(ranked.rank); }
    Ranked read(stable_list::Reader& in) const { return in.read<int>(); }
};

/// Calls `work(list)` from inside an element in each way, on a list of 3, 1, 2. Then `check(list)`.
template <class Options, class Work, class Check>
void from_inside(Work work, Check check) {
    for (int way = 0; way < 4; ++way) {
        CAPTURE(way);
        StableList<Ranked, Options> list(room, {3, 1, 2});
        int calls = 0;
        const Ranked::Hook hook = [&] { ++calls, work(list); };
        const auto inside =
            way == 0 ? list.emplace_back(0, hook) : list.emplace_front(0, nullptr, hook);
        if (way <= 1) {
            list.erase(inside);
        } else if (way == 2) {
            list.erase(list.begin());
        } else {
            list.erase(list.begin(), std::next(list.begin()));
        }
        CHECK(calls == 1);
        CHECK_FALSE(list.contains(inside));
        CHECK(list.validate());
        CHECK(list.available() + list.size() == list.capacity());
        CHECK(list.emplace_back(0) != inside);
        list.pop_back();
        check(list);
    }
}

template <class List>
std::string ranks(const List& list) {
    std::string text;
    for (const Ranked& ranked : list) {
        text += std::to_string(ranked.rank);
    }
    return text;
}
} // namespace

TEST_CASE_TEMPLATE("an element may sort, reverse or clear its list", Options, EVERY_KIND) {
    from_inside<Options>([](auto& list) { list.sort_by_key(&Ranked::rank); },
                         [](auto& list) { CHECK(ranks(list) == "123"); });
    from_inside<Options>([](auto& list) { list.reverse(); },
                         [](auto& list) { CHECK(ranks(list) == "213"); });
    from_inside<Options>([](auto& list) { list.clear(); }, [](auto& list) { CHECK(list.empty()); });
}

TEST_CASE_TEMPLATE("in a copy or a save, the element's own slot is free", Options, EVERY_KIND) {
    const auto copy_and_save = [](auto& list) {
        StableList<Ranked, Options> assigned(room);
        StableList<Ranked, Options> loaded(room);
        assigned = list;
        const auto bytes = save_snapshot(list, RankCodec{});
        CHECK(load_snapshot(loaded, bytes.data(), bytes.size(), RankCodec{}));
        for (const auto& copy : {list, assigned, loaded}) {
            CHECK(ranks(copy) == "312");
            CHECK(copy.available() == room - 3);
            CHECK(copy.validate());
        }
    };
    from_inside<Options>(copy_and_save, [](auto& list) { CHECK(ranks(list) == "312"); });
}

TEST_CASE_TEMPLATE("an element that replaces its list reaches the assert", Options, Default,
                   Inlined) {
    const auto replace = [](auto& list) {
        StableList<Ranked, Options> other(room);
        const auto bytes = save_snapshot(other, RankCodec{});
        CHECK_ASSERTS("constructor or destructor", list = other);
        CHECK_ASSERTS("constructor or destructor",
                      load_snapshot(list, bytes.data(), bytes.size(), RankCodec{}));
        if constexpr (!noexcept(list.swap(other))) { // where the test's assert can get out
            CHECK_ASSERTS("constructor or destructor", list.swap(other));
            CHECK_ASSERTS("constructor or destructor", other.swap(list));
            CHECK_ASSERTS("constructor or destructor", list = std::move(other));
            CHECK_ASSERTS("constructor or destructor", other = std::move(list));
        }
    };
    from_inside<Options>(replace, [](auto& list) { CHECK(ranks(list) == "312"); });
}

TEST_CASE("an element may reserve only where nothing has to move") {
    const auto refused = [](auto& list) {
        const std::string message = message_of<std::length_error>([&] { list.reserve(200); });
        CHECK(mentions(message, "constructor or destructor is running"));
        CHECK(mentions(message, "reserve beforehand"));
    };
    from_inside<Default>(refused, [](auto& list) { CHECK(list.capacity() == room); });
    from_inside<Growing>([](auto& list) { list.reserve(200); },
                         [](auto& list) { CHECK(list.capacity() == 200); });
}
