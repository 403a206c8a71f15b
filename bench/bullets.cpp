// A whole game frame: move every bullet, kill those whose time is up, spawn as many, and draw.
// A bullet lives for 30 to 90 frames, so about one in 60 dies in each.
#include "cases.hpp"

namespace {

struct Bullet {
    std::uint32_t id;
    std::uint32_t frames_left;
    float x, y, speed_x, speed_y, angle, damage;
};
static_assert(sizeof(Bullet) == sizeof(Sprite));

using Ours = Stable<Bullet>;
using Handle = Ours::Handle;

/// Returns whether its time is up.
[[gnu::always_inline]] inline bool advance(Bullet& bullet) {
    bullet.x += bullet.speed_x;
    bullet.y += bullet.speed_y;
    return --bullet.frames_left == 0;
}

/// `Update` is the way in which the container is updated: `Update{}(container, gun)`.
template <class Container, class Update>
struct Battle {
    Battle(std::size_t count, Age /*always_aged*/) : size(count), container(count + 2) {
        for (int frames = 0; frames < 240; ++frames) {
            frame();
        }
    }

    typename Container::Value fire() {
        typename Container::Value bullet{};
        static_cast<Bullet&>(bullet) = {++last_id, 30 + random.below(61), 0, 0, 1, 2, 0, 1};
        return bullet;
    }

    /// Every other bullet that dies splits in two, which keeps their number level.
    bool splits() { return ++deaths % 2 == 0; }

    std::uint32_t frame() {
        Update{}(container, *this);
        for (std::size_t count = container.values.size(); count < size; ++count) {
            container.push_back(fire());
        }
        return checksum_of(container.values);
    }

    std::size_t size;
    Container container;
    Random random;
    std::uint32_t last_id = 0;
    std::uint32_t deaths = 0;
    std::vector<Bullet> spare; // for a vector that builds its next frame beside this one
};

struct ByForEach {
    template <class T, class Gun>
    void operator()(Stable<T>& container, Gun& /*gun*/) const {
        container.values.for_each([&](auto self, Bullet& bullet) {
            if (advance(bullet)) {
                container.values.erase(self);
            }
        });
    }
};

struct ByRemoveIf {
    template <class Container, class Gun>
    void operator()(Container& container, Gun& /*gun*/) const {
        container.remove_if([](Bullet& bullet) { return advance(bullet); });
    }
    template <class T, class Gun>
    void operator()(Stable<T>& container, Gun& /*gun*/) const {
        container.values.remove_if([](Bullet& bullet) { return advance(bullet); });
    }
    template <class T, class Gun>
    void operator()(BareVector<T>& container, Gun& /*gun*/) const {
        auto kept = container.values.begin();
        for (T bullet : container.values) {
            if (!advance(bullet)) {
                *kept++ = bullet;
            }
        }
        container.values.erase(kept, container.values.end());
    }
};

struct ByIterator {
    template <class Container, class Gun>
    void operator()(Container& container, Gun& /*gun*/) const {
        auto& values = container.values;
        for (auto it = values.begin(); it != values.end();) {
            if (advance(*it)) {
                it = values.erase(it);
            } else {
                ++it;
            }
        }
    }
};

/// The halves take the place of the bullet, and first move in the next frame.
struct Splitting {
    template <class Gun>
    void operator()(Ours& container, Gun& gun) const {
        auto& values = container.values;
        values.for_each([&](Handle self, Bullet& bullet) {
            if (advance(bullet)) {
                if (gun.splits() && values.available() >= 2) {
                    const Handle first = values.insert_after(self, gun.fire());
                    values.insert_after(first, gun.fire());
                }
                values.erase(self);
            }
        });
    }
    template <class Container, class Gun>
    void operator()(Container& container, Gun& gun) const {
        auto& values = container.values;
        for (auto it = values.begin(); it != values.end();) {
            if (!advance(*it)) {
                ++it;
                continue;
            }
            if (gun.splits() && values.size() <= gun.size) {
                values.insert(it, gun.fire());
                values.insert(it, gun.fire());
            }
            it = values.erase(it);
        }
    }
    template <class Gun>
    void operator()(BareVector<Bullet>& container, Gun& gun) const {
        std::size_t count = container.values.size();
        gun.spare.resize(gun.size + 2);
        auto kept = gun.spare.begin();
        for (Bullet bullet : container.values) {
            if (!advance(bullet)) {
                *kept++ = bullet;
                continue;
            }
            if (gun.splits() && count <= gun.size) {
                *kept++ = gun.fire();
                *kept++ = gun.fire();
                count += 2;
            }
            --count;
        }
        gun.spare.erase(kept, gun.spare.end());
        container.values.swap(gun.spare);
    }
};

template <class Container, class Update>
void add_battle(const char* workload, const char* name) {
    add_case<Battle<Container, Update>>(workload, name, game_sizes(), Age::aged,
                                        [](auto& battle) { return battle.frame(); });
}

template <class T>
void add_bullets(const char* workload) {
    add_battle<Stable<T>, ByForEach>(workload, "stable");
    add_battle<StdList<T>, ByIterator>(workload, "list");
    add_battle<PmrList<T>, ByIterator>(workload, "pmr_list");
    add_battle<TableVector<T>, ByRemoveIf>(workload, "table_vector");
    add_battle<BareVector<T>, ByRemoveIf>(workload, "bare_vector");
#ifdef HAVE_BOOST_INTRUSIVE
    add_battle<Intrusive<T>, ByRemoveIf>(workload, "intrusive");
#endif
}

const Registration bullets([] {
    add_bullets<Bullet>("bullets");
    add_bullets<Large<Bullet>>("bullets_120");
    add_battle<Ours, ByRemoveIf>("bullets", "remove_if");
    add_battle<Ours, ByIterator>("bullets", "erase_loop");

    add_battle<Ours, Splitting>("splitting", "stable");
    add_battle<StdList<Bullet>, Splitting>("splitting", "list");
    add_battle<PmrList<Bullet>, Splitting>("splitting", "pmr_list");
    add_battle<BareVector<Bullet>, Splitting>("splitting", "bare_vector");
});

} // namespace
