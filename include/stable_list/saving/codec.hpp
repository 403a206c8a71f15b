#ifndef STABLE_LIST_SAVING_CODEC_HPP
#define STABLE_LIST_SAVING_CODEC_HPP

#include "envelope.hpp"
#include "reader.hpp"
#include "writer.hpp"

#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

// `RawCodec`, the tag that names a snapshot's type, and the calls that pass one element to its
// codec.
//
// A codec is an object with `void write(Writer&, const T&)` and `T read(Reader&)`. A codec may also
// have a `tag`, which a snapshot must match, and a `version`.
//
// Invariant: a tag that has been released stays accepted, because saved files hold the tag.

namespace stable_list {

/// A codec that saves a trivially copyable type as its bytes, padding included. It is the fastest
/// codec, but the snapshot loads only where the type has the same layout in memory. If the saved
/// value is a container, `RawCodec` saves the structs inside the container.
struct RawCodec {
    template <class Value, std::enable_if_t<std::is_trivially_copyable_v<Value>, int> = 0>
    void write(Writer& out, const Value& value) const {
        out.write_bytes(std::addressof(value), sizeof value);
    }

    template <class Value>
    [[nodiscard]] Value read(Reader& in) const {
        static_assert(std::is_trivially_copyable_v<Value>,
                      "stable_list: RawCodec needs a trivially copyable type");
        struct Bytes { // read into plain bytes, because `Value` may have no default constructor
            explicit Bytes(Reader& from) { from.read_bytes(bytes, sizeof bytes); }
            alignas(Value) unsigned char bytes[sizeof(Value)];
        };
        detail::Temporary<Bytes> read([&] { return Bytes(in); });
        return std::move(*std::launder(static_cast<Value*>(static_cast<void*>(read.take().bytes))));
    }
};

namespace detail {

template <class Codec, class = void>
inline constexpr bool has_tag = false;
template <class Codec>
inline constexpr bool has_tag<Codec, std::void_t<decltype(std::declval<Codec&>().tag)>> = true;

template <class Codec, class = void>
inline constexpr bool names_tag = true;
template <class Codec>
inline constexpr bool names_tag<Codec, decltype(void(&WithRivals<Codec>::tag))> = false;

/// The codec's `tag`, or an empty string if the codec declares none.
template <class Codec>
std::string declared_tag([[maybe_unused]] const Codec& codec) {
    if constexpr (has_tag<Codec>) {
        return std::string(codec.tag);
    } else {
        static_assert(!names_tag<Codec>, "stable_list: a codec's tag must be a public data member");
        return {};
    }
}

/// The name of `Value` inside a tag, such as "[int]" for a vector of `int`. For a `RawCodec`, the
/// name of a trivially copyable struct is its size.
template <class Value, class Codec>
std::string name_in_tag();

/// The names of a type's template arguments, with `separator` between them.
template <class Codec, template <class...> class Template, class... Parts>
std::string names_of_parts(const Template<Parts...>* /*unused*/, const char* separator) {
    std::string names;
    ((names += detail::joined(names.empty() ? "" : separator,
                              detail::name_in_tag<std::remove_cv_t<Parts>, Codec>())),
     ...);
    static_cast<void>(separator);
    return names;
}

template <class Value, class Codec>
std::string name_in_tag() {
    constexpr Shape shape = shape_of<Value>;
    constexpr bool is_raw = is_raw_codec<Codec>;
    if constexpr (!is_raw && (has_fields<Value> ||
                              (shape == Shape::other && !std::is_same_v<Value, std::monostate>))) {
        return BinaryCalls<Codec>::template takes<Value, Reader, false>() || !has_fields<Value>
                   ? "object"
                   : "fields";
    } else if constexpr (std::is_same_v<Value, bool>) {
        return "bool";
    } else if constexpr (std::is_same_v<Value, char>) {
        return "char";
    } else if constexpr (shape == Shape::integer && std::is_signed_v<Value>) {
        // Integers of 32 and 64 bits share a name, because the widths of `long` and `size_t` differ
        // between platforms.
        return sizeof(Value) == 1 ? "int8" : sizeof(Value) == 2 ? "int16" : "int";
    } else if constexpr (shape == Shape::integer) {
        return sizeof(Value) == 1 ? "uint8" : sizeof(Value) == 2 ? "uint16" : "uint";
    } else if constexpr (shape == Shape::real) {
        return std::is_same_v<Value, float> ? "float" : "double";
    } else if constexpr (shape == Shape::optional) {
        return detail::names_of_parts<Codec>(static_cast<Value*>(nullptr), "") + "?";
    } else if constexpr (shape == Shape::variant) {
        return "{" + detail::names_of_parts<Codec>(static_cast<Value*>(nullptr), "|") + "}";
    } else if constexpr (shape == Shape::tuple) {
        return "(" + detail::names_of_parts<Codec>(static_cast<Value*>(nullptr), ",") + ")";
    } else if constexpr (is_composite<Value>) {
        return "[" + detail::name_in_tag<ItemOf<Value>, Codec>() + "]";
    } else if constexpr (is_raw && shape == Shape::other && std::is_trivially_copyable_v<Value>) {
        return detail::joined(sizeof(Value));
    } else {
        return shape == Shape::enumeration ? "enum"
               : shape == Shape::snapshot  ? "snapshot"
               : shape == Shape::handle    ? "handle"
               : shape == Shape::text      ? "string"
                                           : "none";
    }
}

/// Whether `Codec` uses the `write` of `RawCodec` itself. That `write` accepted no containers in
/// release 1.2, so no old file holds a container that such a codec saved.
template <class Codec, class = void>
inline constexpr bool inherits_raw_write = false;
template <class Codec>
inline constexpr bool inherits_raw_write<
    Codec, std::enable_if_t<std::is_same_v<decltype(&Codec::template write<Unrelated>),
                                           decltype(&RawCodec::write<Unrelated>)>>> = true;

/// The tag for `RawCodec`, or for a codec that is derived from it. The tag records the byte order,
/// and the size of whatever is saved as bytes.
template <class Value, class Codec>
TypeTag raw_tag_of(const Codec& codec) {
    using Calls = BinaryCalls<Codec>;
    const auto with_size = [&](const std::string& size) {
        return detail::joined(detail::declared_tag(codec), "<raw", size,
                              little_endian() ? " little-endian>" : " big-endian>");
    };
    if constexpr (std::is_trivially_copyable_v<Value>) {
        return with_size(detail::joined(" ", sizeof(Value)));
    } else if constexpr (is_composite<Value> && Calls::template takes<Unrelated, Writer, true>() &&
                         !Calls::template takes<Value, Writer, true>()) {
        // The codec saves only the structs inside `Value`, so the tag gives their sizes.
        return {with_size(" " + detail::name_in_tag<Value, RawCodec>()),
                inherits_raw_write<Codec> ? "" : with_size("")};
    } else { // the value is not saved as its bytes, so its size does not matter
        return {with_size(""), with_size("")};
    }
}

/// The tag of a snapshot in which `codec` saves values of type `Value`. `Stream` is `Writer` for a
/// save, and `Reader` for a load.
template <class Value, class Stream, class Codec>
TypeTag tag_of(Codec& codec) {
    if constexpr (is_raw_codec<Codec>) {
        return detail::raw_tag_of<Value>(codec);
    } else if constexpr (is_no_codec<Codec> || is_registry<Codec> ||
                         kind_hash<Value, Codec, Stream, true>.mentions_fields) {
        return detail::joined(detail::declared_tag(codec), "<", detail::name_in_tag<Value, Codec>(),
                              ">");
    } else {
        return detail::declared_tag(codec);
    }
}

/// Whether an element is saved by its `fields`, and not by the codec.
template <class Value, class Codec>
constexpr bool is_read_by_fields() noexcept {
    return has_fields<Value> && !BinaryCalls<Codec>::template takes<Value, Reader, true>();
}

/// Writes one element. If the codec accepts the element's type, the codec gets the whole element.
/// Otherwise `Writer` takes the element apart, and calls the codec for the parts that need it.
template <class Value, class Codec>
void write_whole(Codec& codec, Writer& out, const Value& value) {
    if constexpr (BinaryCalls<Codec>::template takes<Value, Writer, true>()) {
        codec.write(out, value);
    } else {
        out.write(value, codec);
    }
}

/// Reads one element that `write_whole` wrote.
template <class Value, class Codec>
Value read_whole(Codec& codec, Reader& in) {
    if constexpr (BinaryCalls<Codec>::template takes<Value, Reader, true>()) {
        return BinaryCalls<Codec>::template read<Value>(codec, in);
    } else {
        return in.read<Value>(codec);
    }
}

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_SAVING_CODEC_HPP
