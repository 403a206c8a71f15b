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
