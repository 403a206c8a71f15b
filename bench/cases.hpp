// Registers cases named "workload/size/container".
#ifndef BENCH_CASES_HPP
#define BENCH_CASES_HPP

#include "rivals.hpp"
#include "world.hpp"

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdlib>
#include <memory>
#include <string>

using Sizes = std::vector<std::size_t>;
inline Sizes game_sizes() {
    return {128, 1024, 16384, 131072};
}

using VectorWorld = BareWorld<BareVector<Sprite>, Stable<Sprite>>;

inline std::string case_name(const std::string& workload, std::size_t size, const char* container) {
    return workload + "/" + std::to_string(size) + "/" + container;
}

/// The world of the case that is running. Google Benchmark enters a case many times, and ageing is
/// slow, so it is kept until the next case begins.
struct Fixture {
    std::string name;
    std::shared_ptr<void> world;
    std::uint32_t checksum = 0;

    static Fixture& current() {
        static Fixture fixture;
        return fixture;
    }
};

/// `scripts/bench --instructions` has callgrind count what runs inside this function.
template <class Once>
[[gnu::noinline]] void counted_steps(long count, Once once) {
    for (; count != 0; --count) {
        benchmark::DoNotOptimize(once());
    }
}

/// Set while the instructions of a step that times itself are counted.
inline bool counts_timed_work = false;

/// Times only part of a step, for steps that need untimed preparation. Returns seconds.
template <class Work>
double seconds_for(Work work) {
    const auto once = [&]() __attribute__((noinline)) {
        work();
        return 0;
    };
    const auto start = std::chrono::steady_clock::now();
    counts_timed_work ? counted_steps(1, once) : static_cast<void>(once());
    benchmark::ClobberMemory();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Runs `count` steps, of which callgrind counts the part that would be timed.
template <bool TimesItself, class Once>
void count_steps(long count, Once once) {
    if constexpr (TimesItself) {
        counts_timed_work = true;
        for (; count != 0; --count) {
            once();
        }
        counts_timed_work = false;
    } else {
        counted_steps(count, once);
    }
}

/// The checksum of a world whose step times itself. A world may have an overload of its own.
template <class WorldType>
std::uint32_t checksum_of_world(const WorldType& world) {
    return checksum_of(world.container.values);
}

/// `step(world)` is one iteration. If it returns a double, that is its own timing of itself;
/// otherwise it returns a checksum. All containers must agree on the checksum of the first few
/// steps, which the runner checks. `step` is out of line, as a game's frame would be.
template <class WorldType, class Step>
void add_case(const std::string& workload, const char* container, const Sizes& sizes, Age age,
              Step step) {
    constexpr bool times_itself = std::is_same_v<std::invoke_result_t<Step, WorldType&>, double>;
    for (const std::size_t size : sizes) {
        const std::string name = case_name(workload, size, container);
        const auto run = [=](benchmark::State& state) {
            const auto once = [&](WorldType & world) __attribute__((noinline)) {
                return step(world);
            };
            Fixture& fixture = Fixture::current();
            if (fixture.name != name) {
                fixture = {name, nullptr, 0};
                const auto world = std::make_shared<WorldType>(size, age);
                fixture.world = world;
                for (int warm_up = 0; warm_up < 3; ++warm_up) {
                    [[maybe_unused]] const auto result = once(*world);
                    if constexpr (times_itself) {
                        fixture.checksum += checksum_of_world(*world);
                    } else {
                        fixture.checksum += result;
                    }
                }
                if (const char* const steps = std::getenv("COUNTED_STEPS")) {
                    count_steps<times_itself>(std::strtol(steps, nullptr, 10),
                                              [&] { return once(*world); });
                }
            }
            WorldType& world = *static_cast<WorldType*>(fixture.world.get());
            double timed = 0;
            for ([[maybe_unused]] auto iteration : state) {
                if constexpr (times_itself) {
                    timed += once(world);
                } else {
                    benchmark::DoNotOptimize(once(world));
                }
            }
            state.counters["checksum"] = fixture.checksum;
            if (times_itself) {
                state.counters["timed_ns"] = {timed * 1e9, benchmark::Counter::kAvgIterations};
            }
        };
        benchmark::RegisterBenchmark(name.c_str(), run);
    }
}

/// Adds a workload for the linked containers, which can do everything.
template <class T, class Step>
void add_lists(const std::string& workload, const Sizes& sizes, Age age, Step step) {
    add_case<World<Stable<T>>>(workload, "stable", sizes, age, step);
    add_case<World<Stable<T, Uncached>>>(workload, "uncached", sizes, age, step);
    add_case<World<StdList<T>>>(workload, "list", sizes, age, step);
    add_case<World<PmrList<T>>>(workload, "pmr_list", sizes, age, step);
#ifdef HAVE_BOOST_INTRUSIVE
    add_case<World<Intrusive<T>>>(workload, "intrusive", sizes, age, step);
#endif
}

/// Adds a workload for every ordered container.
template <class T, class Step>
void add_ordered(const std::string& workload, const Sizes& sizes, Age age, Step step) {
    add_lists<T>(workload, sizes, age, step);
    add_case<World<TableVector<T>>>(workload, "table_vector", sizes, age, step);
}

/// Adds a workload for the other two storages.
template <class Step>
void add_storages(const std::string& workload, Step step) {
    using stable_list::Inline;
    add_case<World<Stable<Sprite, Stored<stable_list::Paged>>>>(workload, "paged", game_sizes(),
                                                                Age::aged, step);
    add_case<World<Stable<Sprite, Stored<Inline<128>>>>>(workload, "inline", {128}, Age::aged,
                                                         step);
}

/// Runs a function before `main`, to register a file's cases.
struct Registration {
    explicit Registration(void (*add_cases)()) { add_cases(); }
};

#endif // BENCH_CASES_HPP
