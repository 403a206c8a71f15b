#ifndef TESTS_SUPPORT_MODEL_HANDLE_HPP
#define TESTS_SUPPORT_MODEL_HANDLE_HPP

#include <stable_list/handle.hpp>

#include <cstdint>

/// Converts to and from the handle of any list, so that the model is compiled only once.
struct ModelHandle {
    template <class T, class Tag, class Index, class Generation>
    using Real = stable_list::BasicHandle<T, Tag, Index, Generation>;

    ModelHandle() = default;
    ModelHandle(std::uint32_t index, std::uint32_t issue) : slot(index), generation(issue) {}
    template <class T, class Tag, class Index, class Generation>
    ModelHandle(Real<T, Tag, Index, Generation> handle)
        : slot(handle.index()), generation(handle.generation()) {}

    template <class T, class Tag, class Index, class Generation>
    operator Real<T, Tag, Index, Generation>() const {
        return Real<T, Tag, Index, Generation>::from_parts(static_cast<Index>(slot),
                                                           static_cast<Generation>(generation));
    }
    explicit operator bool() const { return slot != 0 || generation != 0; }

    bool operator==(const ModelHandle& other) const {
        return slot == other.slot && generation == other.generation;
    }
    template <class T, class Tag, class Index, class Generation>
    bool operator==(Real<T, Tag, Index, Generation> other) const {
        return slot == other.index() && generation == other.generation();
    }
    bool operator!=(const ModelHandle& other) const { return !(*this == other); }
    bool operator<(const ModelHandle& other) const {
        return slot != other.slot ? slot < other.slot : generation < other.generation;
    }

    std::uint32_t slot = 0;
    std::uint32_t generation = 0;
};

#endif // TESTS_SUPPORT_MODEL_HANDLE_HPP
