#ifndef STABLE_LIST_DETAIL_SLOTS_WAITING_HPP
#define STABLE_LIST_DETAIL_SLOTS_WAITING_HPP

#include "marks.hpp"
#include "slot_pool.hpp"

#include <utility>

// Decides whether an erased element waits to be destroyed, and for what.
//
// Three kinds of scope make an element wait: a callback that is running on it, the bulk erase that
// removes it, and the guards of `defer_destruction`. The first two have a queue in their mark. All
// the guards of a list are one scope, whose queue is here.
//
// Invariant: each waiting slot is in the queue of the outermost scope that held it when it was
// erased.

namespace stable_list::detail {

/// Whether an erased element waits for the guards. It does not wait if the purpose of the erase is
/// to make room.
enum class UnderGuard : bool { waits, does_not_wait };

/// The part of a guard that its list knows.
struct GuardLink {
    GuardLink* older = nullptr;
    bool list_is_gone = false;
};

template <class Index>
struct Waiting {
    using Queue = WaitingQueue<Index>;
    using MarkType = Mark<Index>;

    GuardLink* newest_guard = nullptr;
    Queue for_guards;

    Waiting() = default;
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
    ~Waiting() {
        for (GuardLink* guard = newest_guard; guard != nullptr; guard = guard->older) {
            guard->list_is_gone = true;
        }
    }

    void add_guard(GuardLink& guard, Marks<Index>& marks) noexcept {
        if (newest_guard == nullptr) {
            for (MarkType* mark = marks.innermost; mark != nullptr; mark = mark->outer) {
                mark->encloses_guards = true;
            }
        }
        guard.older = newest_guard;
        detail::point_at_local(newest_guard, &guard);
    }
    /// Unlinks a guard. It need not be the newest, because guards on the heap may end in any order.
    void remove_guard(const GuardLink& guard) noexcept {
        GuardLink** link = &newest_guard;
        while (*link != &guard) {
            link = &(*link)->older;
        }
        *link = guard.older;
    }

    /// The outermost mark that keeps this slot's element alive, or null.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE static MarkType*
    keeper_of(Index slot, const Marks<Index>& marks) noexcept {
        MarkType* keeper = nullptr;
        for (MarkType* mark = marks.innermost; mark != nullptr; mark = mark->outer) {
            if (mark->current == slot && !mark->has_let_go) {
                keeper = mark;
            }
        }
        return keeper;
    }

    /// The queue that an erased slot must join, or null if its element is to be destroyed now.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Queue* queue_for(Index slot, Marks<Index>& marks,
                                                             UnderGuard rule) noexcept {
        MarkType* const keeper = keeper_of(slot, marks);
        const bool is_guarded = rule == UnderGuard::waits && newest_guard != nullptr;
        // If both a mark and the guards hold the slot, the outer of the two gets it.
        if (keeper == nullptr || (is_guarded && !keeper->encloses_guards)) {
            return is_guarded ? &for_guards : nullptr;
        }
        keeper->interrupt();
        return &keeper->waiting;
    }

    /// Moves slots out of the queue of a scope that has just ended, if another scope still holds
    /// them. Each such slot joins that other scope's queue. This can happen because a guard on the
    /// heap can begin and end out of step with the calls.
    template <class Pool>
    STABLE_LIST_DETAIL_OUTLINE void move_to_other_scopes(Queue& queue, Marks<Index>& marks,
                                                         Pool& pool) noexcept {
        Queue ended = std::exchange(queue, {});
        while (ended.first != no_slot<Index>) {
            const Index slot = pool.dequeue(ended);
            Queue* const later = queue_for(slot, marks, UnderGuard::waits);
            pool.enqueue(later != nullptr ? *later : queue, slot);
        }
    }

    /// Calls `visit(queue)` for every queue, in the order in which the scopes will end.
    template <class Self, class Visit>
    static void for_each_queue(Self& waiting, const Marks<Index>& marks, Visit visit) {
        MarkType* mark = marks.innermost;
        for (; mark != nullptr && !mark->encloses_guards; mark = mark->outer) {
            visit(mark->waiting);
        }
        visit(waiting.for_guards);
        for (; mark != nullptr; mark = mark->outer) {
            visit(mark->waiting);
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_WAITING_HPP
