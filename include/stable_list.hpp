// StableList: an ordered list with stable handles that walks almost like an array.
// To see what it offers, search for "class StableList".
//
// GENERATED from include/stable_list/ by cmake/single_header.cmake. Do not edit.

/*
MIT License

Copyright (c) 2026 The StableList authors

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/

#ifndef STABLE_LIST_HPP
#define STABLE_LIST_HPP

// ======== stable_list/detail/support/compiler.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_COMPILER_HPP
#define STABLE_LIST_DETAIL_SUPPORT_COMPILER_HPP

// INLINE keeps the walk shallow even in debug builds. OUTLINE keeps rare work out of hot loops.
#if defined(__GNUC__) || defined(__clang__)
#define STABLE_LIST_DETAIL_INLINE __attribute__((always_inline)) inline
#define STABLE_LIST_DETAIL_OUTLINE __attribute__((noinline))
#define STABLE_LIST_DETAIL_RARELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
#define STABLE_LIST_DETAIL_PREFETCH(address) __builtin_prefetch(address)
#define STABLE_LIST_DETAIL_ASSUME(condition) ((condition) ? void() : __builtin_unreachable())
#elif defined(_MSC_VER)
#define STABLE_LIST_DETAIL_INLINE __forceinline
#define STABLE_LIST_DETAIL_OUTLINE __declspec(noinline)
#define STABLE_LIST_DETAIL_RARELY(condition) (condition)
#define STABLE_LIST_DETAIL_PREFETCH(address) static_cast<void>(address)
#define STABLE_LIST_DETAIL_ASSUME(condition) static_cast<void>(0)
#else
#define STABLE_LIST_DETAIL_INLINE inline
#define STABLE_LIST_DETAIL_OUTLINE
#define STABLE_LIST_DETAIL_RARELY(condition) (condition)
#define STABLE_LIST_DETAIL_PREFETCH(address) static_cast<void>(address)
#define STABLE_LIST_DETAIL_ASSUME(condition) static_cast<void>(0)
#endif

// HOT marks what a walk runs for each element. g++ can optimise that alone in a debug build, where
// inlined code would still copy every argument to the stack. The user's code stays unoptimised.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__OPTIMIZE__)
#define STABLE_LIST_DETAIL_HOT __attribute__((optimize("O1"))) inline
#else
#define STABLE_LIST_DETAIL_HOT STABLE_LIST_DETAIL_INLINE
#endif

#endif // STABLE_LIST_DETAIL_SUPPORT_COMPILER_HPP

// ======== stable_list/detail/slots/link.hpp ========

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

// ======== stable_list/detail/slots/chain.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_CHAIN_HPP
#define STABLE_LIST_DETAIL_SLOTS_CHAIN_HPP

#include <cstddef>
#include <utility>

namespace stable_list::detail {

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

/// The draw order: a doubly linked list over slot indices. It knows nothing of values.
///
///     none ← 4 ⇄ 0 ⇄ 7 → none
///            front    back
///
/// Invariant: next(prev(i)) == i for every linked i but the front.
///
/// That invariant makes `prev` redundant, so it can carry a small number, a *tag*, at no cost in
/// memory: the record stores prev + tag, and the true prev is the one candidate whose `next` points
/// back. Only `EditingWalks` sets tags, and none outlasts the outermost walk.
template <class Index, class Generation>
class Chain {
    using Record = Link<Index, Generation>;
    static constexpr Index none = no_slot<Index>;

public:
    void bind(Record* links) noexcept { links_ = links; }

    /// Takes over the ends of `other`, whose links were copied already.
    void copy_ends_from(const Chain& other) noexcept {
        Record* const links = links_;
        *this = other;
        links_ = links;
    }

    /// Forgets every slot, without touching their records.
    void reset() noexcept { copy_ends_from(Chain{}); }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] Index front() const noexcept { return front_; }
    [[nodiscard]] Index back() const noexcept { return back_; }

    /// `slot` must be live.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool linked(Index slot) const noexcept {
        return links_[slot].next != slot;
    }

    /// `slot` must be linked.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Index next(Index slot) const noexcept {
        return links_[slot].next;
    }
    [[nodiscard]] Index prev(Index slot) const noexcept {
        const auto stored = static_cast<Index>(links_[slot].prev);
        return STABLE_LIST_DETAIL_RARELY(highest_tag_ != 0) ? untagged(stored, slot) : stored;
    }

    /// Where a walk in this direction starts.
    [[nodiscard]] Index first(Direction direction) const noexcept {
        return direction == Direction::forward ? front_ : back_;
    }

    /// The neighbour of a live slot, or `none` if it is detached. After `none` comes the first.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Index after(Index slot,
                                                        Direction direction) const noexcept {
        if (slot == none) {
            return first(direction);
        }
        if (!linked(slot)) {
            return none;
        }
        return direction == Direction::forward ? next(slot) : prev(slot);
    }

    /// The gaps beside a linked slot. Before `none` is the back; after it, the front.
    [[nodiscard]] Gap<Index> gap_before(Index slot) const noexcept {
        return {slot == none ? back_ : prev(slot), slot};
    }
    [[nodiscard]] Gap<Index> gap_after(Index slot) const noexcept {
        return {slot, slot == none ? front_ : next(slot)};
    }

    /// Links an unlinked slot into a gap, and clears the tag of `gap.next`. O(1).
    STABLE_LIST_DETAIL_INLINE void link(Index slot, Gap<Index> gap) noexcept {
        links_[slot] = {gap.next, gap.prev};
        set_next(gap.prev, slot);
        set_prev(gap.next, slot);
        ++size_;
    }

    /// Unlinks a linked slot that has no tag, and clears the tag of its successor. O(1).
    STABLE_LIST_DETAIL_INLINE void unlink(Index slot) noexcept {
        const Record record = links_[slot];
        const auto before = static_cast<Index>(record.prev);
        set_next(before, record.next);
        set_prev(record.next, before);
        links_[slot].next = slot;
        --size_;
    }

    /// Follows `order`, which lists every linked slot and differs from the chain only at the
    /// positions from `first` to `last`.
    void relink(const Index* order, std::size_t first, std::size_t last) noexcept {
        if (first >= last) {
            return;
        }
        Index before = first == 0 ? none : order[first - 1];
        const Index beyond = last == size_ ? none : order[last];
        Index slot = order[first];
        set_next(before, slot);
        while (++first < last) {
            const Index following = order[first];
            links_[slot] = {following, before};
            before = std::exchange(slot, following);
        }
        links_[slot] = {beyond, before};
        set_prev(beyond, slot);
    }

    /// Links `order` into an empty chain.
    void assign(const Index* order, std::size_t count) noexcept {
        size_ = count;
        relink(order, 0, count);
    }

    void reverse() noexcept {
        for (Index slot = front_; slot != none; slot = prev(slot)) {
            links_[slot] = {prev(slot), next(slot)};
        }
        std::swap(front_, back_);
    }

    /// For a sort that rewires `next` alone, and then calls one of the two below.
    Index& next_link(Index slot) noexcept { return links_[slot].next; }

    /// Adopts the order that the `next` links give, starting at `front`.
    void mend_prev_links(Index front) noexcept {
        front_ = front;
        back_ = none;
        for (Index slot = front; slot != none; slot = next(slot)) {
            links_[slot].prev = std::exchange(back_, slot);
        }
    }

    /// Goes back to the order that the `prev` links give.
    void mend_next_links() noexcept {
        for (Index following = none, slot = back_; slot != none; slot = prev(slot)) {
            links_[slot].next = std::exchange(following, slot);
        }
    }

    [[nodiscard]] bool has_tags_from(std::size_t tag) const noexcept { return highest_tag_ >= tag; }

    [[nodiscard]] Index tag(Index slot) const noexcept {
        return slot == none ? Index{0} : static_cast<Index>(links_[slot].prev - prev(slot));
    }

    /// `used` bounds the slots whose records are written, and so the search for a true prev.
    void set_tag(Index slot, Index tag, std::size_t used) noexcept {
        used_ = used;
        if (slot != none) {
            links_[slot].prev = static_cast<Index>(prev(slot) + tag);
            highest_tag_ = tag > highest_tag_ ? tag : highest_tag_;
        }
    }

    /// Lowers every tag above `limit` to it. O(size) if there may be one.
    void cap_tags(Index limit) noexcept {
        if (highest_tag_ <= limit) {
            return;
        }
        for (Index before = none, slot = front_; slot != none; before = slot, slot = next(slot)) {
            if (static_cast<Index>(links_[slot].prev - before) > limit) {
                links_[slot].prev = static_cast<Index>(before + limit);
            }
        }
        highest_tag_ = limit;
    }

    /// Whether `size()` slots, all below `used`, lead from front to back and agree both ways.
    [[nodiscard]] bool valid(std::size_t used) const noexcept {
        Index before = none;
        Index slot = front_;
        for (std::size_t seen = 0; seen < size_; ++seen, before = slot, slot = next(slot)) {
            if (slot >= used || static_cast<Index>(links_[slot].prev - before) > highest_tag_) {
                return false;
            }
        }
        return slot == none && before == back_;
    }

private:
    STABLE_LIST_DETAIL_INLINE void set_next(Index slot, Index value) noexcept {
        if (slot == none) {
            front_ = value;
        } else {
            links_[slot].next = value;
        }
    }

    STABLE_LIST_DETAIL_INLINE void set_prev(Index slot, Index value) noexcept {
        if (slot == none) {
            back_ = value;
        } else {
            links_[slot].prev = value;
        }
    }

    [[nodiscard]] STABLE_LIST_DETAIL_OUTLINE Index untagged(Index candidate,
                                                            Index slot) const noexcept {
        if (slot == front_) {
            return none;
        }
        while (candidate >= used_ || links_[candidate].next != slot) {
            --candidate;
        }
        return candidate;
    }

    Record* links_ = nullptr;
    std::size_t size_ = 0;
    std::size_t used_ = 0; // kept up to date only while there are tags
    Index front_ = none;
    Index back_ = none;
    Index highest_tag_ = 0;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CHAIN_HPP

// ======== stable_list/detail/support/checks.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

/// Reports a broken precondition. Define it before including the library to use your own.
#ifndef STABLE_LIST_ASSERT
#ifdef NDEBUG
#define STABLE_LIST_ASSERT(condition, message) static_cast<void>(sizeof(condition))
#else
#define STABLE_LIST_ASSERT(condition, message)                                                     \
    ((condition) ? static_cast<void>(0) : ::stable_list::detail::abort_with(message))
#endif
#endif

namespace stable_list::detail {

[[noreturn]] inline void abort_with(const char* message) noexcept {
    static_cast<void>(std::fprintf(stderr, "%s\n", message));
    std::abort();
}

/// Throws `Error`, or prints the message and aborts where exceptions are off.
template <class Error>
[[noreturn]] STABLE_LIST_DETAIL_OUTLINE void fail(const char* call, const char* cause_and_cure) {
    char message[256];
    static_cast<void>(
        std::snprintf(message, sizeof message, "stable_list: %s: %s", call, cause_and_cure));
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw Error(message);
#else
    abort_with(message);
#endif
}

[[noreturn]] inline void fail_stale(const char* call) {
    fail<std::out_of_range>(call, "the handle is stale (null, erased or, as an anchor, detached); "
                                  "test it with contains() or attached() first");
}

[[noreturn]] inline void fail_too_large(const char* call) {
    fail<std::length_error>(call, "the capacity asked for is above max_size(); ask for less, or "
                                  "use a wider Index or a larger Inline<N>");
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP

// ======== stable_list/detail/slots/editing_walks.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_EDITING_WALKS_HPP
#define STABLE_LIST_DETAIL_SLOTS_EDITING_WALKS_HPP

#include <cstddef>

namespace stable_list::detail {

/// The walks in progress whose callbacks may edit the list. While there is one, every link and
/// unlink comes through here.
///
///     visited … current │ upcoming … last │ added at the end
///
/// Invariant: a walk has yet to visit exactly the slots from `upcoming` to `last` whose tag is
/// below its depth. A slot that lands in the middle is tagged with the depth of the innermost walk,
/// so the walks in progress skip it and later ones do not.
template <class Index, class Generation>
class EditingWalks {
    using Order = Chain<Index, Generation>;
    static constexpr Index none = no_slot<Index>;

public:
    /// One walk. It lives on the call stack, so nesting needs no allocation.
    class Frame {
    public:
        Frame(EditingWalks& walks, Order& chain, Index first, Direction direction)
            : upcoming(first), last(chain.first(opposite(direction))), walks_(walks), chain_(chain),
              outer_(walks.innermost_), depth_(outer_ != nullptr ? outer_->depth_ + 1 : 1),
              direction_(direction) {
            if (depth_ > none) {
                fail<std::length_error>("for_each", "more walks are nested than Index can count; "
                                                    "use const walks or a wider Index");
            }
            walks_.enter(this);
        }
        Frame(const Frame&) = delete;
        Frame& operator=(const Frame&) = delete;
        ~Frame() {
            chain_.cap_tags(static_cast<Index>(depth_ - 1));
            walks_.innermost_ = outer_;
        }

        /// Whether `slot` was added or moved since this walk began.
        [[nodiscard]] bool skips(Index slot) const noexcept {
            return STABLE_LIST_DETAIL_RARELY(chain_.has_tags_from(depth_)) &&
                   chain_.tag(slot) >= depth_;
        }

        Index upcoming; // `none` when the walk is over
        Index last;

    private:
        friend EditingWalks;

        EditingWalks& walks_;
        Order& chain_;
        Frame* outer_;
        std::size_t depth_;
        Direction direction_;
    };

    [[nodiscard]] bool active() const noexcept { return innermost_ != nullptr; }

    STABLE_LIST_DETAIL_OUTLINE void link(Order& chain, Index slot, Gap<Index> gap,
                                         std::size_t used) noexcept {
        const Index next_tag = chain.tag(gap.next);
        chain.link(slot, gap);
        chain.set_tag(gap.next, next_tag, used);
        if (gap.prev != none && gap.next != none) { // either end is outside every walk's range
            chain.set_tag(slot, static_cast<Index>(innermost_->depth_), used);
        }
    }

    STABLE_LIST_DETAIL_OUTLINE void unlink(Order& chain, Index slot, std::size_t used) noexcept {
        for (Frame* frame = innermost_; frame != nullptr; frame = frame->outer_) {
            if (slot == frame->upcoming) {
                frame->upcoming = slot == frame->last ? none : chain.after(slot, frame->direction_);
            } else if (slot == frame->last) {
                frame->last = chain.after(slot, opposite(frame->direction_));
            }
        }
        const Index next = chain.next(slot);
        const Index next_tag = chain.tag(next);
        chain.set_tag(slot, 0, used);
        chain.unlink(slot);
        chain.set_tag(next, next_tag, used);
    }

    void end_all() noexcept {
        for (Frame* frame = innermost_; frame != nullptr; frame = frame->outer_) {
            frame->upcoming = none;
        }
    }

private:
    // Out of line, or g++'s -Wdangling-pointer overlooks that the frame's destructor undoes this.
    STABLE_LIST_DETAIL_OUTLINE void enter(Frame* frame) noexcept { innermost_ = frame; }

    Frame* innermost_ = nullptr;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_EDITING_WALKS_HPP

// ======== stable_list/detail/slots/cursor.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_CURSOR_HPP
#define STABLE_LIST_DETAIL_SLOTS_CURSOR_HPP

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// A place in a walk. `entry` means something only while `epoch` is the cache's.
template <class Index>
struct Cursor {
    Index slot = no_slot<Index>;
    const Index* entry = nullptr;
    std::uint64_t epoch = 0;
};

/// For a walk that has nothing to load ahead.
struct Cold {
    void prefetch(std::size_t /*slot*/) const noexcept {}
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CURSOR_HPP

// ======== stable_list/detail/slots/no_order_cache.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP
#define STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP

#include <cstddef>

namespace stable_list::detail {

/// Stands in for the cache when `order_cache` is false.
template <class Index, class Generation>
class NoOrderCache {
    using Order = Chain<Index, Generation>;

public:
    static constexpr std::size_t words_for(std::size_t /*capacity*/) noexcept { return 0; }
    void bind(Index* /*words*/, std::size_t /*capacity*/) noexcept {}
    void reset() noexcept {}
    void assign(const Index* /*order*/, std::size_t /*count*/) noexcept {}
    void abandon() noexcept {}
    void on_link(Index /*slot*/, Gap<Index> /*gap*/) noexcept {}
    void on_unlink(Index /*slot*/) noexcept {}
    void refresh_if_due(const Order& /*chain*/) const noexcept {}
    void refresh(const Order& /*chain*/) noexcept {}
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Cursor<Index> locate(Index slot) const noexcept {
        return {slot};
    }
    template <Direction Way, class Warm>
    STABLE_LIST_DETAIL_INLINE bool try_step(Cursor<Index>& /*cursor*/,
                                            const Warm& /*warm*/) const noexcept {
        return false;
    }
    template <Direction Way, class Visit>
    bool visit_run(Cursor<Index>& cursor, const Visit& visit) const {
        return visit(cursor.slot);
    }
    [[nodiscard]] bool valid(const Order& /*chain*/) const noexcept { return true; }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP

// ======== stable_list/detail/slots/order_cache.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_ORDER_CACHE_HPP
#define STABLE_LIST_DETAIL_SLOTS_ORDER_CACHE_HPP

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace stable_list::detail {

/// The cache's arrays, on loan to a sort.
template <class Index>
struct SortSpace {
    Index* order;
    std::size_t count;
    Index* positions; // of each slot in `order` at the start; or scratch for `count` indices
    Index* spare;
    std::size_t spare_count;
};

/// The chain's order as an array, so that a walk need not wait for one link to find the next.
///
///     chain    4 ⇄ 0 ⇄ 9 ⇄ 7 ⇄ 2          5 was erased; 9 was inserted, and evicted 7
///     entries  ↷ │ 4  †  0  ↷  2 │ ↷       † tombstone: skip it    ↷ detour: ask the chain
///
/// Invariant, while tracking: the cached slots stand in chain order, each at its `position`, and
/// wherever the chain holds an uncached slot there is a detour between its cached neighbours.
///
/// Edits only patch the array. When it is worn they mark it due, and when it is badly worn they
/// stop patching. The next walk claims the rebuild. Const walks may run at once, so the array is
/// read only when `ready`; only an edit ends that state, and it changes the epoch.
template <class Index, class Generation>
class OrderCache {
    using Order = Chain<Index, Generation>;
    static constexpr Index none = no_slot<Index>;
    static constexpr Index detour = none;
    static constexpr Index tombstone = none - 1;

public:
    /// Indices needed for the positions, the entries and a guard detour at each end.
    static constexpr std::size_t words_for(std::size_t capacity) noexcept {
        return capacity + room_for(capacity) + 2;
    }

    /// Points the cache at new memory. `reset` or `abandon` must follow.
    void bind(Index* words, std::size_t capacity) noexcept {
        positions_ = words;
        entries_ = words + capacity + 1;
        room_ = room_for(capacity);
        entries_[-1] = detour;
    }

    /// Matches an empty chain.
    void reset() noexcept {
        ++epoch_;
        if (entries_ != nullptr) {
            publish(0);
        }
    }

    /// Matches a chain that was empty and now is `order`.
    void assign(const Index* order, std::size_t count) noexcept {
        if (count != 0) {
            copy_records(entries_, order, count);
            record_positions(0, count);
            publish(count);
        }
    }

    /// Leaves it to the next walk to rebuild from the chain.
    void abandon() noexcept {
        ++epoch_;
        tracking_ = false;
        state_.value.store(State::due, std::memory_order_relaxed);
    }

    STABLE_LIST_DETAIL_INLINE void on_link(Index slot, Gap<Index> gap) noexcept {
        if (!tracking_) {
            return;
        }
        if (gap.next == none && length_ < none && (gap.prev == none || cached(gap.prev))) {
            append(slot);
        } else {
            patch_in(slot, gap);
        }
    }

    STABLE_LIST_DETAIL_INLINE void on_unlink(Index slot) noexcept {
        if (tracking_ && cached(slot)) {
            entries_[positions_[slot]] = tombstone;
            wear();
        }
    }

    /// Rebuilds if that is due and no other thread has begun to. The edits since the last rebuild
    /// number at least a fixed share of the size, which keeps the cost amortised O(1).
    void refresh_if_due(const Order& chain) const noexcept {
        if (STABLE_LIST_DETAIL_RARELY(state_.value.load(std::memory_order_relaxed) == State::due)) {
            claim_and_rebuild(chain);
        }
    }

    /// Leaves no tombstone, detour or uncached slot.
    void refresh(const Order& chain) noexcept {
        if (damage_ != 0 || !tracking_) {
            ++epoch_;
            state_.value.store(State::due, std::memory_order_relaxed);
            claim_and_rebuild(chain);
        }
    }

    /// Lends the arrays, fresh, for a chain that is not empty. `take_back` or `abandon` must
    /// follow.
    SortSpace<Index> lend(const Order& chain) noexcept {
        refresh(chain);
        ++epoch_;
        state_.value.store(State::rebuilding, std::memory_order_relaxed);
        return {entries_, length_, positions_, entries_ + length_, room_ - length_};
    }

    /// The entries from `first` to `last` have changed places.
    void take_back(std::size_t first, std::size_t last) noexcept {
        record_positions(first, last);
        publish(length_);
    }

    /// A cursor on a linked slot or `none`, able to use the array if that is possible now.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Cursor<Index> locate(Index slot) const noexcept {
        if (slot != none && ready() && cached(slot)) {
            return {slot, entries_ + positions_[slot], epoch_};
        }
        return {slot};
    }

    /// Steps along the array, or returns false if only the chain knows the way.
    template <Direction Way, class Warm>
    STABLE_LIST_DETAIL_INLINE bool try_step(Cursor<Index>& cursor,
                                            const Warm& warm) const noexcept {
        if (STABLE_LIST_DETAIL_RARELY(cursor.epoch != epoch_)) {
            return false;
        }
        STABLE_LIST_DETAIL_ASSUME(cursor.entry != nullptr); // else g++ 16 warns of array bounds
        constexpr std::ptrdiff_t stride = Way == Direction::forward ? 1 : -1;
        Index entry = *(cursor.entry += stride);
        while (STABLE_LIST_DETAIL_RARELY(entry >= tombstone)) {
            if (entry == detour) {
                return false;
            }
            entry = *(cursor.entry += stride);
        }
        cursor.slot = entry;
        look_ahead<Way>(cursor.entry, warm);
        return true;
    }

    /// Visits the cursor's slot, then those that follow it in the array, up to a detour. Returns
    /// false if the walk is over. `visit` makes no edits, so the epoch is tested only once.
    template <Direction Way, class Visit>
    STABLE_LIST_DETAIL_INLINE bool visit_run(Cursor<Index>& cursor, const Visit& visit) const {
        if (cursor.epoch != epoch_) {
            return visit(cursor.slot);
        }
        constexpr std::ptrdiff_t stride = Way == Direction::forward ? 1 : -1;
        const Index* entry = cursor.entry;
        if (damage_ == 0 && length_ < look_from_length) { // nothing to skip or load ahead
            const Index* const end = Way == Direction::forward ? entries_ + length_ : entries_ - 1;
            while (visit(*entry) && (entry += stride) != end) {
            }
            return false;
        }
        for (Index slot = *entry;; slot = *(entry += stride)) {
            if (STABLE_LIST_DETAIL_RARELY(slot >= tombstone)) {
                if (slot == detour) {
                    break;
                }
                continue;
            }
            look_ahead<Way>(entry, visit);
            if (!visit(slot)) {
                return false;
            }
        }
        do {
            entry -= stride;
        } while (*entry == tombstone);
        cursor.slot = *entry;
        return true;
    }

    /// Whether every step that the array offers is the chain's.
    [[nodiscard]] bool valid(const Order& chain) const noexcept {
        if (!ready()) {
            return true; // nobody reads it, and another thread may be rebuilding it
        }
        bool agrees = length_ <= room_;
        for (Index slot = chain.front(); agrees && slot != none; slot = chain.next(slot)) {
            if (cached(slot)) {
                Cursor<Index> ahead = locate(slot);
                Cursor<Index> behind = ahead;
                agrees = positions_[slot] < length_ && *ahead.entry == slot &&
                         (!try_step<Direction::forward>(ahead, Cold{}) ||
                          ahead.slot == chain.next(slot)) &&
                         (!try_step<Direction::backward>(behind, Cold{}) ||
                          behind.slot == chain.prev(slot));
            }
        }
        return agrees;
    }

private:
    // Below this length the values fit in a core's own caches, and prefetching only costs.
    static constexpr std::size_t look_from_length = 32768;
    static constexpr std::size_t look_distance = 96;

    enum class State : unsigned char { ready, due, rebuilding };

    /// An atomic that can be copied, for when the whole list moves.
    struct SharedState {
        SharedState() = default;
        SharedState(const SharedState& other) noexcept { *this = other; }
        SharedState& operator=(const SharedState& other) noexcept {
            value.store(other.value.load(std::memory_order_relaxed), std::memory_order_relaxed);
            return *this;
        }
        ~SharedState() = default;

        std::atomic<State> value{State::due};
    };

    // Each unit of damage makes at most one hole, so `wear` keeps the holes within the spare room.
    static constexpr std::size_t room_for(std::size_t capacity) noexcept {
        return capacity + capacity / 4 + 8;
    }

    STABLE_LIST_DETAIL_INLINE void wear() noexcept {
        ++epoch_;
        // Each hole costs every walk a mispredicted branch; at this share a rebuild is cheaper.
        if (++damage_ > length_ / 28 + 1) {
            state_.value.store(State::due, std::memory_order_relaxed);
            tracking_ = damage_ <= length_ / 6 + 4;
        }
    }

    /// Lets `warm` start loading a value that the walk will soon need. Short lists skip this.
    /// It may be handed a tombstone or a detour, as a test for them would mispredict.
    template <Direction Way, class Warm>
    STABLE_LIST_DETAIL_INLINE void look_ahead(const Index* entry, const Warm& warm) const noexcept {
        constexpr bool forward = Way == Direction::forward;
        if (STABLE_LIST_DETAIL_RARELY(forward ? entry < look_ahead_below_
                                              : entry > look_back_above_)) {
            warm.prefetch(forward ? entry[look_distance] : *(entry - look_distance));
        }
    }

    [[nodiscard]] bool ready() const noexcept {
        return state_.value.load(std::memory_order_acquire) == State::ready;
    }

    [[nodiscard]] bool cached(Index slot) const noexcept { return positions_[slot] != none; }

    void place(Index slot, std::size_t position) const noexcept {
        entries_[position] = slot;
        positions_[slot] = static_cast<Index>(position);
    }

    void append(Index slot) noexcept {
        place(slot, length_);
        entries_[++length_] = detour;
    }

    STABLE_LIST_DETAIL_OUTLINE void patch_in(Index slot, Gap<Index> gap) noexcept {
        if (gap.next == none && length_ + 1 < none) {
            ++length_; // the old guard stays, as the detour to the uncached slots before this one
            append(slot);
        } else {
            positions_[slot] = none;
            if (gap.prev != none && gap.next != none && cached(gap.prev) && cached(gap.next)) {
                entries_[positions_[gap.next]] = detour;
                positions_[gap.next] = none;
            }
        }
        has_detours_ = true;
        wear();
    }

    STABLE_LIST_DETAIL_OUTLINE void claim_and_rebuild(const Order& chain) const noexcept {
        State expected = State::due;
        if (chain.size() == 0 || !state_.value.compare_exchange_strong(expected, State::rebuilding,
                                                                       std::memory_order_acquire)) {
            return;
        }
        if (tracking_ && !has_detours_) {
            drop_tombstones();
        } else if (tracking_) {
            compact(chain);
        } else {
            read_chain(chain);
        }
        publish(chain.size());
    }

    /// Rebuilds without a branch to mispredict.
    STABLE_LIST_DETAIL_HOT void drop_tombstones() const noexcept {
        Index* const entries = entries_;
        std::size_t kept = 0;
        for (std::size_t position = 0, length = length_; position < length; ++position) {
            const Index entry = entries[position];
            entries[kept] = entry;
            kept += entry != tombstone ? 1U : 0U;
        }
        record_positions(0, kept);
    }

    STABLE_LIST_DETAIL_HOT void record_positions(std::size_t first,
                                                 std::size_t last) const noexcept {
        for (; first < last; ++first) {
            positions_[entries_[first]] = static_cast<Index>(first);
        }
    }

    /// Rebuilds at array speed from the patched entries, first moved out of the writer's way.
    void compact(const Order& chain) const noexcept {
        Index* const old_entries = entries_ + (room_ - length_);
        std::memmove(old_entries, entries_, (length_ + 1) * sizeof(Index));
        std::size_t position = 0;
        for (Index slot = chain.front(); slot != none; slot = chain.next(slot)) {
            if (!cached(slot)) {
                place(slot, position++);
                continue;
            }
            const Index* run = old_entries + positions_[slot];
            for (Index entry = *run; entry != detour; entry = *++run) {
                if (entry != tombstone) {
                    slot = entry;
                    place(slot, position++);
                }
            }
        }
    }

    /// Rebuilds from both ends at once, so that two link loads are always in flight.
    void read_chain(const Order& chain) const noexcept {
        Index head = chain.front();
        Index tail = chain.back();
        for (std::size_t low = 0, high = chain.size(); low < high; ++low) {
            place(head, low);
            place(tail, --high);
            head = chain.next(head);
            tail = chain.prev(tail);
        }
    }

    void publish(std::size_t length) const noexcept {
        entries_[length] = detour;
        length_ = length;
        const bool is_long = length >= look_from_length;
        look_ahead_below_ = entries_ + (is_long ? length - look_distance : 0);
        look_back_above_ = entries_ + (is_long ? look_distance : room_);
        damage_ = 0;
        has_detours_ = false;
        tracking_ = true;
        state_.value.store(State::ready, std::memory_order_release);
    }

    Index* entries_ = nullptr;
    Index* positions_ = nullptr; // by slot; `none` for an uncached one
    std::size_t room_ = 0;
    std::uint64_t epoch_ = 1; // never 0, which marks a cursor that is not on the array
    // A const walk writes these and the arrays, but only while it holds the `rebuilding` claim.
    mutable const Index* look_ahead_below_ = nullptr;
    mutable const Index* look_back_above_ = nullptr;
    mutable std::size_t length_ = 0;
    mutable std::size_t damage_ = 0;
    mutable bool has_detours_ = false;
    mutable bool tracking_ = false;
    mutable SharedState state_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_ORDER_CACHE_HPP

// ======== stable_list/detail/slots/slot_pool.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_SLOT_POOL_HPP
#define STABLE_LIST_DETAIL_SLOTS_SLOT_POOL_HPP

#include <cstddef>

namespace stable_list::detail {

/// Hands out slots and counts their generations. It knows nothing of order or values.
///
///     slot        0  1  2  3  4 | 5  6  7        5 on are unused, their records unwritten
///     generation  3  0  1  0  2 |                0 means not live, so a look-up is one compare
///     free stack  top → 3 → 1                    threaded through the links of the free slots
///
/// A slot goes acquire → activate → deactivate → release. It is stale but taken between the first
/// two and between the last two, which is when `T`'s constructor and destructor run.
template <class Index, class Generation, bool Wrap>
class SlotPool {
    using Record = Link<Index, Generation>;
    static constexpr Index none = no_slot<Index>;

public:
    /// Points the pool at arrays for `capacity` slots, which hold its state or soon will.
    void bind(Record* links, Generation* generations, std::size_t capacity) noexcept {
        links_ = links;
        generations_ = generations;
        capacity_ = capacity;
    }

    /// Takes the history of `other`, whose used slots must fit. It copies the chain's links too.
    void copy_from(const SlotPool& other) noexcept {
        copy_records(links_, other.links_, other.used_);
        copy_records(generations_, other.generations_, other.used_);
        used_ = other.used_;
        taken_ = other.taken_;
        top_ = other.top_;
    }

    /// Starts an unused pool with `used` slots, all taken, that have issued these generations.
    /// Each is then to be activated, released, or left retired.
    void hold_all(const Generation* generations, std::size_t used) noexcept {
        for (std::size_t slot = 0; slot < used; ++slot) {
            links_[slot] = {static_cast<Index>(slot), generations[slot]};
            generations_[slot] = 0;
        }
        used_ = used;
        taken_ = used;
    }

    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] std::size_t used() const noexcept { return used_; }
    [[nodiscard]] std::size_t available() const noexcept { return capacity_ - taken_; }

    /// The generation of the element in a used slot, or 0 if it has none.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Generation generation(std::size_t slot) const noexcept {
        return generations_[slot];
    }

    /// The newest generation that a used slot has issued, live or not.
    [[nodiscard]] Generation last_generation(std::size_t slot) const noexcept {
        return generations_[slot] != 0 ? generations_[slot]
                                       : static_cast<Generation>(links_[slot].prev);
    }

    /// Whether a slot that issued `generation` can issue no more.
    [[nodiscard]] static constexpr bool exhausted(Generation generation) noexcept {
        return !Wrap && generation == last_possible;
    }

    [[nodiscard]] Index first_free() const noexcept { return top_; }
    [[nodiscard]] Index next_free(Index slot) const noexcept { return links_[slot].next; }

    struct Ticket {
        Index slot;
        Generation generation;
    };

    /// Takes the slot freed last, else the lowest unused one. One must be available.
    STABLE_LIST_DETAIL_INLINE Ticket acquire() noexcept {
        Ticket ticket{top_, 1};
        if (ticket.slot != none) {
            const Record record = links_[ticket.slot];
            top_ = record.next;
            if (!Wrap || record.prev != last_possible) {
                ticket.generation = static_cast<Generation>(record.prev + 1U);
            }
        } else {
            ticket.slot = static_cast<Index>(used_++);
            generations_[ticket.slot] = 0;
        }
        ++taken_;
        links_[ticket.slot] = {ticket.slot, ticket.generation};
        return ticket;
    }

    void activate(Ticket ticket) noexcept { generations_[ticket.slot] = ticket.generation; }

    /// Makes the slot's handle stale. The slot must be out of the chain.
    void deactivate(Index slot) noexcept {
        links_[slot] = {slot, generations_[slot]};
        generations_[slot] = 0;
    }

    /// Frees a slot that is taken but not live, or leaves it retired if it is exhausted.
    void release(Index slot) noexcept {
        if (!exhausted(static_cast<Generation>(links_[slot].prev))) {
            links_[slot].next = top_;
            top_ = slot;
            --taken_;
        }
    }

    /// Frees every live slot, and restacks so that the lowest free slot comes first. O(used).
    void release_all() noexcept {
        top_ = none;
        taken_ = used_;
        for (auto slot = static_cast<Index>(used_); slot-- != 0;) {
            if (generations_[slot] != 0) {
                deactivate(slot);
            } else if (links_[slot].next == slot) {
                continue; // retired, or held by a constructor or destructor further up the stack
            }
            release(slot);
        }
    }

    /// Whether both pools have the same live handles and will issue the same ones from now on.
    [[nodiscard]] bool same_history(const SlotPool& other) const noexcept {
        bool same = used_ == other.used_; // equal links make the tops equal too
        for (std::size_t slot = 0; same && slot < used_; ++slot) {
            same = generations_[slot] == other.generations_[slot] &&
                   (generations_[slot] != 0 || (links_[slot].next == other.links_[slot].next &&
                                                links_[slot].prev == other.links_[slot].prev));
        }
        return same;
    }

    /// Whether the stack holds exactly the free slots, once each.
    [[nodiscard]] bool valid() const noexcept {
        std::size_t free_count = 0;
        for (std::size_t slot = 0; slot < used_; ++slot) {
            free_count += generations_[slot] == 0 && links_[slot].next != slot ? 1U : 0U;
        }
        Index slot = top_;
        for (std::size_t seen = 0; seen < free_count; ++seen, slot = links_[slot].next) {
            if (slot >= used_ || generations_[slot] != 0 || last_generation(slot) == 0 ||
                exhausted(last_generation(slot))) {
                return false;
            }
        }
        return slot == none && used_ <= capacity_ && taken_ + free_count == used_;
    }

private:
    static constexpr Generation last_possible = static_cast<Generation>(-1);

    Record* links_ = nullptr;
    Generation* generations_ = nullptr;
    std::size_t capacity_ = 0;
    std::size_t used_ = 0;  // slots from here on have never been handed out
    std::size_t taken_ = 0; // used slots that are not on the free stack
    Index top_ = none;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_SLOT_POOL_HPP

// ======== stable_list/detail/slots/ledger.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_LEDGER_HPP
#define STABLE_LIST_DETAIL_SLOTS_LEDGER_HPP

#include <cstddef>
#include <type_traits>

namespace stable_list::detail {

constexpr std::size_t round_up(std::size_t number, std::size_t multiple) noexcept {
    return (number + multiple - 1) / multiple * multiple;
}

/// Everything a list knows apart from its values. It keeps the pool, the chain, the cache and the
/// walks in step, and lays their arrays out in a block of *records* that the storage provides.
///
///     │ links │ generations │ cache positions │ cache entries │
template <class Index, class Generation, bool Wrap, bool Cached>
struct Ledger {
    using Record = Link<Index, Generation>;
    using Pool = SlotPool<Index, Generation, Wrap>;
    using Cache =
        std::conditional_t<Cached, OrderCache<Index, Generation>, NoOrderCache<Index, Generation>>;
    using Frame = typename EditingWalks<Index, Generation>::Frame;
    static constexpr Index none = no_slot<Index>;
    static constexpr std::size_t most_slots = none - 1U; // `none` and the tombstone are kept back
    static constexpr std::size_t record_alignment = alignof(Record);

    static constexpr std::size_t bytes_for(std::size_t capacity) noexcept {
        return cache_offset(capacity) + Cache::words_for(capacity) * sizeof(Index);
    }

    Ledger() = default;

    /// An empty ledger over `bytes_for(capacity)` bytes.
    Ledger(unsigned char* records, std::size_t capacity) noexcept {
        bind(records, capacity);
        cache.reset();
    }

    /// Moves the records to a larger block. Iterators and walks in progress carry on.
    void move_to(unsigned char* records, std::size_t capacity) noexcept {
        const Pool old_pool = pool;
        bind(records, capacity);
        pool.copy_from(old_pool);
        cache.abandon();
    }

    /// Takes the state of `other`, but not its walks. O(used slots).
    void copy_from(const Ledger& other) noexcept {
        pool.copy_from(other.pool);
        chain.copy_ends_from(other.chain);
        chain.cap_tags(0);
        cache.abandon();
    }

    /// Ends what `pool.hold_all` began: links the live slots of `order`, and frees the others.
    template <class Slots>
    void arrange(const Slots& order, const Slots& free_stack) noexcept {
        chain.assign(order.data(), order.size());
        cache.assign(order.data(), order.size());
        for (std::size_t depth = free_stack.size(); depth != 0; --depth) {
            pool.release(free_stack[depth - 1]);
        }
    }

    /// Whether the handle names a live element.
    template <class HandleType>
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool holds(HandleType handle) const noexcept {
        // Not generation(), which would drop the spare bits that some widths leave in a handle.
        const auto generation = handle.bits() >> (8 * sizeof(Index));
        return handle.index() < pool.used() && pool.generation(handle.index()) == generation &&
               generation != 0;
    }

    STABLE_LIST_DETAIL_INLINE void link(Index slot, Gap<Index> gap) noexcept {
        if (STABLE_LIST_DETAIL_RARELY(walks.active())) {
            walks.link(chain, slot, gap, pool.used());
        } else {
            chain.link(slot, gap);
        }
        cache.on_link(slot, gap);
    }

    /// Takes a live slot out of the order, if it is in it.
    STABLE_LIST_DETAIL_INLINE void unlink(Index slot) noexcept {
        if (STABLE_LIST_DETAIL_RARELY(!chain.linked(slot))) {
            return;
        }
        if (STABLE_LIST_DETAIL_RARELY(walks.active())) {
            walks.unlink(chain, slot, pool.used());
        } else {
            chain.unlink(slot);
        }
        cache.on_unlink(slot);
    }

    /// Moves a live slot into a gap. A gap beside the slot itself is where it already is.
    STABLE_LIST_DETAIL_INLINE void move(Index slot, Gap<Index> gap) noexcept {
        if (gap.prev != slot && gap.next != slot) {
            unlink(slot);
            link(slot, gap);
        }
    }

    /// Exchanges the places of two different linked slots. Walks see both as moved.
    void swap_places(Index a, Index b) noexcept {
        const Index after_a = chain.next(a);
        const Index after_b = chain.next(b);
        unlink(a);
        link(a, chain.gap_before(after_b == a ? b : after_b));
        unlink(b);
        link(b, chain.gap_before(after_a == b ? a : after_a));
    }

    /// Frees every live slot at once. Their values must need no more destroying.
    void clear() noexcept {
        walks.end_all();
        pool.release_all();
        chain.reset();
        cache.reset();
    }

    /// Where a walk begins. This is the one place where a const call may rebuild the cache.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Cursor<Index> start(Direction way) const noexcept {
        cache.refresh_if_due(chain);
        return cache.locate(chain.first(way));
    }

    /// One step, along the array if it can. Returns false at the end. It may call
    /// `warm.prefetch(slot)` for a slot that lies ahead, as the walks do on their `visit`.
    template <Direction Way, class Warm>
    STABLE_LIST_DETAIL_INLINE bool step(Cursor<Index>& cursor, const Warm& warm) const noexcept {
        if (cache.template try_step<Way>(cursor, warm)) {
            return true;
        }
        cursor = cache.locate(chain.after(cursor.slot, Way));
        return cursor.slot != none;
    }

    /// Calls `visit(slot)` in order until it returns false. It must not edit the list.
    template <Direction Way, class Visit>
    STABLE_LIST_DETAIL_HOT void walk(Visit visit) const {
        Cursor<Index> cursor = start(Way);
        while (cursor.slot != none && cache.template visit_run<Way>(cursor, visit)) {
            cursor = cache.locate(chain.after(cursor.slot, Way));
        }
    }

    /// As `walk`, but `visit` may edit the list.
    template <Direction Way, class Visit>
    STABLE_LIST_DETAIL_HOT void editing_walk(Visit visit) {
        Cursor<Index> cursor = start(Way);
        Frame frame(walks, chain, cursor.slot, Way);
        while (cursor.slot != none) {
            const Index slot = cursor.slot;
            if (slot == frame.last) {
                cursor = {};
            } else {
                step<Way>(cursor, visit);
            }
            frame.upcoming = cursor.slot;
            if (!frame.skips(slot) && !visit(slot)) {
                return;
            }
            if (STABLE_LIST_DETAIL_RARELY(frame.upcoming != cursor.slot)) {
                cursor = {frame.upcoming};
            }
        }
    }

    /// Calls `visit(slot)` on the live slots, detached ones too, by index, until it returns false.
    template <class Visit>
    STABLE_LIST_DETAIL_HOT void walk_unordered(Visit visit) const {
        for (std::size_t slot = 0, used = pool.used(); slot < used; ++slot) {
            if (pool.generation(slot) != 0 && !visit(static_cast<Index>(slot))) {
                return;
            }
        }
    }

    /// Whether both have the same handles in the same order, and the same future handles.
    [[nodiscard]] bool identical_to(const Ledger& other) const noexcept {
        bool same = pool.same_history(other.pool);
        if (same) {
            walk_unordered([&](Index slot) {
                same = chain.next(slot) == other.chain.next(slot);
                return same;
            });
        }
        return same;
    }

    [[nodiscard]] bool valid() const noexcept {
        if (!pool.valid() || !chain.valid(pool.used()) || !cache.valid(chain)) {
            return false;
        }
        std::size_t claim_a_place = 0;
        walk_unordered([&](Index slot) {
            claim_a_place += chain.linked(slot) ? 1U : 0U;
            return true;
        });
        Index slot = chain.front();
        while (slot != none && pool.generation(slot) != 0) {
            slot = chain.next(slot);
        }
        return slot == none && claim_a_place == chain.size();
    }

    Pool pool;
    Chain<Index, Generation> chain;
    Cache cache;
    EditingWalks<Index, Generation> walks;

private:
    void bind(unsigned char* records, std::size_t capacity) noexcept {
        auto* const links = array_at<Record>(records);
        pool.bind(links, array_at<Generation>(records + capacity * sizeof(Record)), capacity);
        chain.bind(links);
        cache.bind(array_at<Index>(records + cache_offset(capacity)), capacity);
    }

    static constexpr std::size_t cache_offset(std::size_t capacity) noexcept {
        return round_up(capacity * (sizeof(Record) + sizeof(Generation)), alignof(Index));
    }

    template <class Element>
    static Element* array_at(void* bytes) noexcept {
        return static_cast<Element*>(bytes);
    }
};

template <class Options>
using LedgerFor = Ledger<typename Options::Index, typename Options::Generation,
                         Options::wrap_generations, Options::order_cache>;

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_LEDGER_HPP

// ======== stable_list/detail/support/rollback.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_ROLLBACK_HPP
#define STABLE_LIST_DETAIL_SUPPORT_ROLLBACK_HPP

namespace stable_list::detail {

/// Runs `undo` when the scope ends, unless cancelled. Unlike `catch`, it builds without exceptions.
template <class Undo>
class Rollback {
public:
    explicit Rollback(Undo undo) noexcept : undo_(undo) {}
    Rollback(const Rollback&) = delete;
    Rollback& operator=(const Rollback&) = delete;
    ~Rollback() {
        if (armed_) {
            undo_();
        }
    }

    void cancel() noexcept { armed_ = false; }

private:
    Undo undo_;
    bool armed_ = true;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_ROLLBACK_HPP

// ======== stable_list/detail/sort/array_sort.hpp ========

#ifndef STABLE_LIST_DETAIL_SORT_ARRAY_SORT_HPP
#define STABLE_LIST_DETAIL_SORT_ARRAY_SORT_HPP

#include <cstddef>
#include <cstring>
#include <optional>

// Stable sorts of slot indices. The standard ones allocate, and may run off the array if the
// comparison is inconsistent; these bound every loop by position, so they always give a
// permutation.

namespace stable_list::detail {

/// How many leading slots of the array satisfy `holds`, by bisection.
template <class Index, class Holds>
std::size_t leading_count(const Index* order, std::size_t count, const Holds& holds) {
    std::size_t low = 0;
    for (; count != 0; count /= 2) {
        low += holds(order[low + count / 2]) ? count - count / 2 : 0;
    }
    return low;
}

template <class Index, class Before>
void insertion_sort(Index* order, std::size_t count, const Before& before) {
    for (std::size_t i = 1; i < count; ++i) {
        const Index slot = order[i];
        std::size_t hole = i;
        for (; hole != 0 && before(slot, order[hole - 1]); --hole) {
            order[hole] = order[hole - 1];
        }
        order[hole] = slot;
    }
}

/// Merges only where the halves overlap, so it is near linear when each slot is near its place.
/// `scratch` has room for `count / 2`.
template <class Index, class Before>
void merge_sort(Index* order, Index* scratch, std::size_t count, const Before& before) {
    if (count <= 32) {
        return insertion_sort(order, count, before);
    }
    Index* right = order + count / 2;
    const Index* const right_end = order + count;
    merge_sort(order, scratch, count / 2, before);
    merge_sort(right, scratch, count - count / 2, before);

    Index* out =
        order + leading_count(order, count / 2, [&](Index i) { return !before(*right, i); });
    const Index* left = scratch;
    const Index* const left_end = scratch + (right - out);
    copy_records(scratch, out, static_cast<std::size_t>(right - out));
    while (left != left_end && right != right_end) {
        *out++ = before(*right, *left) ? *right++ : *left++;
    }
    copy_records(out, left, static_cast<std::size_t>(left_end - left));
}

/// Positions [first, last).
struct Span {
    std::size_t first;
    std::size_t last;

    void include(std::size_t position) noexcept {
        first = position < first ? position : first;
        last = position < last ? last : position + 1;
    }
};

/// Sorts the `misfit_count` slots in the spare room, and merges them into the sorted rest.
template <class Index, class Before>
Span merge_misfits(const SortSpace<Index>& space, std::size_t misfit_count, const Before& before) {
    const auto stably_before = [&](Index a, Index b) {
        return space.positions[a] < space.positions[b] ? !before(b, a) : before(a, b);
    };
    merge_sort(space.spare, space.spare + misfit_count, misfit_count, stably_before);

    Span changed{space.count, 0};
    for (std::size_t kept = space.count - misfit_count; misfit_count != 0; --misfit_count) {
        const Index misfit = space.spare[misfit_count - 1];
        const std::size_t place = leading_count(
            space.order, kept, [&](Index slot) { return stably_before(slot, misfit); });
        std::memmove(space.order + place + misfit_count, space.order + place,
                     (kept - place) * sizeof(Index));
        space.order[place + misfit_count - 1] = misfit;
        changed.include(place + misfit_count - 1);
        changed.include(space.positions[misfit]);
        kept = place;
    }
    return changed;
}

/// Sorts in about n comparisons if few slots are out of order, and returns the part that changed.
/// Otherwise it returns nothing and leaves the order as it was.
template <class Index, class Before>
std::optional<Span> sort_if_nearly_sorted(const SortSpace<Index>& space, const Before& before) {
    Index* const order = space.order;
    std::size_t kept = 1;
    std::size_t misfit_count = 0;
    for (std::size_t i = 1, count = space.count; i < count; ++i) {
        const Index slot = order[i];
        if (!STABLE_LIST_DETAIL_RARELY(kept != 0 && before(slot, order[kept - 1]))) {
            order[kept++] = slot;
        } else if (misfit_count <= 16 + i / 8 && 2 * (misfit_count + 2) <= space.spare_count) {
            // Either of the two may be the one that moved, so both go.
            space.spare[misfit_count++] = order[--kept];
            space.spare[misfit_count++] = slot;
        } else {
            while (kept-- != 0) {
                order[space.positions[order[kept]]] = order[kept];
            }
            while (misfit_count-- != 0) {
                order[space.positions[space.spare[misfit_count]]] = space.spare[misfit_count];
            }
            return std::nullopt;
        }
    }
    return merge_misfits(space, misfit_count, before);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_ARRAY_SORT_HPP

// ======== stable_list/detail/sort/chain_sort.hpp ========

#ifndef STABLE_LIST_DETAIL_SORT_CHAIN_SORT_HPP
#define STABLE_LIST_DETAIL_SORT_CHAIN_SORT_HPP

#include <cstddef>

namespace stable_list::detail {

/// Merges two runs that end in `no_slot`. On ties, `earlier` goes first.
template <class Order, class Index, class Before>
Index merge_runs(Order& chain, Index earlier, Index later, const Before& before) {
    Index head = no_slot<Index>;
    Index* tail = &head;
    while (earlier != no_slot<Index> && later != no_slot<Index>) {
        Index& winner = before(later, earlier) ? later : earlier;
        *tail = winner;
        tail = &chain.next_link(winner);
        winner = *tail;
    }
    *tail = earlier != no_slot<Index> ? earlier : later;
    return head;
}

/// The stable sort for lists without an order cache, which have no array to sort in: it merges the
/// chain's ascending runs. It rewires `next` only, so after a throw `prev` still has the old order.
template <class Index, class Generation, class Before>
void sort_chain(Chain<Index, Generation>& chain, const Before& before) {
    constexpr Index none = no_slot<Index>;
    Rollback keep_old_order([&] { chain.mend_next_links(); });

    Index merged[8 * sizeof(Index)]; // entry i is 2^i runs merged, or none: a binary counter
    for (Index& entry : merged) {
        entry = none;
    }
    for (Index rest = chain.front(); rest != none;) {
        Index run = rest;
        Index last = none;
        do {
            last = rest;
            rest = chain.next(rest);
        } while (rest != none && !before(rest, last));
        chain.next_link(last) = none;

        std::size_t level = 0;
        for (; merged[level] != none; merged[level++] = none) {
            run = merge_runs(chain, merged[level], run, before);
        }
        merged[level] = run;
    }
    Index sorted = none;
    for (const Index entry : merged) {
        sorted = merge_runs(chain, entry, sorted, before);
    }
    keep_old_order.cancel();
    chain.mend_prev_links(sorted);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_CHAIN_SORT_HPP

// ======== stable_list/detail/sort/sort_key.hpp ========

#ifndef STABLE_LIST_DETAIL_SORT_SORT_KEY_HPP
#define STABLE_LIST_DETAIL_SORT_SORT_KEY_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

// A key is a number, an enum, or a pair or tuple of keys. `key_less` and `ordered_bits` define the
// same order on it: -0 equals +0, and NaN comes after everything else.

namespace stable_list::detail {

/// `std::less<>`, without the weight of <functional>.
struct Less {
    template <class Value>
    bool operator()(const Value& a, const Value& b) const {
        return a < b;
    }
};

template <class KeyOf, class Value>
decltype(auto) extract_key(KeyOf& key_of, const Value& value) {
    if constexpr (std::is_member_pointer_v<KeyOf>) {
        return std::apply(key_of, std::tie(value)); // std::invoke, again without <functional>
    } else {
        return key_of(value);
    }
}

template <class Key>
inline constexpr bool is_scalar_key = std::is_arithmetic_v<Key> || std::is_enum_v<Key>;

/// `MaxBytes` bounds the size of each number in the key.
template <class Key, std::size_t MaxBytes>
inline constexpr bool is_key = is_scalar_key<Key> && sizeof(Key) <= MaxBytes;
template <class... Parts, std::size_t MaxBytes>
inline constexpr bool
    is_key<std::tuple<Parts...>, MaxBytes> = (is_key<std::decay_t<Parts>, MaxBytes> && ...);
template <class First, class Second, std::size_t MaxBytes>
inline constexpr bool is_key<std::pair<First, Second>, MaxBytes> =
    is_key<std::tuple<First, Second>, MaxBytes>;

template <std::size_t Part = 0, class Key>
bool key_less(const Key& a, const Key& b) noexcept {
    if constexpr (std::is_floating_point_v<Key>) {
        return !(a >= b) && a >= a; // only NaN fails the second test
    } else if constexpr (is_scalar_key<Key>) {
        return a < b;
    } else if constexpr (Part + 1 == std::tuple_size_v<Key>) {
        return key_less(std::get<Part>(a), std::get<Part>(b));
    } else {
        return key_less(std::get<Part>(a), std::get<Part>(b)) ||
               (!key_less(std::get<Part>(b), std::get<Part>(a)) && key_less<Part + 1>(a, b));
    }
}

/// An unsigned integer that sorts as the scalar `key` does.
template <class Key>
auto ordered_bits(Key key) noexcept {
    using Bits = std::conditional_t<sizeof(Key) <= 4, std::uint32_t, std::uint64_t>;
    constexpr Bits top_bit = Bits{1} << (8 * sizeof(Key) - 1);
    if constexpr (std::is_enum_v<Key>) {
        return ordered_bits(static_cast<std::underlying_type_t<Key>>(key));
    } else if constexpr (std::is_floating_point_v<Key>) {
        constexpr auto infinity =
            static_cast<Bits>(sizeof(Key) == 4 ? 0x7F800000U : 0x7FF0000000000000U);
        Bits bits = 0;
        std::memcpy(&bits, &key, sizeof bits);
        const Bits magnitude = bits & ~top_bit;
        const Bits ordered = bits == magnitude ? top_bit + magnitude : top_bit - magnitude;
        return magnitude > infinity ? ~Bits{0} : ordered;
    } else {
        return static_cast<Bits>(static_cast<Bits>(key) + (std::is_signed_v<Key> ? top_bit : 0));
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_SORT_KEY_HPP

// ======== stable_list/detail/sort/radix_sort.hpp ========

#ifndef STABLE_LIST_DETAIL_SORT_RADIX_SORT_HPP
#define STABLE_LIST_DETAIL_SORT_RADIX_SORT_HPP

#include <cstddef>
#include <cstdint>
#include <utility>

namespace stable_list::detail {

/// A stable sort of slot indices by key, one byte at a time from the least significant.
template <class Index>
class RadixSort {
public:
    /// `scratch` has room for `count` indices.
    template <class KeyOf>
    static void sort(Index* order, Index* scratch, std::size_t count, const KeyOf& key_of) {
        RadixSort sorter(order, scratch, count);
        sorter.sort_by(key_of);
        if (sorter.sorted_ != order) {
            copy_records(order, sorter.sorted_, count);
        }
    }

private:
    static constexpr std::size_t bucket_count = 256;

    RadixSort(Index* order, Index* scratch, std::size_t count) noexcept
        : sorted_(order), scratch_(scratch), count_(count) {}

    /// Sorts by a whole key: its last part first.
    template <std::size_t Part = 0, class KeyOf>
    void sort_by(const KeyOf& key_of) {
        using Key = std::decay_t<decltype(key_of(Index{}))>;
        if constexpr (is_scalar_key<Key>) {
            sort_by_bits<sizeof(Key)>([&](Index slot) { return ordered_bits(key_of(slot)); });
        } else if constexpr (Part < std::tuple_size_v<Key>) {
            sort_by<Part + 1>(key_of);
            sort_by([&](Index slot) { return std::get<Part>(key_of(slot)); });
        }
    }

    template <std::size_t Bytes, class BitsOf>
    void sort_by_bits(const BitsOf& bits_of) {
        std::uint32_t sizes[Bytes][bucket_count] = {};
        for (std::size_t i = 0; i < count_; ++i) {
            auto bits = bits_of(sorted_[i]);
            for (auto& sizes_by_byte : sizes) {
                ++sizes_by_byte[bits & 0xFFU];
                bits >>= 8U;
            }
        }
        for (unsigned byte = 0; byte < Bytes; ++byte) {
            distribute(sizes[byte], [&](Index slot) {
                return static_cast<unsigned char>(bits_of(slot) >> (8 * byte));
            });
        }
    }

    template <class BucketOf>
    void distribute(const std::uint32_t (&sizes)[bucket_count], const BucketOf& bucket_of) {
        if (sizes[bucket_of(sorted_[0])] == count_) {
            return; // every key has the same byte here
        }
        struct Bucket {
            std::uint32_t next;
            std::uint32_t end;
        } buckets[bucket_count];
        std::uint32_t start = 0;
        for (std::size_t i = 0; i < bucket_count; start += sizes[i++]) {
            buckets[i] = {start, start + sizes[i]};
        }
        for (std::size_t i = 0; i < count_; ++i) {
            const Index slot = sorted_[i];
            Bucket& bucket = buckets[bucket_of(slot)];
            if (bucket.next == bucket.end) {
                return; // a key changed since it was counted, and going on would lose a slot
            }
            scratch_[bucket.next++] = slot;
        }
        std::swap(sorted_, scratch_);
    }

    Index* sorted_;
    Index* scratch_;
    std::size_t count_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_RADIX_SORT_HPP

// ======== stable_list/detail/sort/sort_by_key.hpp ========

#ifndef STABLE_LIST_DETAIL_SORT_SORT_BY_KEY_HPP
#define STABLE_LIST_DETAIL_SORT_SORT_BY_KEY_HPP

#include <cstddef>
#include <optional>
#include <type_traits>

namespace stable_list::detail {

/// Sorts in the order cache's arrays and relinks last, so a throw leaves the old order.
/// `sort_array(order, scratch, count)` is for when the order is far from sorted.
template <class Index, class Generation, bool Wrap, bool Cached, class Before, class SortArray>
void sort_ledger(Ledger<Index, Generation, Wrap, Cached>& ledger, const Before& before,
                 [[maybe_unused]] const SortArray& sort_array) {
    if (ledger.chain.size() == 0) {
        return;
    }
    if constexpr (Cached) {
        const SortSpace<Index> space = ledger.cache.lend(ledger.chain);
        Rollback abandon_cache([&] { ledger.cache.abandon(); });
        std::optional<Span> changed = sort_if_nearly_sorted(space, before);
        if (!changed) {
            sort_array(space.order, space.positions, space.count);
            changed = Span{0, space.count};
        }
        abandon_cache.cancel();
        ledger.chain.relink(space.order, changed->first, changed->last);
        ledger.cache.take_back(changed->first, changed->last);
    } else {
        sort_chain(ledger.chain, before);
    }
}

/// Sorts by `before(slot, slot)`.
template <class LedgerType, class Before>
void sort_by_comparison(LedgerType& ledger, const Before& before) {
    sort_ledger(ledger, before, [&](auto* order, auto* scratch, std::size_t count) {
        merge_sort(order, scratch, count, before);
    });
}

/// Sorts by `key_of(slot)`.
template <class Index, class LedgerType, class KeyOf>
void sort_by_keys(LedgerType& ledger, const KeyOf& key_of) {
    using Key = std::decay_t<decltype(key_of(Index{}))>;
    static_assert(is_key<Key, sizeof(long double)>,
                  "stable_list: a sort key must be a number, an enum, "
                  "or a pair or tuple of them; for others use sort()");
    if constexpr (is_key<Key, sizeof(long double)>) { // else errors would bury that message
        const auto before = [&](Index a, Index b) { return key_less(key_of(a), key_of(b)); };
        sort_ledger(ledger, before, [&](Index* order, Index* scratch, std::size_t count) {
            if constexpr (is_key<Key, 8>) {
                if (count >= 16 * sizeof(Key)) { // enough to pay for the buckets of each byte
                    return RadixSort<Index>::sort(order, scratch, count, key_of);
                }
            }
            merge_sort(order, scratch, count, before);
        });
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_SORT_BY_KEY_HPP

// ======== stable_list/options.hpp ========

#ifndef STABLE_LIST_OPTIONS_HPP
#define STABLE_LIST_OPTIONS_HPP

#include <cstddef>
#include <cstdint>

namespace stable_list {

/// Storage: one allocation, made by the constructor. Only `reserve` raises the capacity.
struct Preallocated {};

/// Storage: `N` slots inside the list object, and no heap. Moving the list moves the elements.
template <std::size_t N>
struct Inline {};

/// Storage: grows when needed, and no element ever moves.
struct Paged {};

/// Derive from this and redeclare what you want to change.
struct DefaultOptions {
    /// The width of a slot index: `uint32_t`, `uint16_t` or `uint8_t`. It bounds `max_size()`.
    using Index = std::uint32_t;
    /// The width of a slot's reuse counter: `uint32_t`, `uint16_t` or `uint8_t`.
    using Generation = std::uint32_t;
    /// Where the elements live: `Preallocated`, `Inline<N>` or `Paged`.
    using Storage = Preallocated;
    /// Another tag gives another handle type, so that two lists' handles cannot be mixed up.
    using Tag = void;
    /// When a slot's generations run out: retire it (false), or count from 1 again (true).
    static constexpr bool wrap_generations = false;
    /// Fast walks and amortised O(1) (true), or strict O(1) and the least memory (false).
    static constexpr bool order_cache = true;
};

/// What a `for_each` callback may return.
enum class Walk { proceed, stop };

} // namespace stable_list

#endif // STABLE_LIST_OPTIONS_HPP

// ======== stable_list/handle.hpp ========

#ifndef STABLE_LIST_HANDLE_HPP
#define STABLE_LIST_HANDLE_HPP

#include <cstddef>
#include <cstdint>
#include <optional> // the lightest header that declares std::hash
#include <type_traits>

namespace stable_list {
namespace detail {

template <class Number>
inline constexpr bool is_handle_part =
    std::is_same_v<Number, std::uint8_t> || std::is_same_v<Number, std::uint16_t> ||
    std::is_same_v<Number, std::uint32_t>;

template <std::size_t Bytes>
using UnsignedOfAtLeast =
    std::conditional_t<Bytes <= 2, std::uint16_t,
                       std::conditional_t<Bytes <= 4, std::uint32_t, std::uint64_t>>;

} // namespace detail

/// Names one element for as long as it lives, and nothing afterwards.
///
/// It is one integer: the slot index low, the slot's generation high. Generation 0 is never live,
/// so the default handle, all zero, is null.
template <class T, class Tag, class Index, class Generation>
class BasicHandle {
    static_assert(detail::is_handle_part<Index> && detail::is_handle_part<Generation>,
                  "stable_list: Index and Generation must be uint8_t, uint16_t or uint32_t");

public:
    using index_type = Index;
    using generation_type = Generation;
    using bits_type = detail::UnsignedOfAtLeast<sizeof(Index) + sizeof(Generation)>;

    constexpr BasicHandle() noexcept = default;

    /// Any bit pattern is safe to pass to a checked call.
    [[nodiscard]] static constexpr BasicHandle from_bits(bits_type bits) noexcept {
        BasicHandle handle;
        handle.bits_ = bits;
        return handle;
    }
    [[nodiscard]] static constexpr BasicHandle from_parts(Index index,
                                                          Generation generation) noexcept {
        return from_bits(static_cast<bits_type>(bits_type{generation} << index_bits | index));
    }

    [[nodiscard]] constexpr bits_type bits() const noexcept { return bits_; }
    [[nodiscard]] constexpr Index index() const noexcept { return static_cast<Index>(bits_); }
    [[nodiscard]] constexpr Generation generation() const noexcept {
        return static_cast<Generation>(bits_ >> index_bits);
    }

    /// Not null. Only the list knows whether the element still lives.
    constexpr explicit operator bool() const noexcept { return bits_ != 0; }

    friend constexpr bool operator==(BasicHandle a, BasicHandle b) noexcept {
        return a.bits_ == b.bits_;
    }
    friend constexpr bool operator<(BasicHandle a, BasicHandle b) noexcept {
        return a.bits_ < b.bits_;
    }
    friend constexpr bool operator!=(BasicHandle a, BasicHandle b) noexcept { return !(a == b); }
    friend constexpr bool operator>(BasicHandle a, BasicHandle b) noexcept { return b < a; }
    friend constexpr bool operator<=(BasicHandle a, BasicHandle b) noexcept { return !(b < a); }
    friend constexpr bool operator>=(BasicHandle a, BasicHandle b) noexcept { return !(a < b); }

private:
    static constexpr unsigned index_bits = 8 * sizeof(Index);

    bits_type bits_ = 0;
};

/// The handle type of `StableList<T, Options>`. `T` may be incomplete.
template <class T, class Options = DefaultOptions>
using Handle =
    BasicHandle<T, typename Options::Tag, typename Options::Index, typename Options::Generation>;

/// An element with its handle: `for (auto [handle, value] : list.items())`.
template <class HandleType, class Value>
struct Item {
    HandleType handle;
    Value& value;
};

} // namespace stable_list

template <class T, class Tag, class Index, class Generation>
struct std::hash<stable_list::BasicHandle<T, Tag, Index, Generation>> {
    std::size_t
    operator()(stable_list::BasicHandle<T, Tag, Index, Generation> handle) const noexcept {
        // Mixed, so that tables which keep only the low bits still see the generation.
        const std::uint64_t mixed = handle.bits() * std::uint64_t{0x9E3779B97F4A7C15};
        return static_cast<std::size_t>(mixed ^ (mixed >> 32U));
    }
};

#endif // STABLE_LIST_HANDLE_HPP

// ======== stable_list/detail/support/poison.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_POISON_HPP
#define STABLE_LIST_DETAIL_SUPPORT_POISON_HPP

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#define STABLE_LIST_DETAIL_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define STABLE_LIST_DETAIL_ASAN
#endif
#endif

#ifdef STABLE_LIST_DETAIL_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace stable_list::detail {

/// Under AddressSanitizer, makes a use of these bytes an error until `unpoison`.
inline void poison([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t size) noexcept {
#ifdef STABLE_LIST_DETAIL_ASAN
    __asan_poison_memory_region(start, size);
#endif
}

inline void unpoison([[maybe_unused]] const void* start,
                     [[maybe_unused]] std::size_t size) noexcept {
#ifdef STABLE_LIST_DETAIL_ASAN
    __asan_unpoison_memory_region(start, size);
#endif
}

#ifdef STABLE_LIST_DETAIL_ASAN
inline constexpr bool poisons_free_slots = true;
#else
inline constexpr bool poisons_free_slots = false;
#endif

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_POISON_HPP

// ======== stable_list/detail/storage/construct.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_CONSTRUCT_HPP
#define STABLE_LIST_DETAIL_STORAGE_CONSTRUCT_HPP

#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

template <class Allocator, class T, class = void>
inline constexpr bool declares_construct = false;
template <class Allocator, class T>
inline constexpr bool declares_construct<Allocator, T,
                                         std::void_t<decltype(std::declval<Allocator&>().construct(
                                             std::declval<T*>(), std::declval<T>()))>> = true;

template <class Allocator, class T, class = void>
inline constexpr bool declares_destroy = false;
template <class Allocator, class T>
inline constexpr bool declares_destroy<
    Allocator, T, std::void_t<decltype(std::declval<Allocator&>().destroy(std::declval<T*>()))>> =
    true;

/// Whether the allocator must see each construction. C++17's `std::allocator` has a `construct`
/// too, but one that adds nothing.
template <class Allocator, class T>
constexpr bool allocator_constructs() noexcept {
    if constexpr (std::is_same_v<Allocator, std::allocator<T>>) {
        return false;
    } else {
        return declares_construct<Allocator, T>;
    }
}

/// Whether elements can be dropped without running any code.
template <class Allocator, class T>
constexpr bool destroys_trivially() noexcept {
    if constexpr (std::is_same_v<Allocator, std::allocator<T>>) {
        return std::is_trivially_destructible_v<T>;
    } else {
        return std::is_trivially_destructible_v<T> && !declares_destroy<Allocator, T>;
    }
}

/// Builds a `T` from what `make()` returns: in place where it can, so that `T` need not move.
template <class Allocator, class T, class Make>
void construct_from_result(Allocator& allocator, T* place, Make&& make) {
    if constexpr (std::is_move_constructible_v<T> && allocator_constructs<Allocator, T>()) {
        std::allocator_traits<Allocator>::construct(allocator, place, make());
    } else {
        ::new (static_cast<void*>(place)) T(make());
    }
}

template <class Void, class T, class... Args>
inline constexpr bool takes_braces = false;
template <class T, class... Args>
inline constexpr bool takes_braces<std::void_t<decltype(T{std::declval<Args>()...})>, T, Args...> =
    true;

/// Builds `T(args...)`, or `T{args...}` if only that compiles.
template <class Allocator, class T, class... Args>
void construct(Allocator& allocator, T* place, Args&&... args) {
    if constexpr (std::is_constructible_v<T, Args...>) {
        std::allocator_traits<Allocator>::construct(allocator, place, std::forward<Args>(args)...);
    } else if constexpr (takes_braces<void, T, Args...>) {
        construct_from_result(allocator, place, [&] { return T{std::forward<Args>(args)...}; });
    } else {
        static_assert(!std::is_same_v<Allocator, std::allocator<T>>,
                      "stable_list: T cannot be made from these arguments");
        // The allocator may supply an argument of its own.
        std::allocator_traits<Allocator>::construct(allocator, place, std::forward<Args>(args)...);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_CONSTRUCT_HPP

// ======== stable_list/detail/storage/block.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_BLOCK_HPP
#define STABLE_LIST_DETAIL_STORAGE_BLOCK_HPP

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

/// Values start on a cache line, so that those of 16, 32 or 64 bytes never straddle two.
template <class T>
constexpr std::size_t value_alignment() noexcept {
    return alignof(T) > 64 ? alignof(T) : 64;
}

inline std::uintptr_t address_of(const void* pointer) noexcept {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Bytes from an allocator. It aligns them itself, so any allocator serves an over-aligned `T`.
/// It does not hold the allocator, so its owner must call `release`.
class Block {
public:
    /// Returns `size` bytes aligned to `alignment`, a power of two. The block must be empty.
    template <class Allocator>
    unsigned char* allocate(const Allocator& allocator, std::size_t size, std::size_t alignment) {
        static_assert(std::is_pointer_v<typename Traits<Allocator>::pointer>,
                      "stable_list: the allocator must use raw pointers");
        typename Traits<Allocator>::allocator_type bytes(allocator);
        start_ = Traits<Allocator>::allocate(bytes, size + alignment - 1);
        size_ = size + alignment - 1;
        return start_ + ((0 - address_of(start_)) & (alignment - 1));
    }

    template <class Allocator>
    void release(const Allocator& allocator) noexcept {
        if (start_ != nullptr) {
            unpoison(start_, size_);
            typename Traits<Allocator>::allocator_type bytes(allocator);
            Traits<Allocator>::deallocate(bytes, start_, size_);
            *this = {};
        }
    }

private:
    template <class Allocator>
    using Traits = typename std::allocator_traits<Allocator>::template rebind_traits<unsigned char>;

    unsigned char* start_ = nullptr;
    std::size_t size_ = 0;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_BLOCK_HPP

// ======== stable_list/detail/storage/preallocated_storage.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// Says where the values and the ledger's records live, and nothing else. Each kind has:
///
///     in_object, grows      whether the memory moves with the list; whether it is added in place
///     max_capacity()
///     allocate(a, n)        room for n slots, all poisoned; returns the records
///     release(a)
///     address(slot)
///     prefetch(slot)        a hint; any number is safe
///     run_length(slot, end) how many slots from this one on, up to `end`, are side by side
///     slot_of(pointer)      the slot that holds this address, or a number past every slot
template <class Kind, class T, class LedgerType>
class Storage;

/// The most slots that both the index type and the address space can hold.
template <class T, class LedgerType>
constexpr std::size_t heap_capacity_limit() noexcept {
    constexpr std::size_t by_index = LedgerType::most_slots;
    constexpr std::size_t by_bytes = std::size_t{PTRDIFF_MAX} / (sizeof(T) + 32);
    return by_index < by_bytes ? by_index : by_bytes;
}

template <class T>
std::size_t offset_in_array(const T* array, const T* pointer) noexcept {
    return (address_of(pointer) - address_of(array)) / sizeof(T);
}

/// By integer arithmetic, because `slot` may lie outside the array.
template <class T>
STABLE_LIST_DETAIL_INLINE void prefetch_in_array(const T* array, std::size_t slot) noexcept {
    STABLE_LIST_DETAIL_PREFETCH(
        reinterpret_cast<const void*>(address_of(array) + slot * sizeof(T)));
}

/// One block: the values, then the records.
template <class T, class LedgerType>
class Storage<Preallocated, T, LedgerType> {
public:
    static constexpr bool in_object = false;
    static constexpr bool grows = false;

    static constexpr std::size_t max_capacity() noexcept {
        return heap_capacity_limit<T, LedgerType>();
    }

    template <class Allocator>
    unsigned char* allocate(const Allocator& allocator, std::size_t capacity) {
        const std::size_t value_bytes =
            round_up(capacity * sizeof(T), LedgerType::record_alignment);
        unsigned char* const bytes = block_.allocate(
            allocator, value_bytes + LedgerType::bytes_for(capacity), value_alignment<T>());
        values_ = static_cast<T*>(static_cast<void*>(bytes));
        poison(bytes, value_bytes);
        return bytes + value_bytes;
    }

    template <class Allocator>
    void release(const Allocator& allocator) noexcept {
        block_.release(allocator);
        values_ = nullptr;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE T* address(std::size_t slot) const noexcept {
        return values_ + slot;
    }
    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        prefetch_in_array(values_, slot);
    }
    static std::size_t run_length(std::size_t slot, std::size_t end) noexcept { return end - slot; }
    [[nodiscard]] std::size_t slot_of(const T* pointer) const noexcept {
        return offset_in_array<T>(values_, pointer);
    }

private:
    T* values_ = nullptr;
    Block block_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP

// ======== stable_list/detail/storage/inline_storage.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_INLINE_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_INLINE_STORAGE_HPP

#include <cstddef>

namespace stable_list::detail {

/// The values and the records, inside the list object.
template <std::size_t N, class T, class LedgerType>
class Storage<Inline<N>, T, LedgerType> {
    static_assert(N >= 1 && N <= LedgerType::most_slots,
                  "stable_list: Inline<N> needs N from 1 to the Index type's maximum minus 1; "
                  "use a wider Index or a smaller N");

public:
    static constexpr bool in_object = true;
    static constexpr bool grows = false;

    static constexpr std::size_t max_capacity() noexcept { return N; }

    template <class Allocator>
    unsigned char* allocate(const Allocator& /*unused*/, std::size_t /*always_n*/) noexcept {
        poison(values_, sizeof values_);
        return records_;
    }

    template <class Allocator>
    void release(const Allocator& /*unused*/) noexcept {
        unpoison(values_, sizeof values_);
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE T* address(std::size_t slot) const noexcept {
        return static_cast<T*>(static_cast<void*>(values_)) + slot;
    }
    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        prefetch_in_array<T>(address(0), slot);
    }
    static std::size_t run_length(std::size_t slot, std::size_t end) noexcept { return end - slot; }
    [[nodiscard]] std::size_t slot_of(const T* pointer) const noexcept {
        return offset_in_array<T>(address(0), pointer);
    }

private:
    // Mutable because constness is the list's to apply, as with the heap storages' pointers.
    alignas(T) mutable unsigned char values_[N * sizeof(T)];
    alignas(LedgerType::record_alignment) mutable unsigned char records_[LedgerType::bytes_for(N)];
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_INLINE_STORAGE_HPP

// ======== stable_list/detail/storage/paged_storage.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_PAGED_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_PAGED_STORAGE_HPP

#include <cstddef>
#include <new>
#include <utility>

namespace stable_list::detail {

/// Values live in pages that never move. Each growth adds one chunk of pages, and replaces the
/// block that holds the page table and the records, which nobody keeps a pointer into.
///
///     page table   0   1   2   3
///                  ↓   ↓   ↓   ↓
///     chunks      [ ] [ ] [     ]
template <class T, class LedgerType>
class Storage<Paged, T, LedgerType> {
public:
    static constexpr bool in_object = false;
    static constexpr bool grows = true;

    static constexpr std::size_t max_capacity() noexcept {
        return heap_capacity_limit<T, LedgerType>();
    }

    /// Doubling keeps adds amortised O(1).
    static constexpr std::size_t capacity_after(std::size_t capacity) noexcept {
        const std::size_t doubled = capacity < page_size ? page_size : 2 * capacity;
        return doubled < max_capacity() ? doubled : max_capacity();
    }

    template <class Allocator>
    unsigned char* allocate(const Allocator& allocator, std::size_t capacity) {
        unsigned char* records = nullptr;
        grow(allocator, capacity, [&](unsigned char* place) { records = place; });
        return records;
    }

    /// Calls `move_records(new_place)` while the old records still exist. If an allocation throws,
    /// nothing has changed.
    template <class Allocator, class MoveRecords>
    void grow(const Allocator& allocator, std::size_t capacity, MoveRecords move_records) {
        const std::size_t page_count = round_up(capacity, page_size) / page_size;
        const std::size_t table_bytes = page_count * sizeof(T*);
        Block block;
        Rollback release_unused_block([&] { block.release(allocator); });
        unsigned char* const bytes =
            block.allocate(allocator, table_bytes + LedgerType::bytes_for(capacity), alignof(T*));
        T** const pages = static_cast<T**>(static_cast<void*>(bytes));
        copy_records(pages, pages_, page_count_);
        if (page_count > page_count_) {
            T* const values = add_chunk(allocator, (page_count - page_count_) * page_size);
            for (std::size_t page = page_count_; page < page_count; ++page) {
                pages[page] = values + (page - page_count_) * page_size;
            }
        }
        move_records(bytes + table_bytes);
        pages_ = pages;
        page_count_ = page_count;
        std::swap(block_, block);
    }

    template <class Allocator>
    void release(const Allocator& allocator) noexcept {
        while (newest_ != nullptr) {
            Block block = newest_->block;
            newest_ = newest_->older;
            block.release(allocator);
        }
        block_.release(allocator);
        *this = {};
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE T* address(std::size_t slot) const noexcept {
        return pages_[slot / page_size] + slot % page_size;
    }
    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        const std::size_t last = page_count_ * page_size - 1;
        STABLE_LIST_DETAIL_PREFETCH(address(slot < last ? slot : last));
    }
    static std::size_t run_length(std::size_t slot, std::size_t end) noexcept {
        return end - slot < page_size ? end - slot : page_size;
    }

    /// O(chunks), which is the number of times the list has grown.
    [[nodiscard]] std::size_t slot_of(const T* pointer) const noexcept {
        std::size_t end = page_count_ * page_size;
        for (const Chunk* chunk = newest_; chunk != nullptr; chunk = chunk->older) {
            const std::size_t offset = offset_in_array<T>(address(chunk->first_slot), pointer);
            if (offset < end - chunk->first_slot) {
                return chunk->first_slot + offset;
            }
            end = chunk->first_slot;
        }
        return max_capacity();
    }

private:
    static constexpr std::size_t page_size = 32;

    /// Stands at the start of the block it describes, before the values.
    struct Chunk {
        Block block;
        const Chunk* older;
        std::size_t first_slot;
    };

    template <class Allocator>
    T* add_chunk(const Allocator& allocator, std::size_t slot_count) {
        const std::size_t header_bytes = round_up(sizeof(Chunk), value_alignment<T>());
        Block block;
        unsigned char* const bytes =
            block.allocate(allocator, header_bytes + slot_count * sizeof(T), value_alignment<T>());
        newest_ = ::new (static_cast<void*>(bytes)) Chunk{block, newest_, page_count_ * page_size};
        poison(bytes + header_bytes, slot_count * sizeof(T));
        return static_cast<T*>(static_cast<void*>(bytes + header_bytes));
    }

    T** pages_ = nullptr;
    std::size_t page_count_ = 0;
    const Chunk* newest_ = nullptr;
    Block block_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_PAGED_STORAGE_HPP

// ======== stable_list/detail/storage/elements.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_ELEMENTS_HPP
#define STABLE_LIST_DETAIL_STORAGE_ELEMENTS_HPP

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

/// Owns the values: builds, destroys, copies and relocates them in step with the ledger.
///
/// Invariant: a slot holds a `T` if and only if its generation is live, except while that `T`'s own
/// constructor or destructor runs.
template <class T, class Options, class Allocator>
class Elements {
    using Traits = std::allocator_traits<Allocator>;

public:
    using Value = T;
    using Index = typename Options::Index;
    using HandleType = Handle<T, Options>;
    using LedgerType = LedgerFor<Options>;
    using StorageType = Storage<typename Options::Storage, T, LedgerType>;
    static constexpr Index none = no_slot<Index>;

    // Functions, not constants, so that `T` may be incomplete until they are called.
    static constexpr bool moves_safely() noexcept {
        if constexpr (StorageType::in_object) {
            return std::is_nothrow_move_constructible_v<T>;
        } else {
            return true;
        }
    }
    template <class Propagates>
    static constexpr bool hands_over_safely() noexcept {
        return moves_safely() && (Propagates::value || Traits::is_always_equal::value);
    }
    using PropagatesOnMove = typename Traits::propagate_on_container_move_assignment;
    using PropagatesOnSwap = typename Traits::propagate_on_container_swap;

    explicit Elements(const Allocator& source) noexcept : allocator(source) { start_empty(); }

    Elements(std::size_t capacity, const Allocator& source) : Elements(source) {
        if (capacity > StorageType::max_capacity()) {
            fail_too_large("StableList");
        }
        if (capacity > ledger.pool.capacity()) {
            ledger = LedgerType(storage.allocate(allocator, capacity), capacity);
        }
    }

    Elements(const Elements& other, const Allocator& source)
        : Elements(other.ledger.pool.capacity(), source) {
        fill_from(other);
    }

    Elements(const Elements& other)
        : Elements(other, Traits::select_on_container_copy_construction(other.allocator)) {}

    Elements(Elements&& other, const Allocator& source) : Elements(source) { take(other); }

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): Inline storage moves each T
    Elements(Elements&& other) noexcept(moves_safely()) : Elements(other.allocator) {
        if constexpr (StorageType::in_object) {
            take(other);
        } else {
            swap_memory(other);
        }
    }

    Elements& operator=(const Elements& other) {
        if (this != &other) {
            expect_no_walk();
            if constexpr (Traits::propagate_on_container_copy_assignment::value) {
                adopt_allocator(other.allocator);
            }
            assign(other);
        }
        return *this;
    }

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): so do unequal allocators
    Elements& operator=(Elements&& other) noexcept(hands_over_safely<PropagatesOnMove>()) {
        if constexpr (PropagatesOnMove::value && !Traits::is_always_equal::value) {
            if (allocator != other.allocator) {
                Elements taken(std::move(other)); // one of our elements may own `other`
                adopt_allocator(taken.allocator);
                take(taken);
                return *this;
            }
        }
        take(other);
        return *this;
    }

    ~Elements() {
        destroy_values();
        storage.release(allocator);
    }

    void swap(Elements& other) noexcept(hands_over_safely<PropagatesOnSwap>()) {
        if (this == &other) {
            return;
        }
        if constexpr (!StorageType::in_object && !hands_over_safely<PropagatesOnSwap>()) {
            if (allocator != other.allocator) { // allocate for both before either changes
                Elements for_us(other.ledger.pool.capacity(), allocator);
                Elements for_them(ledger.pool.capacity(), other.allocator);
                for_us.fill_from(other);
                for_them.fill_from(*this);
                take(for_us);
                other.take(for_them);
                return;
            }
        }
        Elements ours(std::move(*this));
        if constexpr (PropagatesOnSwap::value) {
            allocator = other.allocator;
        }
        take(other);
        if constexpr (PropagatesOnSwap::value) {
            other.allocator = ours.allocator;
        }
        other.take(ours);
    }

    /// Gives this object the state of `other`, and leaves `other` empty. The allocators stay.
    void take(Elements& other) {
        if (this == &other) {
            return;
        }
        expect_no_walk();
        other.expect_no_walk();
        if constexpr (!StorageType::in_object) {
            if (Traits::is_always_equal::value || allocator == other.allocator) {
                Elements taken(std::move(other)); // one of our elements may own `other`
                release();
                swap_memory(taken);
                return;
            }
        }
        if constexpr (StorageType::in_object || !Traits::is_always_equal::value) {
            static_assert(!StorageType::in_object || std::is_move_constructible_v<T>,
                          "stable_list: moving an Inline list moves its elements, so T must move");
            assign(other);
            other.release();
        }
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE T& value(std::size_t slot) const noexcept {
        return *storage.address(slot);
    }

    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        storage.prefetch(slot);
    }

    /// The handle of a live slot, or null for `none`.
    [[nodiscard]] HandleType handle(Index slot) const noexcept {
        return slot == none ? HandleType{}
                            : HandleType::from_parts(slot, ledger.pool.generation(slot));
    }

    /// How many more elements can be added, growing if the storage does.
    [[nodiscard]] std::size_t room() const noexcept {
        const std::size_t growth =
            StorageType::grows ? StorageType::max_capacity() - ledger.pool.capacity() : 0;
        return ledger.pool.available() + growth;
    }

    /// Makes `count` slots available, or throws `length_error`.
    STABLE_LIST_DETAIL_OUTLINE void make_room(const char* call, std::size_t count) {
        if (count > room()) {
            fail_full(call);
        }
        if constexpr (StorageType::grows) {
            while (ledger.pool.available() < count) {
                grow(StorageType::capacity_after(ledger.pool.capacity()));
            }
        }
    }

    void reserve(std::size_t capacity) {
        if (capacity <= ledger.pool.capacity()) {
            return;
        }
        if (capacity > StorageType::max_capacity()) {
            fail_too_large("reserve");
        }
        expect_no_walk();
        if constexpr (StorageType::grows) {
            grow(capacity);
        } else if constexpr (!StorageType::in_object) {
            Elements larger(capacity, allocator);
            larger.fill_from(*this);
            swap_memory(larger);
        }
    }

    /// Takes a slot, runs `build(address, handle)`, then links the slot into `find_gap()`. The gap
    /// is found last because `build` may edit the list.
    template <class Build, class FindGap>
    STABLE_LIST_DETAIL_INLINE HandleType add(const char* call, Build build, FindGap find_gap) {
        if (STABLE_LIST_DETAIL_RARELY(ledger.pool.available() == 0)) {
            make_room(call, 1);
        }
        const auto ticket = ledger.pool.acquire();
        const auto added = HandleType::from_parts(ticket.slot, ticket.generation);
        T* const place = storage.address(ticket.slot);
        unpoison(place, sizeof(T));
        Rollback free_slot([&] { vacate(ticket.slot); });
        build(place, added);
        Rollback destroy_value([&] { Traits::destroy(allocator, place); });
        const Gap<Index> gap = find_gap();
        destroy_value.cancel();
        free_slot.cancel();
        ledger.pool.activate(ticket);
        ledger.link(ticket.slot, gap);
        return added;
    }

    /// Builds `make()` as a detached element, in a slot that `pool.hold_all` took.
    template <class Make>
    STABLE_LIST_DETAIL_INLINE void revive(HandleType revived, Make make) {
        T* const place = storage.address(revived.index());
        unpoison(place, sizeof(T));
        construct_from_result(allocator, place, make);
        ledger.pool.activate({revived.index(), revived.generation()});
    }

    STABLE_LIST_DETAIL_INLINE void erase(Index slot) noexcept {
        ledger.unlink(slot);
        ledger.pool.deactivate(slot);
        Traits::destroy(allocator, storage.address(slot));
        vacate(slot);
    }

    void clear() noexcept {
        destroy_values();
        ledger.clear();
    }

    void expect_no_walk() const {
        STABLE_LIST_ASSERT(!ledger.walks.active(),
                           "stable_list: sort, reverse, swap, move, assignment, load and reserve "
                           "are not allowed inside for_each");
    }

    StorageType storage;
    LedgerType ledger;
    Allocator allocator;

private:
    void start_empty() noexcept {
        if constexpr (StorageType::in_object) {
            constexpr std::size_t capacity = StorageType::max_capacity();
            ledger = LedgerType(storage.allocate(allocator, capacity), capacity);
        } else {
            ledger = LedgerType();
        }
    }

    void adopt_allocator(const Allocator& replacement) noexcept {
        if (allocator != replacement) {
            release();
        }
        allocator = replacement;
    }

    void grow(std::size_t capacity) {
        storage.grow(allocator, capacity,
                     [&](unsigned char* records) { ledger.move_to(records, capacity); });
    }

    [[noreturn]] void fail_full(const char* call) const {
        if (ledger.pool.capacity() == 0) {
            fail<std::length_error>(call, "the list has capacity 0; give it a capacity, in the "
                                          "constructor or by reserve(), or use Paged storage");
        }
        for (std::size_t slot = 0; slot < ledger.pool.used(); ++slot) {
            if (ledger.pool.generation(slot) == 0 &&
                LedgerType::Pool::exhausted(ledger.pool.last_generation(slot))) {
                fail<std::length_error>(call, "the list is full, as some slots have used up their "
                                              "generations; use a wider Generation, or set "
                                              "wrap_generations");
            }
        }
        fail<std::length_error>(call, "the list is full; erase something, give it a larger "
                                      "capacity, or test full() first");
    }

    void vacate(Index slot) noexcept {
        poison(storage.address(slot), sizeof(T));
        ledger.pool.release(slot);
    }

    /// Runs the destructors, front to back and then the detached, if they do anything. Otherwise
    /// the ledger is left as it was, for the caller to clear or overwrite.
    void destroy_values() noexcept {
        if constexpr (!destroys_trivially<Allocator, T>() || poisons_free_slots) {
            for (bool erased_any = true; erased_any;) { // a destructor may add or detach others
                while (ledger.chain.size() != 0) {
                    erase(ledger.chain.front());
                }
                erased_any = false;
                ledger.walk_unordered([&](Index slot) {
                    erase(slot);
                    erased_any = true;
                    return true;
                });
            }
        }
    }

    /// Destroys everything and gives the memory back. The history goes too.
    void release() noexcept {
        destroy_values();
        storage.release(allocator);
        start_empty();
    }

    void swap_memory(Elements& other) noexcept {
        expect_no_walk();
        other.expect_no_walk();
        std::swap(storage, other.storage);
        std::swap(ledger, other.ledger);
    }

    /// Takes the capacity and the state of `other`. A const source is copied, any other moved.
    template <class Source>
    void assign(Source& other) {
        if (ledger.pool.capacity() == other.ledger.pool.capacity()) {
            destroy_values();
            if constexpr (!copies_as_bytes<Source>()) {
                ledger.clear(); // what is left if a copy throws
            }
            fill_from(other);
        } else if constexpr (!StorageType::in_object) {
            Elements replacement(other.ledger.pool.capacity(), allocator);
            replacement.fill_from(other);
            release();
            swap_memory(replacement);
        }
    }

    template <class Source>
    static constexpr bool copies_as_bytes() noexcept {
        using From = std::conditional_t<std::is_const_v<Source>, const T&, T&&>;
        return std::is_trivially_copyable_v<T> && std::is_trivially_constructible_v<T, From> &&
               !allocator_constructs<Allocator, T>() && !poisons_free_slots;
    }

    /// Builds each value of `other` in the same slot here, then takes its ledger. No slot here may
    /// hold a value. If `T` throws, nothing has changed.
    template <class Source>
    void fill_from(Source& other) {
        const std::size_t used = other.ledger.pool.used();
        if constexpr (copies_as_bytes<Source>()) {
            for (std::size_t slot = 0, run = 0; slot < used; slot += run) {
                run = StorageType::run_length(slot, used);
                copy_records<T>(storage.address(slot), other.storage.address(slot), run);
            }
        } else {
            std::size_t built_below = 0;
            Rollback destroy_built([&] {
                for (std::size_t slot = 0; slot < built_below; ++slot) {
                    if (other.ledger.pool.generation(slot) != 0) {
                        Traits::destroy(allocator, storage.address(slot));
                        poison(storage.address(slot), sizeof(T));
                    }
                }
            });
            other.ledger.walk_unordered([&](Index slot) {
                unpoison(storage.address(slot), sizeof(T));
                build_from<Source>(storage.address(slot), other.value(slot));
                built_below = slot + std::size_t{1};
                return true;
            });
            destroy_built.cancel();
        }
        ledger.copy_from(other.ledger);
    }

    template <class Source>
    void build_from([[maybe_unused]] T* place, [[maybe_unused]] T& original) {
        if constexpr (std::is_const_v<Source>) {
            static_assert(std::is_copy_constructible_v<T>,
                          "stable_list: copying a list needs a copyable T");
            Traits::construct(allocator, place, std::as_const(original));
        } else if constexpr (std::is_move_constructible_v<T>) {
            Traits::construct(allocator, place, std::move_if_noexcept(original));
        } else {
            fail<std::length_error>("reserve or move", "the elements cannot be moved to new "
                                                       "memory; reserve before adding any, or use "
                                                       "Paged storage and equal allocators");
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_ELEMENTS_HPP

// ======== stable_list/detail/walk/callback.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_CALLBACK_HPP
#define STABLE_LIST_DETAIL_WALK_CALLBACK_HPP

#include <cstddef>
#include <type_traits>

namespace stable_list::detail {

/// Calls `function(value)` or `function(handle, value)`, whichever it takes.
template <class Value, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE decltype(auto) call_on_slot(const Owner& owner, Function& function,
                                                      typename Owner::Index slot) {
    using HandleType = typename Owner::HandleType;
    Value& value = owner.value(slot);
    if constexpr (std::is_invocable_v<Function&, HandleType, Value&>) {
        return function(HandleType::from_parts(slot, owner.ledger.pool.generation(slot)), value);
    } else if constexpr (std::is_invocable_v<Function&, Value&>) {
        return function(value);
    } else {
        static_assert(std::is_invocable_v<Function&, Value&>,
                      "stable_list: the callback must take (T&) or (handle, T&); on a const list, "
                      "const T&");
    }
}

/// Adapts a `for_each` callback to the ledger's walks: takes a slot, returns whether to go on.
template <class Value, class Owner, class Function>
struct SlotVisitor {
    const Owner& owner;
    Function& function;

    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        owner.prefetch(slot);
    }

    STABLE_LIST_DETAIL_INLINE bool operator()(typename Owner::Index slot) const {
        using Result = decltype(call_on_slot<Value>(owner, function, slot));
        if constexpr (std::is_same_v<std::decay_t<Result>, Walk>) {
            return call_on_slot<Value>(owner, function, slot) == Walk::proceed;
        } else {
            static_assert(std::is_void_v<Result>,
                          "stable_list: the callback must return nothing or stable_list::Walk");
            call_on_slot<Value>(owner, function, slot);
            return true;
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_CALLBACK_HPP

// ======== stable_list/detail/walk/item_iterator.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

/// Turns an iterator with a `handle()` into one that yields `Item`s.
template <class Base>
class ItemIterator {
public:
    // Before C++20 an iterator that yields by value may only call itself an input iterator.
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = typename Base::iterator_category;
    using value_type = Item<decltype(std::declval<const Base&>().handle()),
                            std::remove_reference_t<typename Base::reference>>;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = value_type;

    ItemIterator() = default;
    explicit ItemIterator(Base base) noexcept : base_(base) {}

    STABLE_LIST_DETAIL_INLINE reference operator*() const { return {base_.handle(), *base_}; }

    STABLE_LIST_DETAIL_INLINE ItemIterator& operator++() {
        ++base_;
        return *this;
    }
    template <class Bidirectional = Base, class = decltype(--std::declval<Bidirectional&>())>
    ItemIterator& operator--() {
        --base_;
        return *this;
    }
    ItemIterator operator++(int) { return ItemIterator(base_++); }
    template <class Bidirectional = Base, class = decltype(--std::declval<Bidirectional&>())>
    ItemIterator operator--(int) {
        return ItemIterator(base_--);
    }

    friend bool operator==(const ItemIterator& a, const ItemIterator& b) noexcept {
        return a.base_ == b.base_;
    }
    friend bool operator!=(const ItemIterator& a, const ItemIterator& b) noexcept {
        return !(a == b);
    }

private:
    Base base_;
};

/// What `items()` returns: a view of a list, which may be const.
template <class List, class Base>
class ItemRange {
public:
    explicit ItemRange(List& list) noexcept : list_(&list) {}

    [[nodiscard]] ItemIterator<Base> begin() const noexcept {
        return ItemIterator<Base>(list_->begin());
    }
    [[nodiscard]] ItemIterator<Base> end() const noexcept {
        return ItemIterator<Base>(list_->end());
    }

private:
    List* list_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP

// ======== stable_list/detail/support/access.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP

namespace stable_list::detail {

/// The library's own way into lists and iterators.
struct Access {
    template <class List>
    static auto& elements(List& list) noexcept {
        return list.elements_;
    }

    /// The slot under an iterator of `owner`, or `no_slot` at the end.
    template <class Owner, class Position>
    static auto slot(const Owner& owner, const Position& position) {
        STABLE_LIST_ASSERT(position.owner_ == &owner,
                           "stable_list: the iterator belongs to another list");
        position.expect_not_erased();
        return position.cursor_.slot;
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP

// ======== stable_list/detail/walk/iterator.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_ITERATOR_HPP

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

/// All four iterators of a list. `Value` is `T` or `const T`. A reverse iterator rests on the
/// element it yields, not on the one after, so it lives exactly as long as that element.
template <class Owner, class Value, Direction Way>
class Iterator {
    using Index = typename Owner::Index;
    using HandleType = typename Owner::HandleType;
    using Generation = typename HandleType::generation_type;
    using Forward = Iterator<Owner, Value, Direction::forward>;
    static constexpr Index none = no_slot<Index>;

    template <Direction Actual>
    using IfReverse = std::enable_if_t<Actual == Direction::backward, int>;

public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::remove_const_t<Value>;
    using difference_type = std::ptrdiff_t;
    using pointer = Value*;
    using reference = Value&;

    Iterator() = default;

    STABLE_LIST_DETAIL_INLINE Iterator(const Owner* owner, Cursor<Index> cursor) noexcept
        : owner_(owner), cursor_(cursor),
          generation_(cursor.slot == none ? Generation{0}
                                          : owner->ledger.pool.generation(cursor.slot)) {}

    /// From mutable to const.
    template <class Other,
              std::enable_if_t<std::is_same_v<const Other, Value> && !std::is_same_v<Other, Value>,
                               int> = 0>
    Iterator(const Iterator<Owner, Other, Way>& other) noexcept
        : owner_(other.owner_), cursor_(other.cursor_), generation_(other.generation_) {}

    /// As `std::reverse_iterator`: yields the element before `base`.
    template <Direction Actual = Way, IfReverse<Actual> = 0>
    explicit Iterator(const Forward& base)
        : owner_(base.owner_), cursor_(base.cursor_), generation_(base.generation_) {
        ++*this;
    }

    template <Direction Actual = Way, IfReverse<Actual> = 0>
    [[nodiscard]] Forward base() const {
        return ++Forward(owner_, {cursor_.slot});
    }

    /// Null at the end.
    [[nodiscard]] HandleType handle() const {
        expect_not_erased();
        return cursor_.slot == none ? HandleType{}
                                    : HandleType::from_parts(cursor_.slot, generation_);
    }

    STABLE_LIST_DETAIL_HOT reference operator*() const {
        STABLE_LIST_ASSERT(cursor_.slot != none &&
                               owner_->ledger.pool.generation(cursor_.slot) == generation_,
                           "stable_list: the iterator is at the end, or its element was erased");
        return *owner_->storage.address(cursor_.slot);
    }
    STABLE_LIST_DETAIL_INLINE pointer operator->() const { return std::addressof(**this); }

    STABLE_LIST_DETAIL_HOT Iterator& operator++() { return step<Way>(); }
    STABLE_LIST_DETAIL_HOT Iterator& operator--() { return step<opposite(Way)>(); }
    Iterator operator++(int) {
        const Iterator before = *this;
        ++*this;
        return before;
    }
    Iterator operator--(int) {
        const Iterator before = *this;
        --*this;
        return before;
    }

    STABLE_LIST_DETAIL_INLINE friend bool operator==(const Iterator& a,
                                                     const Iterator& b) noexcept {
        return a.cursor_.slot == b.cursor_.slot;
    }
    STABLE_LIST_DETAIL_INLINE friend bool operator!=(const Iterator& a,
                                                     const Iterator& b) noexcept {
        return a.cursor_.slot != b.cursor_.slot;
    }

private:
    template <class, class, Direction>
    friend class Iterator;
    friend struct Access;

    STABLE_LIST_DETAIL_INLINE void expect_not_erased() const {
        STABLE_LIST_ASSERT(cursor_.slot == none ||
                               owner_->ledger.pool.generation(cursor_.slot) == generation_,
                           "stable_list: the iterator's element was erased");
    }

    template <Direction Towards>
    STABLE_LIST_DETAIL_INLINE Iterator& step() {
        expect_not_erased();
        // The optimiser drops this load wherever nothing asks for the handle.
        if (owner_->ledger.template step<Towards>(cursor_, *owner_)) {
            generation_ = owner_->ledger.pool.generation(cursor_.slot);
        }
        return *this;
    }

    const Owner* owner_ = nullptr;
    Cursor<Index> cursor_;
    Generation generation_ = 0;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ITERATOR_HPP

// ======== stable_list/list.hpp ========

#ifndef STABLE_LIST_LIST_HPP
#define STABLE_LIST_LIST_HPP

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace stable_list {

/// An ordered list whose elements keep their handle and address until they are erased.
///
/// A handle is *stale* if it names no live element; null is stale. Calls are O(1), amortised when
/// the order cache is on, and allocate nothing, unless they say otherwise.
template <class T, class Options = DefaultOptions, class Allocator = std::allocator<T>>
class StableList {
    static_assert(std::is_base_of_v<DefaultOptions, Options>,
                  "stable_list: Options must derive from stable_list::DefaultOptions");
    static_assert(std::is_same_v<typename Allocator::value_type, T>,
                  "stable_list: the allocator's value_type must be T");

    // The fallback keeps the message above from being buried under follow-up errors.
    using Checked =
        std::conditional_t<std::is_base_of_v<DefaultOptions, Options>, Options, DefaultOptions>;
    using Elements = detail::Elements<T, Checked, Allocator>;
    using Index = typename Checked::Index;
    using Gap = detail::Gap<Index>;
    using Frame = typename Elements::LedgerType::Frame;
    template <class Value, class Function>
    using Visitor = detail::SlotVisitor<Value, Elements, Function>;
    static constexpr Index none = detail::no_slot<Index>;
    static constexpr detail::Direction forward = detail::Direction::forward;
    static constexpr detail::Direction backward = detail::Direction::backward;

public:
    using value_type = T;
    using options_type = Options;
    using allocator_type = Allocator;
    using handle_type = Handle<T, Checked>;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using reference = T&;
    using const_reference = const T&;
    using pointer = T*;
    using const_pointer = const T*;
    using iterator = detail::Iterator<Elements, T, forward>;
    using const_iterator = detail::Iterator<Elements, const T, forward>;
    using reverse_iterator = detail::Iterator<Elements, T, backward>;
    using const_reverse_iterator = detail::Iterator<Elements, const T, backward>;

    // Make. A capacity above `max_size()`, or below the number of values, throws `length_error`.
    // Copies, moves and swaps keep the handles. A moved-from list is empty.

    StableList() noexcept(noexcept(Allocator())) : elements_(Allocator()) {}
    explicit StableList(const Allocator& allocator) noexcept : elements_(allocator) {}
    explicit StableList(size_type capacity, const Allocator& allocator = Allocator())
        : elements_(capacity, allocator) {}
    StableList(size_type capacity, std::initializer_list<T> values,
               const Allocator& allocator = Allocator())
        : StableList(capacity, values.begin(), values.end(), allocator) {}
    template <class Input, class = typename std::iterator_traits<Input>::iterator_category>
    StableList(size_type capacity, Input first, Input last,
               const Allocator& allocator = Allocator())
        : StableList(capacity, allocator) {
        for (; first != last; ++first) {
            add_at_back("StableList", *first);
        }
    }
    StableList(const StableList& other, const Allocator& allocator)
        : elements_(other.elements_, allocator) {}
    StableList(StableList&& other, const Allocator& allocator)
        : elements_(std::move(other.elements_), allocator) {}

    [[nodiscard]] Allocator get_allocator() const noexcept { return elements_.allocator; }

    // Size.

    /// The number of elements in the order.
    [[nodiscard]] size_type size() const noexcept { return chain().size(); }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] size_type capacity() const noexcept { return ledger().pool.capacity(); }
    /// The slots that are free now.
    [[nodiscard]] size_type available() const noexcept { return ledger().pool.available(); }
    /// Whether an add would fail.
    [[nodiscard]] bool full() const noexcept { return elements_.room() == 0; }
    [[nodiscard]] static constexpr size_type max_size() noexcept {
        return Elements::StorageType::max_capacity();
    }
    /// Raises the capacity. Handles hold; iterators and `Preallocated` addresses do not. O(n).
    void reserve(size_type new_capacity) { elements_.reserve(new_capacity); }

    // Add. Each returns the new handle. A full list throws `length_error`, and a stale anchor
    // `out_of_range`. Emplacing tries `T(args...)`, then `T{args...}`.

    STABLE_LIST_DETAIL_INLINE handle_type push_back(const T& value) {
        return add_at_back("push_back", value);
    }
    STABLE_LIST_DETAIL_INLINE handle_type push_back(T&& value) {
        return add_at_back("push_back", std::move(value));
    }
    STABLE_LIST_DETAIL_INLINE handle_type push_front(const T& value) {
        return add_at_front("push_front", value);
    }
    STABLE_LIST_DETAIL_INLINE handle_type push_front(T&& value) {
        return add_at_front("push_front", std::move(value));
    }
    STABLE_LIST_DETAIL_INLINE handle_type insert_before(handle_type anchor, const T& value) {
        return add_beside<backward>("insert_before", anchor, value);
    }
    STABLE_LIST_DETAIL_INLINE handle_type insert_before(handle_type anchor, T&& value) {
        return add_beside<backward>("insert_before", anchor, std::move(value));
    }
    STABLE_LIST_DETAIL_INLINE handle_type insert_after(handle_type anchor, const T& value) {
        return add_beside<forward>("insert_after", anchor, value);
    }
    STABLE_LIST_DETAIL_INLINE handle_type insert_after(handle_type anchor, T&& value) {
        return add_beside<forward>("insert_after", anchor, std::move(value));
    }
    template <class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type emplace_back(Args&&... args) {
        return add_at_back("emplace_back", std::forward<Args>(args)...);
    }
    template <class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type emplace_front(Args&&... args) {
        return add_at_front("emplace_front", std::forward<Args>(args)...);
    }
    template <class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type emplace_before(handle_type anchor, Args&&... args) {
        return add_beside<backward>("emplace_before", anchor, std::forward<Args>(args)...);
    }
    template <class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type emplace_after(handle_type anchor, Args&&... args) {
        return add_beside<forward>("emplace_after", anchor, std::forward<Args>(args)...);
    }
    /// Adds `make(handle)`, for an element that stores its own handle. The handle is stale until
    /// the call returns, and is never issued again if `make` throws.
    template <class Make>
    STABLE_LIST_DETAIL_INLINE handle_type push_back_with(Make&& make) {
        static_assert(std::is_invocable_v<Make&, handle_type>,
                      "stable_list: push_back_with's callback must take a handle and return a T");
        const auto build = [&](T* place, handle_type added) {
            detail::construct_from_result(elements_.allocator, place,
                                          [&]() -> T { return make(added); });
        };
        return elements_.add("push_back_with", build, [this] { return chain().gap_before(none); });
    }

    // Add if there is room. A full list gives null, and leaves the arguments untouched.

    [[nodiscard]] handle_type try_push_back(const T& value) { return try_emplace_back(value); }
    [[nodiscard]] handle_type try_push_back(T&& value) {
        return try_emplace_back(std::move(value));
    }
    template <class... Args>
    [[nodiscard]] handle_type try_emplace_back(Args&&... args) {
        return full() ? handle_type{} : emplace_back(std::forward<Args>(args)...);
    }

    // Remove.

    /// False if the handle is stale.
    STABLE_LIST_DETAIL_INLINE bool erase(handle_type handle) noexcept {
        if (!contains(handle)) {
            return false;
        }
        elements_.erase(handle.index());
        return true;
    }
    /// Erases the element and returns its value, or nothing if the handle is stale.
    std::optional<T> take(handle_type handle) {
        std::optional<T> taken;
        if (T* const value = get(handle)) {
            taken.emplace(std::move(*value));
            erase(handle);
        }
        return taken;
    }
    /// The list must not be empty.
    void pop_front() { elements_.erase(end_slot(forward)); }
    void pop_back() { elements_.erase(end_slot(backward)); }
    /// Erases everything. Old handles stay stale. O(slots ever used).
    void clear() noexcept { elements_.clear(); }
    /// Erases, front to back, where `predicate(value)` or `predicate(handle, value)` holds, and
    /// returns how many. O(n).
    template <class Predicate>
    size_type remove_if(Predicate predicate) {
        size_type count = 0;
        for_each([&](handle_type handle, T& /*value*/) {
            if (detail::call_on_slot<T>(elements_, predicate, handle.index())) {
                count += erase(handle) ? 1U : 0U; // the predicate may have erased it
            }
        });
        return count;
    }

    // Look up.

    [[nodiscard]] bool contains(handle_type handle) const noexcept {
        return elements_.ledger.holds(handle);
    }
    /// Null if the handle is stale.
    [[nodiscard]] T* get(handle_type handle) noexcept { return address_or_null(handle); }
    [[nodiscard]] const T* get(handle_type handle) const noexcept {
        return address_or_null(handle);
    }
    /// Throws `out_of_range` if the handle is stale.
    [[nodiscard]] T& at(handle_type handle) { return value_or_throw(handle); }
    [[nodiscard]] const T& at(handle_type handle) const { return value_or_throw(handle); }
    /// The handle must not be stale.
    [[nodiscard]] T& operator[](handle_type handle) { return trusted_value(handle); }
    [[nodiscard]] const T& operator[](handle_type handle) const { return trusted_value(handle); }
    /// `end()` if the handle is stale. From a detached element, a step either way gives `end()`.
    [[nodiscard]] iterator find(handle_type handle) noexcept {
        return iterator_at(contains(handle) ? handle.index() : none);
    }
    [[nodiscard]] const_iterator find(handle_type handle) const noexcept {
        return iterator_at(contains(handle) ? handle.index() : none);
    }
    /// The list must not be empty.
    [[nodiscard]] T& front() { return elements_.value(end_slot(forward)); }
    [[nodiscard]] const T& front() const { return elements_.value(end_slot(forward)); }
    [[nodiscard]] T& back() { return elements_.value(end_slot(backward)); }
    [[nodiscard]] const T& back() const { return elements_.value(end_slot(backward)); }

    // Handles. Each returns a live handle, or null.

    [[nodiscard]] handle_type front_handle() const noexcept {
        return elements_.handle(chain().front());
    }
    [[nodiscard]] handle_type back_handle() const noexcept {
        return elements_.handle(chain().back());
    }
    /// An erased handle also asserts, because a loop over it would end early in silence.
    [[nodiscard]] handle_type next(handle_type handle) const { return neighbour(handle, forward); }
    [[nodiscard]] handle_type prev(handle_type handle) const { return neighbour(handle, backward); }
    [[nodiscard]] handle_type handle_at_slot(size_type index) const noexcept {
        const bool live = index < ledger().pool.used() && ledger().pool.generation(index) != 0;
        return elements_.handle(live ? static_cast<Index>(index) : none);
    }
    /// Null if `element` is not in this list.
    [[nodiscard]] handle_type handle_of(const T& element) const noexcept {
        return handle_at_slot(elements_.storage.slot_of(std::addressof(element)));
    }

    // Reorder. Each returns false, and changes nothing, if a handle is stale.

    bool move_to_front(handle_type handle) noexcept {
        return move_into(handle, chain().gap_after(none));
    }
    bool move_to_back(handle_type handle) noexcept {
        return move_into(handle, chain().gap_before(none));
    }
    bool move_before(handle_type handle, handle_type anchor) noexcept {
        return attached(anchor) && move_into(handle, chain().gap_before(anchor.index()));
    }
    bool move_after(handle_type handle, handle_type anchor) noexcept {
        return attached(anchor) && move_into(handle, chain().gap_after(anchor.index()));
    }
    bool swap_order(handle_type a, handle_type b) noexcept {
        if (!attached(a) || !attached(b)) {
            return false;
        }
        if (a != b) {
            elements_.ledger.swap_places(a.index(), b.index());
        }
        return true;
    }

    // Walk. Iterators stay valid as `std::list`'s do, but not across a move, swap, assignment, load
    // or `reserve` of the list. Starting a walk after many edits rebuilds the order cache.

    [[nodiscard]] iterator begin() noexcept { return {&elements_, ledger().start(forward)}; }
    [[nodiscard]] const_iterator begin() const noexcept {
        return {&elements_, ledger().start(forward)};
    }
    [[nodiscard]] iterator end() noexcept { return {&elements_, {}}; }
    [[nodiscard]] const_iterator end() const noexcept { return {&elements_, {}}; }
    [[nodiscard]] reverse_iterator rbegin() noexcept {
        return {&elements_, ledger().start(backward)};
    }
    [[nodiscard]] const_reverse_iterator rbegin() const noexcept {
        return {&elements_, ledger().start(backward)};
    }
    [[nodiscard]] reverse_iterator rend() noexcept { return {&elements_, {}}; }
    [[nodiscard]] const_reverse_iterator rend() const noexcept { return {&elements_, {}}; }
    [[nodiscard]] const_iterator cbegin() const noexcept { return begin(); }
    [[nodiscard]] const_iterator cend() const noexcept { return end(); }
    [[nodiscard]] const_reverse_iterator crbegin() const noexcept { return rbegin(); }
    [[nodiscard]] const_reverse_iterator crend() const noexcept { return rend(); }

    /// For `for (auto [handle, value] : list.items())`.
    [[nodiscard]] detail::ItemRange<StableList, iterator> items() noexcept {
        return detail::ItemRange<StableList, iterator>(*this);
    }
    [[nodiscard]] detail::ItemRange<const StableList, const_iterator> items() const noexcept {
        return detail::ItemRange<const StableList, const_iterator>(*this);
    }

    /// Calls `function(value)` or `function(handle, value)` in order; it may return `Walk::stop`.
    /// On a non-const list it may add, erase, detach and move any elements. Each one present at
    /// the start is visited once, unless it is erased, detached or moved before its turn.
    template <class Function>
    STABLE_LIST_DETAIL_INLINE void for_each(Function&& function) {
        elements_.ledger.template editing_walk<forward>(Visitor<T, Function>{elements_, function});
    }
    template <class Function>
    STABLE_LIST_DETAIL_INLINE void for_each(Function&& function) const {
        ledger().template walk<forward>(Visitor<const T, Function>{elements_, function});
    }
    template <class Function>
    STABLE_LIST_DETAIL_INLINE void for_each_reverse(Function&& function) {
        elements_.ledger.template editing_walk<backward>(Visitor<T, Function>{elements_, function});
    }
    template <class Function>
    STABLE_LIST_DETAIL_INLINE void for_each_reverse(Function&& function) const {
        ledger().template walk<backward>(Visitor<const T, Function>{elements_, function});
    }
    /// By slot index. The only edit allowed from `function` is erasing. O(slots ever used).
    template <class Function>
    STABLE_LIST_DETAIL_INLINE void for_each_unordered(Function&& function) {
        ledger().walk_unordered(Visitor<T, Function>{elements_, function});
    }
    template <class Function>
    STABLE_LIST_DETAIL_INLINE void for_each_unordered(Function&& function) const {
        ledger().walk_unordered(Visitor<const T, Function>{elements_, function});
    }

    // Z order. Sorts are stable, move no `T`, and leave the old order if the comparison throws. A
    // comparison may look elements up, but not walk or edit.

    /// About n comparisons if nearly sorted, else O(n log n).
    template <class Compare = detail::Less>
    void sort(Compare less = {}) {
        elements_.expect_no_walk();
        detail::sort_by_comparison(elements_.ledger, [&](Index a, Index b) {
            return static_cast<bool>(less(value_in(a), value_in(b)));
        });
    }
    /// `key` is a callable or member pointer that gives a number, an enum, or a pair or tuple of
    /// them. -0 equals +0, and NaN goes last. O(n) with the order cache.
    template <class KeyOf>
    void sort_by_key(KeyOf key) {
        elements_.expect_no_walk();
        detail::sort_by_keys<Index>(
            elements_.ledger, [&](Index slot) { return detail::extract_key(key, value_in(slot)); });
    }
    /// Adds to a sorted list, after the value's equals. O(distance from the back).
    template <class Compare = detail::Less>
    handle_type insert_sorted(const T& value, Compare less = {}) {
        return add_sorted(value, less);
    }
    template <class Compare = detail::Less>
    handle_type insert_sorted(T&& value, Compare less = {}) {
        return add_sorted(std::move(value), less);
    }
    /// Moves an element that is out of order to just after its equals. The others must be sorted.
    /// False if it is stale or detached. O(distance moved).
    template <class Compare = detail::Less>
    bool reposition(handle_type handle, Compare less = {}) {
        if (!attached(handle)) {
            return false;
        }
        const Index slot = handle.index();
        const T& value = value_in(slot);
        Index before = last_not_after(chain().prev(slot), value, less);
        Index ahead = chain().next(slot);
        if (before == chain().prev(slot) && ahead != none && less(value_in(ahead), value)) {
            do {
                before = std::exchange(ahead, chain().next(ahead));
            } while (ahead != none && !less(value, value_in(ahead)));
        }
        return move_into(handle, chain().gap_after(before));
    }
    /// O(n).
    void reverse() {
        elements_.expect_no_walk();
        elements_.ledger.chain.reverse();
        elements_.ledger.cache.abandon();
    }

    // Hide and undo. A detached element keeps its handle and address, but has no place in the
    // order: `size()` and ordered walks leave it out. Any `move_` call puts it back.

    /// False if the element is stale or already detached.
    bool detach(handle_type handle) noexcept {
        const bool was_attached = attached(handle);
        if (was_attached) {
            elements_.ledger.unlink(handle.index());
        }
        return was_attached;
    }
    [[nodiscard]] bool attached(handle_type handle) const noexcept {
        return contains(handle) && chain().linked(handle.index());
    }

    // As `std::list`.

    iterator insert(const_iterator position, const T& value) {
        return add_before("insert", position, value);
    }
    iterator insert(const_iterator position, T&& value) {
        return add_before("insert", position, std::move(value));
    }
    template <class... Args>
    iterator emplace(const_iterator position, Args&&... args) {
        return add_before("emplace", position, std::forward<Args>(args)...);
    }
    /// Returns the next element that the destructor left alive.
    iterator erase(const_iterator position) {
        const Index slot = slot_under(position);
        STABLE_LIST_ASSERT(slot != none, "stable_list: cannot erase end()");
        const Frame survivor = follow(chain().after(slot, forward));
        elements_.erase(slot);
        return iterator_at(survivor.upcoming);
    }
    iterator erase(const_iterator first, const_iterator last) {
        const Frame stop = follow(slot_under(last));
        while (first != end() && slot_under(first) != stop.upcoming) {
            first = erase(first);
        }
        return iterator_at(stop.upcoming);
    }
    /// Moves one element before `position`. `source` must be this list, else `invalid_argument`.
    void splice(const_iterator position, StableList& source, const_iterator element) {
        splice(position, source, element, std::next(element));
    }
    /// Moves a range, which must not hold `position`. O(length of the range).
    void splice(const_iterator position, StableList& source, const_iterator first,
                const_iterator last) {
        if (&source != this) {
            detail::fail<std::invalid_argument>("splice", "elements cannot change lists and keep "
                                                          "their address; use take() and insert()");
        }
        const Index anchor = slot_under(position);
        const Index stop = slot_under(last);
        Index slot = slot_under(first);
        for (const Index named : {anchor, slot, stop}) {
            if (named != none && !chain().linked(named)) {
                detail::fail_stale("splice");
            }
        }
        while (slot != stop && anchor != stop) {
            const Index moving = std::exchange(slot, chain().after(slot, forward));
            STABLE_LIST_ASSERT(moving != anchor || slot == stop,
                               "stable_list: splice's position is inside the range");
            elements_.ledger.move(moving, chain().gap_before(anchor));
        }
    }
    void swap(StableList& other) noexcept(
        noexcept(std::declval<Elements&>().swap(std::declval<Elements&>()))) {
        elements_.swap(other.elements_);
    }
    friend void swap(StableList& a, StableList& b) noexcept(noexcept(a.swap(b))) { a.swap(b); }

    // The whole list. O(n).

    /// Equal values in the same order.
    friend bool operator==(const StableList& a, const StableList& b) {
        if (a.size() != b.size()) {
            return false;
        }
        const_iterator other = b.begin();
        for (const T& value : a) {
            if (!(value == *other++)) {
                return false;
            }
        }
        return true;
    }
    friend bool operator!=(const StableList& a, const StableList& b) { return !(a == b); }

    /// Refreshes the order cache now, so that no later walk has to.
    void optimize() noexcept { elements_.ledger.cache.refresh(chain()); }
    /// Whether every invariant holds. O(slots ever used).
    [[nodiscard]] bool validate() const noexcept { return ledger().valid(); }

private:
    friend struct detail::Access;

    [[nodiscard]] const typename Elements::LedgerType& ledger() const noexcept {
        return elements_.ledger;
    }
    [[nodiscard]] const detail::Chain<Index, typename Checked::Generation>& chain() const noexcept {
        return elements_.ledger.chain;
    }

    /// The last slot, from `slot` backwards, that `value` does not sort before; or `none`.
    template <class Compare>
    [[nodiscard]] Index last_not_after(Index slot, const T& value, Compare& less) const {
        while (slot != none && less(value, value_in(slot))) {
            slot = chain().prev(slot);
        }
        return slot;
    }
    template <class Value, class Compare>
    handle_type add_sorted(Value&& value, Compare& less) {
        const Index before = last_not_after(chain().back(), value, less);
        return before == none ? add_at_front("insert_sorted", std::forward<Value>(value))
                              : add_beside<forward>("insert_sorted", elements_.handle(before),
                                                    std::forward<Value>(value));
    }

    [[nodiscard]] const T& value_in(Index slot) const noexcept { return elements_.value(slot); }

    [[nodiscard]] T* address_or_null(handle_type handle) const noexcept {
        return contains(handle) ? elements_.storage.address(handle.index()) : nullptr;
    }
    [[nodiscard]] T& value_or_throw(handle_type handle) const {
        if (!contains(handle)) {
            detail::fail_stale("at");
        }
        return elements_.value(handle.index());
    }
    [[nodiscard]] T& trusted_value(handle_type handle) const {
        STABLE_LIST_ASSERT(contains(handle), "stable_list: list[handle] with a stale handle");
        return elements_.value(handle.index());
    }
    [[nodiscard]] Index end_slot(detail::Direction way) const {
        STABLE_LIST_ASSERT(!empty(), "stable_list: front, back or pop of an empty list");
        return chain().first(way);
    }
    [[nodiscard]] handle_type neighbour(handle_type handle, detail::Direction way) const {
        STABLE_LIST_ASSERT(
            !handle || contains(handle),
            "stable_list: next() or prev() of an erased handle; step before erasing");
        return elements_.handle(contains(handle) ? chain().after(handle.index(), way) : none);
    }

    [[nodiscard]] iterator iterator_at(Index slot) const noexcept { return {&elements_, {slot}}; }
    [[nodiscard]] Index slot_under(const const_iterator& position) const {
        return detail::Access::slot(elements_, position);
    }
    /// A walk that never steps: its `upcoming` is the first survivor from `slot` on.
    Frame follow(Index slot) {
        return Frame(elements_.ledger.walks, elements_.ledger.chain, slot, forward);
    }

    bool move_into(handle_type handle, Gap gap) noexcept {
        if (!contains(handle)) {
            return false;
        }
        elements_.ledger.move(handle.index(), gap);
        return true;
    }

    template <class FindGap, class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type add(const char* call, FindGap find_gap, Args&&... args) {
        const auto build = [&](T* place, handle_type /*added*/) {
            detail::construct(elements_.allocator, place, std::forward<Args>(args)...);
        };
        return elements_.add(call, build, find_gap);
    }
    template <class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type add_at_back(const char* call, Args&&... args) {
        const auto find_gap = [this] { return chain().gap_before(none); };
        return add(call, find_gap, std::forward<Args>(args)...);
    }
    template <class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type add_at_front(const char* call, Args&&... args) {
        const auto find_gap = [this] { return chain().gap_after(none); };
        return add(call, find_gap, std::forward<Args>(args)...);
    }
    template <detail::Direction Side, class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type add_beside(const char* call, handle_type anchor,
                                                     Args&&... args) {
        const auto find_gap = [&] {
            if (!attached(anchor)) {
                detail::fail_stale(call);
            }
            return Side == forward ? chain().gap_after(anchor.index())
                                   : chain().gap_before(anchor.index());
        };
        find_gap(); // refuse a stale anchor before the arguments are consumed
        return add(call, find_gap, std::forward<Args>(args)...);
    }
    template <class... Args>
    iterator add_before(const char* call, const const_iterator& position, Args&&... args) {
        const handle_type added =
            slot_under(position) == none
                ? add_at_back(call, std::forward<Args>(args)...)
                : add_beside<backward>(call, position.handle(), std::forward<Args>(args)...);
        return iterator_at(added.index());
    }

    Elements elements_;
};

/// Erases where the predicate holds, and returns how many.
template <class T, class Options, class Allocator, class Predicate>
std::size_t erase_if(StableList<T, Options, Allocator>& list, Predicate predicate) {
    return list.remove_if(std::move(predicate));
}

/// Equal values under equal handles in the same order, and the same future handles.
template <class T, class Options, class Allocator>
[[nodiscard]] bool identical(const StableList<T, Options, Allocator>& a,
                             const StableList<T, Options, Allocator>& b) {
    bool same = detail::Access::elements(a).ledger.identical_to(detail::Access::elements(b).ledger);
    if (same) {
        a.for_each_unordered([&](Handle<T, Options> handle, const T& value) {
            same = value == b[handle];
            return same ? Walk::proceed : Walk::stop;
        });
    }
    return same;
}

} // namespace stable_list

#endif // STABLE_LIST_LIST_HPP

// ======== stable_list/handle_map.hpp ========

#ifndef STABLE_LIST_HANDLE_MAP_HPP
#define STABLE_LIST_HANDLE_MAP_HPP

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace stable_list {
namespace detail {

/// Steps over a `HandleMap`'s filled rows.
template <class Map, class Value>
class MapIterator {
public:
    using iterator_category = std::forward_iterator_tag;
    using reference = Value&;

    MapIterator() = default;
    MapIterator(Map* map, std::size_t slot) noexcept : map_(map), slot_(slot) {
        while (slot_ < map_->capacity() && !handle()) {
            ++slot_;
        }
    }

    [[nodiscard]] typename Map::handle_type handle() const noexcept {
        return map_->handle_at_slot(slot_);
    }
    reference operator*() const noexcept { return *map_->get(handle()); }
    MapIterator& operator++() noexcept { return *this = {map_, slot_ + 1}; }
    MapIterator operator++(int) noexcept { return std::exchange(*this, {map_, slot_ + 1}); }

    friend bool operator==(const MapIterator& a, const MapIterator& b) noexcept {
        return a.slot_ == b.slot_;
    }

private:
    Map* map_ = nullptr;
    std::size_t slot_ = 0;
};

} // namespace detail

/// Attaches a value to some of a list's elements. It is indexed by slot and checked by generation,
/// so an entry never answers for a later element in the same slot. Give it the list's capacity.
///
/// Calls are O(1) and allocate nothing unless they say otherwise. A value keeps its address until
/// it is erased or `reserve` is called.
template <class HandleType, class V, class Allocator = std::allocator<V>>
class HandleMap {
    using Index = typename HandleType::index_type;
    using Generation = typename HandleType::generation_type;

public:
    using handle_type = HandleType;
    using mapped_type = V;
    using allocator_type = Allocator;
    using size_type = std::size_t;
    using iterator = detail::ItemIterator<detail::MapIterator<HandleMap, V>>;
    using const_iterator = detail::ItemIterator<detail::MapIterator<const HandleMap, const V>>;

    HandleMap() = default;
    explicit HandleMap(const Allocator& allocator) : HandleMap(0, allocator) {}
    explicit HandleMap(size_type capacity, const Allocator& allocator = Allocator())
        : values_(capacity, allocator), rows_(capacity, Row{}, RowAllocator(allocator)) {}
    HandleMap(const HandleMap& other, const Allocator& allocator)
        : values_(other.values_, allocator), rows_(other.rows_, RowAllocator(allocator)) {}
    HandleMap(HandleMap&& other, const Allocator& allocator) : HandleMap(allocator) {
        *this = std::move(other);
    }
    HandleMap(const HandleMap&) = default;
    HandleMap(HandleMap&&) noexcept = default;
    ~HandleMap() = default;

    /// If an assignment throws, the map is left empty.
    HandleMap& operator=(const HandleMap& other) {
        assign(other);
        return *this;
    }
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): unequal allocators have to allocate
    HandleMap& operator=(HandleMap&& other) noexcept(std::is_nothrow_move_assignable_v<Values>) {
        if (assign(std::move(other))) {
            other.rows_.clear();
        }
        return *this;
    }

    [[nodiscard]] Allocator get_allocator() const noexcept { return values_.get_allocator(); }
    [[nodiscard]] size_type size() const noexcept { return values_.size(); }
    [[nodiscard]] bool empty() const noexcept { return values_.empty(); }
    [[nodiscard]] size_type capacity() const noexcept { return rows_.size(); }
    [[nodiscard]] static constexpr size_type max_size() noexcept { return Values::max_size(); }

    /// Allocates. O(capacity).
    void reserve(size_type new_capacity) {
        if (new_capacity > capacity()) {
            values_.reserve(new_capacity);
            rows_.resize(new_capacity);
        }
    }

    /// Replaces whatever generation holds the slot. False for null or an index past the capacity.
    template <class Value = V>
    bool insert_or_assign(handle_type handle, Value&& value) {
        if (handle.generation() == 0 || handle.index() >= capacity()) {
            return false;
        }
        Row& row = rows_[handle.index()];
        if constexpr (std::is_assignable_v<V&, Value>) {
            if (row.generation != 0) {
                value_in(row) = std::forward<Value>(value);
                row.generation = handle.generation();
                return true;
            }
        }
        erase(handle_at_slot(handle.index()));
        row = {handle.generation(), values_.emplace_back(std::forward<Value>(value)).index()};
        return true;
    }

    [[nodiscard]] bool contains(handle_type handle) const noexcept {
        return handle && handle_at_slot(handle.index()) == handle;
    }
    /// Null if there is no entry for exactly this handle.
    [[nodiscard]] V* get(handle_type handle) noexcept { return address_or_null(handle); }
    [[nodiscard]] const V* get(handle_type handle) const noexcept {
        return address_or_null(handle);
    }
    /// The handle that the slot's entry is for, or null.
    [[nodiscard]] handle_type handle_at_slot(size_type index) const noexcept {
        return index < capacity() && rows_[index].generation != 0
                   ? handle_type::from_parts(static_cast<Index>(index), rows_[index].generation)
                   : handle_type{};
    }

    /// False if there is no entry for exactly this handle.
    bool erase(handle_type handle) noexcept {
        return contains(handle) && values_.erase(values_.handle_at_slot(
                                       std::exchange(rows_[handle.index()], {}).entry));
    }
    /// O(capacity).
    void clear() noexcept {
        for (Row& row : rows_) {
            row = {};
        }
        values_.clear();
    }
    /// Drops the entries of elements that `list` no longer has, and returns how many. O(capacity).
    template <class List>
    size_type prune(const List& list) {
        const size_type before = size();
        for (const auto item : *this) {
            if (!list.contains(item.handle)) {
                erase(item.handle);
            }
        }
        return before - size();
    }

    /// For `for (auto [handle, value] : map)`, in slot order. Erasing meanwhile is safe.
    [[nodiscard]] iterator begin() noexcept { return iterator({this, 0}); }
    [[nodiscard]] iterator end() noexcept { return iterator({this, capacity()}); }
    [[nodiscard]] const_iterator begin() const noexcept { return const_iterator({this, 0}); }
    [[nodiscard]] const_iterator end() const noexcept { return const_iterator({this, capacity()}); }

private:
    struct Row {
        Generation generation; // 0 for no entry
        Index entry;           // the value's slot in `values_`
    };
    using RowAllocator = typename std::allocator_traits<Allocator>::template rebind_alloc<Row>;

    struct ValueOptions : DefaultOptions {
        using Index = typename HandleType::index_type;
        using Generation = std::uint8_t;
        static constexpr bool wrap_generations = true;
        static constexpr bool order_cache = false;
    };
    using Values = StableList<V, ValueOptions, Allocator>;

    [[nodiscard]] V& value_in(Row row) const noexcept {
        return detail::Access::elements(values_).value(row.entry);
    }
    [[nodiscard]] V* address_or_null(handle_type handle) const noexcept {
        return contains(handle) ? std::addressof(value_in(rows_[handle.index()])) : nullptr;
    }

    /// False for assignment to itself.
    template <class Map>
    bool assign(Map&& other) {
        if (this == &other) {
            return false;
        }
        rows_.clear(); // so that no row outlives its value, whatever throws
        detail::Rollback drop_values([&] { values_.clear(); });
        values_ = std::forward<Map>(other).values_;
        rows_ = std::forward<Map>(other).rows_;
        drop_values.cancel();
        return true;
    }

    Values values_; // a list already knows how to own values under any allocator
    std::vector<Row, RowAllocator> rows_;
};

} // namespace stable_list

#endif // STABLE_LIST_HANDLE_MAP_HPP

// ======== stable_list/detail/support/text.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP
#define STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

namespace stable_list::detail {

template <class Part>
void append_text(std::string& text, const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
        text += std::to_string(part);
    } else {
        text += std::string_view(part);
    }
}

/// Joins strings and numbers.
template <class... Parts>
std::string joined(const Parts&... parts) {
    std::string text;
    (append_text(text, parts), ...);
    return text;
}

/// Text from a file, made fit for a message.
inline std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 60;
    return joined("\"", text.substr(0, longest), text.size() > longest ? "...\"" : "\"");
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP

// ======== stable_list/saving/load_result.hpp ========

#ifndef STABLE_LIST_SAVING_LOAD_RESULT_HPP
#define STABLE_LIST_SAVING_LOAD_RESULT_HPP

#include <cstddef>
#include <string>
#include <utility>

namespace stable_list {

enum class LoadError {
    none,
    wrong_format,     ///< It is not a snapshot, or not the JSON expected.
    newer_format,     ///< A later release wrote it.
    truncated,        ///< The data ends too soon.
    bad_checksum,     ///< The bytes changed after they were saved.
    wrong_options,    ///< `Index`, `Generation` or `wrap_generations` differs.
    wrong_type,       ///< The tag differs, or a list was taken for a `HandleMap`.
    too_small,        ///< The destination needs `required_capacity()`.
    over_limit,       ///< It asks for more than `LoadLimits` allows.
    invalid_contents, ///< No list could be in the state that it describes.
    bad_value,        ///< A value could not be read, or the codec refused it.
};

/// How a load went. After a failure the destination is as it was.
class [[nodiscard]] LoadResult {
public:
    /// Success.
    LoadResult() = default;
    LoadResult(LoadError error, std::string message, std::size_t required_capacity = 0)
        : error_(error), message_(std::move(message)), required_capacity_(required_capacity) {}

    explicit operator bool() const noexcept { return error_ == LoadError::none; }
    [[nodiscard]] LoadError error() const noexcept { return error_; }
    /// The cause, for a person to read. Empty on success.
    [[nodiscard]] const std::string& message() const noexcept { return message_; }
    /// With `LoadError::too_small`, the least capacity that would do. Otherwise 0.
    [[nodiscard]] std::size_t required_capacity() const noexcept { return required_capacity_; }

private:
    LoadError error_ = LoadError::none;
    std::string message_;
    std::size_t required_capacity_ = 0;
};

/// Bounds what a small file can make a load do.
struct LoadLimits {
    /// The saved capacity that destinations of capacity 0 may take: in all, under one `Reader`.
    std::size_t max_capacity = std::size_t{1} << 20U;
    /// How deep snapshots may nest. One that holds no other has depth 1.
    std::size_t max_depth = 32;
};

namespace detail {

template <class... Parts>
LoadResult failure(LoadError error, const Parts&... parts) {
    return {error, joined(parts...)};
}

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_SAVING_LOAD_RESULT_HPP

// ======== stable_list/saving/load_checks.hpp ========

#ifndef STABLE_LIST_SAVING_LOAD_CHECKS_HPP
#define STABLE_LIST_SAVING_LOAD_CHECKS_HPP

#include <cstddef>
#include <vector>

namespace stable_list::detail {

/// Fails unless some list could be in this state.
template <class Pool, class LayoutType>
LoadResult inspect(const LayoutType& layout) {
    const auto impossible = [](std::size_t slot, const char* why) {
        return failure(LoadError::invalid_contents, "slot ", slot, why);
    };
    enum class Role : unsigned char { retired, live, reusable };
    std::vector<Role> roles(layout.generations.size(), Role::retired);
    for (const auto* group : {&layout.order, &layout.detached, &layout.free_stack}) {
        const Role role = group == &layout.free_stack ? Role::reusable : Role::live;
        for (const auto slot : *group) {
            if (slot >= roles.size()) {
                return impossible(slot, " is listed, but is past the slots in use");
            }
            if (roles[slot] != Role::retired) {
                return impossible(slot, roles[slot] == role ? " is listed twice"
                                                            : " is live, yet on the free stack");
            }
            roles[slot] = role;
        }
    }
    for (std::size_t slot = 0; slot < roles.size(); ++slot) {
        if (layout.generations[slot] == 0) {
            return impossible(slot, " has generation 0, which is never issued");
        }
        const bool exhausted = Pool::exhausted(layout.generations[slot]);
        if (roles[slot] == (exhausted ? Role::reusable : Role::retired)) {
            return impossible(slot, exhausted ? " is free, yet its generations are used up"
                                              : " is neither live, free nor worn out");
        }
    }
    return {};
}

/// What a load asks of a destination's capacity.
struct Demand {
    std::size_t needed;
    std::size_t saved;
    std::size_t max_size;
    bool grows;

    /// Changes the destination's `capacity` to what it will be after the load.
    LoadResult settle(std::size_t& capacity, const LoadLimits& limits) const {
        const bool takes_saved = capacity == 0 && !grows;
        const std::size_t most = grows || takes_saved ? max_size : capacity;
        if (needed > most) {
            return {
                LoadError::too_small,
                joined("the data needs capacity ", needed, ", and the destination holds ", most),
                needed};
        }
        const std::size_t wished = takes_saved ? saved : capacity;
        capacity = wished > needed ? wished : needed;
        if (takes_saved && (capacity > limits.max_capacity || capacity > max_size)) {
            return failure(LoadError::over_limit, "the saved capacity, ", capacity,
                           ", is over the limit; give the destination a capacity, or raise "
                           "LoadLimits::max_capacity");
        }
        return {};
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_LOAD_CHECKS_HPP

// ======== stable_list/saving/layout.hpp ========

#ifndef STABLE_LIST_SAVING_LAYOUT_HPP
#define STABLE_LIST_SAVING_LAYOUT_HPP

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace stable_list {

/// All that a list knows apart from its values. A file format stores this and the values.
///
/// Each slot ever used is in one of `order`, `detached` and `free_stack`, or in none if retired.
template <class HandleType>
struct Layout {
    using Index = typename HandleType::index_type;
    using Generation = typename HandleType::generation_type;

    std::size_t capacity = 0; ///< What a destination of capacity 0 takes.
    bool wrap_generations = false;
    std::vector<Generation> generations; ///< By slot: the newest issued, live or not.
    std::vector<Index> order;            ///< Front to back.
    std::vector<Index> detached;
    std::vector<Index> free_stack; ///< The next to be reused comes first.

    /// The newest handle that a used slot has issued.
    [[nodiscard]] HandleType handle(Index slot) const {
        return HandleType::from_parts(slot, generations[slot]);
    }
};

namespace detail {

/// Calls `visit(handle)` for the order and then the detached, until it returns false. It jumps
/// about in memory, so it lets `warm` start loading the values that `visit` will touch.
template <class HandleType, class Visit, class Warm = Cold>
STABLE_LIST_DETAIL_INLINE void for_each_live(const Layout<HandleType>& layout, Visit visit,
                                             const Warm& warm = {}) {
    constexpr std::size_t distance = 16;
    for (const auto* group : {&layout.order, &layout.detached}) {
        const auto* const listed = group->data();
        for (std::size_t at = 0, count = group->size(); at < count; ++at) {
            if (at + distance < count) {
                warm.prefetch(listed[at + distance]);
                prefetch_in_array(layout.generations.data(), listed[at + distance]);
            }
            if (!visit(layout.handle(listed[at]))) {
                return;
            }
        }
    }
}

} // namespace detail

/// Allocates. O(slots ever used).
template <class T, class Options, class Allocator>
[[nodiscard]] Layout<Handle<T, Options>>
export_layout(const StableList<T, Options, Allocator>& list) {
    using Index = typename Options::Index;
    const auto& ledger = detail::Access::elements(list).ledger;
    const auto& pool = ledger.pool;
    Layout<Handle<T, Options>> layout;
    layout.capacity = list.capacity();
    layout.wrap_generations = Options::wrap_generations;
    layout.generations.resize(pool.used());
    for (Index slot = 0, used = static_cast<Index>(pool.used()); slot < used; ++slot) {
        layout.generations[slot] = pool.last_generation(slot);
        if (ledger.chain.linked(slot)) {
            continue; // in the order or on the free stack
        }
        if (pool.generation(slot) != 0) {
            layout.detached.push_back(slot);
        } else if (!pool.exhausted(layout.generations[slot])) {
            // The constructor or destructor that called us has it.
            layout.free_stack.push_back(slot);
        }
    }
    for (Index slot = pool.first_free(); slot != ledger.none; slot = pool.next_free(slot)) {
        layout.free_stack.push_back(slot);
    }
    layout.order.resize(list.size());
    Index* next = layout.order.data();
    list.for_each([&](Handle<T, Options> handle, const T& /*value*/) { *next++ = handle.index(); });
    return layout;
}

/// Gives `list` this layout, or fails and leaves it as it was.
///
/// `make_value(handle)` returns each value: those in the order, then the detached. If it takes
/// `(handle, LoadResult&)`, it can assign a failure to stop the load.
template <class T, class Options, class Allocator, class MakeValue>
LoadResult restore(StableList<T, Options, Allocator>& list,
                   const Layout<Handle<T, Options>>& layout, MakeValue&& make_value,
                   const LoadLimits& limits = {}) {
    using HandleType = Handle<T, Options>;
    using Elements = detail::Elements<T, Options, Allocator>;
    constexpr bool may_fail = std::is_invocable_v<MakeValue&, HandleType, LoadResult&>;
    static_assert(may_fail || std::is_invocable_v<MakeValue&, HandleType>,
                  "stable_list: make_value must take (handle) or (handle, LoadResult&)");
    Elements& destination = detail::Access::elements(list);
    destination.expect_no_walk();

    if (layout.wrap_generations != Options::wrap_generations) {
        return {LoadError::wrong_options, "wrap_generations is not as it was when this was saved"};
    }
    std::size_t capacity = list.capacity();
    const detail::Demand demand{layout.generations.size(), layout.capacity, list.max_size(),
                                Elements::StorageType::grows};
    LoadResult result = demand.settle(capacity, limits);
    if (result) {
        result = detail::inspect<typename Elements::LedgerType::Pool>(layout);
    }
    if (!result) {
        return result;
    }

    // On the heap, because an Inline list may be too large for the stack.
    const auto staged = std::make_unique<Elements>(capacity, list.get_allocator());
    staged->ledger.pool.hold_all(layout.generations.data(), layout.generations.size());
    const auto revive = [&](HandleType handle) {
        staged->revive(handle, [&]() -> T {
            if constexpr (may_fail) {
                return make_value(handle, result);
            } else {
                return make_value(handle);
            }
        });
        return static_cast<bool>(result);
    };
    detail::for_each_live(layout, revive, *staged);
    if (result) {
        staged->ledger.arrange(layout.order, layout.free_stack);
        destination.take(*staged);
    }
    return result;
}

} // namespace stable_list

#endif // STABLE_LIST_SAVING_LAYOUT_HPP

// ======== stable_list/append.hpp ========

#ifndef STABLE_LIST_APPEND_HPP
#define STABLE_LIST_APPEND_HPP

#include <type_traits>
#include <utility>

namespace stable_list {
namespace detail {

struct NoFixup {
    template <class Value, class Renamed>
    void operator()(Value& /*element*/, const Renamed& /*renamed*/) const noexcept {}
};

} // namespace detail

/// Copies every element of `source` to the back of `destination`; an rvalue is moved and emptied.
/// Detached elements stay detached. If they do not fit, or a copy throws, none is added.
///
/// Then it calls `fixup(element, renamed)` on each new element, so that stored handles can be
/// redirected, and returns `renamed`: a map from each old handle to the new one.
template <class T, class Options, class Allocator, class Source, class Fixup = detail::NoFixup>
HandleMap<typename std::decay_t<Source>::handle_type, Handle<T, Options>>
append_all(StableList<T, Options, Allocator>& destination, Source&& source, Fixup fixup = {}) {
    using OldHandle = typename std::decay_t<Source>::handle_type;
    constexpr bool moves = std::is_same_v<Source, std::decay_t<Source>>;

    const Layout<OldHandle> layout = stable_list::export_layout(source); // it may be `destination`
    HandleMap<OldHandle, Handle<T, Options>> renamed(layout.generations.size());
    detail::Access::elements(destination)
        .make_room("append_all", layout.order.size() + layout.detached.size());

    detail::Rollback erase_added([&] {
        for (const auto item : renamed) {
            destination.erase(item.value);
        }
    });
    detail::for_each_live(layout, [&](OldHandle old) {
        Handle<T, Options> added;
        if constexpr (moves) {
            added = destination.emplace_back(std::move_if_noexcept(source[old]));
        } else {
            added = destination.emplace_back(std::as_const(source)[old]);
        }
        renamed.insert_or_assign(old, added);
        if (!source.attached(old)) {
            destination.detach(added);
        }
        return true;
    });
    erase_added.cancel();

    if constexpr (moves) {
        detail::for_each_live(layout, [&](OldHandle old) {
            source.erase(old);
            return true;
        });
    }
    detail::for_each_live(layout, [&](OldHandle old) {
        if (T* const element = destination.get(*renamed.get(old))) { // a fixup may erase
            fixup(*element, std::as_const(renamed));
        }
        return true;
    });
    return renamed;
}

} // namespace stable_list

#endif // STABLE_LIST_APPEND_HPP

// ======== stable_list/dump.hpp ========

#ifndef STABLE_LIST_DUMP_HPP
#define STABLE_LIST_DUMP_HPP

#include <cstddef>
#include <string>
#include <type_traits>

namespace stable_list {
namespace detail {

template <class Index>
std::string slot_name(Index slot) {
    return slot == no_slot<Index> ? "none" : joined(slot);
}

/// The slots that `next` leads through. It is bounded, as a damaged list is worth dumping too.
template <class Index, class Next>
std::string trail(Index slot, std::size_t used, Next next) {
    std::string text;
    for (std::size_t steps = 0; slot < used && steps < used; ++steps, slot = next(slot)) {
        text += joined(" ", slot);
    }
    return text;
}

template <class LedgerType, class Index>
std::string slot_state(const LedgerType& ledger, Index slot) {
    const bool linked = ledger.chain.linked(slot);
    if (ledger.pool.generation(slot) != 0) {
        return linked ? joined("prev ", slot_name(ledger.chain.prev(slot)), ", next ",
                               slot_name(ledger.chain.next(slot)))
                      : "detached";
    }
    if (linked) {
        return "free";
    }
    return ledger.pool.exhausted(ledger.pool.last_generation(slot)) ? "retired"
                                                                    : "being built or destroyed";
}

} // namespace detail

/// The order, the free stack and every used slot, as lines for a log. `describe(value)`, if given,
/// returns a string or a number to show beside each element. The wording may change.
template <class T, class Options, class Allocator, class Describe = std::nullptr_t>
[[nodiscard]] std::string dump(const StableList<T, Options, Allocator>& list,
                               [[maybe_unused]] Describe describe = nullptr) {
    using Index = typename Options::Index;
    const auto& ledger = detail::Access::elements(list).ledger;
    const std::size_t used = ledger.pool.used();
    const auto next = [&](Index slot) { return ledger.chain.next(slot); };
    const auto next_free = [&](Index slot) { return ledger.pool.next_free(slot); };
    std::string text = detail::joined(
        "size ", list.size(), ", capacity ", list.capacity(), ", available ", list.available(),
        "\norder:", detail::trail(ledger.chain.front(), used, next),
        "\nfree stack:", detail::trail(ledger.pool.first_free(), used, next_free), "\n");
    for (Index slot = 0; slot < static_cast<Index>(used); ++slot) {
        text += detail::joined("slot ", slot, ": generation ", ledger.pool.last_generation(slot),
                               ", ", detail::slot_state(ledger, slot));
        if constexpr (!std::is_null_pointer_v<Describe>) {
            if (const T* const value = list.get(list.handle_at_slot(slot))) {
                text += detail::joined(" = ", describe(*value));
            }
        }
        text += '\n';
    }
    return text;
}

} // namespace stable_list

#endif // STABLE_LIST_DUMP_HPP

// ======== stable_list/pmr.hpp ========

#ifndef STABLE_LIST_PMR_HPP
#define STABLE_LIST_PMR_HPP

#if __has_include(<memory_resource>) // libc++ has it from version 16
#include <memory_resource>

namespace stable_list::pmr {

template <class T, class Options = DefaultOptions>
using StableList = stable_list::StableList<T, Options, std::pmr::polymorphic_allocator<T>>;

template <class HandleType, class V>
using HandleMap = stable_list::HandleMap<HandleType, V, std::pmr::polymorphic_allocator<V>>;

} // namespace stable_list::pmr
#endif

#endif // STABLE_LIST_PMR_HPP

// ======== stable_list/saving/bytes.hpp ========

#ifndef STABLE_LIST_SAVING_BYTES_HPP
#define STABLE_LIST_SAVING_BYTES_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

// What `Writer` and `Reader` agree on: the types they carry, and the byte order.

namespace stable_list::detail {

template <class Value>
inline constexpr bool is_handle = false;
template <class T, class Tag, class Index, class Generation>
inline constexpr bool is_handle<BasicHandle<T, Tag, Index, Generation>> = true;

template <class Value>
inline constexpr bool is_string = false;
template <class Allocator>
inline constexpr bool is_string<std::basic_string<char, std::char_traits<char>, Allocator>> = true;

template <class Value>
inline constexpr bool is_integer = std::is_integral_v<Value> && sizeof(Value) <= 8;

template <class Value>
inline constexpr bool is_real = std::is_same_v<Value, float> || std::is_same_v<Value, double>;

template <class Value>
inline constexpr bool is_carried = is_integer<Value> || is_real<Value> || std::is_enum_v<Value> ||
                                   is_string<Value> || is_handle<Value>;

/// Any integer, whatever its type. `char` counts as unsigned, as platforms differ on its sign.
struct WideInteger {
    std::uint64_t magnitude = 0;
    bool negative = false;

    template <class Integer>
    static constexpr bool has_sign = std::is_signed_v<Integer> && !std::is_same_v<Integer, char>;

    template <class Integer>
    static WideInteger of(Integer value) noexcept {
        if constexpr (has_sign<Integer>) {
            const auto bits = static_cast<std::uint64_t>(std::int64_t{value});
            return {value < 0 ? 0 - bits : bits, value < 0};
        } else if constexpr (std::is_same_v<Integer, char>) {
            return {static_cast<unsigned char>(value), false};
        } else {
            return {static_cast<std::uint64_t>(value), false};
        }
    }

    template <class Integer>
    [[nodiscard]] bool fits() const noexcept {
        constexpr std::size_t bits = std::is_same_v<Integer, bool> ? 1 : 8 * sizeof(Integer);
        constexpr std::uint64_t largest = ~std::uint64_t{0} >> (64 - bits + has_sign<Integer>);
        return negative ? has_sign<Integer> && magnitude - 1 <= largest : magnitude <= largest;
    }

    template <class Integer>
    [[nodiscard]] Integer as() const noexcept {
        return static_cast<Integer>(negative ? 0 - magnitude : magnitude);
    }
};

inline bool little_endian() noexcept {
    const std::uint16_t one = 1;
    unsigned char first = 0;
    std::memcpy(&first, &one, 1);
    return first == 1;
}

/// Copies `count` numbers of `Width` bytes, between this machine's byte order and little-endian.
template <std::size_t Width>
void copy_little_endian(void* to, const void* from, std::size_t count) noexcept {
    if (!little_endian()) {
        for (std::size_t byte = 0; byte < count * Width; ++byte) {
            static_cast<std::byte*>(to)[byte] =
                static_cast<const std::byte*>(from)[byte ^ (Width - 1)];
        }
    } else if (count != 0) {
        std::memcpy(to, from, count * Width);
    }
}

template <class Number>
Number load_number(const std::byte* from) noexcept {
    Number number{};
    copy_little_endian<sizeof number>(&number, from, 1);
    return number;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_BYTES_HPP

// ======== stable_list/saving/checksum.hpp ========

#ifndef STABLE_LIST_SAVING_CHECKSUM_HPP
#define STABLE_LIST_SAVING_CHECKSUM_HPP

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace stable_list::detail {

/// XXH64 with seed 0: several times as fast as a portable CRC, and other tools can compute it.
inline std::uint64_t checksum(const std::byte* data, std::size_t size) noexcept {
    using Word = std::uint64_t;
    constexpr Word p1 = 0x9E3779B185EBCA87;
    constexpr Word p2 = 0xC2B2AE3D27D4EB4F;
    constexpr Word p3 = 0x165667B19E3779F9;
    constexpr Word p4 = 0x85EBCA77C2B2AE63;
    constexpr Word p5 = 0x27D4EB2F165667C5;
    const auto rotated = [](Word word, unsigned by) { return word << by | word >> (64 - by); };
    const auto stirred = [&](Word lane, Word input) { return rotated(lane + input * p2, 31) * p1; };

    Word hash = p5;
    std::size_t at = 0;
    if (size >= 32) {
        Word a = p1 + p2;
        Word b = p2;
        Word c = 0;
        Word d = 0 - p1;
        for (; size - at >= 32; at += 32) {
            a = stirred(a, load_number<Word>(data + at));
            b = stirred(b, load_number<Word>(data + at + 8));
            c = stirred(c, load_number<Word>(data + at + 16));
            d = stirred(d, load_number<Word>(data + at + 24));
        }
        hash = rotated(a, 1) + rotated(b, 7) + rotated(c, 12) + rotated(d, 18);
        for (const Word lane : {a, b, c, d}) {
            hash = (hash ^ stirred(0, lane)) * p1 + p4;
        }
    }
    hash += size;
    for (; size - at >= 8; at += 8) {
        hash = rotated(hash ^ stirred(0, load_number<Word>(data + at)), 27) * p1 + p4;
    }
    for (; size - at >= 4; at += 4) {
        hash = rotated(hash ^ load_number<std::uint32_t>(data + at) * p1, 23) * p2 + p3;
    }
    for (; at < size; ++at) {
        hash = rotated(hash ^ load_number<std::uint8_t>(data + at) * p5, 11) * p1;
    }
    hash = (hash ^ hash >> 33U) * p2;
    hash = (hash ^ hash >> 29U) * p3;
    return hash ^ hash >> 32U;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_CHECKSUM_HPP

// ======== stable_list/saving/reader.hpp ========

#ifndef STABLE_LIST_SAVING_READER_HPP
#define STABLE_LIST_SAVING_READER_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

namespace stable_list {
namespace detail {
struct Envelope;
}

/// Reads what a `Writer` wrote. The first failure sticks, and later reads give zero, so one test at
/// the end is enough. It does not own the data.
class Reader {
public:
    Reader(const void* data, std::size_t size, const LoadLimits& limits = {}) noexcept
        : next_(static_cast<const std::byte*>(data)), remaining_(size), limits_(limits) {}

    /// Reads an integer, `float`, `double`, `bool`, enum, `std::string` or handle. An integer may
    /// be read as any type that its value fits.
    template <class Value>
    [[nodiscard]] Value read() {
        static_assert(detail::is_carried<Value>,
                      "stable_list: only integers, float, double, bool, enums, strings and handles "
                      "can be read; read other types field by field in a codec");
        if constexpr (std::is_enum_v<Value>) {
            return static_cast<Value>(read<std::underlying_type_t<Value>>());
        } else if constexpr (detail::is_integer<Value>) {
            const detail::WideInteger integer = read_integer();
            if (integer.fits<Value>()) {
                return integer.as<Value>();
            }
            fail(detail::joined("the integer ", integer.negative ? "-" : "", integer.magnitude,
                                " is out of range for the type that it is read as"));
            return Value{};
        } else if constexpr (detail::is_real<Value>) {
            return has(sizeof(Value)) ? detail::load_number<Value>(advance(sizeof(Value))) : 0;
        } else if constexpr (detail::is_handle<Value>) {
            const auto index = read<typename Value::index_type>();
            const auto generation = read<typename Value::generation_type>();
            return result_ ? Value::from_parts(index, generation) : Value{};
        } else if constexpr (detail::is_string<Value>) {
            Value text(read_count(), '\0');
            read_bytes(text.data(), text.size());
            return text;
        }
    }

    /// Reads a count of things that take at least `bytes_each` and are still to be read. A count
    /// that the remaining data cannot hold fails, so the result is safe to allocate for.
    [[nodiscard]] std::size_t read_count(std::size_t bytes_each = 1) {
        const auto count = read<std::uint64_t>();
        if (count > remaining_ / (bytes_each == 0 ? 1 : bytes_each)) {
            stop(detail::failure(LoadError::invalid_contents, "a count or length of ", count,
                                 " is more than the remaining ", remaining_, " bytes can hold"));
            return 0;
        }
        return detail::WideInteger{count}.as<std::size_t>();
    }

    void read_bytes(void* destination, std::size_t size) {
        if (size != 0 && has(size)) {
            std::memcpy(destination, advance(size), size);
        } else if (size != 0) {
            std::memset(destination, 0, size);
        }
    }

    /// Fails the load, unless it has failed already.
    void fail(std::string why) { stop({LoadError::bad_value, std::move(why)}); }

    /// Inside a codec, the `version` of the codec that wrote the snapshot. Otherwise 0.
    [[nodiscard]] std::uint32_t version() const noexcept { return version_; }
    /// The bytes not yet read; 0 after a failure.
    [[nodiscard]] std::size_t remaining() const noexcept { return remaining_; }
    [[nodiscard]] const LoadResult& result() const noexcept { return result_; }
    explicit operator bool() const noexcept { return static_cast<bool>(result_); }

private:
    friend struct detail::Envelope;

    void stop(LoadResult outcome) noexcept {
        if (result_ && !outcome) {
            result_ = std::move(outcome);
            remaining_ = 0;
        }
    }

    STABLE_LIST_DETAIL_OUTLINE void stop_at_end() {
        stop({LoadError::truncated, "a read went past the end of the data"});
    }

    bool has(std::size_t size) {
        if (STABLE_LIST_DETAIL_RARELY(size > remaining_)) {
            stop_at_end();
            return false;
        }
        return true;
    }

    const std::byte* advance(std::size_t size) noexcept {
        remaining_ -= size;
        return std::exchange(next_, next_ + size);
    }

    std::uint64_t read_byte() { return has(1) ? std::to_integer<std::uint64_t>(*advance(1)) : 0; }

    detail::WideInteger read_integer() {
        std::uint64_t byte = read_byte();
        detail::WideInteger integer{byte >> 1U & 0x3FU, (byte & 1U) != 0};
        for (unsigned shift = 6; byte >= 0x80U; shift += 7) {
            byte = read_byte();
            if (shift == 62 && byte > 3) {
                fail("an integer has more than 64 bits");
                break;
            }
            integer.magnitude |= (byte & 0x7FU) << shift;
        }
        return result_ ? integer : detail::WideInteger{};
    }

    const std::byte* next_;
    std::size_t remaining_;
    LoadLimits limits_; // what is left of them
    std::uint32_t version_ = 0;
    LoadResult result_;
};

} // namespace stable_list

#endif // STABLE_LIST_SAVING_READER_HPP

// ======== stable_list/saving/writer.hpp ========

#ifndef STABLE_LIST_SAVING_WRITER_HPP
#define STABLE_LIST_SAVING_WRITER_HPP

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

namespace stable_list {
namespace detail {
struct Envelope;
}

/// Appends values to a buffer, in a form that `Reader` reads on any platform.
/// To reuse the buffer's memory for another save, `clear()` it.
class Writer {
public:
    explicit Writer(std::vector<std::byte>& buffer) noexcept : buffer_(&buffer) {}

    /// Writes an integer, `float`, `double`, `bool`, enum, string or handle.
    template <class Value>
    void write(const Value& value) {
        if constexpr (std::is_enum_v<Value>) {
            write(static_cast<std::underlying_type_t<Value>>(value));
        } else if constexpr (detail::is_integer<Value>) {
            write_integer(detail::WideInteger::of(value));
        } else if constexpr (detail::is_real<Value>) {
            write_numbers(&value, 1);
        } else if constexpr (detail::is_handle<Value>) {
            write(value.index());
            write(value.generation());
        } else if constexpr (std::is_convertible_v<const Value&, std::string_view>) {
            const std::string_view text = value;
            write(text.size());
            write_bytes(text.data(), text.size());
        } else {
            static_assert(detail::is_carried<Value>,
                          "stable_list: only integers, float, double, bool, enums, strings and "
                          "handles can be written; write other types field by field in a codec");
        }
    }

    /// Calls `write` on each, in this order.
    template <class... Values>
    void write_each(const Values&... values) {
        (write(values), ...);
    }

    /// Writes the bytes as they are, without their count. They must lie outside the buffer.
    void write_bytes(const void* data, std::size_t size) {
        const auto* const bytes = static_cast<const std::byte*>(data);
        buffer_->insert(buffer_->end(), bytes, bytes + size);
    }

private:
    friend struct detail::Envelope;

    /// The sign and 6 bits, then 7 bits a byte. A set top bit means that another byte follows.
    void write_integer(detail::WideInteger integer) {
        std::uint64_t group = (integer.magnitude & 0x3FU) << 1U | (integer.negative ? 1U : 0U);
        for (std::uint64_t rest = integer.magnitude >> 6U; rest != 0; rest >>= 7U) {
            buffer_->push_back(static_cast<std::byte>(group | 0x80U));
            group = rest & 0x7FU;
        }
        buffer_->push_back(static_cast<std::byte>(group));
    }

    /// At their full width, little-endian.
    template <class Number>
    void write_numbers(const Number* numbers, std::size_t count) {
        const std::size_t start = buffer_->size();
        buffer_->resize(start + count * sizeof(Number));
        detail::copy_little_endian<sizeof(Number)>(buffer_->data() + start, numbers, count);
    }

    std::vector<std::byte>* buffer_;
};

} // namespace stable_list

#endif // STABLE_LIST_SAVING_WRITER_HPP

// ======== stable_list/saving/codec.hpp ========

#ifndef STABLE_LIST_SAVING_CODEC_HPP
#define STABLE_LIST_SAVING_CODEC_HPP

#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

// A codec is an object with `void write(Writer&, const T&)` and `T read(Reader&)`.
// It may also have a `tag`, which a snapshot must match, and a `version`.

namespace stable_list {

/// Saves a trivially copyable type as its bytes, padding included. It is the fastest codec, but the
/// snapshot opens only where the type is laid out the same way.
struct RawCodec {
    template <class Value>
    void write(Writer& out, const Value& value) const {
        static_assert(std::is_trivially_copyable_v<Value>,
                      "stable_list: RawCodec needs a trivially copyable type");
        out.write_bytes(std::addressof(value), sizeof value);
    }

    template <class Value>
    [[nodiscard]] Value read(Reader& in) const {
        static_assert(std::is_trivially_copyable_v<Value>,
                      "stable_list: RawCodec needs a trivially copyable type");
        alignas(Value) unsigned char bytes[sizeof(Value)]; // as it may have no default constructor
        in.read_bytes(bytes, sizeof bytes);
        return std::move(*std::launder(static_cast<Value*>(static_cast<void*>(bytes))));
    }
};

namespace detail {

/// Stands in where the caller gives no codec.
struct NoCodec {
    template <class Value>
    void write(Writer& out, const Value& value) const {
        out.write(value);
    }
    template <class Value>
    [[nodiscard]] Value read(Reader& in) const {
        return in.read<Value>();
    }
};

template <class Codec>
inline constexpr bool is_no_codec = std::is_same_v<std::decay_t<Codec>, NoCodec>;
template <class Codec>
inline constexpr bool is_raw_codec = std::is_base_of_v<RawCodec, std::decay_t<Codec>>;

template <class Codec, class = void>
inline constexpr bool has_tag = false;
template <class Codec>
inline constexpr bool has_tag<Codec, std::void_t<decltype(std::declval<Codec&>().tag)>> = true;

template <class Codec, class = void>
inline constexpr bool has_version = false;
template <class Codec>
inline constexpr bool has_version<Codec, std::void_t<decltype(std::declval<Codec&>().version)>> =
    true;

template <class Codec>
std::string declared_tag([[maybe_unused]] const Codec& codec) {
    if constexpr (has_tag<Codec>) {
        return std::string(codec.tag);
    } else {
        return {};
    }
}

template <class Codec>
std::uint32_t version_of([[maybe_unused]] const Codec& codec) noexcept {
    if constexpr (has_version<Codec>) {
        return static_cast<std::uint32_t>(codec.version);
    } else {
        return 0;
    }
}

template <class Value>
constexpr const char* name_of_carried() noexcept {
    if constexpr (std::is_same_v<Value, bool>) {
        return "bool";
    } else if constexpr (std::is_same_v<Value, char>) {
        return "char";
    } else if constexpr (is_integer<Value> && std::is_signed_v<Value>) {
        // 32 and 64 bits share a name, because `long` and `size_t` are either, by platform.
        return sizeof(Value) == 1 ? "int8" : sizeof(Value) == 2 ? "int16" : "int";
    } else if constexpr (is_integer<Value>) {
        return sizeof(Value) == 1 ? "uint8" : sizeof(Value) == 2 ? "uint16" : "uint";
    } else if constexpr (is_real<Value>) {
        return std::is_same_v<Value, float> ? "float" : "double";
    } else {
        return std::is_enum_v<Value> ? "enum" : is_handle<Value> ? "handle" : "string";
    }
}

/// What a snapshot of these values is marked with.
template <class Value, class Codec>
std::string tag_of(const Codec& codec) {
    if constexpr (is_no_codec<Codec>) {
        return joined("<", name_of_carried<Value>(), ">");
    } else if constexpr (is_raw_codec<Codec>) {
        return joined(declared_tag(codec), "<raw ", sizeof(Value),
                      little_endian() ? " little-endian>" : " big-endian>");
    } else {
        return declared_tag(codec);
    }
}

template <class Value, class Codec>
Value read_value(Codec& codec, Reader& in) {
    if constexpr (is_no_codec<Codec> || is_raw_codec<Codec>) {
        return codec.template read<Value>(in);
    } else {
        return codec.read(in);
    }
}

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_SAVING_CODEC_HPP

// ======== stable_list/saving/envelope.hpp ========

#ifndef STABLE_LIST_SAVING_ENVELOPE_HPP
#define STABLE_LIST_SAVING_ENVELOPE_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace stable_list::detail {

enum class ContainerKind : std::uint8_t { list, handle_map };

/// What a snapshot says it holds.
struct Label {
    ContainerKind kind;
    std::size_t index_bytes;
    std::size_t generation_bytes;
    std::string tag;
    std::uint32_t codec_version;
};

template <class HandleType>
Label make_label(ContainerKind kind, std::string tag, std::uint32_t codec_version) {
    return {kind, sizeof(typename HandleType::index_type),
            sizeof(typename HandleType::generation_type), std::move(tag), codec_version};
}

/// Fails unless the handles' widths and the tag are those expected.
inline LoadResult compare_labels(const Label& found, const Label& expected) {
    if (found.index_bytes != expected.index_bytes ||
        found.generation_bytes != expected.generation_bytes) {
        return failure(LoadError::wrong_options, "it was saved with Index and Generation of ",
                       8 * found.index_bytes, " and ", 8 * found.generation_bytes,
                       " bits; the destination has ", 8 * expected.index_bytes, " and ",
                       8 * expected.generation_bytes);
    }
    if (found.tag != expected.tag) {
        return failure(LoadError::wrong_type, "it was saved with the tag ", in_quotes(found.tag),
                       "; the destination expects ", in_quotes(expected.tag));
    }
    return {};
}

/// The part of the format that every snapshot shares. docs/snapshots.md gives the bytes.
///
///     │ magic │ format version │ length │ label │ contents │ checksum │
struct Envelope {
    static constexpr char magic[4] = {'S', 'L', 'S', 'T'};
    static constexpr std::uint32_t format_version = 1;
    static constexpr std::size_t length_at = 8;
    static constexpr std::size_t header_size = 16;
    static constexpr std::size_t checksum_size = 8;

    /// Wraps what `write_contents()` writes. If that throws, the buffer is as it was.
    template <class WriteContents>
    static void write(Writer& out, const Label& label, WriteContents write_contents) {
        std::vector<std::byte>& buffer = *out.buffer_;
        const std::size_t start = buffer.size();
        Rollback cut_back([&] { buffer.resize(start); });
        std::uint64_t length = 0;
        out.write_numbers(magic, sizeof magic);
        out.write_numbers(&format_version, 1);
        out.write_numbers(&length, 1);
        out.write(label.kind);
        out.write(label.index_bytes);
        out.write(label.generation_bytes);
        out.write(label.tag);
        out.write(label.codec_version);
        write_contents();
        length = buffer.size() - start + checksum_size;
        copy_little_endian<sizeof length>(&buffer[start + length_at], &length, 1);
        const std::uint64_t sum = checksum(&buffer[start], buffer.size() - start);
        out.write_numbers(&sum, 1);
        cut_back.cancel();
    }

    /// If the next snapshot is intact and has this label, calls `read_contents(reader)` with a
    /// reader that ends where the contents do. `alone` refuses data after the snapshot.
    template <class ReadContents>
    static LoadResult read(Reader& in, const Label& label, bool alone, ReadContents read_contents) {
        in.stop(inspect_header(in, alone));
        if (in) {
            const auto length = WideInteger{length_of(in)}.as<std::size_t>();
            Reader contents(in.advance(length) + header_size, length - header_size - checksum_size,
                            in.limits_);
            --contents.limits_.max_depth;
            contents.stop(read_label(contents, label));
            in.stop(contents ? read_contents(contents) : contents.result());
            in.limits_.max_capacity = contents.limits_.max_capacity;
        }
        return in.result();
    }

    /// Returns the limits for a destination that takes `capacity`, and leaves the rest for others.
    static LoadLimits spend(Reader& in, std::size_t capacity) noexcept {
        const LoadLimits before = in.limits_;
        in.limits_.max_capacity -= capacity < before.max_capacity ? capacity : before.max_capacity;
        return before;
    }

    template <class Number>
    static void write_array(Writer& out, const std::vector<Number>& numbers) {
        out.write(numbers.size());
        out.write_numbers(numbers.data(), numbers.size());
    }

    template <class Number>
    static void read_array(Reader& in, std::vector<Number>& numbers) {
        numbers.resize(in.read_count(sizeof(Number)));
        copy_little_endian<sizeof(Number)>(
            numbers.data(), in.advance(numbers.size() * sizeof(Number)), numbers.size());
    }

private:
    static std::uint64_t length_of(const Reader& in) noexcept {
        return load_number<std::uint64_t>(in.next_ + length_at);
    }

    static LoadResult inspect_header(const Reader& in, bool alone) {
        const std::size_t size = in.remaining_;
        if (size >= sizeof magic && std::memcmp(in.next_, magic, sizeof magic) != 0) {
            return {LoadError::wrong_format, "this is not a snapshot: it does not begin with SLST"};
        }
        if (size < header_size) {
            return failure(LoadError::truncated, "the snapshot is cut short at ", size, " bytes");
        }
        const auto version = load_number<std::uint32_t>(in.next_ + sizeof magic);
        if (version > format_version) {
            return failure(LoadError::newer_format, "the snapshot has format version ", version,
                           ", which is newer than this release of StableList reads");
        }
        const std::uint64_t length = length_of(in);
        if (version == 0 || length < header_size + checksum_size) {
            return {LoadError::wrong_format, "the snapshot's header is damaged"};
        }
        if (length > size) {
            return failure(LoadError::truncated, "the snapshot is cut short at ", size, " of its ",
                           length, " bytes");
        }
        const auto summed = WideInteger{length - checksum_size}.as<std::size_t>();
        if (checksum(in.next_, summed) != load_number<std::uint64_t>(in.next_ + summed)) {
            return {LoadError::bad_checksum, "the snapshot is damaged: its checksum is wrong"};
        }
        if (alone && length < size) {
            return failure(LoadError::wrong_format, size - length,
                           " bytes follow the snapshot; use a Reader for a file that holds more");
        }
        if (in.limits_.max_depth == 0) {
            return {LoadError::over_limit, "snapshots nest deeper than LoadLimits::max_depth"};
        }
        return {};
    }

    static LoadResult read_label(Reader& in, const Label& expected) {
        const Label found{in.read<ContainerKind>(), in.read<std::uint8_t>(),
                          in.read<std::uint8_t>(), in.read<std::string>(),
                          in.read<std::uint32_t>()};
        in.version_ = found.codec_version;
        if (found.kind != expected.kind) {
            return failure(LoadError::wrong_type, "the snapshot is not of a ",
                           expected.kind == ContainerKind::list ? "StableList" : "HandleMap");
        }
        return compare_labels(found, expected);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_ENVELOPE_HPP

// ======== stable_list/saving/snapshot_contents.hpp ========

#ifndef STABLE_LIST_SAVING_SNAPSHOT_CONTENTS_HPP
#define STABLE_LIST_SAVING_SNAPSHOT_CONTENTS_HPP

#include <cstddef>
#include <utility>
#include <vector>

// What lies inside the envelope, for a list and for a map. Both need only their public calls.

namespace stable_list::detail {

/// Whether the load can go on, when `left` values are still to be read.
inline bool values_are_sound(const Reader& in, std::size_t left) noexcept {
    return in && (left != 0 || in.remaining() == 0);
}

/// Why it cannot, after `done` values were read.
inline LoadResult values_failure(const Reader& in, std::size_t done) {
    if (in) {
        return failure(LoadError::bad_value, "the codec left ", in.remaining(),
                       " bytes unread; it must read all that was written");
    }
    if (done == 0) {
        return in.result();
    }
    // A nested list's `too_small` must not pass for the outer one's.
    const bool over_limit = in.result().error() == LoadError::over_limit;
    return failure(over_limit ? LoadError::over_limit : LoadError::bad_value, "element ", done - 1,
                   ": ", in.result().message());
}

template <class T, class Options, class Allocator, class Codec>
Label label_of(const StableList<T, Options, Allocator>& /*list*/, const Codec& codec) {
    return make_label<Handle<T, Options>>(ContainerKind::list, tag_of<T>(codec), version_of(codec));
}

template <class T, class Options, class Allocator, class Codec>
void write_contents(const StableList<T, Options, Allocator>& list, Writer& out, Codec& codec) {
    const Layout<Handle<T, Options>> layout = stable_list::export_layout(list);
    out.write(layout.capacity);
    out.write(layout.wrap_generations);
    Envelope::write_array(out, layout.generations);
    for (const auto* group : {&layout.order, &layout.detached, &layout.free_stack}) {
        Envelope::write_array(out, *group);
    }
    const auto write_value = [&](Handle<T, Options> handle) {
        codec.write(out, list[handle]);
        return true;
    };
    for_each_live(layout, write_value, Access::elements(list));
}

template <class T, class Options, class Allocator, class Codec>
LoadResult read_contents(StableList<T, Options, Allocator>& list, Reader& in, Codec& codec) {
    Layout<Handle<T, Options>> layout;
    layout.capacity = in.read<std::size_t>();
    layout.wrap_generations = in.read<bool>();
    Envelope::read_array(in, layout.generations);
    for (auto* group : {&layout.order, &layout.detached, &layout.free_stack}) {
        Envelope::read_array(in, *group);
    }
    const std::size_t count = layout.order.size() + layout.detached.size();
    if (!values_are_sound(in, count)) {
        return values_failure(in, 0);
    }
    std::size_t done = 0;
    bool sound = true;
    const auto make_value = [&](Handle<T, Options> /*handle*/, LoadResult& result) -> T {
        // Judged on the way out, so that an immovable value is returned where it is made.
        const Rollback judge([&] {
            sound = values_are_sound(in, count - ++done);
            if (!sound) {
                result = {LoadError::bad_value, {}};
            }
        });
        return read_value<T>(codec, in);
    };
    const bool takes_saved_capacity = list.capacity() == 0 && list.full();
    LoadResult result = stable_list::restore(
        list, layout, make_value, Envelope::spend(in, takes_saved_capacity ? layout.capacity : 0));
    return sound ? result : values_failure(in, done);
}

template <class HandleType, class V, class Allocator, class Codec>
Label label_of(const HandleMap<HandleType, V, Allocator>& /*map*/, const Codec& codec) {
    return make_label<HandleType>(ContainerKind::handle_map, tag_of<V>(codec), version_of(codec));
}

template <class HandleType, class V, class Allocator, class Codec>
void write_contents(const HandleMap<HandleType, V, Allocator>& map, Writer& out, Codec& codec) {
    std::vector<typename HandleType::generation_type> generations; // by slot; 0 for no entry
    for (const auto item : map) {
        generations.resize(item.handle.index());
        generations.push_back(item.handle.generation());
    }
    out.write(map.capacity());
    Envelope::write_array(out, generations);
    for (const auto item : map) {
        codec.write(out, item.value);
    }
}

template <class HandleType, class V, class Allocator, class Codec>
LoadResult read_contents(HandleMap<HandleType, V, Allocator>& map, Reader& in, Codec& codec) {
    const auto saved_capacity = in.read<std::size_t>();
    std::vector<typename HandleType::generation_type> generations;
    Envelope::read_array(in, generations);
    std::size_t capacity = map.capacity();
    const Demand demand{generations.size(), saved_capacity, map.max_size(), false};
    LoadResult result =
        demand.settle(capacity, Envelope::spend(in, capacity == 0 ? saved_capacity : 0));
    if (!in || !result) {
        return in ? result : in.result();
    }
    HandleMap<HandleType, V, Allocator> staged(capacity, map.get_allocator());
    for (typename HandleType::index_type slot = 0; in && slot < generations.size(); ++slot) {
        if (generations[slot] != 0) {
            staged.insert_or_assign(HandleType::from_parts(slot, generations[slot]),
                                    read_value<V>(codec, in));
        }
    }
    if (!values_are_sound(in, 0)) {
        return values_failure(in, staged.size());
    }
    map = std::move(staged);
    return {};
}

template <class Container, class Codec>
LoadResult load(Container& destination, Reader& in, Codec& codec, bool alone) {
    return Envelope::read(in, detail::label_of(destination, codec), alone, [&](Reader& contents) {
        return detail::read_contents(destination, contents, codec);
    });
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_SNAPSHOT_CONTENTS_HPP

// ======== stable_list/saving/snapshot.hpp ========

#ifndef STABLE_LIST_SAVING_SNAPSHOT_HPP
#define STABLE_LIST_SAVING_SNAPSHOT_HPP

#include <cstddef>
#include <type_traits>
#include <vector>

// Each call takes a `StableList` or a `HandleMap`. A loaded list is `identical` to the saved one.

namespace stable_list {

/// Appends a snapshot. If the codec throws, the buffer is as it was.
template <class Container, class Codec = detail::NoCodec>
void save_snapshot(const Container& source, Writer& out, Codec&& codec = {}) {
    detail::Envelope::write(out, detail::label_of(source, codec),
                            [&] { detail::write_contents(source, out, codec); });
}

template <class Container, class Codec = detail::NoCodec,
          std::enable_if_t<!std::is_same_v<std::decay_t<Codec>, Writer>, int> = 0>
[[nodiscard]] std::vector<std::byte> save_snapshot(const Container& source, Codec&& codec = {}) {
    std::vector<std::byte> bytes;
    Writer out(bytes);
    stable_list::save_snapshot(source, out, codec);
    return bytes;
}

/// Loads the reader's next snapshot, or fails the reader too and changes nothing.
template <class Container, class Codec = detail::NoCodec>
LoadResult load_snapshot(Container& destination, Reader& in, Codec&& codec = {}) {
    return detail::load(destination, in, codec, false);
}

/// Loads data that is one snapshot and no more, or fails and changes nothing.
template <class Container, class Codec = detail::NoCodec>
LoadResult load_snapshot(Container& destination, const void* data, std::size_t size,
                         Codec&& codec = {}) {
    Reader in(data, size);
    return detail::load(destination, in, codec, true);
}

} // namespace stable_list

#endif // STABLE_LIST_SAVING_SNAPSHOT_HPP

#endif // STABLE_LIST_HPP
