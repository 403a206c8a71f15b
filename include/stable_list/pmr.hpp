#ifndef STABLE_LIST_PMR_HPP
#define STABLE_LIST_PMR_HPP

#include "groups.hpp"
#include "handle_map.hpp"
#include "list.hpp"

#include <vector> // it declares polymorphic_allocator, and is far lighter than <memory_resource>

#if __has_include(<memory_resource>) // libc++ has it from version 16
namespace stable_list::pmr {

template <class T, class Options = DefaultOptions>
using StableList = stable_list::StableList<T, Options, std::pmr::polymorphic_allocator<T>>;

template <class HandleType, class V>
using HandleMap = stable_list::HandleMap<HandleType, V, std::pmr::polymorphic_allocator<V>>;

template <class HandleType, class Key = std::size_t>
using Groups = stable_list::Groups<HandleType, Key, std::pmr::polymorphic_allocator<Key>>;

} // namespace stable_list::pmr
#endif

#endif // STABLE_LIST_PMR_HPP
