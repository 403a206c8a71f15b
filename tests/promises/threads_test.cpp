// Promise 10. These tests are sharpest under ThreadSanitizer.
#include "support/testing.hpp"

#include "support/asserting.hpp"
#include "support/golden_fields.hpp"
#include "support/in_use.hpp"

#include <stable_list/groups.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <numeric>
#include <random>
#include <thread>

namespace {
using List = StableList<unsigned>;

unsigned mix(unsigned sum, unsigned value) {
    return sum * 31 + value;
}

unsigned checksum_by_links(const List& list) {
    unsigned sum = 0;
    for (auto handle = list.front_handle(); handle; handle = list.next(handle)) {
        sum = mix(sum, list[handle]);
    }
    return sum;
}

/// Runs `work(0)` to `work(3)`, released together.
template <class Work>
void race(Work work) {
    std::atomic<int> waiting{4};
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (unsigned id = 0; id < 4; ++id) {
        threads.emplace_back([&, id] {
            for (--waiting; waiting != 0;) {
                std::this_thread::yield();
            }
            work(id);
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
}
} // namespace

TEST_CASE("a walk that prefetches through pointers lets other threads replace their own pointers") {
    using Pointer = std::unique_ptr<std::array<unsigned, 1>>;
    StableList<Pointer> list(std::size_t{2} *
                             stable_list::detail::prefetch_plan<Pointer>.from_length);
    while (!list.full()) {
        list.emplace_back();
    }
    list.pop_front();
    list.optimize(); // the hole makes this rebuild the cache, which turns the prefetching on
    race([&](unsigned id) {
        for (auto [handle, pointer] : list.items()) {
            if (handle.index() % 4 == id) {
                pointer = std::make_unique<std::array<unsigned, 1>>(std::array{id});
            }
        }
    });
    const auto is_wrong = [](auto handle, const Pointer& pointer) {
        return pointer->front() != handle.index() % 4;
    };
    CHECK(list.remove_if(is_wrong) == 0);
}

TEST_CASE("const walks agree while they race to rebuild the cache") {
    constexpr unsigned size = 2000;
    List list(size);
    while (!list.full()) {
        list.push_back(static_cast<unsigned>(list.size()));
    }
    std::mt19937 random(1);
    for (unsigned round = 0; round < 60; ++round) {
        const List& reader = list;
        auto early = reader.begin();
        for (unsigned edit = 0; edit < 10 + round % 6 * 60; ++edit) { // light to heavy wear
            const auto moved = list.handle_at_slot(random() % size);
            list.move_after(moved, list.handle_at_slot(random() % size));
        }
        list.move_to_front(early.handle());

        std::array<unsigned, 4> sums{};
        race([&](unsigned id) {
            if (id == 0) {
                sums[id] = std::accumulate(early, reader.end(), 0U, mix);
            } else if (id == 1) {
                reader.for_each([&](unsigned value) { sums[id] = mix(sums[id], value); });
            } else if (id == 2) {
                sums[id] = std::accumulate(reader.begin(), reader.end(), 0U, mix);
            } else {
                sums[id] = reader.validate() ? checksum_by_links(List(reader)) : 0;
            }
        });
        for (const unsigned sum : sums) {
            REQUIRE(sum == checksum_by_links(list));
        }
    }
}

TEST_CASE("threads may write to distinct elements through iterators") {
    List list(1000);
    while (!list.full()) {
        list.push_front(0);
    }
    race([&](unsigned id) {
        for (auto [handle, value] : list.items()) {
            if (handle.index() % 4 == id) {
                ++value;
            }
        }
    });
    CHECK(std::accumulate(list.begin(), list.end(), 0U) == 1000);
}

TEST_CASE("threads may share the ordered view, and ask for positions while they race to rebuild") {
    List list(1000);
    list.resize(1000);
    for (unsigned round = 0; round < 20; ++round) {
        for (unsigned edit = 0; edit < round * 10; ++edit) {
            list.move_to_front(list.handle_at_slot(edit * 37 % 1000));
        }
        std::atomic<int> wrong{0};
        race([&](unsigned id) {
            const auto handle = list.handle_at_position(100 + id * 200);
            wrong += list.position_of(handle) != 100 + id * 200 ||
                     !list.precedes(handle, list.back_handle());
        });
        const auto view = list.ordered();
        race([&](unsigned id) {
            const auto first = view.begin() + static_cast<std::ptrdiff_t>(id) * 250;
            for (auto it = first; it != first + 250; ++it) {
                *it = static_cast<unsigned>(*list.position_of(it.handle()));
            }
        });
        CHECK(wrong == 0);
        CHECK(std::is_sorted(list.begin(), list.end()));
        CHECK(list.back() == 999);
    }
}

TEST_CASE("many threads may read const groups at once, stale members and all") {
    List list(100);
    stable_list::Groups<List::handle_type> editable;
    for (unsigned value = 0; value < 100; ++value) {
        editable.set(list, list.push_back(value), value % 2);
    }
    list.remove_if([](unsigned value) { return value < 50; });
    const auto& groups = editable;
    std::size_t sums[2] = {};
    const auto read = [&](std::size_t* sum) {
        groups.for_each(list, 0, [&](unsigned value) { *sum += value; });
        *sum += groups.count(list, 1) + groups.front(list, 1).index();
    };
    std::thread other(read, &sums[0]);
    read(&sums[1]);
    other.join();
    CHECK((sums[0] == 1850 + 25 + 51 && sums[1] == sums[0]));
}

TEST_CASE("an editing walk that ends inside another thread's editing walk asserts") {
    List list(4, {1, 2});
    with_every_walk(list, [&](const Use& walk) {
        for (const bool edits : {false, true}) {
            // The threads take turns, so the walks overlap but no access races.
            expect_assert("walk a const list", [&] {
                std::promise<void> second_is_walking;
                std::promise<void> first_has_ended;
                std::thread second;
                walk([&] {
                    if (second.joinable()) {
                        return;
                    }
                    if (edits) {
                        list.erase(list.back_handle());
                    }
                    second = std::thread([&] {
                        list.for_each([&](unsigned) {
                            second_is_walking.set_value();
                            first_has_ended.get_future().wait();
                            return Walk::stop;
                        });
                    });
                    second_is_walking.get_future().wait();
                });
                first_has_ended.set_value();
                second.join();
            });
        }
    });
}

TEST_CASE("threads save and load through one const Registry") {
    const dungeon::Types& types = dungeon::types();
    const dungeon::Actors actors = dungeon::golden_actors();
    const auto round_trip = [&] {
        const Bytes bytes = save_snapshot(actors, types);
        dungeon::Actors loaded;
        return load_snapshot(loaded, bytes.data(), bytes.size(), types) &&
               save_snapshot(loaded, types) == bytes;
    };
    bool other_works = false;
    std::thread other([&] { other_works = round_trip(); });
    const bool works = round_trip();
    other.join();
    CHECK((works && other_works));
}
