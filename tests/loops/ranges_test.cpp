#include "support/testing.hpp"

#include "support/creatures.hpp"

#include <stable_list/groups.hpp>

#include <algorithm>
#include <iterator>
#include <ranges>

using List = StableList<char>;
static_assert(std::bidirectional_iterator<List::iterator>);
static_assert(std::bidirectional_iterator<List::const_reverse_iterator>);
static_assert(std::output_iterator<List::iterator, char>);
static_assert(std::sentinel_for<List::const_iterator, List::iterator>);
static_assert(std::ranges::bidirectional_range<List> && std::ranges::common_range<List>);
static_assert(std::ranges::bidirectional_range<const List> && std::ranges::sized_range<List>);
static_assert(std::ranges::bidirectional_range<decltype(std::declval<List&>().items())>);
static_assert(std::totally_ordered<List::handle_type>);
static_assert(List::handle_type::from_bits(1) <=> List::handle_type{} ==
              std::strong_ordering::greater);
static_assert(std::ranges::random_access_range<List::ordered_view>);
static_assert(std::ranges::sized_range<List::ordered_view>);
static_assert(std::ranges::bidirectional_range<decltype(std::declval<List&>().handles())>);

TEST_CASE("a list works with the C++20 range tools") {
    auto list = letters("abc");
    CHECK(std::ranges::size(list) == 3);
#ifdef __cpp_lib_ranges // libc++ 14 has the concepts, but not these
    CHECK(*std::ranges::next(std::ranges::begin(list), 2) == 'c');
    static_assert(std::ranges::view<List::ordered_view>);
    CHECK(std::ranges::lower_bound(list.ordered(), 'c').handle() == list.back_handle());
    CHECK(std::ranges::distance(list.items()) == 3);
    CHECK(std::ranges::rbegin(list).handle() == list.back_handle());

    const auto best =
        std::ranges::max_element(list.items(), {}, [](auto item) { return item.value; });
    CHECK((*best).handle == list.back_handle());
    static_assert(std::ranges::borrowed_range<decltype(list.handles())>);
    static_assert(std::ranges::borrowed_range<List::ordered_view>);
    using Members = decltype(stable_list::Groups<List::handle_type>().members(list, 0));
    static_assert(std::ranges::forward_range<Members> && std::ranges::borrowed_range<Members>);

    using Entries = decltype(stable_list::Groups<List::handle_type>().entries(list));
    static_assert(std::ranges::view<Members> && std::ranges::view<Entries>);
    static_assert(std::ranges::view<decltype(list.items())>);
    static_assert(std::ranges::view<decltype(list.handles())>);
#endif
}

TEST_CASE("the range tools see a list of holders as a range of its abstract base class") {
    using creatures::Creature;
    using Creatures = StableList<creatures::Held>;
    static_assert(std::ranges::bidirectional_range<Creatures>);
    static_assert(std::ranges::random_access_range<Creatures::ordered_view>);
    static_assert(std::is_same_v<std::ranges::range_reference_t<Creatures>, Creature&>);
    Creatures list(room);
    creatures::populate(list);
    CHECK(std::ranges::size(list) == 3);
#ifdef __cpp_lib_ranges
    static_assert(!std::permutable<Creatures::iterator>); // so that no algorithm slices
    CHECK(std::ranges::find(list, 'b', &Creature::letter)->weight() == 2);
    CHECK(std::ranges::lower_bound(list.ordered(), 3, {}, &Creature::weight)->letter() == 'c');
    CHECK(std::ranges::distance(list.items()) == 3);
#endif
}
