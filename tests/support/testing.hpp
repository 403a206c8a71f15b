#ifndef TESTS_SUPPORT_TESTING_HPP
#define TESTS_SUPPORT_TESTING_HPP

#include "preconditions.hpp"

#include "options.hpp"

#include <doctest/doctest.h>
#include <stable_list/list.hpp>

#include <ostream>
#include <string>
#include <vector>

using stable_list::Handle;
using stable_list::StableList;
using stable_list::Walk;

/// The option sets that a behavioural test runs over. Each one is compiled anew, so the everyday
/// build takes one, and leaves the rest to the model test. Other presets ask for more.
#ifdef TEST_EVERY_KIND
#define EVERY_KIND Default, Uncached, Inlined, Growing
#elif !defined(EVERY_KIND)
#define EVERY_KIND Default
#endif
/// For a test of what differs between storages, in every build.
#define EVERY_STORAGE Default, Inlined, Growing
TYPE_TO_STRING(Default);
TYPE_TO_STRING(Uncached);
TYPE_TO_STRING(Inlined);
TYPE_TO_STRING(Growing);

/// A list of characters, which tests can spell as a string.
template <class Options = Default>
StableList<char, Options> letters(const std::string& text) {
    return {room, text.begin(), text.end()};
}

template <class Options>
std::string spelled(const StableList<char, Options>& list) {
    std::string text(list.begin(), list.end());
    CHECK(list.validate());
    CHECK(std::string(list.rbegin(), list.rend()) == std::string(text.rbegin(), text.rend()));
    return text;
}

/// Spells "eb", with "d" detached, free slots out of order, and a reused slot.
template <class Options = Default>
StableList<char, Options> lived_in() {
    StableList<char, Options> list = letters<Options>("abcdx");
    for (const std::size_t slot : {0U, 2U, 4U}) {
        list.erase(list.handle_at_slot(slot));
    }
    list.push_front('e');
    list.detach(list.handle_at_slot(3));
    return list;
}

/// The handle of the element equal to `wanted`, or null.
template <class List, class Value>
typename List::handle_type named(const List& list, const Value& wanted) {
    typename List::handle_type found;
    list.for_each_unordered([&](typename List::handle_type handle, const auto& value) {
        found = value == wanted ? handle : found;
    });
    return found;
}

template <class List>
std::vector<typename List::handle_type> handles_in(const List& list) {
    std::vector<typename List::handle_type> handles;
    for (const auto item : list.items()) {
        handles.push_back(item.handle);
    }
    return handles;
}

/// Gives a map an entry under any handle, as if a list had that element.
template <class Map, class Value>
bool put(Map& map, typename Map::handle_type handle, Value&& value) {
    struct AnyList {
        std::size_t room;
        [[nodiscard]] std::size_t capacity() const { return room; }
        [[nodiscard]] bool contains(typename Map::handle_type any) const {
            return any.index() < room;
        }
    };
    return map.set(AnyList{map.capacity()}, handle, std::forward<Value>(value));
}

inline bool mentions(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

/// The message of the `Error` that `work` throws.
template <class Error, class Work>
std::string message_of(Work work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "nothing was thrown";
}

/// The message of the assert that `work` reaches, which must not lie in a noexcept call.
template <class Work>
std::string assert_in(Work work) {
    try {
        work();
    } catch (const BrokenPrecondition& broken) {
        return broken.message;
    }
    return "nothing asserted";
}

#define CHECK_ASSERTS(words, ...)                                                                  \
    CHECK(doctest::String(assert_in([&] { static_cast<void>(__VA_ARGS__); }).c_str()) ==           \
          doctest::Contains(words))

#endif // TESTS_SUPPORT_TESTING_HPP
