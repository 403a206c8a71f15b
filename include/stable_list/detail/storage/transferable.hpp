#ifndef STABLE_LIST_DETAIL_STORAGE_TRANSFERABLE_HPP
#define STABLE_LIST_DETAIL_STORAGE_TRANSFERABLE_HPP

#include "../support/checks.hpp"
#include "elements.hpp"
#include "relocate.hpp"

#include <cstddef>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

template <class LedgerType>
void expect_no_walk([[maybe_unused]] const LedgerType& ledger) {
    STABLE_LIST_ASSERT(!ledger.is_being_walked(),
                       "stable_list: sort, reverse, swap, move, assignment, load and reserve "
                       "are not allowed inside for_each");
}

/// Nothing further up the call stack may be counting on the list's contents.
template <class LedgerType>
void expect_replaceable(const LedgerType& ledger) {
    detail::expect_no_walk(ledger);
    STABLE_LIST_ASSERT(!ledger.has_slot_in_transit(),
                       "stable_list: swap, move, assignment and load are not allowed inside the "
                       "constructor or destructor of one of the list's elements");
}

/// Exchanges the blocks of two heap lists. The allocators stay.
template <class Owner>
void swap_memory(Owner& a, Owner& b) noexcept {
    std::swap(a.storage, b.storage);
    a.ledger.swap_memory(b.ledger);
}

/// `Elements` that can be copied, moved and swapped. This is where the allocator's propagation
/// traits decide between handing the memory over and relocating each value.
template <class Parts>
class Transferable : public Elements<Parts> {
    using Base = Elements<Parts>;
    using T = typename Base::Value;
    using Allocator = typename Base::Allocator;
    using Traits = typename Base::Traits;
    static constexpr bool in_object = Base::StorageType::in_object;
    static constexpr bool always_equal = Traits::is_always_equal::value;
    static constexpr bool on_copy = Traits::propagate_on_container_copy_assignment::value;
    static constexpr bool on_move = Traits::propagate_on_container_move_assignment::value;
    static constexpr bool on_swap = Traits::propagate_on_container_swap::value;

    // A function, not a constant, so that `T` may be incomplete until it is called.
    static constexpr bool moves_safely() noexcept {
        if constexpr (in_object) {
            return std::is_nothrow_move_constructible_v<T>;
        } else {
            return true;
        }
    }

public:
    using Base::allocator;
    using Base::ledger;

    constexpr explicit Transferable(const Allocator& source) noexcept : Base(source) {}
    Transferable(std::size_t capacity, const Allocator& source) : Base(capacity, source) {}

    Transferable(const Transferable& other, const Allocator& source)
        : Base(other.ledger.capacity(), source) {
        detail::fill_slots<Base, const Base>(*this, other);
    }
    Transferable(const Transferable& other)
        : Transferable(other, Traits::select_on_container_copy_construction(other.allocator)) {}

    Transferable(Transferable&& other, const Allocator& source) : Base(source) { take(other); }

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): Inline storage moves each T
    Transferable(Transferable&& other) noexcept(moves_safely()) : Base(other.allocator) {
        if constexpr (in_object) {
            take(other);
        } else {
            detail::expect_replaceable(other.ledger);
            detail::swap_memory<Base>(*this, other);
        }
    }

    Transferable& operator=(const Transferable& other) {
        if (this != &other) {
            detail::expect_replaceable(ledger);
            assign<on_copy, const Base>(other);
        }
        return *this;
    }

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): so do unequal allocators
    Transferable& operator=(Transferable&& other) noexcept(moves_safely() &&
                                                           (on_move || always_equal)) {
        take<on_move>(other);
        return *this;
    }

    ~Transferable() = default;

    void swap(Transferable& other) noexcept(moves_safely() && (on_swap || always_equal)) {
        if (this == &other) {
            return;
        }
        detail::expect_replaceable(ledger);
        detail::expect_replaceable(other.ledger);
        if constexpr (in_object) {
            expect_movable();
            detail::swap_in_place<Base>(*this, on_swap ? other.allocator : allocator, other,
                                        on_swap ? allocator : other.allocator);
        } else if (shares_memory_with(other) || on_swap) {
            detail::swap_memory<Base>(*this, other);
        } else if constexpr (!on_swap && !always_equal) {
            Base for_us(other.ledger.capacity(), allocator); // both, before either list changes
            Base for_them(ledger.capacity(), other.allocator);
            detail::fill_slots<Base, Base>(for_us, other);
            detail::fill_slots<Base, Base>(for_them, *this);
            replace_with<false>(for_us);
            other.template replace_with<false>(for_them);
        }
        if constexpr (on_swap) {
            const Allocator ours = allocator;
            allocator = other.allocator;
            other.allocator = ours;
        }
    }

    /// Gives this object the state of `other`, and leaves `other` empty.
    template <bool Propagates = false>
    void take(Base& other) {
        if (this == &other) {
            return;
        }
        detail::expect_replaceable(ledger);
        detail::expect_replaceable(other.ledger);
        if constexpr (in_object) {
            expect_movable();
            assign<Propagates, Base>(other);
        } else if (shares_memory_with(other) || Propagates) {
            Base taken(other.allocator); // one of our elements may own `other`
            detail::swap_memory(taken, other);
            replace_with<Propagates>(taken);
        } else if constexpr (!Propagates && !always_equal) {
            assign<false, Base>(other);
        }
    }

private:
    static constexpr void expect_movable() noexcept {
        static_assert(std::is_move_constructible_v<T>,
                      "stable_list: moving an Inline list moves its elements, so T must move");
    }

    [[nodiscard]] bool shares_memory_with(const Base& other) const noexcept {
        return always_equal || allocator == other.allocator;
    }

    /// Destroys our elements while they are still ours, then takes the memory of `source`.
    template <bool Propagates>
    void replace_with(Base& source) noexcept {
        this->release();
        if constexpr (Propagates) {
            allocator = source.allocator;
        }
        detail::swap_memory<Base>(*this, source);
    }

    /// Takes the capacity and the state of `other`. A const source is copied, any other emptied.
    template <bool Propagates, class Source>
    void assign(Source& other) {
        const auto empty_source = [&] {
            if constexpr (!std::is_const_v<Source>) {
                other.release();
            }
        };
        if constexpr (!in_object) {
            const auto fits = [&] { return ledger.capacity() == other.ledger.capacity(); };
            const bool reuses =
                fits() && !this->encloses(other) && (!Propagates || shares_memory_with(other));
            if (reuses) {
                this->destroy_values(); // which may make either list grow
            }
            if (!reuses || !fits()) {
                Base replacement(other.ledger.capacity(), Propagates ? other.allocator : allocator);
                detail::fill_slots(replacement, other);
                empty_source();
                return replace_with<Propagates>(replacement);
            }
        } else {
            this->destroy_values();
        }
        if constexpr (!detail::relocates_as_bytes<Source>()) {
            ledger.clear(); // what is left if a copy throws
        }
        if constexpr (Propagates) {
            allocator = other.allocator;
        }
        detail::fill_slots<Base>(*this, other);
        empty_source();
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_TRANSFERABLE_HPP
