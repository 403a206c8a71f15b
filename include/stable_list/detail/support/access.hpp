#ifndef STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP

#include "compiler.hpp"

// Lets the library's own code reach the private members of its containers, iterators and readers.
// Each of those classes names `Access` as a friend.
//
// Invariant: each function only returns a member or forwards a call. `Access` has no state.

namespace stable_list::detail {

struct Access {
    /// The `Elements` of a `StableList`.
    template <class List>
    STABLE_LIST_DETAIL_INLINE static auto& elements(List& list) noexcept {
        return list.elements_;
    }

    /// The table of rows of a `Groups`.
    template <class AnyGroups>
    static auto& table(AnyGroups& groups) noexcept {
        return groups.table_;
    }

    // The next four are for a `HandleMap`, whose header describes the members that they reach.

    template <class Map, class Value>
    static void put(Map& map, typename Map::handle_type handle, Value&& value) {
        map.put(handle, static_cast<Value&&>(value));
    }

    template <class Map, class Build>
    static void build_entry(Map& map, typename Map::handle_type handle, const Build& build) {
        map.build_entry(handle, build);
    }
    template <class Map>
    static void discard(Map& map, Map& leftovers) noexcept {
        map.discard(leftovers);
    }
    template <class Map>
    static auto& values(Map& map) noexcept {
        return map.values_.elements_;
    }

    /// The input that a reader takes its data from.
    template <class AnyReader>
    static auto& input(AnyReader& reader) noexcept {
        return reader.input_;
    }

    /// The `Cursor` inside a list's iterator.
    template <class Iterator>
    static const auto& cursor(const Iterator& iterator) noexcept {
        return iterator.at_;
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
