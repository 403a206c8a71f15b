#ifndef TESTS_SUPPORT_FRAGILE_HPP
#define TESTS_SUPPORT_FRAGILE_HPP

#include <doctest/doctest.h>

struct Blown {};

/// Throws on the n-th call of `burn`.
struct Fuse {
    static inline int remaining = -1;

    static void burn() {
        if (remaining >= 0 && remaining-- == 0) {
            throw Blown{};
        }
    }

    /// Runs `work` with the fuse set to `length`, and returns whether it blew.
    template <class Work>
    static bool blows(int length, Work work) {
        remaining = length;
        bool blew = false;
        try {
            work();
        } catch (const Blown&) {
            blew = true;
        }
        remaining = -1;
        return blew;
    }
};

/// Counts its instances, and burns the fuse whenever one is made.
struct Fragile {
    static inline int alive = 0;

    Fragile(int number) : value(number) {
        Fuse::burn();
        ++alive;
    }
    Fragile(const Fragile& other) : Fragile(other.value) {}
    Fragile& operator=(const Fragile&) = delete;
    ~Fragile() { --alive; }

    friend bool operator==(const Fragile& a, const Fragile& b) { return a.value == b.value; }

    int value;
};

/// Calls `attempt(length)` with ever longer fuses until it returns false: nothing blew.
template <class Attempt>
void at_every_throw_point(Attempt attempt) {
    const int alive_before = Fragile::alive;
    int length = 0;
    for (; attempt(length); ++length) {
        CHECK(Fragile::alive == alive_before);
    }
    CHECK(Fragile::alive == alive_before);
    CHECK(length > 0);
}

#endif // TESTS_SUPPORT_FRAGILE_HPP
