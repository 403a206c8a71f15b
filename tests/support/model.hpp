#ifndef TESTS_SUPPORT_MODEL_HPP
#define TESTS_SUPPORT_MODEL_HPP

#include "model_order.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <vector>

/// What keeps an erased element waiting. A `call` and a `clear` keep nothing: they only hold the
/// elements that are due to be destroyed.
enum class ScopeKind { call, clear, callback, removal, guard };

/// What is running in a slot. Only `push_back_with` and `try_emplace_as` tell a constructor its
/// handle.
enum class Transit { constructor, constructor_with_handle, destructor };

/// What a StableList should hold, written the slow and obvious way on `std::list`. It knows nothing
/// of the element type.
///
/// A destructor may edit the list, so the model cannot run ahead of the list. Instead a call begins
/// a scope, and `next_death` takes the model up to that call's next destructor.
struct Model : ModelOrder {
    using Index = std::uint32_t;
    using Generation = std::uint32_t;
    using Rank = std::function<int(int value)>;

    struct Scope {
        ScopeKind kind = ScopeKind::call;
        bool open = false;            // once it is not, its queue is being emptied
        ModelHandle element;          // that a callback protects
        std::list<ModelHandle> queue; // the oldest first
        std::size_t next_slot = 0;    // of a clear that has come to the detached; otherwise 0
    };

    std::map<ModelHandle, int> values;  // of every live element
    std::map<ModelHandle, int> waiting; // of every element in a queue
    std::map<Index, Transit> in_transit;
    std::vector<Generation> generations;
    std::vector<Index> free_stack; // the top is last
    std::vector<Scope> scopes;     // the outermost first
    Generation last_generation;
    bool wraps;

    Model(Generation last, bool wrap_generations)
        : last_generation(last), wraps(wrap_generations) {}

    [[nodiscard]] bool contains(ModelHandle handle) const { return values.count(handle) != 0; }
    [[nodiscard]] std::size_t taken() const { return generations.size() - free_stack.size(); }

    [[nodiscard]] bool is_being_built(ModelHandle handle) const {
        const auto found = in_transit.find(handle.slot);
        return found != in_transit.end() && found->second == Transit::constructor_with_handle &&
               generations[handle.slot] == handle.generation;
    }
    [[nodiscard]] ModelHandle one_being_built() const {
        for (const auto& [slot, transit] : in_transit) {
            if (transit == Transit::constructor_with_handle) {
                return {slot, generations[slot]};
            }
        }
        return {};
    }

    // Slots.

    ModelHandle acquire() {
        if (free_stack.empty()) {
            free_stack.push_back(static_cast<Index>(generations.size()));
            generations.push_back(0);
        }
        const Index slot = free_stack.back();
        free_stack.pop_back();
        generations[slot] = generations[slot] == last_generation ? 1 : generations[slot] + 1;
        return {slot, generations[slot]};
    }

    /// Whether `try_emplace_as` can have the handle. If so, it is acquired.
    bool acquire_as(ModelHandle handle, std::size_t capacity) {
        const Index slot = handle.slot;
        if (handle.generation == 0 || slot >= capacity) {
            return false;
        }
        while (generations.size() <= slot) {
            free_stack.push_back(static_cast<Index>(generations.size()));
            generations.push_back(1);
        }
        const auto found = std::find(free_stack.begin(), free_stack.end(), slot);
        if (found == free_stack.end() || (!wraps && generations[slot] > handle.generation)) {
            return false;
        }
        free_stack.erase(found);
        generations[slot] = handle.generation;
        return true;
    }

    void release(Index slot) {
        in_transit.erase(slot);
        if (is_reusable(slot)) {
            free_stack.push_back(slot);
        }
    }

    /// The free stack as a copy or a save has it, with the top first.
    [[nodiscard]] std::vector<Index> settled_free_stack() const {
        std::vector<Index> stack = free_stack;
        for (auto it = in_transit.rbegin(); it != in_transit.rend(); ++it) {
            stack.push_back(it->first);
        }
        for (const ModelHandle handle : all_queues()) {
            stack.push_back(handle.slot);
        }
        stack.erase(std::remove_if(stack.begin(), stack.end(),
                                   [&](Index slot) { return !is_reusable(slot); }),
                    stack.end());
        return {stack.rbegin(), stack.rend()};
    }

    // Erasing.

    void begin(ScopeKind kind) {
        Scope& scope = scopes.emplace_back();
        scope.kind = kind;
        scope.open = kind == ScopeKind::removal || kind == ScopeKind::guard;
    }
    /// The innermost scope's queue must have been emptied.
    void end() {
        if (scopes.back().kind == ScopeKind::clear) {
            end_walks();
            std::sort(free_stack.begin(), free_stack.end(), std::greater<>());
        }
        scopes.pop_back();
    }

    /// Queues it in the outermost scope that holds it, or else in `caller`.
    void erase(ModelHandle handle, Scope& caller, bool is_pop = false) {
        detach(handle);
        for (auto& walk : walks) {
            walk.current = walk.current == handle ? ModelHandle{} : walk.current;
        }
        waiting.insert(values.extract(handle));
        const auto holder = std::find_if(scopes.begin(), scopes.end(), [&](const Scope& scope) {
            return scope.open &&
                   (scope.kind == ScopeKind::guard ? !is_pop : scope.element == handle);
        });
        (holder != scopes.end() ? *holder : caller).queue.push_back(handle);
    }

    /// As `reserve` does under a guard: makes every waiting element due in the innermost scope.
    void stop_waiting() {
        const std::list<ModelHandle> due = all_queues();
        for (Scope& scope : scopes) {
            scope.queue.clear();
        }
        scopes.back().queue = due;
    }

    /// The element whose destructor is due now, or null. The caller takes it out of `waiting`.
    ModelHandle next_death() {
        if (scopes.empty() || scopes.back().open) {
            return {};
        }
        Scope& scope = scopes.back();
        while (scope.kind == ScopeKind::clear && scope.queue.empty() && !values.empty()) {
            erase(next_to_clear(scope), scope);
        }
        if (scope.queue.empty()) {
            return {};
        }
        const ModelHandle due = scope.queue.front();
        scope.queue.pop_front();
        return due;
    }

    /// Whether a `remove_if` or a `unique` is between two predicates, or past its last.
    [[nodiscard]] bool is_between_predicates() const {
        const std::size_t count = scopes.size();
        return count >= 2 && scopes[count - 2].kind == ScopeKind::removal &&
               scopes.back().kind == ScopeKind::callback && !scopes.back().open;
    }

    // Sorting.

    /// Sorts the positions from `first` up to `last`.
    void sort(std::size_t first, std::size_t last, const Rank& rank) {
        Order range;
        const auto end = at(last);
        range.splice(range.end(), order, at(first), end);
        range.sort([&](ModelHandle a, ModelHandle b) { return precedes(a, b, rank); });
        order.splice(end, range);
        note_sort();
    }
    [[nodiscard]] bool is_sorted(const Rank& rank) const {
        return std::is_sorted(order.begin(), order.end(),
                              [&](ModelHandle a, ModelHandle b) { return precedes(a, b, rank); });
    }
    void place_after_equals(ModelHandle handle, const Rank& rank) {
        const auto follower = std::find_if(order.begin(), order.end(), [&](ModelHandle other) {
            return precedes(handle, other, rank);
        });
        move_before(handle, follower != order.end() ? *follower : ModelHandle{});
    }

    // Walking.

    /// Moves the innermost walk on to its next element. Null at its end.
    ModelHandle take_turn() {
        auto& walk = walks.back();
        if (walk.stopped || walk.ended) {
            return {};
        }
        if (walk.follows_the_order()) {
            return take_turn_in_order(walk);
        }
        while (!walk.plan.empty()) {
            const ModelHandle turn = walk.plan.front();
            walk.plan.pop_front();
            if (contains(turn)) {
                return turn;
            }
        }
        return {};
    }

private:
    [[nodiscard]] bool precedes(ModelHandle a, ModelHandle b, const Rank& rank) const {
        return rank(values.at(a)) < rank(values.at(b));
    }

    [[nodiscard]] bool is_reusable(Index slot) const {
        return wraps || generations[slot] != last_generation;
    }

    /// In the order in which they will be freed.
    [[nodiscard]] std::list<ModelHandle> all_queues() const {
        std::list<ModelHandle> all;
        for (const Scope& scope : scopes) {
            all.insert(all.begin(), scope.queue.begin(), scope.queue.end());
        }
        return all;
    }

    /// Front to back, then the detached by slot, and again if destructors have added more.
    ModelHandle next_to_clear(Scope& clear) {
        for (;;) {
            if (values.size() == order.size() || clear.next_slot >= generations.size()) {
                clear.next_slot = 0;
            }
            if (clear.next_slot == 0 && !order.empty()) {
                return order.front();
            }
            const auto slot = static_cast<Index>(clear.next_slot++);
            if (const ModelHandle handle(slot, generations[slot]); contains(handle)) {
                return handle;
            }
        }
    }
};

#endif // TESTS_SUPPORT_MODEL_HPP
