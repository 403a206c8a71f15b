#ifndef STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP
#define STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP

#include "../support/errors.hpp"
#include "../support/memory.hpp"
#include "../support/poison.hpp"
#include "../support/rollback.hpp"
#include "construct.hpp"

#include <cstddef>
#include <type_traits>
#include <utility>

// Carries the values of one `Elements` to the same slots of another. A const source is copied, and
// any other is moved.

namespace stable_list::detail {

template <class Source>
constexpr bool relocates_as_bytes() noexcept {
    using T = typename Source::Value;
    using From = std::conditional_t<std::is_const_v<Source>, const T&, T&&>;
    return std::is_trivially_copyable_v<T> && std::is_trivially_constructible_v<T, From> &&
           !detail::allocator_constructs<typename Source::Allocator, T>() && !poisons_free_slots;
}

template <bool Copies, class Allocator, class T>
void build_from([[maybe_unused]] Allocator& allocator, [[maybe_unused]] T* place,
                [[maybe_unused]] T& original) {
    if constexpr (Copies) {
        static_assert(std::is_copy_constructible_v<T>,
                      "stable_list: copying a list needs a copyable T");
        std::allocator_traits<Allocator>::construct(allocator, place, std::as_const(original));
    } else if constexpr (std::is_move_constructible_v<T>) {
        std::allocator_traits<Allocator>::construct(allocator, place,
                                                    std::move_if_noexcept(original));
    } else {
        detail::fail_immovable();
    }
}

/// Builds each value of `from` in `to`, then takes its ledger. No slot of `to` may hold a value.
/// If `T` throws, nothing has changed.
template <class Target, class Source>
void fill_slots(Target& to, Source& from) {
    using T = typename Target::Value;
    if constexpr (detail::relocates_as_bytes<Source>()) {
        for (std::size_t slot = 0, run = 0, used = from.ledger.used(); slot < used; slot += run) {
            run = Target::StorageType::run_length(slot, used);
            detail::copy_records<T>(to.storage.address(slot), from.storage.address(slot), run);
        }
    } else {
        std::size_t slot = 0;
        Rollback destroy_built([&] {
            while (slot-- != 0) {
                if (from.ledger.generation(slot) != 0) {
                    to.destroy(slot);
                }
            }
        });
        for (; slot < from.ledger.used(); ++slot) {
            if (from.ledger.generation(slot) != 0) {
                detail::build_from<std::is_const_v<Source>>(to.allocator, to.prepare(slot),
                                                            from.value(slot));
            }
        }
        destroy_built.cancel();
    }
    to.ledger.copy_from(from.ledger);
}

/// Swaps two lists that keep their memory, a slot at a time, so that it needs room for one `T`
/// only. `a` and `b` build with `for_a` and `for_b`. If `T` throws, both lists are left empty.
template <class Owner, class Allocator>
void swap_in_place(Owner& a, Allocator& for_a, Owner& b, Allocator& for_b) {
    using T = typename Owner::Value;
    const auto holds = [](const Owner& owner, std::size_t slot) {
        return slot < owner.ledger.used() && owner.ledger.generation(slot) != 0;
    };
    const std::size_t end = a.ledger.used() > b.ledger.used() ? a.ledger.used() : b.ledger.used();
    std::size_t slot = 0;
    bool in_a = false; // what the slot that is being swapped holds just now
    bool in_b = false;
    Rollback empty_both([&] {
        for (std::size_t i = 0; i < end; ++i) {
            if (i == slot ? in_a : holds(i < slot ? b : a, i)) {
                a.destroy(i);
            }
            if (i == slot ? in_b : holds(i < slot ? a : b, i)) {
                b.destroy(i);
            }
        }
        a.ledger.clear();
        b.ledger.clear();
    });
    const auto b_to_a = [&] {
        if (in_b) {
            detail::build_from<false>(for_a, a.prepare(slot), b.value(slot));
            in_a = true;
            b.destroy(slot);
            in_b = false;
        }
    };
    for (; slot < end; ++slot) {
        in_a = holds(a, slot);
        in_b = holds(b, slot);
        if (!in_a) {
            b_to_a();
            continue;
        }
        alignas(T) unsigned char bytes[sizeof(T)];
        T* const held = detail::array_at<T>(bytes);
        detail::build_from<false>(a.allocator, held, a.value(slot));
        const Rollback destroy_held([&] { Owner::Traits::destroy(a.allocator, held); });
        a.destroy(slot);
        in_a = false;
        b_to_a();
        detail::build_from<false>(for_b, b.prepare(slot), *held);
    }
    empty_both.cancel();
    a.ledger.swap_contents(b.ledger);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP
