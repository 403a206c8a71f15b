#ifndef STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP

#include "../support/checks.hpp"

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

/// Turns an iterator with a `handle()` into one that yields a `Yield`: the handle, or a struct
/// of the handle and the value.
template <class Base, class Yield>
class ItemIterator {
public:
    // Before C++20 an iterator that yields by value may only call itself an input iterator.
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = typename Base::iterator_category;
    using value_type = Yield;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = value_type;

    ItemIterator() = default;
    explicit ItemIterator(Base base) noexcept : base_(base) {}

    STABLE_LIST_DETAIL_HOT reference operator*() const {
        if constexpr (std::is_same_v<Yield, decltype(base_.handle())>) {
            return base_.handle();
        } else {
            return {base_.handle(), *base_};
        }
    }

    STABLE_LIST_DETAIL_HOT ItemIterator& operator++() {
        ++base_;
        return *this;
    }
    template <class Bidirectional = Base, class = decltype(--std::declval<Bidirectional&>())>
    ItemIterator& operator--() {
        --base_;
        return *this;
    }
    ItemIterator operator++(int) { return ItemIterator(base_++); }
    template <class Bidirectional = Base, class = decltype(--std::declval<Bidirectional&>())>
    ItemIterator operator--(int) {
        return ItemIterator(base_--);
    }

    friend bool operator==(const ItemIterator& a,
                           const ItemIterator& b) STABLE_LIST_DETAIL_ASSERT_NOEXCEPT {
        return a.base_ == b.base_;
    }
    friend bool operator!=(const ItemIterator& a,
                           const ItemIterator& b) STABLE_LIST_DETAIL_ASSERT_NOEXCEPT {
        return !(a == b);
    }

private:
    Base base_;
};

/// What `items()` returns: a view of a list, which may be const.
template <class List, class Base, class Yield>
class ItemRange {
public:
    explicit ItemRange(List& list) noexcept : list_(&list) {}

    [[nodiscard]] ItemIterator<Base, Yield> begin() const noexcept {
        return ItemIterator<Base, Yield>(list_->begin());
    }
    [[nodiscard]] ItemIterator<Base, Yield> end() const noexcept {
        return ItemIterator<Base, Yield>(list_->end());
    }

private:
    List* list_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP
