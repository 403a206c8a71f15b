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
    newer_format,     ///< A later release wrote it.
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
    /// The saved capacity that destinations of capacity 0 may take: in all, under one `Reader`.
    std::size_t max_capacity = std::size_t{1} << 20U;
    /// How deep snapshots may nest. One that holds no other has depth 1.
    std::size_t max_depth = 32;
    /// How deep `Reader::read` may nest its calls of a codec, as it does for a tree.
    std::size_t max_codec_depth = 200;
};

namespace detail {

template <class... Parts>
LoadResult failure(LoadError error, const Parts&... parts) {
    return {error, detail::joined(parts...)};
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

/// What a load asks of a destination's capacity.
struct Demand {
    std::size_t needed;
    std::size_t saved;
    std::size_t max_size;
    bool grows;

    /// Changes the destination's `capacity` to what it will be after the load, and charges `left`
    /// for a capacity that only the file asks for.
    LoadResult settle(std::size_t& capacity, LoadLimits& left) const {
        const bool takes_saved = capacity == 0 && !grows;
        const std::size_t most = grows || takes_saved ? max_size : capacity;
        if (needed > most) {
            return {LoadError::too_small,
                    detail::joined("the data needs capacity ", needed,
                                   ", and the destination holds ", most),
                    needed};
        }
        const std::size_t wished = takes_saved ? saved : capacity;
        capacity = wished > needed ? wished : needed;
        if (takes_saved && (capacity > left.max_capacity || capacity > max_size)) {
            return detail::failure(
                LoadError::over_limit, "the saved capacity, ", capacity,
                ", is over the limit on the total of all lists in a load; give the "
                "destination a capacity, or raise LoadLimits::max_capacity");
        }
        left.max_capacity -= takes_saved ? capacity : 0;
        return {};
    }
};

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_SAVING_LOAD_RESULT_HPP
