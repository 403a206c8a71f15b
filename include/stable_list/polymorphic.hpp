#ifndef STABLE_LIST_POLYMORPHIC_HPP
#define STABLE_LIST_POLYMORPHIC_HPP

#include "fwd.hpp"

#include "detail/storage/construct.hpp"
#include "detail/storage/element_types.hpp"
#include "detail/support/errors.hpp"
#include "detail/support/memory.hpp"
#include "detail/support/type_names.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

// The *holders*, `Polymorphic` and `Pinned`. Each holds one object of a class hierarchy inside
// itself. A list knows only that a holder converts to a reference to its base class.
//
//     | object_ | type_ | bytes_: [ Rat: [ Listener ][ Actor ] ... ]   spare |
//         '-------------------------------------------^
//
// Invariant: `bytes_` holds one object of the type that `type_` describes, and `object_` points at
// that object's `Base`. Only a failed load makes a holder with no object, which it then discards.

namespace stable_list {
namespace detail {

inline constexpr std::size_t holder_alignment = 16;

/// What a holder can do with an object whose type it no longer knows.
template <class Base>
struct HeldType {
    std::string_view (*name)() noexcept;
    void (*destroy)(void* object) noexcept;
    // These are null in a `Pinned`. `assign` is also null for a type with no copy assignment.
    Base* (*copy)(void* place, const void* original);
    Base* (*move)(void* place, void* original);
    void (*assign)(void* object, const void* original);
};

template <class Base>
struct NoHeldType {
    static void destroy(void* /*object*/) noexcept {}
    static Base* copy(void* /*place*/, const void* /*original*/) noexcept { return nullptr; }
    static Base* move(void* /*place*/, void* /*original*/) noexcept { return nullptr; }
    static constexpr HeldType<Base> type{type_name<NoObject>, destroy, copy, move, nullptr};
};

template <class Base, class Derived, bool Copies>
struct HeldTypeOf {
    static Derived& at(void* bytes) noexcept { return *std::launder(static_cast<Derived*>(bytes)); }
    static const Derived& at(const void* bytes) noexcept {
        return *std::launder(static_cast<const Derived*>(bytes));
    }

    static void destroy(void* object) noexcept { at(object).Derived::~Derived(); }
    static Base* copy(void* place, const void* original) {
        return detail::construct_in_place<Derived>(place, [&] { return Derived(at(original)); });
    }
    static Base* move(void* place, void* original) {
        using From =
            std::conditional_t<std::is_move_constructible_v<Derived>, Derived&&, const Derived&>;
        return detail::construct_in_place<Derived>(
            place, [&] { return Derived(static_cast<From>(at(original))); });
    }
    static void assign(void* object, const void* original) { at(object) = at(original); }

    static constexpr HeldType<Base> describe() noexcept {
        HeldType<Base> type{type_name<Derived>, destroy, nullptr, nullptr, nullptr};
        if constexpr (Copies) {
            type.copy = copy;
            type.move = move;
            if constexpr (std::is_copy_assignable_v<Derived>) {
                type.assign = assign;
            }
        }
        return type;
    }
    static constexpr HeldType<Base> description = describe();
};

/// The numbers are template arguments, so that the compiler's error shows them.
template <std::size_t SizeNeeded, std::size_t Size, std::size_t AlignmentNeeded>
constexpr bool has_room() noexcept {
    if constexpr (AlignmentNeeded > holder_alignment) {
        static_assert(AlignmentNeeded <= holder_alignment,
                      "stable_list: a Polymorphic or a Pinned aligns its object to 16 bytes, and "
                      "this type needs more; lower its alignas, or hold it by unique_ptr");
    } else {
        static_assert(
            SizeNeeded <= Size,
            "stable_list: the type is too large for this Polymorphic or Pinned; raise Size "
            "to the larger number that the compiler shows here");
    }
    return SizeNeeded <= Size && AlignmentNeeded <= holder_alignment;
}

/// Whether a holder can hold a `Derived`. If not, this gives one error, which says why.
template <class Base, class Derived, std::size_t Size, bool Copies>
constexpr bool can_hold() noexcept {
    if constexpr (!std::is_polymorphic_v<Base>) {
        static_assert(
            std::is_polymorphic_v<Base>,
            "stable_list: the Base of a Polymorphic or a Pinned needs a virtual function; "
            "give it a virtual destructor");
        return false;
    } else if constexpr (!std::is_convertible_v<Derived*, Base*>) {
        static_assert(std::is_convertible_v<Derived*, Base*>,
                      "stable_list: the type is const, or is not derived from the Base of this "
                      "Polymorphic or Pinned; derive it from Base, publicly and once");
        return false;
    } else if constexpr (std::is_abstract_v<Derived>) {
        static_assert(!std::is_abstract_v<Derived>,
                      "stable_list: the type is abstract; override its pure virtual functions, or "
                      "name the object's real type");
        return false;
    } else if constexpr (Copies && !std::is_copy_constructible_v<Derived>) {
        static_assert(std::is_copy_constructible_v<Derived>,
                      "stable_list: a Polymorphic copies its object, and this type has no copy "
                      "constructor; give it one, or use Pinned");
        return false;
    } else {
        return detail::has_room<sizeof(Derived), Size, alignof(Derived)>();
    }
}

/// Asserts that `object` is not a part of a more derived object, which a move would slice. Only
/// RTTI can tell.
template <class Derived>
void expect_whole_object([[maybe_unused]] const Derived& object) {
#if defined(__cpp_rtti) || defined(_CPPRTTI)
    STABLE_LIST_ASSERT(
        std::is_final_v<Derived> || typeid(object) == typeid(Derived),
        "stable_list: Polymorphic or Pinned: the object was passed as one of its base "
        "classes, and would be sliced; pass it as its real type, or pass its holder");
#endif
}

#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4324) // warns of the padding that alignas adds, which is intended
#endif

/// What `Polymorphic` and `Pinned` share. Only `Polymorphic` calls the members that copy or move.
template <class Base, std::size_t Size, bool Copies>
class Holder {
public:
    /// Builds `Derived(args...)` inside the holder.
    template <class Derived, class... Args>
    explicit Holder(std::in_place_type_t<Derived> /*type*/, Args&&... args) {
        if constexpr (detail::can_hold<Base, Derived, Size, Copies>()) {
            static_assert(std::is_constructible_v<Derived, Args...>,
                          "stable_list: the type cannot be made from these arguments");
            if constexpr (std::is_constructible_v<Derived, Args...>) {
                std::allocator<Derived> plain;
                detail::construct(plain, detail::array_at<Derived>(bytes_),
                                  static_cast<Args&&>(args)...);
                adopt<Derived>();
            }
        }
    }

    /// Moves a temporary object of its real type into the holder.
    template <class Derived, std::enable_if_t<is_derived_from<Derived, Base>, int> = 0>
    Holder(Derived&& object) { // NOLINT(bugprone-forwarding-reference-overload): never a holder
        using Type = std::remove_const_t<Derived>;
        if constexpr (std::is_reference_v<Derived>) {
            static_assert(!std::is_reference_v<Derived>,
                          "stable_list: a named object may be of a more derived type, so a copy "
                          "could slice it; write emplace_back<Type>(object), or std::move(object)");
        } else if constexpr (detail::can_hold<Base, Type, Size, Copies>()) {
            static_assert(
                std::is_constructible_v<Type, Derived>,
                "stable_list: the type cannot be moved; write emplace_back<Type>(args...)");
            if constexpr (std::is_constructible_v<Type, Derived>) {
                detail::expect_whole_object(object);
                detail::construct_in_place<Type>(
                    bytes_, [&] { return Type(static_cast<Derived&&>(object)); });
                adopt<Type>();
            }
        }
    }

    /// Builds the result of `make()` inside the holder, with no move.
    template <class Make>
    Holder(FromResult /*tag*/, Make make) {
        using Derived = std::remove_const_t<decltype(make())>;
        if constexpr (detail::can_hold<Base, Derived, Size, Copies>()) {
            detail::construct_in_place<Derived>(bytes_, make);
            adopt<Derived>();
        }
    }

    /// The same, and then calls `fill(object)`. If that throws, the object is destroyed.
    template <class Make, class Fill>
    Holder(FromResult tag, Make make, Fill fill) : Holder(tag, make) {
        fill(*std::launder(detail::array_at<decltype(make())>(bytes_)));
    }
    explicit Holder(NoObject /*tag*/) noexcept : object_(nullptr), type_(&NoHeldType<Base>::type) {}

    Holder& operator=(const Holder&) = delete;

    [[nodiscard]] Base& operator*() noexcept { return *object_; }
    [[nodiscard]] const Base& operator*() const noexcept { return *object_; }
    Base* operator->() noexcept { return object_; }
    const Base* operator->() const noexcept { return object_; }

    // A list hands out its elements by these conversions, which cost any other `T` nothing.
    STABLE_LIST_DETAIL_INLINE operator Base&() & noexcept { return object(); }
    STABLE_LIST_DETAIL_INLINE operator const Base&() const& noexcept { return object(); }

protected:
    Holder(const Holder& other) : type_(other.type_) {
        object_ = type_->copy(bytes_, other.bytes_);
    }
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): the object's move may throw
    Holder(Holder&& other) : type_(other.type_) { object_ = type_->move(bytes_, other.bytes_); }
    ~Holder() { type_->destroy(bytes_); }

    /// A holder is never empty. So if the move throws, `noexcept` ends the program.
    void replace_with(Holder&& other) noexcept {
        type_->destroy(bytes_);
        type_ = other.type_;
        object_ = type_->move(bytes_, other.bytes_);
    }

private:
    friend struct HolderAccess;

    /// Returns `*object_`. The base class usually lies at the start of the object. This makes the
    /// processor guess so, and start a virtual call without waiting for `object_` to load.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Base& object() const noexcept {
#ifdef __OPTIMIZE__
        const auto start = reinterpret_cast<std::uintptr_t>(bytes_);
        std::uintptr_t address = start;
        STABLE_LIST_DETAIL_OPAQUE(address);
        if (STABLE_LIST_DETAIL_RARELY(reinterpret_cast<std::uintptr_t>(object_) != start)) {
            address = reinterpret_cast<std::uintptr_t>(object_);
            STABLE_LIST_DETAIL_OPAQUE(address);
        }
        return *reinterpret_cast<Base*>(address);
#else
        return *object_;
#endif
    }

    /// Records that `bytes_` now holds a `Derived`.
    template <class Derived>
    void adopt() noexcept {
        object_ = std::launder(detail::array_at<Derived>(bytes_));
        type_ = &HeldTypeOf<Base, Derived, Copies>::description;
    }

    Base* object_;
    const HeldType<Base>* type_;
    alignas(holder_alignment) unsigned char bytes_[Size];
};

#ifdef _MSC_VER
#pragma warning(pop)
#endif

} // namespace detail

/// Holds one object of `Base`, or of any type derived from it, of up to `Size` bytes. It never
/// allocates, and is never empty. A copy of the holder copies the object as its real type.
///
/// A `StableList` of holders hands out `Base&`, and its handles are `Handle<Base>`:
///
///     StableList<Polymorphic<Actor, 128>> actors(1024);
///     Actor& rat = actors[actors.emplace_back<Rat>(3, 4)];
template <class Base, std::size_t Size>
class Polymorphic : public detail::Holder<Base, Size, true> {
public:
    using detail::Holder<Base, Size, true>::Holder;

    Polymorphic(const Polymorphic&) = default;
    // NOLINTBEGIN(performance-noexcept-move-constructor): the object's move may throw
    Polymorphic(Polymorphic&&) = default;
    ~Polymorphic() = default;

    /// Copies the object of `other` to a temporary, destroys its own, and then moves the temporary
    /// in. If that last move throws, the program ends.
    Polymorphic& operator=(const Polymorphic& other) {
        this->replace_with(Polymorphic(other));
        return *this;
    }
    /// The same, but the object of `other` is moved to the temporary.
    Polymorphic& operator=(Polymorphic&& other) {
        this->replace_with(Polymorphic(std::move(other)));
        return *this;
    }
    // NOLINTEND(performance-noexcept-move-constructor)
};

/// The same as `Polymorphic`, except that it cannot be copied or moved. So it accepts every type.
template <class Base, std::size_t Size>
class Pinned : public detail::Holder<Base, Size, false> {
public:
    using detail::Holder<Base, Size, false>::Holder;

    Pinned(const Pinned&) = delete;
    Pinned& operator=(const Pinned&) = delete;
    ~Pinned() = default;
};

} // namespace stable_list

#endif // STABLE_LIST_POLYMORPHIC_HPP
