#ifndef STABLE_LIST_DETAIL_SLOTS_CACHE_HEALTH_HPP
#define STABLE_LIST_DETAIL_SLOTS_CACHE_HEALTH_HPP

#include "../support/compiler.hpp"

#include <atomic>
#include <cstddef>

namespace stable_list::detail {

/// What may be done with the order cache's arrays.
///
///     state       walks        edits         ends by
///     ready       read them    patch them    wear: worn, then stale; a sort: lent
///     worn        rebuild      patch them    a walk's claim: rebuilding; wear: stale
///     stale       rebuild      leave them    a walk's claim: rebuilding
///     rebuilding  use chain    cannot occur  the claimant: ready
///     lent        use chain    not allowed   the sort: ready; if it throws, stale
///
/// Const walks may run at once, so only a call that is not const may end `ready`.
enum class CacheState : unsigned char { ready, worn, stale, rebuilding, lent };

/// The order cache's state, and the count of damage that drives it.
class CacheHealth {
public:
    /// Each hole costs every walk a mispredicted branch. From one in this many, rebuilding pays.
    static constexpr std::size_t worn_share = 28;

    CacheHealth() = default;
    CacheHealth(const CacheHealth& other) noexcept { *this = other; }
    CacheHealth& operator=(const CacheHealth& other) noexcept {
        damage_ = other.damage_;
        set(other.state());
        return *this;
    }
    ~CacheHealth() = default;

    /// The most entries that a list of `capacity` can have before the cache goes stale.
    static constexpr std::size_t room_for(std::size_t capacity) noexcept {
        return capacity + capacity / (stale_share - 2) + 2 * stale_grace;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE CacheState state() const noexcept {
        return state_.load(std::memory_order_relaxed);
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool ready() const noexcept {
        return state_.load(std::memory_order_acquire) == CacheState::ready;
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool patched() const noexcept {
        return state() <= CacheState::worn;
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool due() const noexcept {
        const CacheState now = state();
        return now == CacheState::worn || now == CacheState::stale;
    }
    /// The patches since the last rebuild. Each makes at most one hole.
    [[nodiscard]] std::size_t damage() const noexcept { return damage_; }

    STABLE_LIST_DETAIL_INLINE void set(CacheState next) noexcept {
        state_.store(next, std::memory_order_relaxed);
    }

    /// Counts a patch to an array of `length` entries.
    STABLE_LIST_DETAIL_INLINE void wear(std::size_t length) noexcept {
        ++damage_;
        judge(length);
    }
    STABLE_LIST_DETAIL_INLINE void judge(std::size_t length) noexcept {
        if (damage_ > length / worn_share + 1) {
            set(damage_ <= length / stale_share + stale_grace ? CacheState::worn
                                                              : CacheState::stale);
        }
    }

    /// Claims the rebuild of a cache that is `seen` to be due. Only one thread succeeds.
    [[nodiscard]] bool claim(CacheState seen) noexcept {
        return (seen == CacheState::worn || seen == CacheState::stale) &&
               state_.compare_exchange_strong(seen, CacheState::rebuilding,
                                              std::memory_order_acquire);
    }

    void publish(std::size_t damage) noexcept {
        damage_ = damage;
        state_.store(CacheState::ready, std::memory_order_release);
    }

private:
    // From one in this many, nobody seems to be walking, so patching stops.
    static constexpr std::size_t stale_share = 6;
    static constexpr std::size_t stale_grace = 4; // so that a tiny list is patched at all

    std::size_t damage_ = 0;
    std::atomic<CacheState> state_{CacheState::stale};
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CACHE_HEALTH_HPP
