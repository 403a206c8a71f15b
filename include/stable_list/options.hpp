#ifndef STABLE_LIST_OPTIONS_HPP
#define STABLE_LIST_OPTIONS_HPP

#include <cstddef>
#include <cstdint>

// The choices that a user makes: a list's options and storage, and how a `for_each` goes on.
//
// Invariant: this file includes no other file of the library, and holds only types and constants.

namespace stable_list {

/// A choice of `Storage`. The list's constructor makes one allocation for all the slots. The list
/// does not grow when it is full. `reserve` raises the capacity, and moves the elements.
struct Preallocated {};

/// A choice of `Storage`. The list object itself holds `N` slots, and uses no heap memory. Moving
/// the list moves the elements, so their addresses change.
template <std::size_t N>
struct Inline {};

/// A choice of `Storage`. The list allocates more slots when it is full. Growing moves no element.
struct Paged {};

/// The default options of a `StableList`. To change an option, derive from this struct and
/// redeclare that member:
///
///     struct Growing : stable_list::DefaultOptions {
///         using Storage = stable_list::Paged;
///     };
///     stable_list::StableList<int, Growing> list;
struct DefaultOptions {
    /// The type of a slot's index: `uint32_t`, `uint16_t` or `uint8_t`. It limits `max_size()`.
    using Index = std::uint32_t;
    /// The type of the number that a slot raises for each new element: `uint32_t`, `uint16_t` or
    /// `uint8_t`. Its maximum is how many elements can use one slot in turn.
    using Generation = std::uint32_t;
    /// Where the elements live: `Preallocated`, `Inline<N>` or `Paged`.
    using Storage = Preallocated;
    /// Any type. Lists with different tags have different handle types, so the compiler stops you
    /// from passing one list's handle to the other list.
    using Tag = void;
    /// What happens when a slot has used up its generations. If false, the slot is never used
    /// again. If true, the slot counts from 1 again, so a very old handle can match a new element.
    static constexpr bool wrap_generations = false;
    /// If true, the list also keeps its order in an array. That makes walks and sorts faster, but
    /// O(1) costs become amortised. If false, O(1) is strict, and the list uses the least memory.
    static constexpr bool order_cache = true;
    /// What a copy assignment does with an element that has the same handle and the same real type
    /// in both lists. If false, the element is destroyed and built again. If true, it is assigned,
    /// so its strings and vectors keep their memory. Its `operator=` must then be correct.
    static constexpr bool assign_elements = false;
};

/// What a `for_each` callback may return. `proceed` goes on to the next element, and `stop` ends
/// the walk. A callback that returns nothing always proceeds.
enum class Walk { proceed, stop };

/// What a `for_each` does with the elements that are added while it runs. With `wait`, it leaves
/// them for the next walk. With `visit`, it visits those that lie ahead of the current element.
enum class Added { wait, visit };

} // namespace stable_list

#endif // STABLE_LIST_OPTIONS_HPP
