#ifndef TESTS_SUPPORT_COUNTING_NEW_HPP
#define TESTS_SUPPORT_COUNTING_NEW_HPP

#include <cstddef>

/// What this thread has asked of the global `operator new` so far.
struct HeapUse {
    std::size_t calls = 0;
    std::size_t bytes = 0;
};
HeapUse heap_use();

template <class Work>
HeapUse heap_use_of(Work work) {
    const HeapUse before = heap_use();
    work();
    return {heap_use().calls - before.calls, heap_use().bytes - before.bytes};
}

#endif // TESTS_SUPPORT_COUNTING_NEW_HPP
