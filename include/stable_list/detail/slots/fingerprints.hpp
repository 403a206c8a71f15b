#ifndef STABLE_LIST_DETAIL_SLOTS_FINGERPRINTS_HPP
#define STABLE_LIST_DETAIL_SLOTS_FINGERPRINTS_HPP

#include "ledger_copying.hpp"

#include <cstddef>
#include <cstdint>

// What `identical` compares and `state_hash` hashes, apart from the values.
//
// Invariant: a list and its copy have the same fingerprints, even if the copy has freed slots whose
// elements are still waiting, or being built or destroyed, in the original.

namespace stable_list::detail {

/// A used slot's fingerprint is its last generation, together with the slot after it in the chain
/// or the free stack. Call `of` for the slots in rising order.
template <class LedgerType>
class Fingerprints {
    using Index = typename LedgerType::Index;

public:
    explicit Fingerprints(const LedgerType& ledger) noexcept
        : ledger_(ledger),
          has_slots_to_free_(ledger.pool.stack.waiting != 0 || ledger.has_slot_in_transit()) {}

    [[nodiscard]] std::uint64_t of(Index slot) noexcept {
        const Index next = STABLE_LIST_DETAIL_RARELY(has_slots_to_free_)
                               ? next_once_freed(slot)
                               : ledger_.pool.links[slot].next;
        return std::uint64_t{ledger_.pool.last_generation(slot)} << 32U | next;
    }

private:
    // The waiting queues can only be read in order, and `identical` and `state_hash` may not
    // allocate. So each pass over the queues records the answers for a window of this many slots.
    static constexpr std::size_t window = 512;

    /// What the slot's `next` would be if every slot that is waiting or in transit were freed.
    STABLE_LIST_DETAIL_OUTLINE Index next_once_freed(Index slot) noexcept {
        const SlotState state = ledger_.pool.state(slot);
        if (state != SlotState::waiting && state != SlotState::in_transit) {
            return ledger_.pool.links[slot].next;
        }
        if (slot >= window_end_) {
            fill_window_from(slot);
        }
        return next_in_window_[slot + window - window_end_];
    }

    void fill_window_from(std::size_t first) noexcept {
        const auto& pool = ledger_.pool;
        window_end_ = first + window;
        Index top = pool.stack.top;
        detail::for_each_slot_to_be_freed(ledger_, [&](Index slot) {
            const bool retires = pool.is_final(pool.last_generation(slot));
            if (slot >= first && slot < window_end_) {
                next_in_window_[slot - first] = retires ? slot : top;
            }
            top = retires ? top : slot;
        });
    }

    const LedgerType& ledger_;
    bool has_slots_to_free_;
    std::size_t window_end_ = 0;
    Index next_in_window_[window];
};

/// Whether two ledgers have the same handles in the same order, and will issue the same handles
/// from now on.
template <class LedgerType>
bool have_identical_slots(const LedgerType& a, const LedgerType& b) noexcept {
    using Index = typename LedgerType::Index;
    Fingerprints<LedgerType> of_a(a);
    Fingerprints<LedgerType> of_b(b);
    // The ends of the chains need no test: if all the links are equal, the ends are equal too.
    bool same = a.pool.used == b.pool.used;
    for (Index slot = 0; same && slot < static_cast<Index>(a.pool.used); ++slot) {
        same =
            a.pool.generations[slot] == b.pool.generations[slot] && of_a.of(slot) == of_b.of(slot);
    }
    return same;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_FINGERPRINTS_HPP
