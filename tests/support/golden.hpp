// What the files in tests/golden hold. They were saved by a release, so they are never regenerated.
#ifndef TESTS_SUPPORT_GOLDEN_HPP
#define TESTS_SUPPORT_GOLDEN_HPP

#include <stable_list/saving/snapshot.hpp>

#include <cstdint>
#include <fstream>
#include <sstream>
#include <string>
#include <tuple>

inline std::string golden_file(const std::string& name) {
    std::ostringstream contents;
    contents << std::ifstream(GOLDEN_DIRECTORY "/" + name, std::ios::binary).rdbuf();
    return contents.str();
}

struct UnitOptions : stable_list::DefaultOptions {
    using Index = std::uint16_t;
    using Generation = std::uint8_t;
};

enum class Side : std::uint8_t { ally = 1, enemy = 200 };

/// Has a field of every kind that a file carries.
struct Unit {
    std::string name;
    float x;
    double mass;
    std::int64_t score;
    bool asleep;
    Side side;
    stable_list::Handle<Unit, UnitOptions> target;

    [[nodiscard]] auto fields() const {
        return std::tie(name, x, mass, score, asleep, side, target);
    }
    friend bool operator==(const Unit& a, const Unit& b) { return a.fields() == b.fields(); }
};

using Units = stable_list::StableList<Unit, UnitOptions>;

struct UnitCodec {
    static constexpr const char* tag = "Unit";
    static constexpr std::uint32_t version = 3;

    void write(stable_list::Writer& out, const Unit& unit) const {
        std::apply([&](const auto&... field) { out.write_each(field...); }, unit.fields());
    }
    Unit read(stable_list::Reader& in) const {
        return {in.read<std::string>(),       in.read<float>(), in.read<double>(),
                in.read<std::int64_t>(),      in.read<bool>(),  in.read<Side>(),
                in.read<Units::handle_type>()};
    }
};

/// Has a slot of every kind: retired, reused, linked, detached and free.
inline Units golden_units() {
    Units units(10);
    for (int round = 0; round < 257; ++round) {
        units.erase(units.emplace_back());
    }
    const auto knight =
        units.push_back({"knight", 0.1F, 80.5, -9'000'000'000, false, Side::ally, {}});
    const auto first_gone = units.emplace_back();
    const auto troll = units.push_front({"tr\xC3\xB6ll", -3, 1e100, 7, true, Side::enemy, knight});
    units.detach(units.push_back({"ghost", 0, 0, 0, false, Side::enemy, first_gone}));
    const auto second_gone = units.emplace_back();
    units[knight].target = troll;
    units.erase(first_gone);
    units.erase(second_gone);
    return units;
}

#endif // TESTS_SUPPORT_GOLDEN_HPP
