#ifndef STABLE_LIST_HANDLE_STRING_HPP
#define STABLE_LIST_HANDLE_STRING_HPP

#include "handle.hpp"

#include <string>

// `to_string` for a handle. It is not in handle.hpp, because `<string>` is slow to compile.
//
// Invariant: the text is the same as the text that `operator<<` in handle.hpp writes.

namespace stable_list {

/// Returns the handle's slot index and generation, as in `3:7`. Returns `null` for the null handle.
template <class T, class Tag, class Index, class Generation>
[[nodiscard]] std::string to_string(BasicHandle<T, Tag, Index, Generation> handle) {
    return handle ? std::to_string(handle.index()) + ':' + std::to_string(handle.generation())
                  : "null";
}

} // namespace stable_list

#endif // STABLE_LIST_HANDLE_STRING_HPP
