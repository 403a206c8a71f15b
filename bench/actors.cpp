// A whole frame of virtual objects of three types: update each, of which some die and some spawn
// another, and then draw each. An actor lives for 30 to 90 frames, so about one in 60 dies in each.
#include "cases.hpp"

#include <variant>

namespace {

struct Actor {
    Actor(std::uint32_t number, std::uint32_t lifetime) : id(number), frames_left(lifetime) {}
    Actor(const Actor&) = default;
    Actor& operator=(const Actor&) = delete;
    virtual ~Actor() = default;

    /// Returns whether its time is up.
    virtual bool update() = 0;
    [[nodiscard]] virtual std::uint32_t picture() const = 0;

    std::uint32_t id;
    std::uint32_t frames_left;
    float x = 0;
    float y = 0;
    bool is_dead = false; // only the vector uses it
};

/// The types differ in their size and their code. Their functions are real calls in every
/// container, as they would be if each type had a source file of its own.
template <std::uint32_t Kind>
struct Species final : Actor {
    using Actor::Actor;

    [[gnu::noinline]] bool update() override {
        x += state[0];
        y += state[Kind];
        return --frames_left == 0;
    }
    [[nodiscard, gnu::noinline]] std::uint32_t picture() const override { return id + Kind; }

    float state[4 * Kind] = {1, 2};
};

using Pointer = std::unique_ptr<Actor>;
using Variant = std::variant<Species<1>, Species<2>, Species<3>>;

/// Decides what is spawned, in the same way for every container.
struct Spawner {
    /// Returns `make(in_place_type<Type>, id, lifetime)`.
    template <class Make>
    auto next(Make make) {
        const std::uint32_t kind = random.below(3);
        const std::uint32_t lifetime = 30 + random.below(61);
        ++last_id;
        return kind == 0   ? make(std::in_place_type<Species<1>>, last_id, lifetime)
               : kind == 1 ? make(std::in_place_type<Species<2>>, last_id, lifetime)
                           : make(std::in_place_type<Species<3>>, last_id, lifetime);
    }
    template <class Type>
    static Pointer on_heap(std::in_place_type_t<Type> /*type*/, std::uint32_t id,
                           std::uint32_t lifetime) {
        return std::make_unique<Type>(id, lifetime);
    }
    Pointer next_pointer() {
        return next([](auto... parts) { return on_heap(parts...); });
    }

    Random random;
    std::uint32_t last_id = 0;
};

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
    add_game<SweptVector>("swept_vector");
    add_game<ListOfPointers>("list");
});

} // namespace
