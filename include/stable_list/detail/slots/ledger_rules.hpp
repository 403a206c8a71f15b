#ifndef STABLE_LIST_DETAIL_SLOTS_LEDGER_RULES_HPP
#define STABLE_LIST_DETAIL_SLOTS_LEDGER_RULES_HPP

#include "ledger.hpp"

#include <cstdint>
#include <utility>

// What user code may do to a list in the middle of one of the list's own calls. The table in
// docs/guarantees.md, under "Your code in the middle of a call", states the same rules for users.
//
// Invariant: a call that breaks a rule asserts before it has changed anything.

namespace stable_list::detail {

/// Whether these are the bits of the handle that a running `push_back_with` or `try_emplace_as` is
/// about to return.
template <class LedgerType>
STABLE_LIST_DETAIL_READS_ONLY bool is_being_built(const LedgerType& ledger,
                                                  std::uint64_t bits) noexcept {
    const auto slot = static_cast<typename LedgerType::Index>(bits);
    return ledger.marks.is_building(slot) && ledger.pool.generations[slot] == 0 &&
           ledger.pool.last_generation(slot) == bits >> LedgerType::Pool::index_bits;
}

/// A reordering call runs this when it finds a handle stale. The handle may belong to an element
/// that is still being built. Returning false would then lose the move silently, so this asserts.
template <class LedgerType>
void expect_not_being_built([[maybe_unused]] const LedgerType& ledger,
                            [[maybe_unused]] std::uint64_t bits) {
    STABLE_LIST_ASSERT(ledger.marks.innermost == nullptr || !detail::is_being_built(ledger, bits),
                       "stable_list: detach, swap_order, reposition or a move_ call: the "
                       "element is still being built; make this call after the add returns");
}

/// Asserts that the capacity may grow now. `reserve` calls this before it raises the capacity.
template <class LedgerType>
void expect_growable(const LedgerType& ledger) {
    ledger.checks.expect_unlocked();
    STABLE_LIST_ASSERT(ledger.marks.walk_depth() == 0,
                       "stable_list: reserve: it was called inside for_each or a predicate; "
                       "call it before or after that walk");
}

/// Asserts that a sort or `reverse` may start now. The walks in progress then set their owed bits,
/// to record which slots they have yet to visit.
template <class LedgerType>
void begin_sorting(LedgerType& ledger) {
    ledger.checks.expect_unlocked();
    if (ledger.marks.innermost != nullptr) {
        STABLE_LIST_ASSERT(ledger.marks.find(MarkKind::visit_added) == nullptr,
                           "stable_list: sort or reverse: it was called inside for_each with "
                           "Added::visit; call it before or after that walk");
        ledger.turns.prepare_sort(ledger.marks, ledger.chain, ledger.pool);
    }
}

/// Asserts that the list's contents may be replaced now. A running constructor, destructor or bulk
/// add relies on those contents, so it forbids replacing them.
template <class LedgerType>
void expect_replaceable(const LedgerType& ledger) {
    ledger.checks.expect_unlocked();
    STABLE_LIST_ASSERT(!ledger.has_slot_in_transit() && !ledger.marks.has(MarkKind::batch),
                       "stable_list: assignment, load, move or swap: it was called from the "
                       "constructor or destructor of one of the list's elements, or during a "
                       "bulk add; do it after that call returns");
}

/// Prepares for an assignment, a load, a move or a swap. It ends the editing walks, and invalidates
/// the iterators. The running callbacks no longer keep their elements alive.
template <class LedgerType>
void begin_replacing(LedgerType& ledger) {
    detail::expect_replaceable(ledger);
    ledger.marks.end_walks();
    ledger.marks.stop_holding();
    ledger.checks.count_relink();
    ledger.checks.replaced_at = ledger.checks.changes;
}

/// While a `HiddenCalls` exists, the ledger may be given other records, and no walk, guard or
/// iterator of the list will notice. The ledger must have its own records back before the
/// `HiddenCalls` is destroyed.
template <class LedgerType>
class HiddenCalls {
public:
    explicit HiddenCalls(LedgerType& ledger) noexcept
        : ledger_(ledger), innermost_(std::exchange(ledger.marks.innermost, nullptr)),
          newest_guard_(std::exchange(ledger.waiting.newest_guard, nullptr)),
          for_guards_(std::exchange(ledger.waiting.for_guards, {})), checks_(ledger.checks) {}
    HiddenCalls(const HiddenCalls&) = delete;
    HiddenCalls& operator=(const HiddenCalls&) = delete;
    ~HiddenCalls() {
        ledger_.marks.innermost = innermost_;
        ledger_.waiting.newest_guard = newest_guard_;
        ledger_.waiting.for_guards = for_guards_;
        ledger_.checks = checks_;
    }

private:
    LedgerType& ledger_;
    typename LedgerType::Mark* innermost_;
    GuardLink* newest_guard_;
    WaitingQueue<typename LedgerType::Index> for_guards_;
    EditChecks checks_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_LEDGER_RULES_HPP
