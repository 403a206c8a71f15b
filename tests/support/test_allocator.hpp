#ifndef TESTS_SUPPORT_TEST_ALLOCATOR_HPP
#define TESTS_SUPPORT_TEST_ALLOCATOR_HPP

#include "fragile.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <type_traits>
#include <utility>

/// Insists that what it gives out comes back to it, with the same size.
struct Arena {
    Arena() = default;
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena() { CHECK(blocks.empty()); }

    std::map<void*, std::size_t> blocks;
    int constructed = 0;
    int destroyed = 0;
};

/// Equal only to allocators of the same arena. Allocating burns the fuse.
template <class T, class Propagates = std::false_type>
struct TestAllocator {
    using value_type = T;
    using propagate_on_container_copy_assignment = Propagates;
    using propagate_on_container_move_assignment = Propagates;
    using propagate_on_container_swap = Propagates;

    TestAllocator(Arena& source) : arena(&source) {}
    template <class U>
    TestAllocator(const TestAllocator<U, Propagates>& other) : arena(other.arena) {}

    T* allocate(std::size_t count) {
        Fuse::burn();
        T* const memory = std::allocator<T>().allocate(count);
        arena->blocks[memory] = count;
        return memory;
    }
    void deallocate(T* memory, std::size_t count) {
        CHECK(arena->blocks[memory] == count);
        arena->blocks.erase(memory);
        std::allocator<T>().deallocate(memory, count);
    }
    template <class U, class... Args>
    void construct(U* place, Args&&... args) {
        ::new (static_cast<void*>(place)) U(std::forward<Args>(args)...);
        ++arena->constructed;
    }
    template <class U>
    void destroy(U* place) {
        place->~U();
        ++arena->destroyed;
    }

    friend bool operator==(TestAllocator a, TestAllocator b) { return a.arena == b.arena; }
    friend bool operator!=(TestAllocator a, TestAllocator b) { return a.arena != b.arena; }

    Arena* arena;
};

#endif // TESTS_SUPPORT_TEST_ALLOCATOR_HPP
