#ifndef TESTS_SUPPORT_PUPPETS_HPP
#define TESTS_SUPPORT_PUPPETS_HPP

#include "testing.hpp"

#include <stable_list/saving/restore.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <utility>

/// Adds a sprite when it is made, and erases it when it is destroyed. A copy shares the sprite, so
/// a load that copied a puppet and destroyed the original would leave it without one.
struct Puppet {
    static StableList<int>& sprites() {
        static StableList<int> list(room);
        return list;
    }
    static inline std::function<void()> on_death;

    explicit Puppet(int number = 0) : picture(number), sprite(sprites().push_back(number)) {}
    Puppet(const Puppet&) noexcept = default;
    Puppet& operator=(const Puppet&) = delete;
    ~Puppet() {
        sprites().erase(sprite);
        if (on_death) {
            on_death();
        }
    }

    /// Whether it is still where it was built, and has its sprite.
    [[nodiscard]] bool is_whole() const { return birthplace == this && sprites().contains(sprite); }

    int picture;
    Handle<int> sprite;
    const Puppet* birthplace = this;
};

/// While this exists, every puppet's destructor runs `work`.
struct OnPuppetDeath {
    explicit OnPuppetDeath(std::function<void()> work) { Puppet::on_death = std::move(work); }
    OnPuppetDeath(const OnPuppetDeath&) = delete;
    OnPuppetDeath& operator=(const OnPuppetDeath&) = delete;
    ~OnPuppetDeath() { Puppet::on_death = nullptr; }
};

/// Adds puppets with the pictures 1 to `count`.
template <class List>
void add_puppets(List& list, int count) {
    for (int picture = 1; picture <= count; ++picture) {
        list.emplace_back(picture);
    }
}

/// The pictures as digits, with '?' for a puppet that is not whole.
template <class List>
std::string pictures_in(const List& list) {
    CHECK(list.validate());
    std::string pictures;
    for (const Puppet& puppet : list) {
        pictures += puppet.is_whole() ? std::to_string(puppet.picture) : "?";
    }
    return pictures;
}

/// Runs `refused_load` while every puppet's destructor tries to erase from `list` and to add to it.
/// The list must end as it began, down to the handle of its next add.
template <class List>
void expect_hidden_from_destructors(List& list, const std::function<void()>& refused_load) {
    const auto handles = handles_in(list);
    const auto layout = export_layout(list);
    const std::string pictures = pictures_in(list);
    const std::size_t sprites = Puppet::sprites().size();
    int deaths = 0;
    {
        const OnPuppetDeath vandal([&] {
            for (const auto handle : handles) {
                CHECK_FALSE(list.erase(handle));
            }
            if (deaths++ == 0) {
                list.emplace_back(9);
            }
        });
        refused_load();
    }
    CHECK(deaths >= 2); // a half-loaded puppet, and the one that it added
    CHECK(handles_in(list) == handles);
    CHECK(export_layout(list).generations == layout.generations);
    CHECK(export_layout(list).free_stack == layout.free_stack);
    CHECK(pictures_in(list) == pictures);
    CHECK(Puppet::sprites().size() == sprites);
}

#endif // TESTS_SUPPORT_PUPPETS_HPP
