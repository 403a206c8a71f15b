#ifndef TESTS_SUPPORT_SPOILER_HPP
#define TESTS_SUPPORT_SPOILER_HPP

#include <stable_list/list.hpp>

/// An element whose destructor erases the first slot's element from a load's destination.
struct Spoiler {
    static inline stable_list::StableList<Spoiler>* destination = nullptr;

    explicit Spoiler(char name = '?') : letter(name) {}
    Spoiler(const Spoiler&) = default;
    Spoiler& operator=(const Spoiler&) = delete;
    ~Spoiler() {
        if (destination != nullptr) {
            destination->erase(destination->handle_at_slot(0));
        }
    }

    char letter;
};

/// A list of two spoilers, from which every spoiler erases while this exists.
struct SpoiledList {
    SpoiledList() {
        list.emplace_back('a');
        list.emplace_back('b');
        Spoiler::destination = &list;
    }
    SpoiledList(const SpoiledList&) = delete;
    SpoiledList& operator=(const SpoiledList&) = delete;
    ~SpoiledList() { Spoiler::destination = nullptr; }

    stable_list::StableList<Spoiler> list{64};
};

#endif // TESTS_SUPPORT_SPOILER_HPP
