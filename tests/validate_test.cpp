// Other tests lean on validate(), so it must be able to say no. These damage each part in turn.
#include "support/testing.hpp"

#include "support/probe.hpp"

TEST_CASE_TEMPLATE("validate notices damage to the pool and the chain", Options, Default,
                   Uncached) {
    auto list = lived_in<Options>(); // order 4, 1; detached 3; free stack 2, 0
    auto* const links = Probe::links(list);
    const std::vector intact(links, links + 5);
    REQUIRE(list.validate());
    SUBCASE("a live slot on the free stack") {
        links[2].next = 1;
    }
    SUBCASE("a free stack that does not end") {
        links[0].next = 2;
    }
    SUBCASE("a free slot that fell off the stack") {
        links[2].next = stable_list::detail::no_slot<std::uint32_t>;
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
        Probe::ledger(list).pool().generations[1] = 0;
    }
    CHECK_FALSE(list.validate());

    std::copy(intact.begin(), intact.end(), links); // the destructor needs a sound list
    Probe::ledger(list).pool().generations[1] = 1;
}

TEST_CASE("validate notices a cache that disagrees with the chain") {
    auto list = letters("abc");
    static_cast<void>(Probe::cache(list).on_unlink(1, false));
    CHECK_FALSE(list.validate());
}
