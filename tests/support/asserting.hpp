// An assert inside a noexcept call cannot throw its way out, so such work runs in a child process.
#ifndef TESTS_SUPPORT_ASSERTING_HPP
#define TESTS_SUPPORT_ASSERTING_HPP

#include "preconditions.hpp"

#include <doctest/doctest.h>

#include <functional>

#if defined(__linux__) || defined(__APPLE__)
#include <sys/wait.h>
#include <unistd.h>

inline void expect_assert(const std::function<void()>& work) {
    constexpr int asserted = 42;
    const pid_t child = fork();
    if (child == 0) {
        on_broken_precondition = [] { _exit(asserted); };
        try {
            work();
        } catch (...) {
            _exit(1);
        }
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    CHECK((WIFEXITED(status) ? WEXITSTATUS(status) : -1) == asserted);
}
#else
inline void expect_assert(const std::function<void()>& /*work*/) {
    WARN_MESSAGE(false, "not checked, as this platform has no fork");
}
#endif

#endif // TESTS_SUPPORT_ASSERTING_HPP
