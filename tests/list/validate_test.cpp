// Other tests lean on validate(), so it must be able to say no. These damage each part in turn.
#include "support/testing.hpp"

#include "support/golden_worlds.hpp"
#include "support/probe.hpp"

TEST_CASE_TEMPLATE("validate notices damage to the pool and the chain", Options, Default,
                   Uncached) {
    auto list = lived_in<Options>(); // order 4, 1; detached 3; free stack 2, 0
    auto* const links = Probe::links(list);
    const std::vector intact(links, links + 5);
    const auto occupancy = Probe::ledger(list).pool.occupancy[0];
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
    SUBCASE("a free slot that never issued a handle") {
        links[2].prev = 0;
    }
    SUBCASE("a free slot that should have been retired") {
        links[2].prev = 0xFFFFFFFF;
    }
    SUBCASE("a free slot that the unordered walk would visit") {
        Probe::ledger(list).pool.occupancy[0] |= 1U;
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
        Probe::generations(list)[1] = 0;
    }
    CHECK_FALSE(list.validate());

    std::copy(intact.begin(), intact.end(), links); // the destructor needs a sound list
    Probe::generations(list)[1] = 1;
    Probe::ledger(list).pool.occupancy[0] = occupancy;
}

TEST_CASE("validate notices a cache that disagrees with the chain") {
    auto list = letters("abc");
    const auto& records = Probe::ledger(list).pool;
    SUBCASE("a tombstone in place of a live slot") {
        static_cast<void>(Probe::cache(list).on_unlink(1));
    }
    SUBCASE("no guard at the end") {
        records.entries[3] = 0;
    }
    SUBCASE("a place beyond the end") {
        records.places[1] = 3;
    }
    SUBCASE("a place beyond another slot's") {
        records.places[1] = 2;
    }
    SUBCASE("an uncached slot without a detour") {
        records.entries[1] = stable_list::detail::tombstone<std::uint32_t>;
        records.places[1] = stable_list::detail::no_slot<std::uint32_t>;
    }
    CHECK_FALSE(list.validate());
}

TEST_CASE("validate notices damage to the chains of groups") {
    const auto list = letters("abc");
    LetterGroups groups(3);
    list.for_each([&](auto handle, char) { groups.set(list, handle, 0); });
    auto* const rows = stable_list::detail::Access::table(groups).arrays.rows;
    REQUIRE(groups.validate());
    SUBCASE("a link beyond the rows") {
        rows[0].link.next = 3;
    }
    SUBCASE("a chain that does not end") {
        rows[2].link.next = 0;
    }
    SUBCASE("a chain that ends early") {
        rows[1].link.next = stable_list::detail::no_slot<std::uint32_t>;
    }
    SUBCASE("a prev link that disagrees") {
        rows[2].link.prev = 0;
    }
    SUBCASE("an empty row in a chain") {
        rows[1].generation = 0;
    }
    SUBCASE("a row in another key's chain") {
        rows[1].key = 1;
    }
    CHECK_FALSE(groups.validate());
}
