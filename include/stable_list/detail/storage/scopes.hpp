#ifndef STABLE_LIST_DETAIL_STORAGE_SCOPES_HPP
#define STABLE_LIST_DETAIL_STORAGE_SCOPES_HPP

#include "../slots/owed_bits.hpp"
#include "../slots/waiting.hpp"

#include <memory>
#include <utility>

// The scopes that an erased element can wait for: `Scope` for a call, and `DestructionGuard` for
// `defer_destruction()`. The end of a scope destroys the elements that waited for it.
//
// Invariant: a scope is already over while those destructors run, so no more slots join its queue.

namespace stable_list::detail {

/// Stops `mark` from keeping its current element alive. Then destroys the erased elements that
/// waited for the mark.
template <class Owner>
STABLE_LIST_DETAIL_INLINE void end_hold(Owner& owner, typename Owner::Mark& mark) {
    mark.has_let_go = true;
    if (mark.waiting.first != Owner::none) {
        if (STABLE_LIST_DETAIL_RARELY(mark.encloses_guards)) {
            // A guard began inside this call, and may outlive it. If a guard is still open,
            // `move_to_other_scopes` moves the slots to the queue that they must now wait in.
            mark.encloses_guards = false;
            owner.ledger.waiting.move_to_other_scopes(mark.waiting, owner.ledger.marks,
                                                      owner.ledger.pool);
        }
        owner.destroy_waiting(mark.waiting);
    }
}

/// The slow way to end a call, for a mark that has `needs_attention` set. Destroys the elements
/// that waited for the mark, and pops the mark off its list's stack.
template <class Owner>
STABLE_LIST_DETAIL_OUTLINE void close_scope(Owner& owner, typename Owner::Mark& mark) noexcept {
    if (!mark.list_is_gone) {
        detail::end_hold(owner, mark);
        owner.ledger.marks.pop(mark);
    }
    OwedBits<typename Owner::Index>::release(mark);
    if (mark.depth == 1) { // the outermost ordered walk has ended
        owner.ledger.review_cache_after_walks();
    }
}

/// Pushes a mark on its list's stack of marks, and pops the mark when the `Scope` ends. The list
/// may be destroyed before the `Scope` ends.
template <class Owner>
class Scope {
    using Mark = typename Owner::Mark;

public:
    STABLE_LIST_DETAIL_INLINE Scope(Owner& owner, Mark& mark) noexcept
        : owner_(owner), mark_(mark) {
        owner.ledger.marks.push(mark);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    STABLE_LIST_DETAIL_INLINE ~Scope() {
        if (STABLE_LIST_DETAIL_RARELY(mark_.needs_attention)) {
            detail::close_scope(owner_, mark_);
        } else {
            owner_.ledger.marks.pop(mark_);
        }
    }

private:
    Owner& owner_;
    Mark& mark_;
};

/// What `defer_destruction()` returns. While a list has any guard, its erased elements wait. The
/// end of the last guard destroys them.
template <class Owner>
class DestructionGuard {
public:
    explicit DestructionGuard(Owner& owner) noexcept : owner_(owner) {
        owner.ledger.waiting.add_guard(link_, owner.ledger.marks);
    }
    DestructionGuard(const DestructionGuard&) = delete;
    DestructionGuard& operator=(const DestructionGuard&) = delete;

    ~DestructionGuard() {
        if (link_.list_is_gone) {
            return;
        }
        auto& waiting = owner_.ledger.waiting;
        waiting.remove_guard(link_);
        if (waiting.newest_guard == nullptr && waiting.for_guards.first != Owner::none) {
            // Move the guards' queue into a temporary mark, whose `Scope` destroys the elements.
            // One of their destructors may open a new guard, which must start with an empty queue.
            typename Owner::Mark mark;
            mark.waiting = std::exchange(waiting.for_guards, {});
            mark.needs_attention = true;
            if (owner_.ledger.marks.innermost != nullptr) {
                waiting.move_to_other_scopes(mark.waiting, owner_.ledger.marks, owner_.ledger.pool);
            }
            const Scope<Owner> destroy_them(owner_, mark);
        }
    }

private:
    Owner& owner_;
    GuardLink link_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_SCOPES_HPP
