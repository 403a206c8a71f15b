// Calls that docs/reference.md calls O(1), in the patterns most likely to break that. Each runs at
// n and 10n, and must take about as long.
#include "cases.hpp"

#include <cmath>
#include <stdexcept>

namespace {

using stable_list::Walk;

/// Leaves debris in the middle of its list when it dies, if it is given one.
template <class Options>
struct Ship {
    explicit Ship(stable_list::StableList<Ship, Options>* owner = nullptr) : list(owner) {}
    Ship(const Ship& /*other*/) {}
    Ship& operator=(const Ship&) = delete;
    ~Ship() {
        if (list != nullptr) {
            list->emplace_after(list->front_handle());
        }
    }

    stable_list::StableList<Ship, Options>* list = nullptr;
};

/// A list of `size` elements, with two slots to spare.
template <class T, class Options>
struct Filled {
    Filled(std::size_t size, Age /*always_fresh*/) : list(size + 2) {
        while (list.size() < size) {
            list.emplace_back();
        }
    }

    stable_list::StableList<T, Options> list;
};

template <class Options, class Step>
void add_pattern(const char* name, const Sizes& sizes, const std::string& pattern, Step step) {
    add_case<Filled<int, Options>>("cost_" + pattern, name, sizes, Age::fresh, [=](auto& world) {
        step(world.list);
        return static_cast<std::uint32_t>(world.list.size());
    });
}

template <class List>
void peek(const List& list) {
    benchmark::DoNotOptimize(*std::next(list.begin()));
    benchmark::DoNotOptimize(*std::next(list.rbegin()));
}

template <class Options>
void add_patterns(const char* name, const Sizes& sizes) {
    const auto add = [&](const char* pattern, auto step) {
        add_pattern<Options>(name, sizes, pattern, step);
    };
    add("queue", [](auto& list) {
        list.erase(list.begin());
        list.push_back(1);
        peek(list);
    });
    add("stack", [](auto& list) {
        list.push_back(1);
        peek(list);
        list.pop_back();
    });
    add("lru", [](auto& list) {
        list.splice(list.begin(), list, std::prev(list.end()));
        peek(list);
    });
    add("const_walk_that_stops", [](auto& list) {
        list.erase(list.next(list.front_handle()));
        list.push_back(1);
        int steps = 0;
        std::as_const(list).for_each([&](int) { return ++steps < 3 ? Walk::proceed : Walk::stop; });
        benchmark::DoNotOptimize(steps);
    });
    add("nested_walks_that_insert", [](auto& list) {
        list.for_each([&](auto outer, int) {
            list.insert_after(outer, 1);
            list.for_each_reverse([&](auto inner, int) {
                list.erase(list.insert_before(inner, 1));
                return Walk::stop;
            });
            list.erase(outer);
            return Walk::stop;
        });
    });
    add("detach_and_undo", [](auto& list) {
        const auto hidden = list.next(list.front_handle());
        list.detach(hidden);
        peek(list);
        list.move_after(hidden, list.front_handle());
    });
    add("once_large", [](auto& list) {
        while (list.size() > 8) {
            list.pop_back();
        }
        list.push_back(1);
        list.reverse();
        list.sort();
        list.remove_if([](int value) { return value == 1; });
        list.optimize();
    });
    if (!std::is_same_v<typename Options::Storage, stable_list::Paged>) {
        add("refused_add", [](auto& list) {
            try {
                for (;;) {
                    list.push_back(1);
                }
            } catch (const std::length_error& error) {
                benchmark::DoNotOptimize(error.what());
            }
        });
    }
    add_case<Filled<Ship<Options>, Options>>(
        "cost_erase_leaves_debris", name, sizes, Age::fresh, [](auto& world) {
            world.list.erase(world.list.find(world.list.emplace_back(&world.list)));
            world.list.pop_front();
            return static_cast<std::uint32_t>(world.list.size());
        });
}

/// Every element has a group of its own, under `key_for(slot, side)`. A step looks up 64.
void add_keys(const std::string& pattern, const Sizes& sizes,
              std::uint64_t (*key_for)(std::uint64_t slot, std::uint64_t side)) {
    struct Keyed : Filled<int, stable_list::DefaultOptions> {
        using Filled::Filled;
        stable_list::Groups<stable_list::Handle<int>, std::uint64_t> groups;
        std::vector<std::uint64_t> keys;
        Random random;
    };
    add_case<Keyed>("cost_" + pattern, "stable", sizes, Age::fresh, [=](Keyed& world) {
        for (std::size_t slot = world.keys.size(); slot < world.list.size(); ++slot) {
            world.keys.push_back(
                key_for(slot, static_cast<std::uint64_t>(std::sqrt(world.list.size()))));
            world.groups.set(world.list, world.list.handle_at_slot(slot), world.keys.back());
        }
        std::size_t found = 0;
        for (int count = 0; count < 64; ++count) {
            found +=
                world.groups.count(world.list, world.keys[world.random.below(world.keys.size())]);
        }
        return static_cast<std::uint32_t>(found);
    });
}

/// A client that is told of every element in a shuffled order, and then clears. A step adds 400.
void add_chosen_handles(const Sizes& sizes) {
    struct Client {
        Client(std::size_t size, Age /*always_fresh*/) : list(size), order(size) {
            Random random;
            for (std::uint32_t slot = 0; slot < size; ++slot) {
                order[slot] = slot;
                std::swap(order[slot], order[random.below(slot + 1)]);
            }
        }
        stable_list::StableList<int> list;
        std::vector<std::uint32_t> order;
    };
    add_case<Client>("cost_try_emplace_as", "stable", sizes, Age::fresh, [](Client& client) {
        if (client.list.full()) {
            client.list.clear();
        }
        for (int count = 0; count < 400; ++count) {
            const std::uint32_t slot = client.order[client.list.size()];
            if (!client.list.try_emplace_as(stable_list::Handle<int>::from_parts(slot, 1), 0)) {
                throw std::logic_error("a free slot was refused");
            }
        }
        return static_cast<std::uint32_t>(client.list.size());
    });
}

const Registration costs([] {
    const Sizes sizes{4000, 40000};
    add_patterns<stable_list::DefaultOptions>("stable", sizes);
    add_patterns<Uncached>("uncached", sizes);
    add_patterns<Stored<stable_list::Paged>>("paged", sizes);
    add_keys("dense_keys", sizes, [](std::uint64_t slot, std::uint64_t) { return slot; });
    add_keys("random_keys", sizes, [](std::uint64_t slot, std::uint64_t) {
        return stable_list::detail::xxh::finished(slot);
    });
    add_keys("packed_keys", sizes, [](std::uint64_t slot, std::uint64_t side) {
        return slot / side << 32U | slot % side;
    });
    add_keys("keys_times_64", sizes, [](std::uint64_t slot, std::uint64_t) { return slot * 64; });
    add_chosen_handles(sizes);
});

} // namespace
