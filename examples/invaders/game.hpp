// The rules. A Game is a plain value, so a copy of one is a save state.
#ifndef INVADERS_GAME_HPP
#define INVADERS_GAME_HPP

#include "../stage/stage.hpp"
#include "art.hpp"

#include <algorithm>
#include <cstdint>

enum class Kind : std::uint8_t { player, invader, shot, bomb, explosion, brick, digit, life };

/// A game object. Its position is kept once, in the stage object that shows it.
struct Actor {
    Kind kind;
    StageHandle view;
    int number; // an explosion's frames left, a digit's place value, or which life
};
using ActorHandle = stable_list::Handle<Actor>;

struct Input {
    int steer = 0; // -1, 0 or 1
    bool fire = false;
};

struct Game {
    Stage stage{240, 200, 128};
    stable_list::StableList<Actor> actors{128};
    ActorHandle last_shot; // goes stale when the shot does, which reloads the gun
    int frame = 0;
    int score = 0;
    int lives = 0;
    int march = 1; // which way the invaders step
    std::uint32_t seed = 1;

    Game() { restart(); }

    void update(Input input) {
        ++frame;
        if (lives == 0) {
            return input.fire && frame % 30 == 0 ? restart() : void();
        }
        const int invaders = count(Kind::invader);
        if (invaders == 0) {
            return add_wave();
        }
        const bool steps = frame % (2 + invaders / 3) == 0;
        const bool turns = steps && invaders_are_at_the_edge();
        march = turns ? -march : march;
        // Actors add and erase one another in here. The new ones wait for the next frame.
        actors.for_each([&](ActorHandle self, Actor& actor) {
            switch (actor.kind) {
            case Kind::player:
                return update_player(actor, input);
            case Kind::invader:
                return update_invader(self, steps && !turns ? 2 * march : 0, turns ? 6 : 0,
                                      invaders);
            case Kind::shot:
                return update_missile(self, -4, Kind::invader);
            case Kind::bomb:
                return update_missile(self, 1, Kind::player);
            case Kind::explosion:
                return --actor.number == 0 ? remove(self) : void();
            case Kind::digit:
                bitmap_of(actor).id = zero + score / actor.number % 10;
                return;
            case Kind::life:
                return actor.number >= lives ? remove(self) : void();
            case Kind::brick:
                return;
            }
        });
    }

    [[nodiscard]] int count(Kind kind) const {
        const auto is_kind = [=](const Actor& actor) { return actor.kind == kind; };
        return static_cast<int>(std::count_if(actors.begin(), actors.end(), is_kind));
    }

private:
    static constexpr int ground = 194;

    void restart() {
        stage.children().clear();
        actors.clear();
        score = 0;
        lives = 3;
        stage.add_child(Bitmap{moon, 150, 24});
        stage.add_child(Rect{stage.width(), 1, 0, ground});
        spawn(Kind::player, Bitmap{ship, 114, ground - 9});
        for (int brick = 0; brick < 32; ++brick) {
            spawn(Kind::brick,
                  Rect{5, 4, 24 + brick / 8 * 56 + brick % 4 * 6, 164 + brick / 4 % 2 * 5});
        }
        for (int place = 1, x = 36; place <= 10'000; place *= 10, x -= 8) {
            spawn(Kind::digit, Bitmap{zero, x, 4}, place);
        }
        for (int life = 0; life < lives; ++life) {
            spawn(Kind::life, Bitmap{ship, 224 - 14 * life, 5}, life);
        }
        add_wave();
    }

    void add_wave() {
        for (int row = 0; row < 5; ++row) {
            for (int column = 0; column < 11; ++column) {
                const int art = row == 0 ? moth : row < 3 ? jelly : beetle;
                spawn(Kind::invader, Bitmap{art, 34 + 16 * column, 26 + 13 * row});
            }
        }
    }

    /// Null if the stage is full: a game would rather miss a bomb than stop.
    ActorHandle spawn(Kind kind, const StageObject& look, int number = 0) {
        const StageHandle view = stage.add_child(look);
        return view ? actors.emplace_back(kind, view, number) : ActorHandle{};
    }

    void remove(ActorHandle handle) {
        if (const std::optional<Actor> actor = actors.take(handle)) {
            stage.remove_child(actor->view);
        }
    }

    /// A missile starts behind whoever fires it, though it is added later.
    ActorHandle fire(const Actor& from, Kind kind, Art art) {
        const Bitmap gun = bitmap_of(from);
        const ActorHandle missile =
            spawn(kind, Bitmap{art, gun.x + 5 - picture_of(art).width / 2, gun.y + 2});
        if (missile) {
            stage.children().move_before(actors[missile].view, from.view);
        }
        return missile;
    }

    void update_player(const Actor& player, Input input) {
        int& x = bitmap_of(player).x;
        x = std::clamp(x + 2 * input.steer, 2, stage.width() - 13);
        if (input.fire && !actors.contains(last_shot)) {
            last_shot = fire(player, Kind::shot, shot);
        }
    }

    void update_invader(ActorHandle self, int across, int down, int invaders) {
        Bitmap& bitmap = bitmap_of(actors[self]);
        if (across != 0 || down != 0) {
            bitmap = {bitmap.id ^ 1, bitmap.x + across, bitmap.y + down};
            remove(touched_by(self, Kind::brick));
            lives = bitmap.y > ground - 16 ? 0 : lives;
        }
        seed = seed * 1664525U + 1013904223U;
        if ((seed >> 16U) % static_cast<std::uint32_t>(40 * invaders) == 0) {
            fire(actors[self], Kind::bomb, bomb);
        }
    }

    void update_missile(ActorHandle self, int speed, Kind target) {
        const int y = bitmap_of(actors[self]).y += speed;
        const ActorHandle brick = touched_by(self, Kind::brick);
        const ActorHandle victim = touched_by(self, target);
        if (victim) {
            const Rect box = box_of(actors[victim]);
            spawn(Kind::explosion, Bitmap{blast, box.x - 5, box.y - 4}, 20);
            if (target == Kind::invader) {
                score += 10;
                remove(victim);
            } else {
                lives = std::max(lives - 1, 0);
            }
        }
        if (brick || victim || y < 16 || y > ground - 4) {
            remove(brick);
            remove(self);
        }
    }

    [[nodiscard]] ActorHandle touched_by(ActorHandle self, Kind kind) const {
        const Rect a = box_of(actors[self]);
        for (const auto [handle, other] : actors.items()) {
            if (other.kind == kind) {
                const Rect b = box_of(other);
                if (a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
                    b.y < a.y + a.height) {
                    return handle;
                }
            }
        }
        return {};
    }

    [[nodiscard]] bool invaders_are_at_the_edge() const {
        return std::any_of(actors.begin(), actors.end(), [&](const Actor& actor) {
            const int x = box_of(actor).x + 2 * march;
            return actor.kind == Kind::invader && (x < 2 || x > stage.width() - 13);
        });
    }

    Bitmap& bitmap_of(const Actor& actor) {
        return std::get<Bitmap>(stage.children().at(actor.view));
    }

    [[nodiscard]] Rect box_of(const Actor& actor) const {
        const StageObject& object = stage.children().at(actor.view);
        if (const auto* bitmap = std::get_if<Bitmap>(&object)) {
            const Picture& picture = picture_of(bitmap->id);
            return {picture.width, picture.rows(), bitmap->x, bitmap->y};
        }
        return std::get<Rect>(object);
    }
};

/// What headless mode plays: sweep from side to side, firing.
inline Input scripted_input(int frame) {
    return {frame / 90 % 2 == 0 ? 1 : -1, true};
}

#endif // INVADERS_GAME_HPP
