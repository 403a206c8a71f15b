#ifndef TESTS_SUPPORT_MODEL_ORDER_HPP
#define TESTS_SUPPORT_MODEL_ORDER_HPP

#include "model_handle.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <list>
#include <set>
#include <vector>

enum class WalkKind { forward, backward, chase, remove_if, unique, unordered, group };

/// The half of the model that knows the order, and whose turn is next in each walk.
struct ModelOrder {
    using Order = std::list<ModelHandle>;

    struct Walk {
        WalkKind kind = WalkKind::forward;
        ModelHandle current;  // null once that is erased
        ModelHandle position; // the current element or its stand-in; null is the start
        bool has_stand_in = false;
        bool stopped = false; // by its callback, whose element may still have to be destroyed
        bool ended = false;
        std::set<ModelHandle> owed; // a chase, which is `Added::visit`, goes by position alone
        Order plan;                 // what an unordered walk or a group's has yet to try

        [[nodiscard]] bool follows_the_order() const {
            return kind != WalkKind::unordered && kind != WalkKind::group;
        }
    };

    Order order;
    std::vector<Walk> walks; // the outermost first

    Order::iterator position(ModelHandle handle) {
        return std::find(order.begin(), order.end(), handle);
    }
    /// The end, for any position beyond it.
    Order::iterator at(std::size_t position) {
        return std::next(order.begin(),
                         static_cast<std::ptrdiff_t>(std::min(position, order.size())));
    }
    [[nodiscard]] bool attached(ModelHandle handle) { return position(handle) != order.end(); }

    /// Neighbours of an attached element. Null lies beyond each end.
    ModelHandle next(ModelHandle handle) {
        const auto it = handle ? std::next(position(handle)) : order.begin();
        return it == order.end() ? ModelHandle{} : *it;
    }
    ModelHandle prev(ModelHandle handle) {
        const auto it = position(handle);
        return it == order.begin() ? ModelHandle{} : *std::prev(it);
    }

    void detach(ModelHandle handle) {
        leave_place(handle);
        for (Walk& walk : walks) {
            walk.owed.erase(handle);
        }
    }

    /// A null anchor is the end. `follows` is for a call that names the element before it instead.
    void move_before(ModelHandle handle, ModelHandle anchor, bool follows = false) {
        if (handle == anchor || (attached(handle) && next(handle) == anchor)) {
            return;
        }
        leave_place(handle);
        order.insert(position(anchor), handle);
        for (Walk& walk : walks) {
            const bool in_the_gap = walk.has_stand_in && walk.position == prev(handle);
            if (walk.kind == WalkKind::chase && in_the_gap && follows) {
                walk.position = handle;
            }
        }
    }

    void swap_order(ModelHandle a, ModelHandle b) {
        const Walk* const chase = innermost_chase();
        if (chase != nullptr && a != chase->current &&
            (b == chase->current || b == chase->position)) {
            std::swap(a, b);
        }
        const ModelHandle after_a = next(a);
        const ModelHandle after_b = next(b);
        leave_place(a);
        move_before(a, after_b == a ? b : after_b);
        leave_place(b);
        move_before(b, after_a == b ? a : after_a);
    }

    /// After a sort or a reverse, each walk goes on from where its element stands now.
    void note_sort() {
        for (Walk& walk : walks) {
            if (attached(walk.current)) {
                walk.position = walk.current;
                walk.has_stand_in = false;
            }
        }
    }

    void end_walks() {
        for (Walk& walk : walks) {
            walk.ended = true;
        }
    }

    [[nodiscard]] const Walk* innermost_chase() const {
        const auto found = std::find_if(walks.rbegin(), walks.rend(), [](const Walk& walk) {
            return walk.kind == WalkKind::chase && !walk.ended;
        });
        return found == walks.rend() ? nullptr : &*found;
    }
    [[nodiscard]] bool allows_sorting() const { return innermost_chase() == nullptr; }
    [[nodiscard]] std::size_t walk_depth() const {
        return static_cast<std::size_t>(
            std::count_if(walks.begin(), walks.end(), [](const Walk& walk) {
                return walk.follows_the_order() && !walk.ended;
            }));
    }
    [[nodiscard]] bool allows_only_erases() const {
        return std::any_of(walks.begin(), walks.end(),
                           [](const Walk& walk) { return walk.kind == WalkKind::unordered; });
    }

    /// Moves a walk that follows the order on to its next element. Null at its end.
    ModelHandle take_turn_in_order(Walk& walk) {
        ModelHandle turn = walk.kind == WalkKind::chase ? next(walk.position) : first_owed(walk);
        walk.owed.erase(turn);
        walk.current = walk.position = turn;
        walk.has_stand_in = false;
        const bool has_nothing_to_equal = walk.kind == WalkKind::unique && turn && !prev(turn);
        return has_nothing_to_equal ? take_turn_in_order(walk) : turn;
    }

private:
    /// From after the walk's position to the end, and then from the start.
    ModelHandle first_owed(const Walk& walk) {
        const auto search = [&](auto first, auto last) {
            const auto is_owed = [&](ModelHandle handle) { return walk.owed.count(handle) != 0; };
            const auto from =
                walk.position ? std::next(std::find(first, last, walk.position)) : first;
            auto found = std::find_if(from, last, is_owed);
            found = found != last ? found : std::find_if(first, last, is_owed);
            return found != last ? *found : ModelHandle{};
        };
        return walk.kind == WalkKind::backward ? search(order.rbegin(), order.rend())
                                               : search(order.begin(), order.end());
    }

    void leave_place(ModelHandle handle) {
        for (Walk& walk : walks) {
            if (handle && walk.position == handle) {
                walk.position = walk.kind == WalkKind::backward ? next(handle) : prev(handle);
                walk.has_stand_in = true;
            }
        }
        order.remove(handle);
    }
};

#endif // TESTS_SUPPORT_MODEL_ORDER_HPP
