#ifndef STABLE_LIST_PMR_HPP
#define STABLE_LIST_PMR_HPP

#include "groups.hpp"
#include "handle_map.hpp"
#include "list.hpp"

#include <vector> // declares polymorphic_allocator, and is far lighter than <memory_resource>

// Aliases for the three containers with a `std::pmr::polymorphic_allocator`. To use them, include
// `<memory_resource>` yourself.
//
// Invariant: each alias differs from its container only in the allocator.

#if __has_include(<memory_resource>) // libc++ has this header only from version 16
namespace stable_list::pmr {

/// A `StableList` that takes its memory from a `std::pmr::memory_resource`.
template <class T, class Options = DefaultOptions>
using StableList = stable_list::StableList<T, Options, std::pmr::polymorphic_allocator<T>>;

/// A `HandleMap` that takes its memory from a `std::pmr::memory_resource`.
template <class HandleType, class V>
using HandleMap = stable_list::HandleMap<HandleType, V, std::pmr::polymorphic_allocator<V>>;

/// A `Groups` that takes its memory from a `std::pmr::memory_resource`.
template <class HandleType, class Key = std::size_t>
using Groups = stable_list::Groups<HandleType, Key, std::pmr::polymorphic_allocator<Key>>;

} // namespace stable_list::pmr
#endif

#endif // STABLE_LIST_PMR_HPP
