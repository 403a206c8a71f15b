#ifndef STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP
#define STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP

#include "elements.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

// Carries values, with their slots and handles, from one `Elements` to another.
//
// Invariant: a value keeps its slot number, so its handle stays good.

namespace stable_list::detail {

template <class Source>
constexpr bool relocates_as_bytes() noexcept {
    using T = typename Source::Value;
    using From = std::conditional_t<std::is_const_v<Source>, const T&, T&&>;
    return std::is_trivially_copyable_v<T> && !poisons_free_slots &&
           detail::constructs_trivially<typename Source::Allocator, T, From>();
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
/// A const source is copied, and any other is moved. If `T` throws, nothing has changed.
template <class Target, class Source>
void fill_slots(Target& to, Source& from) {
    using T = typename Target::Value;
    const auto& source = from.ledger.pool;
    if constexpr (detail::relocates_as_bytes<Source>()) {
        for (std::size_t slot = 0, run = 0, used = source.used; slot < used; slot += run) {
            run = Target::StorageType::run_length(slot, used);
            detail::copy_records<T>(to.storage.values + slot, from.storage.values + slot, run);
        }
    } else {
        const auto lock = to.ledger.checks.lock();
        const auto copying = from.count_as_source();
        const std::uint64_t edits = from.ledger.checks.edits();
        std::size_t slot = 0;
        Rollback destroy_built([&] {
            while (slot-- != 0) {
                if (source.is_live(slot)) {
                    to.destroy(slot);
                }
            }
        });
        for (; slot < source.used; ++slot, from.ledger.checks.expect_unedited(edits)) {
            if (source.is_live(slot)) {
                detail::build_from<std::is_const_v<Source>>(to.allocator, to.prepare(slot),
                                                            from.storage.values[slot]);
            }
        }
        destroy_built.cancel();
    }
    detail::copy_ledger(to.ledger, from.ledger);
}

/// Swaps two lists that keep their memory, a slot at a time, so that it needs only one
/// `spare` place. `a` and `b` build with `for_a` and `for_b`. If `T` throws, both lists are left
/// empty.
template <class Owner, class Allocator>
void swap_in_place(Owner& a, Allocator& for_a, Owner& b, Allocator& for_b,
                   Room<typename Owner::Value>& spare) {
    using T = typename Owner::Value;
    typename Owner::LedgerType of_a; // meanwhile, the lists look empty to their elements
    typename Owner::LedgerType of_b;
    const auto exchange_ledgers = [&] {
        detail::swap_ledger_blocks(a.ledger, of_a);
        detail::swap_ledger_blocks(b.ledger, of_b);
    };
    exchange_ledgers();
    const Rollback give_ledgers_back(exchange_ledgers);
    const auto lock_a = a.ledger.checks.lock();
    const auto lock_b = b.ledger.checks.lock();

    const std::size_t end = of_a.pool.used > of_b.pool.used ? of_a.pool.used : of_b.pool.used;
    std::size_t slot = 0;
    bool in_a = false; // what the slot that is being swapped holds just now
    bool in_b = false;
    Rollback empty_both([&] {
        for (std::size_t i = 0; i < end; ++i) {
            if (i == slot ? in_a : (i < slot ? of_b : of_a).pool.is_live(i)) {
                a.destroy(i);
            }
            if (i == slot ? in_b : (i < slot ? of_a : of_b).pool.is_live(i)) {
                b.destroy(i);
            }
        }
        of_a.clear();
        of_b.clear();
    });
    const auto b_to_a = [&] {
        if (in_b) {
            detail::build_from<false>(for_a, a.prepare(slot), b.storage.values[slot]);
            in_a = true;
            b.destroy(slot);
            in_b = false;
        }
    };
    for (; slot < end; ++slot) {
        in_a = of_a.pool.is_live(slot);
        in_b = of_b.pool.is_live(slot);
        if (!in_a) {
            b_to_a();
            continue;
        }
        Held<T, Allocator> held(spare, a.allocator, std::move_if_noexcept(a.storage.values[slot]));
        a.destroy(slot);
        in_a = false;
        b_to_a();
        detail::build_from<false>(for_b, b.prepare(slot), held.value());
    }
    empty_both.cancel();
    detail::swap_ledger_contents(of_a, of_b);
}

/// Exchanges the blocks of two heap lists. The allocators stay.
template <class Owner>
void swap_memory(Owner& a, Owner& b) noexcept {
    std::swap(a.storage, b.storage);
    detail::swap_ledger_blocks(a.ledger, b.ledger);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP
