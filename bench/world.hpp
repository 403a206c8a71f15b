#ifndef BENCH_WORLD_HPP
#define BENCH_WORLD_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

struct Sprite {
    std::uint32_t id;
    float y, x, speed_x, speed_y, angle, scale;
    std::uint32_t table_row; // only TableVector::sort uses it
};
/// An object of a real game's size.
template <class Small>
struct Large : Small {
    float more[22];
};
static_assert(sizeof(Sprite) == 32 && sizeof(Large<Sprite>) == 120);

/// A linear congruential generator. <random>'s would cost more than the edits being timed.
class Random {
public:
    std::uint32_t below(std::size_t count) {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<std::uint32_t>((state_ >> 32U) * count >> 32U);
    }

private:
    std::uint64_t state_ = 1;
};

/// Depends on the order, and costs two additions an element, so it hides little of a walk's cost.
struct Checksum {
    std::uint32_t sum = 0;
    std::uint32_t weighted = 0;

    void add(std::uint32_t id) { weighted += sum += id; }
};

template <class Range>
std::uint32_t checksum_of(const Range& values) {
    Checksum checksum;
    for (const auto& value : values) {
        checksum.add(value.id);
    }
    return checksum.weighted;
}

enum class Age { fresh, aged };

/// A container of `size` objects, and the handles that a game would keep to them.
template <class Container>
struct World {
    using Value = typename Container::Value;

    World(std::size_t count, Age age) : size(count), container(count), handles(count) {
        fill();
        if (age == Age::aged) {
            churn(3 * size);
        }
        container.end_edits();
    }

    Value spawn() {
        if constexpr (std::is_same_v<Value, Sprite>) {
            return {++last_id, 0, 0, 0, 0, 0, 1, 0};
        }
        Value value{};
        value.id = ++last_id;
        return value;
    }

    void fill() {
        for (auto& handle : handles) {
            handle = container.push_back(spawn());
        }
    }

    /// Erases at random and adds at the back, one for one.
    void churn(std::size_t count) {
        for (; count != 0; --count) {
            auto& handle = handles[random.below(size)];
            container.erase(handle);
            handle = container.push_back(spawn());
        }
    }

    /// Erases `per_mille` of the objects at random, adds as many, and walks once.
    std::uint32_t frame(std::size_t per_mille, bool in_the_middle) {
        owed += size * per_mille; // small worlds carry the fraction over
        const std::size_t survivors = size - owed / 1000;
        owed %= 1000;
        for (std::size_t alive = size; alive > survivors; --alive) {
            auto& victim = handles[random.below(alive)];
            container.erase(victim);
            victim = handles[alive - 1];
        }
        for (std::size_t added = survivors; added < size; ++added) {
            handles[added] =
                in_the_middle ? container.insert_before(handles[random.below(survivors)], spawn())
                              : container.push_back(spawn());
        }
        container.end_edits();
        return checksum_of(container.values);
    }

    std::size_t size;
    Container container;
    std::vector<typename Container::Handle> handles;
    Random random;
    std::uint32_t last_id = 0;
    std::size_t owed = 0;
};

/// The objects of an aged world, in its order, in a container that gives no handles.
template <class Container, class Model>
struct BareWorld {
    BareWorld(std::size_t count, Age age) : size(count), container(count) {
        const World<Model> model(count, age);
        for (const auto& value : model.container.values) {
            container.push_back(value);
        }
        random = model.random;
    }

    std::size_t size;
    Container container;
    Random random;
};

#endif // BENCH_WORLD_HPP
