// Reading alone. Nothing here calls optimize().
#include "cases.hpp"

namespace {

template <class Range, class Visit>
void visit_in_order(const Range& values, Visit visit) {
    for (const auto& value : values) {
        visit(value);
    }
}
template <class Options, class Visit>
void visit_in_order(const stable_list::StableList<Sprite, Options>& values, Visit visit) {
    values.for_each(visit);
}

template <class Range, class Visit>
void visit_unordered(const Range& values, Visit visit) {
    visit_in_order(values, visit);
}
template <class Visit>
void visit_unordered(const stable_list::StableList<Sprite>& values, Visit visit) {
    values.for_each_unordered(visit);
}

/// The limit for a look-up: unchecked indices into a vector whose objects never move.
struct IndexedVector {
    using Value = Sprite;
    using Handle = std::uint32_t;

    explicit IndexedVector(std::size_t capacity) : values(capacity) {}
    Handle push_back(const Sprite& value) {
        const Handle index = used < values.size() ? used++ : hole;
        values[index] = value;
        return index;
    }
    void erase(Handle index) { hole = index; }
    [[nodiscard]] const Sprite* get(Handle index) const { return &values[index]; }
    void end_edits() {}

    std::vector<Sprite> values;
    Handle used = 0;
    Handle hole = 0;
};

template <class Container>
struct Shuffled : World<Container> {
    Shuffled(std::size_t count, Age age) : World<Container>(count, age) {
        for (std::size_t left = count; left > 1; --left) {
            std::swap(this->handles[left - 1], this->handles[this->random.below(left)]);
        }
    }
};

template <class Container>
void add_look_up(const char* name) {
    add_case<Shuffled<Container>>("look_up", name, all_sizes(), Age::aged, [](const auto& world) {
        Checksum checksum;
        for (const auto handle : world.handles) {
            if (const Sprite* sprite = world.container.get(handle)) {
                checksum.add(sprite->id);
            }
        }
        return checksum.weighted;
    });
}

template <class Container>
void add_unordered(const char* name) {
    add_case<World<Container>>("unordered", name, all_sizes(), Age::aged, [](const auto& world) {
        std::uint32_t sum = 0;
        visit_unordered(world.container.values, [&](const Sprite& sprite) { sum += sprite.id; });
        return sum;
    });
}

const Registration reads([] {
    add_ordered<Sprite>("range_for_aged", all_sizes(), Age::aged,
                        [](const auto& world) { return checksum_of(world.container.values); });

    const auto for_each = [](const auto& world) {
        Checksum checksum;
        visit_in_order(world.container.values, [&](const Sprite& s) { checksum.add(s.id); });
        return checksum.weighted;
    };
    add_ordered<Sprite>("for_each_fresh", all_sizes(), Age::fresh, for_each);
    add_ordered<Sprite>("for_each_aged", all_sizes(), Age::aged, for_each);

    add_unordered<Stable<Sprite>>("stable");
    add_unordered<StdList<Sprite>>("list");
    add_unordered<TableVector<Sprite>>("table_vector");
#ifdef HAVE_PLF_COLONY
    add_unordered<Colony<Sprite>>("colony");
#endif

    add_look_up<Stable<Sprite>>("stable");
    add_look_up<StdList<Sprite>>("list");
    add_look_up<TableVector<Sprite>>("table_vector");
    add_look_up<IndexedVector>("indexed_vector");
});

} // namespace
