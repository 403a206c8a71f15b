#ifndef STABLE_LIST_SAVING_READER_HPP
#define STABLE_LIST_SAVING_READER_HPP

#include "../detail/support/access.hpp"
#include "bytes.hpp"
#include "input.hpp"
#include "load_result.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

namespace stable_list {

/// Reads what a `Writer` wrote. The first failure sticks, and later reads give zero, so one test at
/// the end is enough. It does not own the data.
class Reader {
public:
    Reader(const void* data, std::size_t size, const LoadLimits& limits = {}) noexcept
        : input_(data, size, limits) {}

    /// Reads an integer, `float`, `double`, `bool`, enum, `std::string` or handle. An integer may
    /// be read as any type that its value fits.
    template <class Value>
    [[nodiscard]] Value read() {
        static_assert(detail::is_carried<Value>,
                      "stable_list: only integers, float, double, bool, enums, strings and handles "
                      "can be read; read other types field by field in a codec");
        if constexpr (std::is_enum_v<Value>) {
            return static_cast<Value>(read<std::underlying_type_t<Value>>());
        } else if constexpr (detail::is_integer<Value>) {
            const detail::WideInteger integer = read_integer();
            if (integer.fits<Value>()) {
                return integer.as<Value>();
            }
            fail(detail::joined("the integer ", integer.negative ? "-" : "", integer.magnitude,
                                " is out of range for the type that it is read as"));
            return Value{};
        } else if constexpr (detail::is_real<Value>) {
            return input_.has(sizeof(Value))
                       ? detail::load_number<Value>(input_.take(sizeof(Value)))
                       : 0;
        } else if constexpr (detail::is_handle<Value>) {
            const auto index = read<typename Value::index_type>();
            const auto generation = read<typename Value::generation_type>();
            return result() ? Value::from_parts(index, generation) : Value{};
        } else if constexpr (detail::is_string<Value>) {
            Value text(read_count(), '\0');
            read_bytes(text.data(), text.size());
            return text;
        }
    }

    /// Reads a count of things that take at least `bytes_each` and are still to be read. A count
    /// that the remaining data cannot hold fails, so the result is safe to allocate for.
    [[nodiscard]] std::size_t read_count(std::size_t bytes_each = 1) {
        const auto count = read<std::uint64_t>();
        if (count > remaining() / (bytes_each == 0 ? 1 : bytes_each)) {
            input_.stop(detail::failure(LoadError::invalid_contents, "a count or length of ", count,
                                        " is more than the remaining ", remaining(),
                                        " bytes can hold"));
            return 0;
        }
        return detail::WideInteger{count}.as<std::size_t>();
    }

    void read_bytes(void* destination, std::size_t size) {
        if (size != 0 && input_.has(size)) {
            std::memcpy(destination, input_.take(size), size);
        } else if (size != 0) {
            std::memset(destination, 0, size);
        }
    }

    /// Fails the load, unless it has failed already.
    void fail(std::string why) { input_.stop({LoadError::bad_value, std::move(why)}); }

    /// Inside a codec, the `version` of the codec that wrote the snapshot. Otherwise 0.
    [[nodiscard]] std::uint32_t version() const noexcept { return input_.codec_version(); }
    /// The bytes not yet read; 0 after a failure.
    [[nodiscard]] std::size_t remaining() const noexcept { return input_.remaining(); }
    [[nodiscard]] const LoadResult& result() const noexcept { return input_.result(); }
    explicit operator bool() const noexcept { return static_cast<bool>(result()); }

private:
    friend struct detail::Access;

    std::uint64_t read_byte() {
        return input_.has(1) ? std::to_integer<std::uint64_t>(*input_.take(1)) : 0;
    }

    detail::WideInteger read_integer() {
        std::uint64_t byte = read_byte();
        detail::WideInteger integer{byte >> 1U & 0x3FU, (byte & 1U) != 0};
        for (unsigned shift = 6; byte >= 0x80U; shift += 7) {
            byte = read_byte();
            if (shift == 62 && byte > 3) {
                fail("an integer has more than 64 bits");
                break;
            }
            integer.magnitude |= (byte & 0x7FU) << shift;
        }
        return result() ? integer : detail::WideInteger{};
    }

    detail::Input input_;
};

} // namespace stable_list

#endif // STABLE_LIST_SAVING_READER_HPP
