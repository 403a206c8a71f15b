#ifndef STABLE_LIST_HANDLE_STRING_HPP
#define STABLE_LIST_HANDLE_STRING_HPP

#include "handle.hpp"

#include <string> // too heavy for handle.hpp

namespace stable_list {

/// `3:7`, the slot and the generation, or `null`.
template <class T, class Tag, class Index, class Generation>
[[nodiscard]] std::string to_string(BasicHandle<T, Tag, Index, Generation> handle) {
    return handle ? std::to_string(handle.index()) + ':' + std::to_string(handle.generation())
                  : "null";
}

} // namespace stable_list

#endif // STABLE_LIST_HANDLE_STRING_HPP
