#ifndef STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP
#define STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP

#include "../../handle.hpp"
#include "../support/compiler.hpp"

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

/// Turns an iterator with a `handle()` into one that yields `Item`s.
template <class Base>
class ItemIterator {
public:
    // Before C++20 an iterator that yields by value may only call itself an input iterator.
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = typename Base::iterator_category;
    using value_type = Item<decltype(std::declval<const Base&>().handle()),
                            std::remove_reference_t<typename Base::reference>>;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = value_type;

    ItemIterator() = default;
    explicit ItemIterator(Base base) noexcept : base_(base) {}

    STABLE_LIST_DETAIL_INLINE reference operator*() const { return {base_.handle(), *base_}; }

    STABLE_LIST_DETAIL_INLINE ItemIterator& operator++() {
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

    friend bool operator==(const ItemIterator& a, const ItemIterator& b) noexcept {
        return a.base_ == b.base_;
    }
    friend bool operator!=(const ItemIterator& a, const ItemIterator& b) noexcept {
        return !(a == b);
    }

private:
    Base base_;
};

/// What `items()` returns: a view of a list, which may be const.
template <class List, class Base>
class ItemRange {
public:
    explicit ItemRange(List& list) noexcept : list_(&list) {}

    [[nodiscard]] ItemIterator<Base> begin() const noexcept {
        return ItemIterator<Base>(list_->begin());
    }
    [[nodiscard]] ItemIterator<Base> end() const noexcept {
        return ItemIterator<Base>(list_->end());
    }

private:
    List* list_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_WALK_ITEM_ITERATOR_HPP
