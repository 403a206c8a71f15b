#ifndef STABLE_LIST_DETAIL_EDITS_BULK_EDITS_HPP
#define STABLE_LIST_DETAIL_EDITS_BULK_EDITS_HPP

#include "../storage/elements.hpp"
#include "../walk/editing_walk.hpp"
#include "../walk/iterators.hpp"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

// The parts of the calls that add or erase many elements at once, such as `assign`, `remove_if`,
// and `insert` or `erase` of a range.
//
// Invariant: a `Batch` links its elements only after all of them are built. A bulk erase destroys
// its elements only after all of them are erased.

namespace stable_list::detail {

template <class Input>
using IteratorCategory = typename std::iterator_traits<Input>::iterator_category;

/// The length of a range. It is 0 for a single-pass range, which counting would use up.
template <class Input>
std::size_t known_length([[maybe_unused]] Input first, [[maybe_unused]] Input last) {
    if constexpr (std::is_base_of_v<std::forward_iterator_tag, IteratorCategory<Input>>) {
        return static_cast<std::size_t>(std::distance(first, last));
    } else {
        return 0;
    }
}

/// Whether `Input` is an adapter whose `base()` returns the iterator that it wraps.
template <class Input>
inline constexpr bool wraps_an_iterator = false;
template <class Base>
inline constexpr bool wraps_an_iterator<std::move_iterator<Base>> = true;
template <class Base>
inline constexpr bool wraps_an_iterator<std::reverse_iterator<Base>> = true;
template <class Owner, class Value>
inline constexpr bool wraps_an_iterator<ReverseIterator<Owner, Value>> = true;

/// The list that the iterator `it` walks, looking through reverse and move iterators. Returns
/// `otherwise` if `it` does not belong to a list of type `Owner`.
template <class Owner, class Input>
const Owner* list_of_iterator([[maybe_unused]] const Input& it,
                              [[maybe_unused]] const Owner* otherwise) {
    using Value = typename Owner::Element;
    if constexpr (wraps_an_iterator<Input>) {
        return detail::list_of_iterator(it.base(), otherwise);
    } else if constexpr (std::is_same_v<Input, Iterator<Owner, Value>> ||
                         std::is_same_v<Input, Iterator<Owner, const Value>>) {
        return Access::cursor(it).owner;
    } else {
        return otherwise;
    }
}

/// Adds many elements before one anchor, or adds none. Call `add` for each element, and then
/// `link`. The elements stay detached until `link`, so a source range over the same list never
/// meets them.
///
/// The batch is a singly linked list of slots, whose head is in the mark. When a slot is attached
/// or erased, the ledger takes it out of the batch.
template <class Owner>
class Batch {
    using Index = typename Owner::Index;
    using HandleType = typename Owner::HandleType;

public:
    /// A null anchor means the end of the list. Throws `length_error` unless `count` elements fit.
    Batch(Owner& owner, const char* call, HandleType anchor, std::size_t count)
        : owner_(owner), call_(call), anchor_(anchor), scope_(owner, added_) {
        owner.make_room(call, count);
    }
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    /// Erases the elements that were not linked, which happens after a throw.
    ~Batch() {
        put_oldest_first();
        while (added_.first_in_batch != Owner::none) {
            owner_.template erase<UnderGuard::does_not_wait>(added_.first_in_batch);
        }
    }

    template <class... Args>
    void add(Args&&... args) {
        static_cast<void>(anchor_slot()); // throws if user code has erased or detached the anchor
        const Index slot =
            owner_.template add<Place::detached>(call_, 0, std::forward<Args>(args)...).index();
        owner_.ledger.pool.set_next_in_batch(slot, added_.first_in_batch);
        added_.first_in_batch = slot;
    }

    /// Links the elements before the anchor, in the order in which they were added. Returns the
    /// first of them, or the anchor if the batch is empty.
    HandleType link() {
        if (added_.first_in_batch == Owner::none) {
            return anchor_;
        }
        const Index anchor = anchor_slot();
        put_oldest_first();
        const HandleType first = owner_.handle(added_.first_in_batch);
        while (added_.first_in_batch != Owner::none) {
            owner_.ledger.attach(added_.first_in_batch, anchor, Direction::backward);
        }
        return first;
    }

private:
    /// Reverses the batch, because `add` puts the newest slot first.
    void put_oldest_first() noexcept {
        auto& pool = owner_.ledger.pool;
        Index slot = std::exchange(added_.first_in_batch, Owner::none);
        while (slot != Owner::none) {
            const Index older = pool.next_in_batch(slot);
            pool.set_next_in_batch(slot, added_.first_in_batch);
            added_.first_in_batch = slot;
            slot = older;
        }
    }

    /// The anchor's slot, or `none` for the end. Throws `out_of_range` unless it is attached.
    [[nodiscard]] Index anchor_slot() const {
        if (!anchor_) {
            return Owner::none;
        }
        if (!owner_.attached(anchor_)) {
            detail::fail_stale(call_);
        }
        return anchor_.index();
    }

    Owner& owner_;
    const char* call_;
    HandleType anchor_;
    BatchMark<Index> added_;
    Scope<Owner> scope_;
};

/// Clears the list, to make way for `count` new elements. If they would not fit in the cleared
/// list, this throws `length_error` and erases nothing.
template <class Owner>
void clear_for_assign(Owner& owner, std::size_t count) {
    using Index = typename Owner::Index;
    const auto& ledger = owner.ledger;
    const auto& pool = ledger.pool;
    bool some_will_wait = false;
    // Subtract from `count` each slot that `clear` will free at once. A slot that will retire or
    // wait does not help. What remains of `count` must fit in the room that the list has now.
    for (Index slot = 0; count != 0 && slot < pool.used; ++slot) {
        if (!pool.is_live(slot) || pool.is_final(pool.generations[slot])) {
            continue;
        }
        if (ledger.waiting.newest_guard != nullptr ||
            ledger.waiting.keeper_of(slot, ledger.marks) != nullptr) {
            some_will_wait = true;
        } else {
            --count;
        }
    }
    if (some_will_wait && count > owner.room()) {
        detail::fail_full("assign", pool.capacity, false, true);
    }
    owner.make_room("assign", count);
    owner.clear();
}

/// Erases one element for the bulk erase whose mark is `bulk`. Setting `bulk.current` makes the
/// element wait until the bulk erase ends.
template <class Owner>
void erase_in_bulk(Owner& owner, typename Owner::Mark& bulk, typename Owner::Index slot) noexcept {
    bulk.current = slot;
    owner.erase(slot);
    bulk.current = Owner::none;
}

/// Erases from `range.first` up to, but not including, `range.stop`. Returns `range.stop`. If the
/// destructors erase that slot too, it returns the first later slot that survives.
template <class Owner, class Index>
Index erase_range(Owner& owner, SlotRange<Index> range) {
    FollowerMark<Index> bulk(range.stop);
    {
        const Scope<Owner> scope(owner, bulk);
        // If `range.first` is detached, nothing follows it, and the loop ends at `none`.
        for (Index slot = range.first; slot != range.stop && slot != Owner::none;) {
            const Index next = owner.ledger.chain.after(slot, Direction::forward);
            detail::erase_in_bulk(owner, bulk, slot);
            slot = next;
        }
    }
    return bulk.survivor();
}

/// Erases the elements for which the predicate holds, and returns how many.
template <class Owner, class Predicate>
STABLE_LIST_DETAIL_INLINE std::size_t erase_where(Owner& owner, Predicate& predicate) {
    using Index = typename Owner::Index;
    std::size_t count = 0;
    typename Owner::Mark bulk;
    const Scope<Owner> scope(owner, bulk);
    const auto erase_if_true = [&](typename Owner::HandleType handle,
                                   typename Owner::Element& value) {
        if (detail::call_back(predicate, handle, value)) {
            // The predicate may itself have erased the element, or have cleared the list.
            if (!bulk.ended && owner.ledger.pool.is_live_handle(handle.bits())) {
                detail::erase_in_bulk(owner, bulk, static_cast<Index>(handle.bits()));
                ++count;
            }
        }
    };
    detail::editing_walk<Direction::forward>(owner, MarkKind::walk, erase_if_true);
    return count;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_EDITS_BULK_EDITS_HPP
