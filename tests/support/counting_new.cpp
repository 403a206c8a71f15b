#include "counting_new.hpp"

#include <cstdlib>
#include <new>

namespace {
thread_local HeapUse total;
}

HeapUse heap_use() {
    return total;
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    ++total.calls;
    total.bytes += size;
    return std::malloc(size == 0 ? 1 : size);
}

void* operator new(std::size_t size) {
    if (void* memory = operator new(size, std::nothrow)) {
        return memory;
    }
    throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}
