// Included before the library, so that a broken precondition is an exception a test can expect.
#ifndef TESTS_SUPPORT_PRECONDITIONS_HPP
#define TESTS_SUPPORT_PRECONDITIONS_HPP

struct BrokenPrecondition {
    const char* message;
};

inline void (*on_broken_precondition)() = nullptr;

inline void break_precondition(const char* message) {
    if (on_broken_precondition != nullptr) {
        on_broken_precondition();
    }
    throw BrokenPrecondition{message};
}

#define STABLE_LIST_ASSERT(condition, message)                                                     \
    ((condition) ? static_cast<void>(0) : break_precondition(message))

#endif // TESTS_SUPPORT_PRECONDITIONS_HPP
