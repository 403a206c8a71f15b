// Other tests lean on validate(), so it must be able to say no. These damage each part in turn.
#include "support/testing.hpp"

TEST_CASE_TEMPLATE("validate notices damage to the pool and the chain", Options, Default,
                   Uncached) {
    auto list = lived_in<Options>(); // order 4, 1; detached 3; free stack 2, 0
    auto& ledger = stable_list::detail::Access::elements(list).ledger;
    using Record = typename std::decay_t<decltype(ledger)>::Record;
    auto* const links = reinterpret_cast<Record*>(&ledger.chain.next_link(0));
    const std::vector<Record> intact(links, links + 5);
    REQUIRE(list.validate());
    SUBCASE("a live slot on the free stack") {
        links[2].next = 1;
    }
    SUBCASE("a free stack that does not end") {
        links[0].next = 2;
    }
    SUBCASE("a free slot that fell off the stack") {
        links[2].next = ledger.none;
    }
    SUBCASE("a link to a slot that was never used") {
        links[4].next = 50;
    }
    SUBCASE("a chain that does not end") {
        links[1].next = 4;
    }
    SUBCASE("a prev link that disagrees") {
        links[1].prev = 3;
    }
    SUBCASE("an element that is neither in the order nor detached") {
        links[3].next = 1;
    }
    SUBCASE("a dead slot in the order") {
        ledger.pool.activate({1, 0});
    }
    CHECK_FALSE(list.validate());

    std::copy(intact.begin(), intact.end(), links); // the destructor needs a sound list
    ledger.pool.activate({1, 1});
}

TEST_CASE("validate notices a cache that has fallen behind the chain") {
    auto list = letters("abc");
    stable_list::detail::Access::elements(list).ledger.chain.unlink(1);
    CHECK_FALSE(list.validate());
}
