// A whole frame of virtual objects of three types: update each, of which some die and some spawn
// another, and then draw each.
#include "actors.hpp"

#include <variant>

namespace {

using Variant = std::variant<Species<1>, Species<2>, Species<3>>;

template <class Pointers>
std::uint32_t draw_pointers(const Pointers& actors) {
    Checksum checksum;
    for (const Pointer& actor : actors) {
        checksum.add(actor->picture());
    }
    return checksum.weighted;
}

// In each world, an actor that dies spawns one at the back, which first moves in the next frame.

struct OurPointers : Spawner {
    explicit OurPointers(std::size_t count) : actors(count + 1) {}
    void spawn() { actors.push_back(next_pointer()); }
    std::uint32_t frame() {
        actors.for_each([this](auto self, Pointer& actor) {
            if (actor->update()) {
                spawn();
                actors.erase(self);
            }
        });
        Checksum checksum;
        std::as_const(actors).for_each(
            [&](const Pointer& actor) { checksum.add(actor->picture()); });
        return checksum.weighted;
    }

    stable_list::StableList<Pointer> actors;
};

struct OurVariants : Spawner {
    explicit OurVariants(std::size_t count) : actors(count + 1) {}
    void spawn() {
        next([this](auto... parts) { return actors.emplace_back(parts...); });
    }
    std::uint32_t frame() {
        actors.for_each([this](auto self, Variant& any) {
            if (std::visit([](auto& actor) { return actor.update(); }, any)) {
                spawn();
                actors.erase(self);
            }
        });
        Checksum checksum;
        std::as_const(actors).for_each([&](const Variant& any) {
            checksum.add(std::visit([](const auto& actor) { return actor.picture(); }, any));
        });
        return checksum.weighted;
    }

    stable_list::StableList<Variant> actors;
};

#if STABLE_LIST_VERSION >= 10500
struct OurHolders : Spawner {
    explicit OurHolders(std::size_t count) : actors(count + 1) {}
    void spawn() {
        next([this](auto... parts) { return actors.emplace_back(parts...); });
    }
    std::uint32_t frame() {
        actors.for_each([this](auto self, Actor& actor) {
            if (actor.update()) {
                spawn();
                actors.erase(self);
            }
        });
        Checksum checksum;
        std::as_const(actors).for_each([&](const Actor& actor) { checksum.add(actor.picture()); });
        return checksum.weighted;
    }

    stable_list::StableList<AnyActor> actors;
};
#endif

/// Dead flags, and one sweep a frame.
struct SweptVector : Spawner {
    explicit SweptVector(std::size_t count) { actors.reserve(2 * count); }
    void spawn() { actors.push_back(next_pointer()); }
    std::uint32_t frame() {
        for (std::size_t at = 0, count = actors.size(); at < count; ++at) {
            Actor& actor = *actors[at];
            if (!actor.is_dead && actor.update()) {
                spawn();
                actor.is_dead = true;
            }
        }
        const auto is_dead = [](const Pointer& actor) { return actor->is_dead; };
        actors.erase(std::remove_if(actors.begin(), actors.end(), is_dead), actors.end());
        return draw_pointers(actors);
    }

    std::vector<Pointer> actors;
};

struct ListOfPointers : Spawner {
    explicit ListOfPointers(std::size_t /*count*/) {}
    void spawn() { actors.push_back(next_pointer()); }
    std::uint32_t frame() {
        auto it = actors.begin();
        for (std::size_t left = actors.size(); left != 0; --left) {
            if ((*it)->update()) {
                spawn();
                it = actors.erase(it);
            } else {
                ++it;
            }
        }
        return draw_pointers(actors);
    }

    std::list<Pointer> actors;
};

template <class Game>
struct Played : Game {
    Played(std::size_t count, Age /*always_aged*/) : Game(count) {
        for (std::size_t spawned = 0; spawned < count; ++spawned) {
            this->spawn();
        }
        for (int frames = 0; frames < 240; ++frames) {
            this->frame();
        }
    }
};

template <class Game>
void add_game(const char* name) {
    add_case<Played<Game>>("actors", name, game_sizes(), Age::aged,
                           [](Game& game) { return game.frame(); });
}

const Registration actors([] {
    add_game<OurPointers>("stable");
    add_game<OurVariants>("variant");
#if STABLE_LIST_VERSION >= 10500
    add_game<OurHolders>("polymorphic");
#endif
    add_game<SweptVector>("swept_vector");
    add_game<ListOfPointers>("list");
});

} // namespace
