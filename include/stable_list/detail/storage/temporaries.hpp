#ifndef STABLE_LIST_DETAIL_STORAGE_TEMPORARIES_HPP
#define STABLE_LIST_DETAIL_STORAGE_TEMPORARIES_HPP

#include "construct.hpp"

#include <memory>
#include <new>
#include <utility>

// Small classes that each own one value outside a list, for the length of a call.
//
// Invariant: each class destroys its value exactly once, even if an exception is thrown. `Room` is
// only memory, and destroys nothing.

namespace stable_list::detail {

// A leak tracker may have made `new` a macro.
#pragma push_macro("new")
#undef new
/// Owns one object on the heap. `unique_ptr` would add some forty functions to compile for each T.
template <class T>
class Boxed {
public:
    Boxed() = default;
    Boxed(const Boxed&) = delete;
    Boxed& operator=(const Boxed&) = delete;
    ~Boxed() { delete object; }

    /// Builds the object. Call this at most once.
    template <class... Args>
    T& make(Args&&... args) {
        object = new T(static_cast<Args&&>(args)...);
        return *object;
    }

    T* object = nullptr;
};
#pragma pop_macro("new")

/// Holds the result of `make()` until the caller moves it out with `take()`. A large `T` is kept on
/// the heap, so that it cannot overflow the stack.
template <class T, bool IsSmall = sizeof(T) <= 4096>
class Temporary {
public:
    template <class Make>
    explicit Temporary(Make make) : value_(make()) {}
    T&& take() noexcept { return static_cast<T&&>(value_); }

private:
    T value_;
};
template <class T>
class Temporary<T, false> {
public:
    template <class Make>
    explicit Temporary(Make make) {
        box_.make(make);
    }
    T&& take() noexcept { return box_.object->take(); }

private:
    Boxed<Temporary<T, true>> box_;
};

/// Memory for one `T`, with no `T` in it.
template <class T>
struct Room {
    Room() noexcept {} // NOLINT(modernize-use-equals-default): `Room()` would then zero the bytes
    alignas(T) unsigned char bytes[sizeof(T)];
};

/// One value in a `Room`, built and destroyed through an allocator.
template <class T, class Allocator>
class Held {
public:
    template <class Argument>
    Held(Room<T>& memory, const Allocator& allocator, Argument&& argument)
        : allocator_(allocator), value_(static_cast<T*>(static_cast<void*>(memory.bytes))) {
        detail::construct(allocator_, value_, std::forward<Argument>(argument));
    }
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() { std::allocator_traits<Allocator>::destroy(allocator_, std::addressof(value())); }

    [[nodiscard]] T& value() const noexcept { return *std::launder(value_); }

private:
    Allocator allocator_;
    T* value_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_STORAGE_TEMPORARIES_HPP
