#ifndef STABLE_LIST_DETAIL_SLOTS_LINK_HPP
#define STABLE_LIST_DETAIL_SLOTS_LINK_HPP

#include <type_traits>

namespace stable_list::detail {

/// The index that names no slot: what lies beyond either end of the chain.
template <class Index>
inline constexpr Index no_slot = static_cast<Index>(-1);

/// One record a slot. The chain owns it while the slot is attached, the slot pool otherwise.
template <class Index, class Generation>
struct Link {
    using Either = std::conditional_t<(sizeof(Generation) > sizeof(Index)), Generation, Index>;

    Index next;
    Either prev;
};

enum class Direction { forward, backward };

constexpr Direction opposite(Direction direction) noexcept {
    return direction == Direction::forward ? Direction::backward : Direction::forward;
}

/// A place in the chain: between two neighbours, either of which may be `no_slot`.
template <class Index>
struct Gap {
    Index prev;
    Index next;
};

/// The linked slots from `first` up to `stop`, which is not one of them and may be `no_slot`.
template <class Index>
struct Stretch {
    Index first;
    Index stop;
};

/// Stands for the stretch that is the whole chain.
struct Everything {};

/// Stands for the gap after the back, where most elements are added.
struct AtBack {};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_LINK_HPP
