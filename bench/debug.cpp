// What a debug build runs: no optimisation. The loops use plain pointers and arithmetic, so that
// they count the container's own calls.
#include "cases.hpp"
#include "group_walk.hpp"

namespace {

#ifdef __clang__
constexpr const char* compiler = "_clang";
#else
constexpr const char* compiler = "_gcc";
#endif

constexpr std::size_t count = 1024;
constexpr std::size_t scatter = 389; // odd, so its multiples reach every index

using Ours = World<Stable<Sprite>>;
using List = World<StdList<Sprite>>;

template <class WorldType, class Step>
void add_debug(const char* workload, const char* container, Step step) {
    add_case<WorldType>(std::string("debug_") + workload + compiler, container, {count}, Age::aged,
                        step);
}

void add_edits() {
    const auto by_handle = [](auto& world) {
        auto* const handles = world.handles.data();
        const Sprite sprite{};
        for (std::size_t i = 0; i < count; ++i) {
            auto& handle = handles[i * scatter % count];
            world.container.erase(handle);
            handle = world.container.push_back(sprite);
        }
        return sprite.id;
    };
    add_debug<Ours>("edits", "stable", by_handle);
    add_debug<List>("edits", "list", by_handle);
    add_debug<VectorWorld>("edits", "bare_vector", [](VectorWorld& world) {
        std::vector<Sprite>& values = world.container.values;
        const Sprite sprite{};
        for (std::size_t i = 0; i < count; ++i) { // swap and pop, which keeps no order
            values[i * scatter % count] = values.back();
            values.pop_back();
            values.push_back(sprite);
        }
        return sprite.id;
    });
}

void add_look_ups() {
    add_debug<Ours>("look_up", "stable", [](Ours& world) {
        const auto* const handles = world.handles.data();
        std::uint32_t sum = 0;
        for (std::size_t i = 0; i < count; ++i) {
            sum += world.container.values[handles[i]].id;
        }
        return sum;
    });
    // A game that keeps its handles as plain integers.
    add_debug<Ours>("handle_bits", "stable", [](Ours& world) {
        const auto* const handles = world.handles.data();
        std::uint32_t sum = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const auto handle = stable_list::Handle<Sprite>::from_bits(handles[i].bits());
            sum += handle && handle != handles[0] ? handle.index() : 0;
        }
        return sum;
    });
    add_debug<List>("look_up", "list", [](List& world) {
        const auto* const handles = world.handles.data();
        std::uint32_t sum = 0;
        for (std::size_t i = 0; i < count; ++i) {
            sum += (*handles[i]).id;
        }
        return sum;
    });
    add_debug<VectorWorld>("look_up", "bare_vector", [](VectorWorld& world) {
        std::uint32_t sum = 0;
        for (std::size_t i = 0; i < count; ++i) {
            sum += world.container.values[i].id;
        }
        return sum;
    });
}

void add_walks() {
    const auto by_range_for = [](auto& world) {
        std::uint32_t sum = 0;
        for (const Sprite& sprite : world.container.values) {
            sum += sprite.id;
        }
        return sum;
    };
    add_debug<Ours>("range_for", "stable", by_range_for);
    add_debug<Ours>("for_each", "stable", [](Ours& world) {
        std::uint32_t sum = 0;
        world.container.values.for_each([&sum](Sprite& sprite) { sum += sprite.id; });
        return sum;
    });
    for (const char* workload : {"range_for", "for_each"}) { // a range-for is their quickest walk
        add_debug<List>(workload, "list", by_range_for);
        add_debug<VectorWorld>(workload, "bare_vector", by_range_for);
    }
}

const Registration debug_cases([] {
    add_edits();
    add_look_ups();
    add_walks();
    const auto frame = [](auto& world) { return world.frame(10, false); };
    add_debug<Ours>("frame", "stable", frame);
    add_debug<List>("frame", "list", frame);
    add_debug<World<TableVector<Sprite>>>("frame", "table_vector", frame);
    add_group_walks(std::string("debug_group_walk") + compiler, {count});
});

} // namespace
