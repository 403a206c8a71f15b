#ifndef STABLE_LIST_HANDLE_STRING_HPP
#define STABLE_LIST_HANDLE_STRING_HPP

#include "handle.hpp"

#include <string> // too heavy for handle.hpp

namespace stable_list {

/// `3:7`, the slot and the generation, or `null`.
template <class = void>
[[nodiscard]] std::string to_string(const detail::HandleText& handle) {
    return handle.text;
}

} // namespace stable_list

#endif // STABLE_LIST_HANDLE_STRING_HPP
