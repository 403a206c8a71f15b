#ifndef STABLE_LIST_SAVING_INPUT_HPP
#define STABLE_LIST_SAVING_INPUT_HPP

#include "../detail/support/compiler.hpp"
#include "load_result.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>

namespace stable_list::detail {

/// The bytes that a `Reader` has left, what is left of its limits, and its first failure.
class Input {
public:
    /// Counts a codec that is reading inside another, so that no data can overflow the stack.
    class Descent {
    public:
        explicit Descent(Input& input) : left_(input.limits_.max_codec_depth) {
            if (left_-- == 0) {
                input.stop(
                    {LoadError::over_limit, "codecs nest deeper than LoadLimits::max_codec_depth"});
            }
        }
        Descent(const Descent&) = delete;
        Descent& operator=(const Descent&) = delete;
        ~Descent() { ++left_; }

    private:
        std::size_t& left_;
    };

    Input(const void* data, std::size_t size, const LoadLimits& limits) noexcept
        : next_(static_cast<const std::byte*>(data)), remaining_(size), limits_(limits) {}

    [[nodiscard]] const std::byte* peek() const noexcept { return next_; }
    [[nodiscard]] std::size_t remaining() const noexcept { return remaining_; }
    [[nodiscard]] const LoadResult& result() const noexcept { return result_; }
    [[nodiscard]] bool may_nest() const noexcept { return limits_.max_depth != 0; }

    [[nodiscard]] std::uint32_t codec_version() const noexcept { return codec_version_; }
    void set_codec_version(std::uint32_t version) noexcept { codec_version_ = version; }

    /// Keeps the first failure, after which no bytes are left.
    void stop(LoadResult outcome) noexcept {
        if (result_ && !outcome) {
            result_ = std::move(outcome);
            remaining_ = 0;
        }
    }

    /// Fails unless there are `size` bytes to take.
    bool has(std::size_t size) {
        if (STABLE_LIST_DETAIL_RARELY(size > remaining_)) {
            stop_at_end();
            return false;
        }
        return true;
    }

    const std::byte* take(std::size_t size) noexcept {
        remaining_ -= size;
        return std::exchange(next_, next_ + size);
    }

    /// The limits for what a snapshot holds. `leave` charges this input for what that spent.
    [[nodiscard]] LoadLimits limits_inside() const noexcept {
        return {limits_.max_capacity, limits_.max_depth - 1, limits_.max_codec_depth};
    }
    void leave(const Input& inside) noexcept { limits_.max_capacity = inside.limits_.max_capacity; }

    /// Returns the limits for a destination that takes `capacity`, and keeps the rest for others.
    LoadLimits spend(std::size_t capacity) noexcept {
        const LoadLimits before = limits_;
        limits_.max_capacity -= capacity < before.max_capacity ? capacity : before.max_capacity;
        return before;
    }

private:
    STABLE_LIST_DETAIL_OUTLINE void stop_at_end() {
        if (result_) { // a long array goes on reading after a failure
            stop({LoadError::truncated, "a read went past the end of the data"});
        }
    }

    const std::byte* next_;
    std::size_t remaining_;
    LoadLimits limits_;
    std::uint32_t codec_version_ = 0;
    LoadResult result_;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_INPUT_HPP
