#ifndef STABLE_LIST_DETAIL_WALK_ORDERED_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_ORDERED_ITERATOR_HPP

#include "../support/checks.hpp"

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

namespace stable_list::detail {

/// A pointer into a fresh order cache. It writes nothing, so threads may share the list.
template <class Owner>
class OrderedIterator {
    using Index = typename Owner::Index;

public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_cv_t<typename Owner::Value>;
    using difference_type = std::ptrdiff_t;
    using pointer = typename Owner::Value*;
    using reference = typename Owner::Value&;

    OrderedIterator() = default;
    /// On the front.
    explicit OrderedIterator(const Owner& owner) noexcept
        : owner_(&owner), order_(owner.ledger.exact_order()), changes_(owner.ledger.changes()) {}

    /// Null at the end.
    [[nodiscard]] typename Owner::HandleType handle() const {
        expect_unchanged();
        return owner_->handle(on_element() ? order_[position_] : Owner::none);
    }

    STABLE_LIST_DETAIL_HOT reference operator*() const {
        expect_unchanged();
        STABLE_LIST_ASSERT(on_element(), "stable_list: the position is outside the ordered() view");
        return owner_->value(order_[position_]);
    }
    pointer operator->() const { return std::addressof(**this); }
    reference operator[](difference_type offset) const { return *(*this + offset); }

    STABLE_LIST_DETAIL_HOT OrderedIterator& operator++() noexcept {
        ++position_;
        return *this;
    }
    OrderedIterator& operator+=(difference_type offset) noexcept {
        position_ += offset;
        return *this;
    }
    OrderedIterator& operator-=(difference_type offset) noexcept { return *this += -offset; }
    OrderedIterator& operator--() noexcept { return *this -= 1; }
    OrderedIterator operator++(int) noexcept { return ++*this - 1; }
    OrderedIterator operator--(int) noexcept { return --*this + 1; }

    friend OrderedIterator operator+(OrderedIterator it, difference_type offset) noexcept {
        return it += offset;
    }
    friend OrderedIterator operator+(difference_type offset, OrderedIterator it) noexcept {
        return it += offset;
    }
    friend OrderedIterator operator-(OrderedIterator it, difference_type offset) noexcept {
        return it -= offset;
    }
    STABLE_LIST_DETAIL_HOT friend difference_type operator-(const OrderedIterator& a,
                                                            const OrderedIterator& b) {
        STABLE_LIST_ASSERT(a.owner_ == b.owner_,
                           "stable_list: the iterators compared belong to different lists");
        return a.position_ - b.position_;
    }

    friend bool operator==(const OrderedIterator& a, const OrderedIterator& b) {
        return a - b == 0;
    }
    friend bool operator!=(const OrderedIterator& a, const OrderedIterator& b) {
        return a - b != 0;
    }
    friend bool operator<(const OrderedIterator& a, const OrderedIterator& b) { return a - b < 0; }
    friend bool operator>(const OrderedIterator& a, const OrderedIterator& b) { return a - b > 0; }
    friend bool operator<=(const OrderedIterator& a, const OrderedIterator& b) {
        return a - b <= 0;
    }
    friend bool operator>=(const OrderedIterator& a, const OrderedIterator& b) {
        return a - b >= 0;
    }

private:
    template <class>
    friend class OrderedView;

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE bool on_element() const noexcept {
        return static_cast<std::size_t>(position_) < owner_->ledger.size();
    }
    STABLE_LIST_DETAIL_INLINE void expect_unchanged() const {
        STABLE_LIST_ASSERT(owner_->ledger.changes() == changes_,
                           "stable_list: the order has changed since ordered(); call it again");
    }

    const Owner* owner_ = nullptr;
    const Index* order_ = nullptr;
    difference_type position_ = 0;
    std::size_t changes_ = 0;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ORDERED_ITERATOR_HPP
