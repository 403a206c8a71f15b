#ifndef STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP

#include "compiler.hpp"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

/// Reports a broken precondition. Define it before including the library to use your own.
#ifdef STABLE_LIST_ASSERT
#define STABLE_LIST_DETAIL_ASSERT_NOEXCEPT // the user's may throw
#else
#define STABLE_LIST_DETAIL_ASSERT_NOEXCEPT noexcept
#ifdef NDEBUG
#define STABLE_LIST_ASSERT(condition, message) static_cast<void>(sizeof(condition))
#else
#define STABLE_LIST_ASSERT(condition, message)                                                     \
    ((condition) ? static_cast<void>(0) : ::stable_list::detail::abort_with(message))
#endif
#endif

namespace stable_list::detail {

[[noreturn]] inline void abort_with(const char* message) noexcept {
    static_cast<void>(std::fprintf(stderr, "%s\n", message));
    std::abort();
}

/// Throws `Error`, or prints the message and aborts where exceptions are off.
template <class Error>
[[noreturn]] STABLE_LIST_DETAIL_OUTLINE void fail(const char* call, const char* cause_and_cure) {
    char message[256];
    static_cast<void>(
        std::snprintf(message, sizeof message, "stable_list: %s: %s", call, cause_and_cure));
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw Error(message);
#else
    detail::abort_with(message);
#endif
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP
