#ifndef TESTS_SUPPORT_IN_USE_HPP
#define TESTS_SUPPORT_IN_USE_HPP

#include "testing.hpp"

#include <stable_list/groups.hpp>

#include <functional>
#include <string>

using Action = std::function<void()>;
/// Runs an action while a container is in use.
using Use = std::function<void(const Action&)>;

/// Calls `test` with each editing walk of `list`, which needs two elements. No walk edits it.
template <class List>
void with_every_walk(List& list, const std::function<void(const Use&)>& test) {
    using Value = typename List::value_type;
    stable_list::Groups<typename List::handle_type> groups;
    groups.set(list, list.front_handle(), 0);
    for (int walk = 0; walk < 7; ++walk) {
        CAPTURE(walk);
        test([&](const Action& action) {
            const auto visit = [&](const Value&) { action(); };
            const auto act_and_keep = [&] {
                action();
                return false;
            };
            switch (walk) {
            case 0:
                return list.for_each(visit);
            case 1:
                return list.for_each(visit, stable_list::Added::visit);
            case 2:
                return list.for_each_reverse(visit);
            case 3:
                return list.for_each_unordered(visit);
            case 4:
                return groups.for_each(list, 0, visit);
            case 5:
                return void(list.remove_if([&](const Value&) { return act_and_keep(); }));
            default:
                list.unique([&](const Value&, const Value&) { return act_and_keep(); });
            }
        });
    }
}

template <class List>
Use guard_of(List& list) {
    return [&list](const Action& action) {
        const auto guard = list.defer_destruction();
        action();
    };
}

/// Calls `test` with each way in which `list` can be in use.
template <class List>
void with_every_use(List& list, const std::function<void(const Use&)>& test) {
    with_every_walk(list, test);
    test(guard_of(list));
}

/// `replace` must assert in every use of `list`, and must do so before it changes the list.
template <class List>
void expect_refused_in_every_use(List& list, const Action& replace) {
    const List before = list;
    with_every_use(list, [&](const Use& use) {
        CHECK_ASSERTS("the list is in use", use(replace));
        CHECK(identical(list, before));
    });
}

#endif // TESTS_SUPPORT_IN_USE_HPP
