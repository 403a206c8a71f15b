#ifndef STABLE_LIST_SAVING_CODEC_CALLS_HPP
#define STABLE_LIST_SAVING_CODEC_CALLS_HPP

#include "shapes.hpp"

#include <type_traits>
#include <utility>

// Decides which values a codec is asked about. `Out` and `In` are the writer and the reader, binary
// or JSON. The answer must be the same both ways, or a value would be misread.

namespace stable_list::detail {

/// Stands in where the caller gives no codec.
struct NoCodec {};

template <class Codec>
inline constexpr bool is_no_codec = std::is_same_v<std::decay_t<Codec>, NoCodec>;

struct Unrelated {};

/// Converts to `Value` and to nothing else.
template <class Value>
struct Exactly {
    template <class Same, std::enable_if_t<std::is_same_v<Same, Value>, int> = 0>
    operator const Same&() const;
};

template <class Codec, class Out, class In>
class CodecCalls {
    template <class Value, class Any = Codec>
    static auto try_write(int)
        -> decltype(void(std::declval<Any&>().write(std::declval<Out&>(),
                                                    std::declval<const Value&>())),
                    std::true_type());
    template <class Value>
    static std::false_type try_write(...);

    template <class Any>
    static auto try_read(int) -> decltype(std::declval<Any&>().read(std::declval<In&>()));
    template <class Any>
    static Unrelated try_read(...);

    using Result = std::decay_t<decltype(try_read<Codec>(0))>;
    static constexpr bool has_plain_read = !std::is_same_v<Result, Unrelated>;

public:
    template <class Value>
    static constexpr bool writes = decltype(try_write<Value>(0))::value;

    /// Whether the codec reads a whole element. One for a struct does not read an optional of it.
    template <class Value>
    static constexpr bool reads_whole() noexcept {
        if constexpr (has_plain_read && is_composite<Value> && !std::is_same_v<Result, Value>) {
            return std::is_convertible_v<Result, Value> && (writes<Value> || !writes<Result>);
        } else {
            return has_plain_read && std::is_convertible_v<decltype(try_read<Codec>(0)), Value>;
        }
    }

    /// Whether the codec has a `read` or a `write` for just this type.
    template <class Value>
    static constexpr bool names() noexcept {
        if constexpr (is_no_codec<Codec> || std::is_array_v<Value>) {
            return false;
        } else {
            return std::is_same_v<Result, Value> || (writes<Exactly<Value>> && !writes<Unrelated>);
        }
    }

    /// By `T read(In&)`, or else by `template <class T> T read(In&)`.
    template <class Value>
    static Value read(Codec& codec, In& in) {
        if constexpr (has_plain_read) {
            return codec.read(in);
        } else {
            return codec.template read<Value>(in);
        }
    }
};

/// Whether a type is one that only a codec can both write and read.
template <class Value>
inline constexpr bool needs_codec = (shape_of<Value> == Shape::other &&
                                     !std::is_same_v<Value, std::monostate>) ||
                                    (shape_of<Value> == Shape::text && std::is_class_v<Value> &&
                                     !is_string<Value> && !std::is_same_v<Value, std::string_view>);

template <class Codec>
using BinaryCalls = CodecCalls<std::remove_reference_t<Codec>, Writer, Reader>;

template <class Value, class Codec>
inline constexpr bool goes_to_codec =
    !is_no_codec<Codec> && (needs_codec<Value> || BinaryCalls<Codec>::template names<Value>());

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_CODEC_CALLS_HPP
