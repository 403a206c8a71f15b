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

/// Whether what is added during a `for_each` waits for the next one, or is visited by this one.
enum class Added { wait, visit };

} // namespace stable_list

#endif // STABLE_LIST_OPTIONS_HPP
