#ifndef STABLE_LIST_DETAIL_WALK_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_ITERATOR_HPP

#include "../slots/cursor.hpp"
#include "../support/access.hpp"
#include "../support/checks.hpp"

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

template <class Owner, class Value>
class ReverseIterator;

template <class From, class To>
using IfAddsConst =
    std::enable_if_t<std::is_same_v<const From, To> && !std::is_same_v<From, To>, int>;

/// A list's `iterator` or `const_iterator`: `Value` is `T` or `const T`.
template <class Owner, class Value>
class Iterator {
    using Index = typename Owner::Index;
    using HandleType = typename Owner::HandleType;
    using Generation = typename HandleType::generation_type;
    static constexpr Index none = no_slot<Index>;

public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::remove_const_t<Value>;
    using difference_type = std::ptrdiff_t;
    using pointer = Value*;
    using reference = Value&;

    Iterator() = default;

    STABLE_LIST_DETAIL_INLINE Iterator(const Owner* owner, Cursor<Index> cursor) noexcept
        : owner_(owner), cursor_(cursor),
          generation_(cursor.slot == none ? Generation{0} : owner->ledger.generation(cursor.slot)) {
    }

    template <class Other, IfAddsConst<Other, Value> = 0>
    Iterator(const Iterator<Owner, Other>& other) noexcept
        : owner_(other.owner_), cursor_(other.cursor_), generation_(other.generation_) {}

    /// Null at the end.
    [[nodiscard]] HandleType handle() const {
        expect_not_erased();
        return cursor_.slot == none ? HandleType{}
                                    : HandleType::from_parts(cursor_.slot, generation_);
    }

    STABLE_LIST_DETAIL_HOT reference operator*() const {
        STABLE_LIST_ASSERT(cursor_.slot != none && !erased(),
                           "stable_list: the iterator is at the end, or its element was erased");
        return owner_->value(cursor_.slot);
    }
    pointer operator->() const { return std::addressof(**this); }

    STABLE_LIST_DETAIL_HOT Iterator& operator++() { return step<Direction::forward>(); }
    STABLE_LIST_DETAIL_HOT Iterator& operator--() { return step<Direction::backward>(); }
    Iterator operator++(int) {
        const Iterator before = *this;
        ++*this;
        return before;
    }
    Iterator operator--(int) {
        const Iterator before = *this;
        --*this;
        return before;
    }

    STABLE_LIST_DETAIL_HOT friend bool
    operator==(const Iterator& a, const Iterator& b) STABLE_LIST_DETAIL_ASSERT_NOEXCEPT {
        return a.equals(b);
    }
    STABLE_LIST_DETAIL_HOT friend bool
    operator!=(const Iterator& a, const Iterator& b) STABLE_LIST_DETAIL_ASSERT_NOEXCEPT {
        return !a.equals(b);
    }

private:
    template <class, class>
    friend class Iterator;
    template <class, class>
    friend class ReverseIterator;
    friend struct Access;

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool erased() const noexcept {
        return cursor_.slot != none && owner_->ledger.generation(cursor_.slot) != generation_;
    }

    STABLE_LIST_DETAIL_INLINE void expect_not_erased() const {
        STABLE_LIST_ASSERT(!erased(), "stable_list: the iterator's element was erased");
    }

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool equals(const Iterator& other) const {
        STABLE_LIST_ASSERT(owner_ == other.owner_ || owner_ == nullptr || other.owner_ == nullptr,
                           "stable_list: the iterators compared belong to different lists");
        return cursor_.slot == other.cursor_.slot;
    }

    template <Direction Way>
    STABLE_LIST_DETAIL_INLINE Iterator& step() {
        expect_not_erased();
        // The optimiser drops this load wherever nothing asks for the handle.
        if (owner_->ledger.template step<Way>(cursor_, *owner_)) {
            generation_ = owner_->ledger.generation(cursor_.slot);
        }
        return *this;
    }

    const Owner* owner_ = nullptr;
    Cursor<Index> cursor_;
    Generation generation_ = 0;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ITERATOR_HPP
