// What tests/golden/v1_containers_*.json hold. Release 1.0.0 saved them.
#ifndef TESTS_SUPPORT_GOLDEN_CONTAINERS_HPP
#define TESTS_SUPPORT_GOLDEN_CONTAINERS_HPP

#include <stable_list/adapters/nlohmann_json.hpp>

#include <array>
#include <cstdint>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

enum class Team { red, blue };
NLOHMANN_JSON_SERIALIZE_ENUM(Team, {{Team::red, "red"}, {Team::blue, "blue"}})

/// Its own spelling is a number too, but another one.
enum class Coin { copper, gold };
NLOHMANN_JSON_SERIALIZE_ENUM(Coin, {{Coin::copper, 1}, {Coin::gold, 100}})

struct Chest {
    std::array<std::uint8_t, 3> colour;
    std::array<float, 2> size;
    std::array<char, 2> initials;
    std::map<std::string, unsigned> loot;
    std::map<int, std::vector<double>> curves;
    std::unordered_map<std::string, std::pair<int, bool>> locks;
    std::multimap<std::string, int> notes;
    std::tuple<std::string, std::int64_t, std::set<int>> maker;
    std::deque<std::list<std::forward_list<short>>> grid;
    Team owner;
    std::vector<Team> visitors;
    std::map<Team, Coin> prices;
    Coin fee;

    template <class Self, class Visit>
    static void each_field(Self& chest, Visit visit) {
        visit("colour", chest.colour);
        visit("size", chest.size);
        visit("initials", chest.initials);
        visit("loot", chest.loot);
        visit("curves", chest.curves);
        visit("locks", chest.locks);
        visit("notes", chest.notes);
        visit("maker", chest.maker);
        visit("grid", chest.grid);
        visit("owner", chest.owner);
        visit("visitors", chest.visitors);
        visit("prices", chest.prices);
        visit("fee", chest.fee);
    }
    [[nodiscard]] auto fields() const {
        return std::tie(colour, size, initials, loot, curves, locks, notes, maker, grid, owner,
                        visitors, prices, fee);
    }
    friend bool operator==(const Chest& a, const Chest& b) { return a.fields() == b.fields(); }
};

struct ChestJson {
    void write(stable_list::JsonWriter& out, const Chest& chest) const {
        Chest::each_field(chest,
                          [&](const char* name, const auto& field) { out.write(name, field); });
    }
    Chest read(stable_list::JsonReader& in) const {
        Chest chest{};
        Chest::each_field(chest, [&](const char* name, auto& field) {
            field = in.read<std::decay_t<decltype(field)>>(name);
        });
        return chest;
    }
};

inline stable_list::StableList<Chest> golden_chests() {
    const Chest full{{255, 0, 7},
                     {0.1F, -2},
                     {'A', '\xE9'},
                     {{"gold", 5}, {"keys", 4000000000}},
                     {{-1, {0.5, 1e100}}, {2, {}}},
                     {{"lid", {3, true}}},
                     {{"a", 1}, {"b", 2}},
                     {"smith", -9'000'000'000, {1, 2}},
                     {{{1, 2}, {}}, {}},
                     Team::blue,
                     {Team::blue, Team::red},
                     {{Team::red, Coin::copper}, {Team::blue, Coin::gold}},
                     Coin::gold};
    return {4, {full, Chest{}}};
}

#endif // TESTS_SUPPORT_GOLDEN_CONTAINERS_HPP
