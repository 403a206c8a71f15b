#include "support/testing.hpp"

#include "support/probe.hpp"

#include <stable_list/dump.hpp>

TEST_CASE_TEMPLATE("a dump shows the order, the free stack and each used slot", Options,
                   EVERY_KIND) {
    CHECK(dump(lived_in<Options>(), [](char letter) { return std::string(1, letter); }) ==
          "size 2, capacity 64, available 61\n"
          "order: 4 1\n"
          "free stack: 2 0\n"
          "slot 0: generation 1, free\n"
          "slot 1: generation 1, prev 4, next none = b\n"
          "slot 2: generation 1, free\n"
          "slot 3: generation 1, detached = d\n"
          "slot 4: generation 2, prev none, next 1 = e\n");
}

TEST_CASE("a dump tells apart the four kinds of slot that are outside the order") {
    StableList<int, Tiny> list(4);
    for (int round = 0; round < 255; ++round) {
        list.erase(list.push_back(0));
    }
    std::string text;
    list.push_back_with([&](Handle<int, Tiny> /*handle*/) {
        list.detach(list.push_back(0));
        list.erase(list.push_back(0));
        text = dump(list);
        return 7;
    });
    CHECK(mentions(text, "slot 0: generation 255, retired\n"
                         "slot 1: generation 1, being built or destroyed\n"
                         "slot 2: generation 1, detached\n"
                         "slot 3: generation 1, free\n"));
    CHECK(mentions(dump(list, [](int value) { return value; }), "next none = 7\n"));
}

TEST_CASE("a dump gives the waiting slots in the order in which they will be freed") {
    auto list = letters("abcde");
    list.pop_back();
    list.for_each([&](Handle<char> self, char) {
        const auto guard = list.defer_destruction();
        list.erase(self);
        list.erase(named(list, 'd'));
        list.erase(named(list, 'b'));
        CHECK(dump(list) == "size 1, capacity 64, available 60\n"
                            "order: 2\n"
                            "free stack: 4\n"
                            "waiting: 3 1 0\n"
                            "slot 0: generation 1, erased, waiting to be destroyed\n"
                            "slot 1: generation 1, erased, waiting to be destroyed\n"
                            "slot 2: generation 1, prev none, next none\n"
                            "slot 3: generation 1, erased, waiting to be destroyed\n"
                            "slot 4: generation 1, free\n");
        return Walk::stop;
    });
    CHECK(mentions(dump(list), "free stack: 0 1 3 4\nslot 0"));
}

TEST_CASE("a list without memory can be dumped") {
    CHECK(dump(StableList<int>()) == "size 0, capacity 0, available 0\norder:\nfree stack:\n");
}

TEST_CASE("the dump of a chain that runs in a circle ends") {
    auto list = letters("ab");
    Probe::links(list)[1].next = 0;
    CHECK(mentions(dump(list), "order: 0 1\n"));
}
