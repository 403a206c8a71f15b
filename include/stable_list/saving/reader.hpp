#ifndef STABLE_LIST_SAVING_READER_HPP
#define STABLE_LIST_SAVING_READER_HPP

#include "../detail/support/access.hpp"
#include "../detail/support/errors.hpp"
#include "bytes.hpp"
#include "codec_calls.hpp"
#include "field_kinds.hpp"
#include "load_result.hpp"
#include "name_lists.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

// `Reader` turns the bytes that a `Writer` wrote back into values.
//
// Invariant: a reader never reads past the end of its data. After the first failure, the reader
// keeps that failure and has no bytes left.

namespace stable_list {
namespace detail {

class FieldReader;

/// The state of a `Reader`: its unread bytes, what is left of its limits, and its first failure.
struct Input {
    const std::byte* next;
    const std::byte* end;
    LoadLimits limits;
    Versions versions = {};
    bool is_in_snapshot = false; // these bytes are the contents of a snapshot
    bool is_nested = false;      // that snapshot lies inside another
    bool has_names = false;      // the snapshot's label says that it holds lists of names
    LoadResult result = {};
    NameLists<SavedNames> names = {};

    [[nodiscard]] STABLE_LIST_DETAIL_INLINE std::size_t remaining() const noexcept {
        return static_cast<std::size_t>(end - next);
    }

    /// Records `outcome` if it is the first failure, and then leaves no bytes to read.
    void stop(LoadResult outcome) noexcept {
        if (result && !outcome) {
            result = std::move(outcome);
            end = next;
        }
    }

    /// Puts one more step of the path in front of the failure's message.
    STABLE_LIST_DETAIL_OUTLINE void locate(const std::string& place) {
        result = {result.error(), place + ": " + shortened(result.message(), 300, 500),
                  result.required_capacity()};
    }
    STABLE_LIST_DETAIL_OUTLINE void stop_too_deep() {
        stop({LoadError::over_limit, "codecs nest deeper than LoadLimits::max_codec_depth"});
    }

    /// Whether `size` bytes are left. If they are not, this also fails the load.
    bool has(std::size_t size) {
        if (STABLE_LIST_DETAIL_RARELY(size > remaining())) {
            stop_at_end();
            return false;
        }
        return true;
    }
    STABLE_LIST_DETAIL_OUTLINE void stop_at_end() {
        // Build the message only once, because a long array goes on reading after a failure.
        if (result) {
            stop({LoadError::truncated, "a read went past the end of the data"});
        }
    }

    /// Consumes `size` bytes, and returns their address. The caller must know that they are there.
    const std::byte* take(std::size_t size) noexcept { return std::exchange(next, next + size); }
};

} // namespace detail

/// Reads what a `Writer` wrote. The reader keeps its first failure, and later reads return zero or
/// an empty value. So it is enough to test the reader once, at the end. The reader does not own the
/// data.
class Reader {
public:
    Reader(const void* data, std::size_t size, const LoadLimits& limits = {}) noexcept
        : input_{static_cast<const std::byte*>(data), static_cast<const std::byte*>(data) + size,
                 limits} {}

    /// Reads a number, enum, string or handle, or any other type that `Writer` writes. An integer
    /// may be read as any type that its value fits.
    ///
    /// `codec` reads your own types, at any depth. A codec for one type has `T read(Reader&)`. A
    /// codec for several types has `template <class T> T read(Reader&)`.
    template <class Value, class Codec = detail::NoCodec>
    [[nodiscard]] Value read(Codec&& codec = {}) {
        using detail::Shape;
        constexpr Shape shape = detail::shape_of<Value>;
        if constexpr (detail::parts_have_names<Value, Codec, Reader>()) {
            if (input_.names.users == 0) {
                const detail::NameScope<detail::SavedNames> scope(input_.names);
                return read<Value>(codec);
            }
        }
        // A codec that takes `Value` comes first. A codec that has only `read<T>` comes last.
        // NOLINTNEXTLINE(bugprone-branch-clone): both of those branches call the codec
        if constexpr (detail::BinaryCalls<Codec>::template takes<Value, Reader, false>()) {
            return read_by_codec<Value>(codec);
        } else if constexpr (detail::has_fields<Value>) {
            if constexpr (detail::can_build_for_fields<Value>()) {
                return read_by_fields<Value>(codec);
            }
        } else if constexpr (shape == Shape::enumeration) {
            return static_cast<Value>(read<std::underlying_type_t<Value>>());
        } else if constexpr (shape == Shape::integer) {
            const detail::WideInteger integer = read_integer();
            if (integer.fits<Value>()) {
                return integer.as<Value>();
            }
            refuse_out_of_range(integer);
            return Value{};
        } else if constexpr (shape == Shape::real) {
            return input_.has(sizeof(Value))
                       ? detail::load_number<Value>(input_.take(sizeof(Value)))
                       : 0;
        } else if constexpr (shape == Shape::handle) {
            const auto index = read<typename Value::index_type>();
            const auto generation = read<typename Value::generation_type>();
            return result() ? Value::from_parts(index, generation) : Value{};
        } else if constexpr (detail::is_string<Value>) {
            Value text(read_count(), '\0');
            read_bytes(text.data(), text.size());
            return text;
        } else if constexpr (shape == Shape::optional) {
            using Held = std::remove_cv_t<typename Value::value_type>;
            return read<bool>() ? read_into_wrapper<Value, Held>(std::in_place, codec) : Value();
        } else if constexpr (shape == Shape::variant) {
            return read_variant<Value>(codec,
                                       std::make_index_sequence<std::variant_size_v<Value>>());
        } else if constexpr (shape == Shape::tuple) {
            return detail::make_parts<Value>([&](auto* part, std::size_t /*index*/) {
                return this->read<std::remove_pointer_t<decltype(part)>>(codec);
            });
        } else if constexpr (shape == Shape::array) {
            return read_array<Value>(codec);
        } else if constexpr (shape == Shape::container) {
            return read_container<Value>(codec);
        } else if constexpr (shape == Shape::snapshot) {
            return read_whole_snapshot<Value>(codec);
        } else if constexpr (!detail::is_no_codec<Codec> && !detail::is_registry<Codec> &&
                             detail::is_for_codecs<Value>) {
            return read_by_codec<Value>(codec); // the codec has `read<T>(in)`, but no `write`
        } else if constexpr (std::is_pointer_v<Value>) {
            detail::refuse_pointer<Value>();
            return {};
        } else {
            static_assert(std::is_same_v<Value, std::monostate>,
                          "stable_list: only numbers, enums, strings, handles and standard "
                          "containers of them can be read; give this type a public fields(), read "
                          "it field by field in a "
                          "codec or, for a derived type, pass a Registry");
            return {};
        }
    }

    /// Reads into each argument in turn, as the counterpart of `Writer::write_each`. A list, a map
    /// or a `Groups` is loaded as by `load_snapshot`. After a failure, the argument that failed and
    /// all later arguments are as they were.
    template <class... Values>
    void read_each(Values&... values) {
        (read_into(values), ...);
    }

    /// Reads the count of some items that follow, each of which takes at least `bytes_each` bytes.
    /// The read fails if the remaining data cannot hold that many items. So it is safe to allocate
    /// for the returned count.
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

    /// Copies the next `size` bytes to `destination`. If fewer bytes are left, the read fails and
    /// fills `destination` with zeros.
    void read_bytes(void* destination, std::size_t size) {
        if (size != 0 && input_.has(size)) {
            std::memcpy(destination, input_.take(size), size);
        } else if (size != 0) {
            std::memset(destination, 0, size);
        }
    }

    /// Fails the load with `LoadError::bad_value` and the message `why`, unless the load has failed
    /// already.
    void fail(std::string why) { input_.stop({LoadError::bad_value, std::move(why)}); }

    /// The `version` that the outermost codec had when it wrote the snapshot, or 0 outside a
    /// snapshot. The call fails the load inside a nested codec that declares a `version` of its
    /// own, unless that codec is of the outermost codec's type. It also fails in a list's codec
    /// that declares no `version`, if an enclosing codec declares one.
    [[nodiscard]] std::uint32_t version() const {
        if (input_.versions.refusal != nullptr) {
            input_.stop({LoadError::bad_value, input_.versions.refusal});
        }
        return input_.versions.saved;
    }
    /// The number of bytes that are not yet read. After a failure, that number is 0.
    [[nodiscard]] std::size_t remaining() const noexcept { return input_.remaining(); }
    /// The first failure, or success if nothing has failed.
    [[nodiscard]] const LoadResult& result() const noexcept { return input_.result; }
    /// True if nothing has failed.
    explicit operator bool() const noexcept { return static_cast<bool>(result()); }

private:
    friend struct detail::Access;
    friend class detail::FieldReader;

    // This is a separate function, so that the compiler builds `object` in the caller's place.
    template <class Value, class Codec>
    Value read_by_fields(Codec& codec) {
        Value object = Value();
        detail::read_object(*this, object, codec);
        return object;
    }

    /// Reads a `Held`, and returns an `optional` or a `variant` that holds it.
    template <class Wrapper, class Held, class Tag, class Codec>
    Wrapper read_into_wrapper(Tag tag, Codec& codec) {
        return detail::make_wrapper<Wrapper, Held>(tag, [&] { return this->read<Held>(codec); });
    }
    template <class Value, class Codec>
    detail::Temporary<Value> read_temporary(Codec& codec) {
        return detail::Temporary<Value>([&] { return this->read<Value>(codec); });
    }
    /// Reads one argument of `read_each`.
    template <class Value>
    void read_into(Value& destination) {
        static_assert(!std::is_const_v<Value> && !std::is_array_v<Value>,
                      "stable_list: read_each cannot assign to a const value or a built-in array; "
                      "read a char array's text as a std::string");
        detail::NoCodec codec;
        if constexpr (detail::shape_of<Value> == detail::Shape::snapshot) {
            static_cast<void>(detail::read_snapshot(destination, *this, codec, false));
        } else {
            auto value = read_temporary<Value>(codec);
            if (result()) {
                destination = value.take();
            }
        }
    }
    // This is a separate function, because otherwise g++ builds a whole `Inline` list on the stack
    // and then moves it.
    template <class Value, class Codec>
    Value read_whole_snapshot(Codec& codec) {
        Value loaded;
        // The result can be ignored, because a failure also fails this reader.
        static_cast<void>(detail::read_snapshot(loaded, *this, codec, false));
        return loaded;
    }

    /// Calls the codec's `read`. After a failure, returns `Value()` instead. If `Value` has no
    /// default constructor, the codec must still be called, because nothing else can make a value.
    template <class Value, class Codec>
    Value read_by_codec(Codec& codec) {
        const detail::Nesting nesting(input_.limits.max_codec_depth);
        const auto version_scope = input_.versions.enter(codec);
        if (nesting.is_too_deep()) {
            input_.stop_too_deep();
        }
        if (result()) {
            return detail::BinaryCalls<Codec>::template read<Value>(codec, *this);
        }
        if constexpr (std::is_default_constructible_v<Value>) {
            return Value();
        } else {
            const detail::Nesting after_failure(depth_left_after_failure_);
            if (after_failure.is_too_deep()) {
                detail::fail<std::length_error>("read", "a codec calls itself without end after a "
                                                        "failure; test the reader, or give the "
                                                        "type a default constructor");
            }
            return detail::BinaryCalls<Codec>::template read<Value>(codec, *this);
        }
    }

    /// Reads a variant's index, and then that alternative.
    ///
    /// A variant must be returned even after a failure. The first alternative that has a default
    /// constructor is then chosen, because making it needs no codec. If there is none, each level
    /// of nested variants chooses a different alternative. In a recursive type, one of the
    /// alternatives must end the recursion.
    template <class Variant, class Codec, std::size_t... Indices>
    Variant read_variant(Codec& codec, std::index_sequence<Indices...> /*unused*/) {
        constexpr std::size_t count = sizeof...(Indices);
        const detail::Nesting nesting(variant_level_);
        auto index = read<std::size_t>();
        if (index >= count) {
            fail(detail::joined("the variant's index is ", index, ", but it has only ", count,
                                " alternatives"));
        }
        if (!result()) {
            const bool has_default[] = {
                std::is_default_constructible_v<std::variant_alternative_t<Indices, Variant>>...};
            index = variant_level_ % count;
            for (std::size_t other = count; other-- != 0;) {
                index = has_default[other] ? other : index;
            }
        }
        return read_alternative<Variant>(index, codec);
    }

    /// Turns the run-time `index` into a compile-time `Index`, and reads that alternative.
    template <class Variant, std::size_t Index = 0, class Codec>
    Variant read_alternative(std::size_t index, Codec& codec) {
        if constexpr (Index + 1 < std::variant_size_v<Variant>) {
            if (index != Index) {
                return read_alternative<Variant, Index + 1>(index, codec);
            }
        }
        using Held = std::remove_cv_t<std::variant_alternative_t<Index, Variant>>;
        return read_into_wrapper<Variant, Held>(std::in_place_index<Index>, codec);
    }

    template <class Item, class Codec>
    Item read_item(Codec& codec) {
        const std::size_t before = remaining();
        Item item = read<Item>(codec);
        end_item(before);
        return item;
    }
    /// `before` is what `remaining()` was before the item.
    void end_item(std::size_t before) {
        if (remaining() == before && input_.has(1)) {
            input_.take(1); // `Writer::write_items` puts a 0 after an item that takes no bytes
        }
    }

    /// Reads the count of an array, which must be `length`.
    void expect_count(std::size_t length) {
        if (const std::size_t count = read_count(); count != length) {
            fail(detail::joined("an array of ", count, " is read as one of ", length));
        }
    }

    template <class Array, class Codec>
    Array read_array(Codec& codec) {
        expect_count(std::tuple_size_v<Array>);
        return detail::make_parts<Array>([&](auto* item, std::size_t /*index*/) {
            return this->read_item<std::remove_pointer_t<decltype(item)>>(codec);
        });
    }

    /// Reserves no memory for the count, because an item in memory may be far larger than its bytes
    /// in the file.
    template <class Container, class Codec>
    Container read_container(Codec& codec) {
        using Item = typename detail::Filler<Container>::Item;
        detail::Filler<Container> filler;
        const std::size_t count = read_count();
        for (std::size_t index = 0; index < count && result(); ++index) {
            detail::Temporary<Item> item([&] { return this->read_item<Item>(codec); });
            if (result() && !filler.add(item.take())) {
                fail(detail::joined("item ", index, " of a set or map repeats a key"));
            } else if constexpr (detail::parts_have_names<Container, Codec, Reader>()) {
                if (!result()) {
                    input_.locate(detail::joined("item ", index));
                }
            }
        }
        return result() ? filler.finish() : Container();
    }

    STABLE_LIST_DETAIL_OUTLINE void refuse_out_of_range(detail::WideInteger integer) {
        fail(detail::joined("the integer ", integer.negative ? "-" : "", integer.magnitude,
                            " is out of range for the type that it is read as"));
    }

    /// Reads the bytes that `Writer::write_integer` describes. Most integers take one byte.
    STABLE_LIST_DETAIL_INLINE detail::WideInteger read_integer() {
        if (input_.next != input_.end && *input_.next < std::byte{0x80}) {
            const auto byte = std::to_integer<std::uint64_t>(*input_.take(1));
            return {byte >> 1U, (byte & 1U) != 0};
        }
        return read_long_integer();
    }
    STABLE_LIST_DETAIL_OUTLINE detail::WideInteger read_long_integer() {
        const std::byte* const bytes = input_.next;
        std::uint64_t magnitude = 0;
        std::size_t shift = 6;
        for (std::size_t at = 1; at < input_.remaining(); ++at, shift += 7) {
            const auto byte = std::to_integer<std::uint64_t>(bytes[at]);
            if (STABLE_LIST_DETAIL_RARELY(shift == 62 && byte > 3)) {
                return refuse_long_integer();
            }
            magnitude |= (byte & 0x7FU) << shift;
            if (byte < 0x80U) {
                const auto first = std::to_integer<std::uint64_t>(*input_.take(at + 1));
                return {magnitude | (first >> 1U & 0x3FU), (first & 1U) != 0};
            }
        }
        input_.stop_at_end();
        return {};
    }
    STABLE_LIST_DETAIL_OUTLINE detail::WideInteger refuse_long_integer() {
        fail("an integer has more than 64 bits");
        return {};
    }

    mutable detail::Input input_; // mutable because `version()` is const, but may fail the load
    std::size_t depth_left_after_failure_ = 200; // stops a codec that recurses after a failure
    std::size_t variant_level_ = 0; // each nested variant subtracts 1, and the count may wrap
};

} // namespace stable_list

#endif // STABLE_LIST_SAVING_READER_HPP
