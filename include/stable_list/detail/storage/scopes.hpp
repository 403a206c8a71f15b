#ifndef STABLE_LIST_DETAIL_STORAGE_SCOPES_HPP
#define STABLE_LIST_DETAIL_STORAGE_SCOPES_HPP

#include "../slots/waiting.hpp"

#include <memory>
#include <utility>

// The objects whose end destroys the elements that waited for them.
//
// Invariant: a scope is already over while those destructors run, so nothing more joins its queue.

namespace stable_list::detail {

/// Ends the hold that a mark has on its current element, and destroys what waited for the mark.
template <class Owner>
STABLE_LIST_DETAIL_INLINE void end_hold(Owner& owner, typename Owner::Mark& mark) {
    mark.has_let_go = true;
    if (mark.waiting.first != Owner::none) {
        if (STABLE_LIST_DETAIL_RARELY(mark.encloses_guards)) {
            mark.encloses_guards = false;
            owner.ledger.waiting.pass_on(mark.waiting, owner.ledger.marks, owner.ledger.pool);
        }
        owner.destroy_waiting(mark.waiting);
    }
}

/// Ends a call whose mark `needs_attention`, and takes that mark off its list's stack.
template <class Owner>
STABLE_LIST_DETAIL_OUTLINE void close_scope(Owner& owner, typename Owner::Mark& mark) noexcept {
    if (mark.list_is_gone) {
        return;
    }
    detail::end_hold(owner, mark);
    owner.ledger.marks.innermost = mark.outer;
    if (mark.depth == 1) {
        owner.ledger.review_cache_after_walks();
    }
}

/// Keeps a mark on its list's stack. The list may be destroyed meanwhile.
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
            owner_.ledger.marks.innermost = mark_.outer;
        }
    }

private:
    Owner& owner_;
    Mark& mark_;
};

/// What `defer_destruction()` returns.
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
            // The queue moves to a mark, so that a destructor can open a guard with an empty queue.
            typename Owner::Mark mark;
            mark.waiting = std::exchange(waiting.for_guards, {});
            mark.needs_attention = true;
            if (owner_.ledger.marks.innermost != nullptr) {
                waiting.pass_on(mark.waiting, owner_.ledger.marks, owner_.ledger.pool);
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
