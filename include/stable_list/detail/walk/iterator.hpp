#ifndef STABLE_LIST_DETAIL_WALK_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_ITERATOR_HPP

#include "../../handle.hpp"
#include "../slots/chain.hpp"
#include "../slots/cursor.hpp"
#include "../support/access.hpp"
#include "../support/checks.hpp"

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

/// All four iterators of a list. `Value` is `T` or `const T`. A reverse iterator rests on the
/// element it yields, not on the one after, so it lives exactly as long as that element.
template <class Owner, class Value, Direction Way>
class Iterator {
    using Index = typename Owner::Index;
    using HandleType = typename Owner::HandleType;
    using Generation = typename HandleType::generation_type;
    using Forward = Iterator<Owner, Value, Direction::forward>;
    static constexpr Index none = no_slot<Index>;

    template <Direction Actual>
    using IfReverse = std::enable_if_t<Actual == Direction::backward, int>;

public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::remove_const_t<Value>;
    using difference_type = std::ptrdiff_t;
    using pointer = Value*;
    using reference = Value&;

    Iterator() = default;

    STABLE_LIST_DETAIL_INLINE Iterator(const Owner* owner, Cursor<Index> cursor) noexcept
        : owner_(owner), cursor_(cursor),
          generation_(cursor.slot == none ? Generation{0}
                                          : owner->ledger.pool.generation(cursor.slot)) {}

    /// From mutable to const.
    template <class Other,
              std::enable_if_t<std::is_same_v<const Other, Value> && !std::is_same_v<Other, Value>,
                               int> = 0>
    Iterator(const Iterator<Owner, Other, Way>& other) noexcept
        : owner_(other.owner_), cursor_(other.cursor_), generation_(other.generation_) {}

    /// As `std::reverse_iterator`: yields the element before `base`.
    template <Direction Actual = Way, IfReverse<Actual> = 0>
    explicit Iterator(const Forward& base)
        : owner_(base.owner_), cursor_(base.cursor_), generation_(base.generation_) {
        ++*this;
    }

    template <Direction Actual = Way, IfReverse<Actual> = 0>
    [[nodiscard]] Forward base() const {
        return ++Forward(owner_, {cursor_.slot});
    }

    /// Null at the end.
    [[nodiscard]] HandleType handle() const {
        expect_not_erased();
        return cursor_.slot == none ? HandleType{}
                                    : HandleType::from_parts(cursor_.slot, generation_);
    }

    STABLE_LIST_DETAIL_HOT reference operator*() const {
        STABLE_LIST_ASSERT(cursor_.slot != none &&
                               owner_->ledger.pool.generation(cursor_.slot) == generation_,
                           "stable_list: the iterator is at the end, or its element was erased");
        return *owner_->storage.address(cursor_.slot);
    }
    STABLE_LIST_DETAIL_INLINE pointer operator->() const { return std::addressof(**this); }

    STABLE_LIST_DETAIL_HOT Iterator& operator++() { return step<Way>(); }
    STABLE_LIST_DETAIL_HOT Iterator& operator--() { return step<opposite(Way)>(); }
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

    STABLE_LIST_DETAIL_INLINE friend bool operator==(const Iterator& a,
                                                     const Iterator& b) noexcept {
        return a.cursor_.slot == b.cursor_.slot;
    }
    STABLE_LIST_DETAIL_INLINE friend bool operator!=(const Iterator& a,
                                                     const Iterator& b) noexcept {
        return a.cursor_.slot != b.cursor_.slot;
    }

private:
    template <class, class, Direction>
    friend class Iterator;
    friend struct Access;

    STABLE_LIST_DETAIL_INLINE void expect_not_erased() const {
        STABLE_LIST_ASSERT(cursor_.slot == none ||
                               owner_->ledger.pool.generation(cursor_.slot) == generation_,
                           "stable_list: the iterator's element was erased");
    }

    template <Direction Towards>
    STABLE_LIST_DETAIL_INLINE Iterator& step() {
        expect_not_erased();
        // The optimiser drops this load wherever nothing asks for the handle.
        if (owner_->ledger.template step<Towards>(cursor_, *owner_)) {
            generation_ = owner_->ledger.pool.generation(cursor_.slot);
        }
        return *this;
    }

    const Owner* owner_ = nullptr;
    Cursor<Index> cursor_;
    Generation generation_ = 0;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ITERATOR_HPP
