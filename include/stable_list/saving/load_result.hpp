#ifndef STABLE_LIST_SAVING_LOAD_RESULT_HPP
#define STABLE_LIST_SAVING_LOAD_RESULT_HPP

#include "../detail/support/text.hpp"

#include <cstddef>
#include <string>
#include <utility>

namespace stable_list {

enum class LoadError {
    none,
    wrong_format,     ///< It is not a snapshot, or not the JSON expected.
    newer_format,     ///< A later release, or a later version of the codec, wrote it.
    truncated,        ///< The data ends too soon.
    bad_checksum,     ///< The bytes changed after they were saved.
    wrong_options,    ///< `Index`, `Generation` or `wrap_generations` differs.
    wrong_type,       ///< The tag differs, or a list was taken for something else.
    too_small,        ///< The destination needs `required_capacity()`.
    over_limit,       ///< It asks for more than `LoadLimits` allows.
    invalid_contents, ///< No list could be in the state that it describes.
    bad_value,        ///< A value could not be read, or the codec refused it.
};

/// How a load went. After a failure the destination is as it was.
class [[nodiscard]] LoadResult {
public:
    /// Success.
    LoadResult() = default;
    LoadResult(LoadError error, std::string message, std::size_t required_capacity = 0)
        : error_(error), message_(std::move(message)), required_capacity_(required_capacity) {}

    explicit operator bool() const noexcept { return error_ == LoadError::none; }
    [[nodiscard]] LoadError error() const noexcept { return error_; }
    /// The cause, for a person to read. Empty on success.
    [[nodiscard]] const std::string& message() const noexcept { return message_; }
    /// With `LoadError::too_small`, the least capacity that would do. Otherwise 0.
    [[nodiscard]] std::size_t required_capacity() const noexcept { return required_capacity_; }

private:
    LoadError error_ = LoadError::none;
    std::string message_;
    std::size_t required_capacity_ = 0;
};

/// Bounds what a small file can make a load do.
struct LoadLimits {
    /// The capacities and group counts that a file may raise: in all, under one `Reader`.
    std::size_t max_capacity = std::size_t{1} << 24U;
    /// How deep snapshots may nest. One that holds no other has depth 1.
    std::size_t max_depth = 32;
    /// How deep reads may nest their calls of a codec, as they do for a tree.
    std::size_t max_codec_depth = 200;
};

namespace detail {

template <class... Parts>
LoadResult failure(LoadError error, const Parts&... parts) {
    return {error, detail::joined(parts...)};
}

/// What the failure of a nested list is to the outer one, whose `too_small` it must not pass for.
inline LoadError error_of_outer(const LoadResult& inner) noexcept {
    const LoadError error = inner.error();
    return error == LoadError::over_limit || error == LoadError::newer_format
               ? error
               : LoadError::bad_value;
}

/// Takes one level from what is `left`, for as long as it lives.
class Nesting {
public:
    explicit Nesting(std::size_t& left) noexcept : left_(left), is_too_deep_(left-- == 0) {}
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { ++left_; }

    [[nodiscard]] bool is_too_deep() const noexcept { return is_too_deep_; }

private:
    std::size_t& left_;
    bool is_too_deep_;
};

/// Takes from what is `left` a size that only the file asks for.
inline LoadResult charge(LoadLimits& left, const char* what, std::size_t size) {
    if (size > left.max_capacity) {
        return detail::failure(LoadError::over_limit, "the saved ", what, ", ", size,
                               ", takes this load over LoadLimits::max_capacity; pass higher "
                               "limits to the Reader, the JSON load or CerealLimits");
    }
    left.max_capacity -= size;
    return {};
}

/// What a load asks of a destination's capacity.
struct Demand {
    std::size_t needed;
    std::size_t saved;
    std::size_t max_size;
    bool may_grow;
    std::size_t free_up_to = 0; // as the length of the file justifies that much

    /// Changes the destination's `capacity` to what it will be after the load.
    LoadResult settle(std::size_t& capacity, LoadLimits& left) const {
        const std::size_t most = may_grow || capacity == 0 ? max_size : capacity;
        if (needed > most) {
            return {LoadError::too_small,
                    detail::joined("the data needs capacity ", needed,
                                   ", and the destination holds ", most),
                    needed};
        }
        const std::size_t wanted = saved > needed ? saved : needed;
        if (wanted <= capacity || most == capacity) {
            return {};
        }
        if (wanted > max_size) {
            return detail::failure(LoadError::over_limit, "the saved capacity, ", wanted,
                                   ", is above max_size()");
        }
        capacity = wanted;
        return detail::charge(left, "capacity", wanted > free_up_to ? wanted : 0);
    }
};

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_SAVING_LOAD_RESULT_HPP
