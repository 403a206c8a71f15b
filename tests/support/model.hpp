#ifndef TESTS_SUPPORT_MODEL_HPP
#define TESTS_SUPPORT_MODEL_HPP

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <list>
#include <map>
#include <set>
#include <vector>

/// What a StableList should hold, written the slow and obvious way on `std::list`.
template <class HandleType, bool Wrap>
struct Model {
    using Index = typename HandleType::index_type;
    using Generation = typename HandleType::generation_type;
    using Order = std::list<HandleType>;

    Order order;
    std::map<HandleType, int> values; // of every live element
    std::vector<Generation> generations;
    std::vector<Index> free_stack;
    std::vector<Order> walks; // for each walk in progress, what it has yet to visit

    /// A walk with `Added::visit`. It has yet to visit all that is not `behind` it.
    struct Chase {
        HandleType current; // null once that has left its place
        std::set<HandleType> behind;
        bool ended = false;
    };
    std::vector<Chase> chases;

    void end_walks() {
        walks.assign(walks.size(), {});
        for (Chase& chase : chases) {
            chase.ended = true;
        }
    }

    [[nodiscard]] bool contains(HandleType handle) const { return values.count(handle) != 0; }
    [[nodiscard]] bool attached(HandleType handle) { return position(handle) != order.end(); }
    [[nodiscard]] std::size_t taken() const { return generations.size() - free_stack.size(); }

    /// The slots that hold nothing and can issue no more.
    [[nodiscard]] std::size_t retired() const {
        const auto last = (std::numeric_limits<Generation>::max)();
        const auto spent = std::count(generations.begin(), generations.end(), last) -
                           std::count_if(values.begin(), values.end(), [&](const auto& entry) {
                               return entry.first.generation() == last;
                           });
        return Wrap ? 0 : static_cast<std::size_t>(spent);
    }

    typename Order::iterator position(HandleType handle) {
        return std::find(order.begin(), order.end(), handle);
    }

    /// Neighbours of an attached element. Null lies beyond each end.
    HandleType next(HandleType handle) {
        const auto it = handle ? std::next(position(handle)) : order.begin();
        return it == order.end() ? HandleType{} : *it;
    }
    HandleType prev(HandleType handle) {
        const auto it = position(handle);
        return it == order.begin() ? HandleType{} : *std::prev(it);
    }

    HandleType acquire() {
        if (free_stack.empty()) {
            free_stack.push_back(static_cast<Index>(generations.size()));
            generations.push_back(0);
        }
        const Index slot = free_stack.back();
        free_stack.pop_back();
        if (++generations[slot] == 0) {
            generations[slot] = 1;
        }
        return HandleType::from_parts(slot, generations[slot]);
    }

    /// Whether `try_emplace_as` can have the handle. If so, it is acquired.
    bool acquire_as(HandleType handle, std::size_t capacity) {
        const Index slot = handle.index();
        if (handle.generation() == 0 || slot >= capacity) {
            return false;
        }
        while (generations.size() <= slot) {
            free_stack.push_back(static_cast<Index>(generations.size()));
            generations.push_back(1);
        }
        const auto found = std::find(free_stack.begin(), free_stack.end(), slot);
        if (found == free_stack.end() || (!Wrap && generations[slot] > handle.generation())) {
            return false;
        }
        free_stack.erase(found);
        generations[slot] = handle.generation();
        return true;
    }

    void release(HandleType handle) {
        if (Wrap || handle.generation() != (std::numeric_limits<Generation>::max)()) {
            free_stack.push_back(handle.index());
        }
    }

    void clear() {
        end_walks();
        while (!values.empty()) {
            const HandleType handle = values.begin()->first;
            kill(handle);
            release(handle);
        }
        std::sort(free_stack.begin(), free_stack.end(), std::greater<>());
    }

    void unlink(HandleType handle) {
        order.remove(handle);
        for (Order& pending : walks) {
            pending.remove(handle);
        }
        for (Chase& chase : chases) {
            chase.behind.erase(handle);
            chase.current = chase.current == handle ? HandleType{} : chase.current;
        }
    }

    void kill(HandleType handle) {
        unlink(handle);
        values.erase(handle);
    }

    /// A null anchor is the end. `follows` is for a call that names the element before it instead.
    void move_before(HandleType handle, HandleType anchor, bool follows = false) {
        if (handle == anchor || (attached(handle) && next(handle) == anchor)) {
            return;
        }
        unlink(handle);
        order.insert(position(anchor), handle);
        const HandleType before = prev(handle);
        for (Chase& chase : chases) {
            const bool in_the_gap = !chase.current && (!before || chase.behind.count(before) != 0);
            if (chase.behind.count(anchor) != 0 || (in_the_gap && follows)) {
                chase.behind.insert(handle);
            }
        }
    }
};

#endif // TESTS_SUPPORT_MODEL_HPP
