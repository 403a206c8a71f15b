#ifndef STABLE_LIST_FWD_HPP
#define STABLE_LIST_FWD_HPP

#include "version.hpp"

#include "options.hpp"

#include <cstddef>
#include <iosfwd> // the lightest header that declares std::allocator

// Declares the library's types without defining them, and gives the options. Include this in a
// header that only passes lists around by reference or by pointer.
//
// Invariant: the containers' default template arguments are given here and nowhere else.

namespace stable_list {

template <class T, class Tag, class Index, class Generation>
class BasicHandle;

/// The handle type of `StableList<T, Options>`. `T` may be an incomplete type, so an element can
/// store handles to other elements of its own type.
template <class T, class Options = DefaultOptions>
using Handle =
    BasicHandle<T, typename Options::Tag, typename Options::Index, typename Options::Generation>;

template <class T, class Options = DefaultOptions, class Allocator = std::allocator<T>>
class StableList;

template <class HandleType, class V, class Allocator = std::allocator<V>>
class HandleMap;

template <class HandleType, class Key = std::size_t, class Allocator = std::allocator<Key>>
class Groups;

template <class Base, std::size_t Size>
class Polymorphic;

template <class Base, std::size_t Size>
class Pinned;

template <class Holder>
class Registry;

class LoadResult;
class Reader;
class Writer;

} // namespace stable_list

#endif // STABLE_LIST_FWD_HPP
