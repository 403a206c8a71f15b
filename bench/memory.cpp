// Heap bytes a slot. A program of its own, as counting them would slow the rivals' allocations.
#include "../tests/support/counting_new.hpp"
#include "cases.hpp"

namespace {

template <class Base>
struct Narrow : Base {
    using Index = std::uint16_t;
    using Generation = std::uint16_t;
};

template <class BytesFor>
void add_bytes(const char* workload, const char* name, const Sizes& sizes, BytesFor bytes_for) {
    for (const std::size_t size : sizes) {
        const auto run = [=](benchmark::State& state) {
            for ([[maybe_unused]] auto iteration : state) {
                state.counters["bytes_per_slot"] =
                    static_cast<double>(bytes_for(size)) / static_cast<double>(size);
            }
        };
        benchmark::RegisterBenchmark(case_name(workload, size, name).c_str(), run);
    }
}

template <class Options>
void add_overhead(const char* name) {
    add_bytes("memory", name, {16384}, [](std::size_t size) {
        const auto make = [&] { benchmark::DoNotOptimize(Stable<Sprite, Options>(size)); };
        return heap_use_of(make).bytes - size * sizeof(Sprite);
    });
}

const Registration footprints([] {
    add_overhead<stable_list::DefaultOptions>("stable");
    add_overhead<Uncached>("uncached");
    add_overhead<Narrow<stable_list::DefaultOptions>>("stable_16_bit");
    add_overhead<Narrow<Uncached>>("uncached_16_bit");
    using Groups = stable_list::Groups<stable_list::Handle<Sprite>, std::uint32_t>;
    add_bytes("groups_memory", "slot", {16384}, [](std::size_t size) {
        return heap_use_of([&] { benchmark::DoNotOptimize(Groups(size, 1)); }).bytes;
    });
    add_bytes("groups_memory", "group", {16384}, [](std::size_t size) {
        return heap_use_of([&] { benchmark::DoNotOptimize(Groups(1, size)); }).bytes;
    });
});

} // namespace
