#ifndef STABLE_LIST_DETAIL_WALK_CALLBACKS_HPP
#define STABLE_LIST_DETAIL_WALK_CALLBACKS_HPP

#include "../../handle.hpp"
#include "../../options.hpp"
#include "../support/compiler.hpp"

#include <cstddef>
#include <type_traits>
#include <utility>

// Calls a user's callback in whichever form it has: with or without the handle, and returning
// nothing or a `Walk`.
//
// Invariant: nothing here touches the list after the callback, which may have destroyed it.

namespace stable_list::detail {

/// Calls `function(value)` or `function(handle, value)`, whichever it takes.
template <class Function, class HandleType, class Value>
decltype(auto) call_back(Function& function, [[maybe_unused]] HandleType handle, Value& value) {
    if constexpr (std::is_invocable_v<Function&, HandleType, Value&>) {
        return function(HandleType(handle), value);
    } else if constexpr (std::is_invocable_v<Function&, Value&>) {
        return function(value);
    } else {
        static_assert(std::is_invocable_v<Function&, Value&>,
                      "stable_list: the callback must take (T&) or (handle, T&); on a const list, "
                      "const T&");
    }
}

/// The addresses of the two arrays that `visit` reads, under the names that they have in a list.
/// A walk that passes this copy to `visit` does not load the addresses again after each callback.
template <class Owner>
struct FixedArrays {
    using HandleType = typename Owner::HandleType;

    STABLE_LIST_DETAIL_INLINE explicit FixedArrays(const Owner& owner) noexcept
        : storage{owner.storage.values}, ledger{{owner.ledger.pool.generations}} {}

    struct {
        typename Owner::Value* values;
    } storage;
    struct {
        struct {
            const typename HandleType::generation_type* generations;
        } pool;
    } ledger;
};

/// What an editing walk passes to `visit`. `Paged` storage can move the arrays, so it gets no copy.
/// Nor does a callback that takes no handle: it needs only one address, and g++ takes an
/// instruction more for each element if that address is in a register.
template <class Owner, class Function>
using ArraysFor = std::conditional_t<
    !Owner::StorageType::grows &&
        std::is_invocable_v<Function&, typename Owner::HandleType, typename Owner::Element&>,
    FixedArrays<Owner>, Owner&>;

/// Calls a `for_each` callback on a slot's element. Returns false if the callback asks to stop.
///
/// This does not go through `call_back`, which would add a call for each element in a debug build.
template <class Value, class Owner, class Function>
STABLE_LIST_DETAIL_INLINE bool visit(const Owner& owner, Function& function, std::size_t slot) {
    using HandleType = typename Owner::HandleType;
    using Result =
        std::decay_t<decltype(detail::call_back(function, HandleType{}, std::declval<Value&>()))>;
    static_assert(std::is_same_v<Result, Walk> || std::is_void_v<Result>,
                  "stable_list: the callback must return nothing or stable_list::Walk");
    if constexpr (std::is_invocable_v<Function&, HandleType, Value&>) {
        Value& value = owner.storage.values[slot];
        const auto generation = owner.ledger.pool.generations[slot];
        if constexpr (std::is_same_v<Result, Walk>) {
            return function(detail::handle_from<HandleType>(slot, generation), value) ==
                   Walk::proceed;
        } else {
            function(detail::handle_from<HandleType>(slot, generation), value);
            return true;
        }
    } else if constexpr (std::is_same_v<Result, Walk>) {
        return function(static_cast<Value&>(owner.storage.values[slot])) == Walk::proceed;
    } else if constexpr (std::is_invocable_v<Function&, Value&>) {
        function(static_cast<Value&>(owner.storage.values[slot]));
        return true;
    } else {
        return true; // `call_back` has already given the compiler's error
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_CALLBACKS_HPP
