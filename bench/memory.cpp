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

struct SnapshotBytes {
    explicit SnapshotBytes(std::size_t size) {
        World<Stable<Sprite>> world(size, Age::aged);
        auto& list = world.container.values;
        std::vector<std::byte> bytes = stable_list::save_snapshot(list, stable_list::RawCodec{});
        file = bytes.size();
        bytes.clear();
        stable_list::Writer out(bytes);
        saving = heap_use_of([&] { save_snapshot(list, out, stable_list::RawCodec{}); }).bytes;
        loading = heap_use_of([&] {
                      static_cast<void>(
                          load_snapshot(list, bytes.data(), bytes.size(), stable_list::RawCodec{}));
                  }).bytes;
    }

    std::size_t file;
    std::size_t saving;
    std::size_t loading;
};

const Registration memory([] {
    add_overhead<stable_list::DefaultOptions>("stable");
    add_overhead<Uncached>("uncached");
    add_overhead<Narrow<stable_list::DefaultOptions>>("stable_16_bit");
    add_overhead<Narrow<Uncached>>("uncached_16_bit");
    const Sizes sizes = all_sizes();
    add_bytes("snapshot_bytes", "file", sizes, [](auto n) { return SnapshotBytes(n).file; });
    add_bytes("snapshot_bytes", "saving", sizes, [](auto n) { return SnapshotBytes(n).saving; });
    add_bytes("snapshot_bytes", "loading", sizes, [](auto n) { return SnapshotBytes(n).loading; });
});

} // namespace
