#include "support/preconditions.hpp"

#include "checks.hpp"
#include "support/differential.hpp"
#include "support/grouping.hpp"
#include "support/nested_lists.hpp"
#include "support/options.hpp"

#include <stable_list/polymorphic.hpp>

std::string check_operations(const std::uint8_t* data, std::size_t size) {
    constexpr std::array kinds{
        Differential<Noisy, Default>::run,
        Differential<Plain, Tiny>::run,
        Differential<Noisy, Wrapping<Widths<std::uint16_t, std::uint8_t, Uncached>>>::run,
        Differential<Plain, Widths<std::uint8_t, std::uint32_t, Uncached>>::run,
        Differential<Noisy, Widths<std::uint8_t, std::uint16_t, Inlined>>::run,
        Differential<Noisy, Growing>::run,
        NestedLists<Default>::run,
        NestedLists<Growing>::run,
        Grouping<Growing>::run,
        Grouping<Wrapping<Tiny>>::run,
        Differential<stable_list::Polymorphic<NoisyBase, 48>, Assigning<Default>>::run,
    };
    Choices choices(data, size);
    const auto run = kinds[choices.below(kinds.size())];
    return run(choices);
}
