#ifndef STABLE_LIST_SAVING_LOAD_RESULT_HPP
#define STABLE_LIST_SAVING_LOAD_RESULT_HPP

#include "../detail/support/text.hpp"

#include <cstddef>
#include <string>
#include <utility>

// The result of a load, the limits on a load, and the helpers that apply those limits. Every format
// uses them. A `LoadLimits` that is named `left` holds what remains of the limits during a load.
//
// Invariant: `charge` never takes more capacity than is left. It fails instead.

namespace stable_list {

/// Why a load failed.
enum class LoadError {
    none,
    wrong_format,     ///< The data is not a snapshot, or is not the expected JSON.
    newer_format,     ///< A later release, or a later version of the codec, wrote the data.
    truncated,        ///< The data ends too soon.
    bad_checksum,     ///< The bytes changed after they were saved.
    wrong_options,    ///< `Index`, `Generation` or `wrap_generations` differs.
    wrong_type,       ///< The tag differs, or the data holds another kind of container.
    too_small,        ///< The destination needs `required_capacity()`.
    over_limit,       ///< The data asks for more than `LoadLimits` allows.
    invalid_contents, ///< No list could be in the state that the data describes.
    bad_value,        ///< A value could not be read, or the codec refused it.
};

// nvcc 13 takes every assignment to a `[[nodiscard]]` class for an ignored result, and warns.
#ifdef __CUDACC__
#define STABLE_LIST_DETAIL_NODISCARD_CLASS
#else
#define STABLE_LIST_DETAIL_NODISCARD_CLASS [[nodiscard]]
#endif

/// The result of a load, which converts to `true` on success. After a failure, the destination is
/// as it was before the load.
class STABLE_LIST_DETAIL_NODISCARD_CLASS LoadResult {
public:
    /// Makes a result that means success.
    LoadResult() = default;
    /// Makes a result with this error and this message.
    LoadResult(LoadError error, std::string message, std::size_t required_capacity = 0)
        : error_(error), message_(std::move(message)), required_capacity_(required_capacity) {}

    explicit operator bool() const noexcept { return error_ == LoadError::none; }
    [[nodiscard]] LoadError error() const noexcept { return error_; }
    /// The cause of the failure, for a person to read. The message is empty on success.
    [[nodiscard]] const std::string& message() const noexcept { return message_; }
    /// After `LoadError::too_small`, the least capacity that can hold the data. Otherwise 0.
    [[nodiscard]] std::size_t required_capacity() const noexcept { return required_capacity_; }

private:
    LoadError error_ = LoadError::none;
    std::string message_;
    std::size_t required_capacity_ = 0;
};

/// Limits the memory and the stack that a small file can make a load use.
struct LoadLimits {
    /// The limit on the sum of the capacities and group counts that a file raises. All loads
    /// through one `Reader` count toward the same sum. It also limits the field names of one
    /// snapshot, beyond the first 4,096.
    std::size_t max_capacity = std::size_t{1} << 24U;
    /// How deep snapshots may nest. A snapshot that holds no other snapshot has depth 1.
    std::size_t max_depth = 32;
    /// How deep the calls of codecs and of `fields` may nest during a load, as they do for a tree.
    std::size_t max_codec_depth = 200;
};

namespace detail {

/// Makes a failure whose message is `parts`, joined into one string.
template <class... Parts>
LoadResult failure(LoadError error, const Parts&... parts) {
    return {error, detail::joined(parts...)};
}

/// The error that an outer load reports when a value inside it fails to load. Most errors become
/// `bad_value`. A nested list's `too_small`, for example, would wrongly tell the caller to enlarge
/// the outer list. `wrong_type` stays, because it tells the caller to try an older codec.
inline LoadError error_of_outer(const LoadResult& inner) noexcept {
    const LoadError error = inner.error();
    return error == LoadError::over_limit || error == LoadError::newer_format ||
                   error == LoadError::wrong_type
               ? error
               : LoadError::bad_value;
}

/// Counts one level of nesting. The constructor takes 1 from `left`, and the destructor gives it
/// back. `is_too_deep()` is true if `left` was already 0.
class Nesting {
public:
    explicit Nesting(std::size_t& left) noexcept : left_(left), is_too_deep_(left == 0) { --left_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { ++left_; }

    [[nodiscard]] bool is_too_deep() const noexcept { return is_too_deep_; }

private:
    std::size_t& left_;
    bool is_too_deep_;
};

/// Subtracts `size` from `left.max_capacity`, or fails if too little is left. This is for a size
/// that the file asks for, but that the file's length does not justify. `what` names the size in
/// the message.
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
    std::size_t needed;              // the least capacity that holds the saved slots
    std::size_t saved;               // the capacity that the file asks for
    std::size_t max_size;            // the destination's `max_size()`
    bool may_grow;                   // if false, only a destination of capacity 0 may grow
    std::size_t uncharged_up_to = 0; // the file's length justifies a capacity up to this

    /// Works out the capacity after the load, and charges `left` if the capacity grows. Pass the
    /// destination's present capacity in `capacity`, which this function raises if need be.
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
        return detail::charge(left, "capacity", wanted > uncharged_up_to ? wanted : 0);
    }
};

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_SAVING_LOAD_RESULT_HPP
