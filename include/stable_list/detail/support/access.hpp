#ifndef STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP

#include "compiler.hpp"

namespace stable_list::detail {

/// The library's own way into containers, iterators and readers.
struct Access {
    template <class List>
    STABLE_LIST_DETAIL_INLINE static auto& elements(List& list) noexcept {
        return list.elements_;
    }

    template <class AnyGroups>
    static auto& table(AnyGroups& groups) noexcept {
        return groups.table_;
    }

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

    template <class AnyReader>
    static auto& input(AnyReader& reader) noexcept {
        return reader.input_;
    }

    template <class Iterator>
    static const auto& cursor(const Iterator& iterator) noexcept {
        return iterator.at_;
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
