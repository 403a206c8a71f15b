#ifndef STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP
#define STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP

#include "elements.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

// Copies or moves the values and the ledger of one `Elements` to another.
//
// Invariant: a value keeps its slot number and its generation, so its handle stays valid.

#if defined(_MSC_VER)
#pragma warning(push)
#pragma warning(disable : 4702) // for an immovable type, the code after `build_from` is unreachable
#endif

namespace stable_list::detail {

/// Whether the values of a `Source` can be copied as raw bytes, dead slots included.
template <class Source>
constexpr bool relocates_as_bytes() noexcept {
    using T = typename Source::Value;
    using From = std::conditional_t<std::is_const_v<Source>, const T&, T&&>;
    return std::is_trivially_copyable_v<T> && !poisons_free_slots &&
           detail::constructs_trivially<typename Source::Allocator, T, From>();
}

/// Builds a value at `place` from `original`. It copies if `Copies` is true, and otherwise uses
/// `std::move_if_noexcept`.
template <bool Copies, class Allocator, class T>
void build_from([[maybe_unused]] Allocator& allocator, [[maybe_unused]] T* place,
                [[maybe_unused]] T& original) {
    if constexpr (Copies && !std::is_copy_constructible_v<T>) {
        static_assert(is_holder<T>, "stable_list: copying a list needs a copyable T");
        static_assert(!is_holder<T>,
                      "stable_list: a list of Pinned cannot be copied; to copy it or "
                      "roll it back, use Polymorphic");
    } else if constexpr (Copies) {
        std::allocator_traits<Allocator>::construct(allocator, place, std::as_const(original));
    } else if constexpr (std::is_move_constructible_v<T>) {
        std::allocator_traits<Allocator>::construct(allocator, place,
                                                    std::move_if_noexcept(original));
    } else {
        detail::fail_immovable();
    }
}

/// Whether a copy assignment keeps the elements that `can_assign`, by the option `assign_elements`.
template <class Source>
constexpr bool assigns_from() noexcept {
    if constexpr (Source::assigns_elements && std::is_const_v<Source>) {
        return std::is_copy_assignable_v<typename Source::Value> &&
               !detail::relocates_as_bytes<Source>();
    } else {
        return false;
    }
}

/// The first slot of `to`, from `slot` on, whose element cannot be assigned from `from`. That takes
/// the same handle and the same real type. Returns the number of used slots if there is none.
template <class Owner>
std::size_t first_unassignable(const Owner& to, const Owner& from, std::size_t slot) noexcept {
    const auto& ours = to.ledger.pool;
    const auto& theirs = from.ledger.pool;
    for (const std::size_t common = ours.used < theirs.used ? ours.used : theirs.used;
         slot < common; ++slot) {
        if (ours.generations[slot] != theirs.generations[slot]) {
            if (ours.generations[slot] != 0) {
                return slot;
            }
        } else if constexpr (is_holder<typename Owner::Value>) {
            if (ours.generations[slot] != 0 &&
                !HolderAccess::can_assign(to.storage.values[slot], from.storage.values[slot])) {
                return slot;
            }
        }
    }
    while (slot < ours.used && ours.generations[slot] == 0) {
        ++slot;
    }
    return slot;
}

/// Destroys each element of `to` that cannot be assigned from `from`.
template <class Owner>
void destroy_unassignable(Owner& to, const Owner& from) noexcept {
    using Index = typename Owner::Index;
    // A destructor may add to `to` or edit `from`, and then the slots need another look.
    const auto disturbances = [&] { return to.ledger.checks.relinks + from.ledger.checks.edits(); };
    std::uint64_t before = 0;
    do {
        before = disturbances();
        std::size_t slot = detail::first_unassignable(to, from, 0);
        for (; slot < to.ledger.pool.used; slot = detail::first_unassignable(to, from, slot + 1)) {
            to.template erase<UnderGuard::does_not_wait>(static_cast<Index>(slot));
        }
    } while (before != disturbances());
}

/// Builds each value of `from` in the same slot of `to`, and then copies the ledger. No slot of
/// `to` may hold a value beforehand. The values of a const `from` are copied, and those of any
/// other are moved. If a constructor throws, the values built so far are destroyed, and neither
/// ledger has changed.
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
        // The constructors are user code. Assert if one edits either list, or destroys `from`.
        const auto lock = to.ledger.checks.lock();
        const auto copying = from.count_as_source();
        const std::uint64_t edits = from.ledger.checks.edits();
        std::size_t slot = 0;
        Rollback destroy_built([&] {
            while (slot != 0) {
                --slot;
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

/// The same as a copy by `fill_slots`, but `to` may still have the elements that `can_assign`.
/// Those are assigned, and stay alive if a constructor or an assignment throws.
template <class Owner>
void assign_slots(Owner& to, const Owner& from) {
    const auto& source = from.ledger.pool;
    const auto lock = to.ledger.checks.lock();
    const auto copying = from.count_as_source();
    const std::uint64_t edits = from.ledger.checks.edits();
    const std::uint64_t changes = from.ledger.checks.changes;
    std::size_t slot = 0;
    // The destructors find `to` empty, as they do in `fill_slots`. Otherwise a destructor that
    // erases a kept element would edit a locked list.
    Rollback destroy_built([&] {
        typename Owner::LedgerType kept;
        detail::swap_ledger_blocks(to.ledger, kept);
        while (slot != 0) {
            --slot;
            if (source.is_live(slot) && !kept.pool.is_live(slot)) {
                to.destroy(slot);
            }
        }
        detail::swap_ledger_blocks(to.ledger, kept);
    });
    // Neither list may change, so these copies save loading the same numbers after each call.
    const auto* const kept = to.ledger.pool.generations;
    const std::size_t kept_end = to.ledger.pool.used;
    const auto ours = to.storage.values;
    const auto theirs = from.storage.values;
    for (const std::size_t end = source.used; slot < end;) {
        if (slot < kept_end && kept[slot] != 0) {
            if constexpr (is_holder<typename Owner::Value>) {
                HolderAccess::assign(ours[slot], theirs[slot]);
            } else {
                ours[slot] = std::as_const(theirs[slot]);
            }
        } else if (source.generations[slot] != 0) {
            detail::build_from<true>(to.allocator, to.prepare(slot), theirs[slot]);
        }
        ++slot;
        if (STABLE_LIST_DETAIL_RARELY(from.ledger.checks.changes != changes)) {
            from.ledger.checks.expect_unedited(edits);
        }
    }
    destroy_built.cancel();
    detail::copy_ledger(to.ledger, from.ledger);
}

/// Swaps two `Inline` lists, which cannot exchange their memory. It swaps one slot at a time, so
/// `spare` needs room for only one value. Values are built in `a` with the allocator `allocator_a`,
/// and in `b` with `allocator_b`. If a constructor throws, both lists are left empty.
template <class Owner, class Allocator>
void swap_in_place(Owner& a, Allocator& allocator_a, Owner& b, Allocator& allocator_b,
                   Room<typename Owner::Value>& spare) {
    using T = typename Owner::Value;
    // Move both ledgers into locals until the swap is over. The lists then look empty to the
    // constructors and destructors that run.
    typename Owner::LedgerType ledger_a;
    typename Owner::LedgerType ledger_b;
    const auto exchange_ledgers = [&] {
        detail::swap_ledger_blocks(a.ledger, ledger_a);
        detail::swap_ledger_blocks(b.ledger, ledger_b);
    };
    exchange_ledgers();
    const Rollback give_ledgers_back(exchange_ledgers);
    const auto lock_a = a.ledger.checks.lock();
    const auto lock_b = b.ledger.checks.lock();

    const std::size_t end =
        ledger_a.pool.used > ledger_b.pool.used ? ledger_a.pool.used : ledger_b.pool.used;
    std::size_t slot = 0;
    bool a_has_value = false; // whether `a` holds a value in `slot` at this moment
    bool b_has_value = false;
    // This runs after a throw. The slots below `slot` have been swapped already, so the other
    // list's ledger says which of them hold a value.
    Rollback empty_both([&] {
        for (std::size_t i = 0; i < end; ++i) {
            if (i == slot ? a_has_value : (i < slot ? ledger_b : ledger_a).pool.is_live(i)) {
                a.destroy(i);
            }
            if (i == slot ? b_has_value : (i < slot ? ledger_a : ledger_b).pool.is_live(i)) {
                b.destroy(i);
            }
        }
        ledger_a.clear();
        ledger_b.clear();
    });
    const auto move_b_to_a = [&] {
        if (b_has_value) {
            detail::build_from<false>(allocator_a, a.prepare(slot), b.storage.values[slot]);
            a_has_value = true;
            b.destroy(slot);
            b_has_value = false;
        }
    };
    for (; slot < end; ++slot) {
        a_has_value = ledger_a.pool.is_live(slot);
        b_has_value = ledger_b.pool.is_live(slot);
        if (!a_has_value) {
            move_b_to_a();
            continue;
        }
        Held<T, Allocator> held(spare, a.allocator, std::move_if_noexcept(a.storage.values[slot]));
        a.destroy(slot);
        a_has_value = false;
        move_b_to_a();
        detail::build_from<false>(allocator_b, b.prepare(slot), held.value());
    }
    empty_both.cancel();
    detail::swap_ledger_contents(ledger_a, ledger_b);
}

/// Exchanges the memory and the ledgers of two lists that are not `Inline`. Each list keeps its
/// allocator.
template <class Owner>
void swap_memory(Owner& a, Owner& b) noexcept {
    std::swap(a.storage, b.storage);
    detail::swap_ledger_blocks(a.ledger, b.ledger);
}

} // namespace stable_list::detail

#if defined(_MSC_VER)
#pragma warning(pop)
#endif

#endif // STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP
