#ifndef STABLE_LIST_DETAIL_STORAGE_GROWTH_HPP
#define STABLE_LIST_DETAIL_STORAGE_GROWTH_HPP

#include "../support/errors.hpp"
#include "transferable.hpp"

#include <cstddef>

// Raises the capacity of an `Elements`, in whichever way its storage allows.

namespace stable_list::detail {

/// How many more elements can be added, growing if the storage does.
template <class Parts>
[[nodiscard]] std::size_t room_in(const Elements<Parts>& elements) noexcept {
    using StorageType = typename Parts::StorageType;
    const std::size_t growth =
        StorageType::grows ? StorageType::max_capacity() - elements.ledger.capacity() : 0;
    return elements.ledger.available() + growth;
}

template <class Parts>
void add_pages(Elements<Parts>& elements, std::size_t capacity) {
    elements.storage.grow(elements.allocator, capacity, [&](unsigned char* records) {
        elements.ledger.move_to(records, capacity);
    });
}

/// Makes `count` slots available, or throws `length_error`.
template <class Parts>
STABLE_LIST_DETAIL_OUTLINE void make_room(Elements<Parts>& elements, const char* call,
                                          std::size_t count) {
    const auto& ledger = elements.ledger;
    if (count > detail::room_in(elements)) {
        detail::fail_full(call, ledger.capacity(), ledger.retired());
    }
    if constexpr (Parts::StorageType::grows) {
        while (ledger.available() < count) {
            detail::add_pages(elements, Parts::StorageType::capacity_after(ledger.capacity()));
        }
    }
}

/// Puts a slot on the empty free stack, or throws `length_error`.
template <class Parts>
STABLE_LIST_DETAIL_INLINE void supply_slot(Elements<Parts>& elements, const char* call) {
    if constexpr (Parts::StorageType::grows) {
        if (elements.ledger.available() == 0) {
            detail::make_room(elements, call, 1);
        }
    }
    elements.ledger.open_slot(call);
}

template <class Parts>
void reserve(Elements<Parts>& elements, std::size_t capacity) {
    using StorageType = typename Parts::StorageType;
    if (capacity <= elements.ledger.capacity()) {
        return;
    }
    if (capacity > StorageType::max_capacity()) {
        detail::fail_too_large("reserve");
    }
    if (elements.ledger.has_slot_in_transit() && !StorageType::grows) {
        detail::fail_reserve_in_transit();
    }
    detail::expect_no_walk(elements.ledger);
    if constexpr (StorageType::grows) {
        detail::add_pages(elements, capacity);
    } else if constexpr (!StorageType::in_object) {
        Elements<Parts> larger(capacity, elements.allocator);
        detail::fill_slots(larger, elements);
        detail::swap_memory(elements, larger);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_GROWTH_HPP
