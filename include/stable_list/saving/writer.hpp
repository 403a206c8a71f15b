#ifndef STABLE_LIST_SAVING_WRITER_HPP
#define STABLE_LIST_SAVING_WRITER_HPP

#include "../detail/support/access.hpp"
#include "bytes.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

namespace stable_list {

/// Appends values to a buffer, in a form that `Reader` reads on any platform.
/// To reuse the buffer's memory for another save, `clear()` it.
class Writer {
public:
    explicit Writer(std::vector<std::byte>& buffer) noexcept : buffer_(&buffer) {}

    /// Writes an integer, `float`, `double`, `bool`, enum, string or handle.
    template <class Value>
    void write(const Value& value) {
        if constexpr (std::is_enum_v<Value>) {
            write(static_cast<std::underlying_type_t<Value>>(value));
        } else if constexpr (detail::is_integer<Value>) {
            write_integer(detail::WideInteger::of(value));
        } else if constexpr (detail::is_real<Value>) {
            detail::append_numbers(*buffer_, &value, 1);
        } else if constexpr (detail::is_handle<Value>) {
            write(value.index());
            write(value.generation());
        } else if constexpr (std::is_convertible_v<const Value&, std::string_view>) {
            const std::string_view text = value;
            write(text.size());
            write_bytes(text.data(), text.size());
        } else {
            static_assert(detail::is_carried<Value>,
                          "stable_list: only integers, float, double, bool, enums, strings and "
                          "handles can be written; write other types field by field in a codec");
        }
    }

    /// Calls `write` on each, in this order.
    template <class... Values>
    void write_each(const Values&... values) {
        (write(values), ...);
    }

    /// Writes the bytes as they are, without their count. They must lie outside the buffer.
    void write_bytes(const void* data, std::size_t size) {
        const auto* const bytes = static_cast<const std::byte*>(data);
        buffer_->insert(buffer_->end(), bytes, bytes + size);
    }

private:
    friend struct detail::Access;

    /// The sign and 6 bits, then 7 bits a byte. A set top bit means that another byte follows.
    void write_integer(detail::WideInteger integer) {
        std::uint64_t group = (integer.magnitude & 0x3FU) << 1U | (integer.negative ? 1U : 0U);
        for (std::uint64_t rest = integer.magnitude >> 6U; rest != 0; rest >>= 7U) {
            buffer_->push_back(static_cast<std::byte>(group | 0x80U));
            group = rest & 0x7FU;
        }
        buffer_->push_back(static_cast<std::byte>(group));
    }

    std::vector<std::byte>* buffer_;
};

} // namespace stable_list

#endif // STABLE_LIST_SAVING_WRITER_HPP
