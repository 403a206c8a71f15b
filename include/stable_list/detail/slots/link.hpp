#ifndef STABLE_LIST_DETAIL_SLOTS_LINK_HPP
#define STABLE_LIST_DETAIL_SLOTS_LINK_HPP

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace stable_list::detail {

/// The index that names no slot: what lies beyond either end of the chain.
template <class Index>
inline constexpr Index no_slot = static_cast<Index>(-1);

/// One record a slot. The chain owns it while the slot is linked, the slot pool otherwise.
///
///     slot is        next            prev
///     linked         following slot  preceding slot
///     detached       itself          unused
///     free           next free slot  last generation
///     none of these  itself          last generation   (being built or destroyed, or retired)
template <class Index, class Generation>
struct Link {
    using Word = std::conditional_t<(sizeof(Generation) > sizeof(Index)), Generation, Index>;

    Index next;
    Word prev;
};

/// `memcpy` by element count. The pointers may be null when the count is 0.
template <class Record>
void copy_records(Record* to, const Record* from, std::size_t count) noexcept {
    if (count != 0) {
        std::memcpy(static_cast<void*>(to), static_cast<const void*>(from), count * sizeof(Record));
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_LINK_HPP
