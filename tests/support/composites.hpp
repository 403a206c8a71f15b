#ifndef TESTS_SUPPORT_COMPOSITES_HPP
#define TESTS_SUPPORT_COMPOSITES_HPP

#include <stable_list/saving/snapshot.hpp>

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

/// Has no default constructor, and may hold more of its kind.
struct Bag {
    Bag(std::string label, std::vector<Bag> contents)
        : name(std::move(label)), inside(std::move(contents)) {}
    friend bool operator==(const Bag& a, const Bag& b) {
        return a.name == b.name && a.inside == b.inside;
    }

    std::string name;
    std::vector<Bag> inside;
};

struct BagCodec {
    void write(stable_list::Writer& out, const Bag& bag) const {
        out.write(bag.name);
        out.write(bag.inside, *this);
    }
    Bag read(stable_list::Reader& in) const {
        return {in.read<std::string>(), in.read<std::vector<Bag>>(*this)};
    }
};

/// Has a part of every composite kind.
using Composite = std::tuple<std::vector<std::optional<short>>, std::array<float, 2>,
                             std::variant<std::monostate, std::string, Bag>,
                             std::map<std::string, std::pair<bool, stable_list::Handle<int>>>,
                             std::set<int>, std::vector<std::tuple<>>>;

/// What tests/golden/v1_composites.snapshot holds.
inline stable_list::StableList<Composite> golden_composites() {
    const Composite full{{-300, std::nullopt},
                         {0.5F, -2.0F},
                         Bag("sack", {Bag("purse", {})}),
                         {{"key", {true, stable_list::Handle<int>::from_parts(3, 7)}}},
                         {2, 1},
                         std::vector<std::tuple<>>(2)};
    return {3, {full, Composite{}}};
}

#endif // TESTS_SUPPORT_COMPOSITES_HPP
