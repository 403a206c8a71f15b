// A small class hierarchy, for the tests of `Polymorphic` and `Pinned`.
#ifndef TESTS_SUPPORT_CREATURES_HPP
#define TESTS_SUPPORT_CREATURES_HPP

#include "testing.hpp"

#include "fragile.hpp"

#include <stable_list/polymorphic.hpp>

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace creatures {

struct Creature;
using Held = stable_list::Polymorphic<Creature, 128>;
using Fixed = stable_list::Pinned<Creature, 128>;

/// `Creature` is still incomplete here.
struct Zoo {
    StableList<Held> held;
    StableList<Fixed> fixed;
};

struct Creature {
    virtual ~Creature() = default;
    [[nodiscard]] virtual char letter() const = 0;
    [[nodiscard]] int weight() const { return body.value; }

    friend bool operator<(const Creature& a, const Creature& b) { return a.weight() < b.weight(); }

    Fragile body; // counts the creatures, and lets each constructor and assignment throw

protected:
    explicit Creature(int number) : body(number) {}
    Creature(const Creature&) = default;
    Creature& operator=(const Creature& other) {
        Fuse::burn();
        body.value = other.body.value;
        return *this;
    }
};

struct Ant : Creature {
    explicit Ant(int number) : Creature(number) {}
    [[nodiscard]] char letter() const override { return 'a'; }
};

struct Named {
    Named() = default;
    Named(const Named&) = default;
    Named& operator=(const Named&) = default;
    virtual ~Named() = default;

    std::string name = "a name that is too long for a string's own buffer";
};

/// `Creature` is not the first base.
struct Bee : Named, Creature {
    explicit Bee(int number) : Creature(number) {}
    [[nodiscard]] char letter() const override { return 'b'; }
};

struct Walker : virtual Creature {
    int legs = 6;
};
struct Swimmer : virtual Creature {
    int fins = 2;
};
/// `Creature` is a virtual base. The const member leaves a crab with no assignment.
struct Crab : Walker, Swimmer {
    explicit Crab(int number) : Creature(number) {}
    [[nodiscard]] char letter() const override { return 'c'; }

    const int claws = 2;
};

/// Only a `Pinned` can hold this, although it claims to have a copy constructor.
struct Hive : Creature {
    explicit Hive(int number) : Creature(number) {}
    [[nodiscard]] char letter() const override { return 'h'; }

    std::vector<std::unique_ptr<int>> cells;
};

/// Reports the start of its life, each assignment to it, and the end of its life.
struct Spy : Creature {
    enum class Event { built, copied, assigned, destroyed };
    using Report = std::function<void(Event, Spy&)>;
    static inline Report report;

    explicit Spy(int number) : Creature(number) { tell(Event::built); }
    Spy(const Spy& other) : Creature(other) { tell(Event::copied); }
    Spy& operator=(const Spy& other) {
        Creature::operator=(other);
        tell(Event::assigned);
        return *this;
    }
    ~Spy() override { tell(Event::destroyed); }
    [[nodiscard]] char letter() const override { return 's'; }

private:
    void tell(Event event) {
        if (report) {
            report(event, *this);
        }
    }
};

/// Receives the spies' reports for as long as it lives.
struct Watch {
    explicit Watch(Spy::Report report) { Spy::report = std::move(report); }
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { Spy::report = nullptr; }
};

/// Each creature's letter and weight, such as "a1b2".
template <class Range>
std::string census(const Range& range) {
    std::string text;
    for (const Creature& creature : range) {
        text += creature.letter();
        text += std::to_string(creature.weight());
    }
    return text;
}

/// Adds "a1b2c3".
template <class List>
void populate(List& list) {
    list.template emplace_back<Ant>(1);
    list.template emplace_back<Bee>(2);
    list.template emplace_back<Crab>(3);
}

/// What a codec's `read` returns for a saved letter and weight.
template <class Holder>
Holder creature_from(char letter, int weight) {
    switch (letter) {
    case 'a':
        return Holder(std::in_place_type<Ant>, weight);
    case 'b':
        return Holder(std::in_place_type<Bee>, weight);
    case 'c':
        return Holder(std::in_place_type<Crab>, weight);
    default:
        return Holder(std::in_place_type<Spy>, weight);
    }
}

} // namespace creatures

#endif // TESTS_SUPPORT_CREATURES_HPP
