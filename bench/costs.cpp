// What the speed costs: memory, and the one call that pays for the edits before it.
#include "cases.hpp"

namespace {

template <class Base>
struct Narrow : Base {
    using Index = std::uint16_t;
    using Generation = std::uint16_t;
};

struct CountingResource : std::pmr::memory_resource {
    void* do_allocate(std::size_t size, std::size_t alignment) override {
        bytes += size;
        return std::pmr::new_delete_resource()->allocate(size, alignment);
    }
    void do_deallocate(void* memory, std::size_t size, std::size_t alignment) override {
        std::pmr::new_delete_resource()->deallocate(memory, size, alignment);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }

    std::size_t bytes = 0;
};

template <class Options>
void add_memory(const std::string& name) {
    constexpr std::size_t size = 16384;
    using List = stable_list::StableList<Sprite, Options, std::pmr::polymorphic_allocator<Sprite>>;
    benchmark::RegisterBenchmark(("memory/16384/" + name).c_str(), [](benchmark::State& state) {
        for ([[maybe_unused]] auto iteration : state) {
            CountingResource resource;
            const List list(size, &resource);
            state.counters["bytes_per_slot"] =
                static_cast<double>(resource.bytes) / size - sizeof(Sprite);
        }
    });
}

template <class Container>
void add_slowest_call(const char* name) {
    add_case<World<Container>>("slowest_call", name, all_sizes(), Age::aged, [](auto& world) {
        world.churn(world.size / 2);
        return seconds_for([&] {
            world.container.end_edits();
            benchmark::DoNotOptimize(std::as_const(world.container.values).begin()->id);
        });
    });
}

const Registration costs([] {
    add_memory<stable_list::DefaultOptions>("stable");
    add_memory<Uncached>("uncached");
    add_memory<Narrow<stable_list::DefaultOptions>>("stable_16_bit");
    add_memory<Narrow<Uncached>>("uncached_16_bit");
    add_slowest_call<Stable<Sprite>>("stable");
    add_slowest_call<TableVector<Sprite>>("table_vector");
});

} // namespace
