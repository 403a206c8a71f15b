// An assert inside a noexcept call cannot throw its way out, so such work runs in a child process.
#ifndef TESTS_SUPPORT_ASSERTING_HPP
#define TESTS_SUPPORT_ASSERTING_HPP

#include "preconditions.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <string>

#if defined(__linux__) || defined(__APPLE__)
#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

inline constexpr bool can_fork = true;

/// What `work` prints to stderr. Unless an assert stops it, "[returned]" or "[failed]" follows.
inline std::string output_until_stopped(const std::function<void()>& work) {
    constexpr int stopped = 42;
    int ends[2] = {};
    REQUIRE(pipe(ends) == 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        static_cast<void>(std::signal(SIGABRT, [](int) { _exit(stopped); }));
        broken_precondition_aborts = true;
        try {
            work();
        } catch (...) {
            _exit(1);
        }
        _exit(0);
    }
    close(ends[1]);
    std::string output;
    char block[256];
    for (ssize_t count = 0; (count = read(ends[0], block, sizeof block)) > 0;) {
        output.append(block, static_cast<std::size_t>(count));
    }
    close(ends[0]);
    int status = 0;
    waitpid(child, &status, 0);
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
    return output + (code == stopped ? "" : code == 0 ? "[returned]" : "[failed]");
}
#else
inline constexpr bool can_fork = false;

inline std::string output_until_stopped(const std::function<void()>& /*work*/) {
    return "";
}
#endif

/// `work` must end in an assert whose message has `words` in it.
inline void expect_assert(const std::string& words, const std::function<void()>& work) {
    WARN_MESSAGE(can_fork, "not checked, as this platform has no fork");
    if (can_fork) {
        const std::string output = output_until_stopped(work);
        CHECK_MESSAGE((output.rfind("stable_list: ", 0) == 0 && output.back() != ']' &&
                       output.find(words) != std::string::npos),
                      "wanted \"", words, "\", got \"", output, "\"");
    }
}

#endif // TESTS_SUPPORT_ASSERTING_HPP
