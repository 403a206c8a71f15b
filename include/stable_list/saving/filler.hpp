#ifndef STABLE_LIST_SAVING_FILLER_HPP
#define STABLE_LIST_SAVING_FILLER_HPP

#include <cstddef>
#include <type_traits>
#include <utility>

namespace stable_list::detail {

template <class Container, class = void>
inline constexpr bool has_keys = false;
template <class Container>
inline constexpr bool has_keys<Container, std::void_t<typename Container::key_type>> = true;

template <class Container, class = void>
inline constexpr bool is_map = false;
template <class Container>
inline constexpr bool is_map<Container, std::void_t<typename Container::mapped_type>> = true;

template <class Container, class = void>
inline constexpr bool has_size = false;
template <class Container>
inline constexpr bool has_size<Container, decltype(void(std::declval<Container&>().size()))> = true;

/// A container's item, in a form that can be moved from.
template <class Container, bool = is_map<Container>>
struct Movable {
    using Item = typename Container::value_type;
};
template <class Container>
struct Movable<Container, true> {
    using Item = std::pair<typename Container::key_type, typename Container::mapped_type>;
};

/// Fills any standard container, in order.
template <class Container>
class Filler {
public:
    using Item = typename Movable<Container>::Item;

    /// False if the container refuses the item's key as a repeat.
    bool add(Item&& item) {
        if constexpr (has_keys<Container>) {
            const std::size_t before = items_.size();
            items_.insert(std::move(item));
            return items_.size() != before;
        } else if constexpr (has_size<Container>) {
            items_.push_back(std::move(item));
        } else {
            items_.push_front(std::move(item));
        }
        return true;
    }

    Container finish() {
        if constexpr (!has_size<Container>) { // a forward_list
            items_.reverse();
        }
        return std::move(items_);
    }

private:
    Container items_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_FILLER_HPP
