#ifndef STABLE_LIST_SAVING_WRITER_HPP
#define STABLE_LIST_SAVING_WRITER_HPP

#include "../detail/support/access.hpp"
#include "bytes.hpp"
#include "codec_calls.hpp"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <vector>

namespace stable_list {

/// Appends values to a buffer, in a form that `Reader` reads on any platform.
/// To reuse the buffer's memory for another save, `clear()` it.
class Writer {
public:
    explicit Writer(std::vector<std::byte>& buffer) noexcept : buffer_(&buffer) {}

    /// Writes a number, enum, string or handle, or a container, optional, variant, pair or tuple of
    /// such. A list, map or groups goes as its snapshot. `codec` writes any other type, at any
    /// depth.
    template <class Value, class Codec = detail::NoCodec>
    void write(const Value& value, Codec&& codec = {}) {
        using detail::Shape;
        constexpr Shape shape = detail::shape_of<Value>;
        if constexpr (detail::BinaryCalls<Codec>::template takes<Value, Writer, false>()) {
            codec.write(*this, value);
        } else if constexpr (shape == Shape::enumeration) {
            write(static_cast<std::underlying_type_t<Value>>(value));
        } else if constexpr (shape == Shape::integer) {
            write_integer(detail::WideInteger::of(value));
        } else if constexpr (shape == Shape::real) {
            detail::append_numbers(*buffer_, &value, 1);
        } else if constexpr (shape == Shape::handle) {
            write_each(value.index(), value.generation());
        } else if constexpr (shape == Shape::text) {
            const std::string_view text = detail::text_of(value);
            write(text.size());
            write_bytes(text.data(), text.size());
        } else if constexpr (shape == Shape::optional) {
            write(value.has_value());
            if (value) {
                write(*value, codec);
            }
        } else if constexpr (shape == Shape::variant) {
            write(value.index());
            std::visit([&](const auto& held) { this->write(held, codec); }, value);
        } else if constexpr (shape == Shape::tuple) {
            std::apply([&](const auto&... parts) { (this->write(parts, codec), ...); }, value);
        } else if constexpr (shape == Shape::snapshot) {
            detail::write_snapshot(value, *this, codec);
        } else if constexpr (shape != Shape::other) {
            write_items(value, codec);
        } else {
            static_assert(std::is_same_v<Value, std::monostate> || !detail::is_raw_codec<Codec>,
                          "stable_list: RawCodec needs a trivially copyable type");
            static_assert(std::is_same_v<Value, std::monostate> || detail::is_raw_codec<Codec>,
                          "stable_list: only numbers, enums, strings, handles and standard "
                          "containers of them can be written; write other types field by field in "
                          "a codec");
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

    template <class Items, class Codec>
    void write_items(const Items& items, Codec& codec) {
        write(static_cast<std::size_t>(std::distance(std::begin(items), std::end(items))));
        detail::for_each_item(items, [&](const auto& item) {
            const std::size_t before = buffer_->size();
            this->write<detail::ItemOf<Items>>(item, codec);
            if (buffer_->size() == before) {
                this->write(0); // so that the length of the data bounds any count
            }
        });
    }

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
