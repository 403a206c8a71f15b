#ifndef STABLE_LIST_SAVING_LOADED_VALUE_HPP
#define STABLE_LIST_SAVING_LOADED_VALUE_HPP

#include "../detail/storage/construct.hpp"
#include "../detail/storage/temporaries.hpp"
#include "../detail/support/errors.hpp"
#include "fields.hpp"
#include "load_result.hpp"

#include <memory>
#include <type_traits>
#include <utility>

// Builds one loaded value in its slot, for a list or for a `HandleMap`.
//
// Invariant: a value that has a destructor is built in place and is not moved here, unless the
// value needs the container's allocator.

namespace stable_list::detail {

/// Whether an allocator's `construct` may have to pass the allocator on to a `T`.
template <class T, class Allocator>
inline constexpr bool takes_allocator = std::uses_allocator_v<T, Allocator>;
template <class First, class Second, class Allocator>
inline constexpr bool takes_allocator<std::pair<First, Second>, Allocator> =
    takes_allocator<std::remove_cv_t<First>, Allocator> || takes_allocator<Second, Allocator>;

/// Builds a loaded element at `place`, from what `make()` returns.
///
/// The allocator's `construct` can only move the element in from a temporary. The temporary's
/// destructor might then release what the element owns. So `construct` is used only if `T` has no
/// destructor, or if `T` needs the allocator.
template <class Allocator, class T, class Make>
void construct_loaded([[maybe_unused]] Allocator& allocator, T* place, Make&& make) {
    constexpr bool may_move = std::is_trivially_destructible_v<T> || takes_allocator<T, Allocator>;
    if constexpr (may_move && std::is_move_constructible_v<T> &&
                  detail::allocator_constructs<Allocator, T>()) {
        Temporary<T> value([&]() -> T { return make(); });
        std::allocator_traits<Allocator>::construct(allocator, place, value.take());
    } else {
        detail::construct_in_place<T>(place, make);
    }
}

/// A `make_value` for a type with `fields`. The load builds a default value in its final place, and
/// then calls `fill(value, result)`.
template <class Fill>
struct Filling {
    Fill fill;
};
template <class MakeValue>
inline constexpr bool is_filling = false;
template <class Fill>
inline constexpr bool is_filling<Filling<Fill>> = true;

/// Builds one loaded value at `place`. `make_value` is a `Filling`, or has one of three forms:
///
///     make_value(handle, result)                  returns the value, and may set a failure
///     make_value(handle)                          returns the value
///     make_value(std::in_place, allocator, place) builds the value at `place` itself
template <class Allocator, class T, class MakeValue, class HandleType>
void build_one(Allocator& allocator, T* place, MakeValue& make_value, HandleType handle,
               [[maybe_unused]] LoadResult& result) {
    if constexpr (is_filling<std::remove_const_t<MakeValue>>) {
        if constexpr (detail::can_build_for_fields<T>()) {
            detail::construct(allocator, place);
            Rollback destroy([&] { std::allocator_traits<Allocator>::destroy(allocator, place); });
            make_value.fill(*place, result);
            destroy.cancel();
        }
    } else if constexpr (std::is_invocable_v<MakeValue&, HandleType, LoadResult&>) {
        detail::construct_loaded(allocator, place,
                                 [&]() -> T { return make_value(handle, result); });
    } else if constexpr (std::is_invocable_v<MakeValue&, HandleType>) {
        detail::construct_loaded(allocator, place, [&]() -> T { return make_value(handle); });
    } else {
        static_assert(std::is_invocable_v<MakeValue&, std::in_place_t, Allocator&, T*>,
                      "stable_list: make_value must take (handle) or (handle, LoadResult&)");
        make_value(std::in_place, allocator, place);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_LOADED_VALUE_HPP
