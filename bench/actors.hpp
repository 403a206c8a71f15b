// Virtual objects of three types. Each lives for 30 to 90 frames, so about one in 60 dies in each.
#ifndef BENCH_ACTORS_HPP
#define BENCH_ACTORS_HPP

#include "cases.hpp"

struct Actor {
    Actor(std::uint32_t number, std::uint32_t lifetime) : id(number), frames_left(lifetime) {}
    virtual ~Actor() = default;

    /// Returns whether its time is up.
    virtual bool update() = 0;
    [[nodiscard]] virtual std::uint32_t picture() const = 0;
    [[nodiscard]] virtual std::unique_ptr<Actor> clone() const = 0;

    std::uint32_t id;
    std::uint32_t frames_left;
    float x = 0;
    float y = 0;
    bool is_dead = false; // only the vector uses it

protected:
    Actor(const Actor&) = default;
    Actor& operator=(const Actor&) = default;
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
    [[nodiscard]] std::unique_ptr<Actor> clone() const override {
        return std::make_unique<Species>(*this);
    }

    float state[4 * Kind] = {1, 2};
};

using Pointer = std::unique_ptr<Actor>;
#if STABLE_LIST_VERSION >= 10500 // a baseline may be older
using AnyActor = stable_list::Polymorphic<Actor, sizeof(Species<3>)>;
#endif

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

#endif // BENCH_ACTORS_HPP
