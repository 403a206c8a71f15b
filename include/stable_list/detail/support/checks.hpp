#ifndef STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP
#define STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP

#include "compiler.hpp"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

/// Reports a broken precondition. Define it before including the library to use your own.
#ifndef STABLE_LIST_ASSERT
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
    abort_with(message);
#endif
}

[[noreturn]] inline void fail_stale(const char* call) {
    fail<std::out_of_range>(call, "the handle is stale (null, erased or, as an anchor, detached); "
                                  "test it with contains() or attached() first");
}

[[noreturn]] inline void fail_too_large(const char* call) {
    fail<std::length_error>(call, "the capacity asked for is above max_size(); ask for less, or "
                                  "use a wider Index or a larger Inline<N>");
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_CHECKS_HPP
