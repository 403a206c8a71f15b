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

// ======== stable_list/detail/slots/link.hpp ========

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

/// Stands for the gap after the back, where most elements are added.
struct AtBack {};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_LINK_HPP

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

/// The stable sort that needs no array: it merges the ascending runs between `ends`, of which there
/// must be one. It rewires `next` only, so after a throw `prev` still has the old order.
/// Returns whether the order changed.
template <class Order, class Index, class Before>
bool sort_chain(Order& chain, Gap<Index> ends, const Before& before) {
    constexpr Index none = no_slot<Index>;
    Rollback keep_old_order([&] { chain.mend_next_links(ends); });

    Index merged[8 * sizeof(Index)]; // entry i is 2^i runs merged, or none: a binary counter
    for (Index& entry : merged) {
        entry = none;
    }
    std::size_t runs = 0;
    for (Index rest = chain.gap_after(ends.prev).next; rest != ends.next; ++runs) {
        Index run = rest;
        Index last = none;
        do {
            last = rest;
            rest = chain.next(rest);
        } while (rest != ends.next && !before(rest, last));
        chain.next_link(last) = none;

        std::size_t level = 0;
        for (; merged[level] != none; merged[level++] = none) {
            run = detail::merge_runs(chain, merged[level], run, before);
        }
        merged[level] = run;
    }
    Index sorted = none;
    for (const Index entry : merged) {
        sorted = detail::merge_runs(chain, entry, sorted, before);
    }
    keep_old_order.cancel();
    chain.mend_prev_links(sorted, ends);
    return runs > 1;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_CHAIN_SORT_HPP

// ======== stable_list/detail/sort/sort_space.hpp ========

#ifndef STABLE_LIST_DETAIL_SORT_SORT_SPACE_HPP
#define STABLE_LIST_DETAIL_SORT_SORT_SPACE_HPP

#include <cstddef>

namespace stable_list::detail {

/// Positions [first, last).
struct Span {
    std::size_t first;
    std::size_t last;

    void include(std::size_t position) noexcept {
        first = position < first ? position : first;
        last = position < last ? last : position + 1;
    }
};

/// A stretch of the order cache, on loan to a sort. Positions count from its start.
template <class Index>
struct SortSpace {
    Index* order;
    std::size_t count;
    std::size_t offset; // of `order` in the cache
    Index* cache_positions;
    Index* spare;
    std::size_t spare_count;

    /// Where a slot stood at the start, or when it was last recorded.
    [[nodiscard]] std::size_t position(Index slot) const noexcept {
        return cache_positions[slot] - offset;
    }
    void record_positions(Span span) const noexcept {
        for (std::size_t at = span.first; at < span.last; ++at) {
            cache_positions[order[at]] = static_cast<Index>(offset + at);
        }
    }

    /// Room for `count` indices. For a long stretch, using it spoils every slot's position.
    [[nodiscard]] Index* scratch() const noexcept { return is_long() ? cache_positions : spare; }
    [[nodiscard]] bool is_long() const noexcept { return count > spare_count; }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_SORT_SPACE_HPP

// ======== stable_list/detail/support/compiler.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_COMPILER_HPP
#define STABLE_LIST_DETAIL_SUPPORT_COMPILER_HPP

// INLINE keeps a walk shallow even in debug builds. It is for `detail` alone: on a public member it
// would break calls through a pointer, and from a function built for another CPU.
// OUTLINE keeps rare work out of hot loops. READS_ONLY does too, and promises to write nothing, so
// that the loop can keep what it has loaded in registers.
#if defined(__GNUC__) || defined(__clang__)
#define STABLE_LIST_DETAIL_INLINE __attribute__((always_inline)) inline
#define STABLE_LIST_DETAIL_OUTLINE __attribute__((noinline))
#define STABLE_LIST_DETAIL_READS_ONLY __attribute__((noinline, pure))
#define STABLE_LIST_DETAIL_RARELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
#define STABLE_LIST_DETAIL_PREFETCH(address) __builtin_prefetch(address)
#define STABLE_LIST_DETAIL_ASSUME(condition) ((condition) ? void() : __builtin_unreachable())
#elif defined(_MSC_VER)
#define STABLE_LIST_DETAIL_INLINE __forceinline
#define STABLE_LIST_DETAIL_OUTLINE __declspec(noinline)
#define STABLE_LIST_DETAIL_READS_ONLY __declspec(noinline)
#define STABLE_LIST_DETAIL_RARELY(condition) (condition)
#define STABLE_LIST_DETAIL_PREFETCH(address) static_cast<void>(address)
#define STABLE_LIST_DETAIL_ASSUME(condition) static_cast<void>(0)
#else
#define STABLE_LIST_DETAIL_INLINE inline
#define STABLE_LIST_DETAIL_OUTLINE
#define STABLE_LIST_DETAIL_READS_ONLY
#define STABLE_LIST_DETAIL_RARELY(condition) (condition)
#define STABLE_LIST_DETAIL_PREFETCH(address) static_cast<void>(address)
#define STABLE_LIST_DETAIL_ASSUME(condition) static_cast<void>(0)
#endif

// HOT marks what a walk runs for each element. g++ can optimise that alone in a debug build, where
// inlined code would still copy every argument to the stack. The user's code stays unoptimised.
// HOT_LOOP is the same for a loop in `detail`, which an optimised build must inline.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__OPTIMIZE__)
#define STABLE_LIST_DETAIL_HOT __attribute__((optimize("O1"))) inline
#define STABLE_LIST_DETAIL_HOT_LOOP STABLE_LIST_DETAIL_HOT
#else
#define STABLE_LIST_DETAIL_HOT inline
#define STABLE_LIST_DETAIL_HOT_LOOP STABLE_LIST_DETAIL_INLINE
#endif

#endif // STABLE_LIST_DETAIL_SUPPORT_COMPILER_HPP

// ======== stable_list/detail/slots/chain.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_CHAIN_HPP
#define STABLE_LIST_DETAIL_SLOTS_CHAIN_HPP

#include <cstddef>
#include <utility>

namespace stable_list::detail {

/// The draw order: a doubly linked list over slot indices. It knows nothing of values, nor of the
/// slots that are not in it.
///
///     none <- 4 <-> 0 <-> 7 -> none
///           front       back
///
/// Invariant: next(prev(i)) == i for every linked i but the front.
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

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE std::size_t size() const noexcept { return size_; }
    [[nodiscard]] Index front() const noexcept { return front_; }
    [[nodiscard]] Index back() const noexcept { return back_; }

    /// `slot` must be linked.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Index next(Index slot) const noexcept {
        return links_[slot].next;
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Index prev(Index slot) const noexcept {
        return static_cast<Index>(links_[slot].prev);
    }

    /// The neighbour of a linked slot. After `none` comes the first in that direction.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Index after(Index slot, Direction way) const noexcept {
        if (way == Direction::forward) {
            return slot == none ? front_ : next(slot);
        }
        return slot == none ? back_ : prev(slot);
    }

    /// The gaps beside a linked slot. Before `none` is the back; after it, the front.
    [[nodiscard]] Gap<Index> gap_before(Index slot) const noexcept {
        return {after(slot, Direction::backward), slot};
    }
    [[nodiscard]] Gap<Index> gap_after(Index slot) const noexcept {
        return {slot, after(slot, Direction::forward)};
    }

    /// Links an unlinked slot into a gap. O(1).
    STABLE_LIST_DETAIL_INLINE void link(Index slot, Gap<Index> gap) noexcept {
        links_[slot] = {gap.next, gap.prev};
        set_next(gap.prev, slot);
        set_prev(gap.next, slot);
        ++size_;
    }

    /// Unlinks a linked slot. Its record stays as it was, for the caller to write. O(1).
    STABLE_LIST_DETAIL_INLINE void unlink(Index slot) noexcept {
        const Gap<Index> gap{prev(slot), next(slot)};
        set_next(gap.prev, gap.next);
        set_prev(gap.next, gap.prev);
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

    /// For a sort that rewires `next` alone between two slots, and then calls one of the two below.
    Index& next_link(Index slot) noexcept { return links_[slot].next; }

    /// Adopts the order that the `next` links give, from `first` to `none`, between `ends`.
    void mend_prev_links(Index first, Gap<Index> ends) noexcept {
        Index before = ends.prev;
        set_next(before, first);
        for (Index slot = first; slot != none; slot = next(slot)) {
            links_[slot].prev = std::exchange(before, slot);
        }
        set_next(before, ends.next);
        set_prev(ends.next, before);
    }

    /// Goes back to the order that the `prev` links give between `ends`.
    void mend_next_links(Gap<Index> ends) noexcept {
        Index following = ends.next;
        for (Index slot = after(following, Direction::backward); slot != ends.prev;
             slot = prev(slot)) {
            links_[slot].next = std::exchange(following, slot);
        }
    }

    /// Whether `size()` slots that `may_be_linked` lead from front to back and agree both ways.
    template <class MayBeLinked>
    [[nodiscard]] bool valid(MayBeLinked may_be_linked) const noexcept {
        Index before = none;
        Index slot = front_;
        for (std::size_t seen = 0; seen < size_; ++seen, before = slot, slot = next(slot)) {
            if (!may_be_linked(slot) || prev(slot) != before) {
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

    Record* links_ = nullptr;
    std::size_t size_ = 0;
    Index front_ = none;
    Index back_ = none;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CHAIN_HPP

// ======== stable_list/detail/slots/cursor.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_CURSOR_HPP
#define STABLE_LIST_DETAIL_SLOTS_CURSOR_HPP

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// A slot, and where the order cache has it.
template <class Index>
struct Place {
    Index slot;
    const Index* entry;
};

/// A place in a walk. `entry` means something only while `epoch` is the cache's.
template <class Index>
struct Cursor {
    Index slot = no_slot<Index>;
    const Index* entry = nullptr;
    std::uint64_t epoch = 0;
};

/// Walks prefetch from this length on. Below it, the values fit in a core's own caches.
inline constexpr std::size_t look_from_length = 32768;
inline constexpr std::size_t look_distance = 96;

/// For a walk that has nothing to load ahead.
struct Cold {
    void prefetch(std::size_t /*slot*/) const noexcept {}
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CURSOR_HPP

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
    detail::abort_with(message);
#endif
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP

// ======== stable_list/detail/support/errors.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_ERRORS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_ERRORS_HPP

#include <cstddef>
#include <stdexcept>

// What a list throws. Each message names the call, the cause and the cure.

namespace stable_list::detail {

[[noreturn]] inline void fail_stale(const char* call) {
    detail::fail<std::out_of_range>(call, "the handle is stale (null, erased or, as an anchor, "
                                          "detached); test it with contains() or attached() first");
}

[[noreturn]] inline void fail_too_large(const char* call) {
    detail::fail<std::length_error>(call, "the capacity asked for is above max_size(); ask for "
                                          "less, or use a wider Index or a larger Inline<N>");
}

[[noreturn]] inline void fail_full(const char* call, std::size_t capacity, std::size_t retired) {
    detail::fail<std::length_error>(
        call, capacity == 0 ? "the list has capacity 0; give it a capacity, in the constructor or "
                              "by reserve(), or use Paged storage"
              : retired != 0
                  ? "the list is full, as some slots have used up their generations; use a wider "
                    "Generation, or set wrap_generations"
                  : "the list is full; erase something, give it a larger capacity, or test full() "
                    "first");
}

[[noreturn]] inline void fail_immovable() {
    detail::fail<std::length_error>("reserve or move",
                                    "the elements cannot be moved to new memory; reserve before "
                                    "adding any, or use Paged storage and equal allocators");
}

[[noreturn]] inline void fail_reserve_in_transit() {
    detail::fail<std::length_error>(
        "reserve", "an element's constructor or destructor is running, so it cannot be moved to "
                   "new memory; reserve beforehand, or use Paged storage");
}

[[noreturn]] inline void fail_too_deep() {
    detail::fail<std::length_error>("for_each", "more walks are nested than Index can count, or "
                                                "over 65,535; use const walks or a wider Index");
}

[[noreturn]] inline void fail_other_list() {
    detail::fail<std::invalid_argument>(
        "splice", "elements cannot change lists and keep their address; use take() and insert()");
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_ERRORS_HPP

// ======== stable_list/detail/support/memory.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_MEMORY_HPP
#define STABLE_LIST_DETAIL_SUPPORT_MEMORY_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>

// Arrays of plain records in raw memory.

namespace stable_list::detail {

constexpr std::size_t round_up(std::size_t number, std::size_t multiple) noexcept {
    return (number + multiple - 1) / multiple * multiple;
}

inline std::uintptr_t address_of(const void* pointer) noexcept {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

template <class Record>
STABLE_LIST_DETAIL_INLINE Record* array_at(void* bytes) noexcept {
    return static_cast<Record*>(bytes);
}

/// `memcpy` by element count. The pointers may be null when the count is 0.
template <class Record>
void copy_records(Record* to, const Record* from, std::size_t count) noexcept {
    if (count != 0) {
        std::memcpy(static_cast<void*>(to), static_cast<const void*>(from), count * sizeof(Record));
    }
}

/// Exchanges the `a_count` written records of one array for the `b_count` of another.
template <class Record>
void swap_records(Record* a, std::size_t a_count, Record* b, std::size_t b_count) noexcept {
    const std::size_t common = a_count < b_count ? a_count : b_count;
    for (std::size_t i = 0; i < common; ++i) {
        const Record held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
    detail::copy_records(b + common, a + common, a_count - common);
    detail::copy_records(a + common, b + common, b_count - common);
}

/// The index of the element that `pointer` lies in. It is huge if that is before the array.
template <class T>
std::size_t offset_in_array(const T* array, const void* pointer) noexcept {
    return (detail::address_of(pointer) - detail::address_of(array)) / sizeof(T);
}

/// By integer arithmetic, because `index` may lie outside the array.
template <class T>
STABLE_LIST_DETAIL_INLINE void prefetch_in_array(const T* array, std::size_t index) noexcept {
    STABLE_LIST_DETAIL_PREFETCH(
        reinterpret_cast<const void*>(detail::address_of(array) + index * sizeof(T)));
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_MEMORY_HPP

// ======== stable_list/detail/slots/editing_walks.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_EDITING_WALKS_HPP
#define STABLE_LIST_DETAIL_SLOTS_EDITING_WALKS_HPP

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

using Stamp = std::uint16_t;

/// The walks in progress whose callbacks may edit the list. While there is one, it is told of every
/// link and unlink, and that costs O(walks in progress).
///
///     chain    A <-> B <-> x <-> C <-> y      a walk that began at 7 is visiting B,
///     stamp    0     6     7     2     7      and has added x and y
///
/// Invariant: a walk has yet to visit exactly the slots after its `current` whose stamp is below
/// its `began`. A link stamps the slot with the clock, and a later walk begins at a later time.
template <class Index>
class EditingWalks {
    static constexpr Index none = no_slot<Index>;
    static constexpr Stamp last_time = 0xFFFF;
    static constexpr std::size_t deepest = none < last_time ? none : last_time;

public:
    /// A slot that is kept linked: when it leaves the chain, its neighbour takes its place.
    /// It lives on the call stack, so nesting needs no allocation.
    class Mark {
    public:
        Mark(EditingWalks& walks, Index slot, Direction retreat) noexcept
            : current(slot), walks_(&walks), outer_(walks.innermost_), depth_(walks.depth()),
              retreat_(retreat) {
            walks.enter(this);
        }
        Mark(const Mark&) = delete;
        Mark& operator=(const Mark&) = delete;
        ~Mark() {
            if (walks_ != nullptr) {
                walks_->innermost_ = outer_;
            }
        }

        /// False once the list has been destroyed.
        [[nodiscard]] bool list_exists() const noexcept { return walks_ != nullptr; }

        Index current;
        bool edited = false;  // the one thing that a walk tests after each call
        bool stamped = false; // whether there is any slot to skip
        bool ended = false;

    private:
        friend EditingWalks;

        EditingWalks* walks_;
        Mark* outer_;
        Stamp depth_; // of the innermost walk
        Stamp began_ = 0;
        Direction retreat_;
    };

    /// Throws `length_error` if no more walks can be nested.
    void expect_room() const {
        if (STABLE_LIST_DETAIL_RARELY(depth() == deepest)) {
            detail::fail_too_deep();
        }
    }

    /// Makes the newest mark a walk, in a list of `used` slots.
    void begin(Mark& walk, std::size_t used) noexcept {
        if (time_is_taken_) {
            if (STABLE_LIST_DETAIL_RARELY(clock_ == last_time)) {
                turn_clock_back(used);
            }
            ++clock_;
            time_is_taken_ = false;
        }
        walk.began_ = clock_;
        ++walk.depth_;
    }

    /// Whether `slot` was added or moved since the walk began.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool skips(const Mark& walk,
                                                       Index slot) const noexcept {
        return stamps_[slot] >= walk.began_;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool has_marks() const noexcept {
        return innermost_ != nullptr;
    }
    [[nodiscard]] Stamp depth() const noexcept {
        return has_marks() ? innermost_->depth_ : Stamp{0};
    }

    /// Moves to new memory, with the stamps of `used` slots.
    void bind(Stamp* stamps, std::size_t used) noexcept {
        detail::copy_records(stamps, stamps_, used);
        stamps_ = stamps;
    }

    /// For the first use of the slots from `first` to `last`.
    STABLE_LIST_DETAIL_INLINE void open(std::size_t first, std::size_t last) noexcept {
        for (; first < last; ++first) {
            stamps_[first] = 0;
        }
    }

    STABLE_LIST_DETAIL_INLINE void on_link(Index slot) noexcept {
        for (Mark* mark = innermost_; mark != nullptr; mark = mark->outer_) {
            stamps_[slot] = clock_;
            time_is_taken_ = true;
            mark->edited = mark->stamped = true;
        }
    }

    /// For a slot that has just left `chain`, and still has its links.
    template <class Order>
    STABLE_LIST_DETAIL_INLINE void on_unlink(Index slot, const Order& chain) noexcept {
        for (Mark* mark = innermost_; mark != nullptr; mark = mark->outer_) {
            mark->edited = true;
            if (mark->current == slot) {
                mark->current = chain.after(slot, mark->retreat_);
            }
        }
    }

    /// For when the cache's entries have moved.
    void alert_all() noexcept {
        for (Mark* mark = innermost_; mark != nullptr; mark = mark->outer_) {
            mark->edited = true;
        }
    }

    void end_all() noexcept {
        for (Mark* mark = innermost_; mark != nullptr; mark = mark->outer_) {
            mark->current = none;
            mark->edited = mark->ended = true;
        }
    }

    /// Ends the walks of a list that is being destroyed, so that they touch it no more.
    void disown_all() noexcept {
        end_all();
        for (; innermost_ != nullptr; innermost_ = innermost_->outer_) {
            innermost_->walks_ = nullptr;
        }
    }

private:
    // Out of line, or g++'s -Wdangling-pointer overlooks that the mark's destructor undoes this.
    STABLE_LIST_DETAIL_OUTLINE void enter(Mark* mark) noexcept { innermost_ = mark; }

    /// Renumbers the walks by depth, and each stamp by the innermost walk that skips it. O(used).
    STABLE_LIST_DETAIL_OUTLINE void turn_clock_back(std::size_t used) noexcept {
        for (std::size_t slot = 0; slot < used; ++slot) {
            const Mark* mark = innermost_;
            while (mark != nullptr && (mark->began_ == 0 || mark->began_ > stamps_[slot])) {
                mark = mark->outer_;
            }
            stamps_[slot] = mark != nullptr ? mark->depth_ : Stamp{0};
        }
        for (Mark* mark = innermost_; mark != nullptr; mark = mark->outer_) {
            mark->began_ = mark->began_ != 0 ? mark->depth_ : Stamp{0};
        }
        clock_ = depth();
    }

    Mark* innermost_ = nullptr;
    Stamp* stamps_ = nullptr;
    Stamp clock_ = 0;
    bool time_is_taken_ = true; // some slot may have the clock's time as its stamp
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_EDITING_WALKS_HPP

// ======== stable_list/detail/slots/generation_rules.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_GENERATION_RULES_HPP
#define STABLE_LIST_DETAIL_SLOTS_GENERATION_RULES_HPP

namespace stable_list::detail {

/// How a slot counts the elements that it has held. 0 is never issued.
template <class Generation, bool Wrap>
struct GenerationRules {
    static constexpr Generation highest = static_cast<Generation>(-1);

    /// Whether a slot that issued `last` can issue no more.
    static constexpr bool exhausted(Generation last) noexcept { return !Wrap && last == highest; }

    /// What a slot issues after `last`, which is 0 if it is unused and must not be exhausted.
    static constexpr Generation after(Generation last) noexcept {
        return static_cast<Generation>(Wrap && last == highest ? 1U : last + 1U);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_GENERATION_RULES_HPP

// ======== stable_list/detail/slots/cache_contents.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_CACHE_CONTENTS_HPP
#define STABLE_LIST_DETAIL_SLOTS_CACHE_CONTENTS_HPP

#include <cstddef>

namespace stable_list::detail {

/// The order cache's arrays, for reading. `OrderCache` has the picture and the invariant.
template <class Index>
struct CacheContents {
    static constexpr Index none = no_slot<Index>;
    static constexpr Index detour = none;
    static constexpr Index tombstone = none - 1;

    const Index* entries = nullptr; // null if there is no cache to read
    const Index* positions = nullptr;
    std::size_t length = 0;
    bool has_detours = false;

    [[nodiscard]] bool cached(Index slot) const noexcept { return positions[slot] != none; }

    /// Whether every step that the array offers is the chain's.
    template <class Order>
    [[nodiscard]] bool agrees_with(const Order& chain) const noexcept {
        std::size_t position = 0; // of the first entry that no slot has accounted for
        bool owes_detour = false;
        const auto accounts_up_to = [&](std::size_t end) {
            for (; position < end && entries[position] >= tombstone; ++position) {
                owes_detour = owes_detour && entries[position] != detour;
            }
            return position == end;
        };
        bool agrees = entries[length] == detour;
        for (Index slot = chain.front(); agrees && slot != none; slot = chain.next(slot)) {
            if (cached(slot)) {
                const bool is_first = position == 0; // the guard is its detour
                agrees = positions[slot] < length && accounts_up_to(positions[slot]) &&
                         entries[position++] == slot && (is_first || !owes_detour);
            }
            owes_detour = !cached(slot);
            agrees = agrees && (has_detours || !owes_detour);
        }
        return agrees && accounts_up_to(length);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CACHE_CONTENTS_HPP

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
    static constexpr std::size_t indices_for(std::size_t /*capacity*/) noexcept { return 0; }
    void bind(Index* /*indices*/, std::size_t /*capacity*/) noexcept {}
    void reset() noexcept {}
    void assign(const Index* /*order*/, std::size_t /*count*/) noexcept {}
    void copy_from(const NoOrderCache& /*other*/, const Order& /*chain*/,
                   std::size_t /*used*/) noexcept {}
    void abandon() noexcept {}
    static constexpr bool patched() noexcept { return false; }
    void on_link(Index /*slot*/, Gap<Index> /*gap*/) noexcept {}
    void on_unlink(Index /*slot*/) noexcept {}
    void refresh(const Order& /*chain*/) noexcept {}
    static constexpr const Index* exact_order() noexcept { return nullptr; }
    void evict(const Order& /*chain*/, Stretch<Index> /*stretch*/) noexcept {}
    static CacheContents<Index> contents(const Order& /*chain*/) noexcept { return {}; }
    void postpone_rebuild() noexcept {}
    void review() noexcept {}
    [[nodiscard]] bool valid(const Order& /*chain*/) const noexcept { return true; }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_NO_ORDER_CACHE_HPP

// ======== stable_list/detail/support/bits.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_BITS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_BITS_HPP

#include <cstddef>

namespace stable_list::detail {

/// What bitmaps are made of.
using Word = std::size_t;
inline constexpr std::size_t word_bits = 8 * sizeof(Word);

constexpr std::size_t words_for_bits(std::size_t bits) noexcept {
    return (bits + word_bits - 1) / word_bits;
}

STABLE_LIST_DETAIL_INLINE Word bit_in_word(std::size_t index) noexcept {
    return Word{1} << index % word_bits;
}

/// By sums of ever wider fields, as the processor's own instruction needs a compiler flag.
STABLE_LIST_DETAIL_INLINE std::size_t count_ones(Word word) noexcept {
    constexpr Word all = ~Word{0};
    word -= word >> 1U & all / 3;
    word = (word & all / 5) + (word >> 2U & all / 5);
    word = (word + (word >> 4U)) & all / 17;
    return word * (all / 255) >> (word_bits - 8);
}

/// The index of the lowest set bit. There must be one.
STABLE_LIST_DETAIL_INLINE std::size_t lowest_one(Word word) noexcept {
#if defined(__GNUC__) || defined(__clang__)
    return static_cast<std::size_t>(__builtin_ctzll(word));
#else
    return detail::count_ones(~word & (word - 1));
#endif
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_BITS_HPP

// ======== stable_list/detail/slots/occupancy.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_OCCUPANCY_HPP
#define STABLE_LIST_DETAIL_SLOTS_OCCUPANCY_HPP

#include <cstddef>

namespace stable_list::detail {

/// One bit a used slot, set while it is live, so that a walk by slot passes the dead ones a word at
/// a time. The rest of the last used word is clear, and later words are unwritten.
class Occupancy {
public:
    void bind(Word* words) noexcept { words_ = words; }

    void copy_from(const Occupancy& other, std::size_t used) noexcept {
        detail::copy_records(words_, other.words_, detail::words_for_bits(used));
    }
    void exchange(std::size_t used, Occupancy& other, std::size_t other_used) noexcept {
        detail::swap_records(words_, detail::words_for_bits(used), other.words_,
                             detail::words_for_bits(other_used));
    }
    void clear(std::size_t used) noexcept {
        for (std::size_t i = 0; i < detail::words_for_bits(used); ++i) {
            words_[i] = 0;
        }
    }

    /// For the first use of a slot.
    STABLE_LIST_DETAIL_INLINE void open(std::size_t slot) noexcept {
        if (STABLE_LIST_DETAIL_RARELY(slot % word_bits == 0)) {
            words_[slot / word_bits] = 0;
        }
    }
    STABLE_LIST_DETAIL_INLINE void flip(std::size_t slot) noexcept {
        words_[slot / word_bits] ^= detail::bit_in_word(slot);
    }
    [[nodiscard]] bool test(std::size_t slot) const noexcept {
        return (word_of(slot) & detail::bit_in_word(slot)) != 0;
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Word word_of(std::size_t slot) const noexcept {
        return words_[slot / word_bits];
    }

private:
    Word* words_ = nullptr;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_OCCUPANCY_HPP

// ======== stable_list/detail/slots/cache_health.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_CACHE_HEALTH_HPP
#define STABLE_LIST_DETAIL_SLOTS_CACHE_HEALTH_HPP

#include <atomic>
#include <cstddef>

namespace stable_list::detail {

/// What may be done with the order cache's arrays.
///
///     state       walks        edits         ends by
///     ready       read them    patch them    wear: worn, then stale; a sort: lent
///     worn        rebuild      patch them    a walk's claim: rebuilding; wear: stale
///     stale       rebuild      leave them    a walk's claim: rebuilding
///     rebuilding  use chain    cannot occur  the claimant: ready
///     lent        use chain    not allowed   the sort: ready; if it throws, stale
///
/// Const walks may run at once, so only a call that is not const may end `ready`.
enum class CacheState : unsigned char { ready, worn, stale, rebuilding, lent };

/// The order cache's state, and the count of damage that drives it.
class CacheHealth {
public:
    /// Each hole costs every walk a mispredicted branch. From one in this many, rebuilding pays.
    static constexpr std::size_t worn_share = 28;

    CacheHealth() = default;
    CacheHealth(const CacheHealth& other) noexcept { *this = other; }
    CacheHealth& operator=(const CacheHealth& other) noexcept {
        damage_ = other.damage_;
        set(other.state());
        return *this;
    }
    ~CacheHealth() = default;

    /// The most entries that a list of `capacity` can have before the cache goes stale.
    static constexpr std::size_t room_for(std::size_t capacity) noexcept {
        return capacity + capacity / (stale_share - 2) + 2 * stale_grace;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE CacheState state() const noexcept {
        return state_.load(std::memory_order_relaxed);
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool ready() const noexcept {
        return state_.load(std::memory_order_acquire) == CacheState::ready;
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool patched() const noexcept {
        return state() <= CacheState::worn;
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool due() const noexcept {
        const CacheState now = state();
        return now == CacheState::worn || now == CacheState::stale;
    }
    /// The patches since the last rebuild. Each makes at most one hole.
    [[nodiscard]] std::size_t damage() const noexcept { return damage_; }

    STABLE_LIST_DETAIL_INLINE void set(CacheState next) noexcept {
        state_.store(next, std::memory_order_relaxed);
    }

    /// Counts a patch to an array of `length` entries.
    STABLE_LIST_DETAIL_INLINE void wear(std::size_t length) noexcept {
        ++damage_;
        judge(length);
    }
    STABLE_LIST_DETAIL_INLINE void judge(std::size_t length) noexcept {
        if (damage_ > length / worn_share + 1) {
            set(damage_ <= length / stale_share + stale_grace ? CacheState::worn
                                                              : CacheState::stale);
        }
    }

    /// Claims the rebuild of a cache that is `seen` to be due. Only one thread succeeds.
    [[nodiscard]] bool claim(CacheState seen) noexcept {
        return (seen == CacheState::worn || seen == CacheState::stale) &&
               state_.compare_exchange_strong(seen, CacheState::rebuilding,
                                              std::memory_order_acquire);
    }

    void publish(std::size_t damage) noexcept {
        damage_ = damage;
        state_.store(CacheState::ready, std::memory_order_release);
    }

private:
    // From one in this many, nobody seems to be walking, so patching stops.
    static constexpr std::size_t stale_share = 6;
    static constexpr std::size_t stale_grace = 4; // so that a tiny list is patched at all

    std::size_t damage_ = 0;
    std::atomic<CacheState> state_{CacheState::stale};
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_CACHE_HEALTH_HPP

// ======== stable_list/detail/slots/order_cache.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_ORDER_CACHE_HPP
#define STABLE_LIST_DETAIL_SLOTS_ORDER_CACHE_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace stable_list::detail {

/// The chain's order as an array, so that a walk need not wait for one link to find the next.
///
///     chain    4 <-> 0 <-> 9 <-> 7 <-> 2      5 was erased; 9 was inserted, and evicted 7
///     entries  ~ | 4  x  0  ~  2 | ~          x tombstone: skip it    ~ detour: ask the chain
///
/// Invariant, while edits patch it: the cached slots stand in chain order, each at its `position`,
/// and wherever the chain holds an uncached slot there is a detour between its cached neighbours.
///
/// Edits never rebuild it; `CacheHealth` says when a walk does. Whatever could mislead a cursor
/// changes the epoch.
template <class Index, class Generation>
class OrderCache {
    using Order = Chain<Index, Generation>;
    static constexpr Index none = no_slot<Index>;
    static constexpr Index detour = CacheContents<Index>::detour;
    static constexpr Index tombstone = CacheContents<Index>::tombstone;

public:
    /// Indices needed for the positions, the entries and a guard detour at each end.
    static constexpr std::size_t indices_for(std::size_t capacity) noexcept {
        return capacity + CacheHealth::room_for(capacity) + 2;
    }

    /// Points the cache at new memory. `reset`, `abandon` or `copy_from` must follow.
    void bind(Index* indices, std::size_t capacity) noexcept {
        positions_ = indices;
        entries_ = indices + capacity + 1;
        room_ = CacheHealth::room_for(capacity);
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
            detail::copy_records(entries_, order, count);
            record_positions(0, count);
            publish(count);
        }
    }

    /// Matches a copy of `chain`, which is `other`'s, over `used` slots.
    void copy_from(const OrderCache& other, const Order& chain, std::size_t used) noexcept {
        other.refresh_if_due(chain); // once for all copies, and so that nobody else begins to
        if (!other.health_.ready() || other.length_ > room_) {
            return abandon();
        }
        ++epoch_;
        detail::copy_records(positions_, other.positions_, used);
        detail::copy_records(entries_, other.entries_, other.length_);
        publish(other.length_, other.health_.damage(), other.has_detours_);
    }

    /// Leaves it to the next walk to rebuild from the chain.
    void abandon() noexcept {
        ++epoch_;
        health_.set(CacheState::stale);
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool patched() const noexcept {
        return health_.patched();
    }
    STABLE_LIST_DETAIL_INLINE void on_link(Index slot, Gap<Index> gap) noexcept {
        if (!patched()) {
            return;
        }
        if (gap.next == none && length_ < none && (gap.prev == none || cached(gap.prev))) {
            append(slot);
        } else {
            patch_in(slot, gap.prev, gap.next);
        }
    }
    STABLE_LIST_DETAIL_INLINE void on_unlink(Index slot) noexcept {
        if (patched() && cached(slot)) {
            entries_[positions_[slot]] = tombstone;
            wear();
        }
    }

    /// Rebuilds if that is due and no other thread has begun to. The edits since the last rebuild
    /// number at least a fixed share of the size, which keeps the cost amortised O(1).
    STABLE_LIST_DETAIL_INLINE void refresh_if_due(const Order& chain) const noexcept {
        if (STABLE_LIST_DETAIL_RARELY(health_.due())) {
            claim_and_rebuild(chain);
        }
    }

    /// Leaves no tombstone, detour or uncached slot.
    void refresh(const Order& chain) noexcept {
        if (health_.ready() && health_.damage() != 0) {
            ++epoch_;
            health_.set(CacheState::worn);
        }
        refresh_if_due(chain);
    }

    /// Keeps a worn array in use, for an editing walk that is halfway along it. `review` undoes it.
    void postpone_rebuild() noexcept {
        if (health_.state() == CacheState::worn) {
            health_.set(CacheState::ready);
        }
    }
    void review() noexcept {
        if (health_.ready()) {
            ++epoch_;
            health_.judge(length_);
        }
    }

    /// Whether lending a stretch, which may take a rebuild, is in proportion to its length.
    [[nodiscard]] bool is_worth_lending(const Order& chain, Stretch<Index> stretch) const noexcept {
        if (exact_order() != nullptr || (stretch.first == chain.front() && stretch.stop == none)) {
            return true;
        }
        for (std::size_t left = chain.size() / CacheHealth::worn_share; left != 0; --left) {
            if ((stretch.first = chain.next(stretch.first)) == stretch.stop) {
                return false;
            }
        }
        return true;
    }

    /// Lends a stretch that is not empty, fresh. `take_back` or `abandon` must follow.
    STABLE_LIST_DETAIL_OUTLINE SortSpace<Index> lend(const Order& chain,
                                                     Stretch<Index> stretch) noexcept {
        refresh(chain);
        ++epoch_;
        health_.set(CacheState::lent);
        const std::size_t first = positions_[stretch.first];
        const std::size_t last = stretch.stop == none ? length_ : positions_[stretch.stop];
        return {entries_ + first, last - first,       first,
                positions_,       entries_ + length_, room_ - length_};
    }

    /// The entries in `changed` have changed places. If that is all, the scratch may have been
    /// used.
    void take_back(const SortSpace<Index>& space, Span changed) noexcept {
        if (space.is_long() && changed.first == 0 && changed.last == space.count) {
            record_positions(0, length_);
        } else {
            space.record_positions(changed);
        }
        publish(length_);
    }

    /// For a stretch that has been reordered in the chain alone.
    void evict(const Order& chain, Stretch<Index> stretch) noexcept {
        for (Index slot = stretch.first; patched() && slot != stretch.stop;
             slot = chain.next(slot)) {
            if (cached(slot)) {
                entries_[std::exchange(positions_[slot], none)] = detour;
                has_detours_ = true;
                wear();
            }
        }
    }

    /// The arrays as they stand, or none if they may not be read.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE CacheContents<Index>
    contents(const Order& chain) const noexcept {
        refresh_if_due(chain);
        return health_.ready() ? CacheContents<Index>{entries_, positions_, length_, has_detours_}
                               : CacheContents<Index>{};
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE const Index* exact_order() const noexcept {
        return health_.ready() && health_.damage() == 0 ? entries_ : nullptr;
    }

    /// Finds a linked slot, or `none`, in the array. Failing that it gives an entry among detours.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Place<Index> locate(Index slot) const noexcept {
        const bool found = slot != none && health_.ready() && cached(slot);
        return {slot, found ? entries_ + positions_[slot] : nowhere_ + 1};
    }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Cursor<Index>
    cursor_at(Place<Index> at) const noexcept {
        return {at.slot, at.entry, epoch_};
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool knows(const Cursor<Index>& cursor) const noexcept {
        return !STABLE_LIST_DETAIL_RARELY(cursor.epoch != epoch_);
    }

    /// Steps a cursor that it `knows`, or returns false if only the chain knows the way in O(1).
    template <Direction Way, class Warm>
    STABLE_LIST_DETAIL_INLINE bool try_step(Cursor<Index>& cursor,
                                            const Warm& warm) const noexcept {
        STABLE_LIST_DETAIL_ASSUME(cursor.entry != nullptr); // else g++ 16 warns of array bounds
        constexpr std::ptrdiff_t stride = Way == Direction::forward ? 1 : -1;
        Index entry = *(cursor.entry += stride);
        if (STABLE_LIST_DETAIL_RARELY(entry >= tombstone)) {
            if (entry == detour || (entry = *(cursor.entry += stride)) >= tombstone) {
                return false;
            }
        }
        cursor.slot = entry;
        look_ahead<Way>(cursor.entry, warm);
        return true;
    }

    [[nodiscard]] bool valid(const Order& chain) const noexcept {
        // Unless it is ready, nobody reads it, and another thread may be rebuilding it.
        return !health_.ready() || (length_ <= room_ && contents(chain).agrees_with(chain));
    }

private:
    STABLE_LIST_DETAIL_INLINE void wear() noexcept {
        ++epoch_;
        health_.wear(length_);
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

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool cached(Index slot) const noexcept {
        return positions_[slot] != none;
    }

    void place(Index slot, std::size_t position) const noexcept {
        entries_[position] = slot;
        positions_[slot] = static_cast<Index>(position);
    }

    void append(Index slot) noexcept {
        place(slot, length_);
        entries_[++length_] = detour;
    }

    STABLE_LIST_DETAIL_OUTLINE void patch_in(Index slot, Index prev, Index next) noexcept {
        if (next == none && length_ + 1 < none) {
            ++length_; // the old guard stays, as the detour to the uncached slots before this one
            append(slot);
        } else {
            positions_[slot] = none;
            if (prev != none && next != none && cached(prev) && cached(next)) {
                entries_[positions_[next]] = detour;
                positions_[next] = none;
            }
        }
        has_detours_ = true;
        wear();
    }

    STABLE_LIST_DETAIL_OUTLINE void claim_and_rebuild(const Order& chain) const noexcept {
        const CacheState seen = health_.state();
        if (entries_ == nullptr || !health_.claim(seen)) {
            return;
        }
        if (seen == CacheState::stale) {
            read_chain(chain);
        } else if (has_detours_) {
            compact(chain);
        } else {
            drop_tombstones();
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

    void publish(std::size_t length, std::size_t damage = 0, bool detours = false) const noexcept {
        entries_[length] = detour;
        length_ = length;
        const bool is_long = length >= look_from_length;
        look_ahead_below_ = entries_ + (is_long ? length - look_distance : 0);
        look_back_above_ = entries_ + (is_long ? look_distance : room_);
        has_detours_ = detours;
        health_.publish(damage);
    }

    Index* entries_ = nullptr;
    Index* positions_ = nullptr; // by slot; `none` for an uncached one
    std::size_t room_ = 0;
    std::uint64_t epoch_ = 1; // never 0, which marks a cursor that is not on the array
    Index nowhere_[3] = {detour, detour, detour};
    // A const walk writes these and the arrays, but only while it holds the `rebuilding` claim.
    mutable bool has_detours_ = false;
    mutable const Index* look_ahead_below_ = nullptr;
    mutable const Index* look_back_above_ = nullptr;
    mutable std::size_t length_ = 0;
    mutable CacheHealth health_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_ORDER_CACHE_HPP

// ======== stable_list/detail/slots/positions.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP
#define STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// Turns linked slots into positions and back. It changes nothing, so any thread may ask.
///
/// A cached slot's position is its place in the cache, less the holes before it, plus the uncached
/// slots before it. These are counted from the nearer end. With no cache, it follows the chain.
template <class Index, class Generation>
class Positions {
    using Cache = CacheContents<Index>;
    static constexpr Index none = no_slot<Index>;

public:
    Positions(const Chain<Index, Generation>& chain, Cache cache) noexcept
        : chain_(chain), cache_(cache) {}

    [[nodiscard]] std::size_t position_of(Index slot) const noexcept {
        return is_exact() ? cache_.positions[slot] : count_position(slot);
    }

    /// `position` must be below the size.
    [[nodiscard]] Index slot_at(std::size_t position) const noexcept {
        return is_exact() ? cache_.entries[position] : search(position);
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool precedes(Index a, Index b) const noexcept {
        if (cache_.entries != nullptr && !cache_.has_detours) {
            return cache_.positions[a] < cache_.positions[b];
        }
        return Positions(*this).precedes_by_anchors(a,
                                                    b); // a copy, so that this stays in registers
    }

private:
    static constexpr std::size_t block = 32;

    /// The entry of the first cached slot from some slot on, or the length; and the steps to it.
    struct Anchor {
        std::size_t entry;
        std::size_t steps;
    };

    [[nodiscard]] bool is_exact() const noexcept {
        return cache_.entries != nullptr && !cache_.has_detours && cache_.length == chain_.size();
    }

    [[nodiscard]] Anchor anchor_of(Index slot) const noexcept {
        std::size_t steps = 0;
        for (; slot != none && !cache_.cached(slot); slot = chain_.next(slot)) {
            ++steps;
        }
        return {slot == none ? cache_.length : cache_.positions[slot], steps};
    }

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY bool precedes_by_anchors(Index a,
                                                                         Index b) const noexcept {
        if (cache_.entries == nullptr) {
            return count_position(a) < count_position(b);
        }
        const Anchor of_a = anchor_of(a);
        const Anchor of_b = anchor_of(b);
        return of_a.entry != of_b.entry ? of_a.entry < of_b.entry : of_a.steps > of_b.steps;
    }

    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY std::size_t
    count_position(Index slot) const noexcept {
        if (cache_.entries == nullptr) {
            std::size_t steps = 0;
            Index ahead = slot;
            for (; (slot = chain_.prev(slot)) != none; ++steps) { // both ways, to the nearer end
                if ((ahead = chain_.next(ahead)) == none) {
                    return chain_.size() - 1 - steps;
                }
            }
            return steps;
        }
        const Anchor anchor = anchor_of(slot);
        if (anchor.entry < cache_.length / 2) {
            return uncached_from(chain_.front()) + count_slots(0, anchor.entry) - anchor.steps;
        }
        return chain_.size() - count_slots(anchor.entry, cache_.length) - anchor.steps;
    }

    [[nodiscard]] std::size_t uncached_from(Index slot) const noexcept {
        return anchor_of(slot).steps;
    }

    /// The slots in the entries from `first` to `last`, with the uncached ones that follow each.
    /// The entry at `last` must be a slot, or the guard.
    [[nodiscard]] std::size_t count_slots(std::size_t first, std::size_t last) const noexcept {
        const Index* const entries = cache_.entries;
        std::size_t count = last - first;
        std::size_t at = first;
        for (; at + block <= last; at += block) {
            count -= count_holes<block>(entries + at, Cache::tombstone);
        }
        for (; at < last; ++at) {
            count -= entries[at] >= Cache::tombstone ? 1U : 0U;
        }
        return cache_.has_detours ? count + count_uncached(first, last) : count;
    }

    [[nodiscard]] std::size_t count_uncached(std::size_t first, std::size_t last) const noexcept {
        constexpr std::size_t stride = 8;
        std::size_t count = 0;
        const Index* entry = cache_.entries + first + 1;
        for (const Index* const end = cache_.entries + last + 1; entry != end; ++entry) {
            for (; static_cast<std::size_t>(end - entry) > stride; entry += stride) {
                if (count_holes<stride>(entry, Cache::detour) != 0) {
                    break;
                }
            }
            while (*entry != Cache::detour && entry + 1 != end) {
                ++entry;
            }
            count += *entry == Cache::detour ? uncached_behind(entry) : 0;
        }
        return count;
    }

    /// A gap between two cached slots may have several detours. Its first one answers for it.
    [[nodiscard]] std::size_t uncached_behind(const Index* detour) const noexcept {
        while (*--detour == Cache::tombstone) {
        }
        return *detour == Cache::detour ? 0 : uncached_from(chain_.next(*detour));
    }

    /// The entries that are at least `lowest`. A fixed count is what compilers vectorise at -O2.
    template <std::size_t Count>
    [[nodiscard]] static Index count_holes(const Index* entries, Index lowest) noexcept {
        Index holes = 0;
        for (std::size_t i = 0; i < Count; ++i) {
            holes = static_cast<Index>(holes + (entries[i] >= lowest));
        }
        return holes;
    }

    /// Starts from a slot that would be right if the holes were spread evenly, or else from an end.
    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY Index search(std::size_t position) const noexcept {
        const std::size_t size = chain_.size();
        Index slot = position < size / 2 ? chain_.front() : chain_.back();
        std::size_t at = position < size / 2 ? 0 : size - 1;
        const auto distance_to = [&](std::size_t other) {
            return other < position ? position - other : other - position;
        };
        if (cache_.entries != nullptr && distance_to(at) > block) {
            auto entry = static_cast<Index>(std::uint64_t{position} * cache_.length / size);
            while (entry < cache_.length && cache_.entries[entry] >= Cache::tombstone) {
                ++entry;
            }
            if (entry < cache_.length) {
                slot = cache_.entries[entry];
                at = count_position(slot);
            }
        }
        const Direction way = at < position ? Direction::forward : Direction::backward;
        for (std::size_t steps = distance_to(at); steps != 0; --steps) {
            slot = chain_.after(slot, way);
        }
        return slot;
    }

    const Chain<Index, Generation>& chain_;
    Cache cache_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_POSITIONS_HPP

// ======== stable_list/detail/slots/slot_pool.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_SLOT_POOL_HPP
#define STABLE_LIST_DETAIL_SLOTS_SLOT_POOL_HPP

#include <cstddef>
#include <cstdint>
#include <utility>

namespace stable_list::detail {

struct Probe; // the tests define it, to do damage

/// What a used slot is doing, and how its records say so.
enum class SlotState {
    //             generation   link.next        link.prev
    attached,   // live         following slot   preceding slot
    detached,   // live         itself           unused
    free,       // 0            next free slot   last generation
    in_transit, // 0            itself           last generation; T is being built or destroyed
    retired,    // 0            itself           the highest generation
};

/// Hands out slots and counts their generations. It knows nothing of order or values.
///
///     slot        0  1  2  3  4 | 5  6  7        5 on are unused, their records unwritten
///     generation  3  0  1  0  2 |                0 means not live, so a look-up is one compare
///     free stack  top -> 3 -> 1                  threaded through the links of the free slots
///
/// A slot goes acquire, activate, deactivate, release. It is in transit between the first two and
/// between the last two.
template <class Index, class Generation, class Rules>
class SlotPool {
    using Record = Link<Index, Generation>;
    static constexpr Index none = no_slot<Index>;

public:
    struct Ticket {
        Index slot;
        Generation generation;
    };

    /// Points the pool at arrays for `capacity` slots, which hold its state or soon will.
    void bind(Record* links, Generation* generations, std::size_t capacity) noexcept {
        links_ = links;
        generations_ = generations;
        capacity_ = capacity;
    }

    /// Takes the history of `other`, whose used slots must fit. It copies the chain's links too.
    void copy_from(const SlotPool& other) noexcept {
        detail::copy_records(links_, other.links_, other.used());
        detail::copy_records(generations_, other.generations_, other.used());
        tally_ = other.tally_;
    }

    /// As `copy_from`, both ways.
    void exchange(SlotPool& other) noexcept {
        detail::swap_records(links_, used(), other.links_, other.used());
        detail::swap_records(generations_, used(), other.generations_, other.used());
        std::swap(tally_, other.tally_);
    }

    /// Starts an unused pool with `count` slots, all live, that have these generations.
    void assign(const Generation* generations, std::size_t count) noexcept {
        detail::copy_records(generations_, generations, count);
        for (std::size_t slot = 0; slot < count; ++slot) {
            links_[slot].next = static_cast<Index>(slot);
        }
        tally_.used = tally_.taken = count;
    }

    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE std::size_t used() const noexcept {
        return tally_.used;
    }
    [[nodiscard]] std::size_t available() const noexcept { return capacity_ - tally_.taken; }
    [[nodiscard]] std::size_t retired() const noexcept { return tally_.retired; }
    /// The slots that are live or in transit.
    [[nodiscard]] std::size_t occupied() const noexcept { return tally_.taken - tally_.retired; }

    /// The generation of the element in a used slot, or 0 if it has none.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Generation generation(std::size_t slot) const noexcept {
        return generations_[slot];
    }

    /// The newest generation that a used slot has issued, live or not.
    [[nodiscard]] Generation last_generation(std::size_t slot) const noexcept {
        return generations_[slot] != 0 ? generations_[slot]
                                       : static_cast<Generation>(links_[slot].prev);
    }

    /// A used slot's newest generation, and the slot after it in the chain or the free stack.
    [[nodiscard]] std::uint64_t fingerprint(std::size_t slot) const noexcept {
        return std::uint64_t{last_generation(slot)} << 32U | links_[slot].next;
    }

    /// Whether a used slot is in neither the chain nor the free stack.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool alone(Index slot) const noexcept {
        return links_[slot].next == slot;
    }
    /// Marks a live slot that has left the chain as detached.
    void set_alone(Index slot) noexcept { links_[slot].next = slot; }

    /// A slot in transit on its last generation counts as retired, which it is about to be.
    [[nodiscard]] SlotState state(Index slot) const noexcept {
        if (generations_[slot] != 0) {
            return alone(slot) ? SlotState::detached : SlotState::attached;
        }
        if (!alone(slot)) {
            return SlotState::free;
        }
        return Rules::exhausted(last_generation(slot)) ? SlotState::retired : SlotState::in_transit;
    }

    [[nodiscard]] Index first_free() const noexcept { return tally_.top; }
    [[nodiscard]] Index next_free(Index slot) const noexcept { return links_[slot].next; }

    /// Puts the lowest unused slot on the free stack, which must be empty.
    STABLE_LIST_DETAIL_INLINE Index open_slot() noexcept {
        tally_.top = static_cast<Index>(tally_.used++);
        links_[tally_.top] = {none, 0};
        generations_[tally_.top] = 0;
        return tally_.top;
    }

    /// Takes the slot on top of the free stack.
    STABLE_LIST_DETAIL_INLINE Ticket acquire() noexcept {
        const Index slot = tally_.top;
        const Record record = links_[slot];
        const Generation generation = Rules::after(static_cast<Generation>(record.prev));
        tally_.top = record.next;
        ++tally_.taken;
        links_[slot] = {slot, generation};
        return {slot, generation};
    }

    void activate(Ticket ticket) noexcept { generations_[ticket.slot] = ticket.generation; }

    /// Makes the slot's handle stale. The slot must be out of the chain.
    void deactivate(Index slot) noexcept {
        links_[slot] = {slot, generations_[slot]};
        generations_[slot] = 0;
    }

    /// Frees a slot in transit, or retires it if its generations are used up.
    void release(Index slot) noexcept {
        links_[slot].next = tally_.give_back(slot, static_cast<Generation>(links_[slot].prev));
    }

    /// `deactivate` and `release` at once, for a live slot of generation `last`.
    STABLE_LIST_DETAIL_INLINE void discard(Index slot, Generation last) noexcept {
        links_[slot].next = tally_.give_back(slot, last);
        generations_[slot] = 0;
        links_[slot].prev = last;
    }

    /// For a copy, in which nobody will finish what was in transit. `live` slots are not. O(used).
    void release_those_in_transit(std::size_t live) noexcept {
        for (auto slot = static_cast<Index>(used()); slot-- != 0;) {
            if (state(slot) == SlotState::in_transit) {
                release(slot);
            }
        }
        tally_.retired = static_cast<Index>(tally_.taken - live);
    }

    /// Frees every live slot, and restacks so that the lowest free slot comes first. O(used).
    void release_all() noexcept {
        Tally tally{used(), used(), tally_.retired, none}; // the arrays cannot alias a local
        for (auto slot = static_cast<Index>(used()); slot-- != 0;) {
            if (generations_[slot] == 0 && alone(slot)) {
                continue; // retired, or held by a constructor or destructor further up the stack
            }
            const Generation last = last_generation(slot);
            generations_[slot] = 0;
            links_[slot] = {tally.give_back(slot, last), last};
        }
        tally_ = tally;
    }

    /// Whether both have the same handles and links, and so will issue the same ones from now on.
    [[nodiscard]] bool same_records(const SlotPool& other) const noexcept {
        bool same = used() == other.used(); // equal links make the ends of both lists equal too
        for (std::size_t slot = 0; same && slot < used(); ++slot) {
            same = generations_[slot] == other.generations_[slot] &&
                   fingerprint(slot) == other.fingerprint(slot);
        }
        return same;
    }

    /// Whether the stack holds `free_count` slots, all free and fit for reuse, and no more.
    [[nodiscard]] bool valid(std::size_t free_count) const noexcept {
        Index slot = tally_.top;
        for (std::size_t seen = 0; seen < free_count; ++seen, slot = next_free(slot)) {
            if (slot >= used() || state(slot) != SlotState::free || last_generation(slot) == 0 ||
                Rules::exhausted(last_generation(slot))) {
                return false;
            }
        }
        return slot == none && used() <= capacity_ && tally_.taken + free_count == used();
    }

private:
    friend struct Probe;

    struct Tally {
        std::size_t used = 0;  // slots from here on have never been handed out
        std::size_t taken = 0; // used slots that are not on the free stack
        Index retired = 0;
        Index top = none;

        /// Frees or retires a slot that issued `last`, and returns the `next` for its record.
        STABLE_LIST_DETAIL_INLINE Index give_back(Index slot, Generation last) noexcept {
            if (STABLE_LIST_DETAIL_RARELY(Rules::exhausted(last))) {
                ++retired;
                return slot;
            }
            --taken;
            return std::exchange(top, slot);
        }
    };

    Record* links_ = nullptr;
    Generation* generations_ = nullptr;
    std::size_t capacity_ = 0;
    Tally tally_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_SLOT_POOL_HPP

// ======== stable_list/detail/slots/ledger.hpp ========

#ifndef STABLE_LIST_DETAIL_SLOTS_LEDGER_HPP
#define STABLE_LIST_DETAIL_SLOTS_LEDGER_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

/// Everything a list knows apart from its values. It alone keeps the parts in step, and lays their
/// arrays out in a block of *records* that the storage provides.
///
///     | occupancy | links | generations | stamps | cache |
template <class IndexType, class GenerationType, bool Wrap, bool Cached>
class Ledger {
public:
    using Index = IndexType;
    using Generation = GenerationType;
    using Rules = GenerationRules<Generation, Wrap>;
    using Ticket = typename SlotPool<Index, Generation, Rules>::Ticket;
    using Mark = typename EditingWalks<Index>::Mark;
    static constexpr Index none = no_slot<Index>;
    static constexpr std::size_t most_slots = none - 1U; // `none` and the tombstone are kept back
    static constexpr std::size_t record_alignment = alignof(Word);

    static constexpr std::size_t bytes_for(std::size_t capacity) noexcept {
        return cache_offset(capacity) + Cache::indices_for(capacity) * sizeof(Index);
    }

    // The whole ledger. These are O(used).

    /// Starts again, empty, on `bytes_for(capacity)` bytes; or on none, for capacity 0.
    STABLE_LIST_DETAIL_OUTLINE void start_on(unsigned char* records,
                                             std::size_t capacity) noexcept {
        Ledger fresh;
        if (capacity != 0) {
            fresh.bind(records, capacity);
            fresh.cache_.reset();
        }
        swap_memory(fresh);
    }

    /// Exchanges two ledgers together with their blocks, in O(1).
    STABLE_LIST_DETAIL_OUTLINE void swap_memory(Ledger& other) noexcept {
        std::swap(*this, other);
        note_exchange(other);
    }

    /// Exchanges what two ledgers say, while each stays in its block.
    STABLE_LIST_DETAIL_OUTLINE void swap_contents(Ledger& other) noexcept {
        walks_.open(used(), other.used());
        other.walks_.open(other.used(), used());
        occupancy_.exchange(used(), other.occupancy_, other.used());
        pool_.exchange(other.pool_);
        const Order ours = chain_;
        chain_.copy_ends_from(other.chain_);
        other.chain_.copy_ends_from(ours);
        std::swap(detached_, other.detached_);
        cache_.abandon();
        other.cache_.abandon();
        note_exchange(other);
    }

    /// Moves the records to a larger block. Iterators and walks in progress carry on.
    STABLE_LIST_DETAIL_OUTLINE void move_to(unsigned char* records, std::size_t capacity) noexcept {
        const Ledger old = *this;
        bind(records, capacity);
        copy_records_from(old);
        walks_.alert_all();
    }

    /// Takes the state of `other`, but not its walks. A slot in transit there is free here.
    STABLE_LIST_DETAIL_OUTLINE void copy_from(const Ledger& other) noexcept {
        walks_.open(used(), other.used());
        copy_records_from(other);
        chain_.copy_ends_from(other.chain_);
        detached_ = other.detached_;
        if (STABLE_LIST_DETAIL_RARELY(has_slot_in_transit())) {
            pool_.release_those_in_transit(size() + detached_);
        }
    }

    /// Gives an unused ledger a layout that `inspect` has passed.
    template <class Layout>
    void restore(const Layout& layout) noexcept {
        const std::size_t count = layout.generations.size();
        pool_.assign(layout.generations.data(), count);
        walks_.open(0, count);
        occupancy_.clear(count);
        for (const auto* group : {&layout.order, &layout.detached}) {
            for (const Index slot : *group) {
                occupancy_.flip(slot);
            }
        }
        chain_.assign(layout.order.data(), layout.order.size());
        cache_.assign(layout.order.data(), layout.order.size());
        detached_ = static_cast<Index>(layout.detached.size());
        const auto let_go = [&](Index slot) { pool_.discard(slot, generation(slot)); };
        for (std::size_t depth = layout.free_stack.size(); depth != 0; --depth) {
            let_go(layout.free_stack[depth - 1]);
        }
        for (Index slot = 0; has_slot_in_transit(); ++slot) { // those listed nowhere are retired
            if (!occupancy_.test(slot) && generation(slot) != 0) {
                let_go(slot);
            }
        }
    }

    /// Frees every live slot at once. Their values must need no more destroying.
    STABLE_LIST_DETAIL_OUTLINE void clear() noexcept {
        changes_ = changes() + 1;
        walks_.end_all();
        occupancy_.clear(used());
        pool_.release_all();
        chain_.reset();
        cache_.reset();
        detached_ = 0;
    }

    /// Whether both have the same handles in the same order, and the same future handles.
    [[nodiscard]] bool identical_to(const Ledger& other) const noexcept {
        return pool_.same_records(other.pool_);
    }

    [[nodiscard]] bool valid() const noexcept {
        std::size_t in_state[5] = {};
        for (Index slot = 0; slot < static_cast<Index>(used()); ++slot) {
            ++in_state[static_cast<int>(state(slot))];
            if (occupancy_.test(slot) != (generation(slot) != 0)) {
                return false;
            }
        }
        const auto count = [&](SlotState which) { return in_state[static_cast<int>(which)]; };
        const auto may_be_linked = [&](Index slot) {
            return slot < used() && state(slot) == SlotState::attached;
        };
        return count(SlotState::attached) == size() && count(SlotState::detached) == detached_ &&
               count(SlotState::retired) >= retired() && pool_.valid(count(SlotState::free)) &&
               chain_.valid(may_be_linked) && cache_.valid(chain_);
    }

    // Counts.

    [[nodiscard]] std::size_t size() const noexcept { return chain_.size(); }
    [[nodiscard]] std::size_t capacity() const noexcept { return pool_.capacity(); }
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE std::size_t used() const noexcept {
        return pool_.used();
    }
    [[nodiscard]] std::size_t available() const noexcept { return pool_.available(); }
    [[nodiscard]] std::size_t retired() const noexcept { return pool_.retired(); }
    [[nodiscard]] std::size_t detached() const noexcept { return detached_; }
    /// The live slots that `clear` would not retire. O(used).
    [[nodiscard]] std::size_t freed_by_clear() const noexcept {
        std::size_t count = 0;
        for (std::size_t slot = 0; slot < used(); ++slot) {
            count += generation(slot) != 0 && !Rules::exhausted(generation(slot)) ? 1U : 0U;
        }
        return count;
    }
    /// Whether an element's constructor or destructor is running.
    [[nodiscard]] bool has_slot_in_transit() const noexcept {
        return pool_.occupied() != size() + detached_;
    }
    /// A number that changes whenever the order does, or the records move.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE std::size_t changes() const noexcept {
        return changes_ + size(); // so that a link need count nothing
    }

    // One slot, which must be used.

    /// Whether the handle names a live element. Any handle will do.
    template <class HandleType>
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool holds(HandleType handle) const noexcept {
        // Not generation(), which would drop the spare bits that some widths leave in a handle.
        const auto wanted = handle.bits() >> (8 * sizeof(Index));
        return handle.index() < used() && generation(handle.index()) == wanted && wanted != 0;
    }
    [[nodiscard]] SlotState state(Index slot) const noexcept { return pool_.state(slot); }
    /// For a live slot. Most lists detach nothing, and then need not load its link.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool attached(Index slot) const noexcept {
        return detached_ == 0 || !pool_.alone(slot);
    }
    /// 0 unless the slot is live.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Generation generation(std::size_t slot) const noexcept {
        return pool_.generation(slot);
    }
    [[nodiscard]] Generation last_generation(Index slot) const noexcept {
        return pool_.last_generation(slot);
    }
    /// With whether it is live, all that `identical_to` compares about a slot.
    [[nodiscard]] std::uint64_t fingerprint(Index slot) const noexcept {
        return pool_.fingerprint(slot);
    }
    /// A bit for each live slot, among the `word_bits` that share a word with this one.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Word live_bits(std::size_t slot) const noexcept {
        return occupancy_.word_of(slot);
    }
    [[nodiscard]] Index first_free() const noexcept { return pool_.first_free(); }
    [[nodiscard]] Index next_free(Index slot) const noexcept { return pool_.next_free(slot); }

    /// The neighbour of a live slot, or `none` if it is detached. After `none` comes the first.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Index after(Index slot, Direction way) const noexcept {
        return STABLE_LIST_DETAIL_RARELY(slot != none && pool_.alone(slot))
                   ? none
                   : chain_.after(slot, way);
    }
    /// The gaps beside an attached slot. Before `none` is the back; after it, the front.
    [[nodiscard]] Gap<Index> gap_before(Index slot) const noexcept {
        return chain_.gap_before(slot);
    }
    [[nodiscard]] Gap<Index> gap_after(Index slot) const noexcept { return chain_.gap_after(slot); }

    // A slot's life: acquire, admit, expel, release. A failed add leaves out the middle two.

    /// Puts the lowest unused slot, of which there must be one, on the empty free stack.
    STABLE_LIST_DETAIL_INLINE void open_slot() noexcept {
        const Index slot = pool_.open_slot();
        occupancy_.open(slot);
        walks_.open(slot, slot + std::size_t{1});
    }
    /// Takes the top of the free stack.
    STABLE_LIST_DETAIL_INLINE Ticket acquire() noexcept { return pool_.acquire(); }
    // Out of line, so that an add is small enough to inline, and its value is built in place.
    STABLE_LIST_DETAIL_OUTLINE void admit(Ticket ticket, Gap<Index> gap) noexcept {
        activate_in(ticket, gap);
    }
    STABLE_LIST_DETAIL_OUTLINE void admit(Ticket ticket, AtBack /*unused*/) noexcept {
        activate_in(ticket, gap_before(none));
    }
    STABLE_LIST_DETAIL_INLINE void expel(Index slot) noexcept {
        lift(slot);
        pool_.deactivate(slot);
        occupancy_.flip(slot);
    }
    STABLE_LIST_DETAIL_INLINE void release(Index slot) noexcept { pool_.release(slot); }
    /// `expel` and `release` at once, for when no destructor runs between them.
    STABLE_LIST_DETAIL_INLINE void discard(Index slot) noexcept {
        const Generation last = generation(slot);
        lift(slot);
        pool_.discard(slot, last);
        occupancy_.flip(slot);
    }

    // The order.

    /// Good until the next edit. Like the start of a walk, it may rebuild the cache.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Positions<Index, Generation>
    positions() const noexcept {
        return {chain_, cache_.contents(chain_)};
    }

    /// `slot` must be attached.
    void detach(Index slot) noexcept {
        unlink(slot);
        pool_.set_alone(slot);
        ++detached_;
    }

    /// Moves a live slot into a gap. A gap beside the slot itself is where it already is.
    STABLE_LIST_DETAIL_INLINE void move(Index slot, Gap<Index> gap) noexcept {
        if (gap.prev == slot || gap.next == slot) {
            return;
        }
        if (watched() || pool_.alone(slot)) {
            return lift_and_link(slot, gap);
        }
        ++changes_;
        chain_.unlink(slot);
        chain_.link(slot, gap);
    }

    /// Exchanges the places of two different attached slots. Walks see both as moved.
    void swap_places(Index a, Index b) noexcept {
        const Index after_a = chain_.next(a);
        const Index after_b = chain_.next(b);
        unlink(a);
        link(a, gap_before(after_b == a ? b : after_b));
        unlink(b);
        link(b, gap_before(after_a == b ? a : after_a));
    }

    void reverse() noexcept {
        if (size() < 2) {
            return;
        }
        if constexpr (Cached) {
            const SortSpace<Index> space = cache_.lend(chain_, {chain_.front(), none});
            for (std::size_t low = 0, high = space.count - 1; low < high; ++low, --high) {
                std::swap(space.order[low], space.order[high]);
            }
            adopt(space, {0, space.count});
        } else {
            ++changes_;
            chain_.reverse();
        }
    }

    /// Sorts by `before(slot, slot)`. A throw leaves the old order. `sort_array(space)` does the
    /// same to the cache's array, and returns the span that it changed.
    template <class Before, class SortArray>
    void sort(Stretch<Index> stretch, const Before& before,
              [[maybe_unused]] const SortArray& sort_array) {
        if (stretch.first == stretch.stop) {
            return;
        }
        if constexpr (Cached) {
            if (cache_.is_worth_lending(chain_, stretch)) {
                const SortSpace<Index> space = cache_.lend(chain_, stretch);
                Rollback abandon_cache([&] {
                    ++changes_;
                    cache_.abandon();
                });
                const Span changed = sort_array(space);
                abandon_cache.cancel();
                return adopt(space, changed);
            }
        }
        const Gap<Index> ends{chain_.prev(stretch.first), stretch.stop};
        if (detail::sort_chain(chain_, ends, before)) {
            ++changes_;
            cache_.evict(chain_, {chain_.gap_after(ends.prev).next, ends.next});
        }
    }

    void optimize() noexcept {
        cache_.refresh(chain_);
        walks_.alert_all();
    }

    // Walking.

    /// Where a walk begins. This is the one place where it may rebuild the cache.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Cursor<Index> start(Direction way) const noexcept {
        if constexpr (Cached) {
            cache_.refresh_if_due(chain_);
            return cache_.cursor_at(cache_.locate(chain_.after(none, way)));
        } else {
            return {chain_.after(none, way)};
        }
    }

    /// The slots in order, if the cache has them with no holes; else null.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE const Index* exact_order() const noexcept {
        return cache_.exact_order();
    }

    /// One step, along the array if it can. Returns false at the end. It may call
    /// `warm.prefetch(slot)` for a slot that lies ahead. `Unedited` vouches that nothing has
    /// happened to the list since the last step.
    template <Direction Way, bool Unedited = false, class Warm>
    STABLE_LIST_DETAIL_INLINE bool step(Cursor<Index>& cursor,
                                        [[maybe_unused]] const Warm& warm) const noexcept {
        if constexpr (Cached) {
            if ((Unedited || cache_.knows(cursor)) && cache_.template try_step<Way>(cursor, warm)) {
                return true;
            }
            cursor = cache_.cursor_at(place_after<Way>(cursor.slot));
        } else {
            cursor.slot = after(cursor.slot, Way);
        }
        return cursor.slot != none;
    }

    /// Keeps track of `slot` or, once that leaves the order, of the first survivor after it.
    [[nodiscard]] Mark follow(Index slot) noexcept { return {walks_, slot, Direction::forward}; }

    /// An editing walk is `mark_walk`, `begin_walk`, steps, and `end_walk` if the list still
    /// exists.
    [[nodiscard]] Mark mark_walk(Direction way) {
        walks_.expect_room();
        return {walks_, none, detail::opposite(way)};
    }
    void begin_walk(Mark& walk) noexcept { walks_.begin(walk, used()); }
    void end_walk() noexcept {
        if (walks_.depth() == 1) {
            cache_.review();
        }
    }

    /// `step`, for a walk whose callback has edited the list.
    template <Direction Way, class Warm>
    STABLE_LIST_DETAIL_INLINE bool step_past_edits(Cursor<Index>& cursor, Mark& walk,
                                                   const Warm& warm) noexcept {
        cache_.postpone_rebuild();
        if (walk.current != cursor.slot) {
            cursor = {walk.current};
        }
        walk.edited = walk.stamped;
        while (step<Way>(cursor, warm)) {
            if (!walk.stamped || !walks_.skips(walk, cursor.slot)) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool is_being_walked() const noexcept { return walks_.depth() != 0; }
    void disown_walks() noexcept { walks_.disown_all(); }

private:
    friend struct Probe;

    using Record = Link<Index, Generation>;
    using Order = Chain<Index, Generation>;
    using Cache =
        std::conditional_t<Cached, OrderCache<Index, Generation>, NoOrderCache<Index, Generation>>;

    static constexpr std::size_t links_offset(std::size_t capacity) noexcept {
        return detail::words_for_bits(capacity) * sizeof(Word);
    }
    static constexpr std::size_t generations_offset(std::size_t capacity) noexcept {
        return links_offset(capacity) + capacity * sizeof(Record);
    }
    static constexpr std::size_t stamps_offset(std::size_t capacity) noexcept {
        return detail::round_up(generations_offset(capacity) + capacity * sizeof(Generation),
                                alignof(Stamp));
    }
    static constexpr std::size_t cache_offset(std::size_t capacity) noexcept {
        return detail::round_up(stamps_offset(capacity) + capacity * sizeof(Stamp), alignof(Word));
    }

    void bind(unsigned char* records, std::size_t capacity) noexcept {
        auto* const links = detail::array_at<Record>(records + links_offset(capacity));
        occupancy_.bind(detail::array_at<Word>(records));
        pool_.bind(links, detail::array_at<Generation>(records + generations_offset(capacity)),
                   capacity);
        chain_.bind(links);
        walks_.bind(detail::array_at<Stamp>(records + stamps_offset(capacity)), used());
        cache_.bind(detail::array_at<Index>(records + cache_offset(capacity)), capacity);
    }

    void copy_records_from(const Ledger& other) noexcept {
        changes_ = changes() + 1;
        occupancy_.copy_from(other.occupancy_, other.used());
        pool_.copy_from(other.pool_);
        cache_.copy_from(other.cache_, other.chain_, other.used());
    }

    STABLE_LIST_DETAIL_INLINE void activate_in(Ticket ticket, Gap<Index> gap) noexcept {
        pool_.activate(ticket);
        occupancy_.flip(ticket.slot);
        link(ticket.slot, gap);
    }

    void note_exchange(Ledger& other) noexcept {
        changes_ = other.changes_ =
            (changes_ > other.changes_ ? changes_ : other.changes_) + size() + other.size() + 1;
    }

    /// Whether the cache or a walk must hear of an edit. That work is out of line.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool watched() const noexcept {
        return cache_.patched() || walks_.has_marks();
    }

    STABLE_LIST_DETAIL_INLINE void link(Index slot, Gap<Index> gap) noexcept {
        chain_.link(slot, gap);
        if (watched()) {
            report_link(slot);
        }
    }
    STABLE_LIST_DETAIL_OUTLINE void report_link(Index slot) noexcept {
        walks_.on_link(slot);
        cache_.on_link(slot, {chain_.prev(slot), chain_.next(slot)});
    }

    STABLE_LIST_DETAIL_INLINE void unlink(Index slot) noexcept {
        changes_ += 2;
        chain_.unlink(slot);
        if (watched()) {
            report_unlink(slot);
        }
    }
    STABLE_LIST_DETAIL_OUTLINE void report_unlink(Index slot) noexcept {
        walks_.on_unlink(slot, chain_);
        cache_.on_unlink(slot);
    }

    STABLE_LIST_DETAIL_OUTLINE void lift_and_link(Index slot, Gap<Index> gap) noexcept {
        lift(slot);
        link(slot, gap);
    }

    /// Takes a live slot out of the order, or from among the detached.
    STABLE_LIST_DETAIL_INLINE void lift(Index slot) noexcept {
        if (STABLE_LIST_DETAIL_RARELY(pool_.alone(slot))) {
            --detached_;
        } else {
            unlink(slot);
        }
    }

    /// Makes the lent array, which differs from the chain only in `changed`, the order.
    STABLE_LIST_DETAIL_OUTLINE void adopt(const SortSpace<Index>& space, Span changed) noexcept {
        changes_ += changed.first < changed.last ? 1U : 0U;
        chain_.relink(space.order - space.offset, space.offset + changed.first,
                      space.offset + changed.last);
        cache_.take_back(space, changed);
    }

    template <Direction Way>
    [[nodiscard]] STABLE_LIST_DETAIL_READS_ONLY Place<Index>
    place_after(Index slot) const noexcept {
        return cache_.locate(after(slot, Way));
    }

    SlotPool<Index, Generation, Rules> pool_;
    Order chain_;
    Occupancy occupancy_;
    EditingWalks<Index> walks_;
    std::size_t changes_ = 0;
    Index detached_ = 0;
    Cache cache_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SLOTS_LEDGER_HPP

// ======== stable_list/detail/sort/array_sort.hpp ========

#ifndef STABLE_LIST_DETAIL_SORT_ARRAY_SORT_HPP
#define STABLE_LIST_DETAIL_SORT_ARRAY_SORT_HPP

#include <cstddef>
#include <cstring>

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
        return detail::insertion_sort(order, count, before);
    }
    Index* right = order + count / 2;
    const Index* const right_end = order + count;
    detail::merge_sort(order, scratch, count / 2, before);
    detail::merge_sort(right, scratch, count - count / 2, before);

    Index* out = order + detail::leading_count(order, count / 2,
                                               [&](Index i) { return !before(*right, i); });
    const Index* left = scratch;
    const Index* const left_end = scratch + (right - out);
    detail::copy_records(scratch, out, static_cast<std::size_t>(right - out));
    while (left != left_end && right != right_end) {
        *out++ = before(*right, *left) ? *right++ : *left++;
    }
    detail::copy_records(out, left, static_cast<std::size_t>(left_end - left));
}

/// Sorts the `misfit_count` slots in the spare room, and merges them into the sorted rest.
template <class Index, class Before>
void merge_misfits(const SortSpace<Index>& space, std::size_t misfit_count, const Before& before,
                   Span& changed) {
    const auto stably_before = [&](Index a, Index b) {
        return space.position(a) < space.position(b) ? !before(b, a) : before(a, b);
    };
    detail::merge_sort(space.spare, space.spare + misfit_count, misfit_count, stably_before);

    for (std::size_t kept = space.count - misfit_count; misfit_count != 0; --misfit_count) {
        const Index misfit = space.spare[misfit_count - 1];
        const std::size_t place = detail::leading_count(
            space.order, kept, [&](Index slot) { return stably_before(slot, misfit); });
        std::memmove(space.order + place + misfit_count, space.order + place,
                     (kept - place) * sizeof(Index));
        space.order[place + misfit_count - 1] = misfit;
        changed.include(place + misfit_count - 1);
        changed.include(space.position(misfit));
        kept = place;
    }
}

/// Sorts in about n comparisons if few slots are out of order, wherever they stand, and widens
/// `changed`. Otherwise it returns false and leaves the order as it was.
template <class Index, class Before>
bool sort_if_nearly_sorted(const SortSpace<Index>& space, const Before& before, Span& changed) {
    Index* const order = space.order;
    // Sorting the misfits takes scratch too, so they may fill half of the spare room.
    const std::size_t by_share = 16 + space.count / 8;
    const std::size_t most = by_share < space.spare_count / 2 ? by_share : space.spare_count / 2;
    std::size_t kept = 1;
    std::size_t misfit_count = 0;
    for (std::size_t i = 1, count = space.count; i < count; ++i) {
        const Index slot = order[i];
        if (!STABLE_LIST_DETAIL_RARELY(kept != 0 && before(slot, order[kept - 1]))) {
            order[kept++] = slot;
        } else if (misfit_count + 2 <= most) {
            // Either of the two may be the one that moved, so both go.
            space.spare[misfit_count++] = order[--kept];
            space.spare[misfit_count++] = slot;
        } else {
            while (kept-- != 0) {
                order[space.position(order[kept])] = order[kept];
            }
            while (misfit_count-- != 0) {
                order[space.position(space.spare[misfit_count])] = space.spare[misfit_count];
            }
            return false;
        }
    }
    detail::merge_misfits(space, misfit_count, before, changed);
    return true;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_ARRAY_SORT_HPP

// ======== stable_list/detail/sort/local_sort.hpp ========

#ifndef STABLE_LIST_DETAIL_SORT_LOCAL_SORT_HPP
#define STABLE_LIST_DETAIL_SORT_LOCAL_SORT_HPP

#include <cstddef>
#include <cstdint>

namespace stable_list::detail {

/// A stable insertion sort for when every slot is near its place, as after a frame of movement. It
/// reads each key once, and keeps the latest on the stack. At a slot that has far to go, either
/// way, it returns false, with the order partly sorted. It widens `changed` by what it moves.
template <class Index, class BitsOf>
bool sort_if_near_their_places(Index* order, std::size_t count, const BitsOf& bits_of,
                               Span& changed) {
    constexpr std::size_t reach = 64;
    constexpr std::size_t moves_each = 3; // beyond this average, a radix sort is about as fast
    std::uint64_t keys[reach];
    std::uint64_t highest = keys[0] = bits_of(order[0]);
    std::size_t highest_came_from = 0;
    std::size_t moves = 0;
    for (std::size_t i = 1; i < count; ++i) {
        const Index slot = order[i];
        const std::uint64_t key = bits_of(slot);
        if (!STABLE_LIST_DETAIL_RARELY(key < highest)) {
            keys[i % reach] = highest = key;
            highest_came_from = i;
            continue;
        }
        const bool too_far = i >= reach && key < keys[i % reach];
        if (too_far || i - highest_came_from > reach || moves > moves_each * i) {
            return false;
        }
        std::size_t hole = i;
        const std::size_t lowest = i >= reach ? i - reach + 1 : 0;
        do {
            keys[hole % reach] = keys[(hole - 1) % reach];
            order[hole] = order[hole - 1];
        } while (--hole != lowest && key < keys[(hole - 1) % reach]);
        keys[hole % reach] = key;
        order[hole] = slot;
        moves += i - hole;
        changed = {hole < changed.first ? hole : changed.first, i + 1};
    }
    return true;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_LOCAL_SORT_HPP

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

/// Likewise `std::equal_to<>`.
struct Equal {
    template <class Value>
    bool operator()(const Value& a, const Value& b) const {
        return a == b;
    }
};

template <class KeyOf, class Value>
decltype(auto) extract_key(KeyOf& key_of, const Value& value) {
    if constexpr (std::is_member_pointer_v<std::remove_cv_t<KeyOf>>) {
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
        return detail::key_less(std::get<Part>(a), std::get<Part>(b));
    } else {
        return detail::key_less(std::get<Part>(a), std::get<Part>(b)) ||
               (!detail::key_less(std::get<Part>(b), std::get<Part>(a)) &&
                detail::key_less<Part + 1>(a, b));
    }
}

/// An unsigned integer that sorts as the scalar `key` does.
template <class Key>
auto ordered_bits(Key key) noexcept {
    using Bits = std::conditional_t<sizeof(Key) <= 4, std::uint32_t, std::uint64_t>;
    constexpr Bits top_bit = Bits{1} << (8 * sizeof(Key) - 1);
    if constexpr (std::is_enum_v<Key>) {
        return detail::ordered_bits(static_cast<std::underlying_type_t<Key>>(key));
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

/// The bytes in all the numbers of a key.
template <class Key>
inline constexpr std::size_t key_bytes = sizeof(Key);
template <class... Parts>
inline constexpr std::size_t key_bytes<std::tuple<Parts...>> = (key_bytes<std::decay_t<Parts>> +
                                                                ... + 0);
template <class First, class Second>
inline constexpr std::size_t key_bytes<std::pair<First, Second>> =
    key_bytes<std::tuple<First, Second>>;

/// `ordered_bits` for a whole key of up to 8 bytes.
template <std::size_t Part = 0, class Key>
std::uint64_t packed_bits(const Key& key, std::uint64_t earlier = 0) noexcept {
    if constexpr (is_scalar_key<Key>) {
        return earlier << 4 * sizeof(Key) << 4 * sizeof(Key) | detail::ordered_bits(key);
    } else if constexpr (Part == std::tuple_size_v<Key>) {
        return earlier;
    } else {
        return detail::packed_bits<Part + 1>(key,
                                             detail::packed_bits(std::get<Part>(key), earlier));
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
            detail::copy_records(order, sorter.sorted_, count);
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
            sort_by_bits<sizeof(Key)>(
                [&](Index slot) { return detail::ordered_bits(key_of(slot)); });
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

// ======== stable_list/detail/sort/sorts.hpp ========

#ifndef STABLE_LIST_DETAIL_SORT_SORTS_HPP
#define STABLE_LIST_DETAIL_SORT_SORTS_HPP

#include <cstddef>
#include <type_traits>

// Chooses the algorithms for a ledger's sort.

namespace stable_list::detail {

template <class Index, class Before>
Span sort_array_by_comparison(const SortSpace<Index>& space, const Before& before) {
    Span changed{space.count, 0};
    if (detail::sort_if_nearly_sorted(space, before, changed)) {
        return changed;
    }
    detail::merge_sort(space.order, space.scratch(), space.count, before);
    return {0, space.count};
}

/// Tries the ways that are quick for some orders first. Each gives up early on the others.
template <class Index, class KeyOf, class Before>
Span sort_array_by_keys(const SortSpace<Index>& space, const KeyOf& key_of, const Before& before) {
    using Key = std::decay_t<decltype(key_of(Index{}))>;
    Span changed{space.count, 0};
    if constexpr (key_bytes<Key> <= 8) {
        const auto bits_of = [&](Index slot) { return detail::packed_bits(key_of(slot)); };
        if (detail::sort_if_near_their_places(space.order, space.count, bits_of, changed)) {
            return changed;
        }
        space.record_positions(changed);
    }
    if (detail::sort_if_nearly_sorted(space, before, changed)) {
        return changed;
    }
    if constexpr (is_key<Key, 8>) {
        if (space.count >= 16 * sizeof(Key)) { // enough to pay for the buckets of each byte
            RadixSort<Index>::sort(space.order, space.scratch(), space.count, key_of);
            return {0, space.count};
        }
    }
    detail::merge_sort(space.order, space.scratch(), space.count, before);
    return {0, space.count};
}

/// Sorts by `before(slot, slot)`.
template <class LedgerType, class Before>
void sort_by_comparison(LedgerType& ledger, Stretch<typename LedgerType::Index> stretch,
                        const Before& before) {
    ledger.sort(stretch, before,
                [&](const auto& space) { return detail::sort_array_by_comparison(space, before); });
}

/// Sorts by `key_of(slot)`.
template <class LedgerType, class KeyOf>
void sort_by_keys(LedgerType& ledger, Stretch<typename LedgerType::Index> stretch,
                  const KeyOf& key_of) {
    using Index = typename LedgerType::Index;
    using Key = std::decay_t<decltype(key_of(Index{}))>;
    static_assert(is_key<Key, sizeof(long double)>,
                  "stable_list: a sort key must be a number, an enum, "
                  "or a pair or tuple of them; for others use sort()");
    if constexpr (is_key<Key, sizeof(long double)>) { // else errors would bury that message
        const auto before = [&](Index a, Index b) {
            return detail::key_less(key_of(a), key_of(b));
        };
        ledger.sort(stretch, before, [&](const auto& space) {
            return detail::sort_array_by_keys(space, key_of, before);
        });
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SORT_SORTS_HPP

// ======== stable_list/detail/support/poison.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_POISON_HPP
#define STABLE_LIST_DETAIL_SUPPORT_POISON_HPP

#include <cstddef>

#if defined(STABLE_LIST_NO_POISON)
#elif defined(__SANITIZE_ADDRESS__)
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

// A leak tracker may have made `new` a macro.
#pragma push_macro("new")
#undef new
template <class T, class Make>
T* construct_in_place(void* place, Make&& make) {
    return ::new (place) T(make());
}
#pragma pop_macro("new")

/// Builds a `T` from what `make()` returns: in place where it can, so that `T` need not move.
template <class Allocator, class T, class Make>
void construct_from_result(Allocator& allocator, T* place, Make&& make) {
    if constexpr (std::is_move_constructible_v<T> && detail::allocator_constructs<Allocator, T>()) {
        std::allocator_traits<Allocator>::construct(allocator, place, make());
    } else {
        detail::construct_in_place<T>(place, make);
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
        detail::construct_from_result(allocator, place,
                                      [&] { return T{std::forward<Args>(args)...}; });
    } else {
        static_assert(!std::is_same_v<Allocator, std::allocator<T>>,
                      "stable_list: T cannot be made from these arguments");
        // The allocator may supply an argument of its own.
        std::allocator_traits<Allocator>::construct(allocator, place, std::forward<Args>(args)...);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_CONSTRUCT_HPP

// ======== stable_list/detail/storage/elements.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_ELEMENTS_HPP
#define STABLE_LIST_DETAIL_STORAGE_ELEMENTS_HPP

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

/// Owns the values: builds and destroys them in step with the ledger. `Parts` names the types.
///
/// Invariant: a slot holds a `T` if and only if its generation is live, except while that `T`'s own
/// constructor or destructor runs.
template <class Parts>
class Elements {
public:
    using Value = typename Parts::Value;
    using Allocator = typename Parts::Allocator;
    using HandleType = typename Parts::HandleType;
    using WalkType = typename Parts::WalkType;
    using LedgerType = typename Parts::LedgerType;
    using StorageType = typename Parts::StorageType;
    using Index = typename LedgerType::Index;
    using Traits = std::allocator_traits<Allocator>;
    static constexpr Index none = no_slot<Index>;

    constexpr explicit Elements(const Allocator& source) noexcept : allocator(source) {
        if constexpr (StorageType::in_object) {
            start_empty();
        }
    }

    Elements(std::size_t capacity, const Allocator& source) : Elements(source) {
        if (capacity > StorageType::max_capacity()) {
            detail::fail_too_large("StableList");
        }
        if (capacity > ledger.capacity()) {
            ledger.start_on(storage.allocate(allocator, capacity), capacity);
        }
    }

    Elements(const Elements&) = delete;
    Elements& operator=(const Elements&) = delete;

    ~Elements() {
        destroy_values();
        ledger.disown_walks();
        storage.release(allocator);
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Value& value(std::size_t slot) const noexcept {
        return *storage.address(slot);
    }

    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        storage.prefetch(slot);
    }

    /// The handle of a live slot, or null for `none`.
    [[nodiscard]] HandleType handle(Index slot) const noexcept {
        return slot == none ? HandleType{} : HandleType::from_parts(slot, ledger.generation(slot));
    }

    /// The live slot whose element contains this address, or `none`.
    [[nodiscard]] Index slot_holding(const void* address) const noexcept {
        const std::size_t slot = storage.slot_of(address);
        return slot < ledger.used() && ledger.generation(slot) != 0 ? static_cast<Index>(slot)
                                                                    : none;
    }

    /// Whether the object is part of one of the elements.
    template <class Object>
    [[nodiscard]] bool encloses(const Object& object) const noexcept {
        return sizeof(Value) >= sizeof(Object) && slot_holding(std::addressof(object)) != none;
    }

    /// Takes the top of the free stack, runs `build(address, handle)`, then links the slot
    /// into `find_gap()`. The gap is found last because `build` may edit the list.
    template <class Build, class FindGap>
    STABLE_LIST_DETAIL_INLINE HandleType add(Build build, FindGap find_gap) {
        const auto ticket = ledger.acquire();
        const auto added = HandleType::from_parts(ticket.slot, ticket.generation);
        Value* const place = prepare(ticket.slot);
        Rollback free_slot([&] {
            detail::poison(place, sizeof(Value));
            ledger.release(ticket.slot);
        });
        build(place, added);
        Rollback destroy_value([&] { Traits::destroy(allocator, place); });
        const auto gap = find_gap();
        destroy_value.cancel();
        free_slot.cancel();
        ledger.admit(ticket, gap);
        return added;
    }

    STABLE_LIST_DETAIL_INLINE void erase(Index slot) noexcept {
        if constexpr (detail::destroys_trivially<Allocator, Value>()) {
            destroy(slot);
            ledger.discard(slot);
        } else {
            ledger.expel(slot);
            destroy(slot);
            ledger.release(slot);
        }
    }

    /// Erases, and returns the next slot that the destructor left in the order.
    STABLE_LIST_DETAIL_INLINE Index erase_and_step(Index slot) noexcept {
        const Index next = ledger.after(slot, Direction::forward);
        if constexpr (detail::destroys_trivially<Allocator, Value>()) {
            erase(slot);
            return next;
        } else {
            const auto survivor = ledger.follow(next);
            erase(slot);
            return survivor.current;
        }
    }

    void clear() noexcept {
        destroy_values();
        ledger.clear();
    }

    /// Destroys everything and gives the memory back. The history goes too.
    void release() noexcept {
        destroy_values();
        storage.release(allocator);
        start_empty();
    }

    /// Runs the destructors, front to back and then the detached, if they do anything. Otherwise
    /// the ledger is left as it was, for the caller to clear or overwrite.
    void destroy_values() noexcept {
        if constexpr (!detail::destroys_trivially<Allocator, Value>() || poisons_free_slots) {
            while (ledger.size() + ledger.detached() != 0) { // a destructor may add or detach more
                while (ledger.size() != 0) {
                    erase(ledger.after(none, Direction::forward));
                }
                for (Index slot = 0; ledger.detached() != 0 && slot < ledger.used(); ++slot) {
                    if (ledger.generation(slot) != 0) {
                        erase(slot);
                    }
                }
            }
        }
    }

    /// For building a value in a slot whose record the caller will see to.
    STABLE_LIST_DETAIL_INLINE Value* prepare(std::size_t slot) noexcept {
        detail::unpoison(storage.address(slot), sizeof(Value));
        return storage.address(slot);
    }
    /// Destroys a value, and leaves its record to the caller.
    STABLE_LIST_DETAIL_INLINE void destroy(std::size_t slot) noexcept {
        Value* const place = storage.address(slot);
        Traits::destroy(allocator, place);
        detail::poison(place, sizeof(Value));
    }

    StorageType storage;
    LedgerType ledger;
    Allocator allocator;

private:
    void start_empty() noexcept {
        if constexpr (StorageType::in_object) {
            constexpr std::size_t capacity = StorageType::max_capacity();
            ledger.start_on(storage.allocate(allocator, capacity), capacity);
        } else {
            ledger.start_on(nullptr, 0);
        }
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_ELEMENTS_HPP

// ======== stable_list/detail/storage/relocate.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP
#define STABLE_LIST_DETAIL_STORAGE_RELOCATE_HPP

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

// ======== stable_list/detail/storage/transferable.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_TRANSFERABLE_HPP
#define STABLE_LIST_DETAIL_STORAGE_TRANSFERABLE_HPP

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
        } else if (on_swap || shares_memory_with(other)) {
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
        } else if (Propagates || shares_memory_with(other)) {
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

// ======== stable_list/detail/storage/growth.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_GROWTH_HPP
#define STABLE_LIST_DETAIL_STORAGE_GROWTH_HPP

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
STABLE_LIST_DETAIL_OUTLINE void supply_slot(Elements<Parts>& elements, const char* call) {
    if (STABLE_LIST_DETAIL_RARELY(elements.ledger.available() == 0)) {
        detail::make_room(elements, call, 1);
    }
    elements.ledger.open_slot();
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
    if (!StorageType::grows && elements.ledger.has_slot_in_transit()) {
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

// ======== stable_list/detail/storage/inline_storage.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_INLINE_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_INLINE_STORAGE_HPP

#include <cstddef>

namespace stable_list::detail {

/// The values and the records, inside the list object.
template <std::size_t N, class T, class LedgerType>
class InlineStorage {
    static_assert(N >= 1 && N <= LedgerType::most_slots,
                  "stable_list: Inline<N> needs N from 1 to the Index type's maximum minus 1; "
                  "use a wider Index or a smaller N");

public:
    static constexpr bool in_object = true;
    static constexpr bool grows = false;

    static constexpr std::size_t max_capacity() noexcept { return N; }

    template <class Allocator>
    unsigned char* allocate(const Allocator& /*unused*/, std::size_t /*always_n*/) noexcept {
        detail::poison(values_, sizeof values_);
        return records_;
    }

    template <class Allocator>
    void release(const Allocator& /*unused*/) noexcept {
        detail::unpoison(values_, sizeof values_);
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE T* address(std::size_t slot) const noexcept {
        return static_cast<T*>(static_cast<void*>(values_)) + slot;
    }
    STABLE_LIST_DETAIL_INLINE void prefetch(std::size_t slot) const noexcept {
        detail::prefetch_in_array<T>(address(0), slot);
    }
    static std::size_t run_length(std::size_t slot, std::size_t end) noexcept { return end - slot; }
    [[nodiscard]] std::size_t slot_of(const void* pointer) const noexcept {
        return detail::offset_in_array<T>(address(0), pointer);
    }

private:
    // Mutable because constness is the list's to apply, as with the heap storages' pointers.
    alignas(T) mutable unsigned char values_[N * sizeof(T)];
    alignas(LedgerType::record_alignment) mutable unsigned char records_[LedgerType::bytes_for(N)];
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_INLINE_STORAGE_HPP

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

/// The most slots that both the index type and the address space can hold.
template <class T, class LedgerType>
constexpr std::size_t heap_capacity_limit() noexcept {
    constexpr std::size_t by_index = LedgerType::most_slots;
    constexpr std::size_t by_bytes = std::size_t{PTRDIFF_MAX} / (sizeof(T) + 32);
    return by_index < by_bytes ? by_index : by_bytes;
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
            detail::unpoison(start_, size_);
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

// ======== stable_list/detail/storage/paged_storage.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_PAGED_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_PAGED_STORAGE_HPP

#include <cstddef>
#include <utility>

namespace stable_list::detail {

/// Values live in pages that never move. Each growth adds one chunk of pages, and replaces the
/// block that holds the page table and the records, which nobody keeps a pointer into.
///
///     page table   0   1   2   3
///                  ↓   ↓   ↓   ↓
///     chunks      [ ] [ ] [     ]
template <class T, class LedgerType>
class PagedStorage {
public:
    static constexpr bool in_object = false;
    static constexpr bool grows = true;

    static constexpr std::size_t max_capacity() noexcept {
        return detail::heap_capacity_limit<T, LedgerType>();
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
        const std::size_t page_count = detail::round_up(capacity, page_size) / page_size;
        const std::size_t table_bytes = page_count * sizeof(T*);
        Block block;
        Rollback release_unused_block([&] { block.release(allocator); });
        unsigned char* const bytes =
            block.allocate(allocator, table_bytes + LedgerType::bytes_for(capacity), alignof(T*));
        T** const pages = static_cast<T**>(static_cast<void*>(bytes));
        detail::copy_records(pages, pages_, page_count_);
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
    [[nodiscard]] std::size_t slot_of(const void* pointer) const noexcept {
        std::size_t end = page_count_ * page_size;
        for (const Chunk* chunk = newest_; chunk != nullptr; chunk = chunk->older) {
            const std::size_t offset =
                detail::offset_in_array<T>(address(chunk->first_slot), pointer);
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
        const std::size_t header_bytes =
            detail::round_up(sizeof(Chunk), detail::value_alignment<T>());
        Block block;
        unsigned char* const bytes = block.allocate(
            allocator, header_bytes + slot_count * sizeof(T), detail::value_alignment<T>());
        newest_ = detail::construct_in_place<Chunk>(bytes, [&] {
            return Chunk{block, newest_, page_count_ * page_size};
        });
        detail::poison(bytes + header_bytes, slot_count * sizeof(T));
        return static_cast<T*>(static_cast<void*>(bytes + header_bytes));
    }

    T** pages_ = nullptr;
    std::size_t page_count_ = 0;
    const Chunk* newest_ = nullptr;
    Block block_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_PAGED_STORAGE_HPP

// ======== stable_list/detail/storage/preallocated_storage.hpp ========

#ifndef STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP
#define STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP

#include <cstddef>

namespace stable_list::detail {

// A storage says where the values and the ledger's records live, and nothing else. Each kind has:
//
//     in_object, grows      whether the memory moves with the list; whether it is added in place
//     max_capacity()
//     allocate(a, n)        room for n slots, all poisoned; returns the records
//     release(a)
//     address(slot)
//     prefetch(slot)        a hint; any number is safe
//     run_length(slot, end) how many slots from this one on, up to `end`, are side by side
//     slot_of(pointer)      the slot that holds this address, or a number past every slot

/// One block: the values, then the records.
template <class T, class LedgerType>
class PreallocatedStorage {
public:
    static constexpr bool in_object = false;
    static constexpr bool grows = false;

    static constexpr std::size_t max_capacity() noexcept {
        return detail::heap_capacity_limit<T, LedgerType>();
    }

    template <class Allocator>
    unsigned char* allocate(const Allocator& allocator, std::size_t capacity) {
        const std::size_t value_bytes =
            detail::round_up(capacity * sizeof(T), LedgerType::record_alignment);
        unsigned char* const bytes = block_.allocate(
            allocator, value_bytes + LedgerType::bytes_for(capacity), detail::value_alignment<T>());
        values_ = static_cast<T*>(static_cast<void*>(bytes));
        detail::poison(bytes, value_bytes);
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
        detail::prefetch_in_array(values_, slot);
    }
    static std::size_t run_length(std::size_t slot, std::size_t end) noexcept { return end - slot; }
    [[nodiscard]] std::size_t slot_of(const void* pointer) const noexcept {
        return detail::offset_in_array<T>(values_, pointer);
    }

private:
    T* values_ = nullptr;
    Block block_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_PREALLOCATED_STORAGE_HPP

// ======== stable_list/detail/support/access.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_ACCESS_HPP

namespace stable_list::detail {

/// The library's own way into lists, iterators, readers and writers.
struct Access {
    template <class List>
    static auto& elements(List& list) noexcept {
        return list.elements_;
    }

    template <class AnyReader>
    static auto& input(AnyReader& reader) noexcept {
        return reader.input_;
    }

    template <class AnyWriter>
    static auto& buffer(AnyWriter& writer) noexcept {
        return *writer.buffer_;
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

// ======== stable_list/detail/walk/bulk_edits.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_BULK_EDITS_HPP
#define STABLE_LIST_DETAIL_WALK_BULK_EDITS_HPP

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

// `std::list`'s calls that add or erase many elements, built on those for one.

namespace stable_list::detail {

template <class Input>
using IteratorCategory = typename std::iterator_traits<Input>::iterator_category;

/// Feeds a range to `insert_all`. It counts what it can, so a list may be fed its own elements.
template <class Input>
class RangeFeed {
    static constexpr bool counted =
        std::is_base_of_v<std::forward_iterator_tag, IteratorCategory<Input>>;

public:
    RangeFeed(Input first, Input last) : next_(first), last_(last) {
        if constexpr (counted) {
            count = static_cast<std::size_t>(std::distance(first, last));
        }
    }
    [[nodiscard]] bool has_more(std::size_t done) const {
        return counted ? done != count : next_ != last_;
    }
    template <class Add>
    void feed(Add add) {
        add(*next_);
        ++next_;
    }

    std::size_t count = 0; // 0 if unknown

private:
    Input next_;
    Input last_;
};

/// Feeds `count` elements, each made from the same arguments by `make(add)`.
template <class Make>
struct RepeatFeed {
    std::size_t count;
    Make make;

    [[nodiscard]] bool has_more(std::size_t done) const noexcept { return done != count; }
    template <class Add>
    void feed(Add add) {
        make(add);
    }
};

template <class... Args>
auto repeat(std::size_t count, const Args&... args) {
    const auto make = [&](auto add) { add(args...); };
    return RepeatFeed<decltype(make)>{count, make};
}

/// Returns the first element added, or `position`. After a throw, none of them remains.
template <class List, class Feed>
typename List::iterator insert_all(List& list, const char* call,
                                   typename List::const_iterator position, Feed source) {
    auto& elements = Access::elements(list);
    detail::make_room(elements, call, source.count);
    auto first = elements.ledger.follow(Access::slot(elements, position));
    auto stop = elements.ledger.follow(first.current); // a constructor may erase either
    const auto at = [&](const auto& mark) { return list.find(elements.handle(mark.current)); };
    Rollback erase_added([&] {
        while (first.current != stop.current && first.current != elements.none) {
            elements.erase(first.current);
        }
    });
    for (std::size_t done = 0; source.has_more(done); ++done) {
        source.feed([&](auto&&... args) {
            detail::make_room(elements, call, 1);
            const auto added = list.emplace(position, std::forward<decltype(args)>(args)...);
            first.current = first.current == stop.current ? added.handle().index() : first.current;
        });
    }
    erase_added.cancel();
    return at(first);
}

template <class List, class Input>
typename List::iterator insert_range(List& list, typename List::const_iterator position,
                                     Input first, Input last) {
    const RangeFeed<Input> source(first, last);
    if constexpr (std::is_convertible_v<Input, typename List::const_iterator> ||
                  std::is_convertible_v<Input, typename List::const_reverse_iterator>) {
        // The range may be this list's, and run through `position`: so add out of its way.
        list.splice(position, list, position, position); // checks `position` before any add
        const auto added = detail::insert_all(list, "insert", list.cend(), source);
        list.splice(position, list, added, list.cend());
        return source.count == 0 ? list.erase(position, position) : added;
    } else {
        return detail::insert_all(list, "insert", position, source);
    }
}

template <class List, class... Args>
void resize(List& list, std::size_t count, const Args&... args) {
    if (count >= list.size()) {
        detail::insert_all(list, "resize", list.cend(),
                           detail::repeat(count - list.size(), args...));
    } else {
        list.erase(std::prev(list.cend(), static_cast<std::ptrdiff_t>(list.size() - count)),
                   list.cend());
    }
}

template <class List, class Feed>
void assign_all(List& list, Feed source) {
    auto& elements = Access::elements(list);
    const std::size_t freed = elements.ledger.freed_by_clear();
    detail::make_room(elements, "assign", source.count > freed ? source.count - freed : 0);
    list.clear();
    detail::insert_all(list, "assign", list.cend(), source);
}

/// Erases nothing until all are compared, as any of them may own `value`. Meanwhile the matches
/// wait at the back.
template <class List>
std::size_t remove_equal(List& list, const typename List::value_type& value) {
    using HandleType = typename List::handle_type;
    HandleType first_match;
    std::size_t count = 0;
    const Rollback erase_matches([&] {
        bool reached = false;
        if (first_match) {
            list.remove_if([&](HandleType handle, const auto& /*element*/) {
                return reached = reached || handle == first_match;
            });
        }
    });
    list.for_each([&](HandleType handle, const typename List::value_type& element) {
        if (element == value) {
            first_match = count++ == 0 ? handle : first_match;
            list.move_to_back(handle);
        }
    });
    return count;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_BULK_EDITS_HPP

// ======== stable_list/detail/walk/callback.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_CALLBACK_HPP
#define STABLE_LIST_DETAIL_WALK_CALLBACK_HPP

#include <cstddef>
#include <type_traits>

namespace stable_list::detail {

/// Calls `function(value)` or `function(handle, value)`, whichever it takes.
template <class Value, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE decltype(auto) call_on_slot(const Owner& owner, Function& function,
                                                      std::size_t slot) {
    using HandleType = typename Owner::HandleType;
    Value& value = owner.value(slot);
    if constexpr (std::is_invocable_v<Function&, HandleType, Value&>) {
        return function(HandleType::from_parts(static_cast<typename Owner::Index>(slot),
                                               owner.ledger.generation(slot)),
                        value);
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

    STABLE_LIST_DETAIL_INLINE bool operator()(std::size_t slot) const {
        using Result = decltype(detail::call_on_slot<Value>(owner, function, slot));
        using Walk = typename Owner::WalkType;
        if constexpr (std::is_same_v<std::decay_t<Result>, Walk>) {
            return detail::call_on_slot<Value>(owner, function, slot) == Walk::proceed;
        } else {
            static_assert(std::is_void_v<Result>,
                          "stable_list: the callback must return nothing or stable_list::Walk");
            detail::call_on_slot<Value>(owner, function, slot);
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

/// Turns an iterator with a `handle()` into one that yields a `Yield`: the handle, or a struct
/// of the handle and the value.
template <class Base, class Yield>
class ItemIterator {
public:
    // Before C++20 an iterator that yields by value may only call itself an input iterator.
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = typename Base::iterator_category;
    using value_type = Yield;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = value_type;

    ItemIterator() = default;
    explicit ItemIterator(Base base) noexcept : base_(base) {}

    STABLE_LIST_DETAIL_HOT reference operator*() const {
        if constexpr (std::is_same_v<Yield, decltype(base_.handle())>) {
            return base_.handle();
        } else {
            return {base_.handle(), *base_};
        }
    }

    STABLE_LIST_DETAIL_HOT ItemIterator& operator++() {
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

    friend bool operator==(const ItemIterator& a, const ItemIterator& b) {
        return a.base_ == b.base_;
    }
    friend bool operator!=(const ItemIterator& a, const ItemIterator& b) { return !(a == b); }

private:
    Base base_;
};

/// What `items()` returns: a view of a list, which may be const.
template <class List, class Base, class Yield>
class ItemRange {
public:
    explicit ItemRange(List& list) noexcept : list_(&list) {}

    [[nodiscard]] ItemIterator<Base, Yield> begin() const noexcept {
        return ItemIterator<Base, Yield>(list_->begin());
    }
    [[nodiscard]] ItemIterator<Base, Yield> end() const noexcept {
        return ItemIterator<Base, Yield>(list_->end());
    }

private:
    List* list_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP

// ======== stable_list/detail/walk/iterator.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_ITERATOR_HPP

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

template <class Owner, class Value>
class ReverseIterator;

template <class From, class To>
using IfAddsConst =
    std::enable_if_t<std::is_same_v<const From, To> && !std::is_same_v<From, To>, int>;

/// A list's `iterator` or `const_iterator`: `Value` is `T` or `const T`.
template <class Owner, class Value>
class Iterator {
    using Index = typename Owner::Index;
    using HandleType = typename Owner::HandleType;
    using Generation = typename HandleType::generation_type;
    static constexpr Index none = no_slot<Index>;

public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::remove_const_t<Value>;
    using difference_type = std::ptrdiff_t;
    using pointer = Value*;
    using reference = Value&;

    Iterator() = default;

    STABLE_LIST_DETAIL_INLINE Iterator(const Owner* owner, Cursor<Index> cursor) noexcept
        : owner_(owner), cursor_(cursor),
          generation_(cursor.slot == none ? Generation{0} : owner->ledger.generation(cursor.slot)) {
    }

    template <class Other, IfAddsConst<Other, Value> = 0>
    Iterator(const Iterator<Owner, Other>& other) noexcept
        : owner_(other.owner_), cursor_(other.cursor_), generation_(other.generation_) {}

    /// Null at the end.
    [[nodiscard]] HandleType handle() const {
        expect_not_erased();
        return cursor_.slot == none ? HandleType{}
                                    : HandleType::from_parts(cursor_.slot, generation_);
    }

    STABLE_LIST_DETAIL_HOT reference operator*() const {
        STABLE_LIST_ASSERT(cursor_.slot != none && !erased(),
                           "stable_list: the iterator is at the end, or its element was erased");
        return owner_->value(cursor_.slot);
    }
    pointer operator->() const { return std::addressof(**this); }

    STABLE_LIST_DETAIL_HOT Iterator& operator++() { return step<Direction::forward>(); }
    STABLE_LIST_DETAIL_HOT Iterator& operator--() { return step<Direction::backward>(); }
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

    STABLE_LIST_DETAIL_HOT friend bool operator==(const Iterator& a, const Iterator& b) {
        return a.equals(b);
    }
    STABLE_LIST_DETAIL_HOT friend bool operator!=(const Iterator& a, const Iterator& b) {
        return !a.equals(b);
    }

private:
    template <class, class>
    friend class Iterator;
    template <class, class>
    friend class ReverseIterator;
    friend struct Access;

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool erased() const noexcept {
        return cursor_.slot != none && owner_->ledger.generation(cursor_.slot) != generation_;
    }

    STABLE_LIST_DETAIL_INLINE void expect_not_erased() const {
        STABLE_LIST_ASSERT(!erased(), "stable_list: the iterator's element was erased");
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool equals(const Iterator& other) const {
        STABLE_LIST_ASSERT(owner_ == other.owner_ || owner_ == nullptr || other.owner_ == nullptr,
                           "stable_list: the iterators compared belong to different lists");
        return cursor_.slot == other.cursor_.slot;
    }

    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE Iterator& step() {
        expect_not_erased();
        // The optimiser drops this load wherever nothing asks for the handle.
        if (owner_->ledger.template step<Way>(cursor_, *owner_)) {
            generation_ = owner_->ledger.generation(cursor_.slot);
        }
        return *this;
    }

    const Owner* owner_ = nullptr;
    Cursor<Index> cursor_;
    Generation generation_ = 0;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ITERATOR_HPP

// ======== stable_list/detail/walk/ordered_iterator.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_ORDERED_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_ORDERED_ITERATOR_HPP

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

/// A pointer into a fresh order cache. It writes nothing, so threads may share the list.
template <class Owner>
class OrderedIterator {
    using Index = typename Owner::Index;

public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_cv_t<typename Owner::Value>;
    using difference_type = std::ptrdiff_t;
    using pointer = typename Owner::Value*;
    using reference = typename Owner::Value&;

    OrderedIterator() = default;
    /// On the front.
    explicit OrderedIterator(const Owner& owner) noexcept
        : owner_(&owner), order_(owner.ledger.exact_order()), changes_(owner.ledger.changes()) {}

    /// Null at the end.
    [[nodiscard]] typename Owner::HandleType handle() const {
        expect_unchanged();
        return owner_->handle(on_element() ? order_[position_] : Owner::none);
    }

    STABLE_LIST_DETAIL_HOT reference operator*() const {
        expect_unchanged();
        STABLE_LIST_ASSERT(on_element(), "stable_list: the position is outside the ordered() view");
        return owner_->value(order_[position_]);
    }
    pointer operator->() const { return std::addressof(**this); }
    reference operator[](difference_type offset) const { return *(*this + offset); }

    STABLE_LIST_DETAIL_HOT OrderedIterator& operator++() noexcept {
        ++position_;
        return *this;
    }
    OrderedIterator& operator+=(difference_type offset) noexcept {
        position_ += offset;
        return *this;
    }
    OrderedIterator& operator-=(difference_type offset) noexcept { return *this += -offset; }
    OrderedIterator& operator--() noexcept { return *this -= 1; }
    OrderedIterator operator++(int) noexcept { return ++*this - 1; }
    OrderedIterator operator--(int) noexcept { return --*this + 1; }

    friend OrderedIterator operator+(OrderedIterator it, difference_type offset) noexcept {
        return it += offset;
    }
    friend OrderedIterator operator+(difference_type offset, OrderedIterator it) noexcept {
        return it += offset;
    }
    friend OrderedIterator operator-(OrderedIterator it, difference_type offset) noexcept {
        return it -= offset;
    }
    STABLE_LIST_DETAIL_HOT friend difference_type operator-(const OrderedIterator& a,
                                                            const OrderedIterator& b) {
        STABLE_LIST_ASSERT(a.owner_ == b.owner_,
                           "stable_list: the iterators compared belong to different lists");
        return a.position_ - b.position_;
    }

    friend bool operator==(const OrderedIterator& a, const OrderedIterator& b) {
        return a - b == 0;
    }
    friend bool operator!=(const OrderedIterator& a, const OrderedIterator& b) {
        return a - b != 0;
    }
    friend bool operator<(const OrderedIterator& a, const OrderedIterator& b) { return a - b < 0; }
    friend bool operator>(const OrderedIterator& a, const OrderedIterator& b) { return a - b > 0; }
    friend bool operator<=(const OrderedIterator& a, const OrderedIterator& b) {
        return a - b <= 0;
    }
    friend bool operator>=(const OrderedIterator& a, const OrderedIterator& b) {
        return a - b >= 0;
    }

private:
    template <class>
    friend class OrderedView;

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool on_element() const noexcept {
        return static_cast<std::size_t>(position_) < owner_->ledger.size();
    }
    STABLE_LIST_DETAIL_INLINE void expect_unchanged() const {
        STABLE_LIST_ASSERT(owner_->ledger.changes() == changes_,
                           "stable_list: the order has changed since ordered(); call it again");
    }

    const Owner* owner_ = nullptr;
    const Index* order_ = nullptr;
    difference_type position_ = 0;
    std::size_t changes_ = 0;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ORDERED_ITERATOR_HPP

// ======== stable_list/detail/walk/ordered_view.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_ORDERED_VIEW_HPP
#define STABLE_LIST_DETAIL_WALK_ORDERED_VIEW_HPP

#include <cstddef>
#include <string_view> // the lightest header that declares what is specialised below

namespace stable_list::detail {

/// What `ordered()` returns. Like a span, a const view still gives write access to the elements.
template <class Owner>
class OrderedView {
public:
    using iterator = OrderedIterator<Owner>;
    using value_type = typename iterator::value_type;
    using reference = typename iterator::reference;
    using size_type = std::size_t;

    /// The owner's cache must be fresh.
    explicit OrderedView(const Owner& owner) noexcept : front_(owner), size_(owner.ledger.size()) {}

    [[nodiscard]] size_type size() const {
        front_.expect_unchanged();
        return size_;
    }
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] reference operator[](size_type position) const { return *at(position); }
    /// Null past the end.
    [[nodiscard]] typename Owner::HandleType handle(size_type position) const {
        return at(position).handle();
    }
    [[nodiscard]] iterator begin() const { return at(0); }
    [[nodiscard]] iterator end() const { return at(size_); }

private:
    [[nodiscard]] iterator at(size_type position) const {
        front_.expect_unchanged();
        return front_ + static_cast<std::ptrdiff_t>(position);
    }

    iterator front_;
    size_type size_;
};

} // namespace stable_list::detail

#ifdef __cpp_lib_ranges
template <class Owner>
inline constexpr bool std::ranges::enable_view<stable_list::detail::OrderedView<Owner>> = true;
template <class Owner>
inline constexpr bool std::ranges::enable_borrowed_range<stable_list::detail::OrderedView<Owner>> =
    true;
#endif

#endif // STABLE_LIST_DETAIL_WALK_ORDERED_VIEW_HPP

// ======== stable_list/detail/walk/reverse_iterator.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_REVERSE_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_REVERSE_ITERATOR_HPP

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

/// It rests on the element that it yields, so it lives as long as that element. Once that is
/// erased, it falls back on the element that stood after it, which is where `std::list`'s rests all
/// along: it then yields whatever comes before that one.
template <class Owner, class Value>
class ReverseIterator {
    using Forward = Iterator<Owner, Value>;
    using Index = typename Owner::Index;
    using HandleType = typename Owner::HandleType;

public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::remove_const_t<Value>;
    using difference_type = std::ptrdiff_t;
    using pointer = Value*;
    using reference = Value&;

    ReverseIterator() = default;

    /// On the back element, or at the end.
    ReverseIterator(const Owner* owner, Cursor<Index> cursor) noexcept : at_(owner, cursor) {}

    template <class Other, IfAddsConst<Other, Value> = 0>
    ReverseIterator(const ReverseIterator<Owner, Other>& other) noexcept
        : at_(other.at_), fallback_(other.fallback_) {}

    /// As `std::reverse_iterator`: yields the element before `base`.
    explicit ReverseIterator(const Forward& base) : at_(base), fallback_(base.handle()) { --at_; }

    /// For `it = std::make_reverse_iterator(list.erase(...))`.
    template <class Other, std::enable_if_t<std::is_convertible_v<Other*, Value*>, int> = 0>
    ReverseIterator(const std::reverse_iterator<Iterator<Owner, Other>>& other)
        : ReverseIterator(Forward(other.base())) {}

    [[nodiscard]] Forward base() const { return ++settled(); }

    /// Null at the end.
    [[nodiscard]] HandleType handle() const { return settled().handle(); }

    STABLE_LIST_DETAIL_HOT reference operator*() const { return *settled(); }
    pointer operator->() const { return std::addressof(**this); }

    STABLE_LIST_DETAIL_HOT ReverseIterator& operator++() {
        at_ = settled();
        fallback_ = at_.handle();
        at_.template step<Direction::backward>();
        return *this;
    }
    ReverseIterator& operator--() {
        at_ = base();
        fallback_ = std::next(at_).handle();
        return *this;
    }
    ReverseIterator operator++(int) {
        const ReverseIterator before = *this;
        ++*this;
        return before;
    }
    ReverseIterator operator--(int) {
        const ReverseIterator before = *this;
        --*this;
        return before;
    }

    STABLE_LIST_DETAIL_HOT friend bool operator==(const ReverseIterator& a,
                                                  const ReverseIterator& b) {
        return a.settled() == b.settled();
    }
    friend bool operator!=(const ReverseIterator& a, const ReverseIterator& b) { return !(a == b); }

private:
    template <class, class>
    friend class ReverseIterator;

    /// A forward iterator on the element that this one yields now.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Forward settled() const {
        if (STABLE_LIST_DETAIL_RARELY(at_.erased())) {
            const auto& ledger = at_.owner_->ledger;
            STABLE_LIST_ASSERT(!fallback_ || ledger.holds(fallback_),
                               "stable_list: the reverse iterator's element was erased, and so "
                               "was the one after it");
            const Index after = fallback_ ? fallback_.index() : no_slot<Index>;
            return {at_.owner_, {ledger.after(after, Direction::backward)}};
        }
        return at_;
    }

    Forward at_;
    HandleType fallback_; // null for the end of the list
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_REVERSE_ITERATOR_HPP

// ======== stable_list/detail/walk/walks.hpp ========

#ifndef STABLE_LIST_DETAIL_WALK_WALKS_HPP
#define STABLE_LIST_DETAIL_WALK_WALKS_HPP

#include <cstddef>

// The loops over a ledger. Each calls `visit(slot)` until that returns false, and may call
// `visit.prefetch(slot)` for a slot that lies ahead.

namespace stable_list::detail {

STABLE_LIST_DETAIL_INLINE void expect_unedited([[maybe_unused]] bool unedited) {
    STABLE_LIST_ASSERT(unedited, "stable_list: the list was edited during a const for_each");
}

/// In order. `visit` must not edit the list.
template <Direction Way, class LedgerType, class Visit>
STABLE_LIST_DETAIL_HOT_LOOP void walk(const LedgerType& ledger, Visit visit) {
    const std::size_t changes = ledger.changes();
    const std::size_t count = ledger.size();
    auto cursor = ledger.start(Way);
    if (const auto* const order = count < look_from_length ? ledger.exact_order() : nullptr) {
        for (std::size_t i = 0;
             i < count && visit(order[Way == Direction::forward ? i : count - 1 - i]); ++i) {
            detail::expect_unedited(ledger.changes() == changes);
        }
        return;
    }
    for (bool more = cursor.slot != ledger.none; more && visit(cursor.slot);
         more = ledger.template step<Way>(cursor, visit)) {
        detail::expect_unedited(ledger.changes() == changes);
    }
}

/// In order. `visit` may edit the list, or destroy it.
template <Direction Way, class LedgerType, class Visit>
STABLE_LIST_DETAIL_HOT_LOOP void editing_walk(LedgerType& ledger, typename LedgerType::Mark& mark,
                                              Visit visit) {
    ledger.begin_walk(mark);
    auto cursor = ledger.start(Way);
    bool more = cursor.slot != ledger.none;
    while (more) {
        mark.current = cursor.slot;
        if (!visit(cursor.slot)) {
            break;
        }
        if (STABLE_LIST_DETAIL_RARELY(mark.edited)) {
            more = !mark.ended && ledger.template step_past_edits<Way>(cursor, mark, visit);
        } else {
            more = ledger.template step<Way, true>(cursor, visit);
        }
    }
    if (mark.list_exists()) {
        ledger.end_walk();
    }
}

/// The live slots, detached ones too, by index. `visit` may erase.
template <class LedgerType, class Visit>
STABLE_LIST_DETAIL_HOT_LOOP void walk_unordered(const LedgerType& ledger, Visit visit) {
    for (std::size_t first = 0, used = ledger.used(); first < used; first += word_bits) {
        Word live = ledger.live_bits(first);
        Word left = live;
        if (live == ~Word{0}) { // a plain count, until something is erased
            std::size_t done = 0;
            do {
                if (!visit(first + done)) {
                    return;
                }
            } while (++done != word_bits && ledger.live_bits(first) == live);
            live = ledger.live_bits(first);
            left = done == word_bits ? 0 : live >> done << done;
        }
        while (left != 0) {
            if (!visit(first + detail::lowest_one(left))) {
                return;
            }
            left &= left - 1;
            if (STABLE_LIST_DETAIL_RARELY(ledger.live_bits(first) != live)) {
                live = ledger.live_bits(first);
                left &= live;
            }
        }
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_WALKS_HPP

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
#include <cstdio>
#include <iosfwd>
#include <optional> // the lightest header that declares std::hash
#include <type_traits>

#ifdef __cpp_impl_three_way_comparison
#include <compare>
#endif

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

namespace detail {

template <class Value>
inline constexpr bool is_handle = false;
template <class T, class Tag, class Index, class Generation>
inline constexpr bool is_handle<BasicHandle<T, Tag, Index, Generation>> = true;

/// A handle as `3:7` or `null`. Calls take this and not the handle, and are templates, so that a
/// program's own overload for handles is always the better match.
struct HandleText {
    template <class HandleType, std::enable_if_t<is_handle<HandleType>, int> = 0>
    HandleText(HandleType handle) noexcept {
        if (handle) {
            static_cast<void>(std::snprintf(text, sizeof text, "%lu:%lu",
                                            static_cast<unsigned long>(handle.index()),
                                            static_cast<unsigned long>(handle.generation())));
        }
    }

    char text[24] = "null";
};

} // namespace detail

/// Writes `3:7`, the slot and the generation, or `null`.
template <class Char, class Traits>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& stream,
                                             const detail::HandleText& handle) {
    return stream << static_cast<const char*>(handle.text);
}

#ifdef __cpp_impl_three_way_comparison
template <class HandleType, std::enable_if_t<detail::is_handle<HandleType>, int> = 0>
constexpr std::strong_ordering operator<=>(HandleType a, HandleType b) noexcept {
    return a.bits() <=> b.bits();
}
#endif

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

// ======== stable_list/handle_string.hpp ========

#ifndef STABLE_LIST_HANDLE_STRING_HPP
#define STABLE_LIST_HANDLE_STRING_HPP

#include <string> // too heavy for handle.hpp

namespace stable_list {

/// `3:7`, the slot and the generation, or `null`.
template <class = void>
[[nodiscard]] std::string to_string(const detail::HandleText& handle) {
    return handle.text;
}

} // namespace stable_list

#endif // STABLE_LIST_HANDLE_STRING_HPP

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
namespace detail {

template <class Kind, class T, class LedgerType>
struct StorageFor;
template <class T, class LedgerType>
struct StorageFor<Preallocated, T, LedgerType> {
    using Type = PreallocatedStorage<T, LedgerType>;
};
template <std::size_t N, class T, class LedgerType>
struct StorageFor<Inline<N>, T, LedgerType> {
    using Type = InlineStorage<N, T, LedgerType>;
};
template <class T, class LedgerType>
struct StorageFor<Paged, T, LedgerType> {
    using Type = PagedStorage<T, LedgerType>;
};

/// Turns a list's template arguments into the types that `detail` works with.
template <class T, class Options, class AllocatorType>
struct ListParts {
    using Value = T;
    using Allocator = AllocatorType;
    using HandleType = Handle<T, Options>;
    using WalkType = Walk;
    using LedgerType = Ledger<typename Options::Index, typename Options::Generation,
                              Options::wrap_generations, Options::order_cache>;
    using StorageType = typename StorageFor<typename Options::Storage, T, LedgerType>::Type;
};

} // namespace detail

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
    using Parts = detail::ListParts<T, Checked, Allocator>;
    using Elements = detail::Elements<Parts>;
    using Ledger = typename Parts::LedgerType;
    using Index = typename Checked::Index;
    using Gap = detail::Gap<Index>;
    using Stretch = detail::Stretch<Index>;
    template <class Value, class Function>
    using Visitor = detail::SlotVisitor<Value, Elements, Function>;
    static constexpr Index none = detail::no_slot<Index>;
    static constexpr detail::Direction forward = detail::Direction::forward;
    static constexpr detail::Direction backward = detail::Direction::backward;
    using Items =
        detail::ItemRange<StableList, detail::Iterator<Elements, T>, Item<Handle<T, Checked>, T>>;
    using ConstItems = detail::ItemRange<const StableList, detail::Iterator<Elements, const T>,
                                         Item<Handle<T, Checked>, const T>>;
    using Handles = detail::ItemRange<const StableList, detail::Iterator<Elements, const T>,
                                      Handle<T, Checked>>;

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
    using iterator = detail::Iterator<Elements, T>;
    using const_iterator = detail::Iterator<Elements, const T>;
    using reverse_iterator = detail::ReverseIterator<Elements, T>;
    using const_reverse_iterator = detail::ReverseIterator<Elements, const T>;
    using ordered_view = detail::OrderedView<Elements>;

    // A member that begins `template <class = void>` needs more of `T` or of the options than the
    // rest do, and so must stay out of an explicit instantiation.

    // Make. A capacity above `max_size()`, or below the number of values, throws `length_error`.
    // Copies, moves and swaps keep the handles. A moved-from list is empty.

    template <class Made = Allocator,
              std::enable_if_t<std::is_default_constructible_v<Made>, int> = 0>
    constexpr StableList() noexcept(noexcept(Made())) : elements_(Made()) {}
    constexpr explicit StableList(const Allocator& allocator) noexcept : elements_(allocator) {}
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
    [[nodiscard]] size_type size() const noexcept { return ledger().size(); }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] size_type capacity() const noexcept { return ledger().capacity(); }
    [[nodiscard]] size_type detached_count() const noexcept { return ledger().detached(); }
    /// The slots that are free now.
    [[nodiscard]] size_type available() const noexcept { return ledger().available(); }
    /// Whether an add would fail.
    [[nodiscard]] bool full() const noexcept { return detail::room_in(elements_) == 0; }
    [[nodiscard]] static constexpr size_type max_size() noexcept {
        return Elements::StorageType::max_capacity();
    }
    /// Raises the capacity. Handles hold; iterators and `Preallocated` addresses do not. O(n).
    void reserve(size_type new_capacity) { detail::reserve(elements_, new_capacity); }

    // Add. Each returns the new handle. A full list throws `length_error`, and a stale anchor
    // `out_of_range`. Emplacing tries `T(args...)`, then `T{args...}`.

    handle_type push_back(const T& value) { return add_at_back("push_back", value); }
    handle_type push_back(T&& value) { return add_at_back("push_back", std::move(value)); }
    handle_type push_front(const T& value) { return add_at_front("push_front", value); }
    handle_type push_front(T&& value) { return add_at_front("push_front", std::move(value)); }
    handle_type insert_before(handle_type anchor, const T& value) {
        return add_beside<backward>("insert_before", anchor, value);
    }
    handle_type insert_before(handle_type anchor, T&& value) {
        return add_beside<backward>("insert_before", anchor, std::move(value));
    }
    handle_type insert_after(handle_type anchor, const T& value) {
        return add_beside<forward>("insert_after", anchor, value);
    }
    handle_type insert_after(handle_type anchor, T&& value) {
        return add_beside<forward>("insert_after", anchor, std::move(value));
    }
    template <class... Args>
    handle_type emplace_back(Args&&... args) {
        return add_at_back("emplace_back", std::forward<Args>(args)...);
    }
    template <class... Args>
    handle_type emplace_front(Args&&... args) {
        return add_at_front("emplace_front", std::forward<Args>(args)...);
    }
    template <class... Args>
    handle_type emplace_before(handle_type anchor, Args&&... args) {
        return add_beside<backward>("emplace_before", anchor, std::forward<Args>(args)...);
    }
    template <class... Args>
    handle_type emplace_after(handle_type anchor, Args&&... args) {
        return add_beside<forward>("emplace_after", anchor, std::forward<Args>(args)...);
    }
    /// Adds `make(handle)`, for an element that stores its own handle. The handle is stale until
    /// the call returns, and is never issued again if `make` throws.
    template <class Make>
    handle_type push_back_with(Make&& make) {
        static_assert(std::is_invocable_v<Make&, handle_type>,
                      "stable_list: push_back_with's callback must take a handle and return a T");
        const auto build = [&](T* place, handle_type added) {
            detail::construct_from_result(elements_.allocator, place,
                                          [&]() -> T { return make(added); });
        };
        find_free_slot("push_back_with");
        return elements_.add(build, [] { return detail::AtBack{}; });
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
    bool erase(handle_type handle) noexcept {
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
    /// returns how many. It erases at once, so the predicate must not keep a reference to an
    /// element. O(n).
    template <class Predicate>
    size_type remove_if(Predicate predicate) {
        size_type count = 0;
        auto mark = elements_.ledger.mark_walk(forward);
        const auto judge = [&](handle_type handle, T& /*value*/) {
            if (detail::call_on_slot<T>(elements_, predicate, handle.index()) && !mark.ended) {
                count += erase(handle) ? 1U : 0U; // the predicate may have erased it
            }
        };
        detail::editing_walk<forward>(elements_.ledger, mark,
                                      Visitor<T, decltype(judge)>{elements_, judge});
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
        return elements_.handle(first_slot(forward));
    }
    [[nodiscard]] handle_type back_handle() const noexcept {
        return elements_.handle(first_slot(backward));
    }
    /// An erased handle also asserts, because a loop over it would end early in silence.
    [[nodiscard]] handle_type next(handle_type handle) const { return neighbour(handle, forward); }
    [[nodiscard]] handle_type prev(handle_type handle) const { return neighbour(handle, backward); }
    [[nodiscard]] handle_type handle_at_slot(size_type index) const noexcept {
        const bool live = index < ledger().used() && ledger().generation(index) != 0;
        return elements_.handle(live ? static_cast<Index>(index) : none);
    }
    /// Null if `element` is not in this list.
    [[nodiscard]] handle_type handle_of(const T& element) const noexcept {
        return elements_.handle(elements_.slot_holding(std::addressof(element)));
    }

    // Positions count from 0 at the front. These are O(1) while the order cache is fresh, and
    // otherwise scan it, or the chain, from the nearer end.

    /// Empty if the element is stale or detached.
    [[nodiscard]] std::optional<size_type> position_of(handle_type handle) const noexcept {
        if (!attached(handle)) {
            return std::nullopt;
        }
        return ledger().positions().position_of(handle.index());
    }
    /// Null past the end.
    [[nodiscard]] handle_type handle_at_position(size_type position) const noexcept {
        return elements_.handle(slot_at(position));
    }
    /// Whether `a` is drawn before `b`. False if either is stale or detached. Erases and adds at
    /// the back leave it O(1).
    [[nodiscard]] bool precedes(handle_type a, handle_type b) const noexcept {
        return attached(a) && attached(b) && ledger().positions().precedes(a.index(), b.index());
    }

    // Reorder. Each returns false, and changes nothing, if a handle is stale.

    bool move_to_front(handle_type handle) noexcept {
        return move_into(handle, ledger().gap_after(none));
    }
    bool move_to_back(handle_type handle) noexcept {
        return move_into(handle, ledger().gap_before(none));
    }
    bool move_before(handle_type handle, handle_type anchor) noexcept {
        return attached(anchor) && move_into(handle, ledger().gap_before(anchor.index()));
    }
    bool move_after(handle_type handle, handle_type anchor) noexcept {
        return attached(anchor) && move_into(handle, ledger().gap_after(anchor.index()));
    }
    /// Afterwards the element is at `position`, or last if that is past the end.
    bool move_to_position(handle_type handle, size_type position) noexcept {
        const Index there = slot_at(position);
        return move_into(handle, precedes(handle, elements_.handle(there))
                                     ? ledger().gap_after(there)
                                     : ledger().gap_before(there));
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
    [[nodiscard]] Items items() noexcept { return Items(*this); }
    [[nodiscard]] ConstItems items() const noexcept { return ConstItems(*this); }
    [[nodiscard]] Handles handles() const noexcept { return Handles(*this); }

    /// A random-access view, which many threads may use at once, until the order next changes.
    /// It costs an `optimize()`.
    template <bool Cached = Checked::order_cache>
    [[nodiscard]] ordered_view ordered() noexcept {
        static_assert(Cached, "stable_list: ordered() needs order_cache = true");
        optimize();
        return ordered_view(elements_);
    }

    /// Calls `function(value)` or `function(handle, value)` in order; it may return `Walk::stop`.
    /// On a non-const list it may add, erase, detach and move any elements. Each one present at
    /// the start is visited once, unless it is erased, detached or moved before its turn.
    template <class Function>
    void for_each(Function&& function) {
        editing_walk<forward>(function);
    }
    template <class Function>
    void for_each(Function&& function) const {
        detail::walk<forward>(ledger(), Visitor<const T, Function>{elements_, function});
    }
    template <class Function>
    void for_each_reverse(Function&& function) {
        editing_walk<backward>(function);
    }
    template <class Function>
    void for_each_reverse(Function&& function) const {
        detail::walk<backward>(ledger(), Visitor<const T, Function>{elements_, function});
    }
    /// By slot index. The only edit allowed from `function` is erasing. O(slots ever used).
    template <class Function>
    void for_each_unordered(Function&& function) {
        detail::walk_unordered(ledger(), Visitor<T, Function>{elements_, function});
    }
    template <class Function>
    void for_each_unordered(Function&& function) const {
        detail::walk_unordered(ledger(), Visitor<const T, Function>{elements_, function});
    }

    // Z order. Sorts are stable, move no `T`, and leave the old order if the comparison throws. A
    // comparison may look elements up, but not walk or edit.

    /// O(n log n), and about n comparisons if nearly sorted.
    template <class Compare = detail::Less>
    void sort(Compare less = {}) {
        sort<Compare&>(iterator_at(first_slot(forward)), end(), less);
    }
    template <class Compare = detail::Less>
    void sort(const_iterator first, const_iterator last, Compare less = {}) {
        detail::expect_no_walk(ledger());
        detail::sort_by_comparison(
            elements_.ledger, stretch_of("sort", first, last),
            [&](Index a, Index b) { return static_cast<bool>(less(value_in(a), value_in(b))); });
    }
    /// `key` is a callable or member pointer that gives a number, an enum, or a pair or tuple of
    /// them. -0 equals +0, and NaN goes last. O(n) with the order cache.
    template <class KeyOf>
    void sort_by_key(KeyOf key) {
        sort_by_key<KeyOf&>(iterator_at(first_slot(forward)), end(), key);
    }
    template <class KeyOf>
    void sort_by_key(const_iterator first, const_iterator last, KeyOf key) {
        detail::expect_no_walk(ledger());
        detail::sort_by_keys(elements_.ledger, stretch_of("sort_by_key", first, last),
                             [&](Index slot) { return detail::extract_key(key, value_in(slot)); });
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
        Index before = last_not_after(ledger().after(slot, backward), value, less);
        Index ahead = ledger().after(slot, forward);
        if (before == ledger().after(slot, backward) && ahead != none &&
            less(value_in(ahead), value)) {
            do {
                before = std::exchange(ahead, ledger().after(ahead, forward));
            } while (ahead != none && !less(value, value_in(ahead)));
        }
        return move_into(handle, ledger().gap_after(before));
    }
    /// O(n).
    void reverse() {
        detail::expect_no_walk(ledger());
        elements_.ledger.reverse();
    }

    // Hide and undo. A detached element keeps its handle and address, but has no place in the
    // order: `size()` and ordered walks leave it out. Any `move_` call puts it back.

    /// False if the element is stale or already detached.
    bool detach(handle_type handle) noexcept {
        const bool was_attached = attached(handle);
        if (was_attached) {
            elements_.ledger.detach(handle.index());
        }
        return was_attached;
    }
    [[nodiscard]] bool attached(handle_type handle) const noexcept {
        return contains(handle) && ledger().attached(handle.index());
    }

    // As `std::list`.

    iterator insert(const_iterator position, const T& value) {
        return add_before("insert", position, value);
    }
    iterator insert(const_iterator position, T&& value) {
        return add_before("insert", position, std::move(value));
    }
    /// If the values do not fit, or making one throws, none is added.
    iterator insert(const_iterator position, size_type count, const T& value) {
        return detail::insert_all(*this, "insert", position, detail::repeat(count, value));
    }
    template <class Input, class = detail::IteratorCategory<Input>>
    iterator insert(const_iterator position, Input first, Input last) {
        return detail::insert_range(*this, position, first, last);
    }
    /// Makes the old handles stale. If the values are known not to fit, nothing changes.
    void assign(size_type count, const T& value) {
        const T copy(value); // NOLINT(performance-unnecessary-copy-initialization): it may be ours
        detail::assign_all(*this, detail::repeat(count, copy));
    }
    template <class Input, class = detail::IteratorCategory<Input>>
    void assign(Input first, Input last) {
        detail::assign_all(*this, detail::RangeFeed<Input>(first, last));
    }
    void assign(std::initializer_list<T> values) { assign(values.begin(), values.end()); }
    template <class = void>
    void resize(size_type count) {
        detail::resize(*this, count);
    }
    void resize(size_type count, const T& value) { detail::resize(*this, count, value); }
    /// Returns how many it erased. `value` may be an element, or belong to one. O(n).
    template <class = void>
    size_type remove(const T& value) {
        return detail::remove_equal(*this, value);
    }
    /// Erases each element that equals the one before it, and returns how many. O(n).
    template <class Equal = detail::Equal>
    size_type unique(Equal equal = {}) {
        return remove_if([&](handle_type handle, T& value) {
            const Index before = ledger().after(handle.index(), backward);
            return before != none && equal(elements_.value(before), value);
        });
    }
    template <class... Args>
    iterator emplace(const_iterator position, Args&&... args) {
        return add_before("emplace", position, std::forward<Args>(args)...);
    }
    /// Returns the next element that the destructor left alive.
    iterator erase(const_iterator position) {
        const Index slot = slot_under(position);
        STABLE_LIST_ASSERT(slot != none, "stable_list: cannot erase end()");
        return iterator_at(elements_.erase_and_step(slot));
    }
    iterator erase(const_iterator first, const_iterator last) {
        Index slot = slot_under(first);
        const auto stop = elements_.ledger.follow(slot_under(last));
        STABLE_LIST_ASSERT(leads_to(slot, stop.current),
                           "stable_list: the range's last comes before its first");
        while (slot != none && slot != stop.current) {
            slot = elements_.erase_and_step(slot);
        }
        return iterator_at(stop.current);
    }
    /// Moves one element before `position`. `source` must be this list, else `invalid_argument`.
    void splice(const_iterator position, StableList& source, const_iterator element) {
        splice(position, source, element, std::next(element));
    }
    /// Moves a range, which must not hold `position`. O(length of the range).
    void splice(const_iterator position, StableList& source, const_iterator first,
                const_iterator last) {
        if (&source != this) {
            detail::fail_other_list();
        }
        const Index anchor = attached_slot_under("splice", position);
        auto [slot, stop] = stretch_of("splice", first, last);
        while (slot != stop && anchor != stop) {
            const Index moving = std::exchange(slot, ledger().after(slot, forward));
            STABLE_LIST_ASSERT(moving != anchor || slot == stop,
                               "stable_list: splice's position is inside the range");
            elements_.ledger.move(moving, ledger().gap_before(anchor));
        }
    }
    void
    swap(StableList& other) noexcept(noexcept(std::declval<detail::Transferable<Parts>&>().swap(
        std::declval<detail::Transferable<Parts>&>()))) {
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
    void optimize() noexcept { elements_.ledger.optimize(); }
    /// Whether every invariant holds. O(slots ever used).
    [[nodiscard]] bool validate() const noexcept { return ledger().valid(); }

private:
    friend struct detail::Access;

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE const Ledger& ledger() const noexcept {
        return elements_.ledger;
    }
    [[nodiscard]] Index first_slot(detail::Direction way) const noexcept {
        return ledger().after(none, way);
    }
    /// Whether stepping forward from `slot` reaches `stop`. O(distance).
    [[nodiscard]] bool leads_to(Index slot, Index stop) const noexcept {
        while (slot != stop && slot != none && stop != none) {
            slot = ledger().after(slot, forward);
        }
        return slot == stop || stop == none;
    }

    template <detail::Direction Way, class Function>
    STABLE_LIST_DETAIL_INLINE void editing_walk(Function& function) {
        auto mark = elements_.ledger.mark_walk(Way);
        detail::editing_walk<Way>(elements_.ledger, mark,
                                  Visitor<T, Function>{elements_, function});
    }

    /// The last slot, from `slot` backwards, that `value` does not sort before; or `none`.
    template <class Compare>
    [[nodiscard]] Index last_not_after(Index slot, const T& value, Compare& less) const {
        while (slot != none && less(value, value_in(slot))) {
            slot = ledger().after(slot, backward);
        }
        return slot;
    }
    template <class Value, class Compare>
    handle_type add_sorted(Value&& value, Compare& less) {
        const Index before = last_not_after(first_slot(backward), value, less);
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
        return first_slot(way);
    }
    [[nodiscard]] handle_type neighbour(handle_type handle, detail::Direction way) const {
        STABLE_LIST_ASSERT(
            !handle || contains(handle),
            "stable_list: next() or prev() of an erased handle; step before erasing");
        return elements_.handle(contains(handle) ? ledger().after(handle.index(), way) : none);
    }

    [[nodiscard]] iterator iterator_at(Index slot) const noexcept { return {&elements_, {slot}}; }
    [[nodiscard]] Index slot_under(const const_iterator& position) const {
        return detail::Access::slot<Elements>(elements_, position);
    }

    [[nodiscard]] Index attached_slot_under(const char* call,
                                            const const_iterator& position) const {
        const Index slot = slot_under(position);
        if (slot != none && !ledger().attached(slot)) {
            detail::fail_stale(call);
        }
        return slot;
    }
    [[nodiscard]] Stretch stretch_of(const char* call, const const_iterator& first,
                                     const const_iterator& last) const {
        const Stretch stretch{attached_slot_under(call, first), attached_slot_under(call, last)};
        STABLE_LIST_ASSERT(leads_to(stretch.first, stretch.stop),
                           "stable_list: the range's last comes before its first");
        return stretch;
    }
    [[nodiscard]] Index slot_at(size_type position) const noexcept {
        return position < size() ? ledger().positions().slot_at(position) : none;
    }

    bool move_into(handle_type handle, Gap gap) noexcept {
        if (!contains(handle)) {
            return false;
        }
        elements_.ledger.move(handle.index(), gap);
        return true;
    }

    STABLE_LIST_DETAIL_INLINE void find_free_slot(const char* call) {
        if (ledger().first_free() == none) {
            detail::supply_slot(elements_, call);
        }
    }
    template <class FindGap, class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type add(const char* call, FindGap find_gap, Args&&... args) {
        const auto build = [&](T* place, handle_type /*added*/) {
            detail::construct(elements_.allocator, place, std::forward<Args>(args)...);
        };
        find_free_slot(call);
        return elements_.add(build, find_gap);
    }
    template <class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type add_at_back(const char* call, Args&&... args) {
        const auto find_gap = [] { return detail::AtBack{}; };
        return add(call, find_gap, std::forward<Args>(args)...);
    }
    template <class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type add_at_front(const char* call, Args&&... args) {
        const auto find_gap = [this] { return ledger().gap_after(none); };
        return add(call, find_gap, std::forward<Args>(args)...);
    }
    template <detail::Direction Side, class... Args>
    STABLE_LIST_DETAIL_INLINE handle_type add_beside(const char* call, handle_type anchor,
                                                     Args&&... args) {
        const auto find_gap = [&] {
            if (!attached(anchor)) {
                detail::fail_stale(call);
            }
            return Side == forward ? ledger().gap_after(anchor.index())
                                   : ledger().gap_before(anchor.index());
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

    detail::Transferable<Parts> elements_;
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
/// so an entry never answers for a later element in the same slot.
///
/// Calls are O(1) and allocate nothing unless they say otherwise. A value keeps its address until
/// it is erased or the map grows.
template <class HandleType, class V, class Allocator = std::allocator<V>>
class HandleMap {
    using Index = typename HandleType::index_type;
    using Generation = typename HandleType::generation_type;

public:
    using handle_type = HandleType;
    using mapped_type = V;
    using allocator_type = Allocator;
    using size_type = std::size_t;
    using iterator = detail::ItemIterator<detail::MapIterator<HandleMap, V>, Item<HandleType, V>>;
    using const_iterator = detail::ItemIterator<detail::MapIterator<const HandleMap, const V>,
                                                Item<HandleType, const V>>;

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
        if (detail::Access::elements(values_).encloses(other)) {
            const HandleMap copy(other, other.get_allocator()); // `other` dies with our values
            assign(copy);
        } else if (this != &other) {
            assign(other);
        }
        return *this;
    }
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): unequal allocators have to allocate
    HandleMap& operator=(HandleMap&& other) noexcept(std::is_nothrow_move_assignable_v<Values>) {
        if (this != &other) {
            assign(HandleMap(std::move(other))); // one of our values may own `other`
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

    /// Adds or replaces the entry of an element of `list`. False, and no change, if the handle is
    /// stale there. It allocates if it has to grow to the list's capacity.
    template <class List, class Value = V>
    bool set(const List& list, handle_type handle, Value&& value) {
        if (!list.contains(handle)) {
            return false;
        }
        if (handle.index() < capacity()) {
            return insert_or_assign(handle, std::forward<Value>(value));
        }
        place_after([&, wanted = list.capacity()] { reserve(wanted); }, handle,
                    std::forward<Value>(value));
        return true;
    }

    /// Replaces whatever generation holds the slot. False for null or an index past the capacity.
    template <class Value = V>
    bool insert_or_assign(handle_type handle, Value&& value) {
        if (handle.generation() == 0 || handle.index() >= capacity()) {
            return false;
        }
        Row& row = rows_[handle.index()];
        if (row.generation == 0) {
            place(handle, std::forward<Value>(value));
        } else if constexpr (std::is_assignable_v<V&, Value>) {
            if (!is_same_object(value_in(row), value)) { // moving onto itself may empty it
                value_in(row) = std::forward<Value>(value);
            }
            row.generation = handle.generation();
        } else if (!values_.full()) {
            place(handle, std::forward<Value>(value));
        } else {
            place_after([&] { erase(handle_at_slot(handle.index())); }, handle,
                        std::forward<Value>(value));
        }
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
    struct OneValue : ValueOptions {
        using Storage = Inline<1>;
    };

    [[nodiscard]] V& value_in(Row row) const noexcept {
        return detail::Access::elements(values_).value(row.entry);
    }
    [[nodiscard]] V* address_or_null(handle_type handle) const noexcept {
        return contains(handle) ? std::addressof(value_in(rows_[handle.index()])) : nullptr;
    }

    template <class Value>
    static bool is_same_object(const V& entry, [[maybe_unused]] const Value& value) noexcept {
        if constexpr (std::is_same_v<Value, std::remove_cv_t<V>>) {
            return std::addressof(entry) == std::addressof(value);
        } else {
            return false;
        }
    }

    /// Builds the new value before it destroys the old one, which may be the argument.
    template <class Value>
    void place(handle_type handle, Value&& value) {
        const Row added{handle.generation(),
                        values_.emplace_back(std::forward<Value>(value)).index()};
        const Row old = std::exchange(rows_[handle.index()], added);
        if (old.generation != 0) {
            values_.erase(values_.handle_at_slot(old.entry));
        }
    }

    /// For when `make_room()` may destroy or move the argument.
    template <class MakeRoom, class Value>
    void place_after(MakeRoom make_room, handle_type handle, Value&& value) {
        if constexpr (std::is_move_constructible_v<V>) {
            StableList<V, OneValue, Allocator> held(get_allocator());
            held.emplace_back(std::forward<Value>(value));
            make_room();
            place(handle, std::move(held.front()));
        } else {
            make_room();
            place(handle, std::forward<Value>(value));
        }
    }

    template <class Map>
    void assign(Map&& other) {
        rows_.clear(); // so that no row outlives its value, whatever throws
        detail::Rollback drop_values([&] { values_.clear(); });
        values_ = std::forward<Map>(other).values_;
        rows_ = std::forward<Map>(other).rows_;
        drop_values.cancel();
    }

    Values values_; // a list already knows how to own values under any allocator
    std::vector<Row, RowAllocator> rows_;
};

} // namespace stable_list

#endif // STABLE_LIST_HANDLE_MAP_HPP

// ======== stable_list/append.hpp ========

#ifndef STABLE_LIST_APPEND_HPP
#define STABLE_LIST_APPEND_HPP

#include <type_traits>
#include <utility>
#include <vector>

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

    std::vector<OldHandle> old_handles; // listed first, as `source` may be `destination`
    const auto& ledger = detail::Access::elements(source).ledger;
    old_handles.reserve(ledger.size() + ledger.detached());
    for (const OldHandle old : source.handles()) {
        old_handles.push_back(old);
    }
    std::as_const(source).for_each_unordered([&](OldHandle old, const auto& /*value*/) {
        if (!source.attached(old)) {
            old_handles.push_back(old);
        }
    });
    HandleMap<OldHandle, Handle<T, Options>> renamed(ledger.used());
    detail::make_room(detail::Access::elements(destination), "append_all", old_handles.size());

    detail::Rollback erase_added([&] {
        for (const auto item : renamed) {
            destination.erase(item.value);
        }
    });
    for (const OldHandle old : old_handles) {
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
    }
    erase_added.cancel();

    if constexpr (moves) {
        for (const OldHandle old : old_handles) {
            source.erase(old);
        }
    }
    for (const OldHandle old : old_handles) {
        if (T* const element = destination.get(*renamed.get(old))) { // a fixup may erase
            fixup(*element, std::as_const(renamed));
        }
    }
    return renamed;
}

} // namespace stable_list

#endif // STABLE_LIST_APPEND_HPP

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
    (detail::append_text(text, parts), ...);
    return text;
}

/// Text from a file, made fit for a message.
inline std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 60;
    return detail::joined("\"", text.substr(0, longest), text.size() > longest ? "...\"" : "\"");
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP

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
    return slot == no_slot<Index> ? "none" : detail::joined(slot);
}

/// The slots that `next` leads through. It is bounded, as a damaged list is worth dumping too.
template <class Index, class Next>
std::string trail(Index slot, std::size_t used, Next next) {
    std::string text;
    for (std::size_t steps = 0; slot < used && steps < used; ++steps, slot = next(slot)) {
        text += detail::joined(" ", slot);
    }
    return text;
}

template <class LedgerType, class Index>
std::string slot_state(const LedgerType& ledger, Index slot) {
    switch (ledger.state(slot)) {
    case SlotState::attached:
        return detail::joined("prev ", detail::slot_name(ledger.after(slot, Direction::backward)),
                              ", next ", detail::slot_name(ledger.after(slot, Direction::forward)));
    case SlotState::detached:
        return "detached";
    case SlotState::free:
        return "free";
    case SlotState::retired:
        return "retired";
    case SlotState::in_transit:
        break;
    }
    return "being built or destroyed";
}

} // namespace detail

/// The order, the free stack and every used slot, as lines for a log. `describe(value)`, if given,
/// returns a string or a number to show beside each element. The wording may change.
template <class T, class Options, class Allocator, class Describe = std::nullptr_t>
[[nodiscard]] std::string dump(const StableList<T, Options, Allocator>& list,
                               [[maybe_unused]] Describe describe = nullptr) {
    using Index = typename Options::Index;
    const auto& ledger = detail::Access::elements(list).ledger;
    const std::size_t used = ledger.used();
    const auto next = [&](Index slot) { return ledger.after(slot, detail::Direction::forward); };
    const auto next_free = [&](Index slot) { return ledger.next_free(slot); };
    std::string text =
        detail::joined("size ", list.size(), ", capacity ", list.capacity(), ", available ",
                       list.available(), "\norder:", detail::trail(next(ledger.none), used, next),
                       "\nfree stack:", detail::trail(ledger.first_free(), used, next_free), "\n");
    for (Index slot = 0; slot < static_cast<Index>(used); ++slot) {
        text += detail::joined("slot ", slot, ": generation ", ledger.last_generation(slot), ", ",
                               detail::slot_state(ledger, slot));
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
#include <vector>

// What `Writer` and `Reader` agree on: the types they carry, and the byte order.

namespace stable_list::detail {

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

/// At their full width, little-endian.
template <class Number>
void append_numbers(std::vector<std::byte>& buffer, const Number* numbers, std::size_t count) {
    const std::size_t start = buffer.size();
    buffer.resize(start + count * sizeof(Number));
    detail::copy_little_endian<sizeof(Number)>(buffer.data() + start, numbers, count);
}

template <class Number>
Number load_number(const std::byte* from) noexcept {
    Number number{};
    detail::copy_little_endian<sizeof number>(&number, from, 1);
    return number;
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_BYTES_HPP

// ======== stable_list/detail/support/hashing.hpp ========

#ifndef STABLE_LIST_DETAIL_SUPPORT_HASHING_HPP
#define STABLE_LIST_DETAIL_SUPPORT_HASHING_HPP

#include <cstdint>

// The steps of XXH64, which the snapshot's checksum and `state_hash` share.

namespace stable_list::detail::xxh {

using Lane = std::uint64_t;

inline constexpr Lane p1 = 0x9E3779B185EBCA87;
inline constexpr Lane p2 = 0xC2B2AE3D27D4EB4F;
inline constexpr Lane p3 = 0x165667B19E3779F9;
inline constexpr Lane p4 = 0x85EBCA77C2B2AE63;
inline constexpr Lane p5 = 0x27D4EB2F165667C5;

constexpr Lane rotated(Lane word, unsigned by) noexcept {
    return word << by | word >> (64 - by);
}

constexpr Lane stirred(Lane lane, Lane input) noexcept {
    return xxh::rotated(lane + input * p2, 31) * p1;
}

constexpr Lane merged(Lane hash, Lane lane) noexcept {
    return (hash ^ xxh::stirred(0, lane)) * p1 + p4;
}

constexpr Lane finished(Lane hash) noexcept {
    hash = (hash ^ hash >> 33U) * p2;
    hash = (hash ^ hash >> 29U) * p3;
    return hash ^ hash >> 32U;
}

} // namespace stable_list::detail::xxh

#endif // STABLE_LIST_DETAIL_SUPPORT_HASHING_HPP

// ======== stable_list/saving/checksum.hpp ========

#ifndef STABLE_LIST_SAVING_CHECKSUM_HPP
#define STABLE_LIST_SAVING_CHECKSUM_HPP

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace stable_list::detail {

/// XXH64 with seed 0: several times as fast as a portable CRC, and other tools can compute it.
inline std::uint64_t checksum(const std::byte* data, std::size_t size) noexcept {
    using namespace xxh;
    Lane hash = p5;
    std::size_t at = 0;
    if (size >= 32) {
        Lane a = p1 + p2;
        Lane b = p2;
        Lane c = 0;
        Lane d = 0 - p1;
        for (; size - at >= 32; at += 32) {
            a = stirred(a, load_number<Lane>(data + at));
            b = stirred(b, load_number<Lane>(data + at + 8));
            c = stirred(c, load_number<Lane>(data + at + 16));
            d = stirred(d, load_number<Lane>(data + at + 24));
        }
        hash = rotated(a, 1) + rotated(b, 7) + rotated(c, 12) + rotated(d, 18);
        for (const Lane lane : {a, b, c, d}) {
            hash = merged(hash, lane);
        }
    }
    hash += size;
    for (; size - at >= 8; at += 8) {
        hash = rotated(hash ^ stirred(0, load_number<Lane>(data + at)), 27) * p1 + p4;
    }
    for (; size - at >= 4; at += 4) {
        hash = rotated(hash ^ load_number<std::uint32_t>(data + at) * p1, 23) * p2 + p3;
    }
    for (; at < size; ++at) {
        hash = rotated(hash ^ load_number<std::uint8_t>(data + at) * p5, 11) * p1;
    }
    return finished(hash);
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_CHECKSUM_HPP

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
    return {error, detail::joined(parts...)};
}

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_SAVING_LOAD_RESULT_HPP

// ======== stable_list/saving/input.hpp ========

#ifndef STABLE_LIST_SAVING_INPUT_HPP
#define STABLE_LIST_SAVING_INPUT_HPP

#include <cstddef>
#include <cstdint>
#include <utility>

namespace stable_list::detail {

/// The bytes that a `Reader` has left, what is left of its limits, and its first failure.
class Input {
public:
    Input(const void* data, std::size_t size, const LoadLimits& limits) noexcept
        : next_(static_cast<const std::byte*>(data)), remaining_(size), limits_(limits) {}

    [[nodiscard]] const std::byte* peek() const noexcept { return next_; }
    [[nodiscard]] std::size_t remaining() const noexcept { return remaining_; }
    [[nodiscard]] const LoadResult& result() const noexcept { return result_; }
    [[nodiscard]] bool may_nest() const noexcept { return limits_.max_depth != 0; }

    [[nodiscard]] std::uint32_t codec_version() const noexcept { return codec_version_; }
    void set_codec_version(std::uint32_t version) noexcept { codec_version_ = version; }

    /// Keeps the first failure, after which no bytes are left.
    void stop(LoadResult outcome) noexcept {
        if (result_ && !outcome) {
            result_ = std::move(outcome);
            remaining_ = 0;
        }
    }

    /// Fails unless there are `size` bytes to take.
    bool has(std::size_t size) {
        if (STABLE_LIST_DETAIL_RARELY(size > remaining_)) {
            stop_at_end();
            return false;
        }
        return true;
    }

    const std::byte* take(std::size_t size) noexcept {
        remaining_ -= size;
        return std::exchange(next_, next_ + size);
    }

    /// The limits for what a snapshot holds. `leave` charges this input for what that spent.
    [[nodiscard]] LoadLimits limits_inside() const noexcept {
        return {limits_.max_capacity, limits_.max_depth - 1};
    }
    void leave(const Input& inside) noexcept { limits_.max_capacity = inside.limits_.max_capacity; }

    /// Returns the limits for a destination that takes `capacity`, and keeps the rest for others.
    LoadLimits spend(std::size_t capacity) noexcept {
        const LoadLimits before = limits_;
        limits_.max_capacity -= capacity < before.max_capacity ? capacity : before.max_capacity;
        return before;
    }

private:
    STABLE_LIST_DETAIL_OUTLINE void stop_at_end() {
        stop({LoadError::truncated, "a read went past the end of the data"});
    }

    const std::byte* next_;
    std::size_t remaining_;
    LoadLimits limits_;
    std::uint32_t codec_version_ = 0;
    LoadResult result_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_INPUT_HPP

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

/// Reads what a `Writer` wrote. The first failure sticks, and later reads give zero, so one test at
/// the end is enough. It does not own the data.
class Reader {
public:
    Reader(const void* data, std::size_t size, const LoadLimits& limits = {}) noexcept
        : input_(data, size, limits) {}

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
            return input_.has(sizeof(Value))
                       ? detail::load_number<Value>(input_.take(sizeof(Value)))
                       : 0;
        } else if constexpr (detail::is_handle<Value>) {
            const auto index = read<typename Value::index_type>();
            const auto generation = read<typename Value::generation_type>();
            return result() ? Value::from_parts(index, generation) : Value{};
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
        if (count > remaining() / (bytes_each == 0 ? 1 : bytes_each)) {
            input_.stop(detail::failure(LoadError::invalid_contents, "a count or length of ", count,
                                        " is more than the remaining ", remaining(),
                                        " bytes can hold"));
            return 0;
        }
        return detail::WideInteger{count}.as<std::size_t>();
    }

    void read_bytes(void* destination, std::size_t size) {
        if (size != 0 && input_.has(size)) {
            std::memcpy(destination, input_.take(size), size);
        } else if (size != 0) {
            std::memset(destination, 0, size);
        }
    }

    /// Fails the load, unless it has failed already.
    void fail(std::string why) { input_.stop({LoadError::bad_value, std::move(why)}); }

    /// Inside a codec, the `version` of the codec that wrote the snapshot. Otherwise 0.
    [[nodiscard]] std::uint32_t version() const noexcept { return input_.codec_version(); }
    /// The bytes not yet read; 0 after a failure.
    [[nodiscard]] std::size_t remaining() const noexcept { return input_.remaining(); }
    [[nodiscard]] const LoadResult& result() const noexcept { return input_.result(); }
    explicit operator bool() const noexcept { return static_cast<bool>(result()); }

private:
    friend struct detail::Access;

    std::uint64_t read_byte() {
        return input_.has(1) ? std::to_integer<std::uint64_t>(*input_.take(1)) : 0;
    }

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
        return result() ? integer : detail::WideInteger{};
    }

    detail::Input input_;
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
            detail::append_numbers(*buffer_, &value, 1);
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
    friend struct detail::Access;

    /// The sign and 6 bits, then 7 bits a byte. A set top bit means that another byte follows.
    void write_integer(detail::WideInteger integer) {
        std::uint64_t group = (integer.magnitude & 0x3FU) << 1U | (integer.negative ? 1U : 0U);
        for (std::uint64_t rest = integer.magnitude >> 6U; rest != 0; rest >>= 7U) {
            buffer_->push_back(static_cast<std::byte>(group | 0x80U));
            group = rest & 0x7FU;
        }
        buffer_->push_back(static_cast<std::byte>(group));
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
        return detail::joined("<", detail::name_of_carried<Value>(), ">");
    } else if constexpr (is_raw_codec<Codec>) {
        return detail::joined(detail::declared_tag(codec), "<raw ", sizeof(Value),
                              little_endian() ? " little-endian>" : " big-endian>");
    } else {
        return detail::declared_tag(codec);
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
        std::vector<std::byte>& buffer = Access::buffer(out);
        const std::size_t start = buffer.size();
        Rollback cut_back([&] { buffer.resize(start); });
        std::uint64_t length = 0;
        detail::append_numbers(buffer, magic, sizeof magic);
        detail::append_numbers(buffer, &format_version, 1);
        detail::append_numbers(buffer, &length, 1);
        out.write(label.kind);
        out.write(label.index_bytes);
        out.write(label.generation_bytes);
        out.write(label.tag);
        out.write(label.codec_version);
        write_contents();
        length = buffer.size() - start + checksum_size;
        detail::copy_little_endian<sizeof length>(&buffer[start + length_at], &length, 1);
        const std::uint64_t sum = checksum(&buffer[start], buffer.size() - start);
        detail::append_numbers(buffer, &sum, 1);
        cut_back.cancel();
    }

    /// If the next snapshot is intact and has this label, calls `read_contents(reader)` with a
    /// reader that ends where the contents do. `alone` refuses data after the snapshot.
    template <class ReadContents>
    static LoadResult read(Reader& reader, const Label& label, bool alone,
                           ReadContents read_contents) {
        Input& in = Access::input(reader);
        in.stop(inspect_header(in, alone));
        if (in.result()) {
            const auto length = WideInteger{length_of(in)}.as<std::size_t>();
            Reader contents(in.take(length) + header_size, length - header_size - checksum_size,
                            in.limits_inside());
            Input& inside = Access::input(contents);
            inside.stop(read_label(contents, label));
            in.stop(contents ? read_contents(contents) : contents.result());
            in.leave(inside);
        }
        return in.result();
    }

    template <class Number>
    static void write_array(Writer& out, const std::vector<Number>& numbers) {
        out.write(numbers.size());
        detail::append_numbers(Access::buffer(out), numbers.data(), numbers.size());
    }

    template <class Number>
    static void read_array(Reader& in, std::vector<Number>& numbers) {
        numbers.resize(in.read_count(sizeof(Number)));
        detail::copy_little_endian<sizeof(Number)>(
            numbers.data(), Access::input(in).take(numbers.size() * sizeof(Number)),
            numbers.size());
    }

private:
    static std::uint64_t length_of(const Input& in) noexcept {
        return load_number<std::uint64_t>(in.peek() + length_at);
    }

    static LoadResult inspect_header(const Input& in, bool alone) {
        const std::size_t size = in.remaining();
        if (size >= sizeof magic && std::memcmp(in.peek(), magic, sizeof magic) != 0) {
            return {LoadError::wrong_format, "this is not a snapshot: it does not begin with SLST"};
        }
        if (size < header_size) {
            return failure(LoadError::truncated, "the snapshot is cut short at ", size, " bytes");
        }
        const auto version = load_number<std::uint32_t>(in.peek() + sizeof magic);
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
        if (checksum(in.peek(), summed) != load_number<std::uint64_t>(in.peek() + summed)) {
            return {LoadError::bad_checksum, "the snapshot is damaged: its checksum is wrong"};
        }
        if (alone && length < size) {
            return failure(LoadError::wrong_format, size - length,
                           " bytes follow the snapshot; use a Reader for a file that holds more");
        }
        if (!in.may_nest()) {
            return {LoadError::over_limit, "snapshots nest deeper than LoadLimits::max_depth"};
        }
        return {};
    }

    static LoadResult read_label(Reader& in, const Label& expected) {
        const Label found{in.read<ContainerKind>(), in.read<std::uint8_t>(),
                          in.read<std::uint8_t>(), in.read<std::string>(),
                          in.read<std::uint32_t>()};
        Access::input(in).set_codec_version(found.codec_version);
        if (found.kind != expected.kind) {
            return failure(LoadError::wrong_type, "the snapshot is not of a ",
                           expected.kind == ContainerKind::list ? "StableList" : "HandleMap");
        }
        return detail::compare_labels(found, expected);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_ENVELOPE_HPP

// ======== stable_list/saving/layout.hpp ========

#ifndef STABLE_LIST_SAVING_LAYOUT_HPP
#define STABLE_LIST_SAVING_LAYOUT_HPP

#include <cstddef>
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
                detail::prefetch_in_array(layout.generations.data(), listed[at + distance]);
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
    Layout<Handle<T, Options>> layout;
    layout.capacity = list.capacity();
    layout.wrap_generations = Options::wrap_generations;
    layout.generations.resize(ledger.used());
    for (Index slot = 0, used = static_cast<Index>(ledger.used()); slot < used; ++slot) {
        layout.generations[slot] = ledger.last_generation(slot);
        const detail::SlotState state = ledger.state(slot);
        if (state == detail::SlotState::detached) {
            layout.detached.push_back(slot);
        } else if (state == detail::SlotState::in_transit) { // as in a copy
            layout.free_stack.push_back(slot);
        }
    }
    for (Index slot = ledger.first_free(); slot != ledger.none; slot = ledger.next_free(slot)) {
        layout.free_stack.push_back(slot);
    }
    layout.order.resize(list.size());
    Index* next = layout.order.data();
    list.for_each([&](Handle<T, Options> handle, const T& /*value*/) { *next++ = handle.index(); });
    return layout;
}

} // namespace stable_list

#endif // STABLE_LIST_SAVING_LAYOUT_HPP

// ======== stable_list/saving/load_checks.hpp ========

#ifndef STABLE_LIST_SAVING_LOAD_CHECKS_HPP
#define STABLE_LIST_SAVING_LOAD_CHECKS_HPP

#include <cstddef>
#include <vector>

namespace stable_list::detail {

/// Fails unless some list could be in this state.
template <class Rules, class LayoutType>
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
        const bool exhausted = Rules::exhausted(layout.generations[slot]);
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
            return {LoadError::too_small,
                    detail::joined("the data needs capacity ", needed,
                                   ", and the destination holds ", most),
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

// ======== stable_list/saving/restore.hpp ========

#ifndef STABLE_LIST_SAVING_RESTORE_HPP
#define STABLE_LIST_SAVING_RESTORE_HPP

#include <cstddef>
#include <memory>
#include <type_traits>

namespace stable_list {
namespace detail {

/// The layout after `clear()` and `count` adds.
template <class Rules, class HandleType>
Layout<HandleType> refilled(Layout<HandleType> layout, std::size_t count) {
    layout.order = layout.detached = layout.free_stack = {};
    for (std::size_t slot = 0; slot < layout.generations.size() || layout.order.size() < count;
         ++slot) {
        auto& generation = slot < layout.generations.size() ? layout.generations[slot]
                                                            : layout.generations.emplace_back();
        if (Rules::exhausted(generation)) {
            continue;
        }
        const bool wanted = layout.order.size() < count;
        (wanted ? layout.order : layout.free_stack)
            .push_back(static_cast<typename HandleType::index_type>(slot));
        generation = wanted ? Rules::after(generation) : generation;
    }
    return layout;
}

/// `restore`, which asks `approves()` once all the values are built, and else discards them.
template <class T, class Options, class Allocator, class MakeValue, class Approves>
LoadResult restore_if(StableList<T, Options, Allocator>& list,
                      const Layout<Handle<T, Options>>& layout, MakeValue& make_value,
                      const LoadLimits& limits, Approves approves) {
    using HandleType = Handle<T, Options>;
    using Elements = detail::Elements<detail::ListParts<T, Options, Allocator>>;
    constexpr bool may_fail = std::is_invocable_v<MakeValue&, HandleType, LoadResult&>;
    static_assert(may_fail || std::is_invocable_v<MakeValue&, HandleType>,
                  "stable_list: make_value must take (handle) or (handle, LoadResult&)");
    auto& destination = detail::Access::elements(list);
    detail::expect_replaceable(destination.ledger);

    if (layout.wrap_generations != Options::wrap_generations) {
        return {LoadError::wrong_options, "wrap_generations is not as it was when this was saved"};
    }
    std::size_t capacity = list.capacity();
    const detail::Demand demand{layout.generations.size(), layout.capacity, list.max_size(),
                                Elements::StorageType::grows};
    LoadResult result = demand.settle(capacity, limits);
    if (result) {
        result = detail::inspect<typename Elements::LedgerType::Rules>(layout);
    }
    if (!result) {
        return result;
    }

    // On the heap, because an Inline list may be too large for the stack.
    const auto staged = std::make_unique<Elements>(capacity, list.get_allocator());
    std::size_t built = 0;
    detail::Rollback destroy_built([&] {
        detail::for_each_live(layout, [&](HandleType handle) {
            if (built == 0) {
                return false;
            }
            --built;
            staged->destroy(handle.index());
            return true;
        });
    });
    const auto build = [&](HandleType handle) {
        detail::construct_from_result(staged->allocator, staged->prepare(handle.index()),
                                      [&]() -> T {
                                          if constexpr (may_fail) {
                                              return make_value(handle, result);
                                          } else {
                                              return make_value(handle);
                                          }
                                      });
        ++built;
        return static_cast<bool>(result);
    };
    detail::for_each_live(layout, build, *staged);
    if (result && approves()) {
        destroy_built.cancel();
        staged->ledger.restore(layout);
        destination.take(*staged);
    }
    return result;
}

/// As `clear()` and `count` adds, but all or nothing. `maker_for(layout)` gives the `make_value`.
///
/// The values are built first, and may hold each other's handles. If the old elements' destructors
/// then issue handles of their own, those would clash, so the values are built a second time.
template <class T, class Options, class Allocator, class MakerFor>
LoadResult refill(StableList<T, Options, Allocator>& list, std::size_t count, MakerFor maker_for,
                  const LoadLimits& limits) {
    using Index = typename Options::Index;
    using Rules = typename ListParts<T, Options, Allocator>::LedgerType::Rules;
    const auto& ledger = Access::elements(list).ledger;
    for (bool first_try = true;; first_try = false) {
        const Layout<Handle<T, Options>> before = stable_list::export_layout(list);
        const auto layout = detail::refilled<Rules>(before, count);
        bool clashes = false;
        const auto clear_without_clash = [&] {
            list.clear();
            clashes = ledger.used() != before.generations.size();
            for (Index slot = 0; !clashes && slot < ledger.used(); ++slot) {
                clashes = ledger.last_generation(slot) != before.generations[slot];
            }
            return !(clashes = clashes && first_try);
        };
        auto make_value = maker_for(layout);
        LoadResult result =
            detail::restore_if(list, layout, make_value, limits, clear_without_clash);
        if (!clashes) {
            return result;
        }
        list.clear(); // of what the discarded values left
    }
}

} // namespace detail

/// Gives `list` this layout, or fails and leaves it as it was.
///
/// `make_value(handle)` returns each value: those in the order, then the detached. If it takes
/// `(handle, LoadResult&)`, it can assign a failure to stop the load.
template <class T, class Options, class Allocator, class MakeValue>
LoadResult restore(StableList<T, Options, Allocator>& list,
                   const Layout<Handle<T, Options>>& layout, MakeValue&& make_value,
                   const LoadLimits& limits = {}) {
    return detail::restore_if(list, layout, make_value, limits, [] { return true; });
}

} // namespace stable_list

#endif // STABLE_LIST_SAVING_RESTORE_HPP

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
    return detail::make_label<Handle<T, Options>>(ContainerKind::list, detail::tag_of<T>(codec),
                                                  detail::version_of(codec));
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
    detail::for_each_live(layout, write_value, Access::elements(list));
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
        return detail::values_failure(in, 0);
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
        return detail::read_value<T>(codec, in);
    };
    const bool takes_saved_capacity = list.capacity() == 0 && list.full();
    LoadResult result =
        stable_list::restore(list, layout, make_value,
                             Access::input(in).spend(takes_saved_capacity ? layout.capacity : 0));
    return sound ? result : detail::values_failure(in, done);
}

template <class HandleType, class V, class Allocator, class Codec>
Label label_of(const HandleMap<HandleType, V, Allocator>& /*map*/, const Codec& codec) {
    return detail::make_label<HandleType>(ContainerKind::handle_map, detail::tag_of<V>(codec),
                                          detail::version_of(codec));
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
        demand.settle(capacity, Access::input(in).spend(capacity == 0 ? saved_capacity : 0));
    if (!in || !result) {
        return in ? result : in.result();
    }
    HandleMap<HandleType, V, Allocator> staged(capacity, map.get_allocator());
    for (typename HandleType::index_type slot = 0; in && slot < generations.size(); ++slot) {
        if (generations[slot] != 0) {
            staged.insert_or_assign(HandleType::from_parts(slot, generations[slot]),
                                    detail::read_value<V>(codec, in));
        }
    }
    if (!values_are_sound(in, 0)) {
        return detail::values_failure(in, staged.size());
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

// ======== stable_list/state_hash.hpp ========

#ifndef STABLE_LIST_STATE_HASH_HPP
#define STABLE_LIST_STATE_HASH_HPP

#include <cstdint>
#include <type_traits>

namespace stable_list {

/// A checksum for spotting a desync: of `hash_of(value)`, which gives an integer, and of all else
/// that `identical` compares. It is the same on every platform if `hash_of` is, but may change
/// between releases. O(slots ever used).
template <class T, class Options, class Allocator, class HashOf>
[[nodiscard]] std::uint64_t state_hash(const StableList<T, Options, Allocator>& list,
                                       HashOf hash_of) {
    namespace xxh = detail::xxh;
    using Index = typename Options::Index;
    using Hash = std::decay_t<decltype(detail::extract_key(hash_of, list.front()))>;
    static_assert(std::is_integral_v<Hash> || std::is_enum_v<Hash>,
                  "stable_list: state_hash's function must return an integer");
    const auto& elements = detail::Access::elements(list);
    xxh::Lane records = xxh::p1;
    xxh::Lane values = xxh::p2;
    for (Index slot = 0, used = static_cast<Index>(elements.ledger.used()); slot < used; ++slot) {
        records = xxh::stirred(records, elements.ledger.fingerprint(slot));
        if (elements.ledger.generation(slot) != 0) {
            const T& value = elements.value(slot);
            values =
                xxh::stirred(values, static_cast<xxh::Lane>(detail::extract_key(hash_of, value)));
        } else {
            records += xxh::p5;
        }
    }
    return xxh::finished(xxh::merged(records, values));
}

} // namespace stable_list

#endif // STABLE_LIST_STATE_HASH_HPP

#endif // STABLE_LIST_HPP
