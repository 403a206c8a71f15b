#ifndef STABLE_LIST_DETAIL_WALK_ORDERED_VIEW_HPP
#define STABLE_LIST_DETAIL_WALK_ORDERED_VIEW_HPP

#include "ordered_iterator.hpp"

#include <cstddef>
#include <string_view> // the lightest header that declares what is specialised below

namespace stable_list::detail {

/// What `ordered()` returns. Like a span, a const view still gives write access to the elements.
template <class Owner>
class OrderedView {
public:
    using iterator = OrderedIterator<Owner>;
    using value_type = typename iterator::value_type;
    using reference = typename iterator::reference;
    using size_type = std::size_t;

    /// The owner's cache must be fresh.
    explicit OrderedView(const Owner& owner) noexcept : front_(owner), size_(owner.ledger.size()) {}

    [[nodiscard]] size_type size() const {
        front_.expect_unchanged();
        return size_;
    }
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] reference operator[](size_type position) const { return *at(position); }
    /// Null past the end.
    [[nodiscard]] typename Owner::HandleType handle(size_type position) const {
        return at(position).handle();
    }
    [[nodiscard]] iterator begin() const { return at(0); }
    [[nodiscard]] iterator end() const { return at(size_); }

private:
    [[nodiscard]] iterator at(size_type position) const {
        front_.expect_unchanged();
        return front_ + static_cast<std::ptrdiff_t>(position);
    }

    iterator front_;
    size_type size_;
};

} // namespace stable_list::detail

#ifdef __cpp_lib_ranges
template <class Owner>
inline constexpr bool std::ranges::enable_view<stable_list::detail::OrderedView<Owner>> = true;
template <class Owner>
inline constexpr bool std::ranges::enable_borrowed_range<stable_list::detail::OrderedView<Owner>> =
    true;
#endif

#endif // STABLE_LIST_DETAIL_WALK_ORDERED_VIEW_HPP
