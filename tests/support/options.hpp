#ifndef TESTS_SUPPORT_OPTIONS_HPP
#define TESTS_SUPPORT_OPTIONS_HPP

#include <stable_list/options.hpp>

#include <cstddef>
#include <cstdint>

/// Typed tests ask for this capacity, which every storage can give exactly.
inline constexpr std::size_t room = 64;

using Default = stable_list::DefaultOptions;

struct Uncached : Default {
    static constexpr bool order_cache = false;
};

struct Inlined : Default {
    using Storage = stable_list::Inline<room>;
};

struct Growing : Default {
    using Storage = stable_list::Paged;
};

template <class IndexType, class GenerationType, class Base = Default>
struct Widths : Base {
    using Index = IndexType;
    using Generation = GenerationType;
};

template <class Base>
struct Wrapping : Base {
    static constexpr bool wrap_generations = true;
};

template <class Base>
struct Assigning : Base {
    static constexpr bool assign_elements = true;
};

using Tiny = Widths<std::uint8_t, std::uint8_t>;

#endif // TESTS_SUPPORT_OPTIONS_HPP
