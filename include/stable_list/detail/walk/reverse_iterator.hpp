#ifndef STABLE_LIST_DETAIL_WALK_REVERSE_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_REVERSE_ITERATOR_HPP

#include "iterator.hpp"

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

/// It rests on the element that it yields, so it lives as long as that element. Once that is
/// erased, it falls back on the element that stood after it, which is where `std::list`'s rests all
/// along: it then yields whatever comes before that one.
template <class Owner, class Value>
class ReverseIterator {
    using Forward = Iterator<Owner, Value>;
    using Index = typename Owner::Index;
    using HandleType = typename Owner::HandleType;

public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::remove_const_t<Value>;
    using difference_type = std::ptrdiff_t;
    using pointer = Value*;
    using reference = Value&;

    ReverseIterator() = default;

    /// On the back element, or at the end.
    ReverseIterator(const Owner* owner, Cursor<Index> cursor) noexcept : at_(owner, cursor) {}

    template <class Other, IfAddsConst<Other, Value> = 0>
    ReverseIterator(const ReverseIterator<Owner, Other>& other) noexcept
        : at_(other.at_), fallback_(other.fallback_) {}

    /// As `std::reverse_iterator`: yields the element before `base`.
    explicit ReverseIterator(const Forward& base) : at_(base), fallback_(base.handle()) { --at_; }

    /// For `it = std::make_reverse_iterator(list.erase(...))`.
    template <class Other, std::enable_if_t<std::is_convertible_v<Other*, Value*>, int> = 0>
    ReverseIterator(const std::reverse_iterator<Iterator<Owner, Other>>& other)
        : ReverseIterator(Forward(other.base())) {}

    [[nodiscard]] Forward base() const { return ++settled(); }

    /// Null at the end.
    [[nodiscard]] HandleType handle() const { return settled().handle(); }

    STABLE_LIST_DETAIL_HOT reference operator*() const { return *settled(); }
    pointer operator->() const { return std::addressof(**this); }

    STABLE_LIST_DETAIL_HOT ReverseIterator& operator++() {
        at_ = settled();
        fallback_ = at_.handle();
        at_.template step<Direction::backward>();
        return *this;
    }
    ReverseIterator& operator--() {
        at_ = base();
        fallback_ = std::next(at_).handle();
        return *this;
    }
    ReverseIterator operator++(int) {
        const ReverseIterator before = *this;
        ++*this;
        return before;
    }
    ReverseIterator operator--(int) {
        const ReverseIterator before = *this;
        --*this;
        return before;
    }

    STABLE_LIST_DETAIL_HOT friend bool
    operator==(const ReverseIterator& a,
               const ReverseIterator& b) STABLE_LIST_DETAIL_ASSERT_NOEXCEPT {
        return a.settled() == b.settled();
    }
    friend bool operator!=(const ReverseIterator& a,
                           const ReverseIterator& b) STABLE_LIST_DETAIL_ASSERT_NOEXCEPT {
        return !(a == b);
    }

private:
    template <class, class>
    friend class ReverseIterator;

    /// A forward iterator on the element that this one yields now.
    [[nodiscard]] STABLE_LIST_DETAIL_INLINE Forward settled() const {
        if (STABLE_LIST_DETAIL_RARELY(at_.erased())) {
            const auto& ledger = at_.owner_->ledger;
            STABLE_LIST_ASSERT(!fallback_ || ledger.holds(fallback_),
                               "stable_list: the reverse iterator's element was erased, and so "
                               "was the one after it");
            const Index after = fallback_ ? fallback_.index() : no_slot<Index>;
            return {at_.owner_, {ledger.after(after, Direction::backward)}};
        }
        return at_;
    }

    Forward at_;
    HandleType fallback_; // null for the end of the list
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_REVERSE_ITERATOR_HPP
