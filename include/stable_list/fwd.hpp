#ifndef STABLE_LIST_FWD_HPP
#define STABLE_LIST_FWD_HPP

#include "version.hpp"

#include "options.hpp"

#include <iosfwd> // the lightest header that declares std::allocator

// The library's names, for a header that only passes them around.

namespace stable_list {

template <class T, class Tag, class Index, class Generation>
class BasicHandle;

/// The handle type of `StableList<T, Options>`. `T` may be incomplete.
template <class T, class Options = DefaultOptions>
using Handle =
    BasicHandle<T, typename Options::Tag, typename Options::Index, typename Options::Generation>;

template <class T, class Options = DefaultOptions, class Allocator = std::allocator<T>>
class StableList;

template <class HandleType, class V, class Allocator = std::allocator<V>>
class HandleMap;

template <class HandleType, class Key = std::size_t, class Allocator = std::allocator<Key>>
class Groups;

class LoadResult;
class Reader;
class Writer;

} // namespace stable_list

#endif // STABLE_LIST_FWD_HPP
