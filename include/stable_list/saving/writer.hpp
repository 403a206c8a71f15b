#ifndef STABLE_LIST_SAVING_WRITER_HPP
#define STABLE_LIST_SAVING_WRITER_HPP

#include "../detail/support/access.hpp"
#include "../detail/support/errors.hpp"
#include "../detail/support/memory.hpp"
#include "bytes.hpp"
#include "codec_calls.hpp"
#include "field_kinds.hpp"
#include "name_lists.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// `Writer` turns values into bytes. docs/snapshots.md gives the bytes of each type.
//
// Invariant: the bytes written so far are those in the buffer, followed by those in the current
// `WriteBlock`. Outside a snapshot there is no block, so the buffer is complete.

namespace stable_list {
namespace detail {

struct Envelope;

/// Inside a snapshot, small writes collect in this block before they go to the buffer. Growing the
/// vector for each write would take most of the time of a save.
struct WriteBlock {
    std::size_t used = 0;
    std::size_t buffer_size = 0; // the buffer's size after the writer last appended to it
    std::byte bytes[2048];
};

} // namespace detail

/// Appends values to a buffer, in a form that `Reader` reads on any platform. To reuse the buffer's
/// memory for another save, call `clear()` on the buffer.
class Writer {
public:
    explicit Writer(std::vector<std::byte>& buffer) noexcept : buffer_(&buffer) {}

    /// Writes a number, enum, string or handle. Also writes a standard container, optional,
    /// variant, pair or tuple of those types. A `StableList`, a `HandleMap` or a `Groups` is
    /// written as its snapshot. A type with `fields` is written by them. `codec` writes any other
    /// type, at any depth.
    template <class Value, class Codec = detail::NoCodec>
    void write(const Value& value, Codec&& codec = {}) {
        using detail::Shape;
        constexpr Shape shape = detail::shape_of<Value>;
        if constexpr (detail::parts_have_names<Value, Codec, Writer>()) {
            if (names_.users == 0) {
                const detail::NameScope<detail::WrittenNames> scope(names_);
                return write(value, codec);
            }
        }
        if constexpr (detail::BinaryCalls<Codec>::template takes<Value, Writer, false>()) {
            codec.write(*this, value);
        } else if constexpr (detail::has_fields<Value>) {
            detail::write_object(*this, value, codec);
        } else if constexpr (shape == Shape::enumeration) {
            write(static_cast<std::underlying_type_t<Value>>(value));
        } else if constexpr (shape == Shape::integer) {
            write_integer(detail::WideInteger::of(value));
        } else if constexpr (shape == Shape::real) {
            write_numbers(&value, 1);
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
        } else if constexpr (std::is_pointer_v<Value>) {
            detail::refuse_pointer<Value>();
        } else {
            static_assert(std::is_same_v<Value, std::monostate> || !detail::is_raw_codec<Codec>,
                          "stable_list: RawCodec needs a trivially copyable type");
            static_assert(std::is_same_v<Value, std::monostate> || detail::is_raw_codec<Codec>,
                          "stable_list: only numbers, enums, strings, handles and standard "
                          "containers of them can be written; give this type a public fields(), "
                          "write it field by field in "
                          "a codec or, for a derived type, pass a Registry");
        }
    }

    /// Calls `write` on each argument, from left to right.
    template <class... Values>
    void write_each(const Values&... values) {
        (write(values), ...);
    }

    /// Writes the bytes as they are, without their count. `data` must not point into the writer's
    /// own buffer.
    void write_bytes(const void* data, std::size_t size) {
        detail::WriteBlock* const block = block_;
        if (STABLE_LIST_DETAIL_RARELY(block == nullptr || size == 0 ||
                                      size > sizeof block->bytes - block->used)) {
            return append(data, size);
        }
        const std::size_t used = block->used;
        std::memcpy(block->bytes + used, data, size);
        block->used = used + size;
    }

private:
    friend struct detail::Access;
    friend struct detail::Envelope;

    /// Empties the block into the buffer, and then appends these bytes to the buffer.
    STABLE_LIST_DETAIL_OUTLINE void append(const void* data, std::size_t size) {
        STABLE_LIST_ASSERT(size == 0 ||
                               detail::address_of(data) - detail::address_of(buffer_->data()) >=
                                   buffer_->size(),
                           "stable_list: write_bytes: the bytes lie in the Writer's own buffer, "
                           "which may move; copy them first");
        if (block_ != nullptr) {
            STABLE_LIST_ASSERT(buffer_->size() == block_->buffer_size,
                               "stable_list: save: a codec appended to the buffer by another way "
                               "than its Writer; write through the Writer that it is given");
            const std::size_t used = std::exchange(block_->used, 0U);
            buffer_->insert(buffer_->end(), block_->bytes, block_->bytes + used);
        }
        const auto* const bytes = static_cast<const std::byte*>(data);
        buffer_->insert(buffer_->end(), bytes, bytes + size);
        if (block_ != nullptr) {
            block_->buffer_size = buffer_->size();
        }
    }
    void flush() { append(nullptr, 0); }
    [[nodiscard]] std::size_t written() const noexcept {
        return buffer_->size() + (block_ != nullptr ? block_->used : 0);
    }

    /// Writes `count` numbers, each at its full width and little-endian.
    template <class Number>
    void write_numbers(const Number* numbers, std::size_t count) {
        if (detail::little_endian()) {
            return write_bytes(numbers, count * sizeof(Number));
        }
        for (std::size_t at = 0; at < count; ++at) {
            std::byte bytes[sizeof(Number)];
            detail::copy_little_endian<sizeof bytes>(bytes, numbers + at, 1);
            write_bytes(bytes, sizeof bytes);
        }
    }

    /// Writes the count of an array or a container, and then each item.
    template <class Items, class Codec>
    void write_items(const Items& items, Codec& codec) {
        write(static_cast<std::size_t>(std::distance(std::begin(items), std::end(items))));
        detail::for_each_item(items, [&](const auto& item) {
            const std::size_t before = written();
            this->write<detail::ItemOf<Items>>(item, codec);
            if (written() == before) {
                // Every item takes at least one byte, so that `Reader::read_count` can check a
                // count against the length of the data.
                this->write(0);
            }
        });
    }

    /// Writes an integer in as few bytes as it needs. The first byte holds the sign in bit 0, and
    /// then the low 6 bits of the magnitude. Each later byte holds the next 7 bits. A set top bit
    /// means that another byte follows.
    void write_integer(detail::WideInteger integer) {
        detail::WriteBlock* const block = block_;
        if (STABLE_LIST_DETAIL_RARELY(block == nullptr ||
                                      block->used > sizeof block->bytes - longest_integer)) {
            return append_integer(integer);
        }
        const std::size_t used = block->used;
        block->used = used + encode_integer(integer, block->bytes + used);
    }
    STABLE_LIST_DETAIL_OUTLINE void append_integer(detail::WideInteger integer) {
        std::byte bytes[longest_integer];
        append(bytes, encode_integer(integer, bytes));
    }
    /// Returns how many bytes it wrote.
    STABLE_LIST_DETAIL_INLINE static std::size_t encode_integer(detail::WideInteger integer,
                                                                std::byte* bytes) noexcept {
        std::size_t count = 0;
        std::uint64_t group = (integer.magnitude & 0x3FU) << 1U | (integer.negative ? 1U : 0U);
        for (std::uint64_t rest = integer.magnitude >> 6U; rest != 0; rest >>= 7U) {
            bytes[count++] = static_cast<std::byte>(group | 0x80U);
            group = rest & 0x7FU;
        }
        bytes[count] = static_cast<std::byte>(group);
        return count + 1;
    }

    static constexpr std::size_t longest_integer = 10;

    std::vector<std::byte>* buffer_;
    detail::WriteBlock* block_ = nullptr; // null outside a snapshot
    detail::NameLists<detail::WrittenNames> names_;
};

} // namespace stable_list

#endif // STABLE_LIST_SAVING_WRITER_HPP
