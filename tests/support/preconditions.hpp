// Included before the library, so that a broken precondition is an exception a test can expect.
#ifndef TESTS_SUPPORT_PRECONDITIONS_HPP
#define TESTS_SUPPORT_PRECONDITIONS_HPP

#include <cstdio>
#include <cstdlib>

struct BrokenPrecondition {
    const char* message;
};

/// Set in a child process, where an assert inside a noexcept call must not throw.
inline bool broken_precondition_aborts = false;

#ifndef TEST_DEFAULT_ASSERT
inline void break_precondition(const char* message) {
    if (broken_precondition_aborts) {
        static_cast<void>(std::fputs(message, stderr));
        std::abort();
    }
    throw BrokenPrecondition{message};
}

#define STABLE_LIST_ASSERT(condition, message)                                                     \
    ((condition) ? static_cast<void>(0) : break_precondition(message))
#endif

#endif // TESTS_SUPPORT_PRECONDITIONS_HPP
