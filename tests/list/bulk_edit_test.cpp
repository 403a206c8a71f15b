// The calls taken from std::list that add or erase many elements.
#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/fragile.hpp"

#include <iterator>
#include <memory>
#include <sstream>

/// Has no `==` and no default constructor. Members that need them must not get in its way.
struct Bare {
    explicit Bare(int /*unused*/) {}
};
template class stable_list::StableList<Bare, Uncached>;

TEST_CASE_TEMPLATE("insert, assign and resize act as std::list's", Options, EVERY_KIND) {
    const std::string word = "xyz";
    auto list = letters<Options>("ab");
    CHECK(*list.insert(std::next(list.begin()), word.begin(), word.end()) == 'x');
    const auto added = list.insert(list.end(), 2, 'c');
    CHECK(added == std::prev(list.end(), 2));
    CHECK(list.insert(list.begin(), 0, 'd') == list.begin());
    CHECK(spelled(list) == "axyzbcc");
    list.resize(2);
    list.resize(4, list.front());
    list.resize(5);
    CHECK(spelled(list) == std::string("axaa\0", 5));

    const auto old = list.front_handle();
    list.assign(2, list.front());
    CHECK(spelled(list) == "aa");
    CHECK_FALSE(list.contains(old));
    list.assign({'p', 'q'});
    CHECK(spelled(list) == "pq");
    std::istringstream stream("s t");
    list.assign(std::istream_iterator<char>(stream), {});
    CHECK(spelled(list) == "st");
}

TEST_CASE("two numbers are a count and a value, and empty braces are still one value") {
    StableList<int> list(8);
    list.assign(2, 7);
    list.insert(list.end(), 1, 5);
    list.insert(list.end(), {});
    CHECK(list == StableList<int>(4, {7, 7, 5, 0}));
}

TEST_CASE_TEMPLATE("a list can be inserted into its own middle", Options, EVERY_KIND) {
    auto list = letters<Options>("abc");
    const auto added = list.insert(std::next(list.begin()), list.begin(), list.end());
    CHECK(added == std::next(list.begin()));
    CHECK(spelled(list) == "aabcbc");
    list.insert(std::prev(list.end()), list.rbegin(), std::next(list.rbegin(), 3));
    CHECK(list.insert(list.begin(), list.end(), list.end()) == list.begin());
    CHECK(spelled(list) == "aabcbcbcc");
}

TEST_CASE_TEMPLATE("what does not fit changes nothing", Options, Default, Inlined) {
    auto list = lived_in<Options>();
    const auto before = list;
    const std::string many(room + 1, 'x');
    const auto error_of = [](auto work) { return message_of<std::length_error>(work); };
    CHECK(mentions(error_of([&] { list.insert(list.begin(), room - 2, 'x'); }), "insert: "));
    CHECK(
        mentions(error_of([&] { list.insert(list.end(), many.begin(), many.end()); }), "insert: "));
    CHECK(mentions(error_of([&] { list.resize(room); }), "resize: "));
    CHECK(mentions(error_of([&] { list.assign(many.begin(), many.end()); }), "assign: "));
    CHECK(identical(list, before));

    std::istringstream stream(many); // its length cannot be known
    CHECK(mentions(
        error_of([&] { list.insert(list.begin(), std::istream_iterator<char>(stream), {}); }),
        "insert: "));
    CHECK(spelled(list) == "eb");
    list.assign(room, 'x');
    CHECK(list.size() == room);
}

TEST_CASE("assign does not count on a slot that it would retire") {
    StableList<int, Tiny> list(1, {0});
    for (int round = 1; round < 255; ++round) {
        list.assign({round});
    }
    CHECK_THROWS_AS(list.assign({255}), std::length_error);
    CHECK(list.front() == 254);
}

TEST_CASE_TEMPLATE("an insert that throws adds none", Options, EVERY_KIND) {
    at_every_throw_point([](int length) {
        StableList<Fragile, Options> list(room, {1, 2});
        const auto before = list;
        const bool blew =
            Fuse::blows(length, [&] { list.insert(std::next(list.begin()), 3, list.back()); });
        CHECK((blew ? list == before : list.size() == 5));
        return blew;
    });
}

TEST_CASE_TEMPLATE("remove and unique return what they erased", Options, EVERY_KIND) {
    auto list = letters<Options>("aabacca");
    CHECK(list.unique() == 2);
    CHECK(spelled(list) == "abaca");
    const auto last = list.back_handle();
    CHECK(list.remove(list.front()) == 3);
    CHECK(list.remove('z') == 0);
    CHECK(spelled(list) == "bc");
    CHECK(list.push_back('d').index() == last.index()); // they were freed front to back
    CHECK(list.unique([](char kept, char next) { return next == kept + 1; }) == 1);
    CHECK(spelled(list) == "bd");
}

TEST_CASE("the value to remove may belong to an element that goes") {
    struct Key {
        int number;
        std::unique_ptr<Key> twin;
        bool operator==(const Key& other) const { return number == other.number; }
    };
    StableList<Key> list(4);
    for (const int number : {1, 2, 1, 1}) {
        list.push_back({number, std::make_unique<Key>(Key{number, nullptr})});
    }
    CHECK(list.remove(*list.front().twin) == 3);
    CHECK(list.front().number == 2);
}

TEST_CASE_TEMPLATE("the bulk edits, positions and range sorts allocate nothing", Options, Default,
                   Uncached) {
    auto list = letters<Options>("abc");
    std::size_t erased = 0;
    const HeapUse use = heap_use_of([&] {
        list.assign(9, 'x');
        list.insert(list.begin(), 3, 'z');
        list.resize(20);
        list.sort(std::next(list.begin()), list.end());
        list.move_to_position(list.handle_at_position(3), 9);
        erased = list.remove('x');
        erased += list.unique();
    });
    CHECK(use.calls == 0);
    CHECK(erased == 17);
}

TEST_CASE_TEMPLATE("the range may be the list's own, however it is wrapped", Options, Default,
                   Growing) {
    auto list = letters<Options>("abc");
    list.insert(list.end(), std::make_reverse_iterator(list.end()),
                std::make_reverse_iterator(list.begin()));
    CHECK(spelled(list) == "abccba");
    list.resize(2);
    list.insert(std::prev(list.end()), std::make_move_iterator(list.begin()),
                std::make_move_iterator(list.end()));
    CHECK(spelled(list) == "aabb");
    while (list.size() < room) {
        const auto view = list.ordered();
        list.insert(list.begin(), view.begin(), view.end());
    }
    if (!list.full()) { // it has to grow under the view
        const auto view = list.ordered();
        list.insert(list.begin(), view.begin(), view.end());
    }
    CHECK(spelled(list).substr(list.size() - 8) == "aabbaabb");
}

TEST_CASE("a range of the list's own that can be read only once ends too") {
    struct Link {
        Link(Handle<Link> target) : to(target) {}
        Handle<Link> to;
    };
    StableList<Link> list(8, {Handle<Link>{}, Handle<Link>{}});
    list.insert(list.end(), list.handles().begin(), list.handles().end());
    CHECK(list.size() == 4);
    CHECK(list.back().to == list.handle_at_position(1));
}

TEST_CASE("a range that begins at a detached element holds only that one") {
    auto list = lived_in();
    list.erase(list.find(named(list, 'd')), list.end());
    CHECK((spelled(list) == "eb" && list.detached_count() == 0));
}
