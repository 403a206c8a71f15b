#ifndef STABLE_LIST_DETAIL_WALK_WALKS_HPP
#define STABLE_LIST_DETAIL_WALK_WALKS_HPP

#include "../slots/cursor.hpp"
#include "../support/bits.hpp"
#include "../support/checks.hpp"

#include <cstddef>

// The loops over a ledger. Each calls `visit(slot)` until that returns false, and may call
// `visit.prefetch(slot)` for a slot that lies ahead.

namespace stable_list::detail {

STABLE_LIST_DETAIL_INLINE void expect_unedited([[maybe_unused]] bool unedited) {
    STABLE_LIST_ASSERT(unedited, "stable_list: the list was edited during a const for_each");
}

/// In order. `visit` must not edit the list.
template <Direction Way, class LedgerType, class Visit>
STABLE_LIST_DETAIL_HOT_LOOP void walk(const LedgerType& ledger, Visit visit) {
    const std::size_t changes = ledger.changes();
    const std::size_t count = ledger.size();
    auto cursor = ledger.start(Way);
    if (const auto* const order = count < look_from_length ? ledger.exact_order() : nullptr) {
        for (std::size_t i = 0;
             i < count && visit(order[Way == Direction::forward ? i : count - 1 - i]); ++i) {
            detail::expect_unedited(ledger.changes() == changes);
        }
        return;
    }
    for (bool more = cursor.slot != ledger.none; more && visit(cursor.slot);
         more = ledger.template step<Way>(cursor, visit)) {
        detail::expect_unedited(ledger.changes() == changes);
    }
}

/// In order. `visit` may edit the list, or destroy it.
template <Direction Way, class LedgerType, class Visit>
STABLE_LIST_DETAIL_HOT_LOOP void editing_walk(LedgerType& ledger, typename LedgerType::Mark& mark,
                                              Visit visit) {
    ledger.begin_walk(mark);
    auto cursor = ledger.start(Way);
    bool more = cursor.slot != ledger.none;
    while (more) {
        mark.current = cursor.slot;
        if (!visit(cursor.slot)) {
            break;
        }
        if (STABLE_LIST_DETAIL_RARELY(mark.edited)) {
            more = !mark.ended && ledger.template step_past_edits<Way>(cursor, mark, visit);
        } else {
            more = ledger.template step<Way, true>(cursor, visit);
        }
    }
    if (mark.list_exists()) {
        ledger.end_walk();
    }
}

/// The live slots, detached ones too, by index. `visit` may erase.
template <class LedgerType, class Visit>
STABLE_LIST_DETAIL_HOT_LOOP void walk_unordered(const LedgerType& ledger, Visit visit) {
    for (std::size_t first = 0, used = ledger.used(); first < used; first += word_bits) {
        Word live = ledger.live_bits(first);
        Word left = live;
        if (live == ~Word{0}) { // a plain count, until something is erased
            std::size_t done = 0;
            do {
                if (!visit(first + done)) {
                    return;
                }
            } while (++done != word_bits && ledger.live_bits(first) == live);
            live = ledger.live_bits(first);
            left = done == word_bits ? 0 : live >> done << done;
        }
        while (left != 0) {
            if (!visit(first + detail::lowest_one(left))) {
                return;
            }
            left &= left - 1;
            if (STABLE_LIST_DETAIL_RARELY(ledger.live_bits(first) != live)) {
                live = ledger.live_bits(first);
                left &= live;
            }
        }
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_WALKS_HPP
