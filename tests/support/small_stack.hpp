#ifndef TESTS_SUPPORT_SMALL_STACK_HPP
#define TESTS_SUPPORT_SMALL_STACK_HPP

#include <array>
#include <functional>

/// Several times the stack that `on_a_small_stack` gives.
struct Bulky {
    std::array<char, 1U << 20U> bytes;
};

#if defined(__linux__)
#include <pthread.h>

/// Runs `work` on a thread with a stack of 256 KiB, as a job system might.
inline void on_a_small_stack(std::function<void()> work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::size_t{256} * 1024);
    pthread_t thread{};
    const auto run = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    REQUIRE(pthread_create(&thread, &attributes, run, &work) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}
#else
inline void on_a_small_stack(const std::function<void()>& work) {
    work();
}
#endif

#endif // TESTS_SUPPORT_SMALL_STACK_HPP
