#ifndef STABLE_LIST_DETAIL_SLOTS_LEDGER_RULES_HPP
#define STABLE_LIST_DETAIL_SLOTS_LEDGER_RULES_HPP

#include "ledger.hpp"

#include <cstdint>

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

/// Asserts that the list's contents may be replaced now. A running constructor or destructor relies
/// on those contents. So does each call that has a mark, and each guard: the list is then *in use*.
/// A list that passes has no waiting element.
template <class LedgerType>
void expect_replaceable(const LedgerType& ledger) {
    ledger.checks.expect_unlocked();
    STABLE_LIST_ASSERT(!ledger.has_slot_in_transit(),
                       "stable_list: assignment, load, move or swap: it was called from the "
                       "constructor or destructor of one of the list's elements; do it after that "
                       "call returns");
    STABLE_LIST_ASSERT(ledger.marks.innermost == nullptr && ledger.waiting.newest_guard == nullptr,
                       "stable_list: assignment, load, move or swap: the list is in use by a "
                       "for_each, a predicate, a bulk add or a defer_destruction() guard; note the "
                       "request, and act on it after the frame");
}

/// Prepares for an assignment, a load, a move or a swap, which invalidates the iterators.
template <class LedgerType>
void begin_replacing(LedgerType& ledger) {
    detail::expect_replaceable(ledger);
    ledger.checks.count_relink();
    ledger.checks.replaced_at = ledger.checks.changes;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_LEDGER_RULES_HPP
