#ifndef STABLE_LIST_DETAIL_WALK_CALLBACK_HPP
#define STABLE_LIST_DETAIL_WALK_CALLBACK_HPP

#include "../support/compiler.hpp"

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
