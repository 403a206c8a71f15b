#ifndef STABLE_LIST_SAVING_CODEC_CALLS_HPP
#define STABLE_LIST_SAVING_CODEC_CALLS_HPP

#include "../detail/support/errors.hpp"
#include "shapes.hpp"

#include <cstdint>
#include <type_traits>
#include <utility>

// Decides which values are passed to a codec, and what `version()` returns inside a codec. The
// binary format and JSON share these rules. `Out` is the format's writer, and `In` is its reader.
//
// Invariant: if a save passes a value to a codec, the load asks the codec for that value. Otherwise
// the value would be misread.

namespace stable_list {

struct RawCodec;

namespace detail {

/// The default codec argument, which means that the caller gave no codec.
struct NoCodec {};

template <class Codec>
inline constexpr bool is_no_codec = std::is_same_v<std::decay_t<Codec>, NoCodec>;

template <class Codec>
inline constexpr bool is_raw_codec = std::is_base_of_v<RawCodec, std::decay_t<Codec>>;

template <class Codec, class = void>
inline constexpr bool has_version = false;
template <class Codec>
inline constexpr bool has_version<Codec, std::void_t<decltype(std::declval<Codec&>().version)>> =
    true;

/// Naming a member of a class that derives from both this and a codec is ambiguous if the codec has
/// such a member too, even a private one.
struct RivalMembers {
    int version;
    int tag;
};
template <class Codec, bool CanDerive = std::is_class_v<Codec> && !std::is_final_v<Codec>>
struct WithRivals : RivalMembers {};
template <class Codec>
struct WithRivals<Codec, true> : Codec, RivalMembers {};

template <class Codec, class = void>
inline constexpr bool names_version = true;
template <class Codec>
inline constexpr bool names_version<Codec, decltype(void(&WithRivals<Codec>::version))> = false;

/// The codec's `version`, or 0 if the codec declares none.
template <class Codec>
std::uint32_t version_of([[maybe_unused]] const Codec& codec) noexcept {
    if constexpr (has_version<Codec>) {
        using Number = std::decay_t<decltype(codec.version)>;
        static_assert(std::is_integral_v<Number> || std::is_enum_v<Number>,
                      "stable_list: a codec's version must be an integer; write 2, and not 1.1");
        return static_cast<std::uint32_t>(codec.version);
    } else {
        static_assert(!names_version<Codec>,
                      "stable_list: a codec's version must be a public data member");
        return 0;
    }
}

/// The state behind a reader's `version()`. A snapshot stores one version, which is the version of
/// its outermost codec.
struct Versions {
    std::uint32_t saved = 0;       // what `version()` returns
    std::uint32_t outer = 0;       // the version that the outermost codec has now
    bool is_stored = true;         // false in a scene, where each codec is told its own version
    const char* refusal = nullptr; // if set, `saved` would mislead, so `version()` fails
    TypeName outer_type = {};      // the type of the outermost codec

    static constexpr const char* version_is_not_stored =
        "version() was called inside a nested codec that declares a version of its own, but a file "
        "stores only the outermost codec's version. Delete that declaration, raise the outermost "
        "codec's version whenever a nested format changes, and compare version() only with the "
        "outermost codec's numbers. In a new format, a part that is saved with save_value or as a "
        "list has a version of its own";
    static constexpr const char* version_is_not_inherited =
        "version() was called in a list's codec that declares no version, inside a codec that "
        "declares one. The outer version does not reach it: a list's codec needs a version of its "
        "own. The files that were saved without one have version 0";

    /// Makes `codec` the outermost codec of a snapshot that lies inside `enclosing`.
    template <class Codec>
    void begin(const Codec& codec, const Versions& enclosing) noexcept {
        note_call(codec);
        const bool is_inside_version =
            enclosing.saved != 0 || enclosing.outer != 0 || enclosing.refusal != nullptr;
        refusal = is_inside_version && !has_version<Codec> ? version_is_not_inherited : nullptr;
    }

    /// Remembers the first codec that is called, because that codec is the outermost.
    template <class Codec>
    void note_call(const Codec& /*codec*/) noexcept {
        if (!outer_type) {
            outer_type = TypeName::of<Codec>();
        }
    }

    /// Makes `version()` answer for `codec`, until the returned object is destroyed.
    template <class Codec>
    [[nodiscard]] auto enter(const Codec& codec) noexcept {
        const auto leave = [this, old_saved = saved, old_refusal = refusal] {
            saved = old_saved;
            refusal = old_refusal;
        };
        note_call(codec);
        [[maybe_unused]] const std::uint32_t own = detail::version_of(codec);
        if constexpr (has_version<Codec>) {
            // The types must match as well as the numbers. A nested codec of another type may have
            // had a different version in the build that saved the file.
            const bool would_mislead = is_stored && (own != outer || !outer_type.is<Codec>());
            refusal = would_mislead ? version_is_not_stored : nullptr;
            saved = is_stored ? saved : own;
        }
        return Rollback(leave);
    }
};

/// A type that no codec knows. A `write` that accepts `Unrelated` must be a catch-all template.
struct Unrelated {};

/// Converts to `Value` and to nothing else. A `write` that accepts `Exactly<Value>` does not rely
/// on a conversion from `Value` to another type.
template <class Value>
struct Exactly {
    template <class Same, std::enable_if_t<std::is_same_v<Same, Value>, int> = 0>
    operator const Same&() const;
};

/// Whether a codec that accepts `Value` gets such a value even when the value lies inside a
/// container. That holds for a program's own types, including a class that converts to a string. It
/// also holds for a `StableList`, a `HandleMap` and a `Groups`.
template <class Value>
inline constexpr bool is_for_codecs = (shape_of<Value> >= Shape::snapshot &&
                                       !std::is_same_v<Value, std::monostate>) ||
                                      (shape_of<Value> == Shape::text && std::is_class_v<Value> &&
                                       !is_string<Value> &&
                                       !std::is_same_v<Value, std::string_view>);

/// Finds out at compile time which types `Codec` can write to `Out` and read from `In`.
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

    /// What the codec's `read(in)` returns, or `Unrelated` if the codec has no such plain `read`.
    using Result = std::decay_t<decltype(try_read<Codec>(0))>;
    static constexpr bool has_plain_read = !std::is_same_v<Result, Unrelated>;

    template <class Value>
    static constexpr bool writes = decltype(try_write<Value>(0))::value;

    /// Whether the codec's plain `read` gives a whole `Value`. A codec that reads and writes
    /// `Monster` does not count as reading `optional<Monster>`, although a `Monster` converts to
    /// that type.
    template <class Value>
    static constexpr bool reads_whole() noexcept {
        if constexpr (has_plain_read && is_composite<Value> && !std::is_same_v<Result, Value>) {
            return std::is_convertible_v<Result, Value> && (writes<Value> || !writes<Result>);
        } else {
            return has_plain_read && std::is_convertible_v<decltype(try_read<Codec>(0)), Value>;
        }
    }

    /// Whether the codec has a `read` or a `write` for exactly this type, with no conversion.
    template <class Value>
    static constexpr bool has_exact_call() noexcept {
        if constexpr (is_no_codec<Codec> || std::is_array_v<Value>) {
            return false;
        } else {
            return std::is_same_v<Result, Value> || (writes<Exactly<Value>> && !writes<Unrelated>);
        }
    }

public:
    /// Whether the codec handles a `Value`. `Stream` is `Out` for a save, and `In` for a load.
    ///
    /// `Whole` is true for an element or a JSON field. Such a value goes to any codec that accepts
    /// it. A part of such a value goes to the codec only if `is_for_codecs` or `has_exact_call`
    /// holds too. So a `write` that accepts an `int` only by conversion does not get the `int`
    /// parts.
    template <class Value, class Stream, bool Whole>
    static constexpr bool takes() noexcept {
        if constexpr (is_raw_codec<Codec> && shape_of<Value> == Shape::snapshot) {
            return false;
        } else if constexpr (std::is_same_v<Stream, In>) {
            return (writes<Value> || reads_whole<Value>()) &&
                   (Whole || is_for_codecs<Value> || has_exact_call<Value>());
        } else {
            return writes<Value> && (Whole || is_for_codecs<Value> || has_exact_call<Value>());
        }
    }

    /// Calls the codec's `T read(In&)` if there is one, and otherwise its
    /// `template <class T> T read(In&)`.
    template <class Value>
    static Value read(Codec& codec, In& in) {
        if constexpr (has_plain_read) {
            return codec.read(in);
        } else {
            return codec.template read<Value>(in);
        }
    }
};

template <class Codec>
using BinaryCalls = CodecCalls<std::remove_reference_t<Codec>, Writer, Reader>;

// `Writer` and `Reader` call these two functions for a list inside a value, which is saved as a
// snapshot inside the snapshot. snapshot.hpp defines them.
template <class Saved, class Codec>
void write_snapshot(const Saved& source, Writer& out, Codec& codec);
template <class Saved, class Codec>
LoadResult read_snapshot(Saved& destination, Reader& in, Codec& codec, bool alone,
                         bool checks_tag = true);

// They call these two for a type that has `fields`. object_writer.hpp and object_reader.hpp define
// them.
template <class Object, class Codec>
void write_object(Writer& out, const Object& object, Codec& codec);
template <class Object, class Codec>
void read_object(Reader& in, Object& object, Codec& codec);

} // namespace detail
} // namespace stable_list

#endif // STABLE_LIST_SAVING_CODEC_CALLS_HPP
