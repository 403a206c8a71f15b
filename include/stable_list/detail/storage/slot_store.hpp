#ifndef STABLE_LIST_DETAIL_STORAGE_SLOT_STORE_HPP
#define STABLE_LIST_DETAIL_STORAGE_SLOT_STORE_HPP

#include "../../handle.hpp"
#include "../slots/ledger_copying.hpp"
#include "element_types.hpp"
#include "prefetching.hpp"
#include "storages.hpp"

#include <cstddef>
#include <memory>

// A list's memory, ledger and allocator, with the calls that look a slot up or make room.
// `SlotStore` never decides when a value is built or destroyed. `Elements`, which derives from it,
// decides that.
//
// Invariant: the storage has room for a value in every slot below `ledger.pool.capacity`.

namespace stable_list::detail {

template <class T, class Options, class AllocatorType>
class SlotStore {
public:
    using Value = T;
    using Element = ElementOf<T>;
    using Allocator = AllocatorType;
    using HandleType = HandleOf<T, Options>;
    using Bits = typename HandleType::bits_type;
    using Index = typename Options::Index;
    using LedgerType = Ledger<Index, typename Options::Generation, Options::wrap_generations,
                              Options::order_cache>;
    using StorageType = Storage<typename Options::Storage, T, LedgerType>;
    using Mark = typename LedgerType::Mark;
    using Traits = std::allocator_traits<Allocator>;
    static constexpr Index none = no_slot<Index>;
    static constexpr bool assigns_elements = Options::assign_elements;

    StorageType storage;
    LedgerType ledger;
    Allocator allocator;

    constexpr explicit SlotStore(const Allocator& source) noexcept : allocator(source) {
        if constexpr (StorageType::in_object) {
            allocate(StorageType::max_capacity());
        }
    }
    SlotStore(const SlotStore&) = delete;
    SlotStore& operator=(const SlotStore&) = delete;
    ~SlotStore() { storage.release(allocator); }

    // Look-ups.

    /// Whether the handle is live and its element is in the order.
    [[nodiscard]] bool attached(HandleType handle) const noexcept {
        return ledger.pool.is_live_handle(handle.bits_) &&
               ledger.attached(static_cast<Index>(handle.bits_));
    }

    /// The handle of a live slot, or null for `none`.
    [[nodiscard]] HandleType handle(Index slot) const noexcept {
        return slot == none ? HandleType{}
                            : detail::handle_from<HandleType>(slot, ledger.pool.generations[slot]);
    }

    /// The live slot whose element contains this address, or `none`.
    [[nodiscard]] Index slot_holding(const void* address) const noexcept {
        const std::size_t slot = storage.slot_of(address);
        return ledger.pool.is_live(slot) ? static_cast<Index>(slot) : none;
    }

    /// The handle of the holder that contains this address, or null. The object in a holder gets
    /// its handle while an add is still building it.
    [[nodiscard]] HandleType handle_of_object(const void* address) const noexcept {
        const std::size_t slot = storage.slot_of(address);
        if (ledger.pool.is_live(slot) || ledger.marks.is_building(slot)) {
            return detail::handle_from<HandleType>(slot, ledger.pool.last_generation(slot));
        }
        return {};
    }

    /// Whether the object is part of one of the live elements.
    template <class Object>
    [[nodiscard]] bool encloses(const Object& object) const noexcept {
        return sizeof(Value) >= sizeof(Object) && slot_holding(std::addressof(object)) != none;
    }

    // Room.

    /// How many more elements can be added. This includes the slots that growing would add.
    [[nodiscard]] std::size_t room() const noexcept {
        return ledger.pool.available() +
               (StorageType::grows ? StorageType::max_capacity() - ledger.pool.capacity : 0);
    }

    /// Makes sure that `count` slots are available, and grows the storage if it must. Throws
    /// `length_error` if they cannot fit. `call` names the public call, for the error message.
    STABLE_LIST_DETAIL_OUTLINE void make_room(const char* call, std::size_t count) {
        ledger.checks.expect_unlocked();
        if (count > room()) {
            detail::fail_full(call, ledger.pool.capacity, ledger.pool.stack.retired != 0,
                              ledger.pool.stack.waiting != 0);
        }
        if constexpr (StorageType::grows) {
            while (ledger.pool.available() < count) {
                add_pages(StorageType::capacity_after(ledger.pool.capacity));
            }
        }
    }
    /// Grows a `Paged` list to `capacity`. This is a template so that it is never compiled for the
    /// other storages, which have no `grow`.
    template <class = void>
    void add_pages(std::size_t capacity) {
        storage.grow(allocator, capacity, [&](unsigned char* records) {
            detail::grow_ledger(ledger, records, capacity, prefetch_plan<T>);
        });
    }

    /// Puts an unused slot on the free stack if the stack is empty. Throws `length_error` if the
    /// list is full.
    STABLE_LIST_DETAIL_OUTLINE void open_slot(const char* call) {
        ledger.checks.expect_unlocked();
        if (STABLE_LIST_DETAIL_RARELY(ledger.pool.available() == 0)) {
            make_room(call, 1);
        }
        if (ledger.pool.stack.top == none) {
            ledger.pool.open_slot(0);
        }
    }

    // Calls that touch only a slot's value. The caller must update the ledger.

    /// Returns the address at which to build a slot's value. That memory is unpoisoned first, so
    /// that AddressSanitizer allows the write.
    Value* prepare(std::size_t slot) noexcept {
        detail::unpoison(storage.values + slot, sizeof(Value));
        return storage.values + slot;
    }
    /// Destroys a slot's value, and poisons its memory. The slot is not freed.
    void destroy(std::size_t slot) noexcept {
        Value* const place = storage.values + slot;
        Traits::destroy(allocator, place);
        detail::poison(place, sizeof(Value));
    }

protected:
    /// For a list that has no memory, and whose ledger is new or has been reset.
    void allocate(std::size_t capacity) noexcept(StorageType::in_object) {
        detail::bind_ledger(ledger, storage.allocate(allocator, capacity), capacity,
                            prefetch_plan<T>);
    }
    /// Gives the memory back, and forgets every slot. An `Inline` list keeps its capacity.
    void deallocate() noexcept {
        storage.release(allocator);
        detail::reset_ledger(ledger);
        if constexpr (StorageType::in_object) {
            allocate(StorageType::max_capacity());
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_SLOT_STORE_HPP
