// What the golden files of unordered containers, groups and whole values hold.
#ifndef TESTS_SUPPORT_GOLDEN_WORLDS_HPP
#define TESTS_SUPPORT_GOLDEN_WORLDS_HPP

#include <stable_list.hpp>

#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

using Unordered = std::pair<std::unordered_set<std::string>, std::unordered_map<int, int>>;

/// Release 1.1.0 saved it, in the containers' own order, as v1_unordered.*.
inline stable_list::StableList<Unordered> golden_unordered() {
    return {2, {Unordered{{"rope", "torch", "key", "map"}, {{7, 1}, {-2, 2}, {40, 3}}}}};
}

using LetterGroups = stable_list::Groups<stable_list::Handle<char>, int>;
using LetterMap = stable_list::HandleMap<stable_list::Handle<char>, int>;

/// Group -7 is the back and then the front of the list, and group 3 holds slot 3.
inline LetterGroups golden_groups(const stable_list::StableList<char>& list) {
    LetterGroups groups(list.capacity(), 16);
    groups.set(list, list.back_handle(), -7);
    groups.set(list, list.handle_at_slot(3), 3);
    groups.set(list, list.front_handle(), -7);
    return groups;
}

inline LetterMap golden_map(const stable_list::StableList<char>& list) {
    LetterMap map(list.capacity());
    map.set(list, list.front_handle(), 42);
    return map;
}

struct RawWorld {
    stable_list::StableList<char> letters;
    int turn;
};

/// A `RawCodec` that also takes a struct with a list in it.
struct RawWorldCodec : stable_list::RawCodec {
    static constexpr const char* tag = "World";

    void write(stable_list::Writer& out, const RawWorld& world) const {
        out.write(world.letters, RawCodec{});
        out.write(world.turn);
    }
    RawWorld read(stable_list::Reader& in) const {
        return {in.read<stable_list::StableList<char>>(RawCodec{}), in.read<int>()};
    }
};

/// Every member, as "key=handle".
template <class AnyGroups, class List>
std::string entries_of(const AnyGroups& groups, const List& list) {
    std::string text;
    for (const auto [key, handle] : groups.entries(list)) {
        text += std::to_string(key) + "=" + to_string(handle) + " ";
    }
    return text;
}

#endif // TESTS_SUPPORT_GOLDEN_WORLDS_HPP
