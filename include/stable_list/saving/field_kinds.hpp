#ifndef STABLE_LIST_SAVING_FIELD_KINDS_HPP
#define STABLE_LIST_SAVING_FIELD_KINDS_HPP

#include "codec_calls.hpp"
#include "fields.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// The *kind* of a field says how its bytes are read, such as "int" or "[(string,float)]". A
// snapshot stores each field's kind beside its name. docs/snapshots.md gives the spellings.
//
// Invariant: a spelling that has been released never changes, because saved files hold it.

namespace stable_list::detail {

/// A step of the hash FNV-1a. No file stores such a hash.
constexpr std::uint64_t hashed(std::uint64_t hash, char next) noexcept {
    return (hash ^ static_cast<unsigned char>(next)) * 0x100000001B3;
}

/// Hashes a text that arrives in pieces. For a kind, it also notes which words it has met.
struct TextHash {
    std::uint64_t value = 0xCBF29CE484222325;
    bool mentions_fields = false;
    bool mentions_codec = false;

    constexpr TextHash& operator+=(std::string_view piece) noexcept {
        for (const char next : piece) {
            value = detail::hashed(value, next);
        }
        mentions_fields = mentions_fields || piece == "fields" || piece == "registered";
        mentions_codec = mentions_codec || piece == "codec" || piece == "raw";
        return *this;
    }
};

/// Ends the kind of a field that `RawCodec` saves, so that the other byte order refuses the field.
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
inline constexpr std::string_view raw_byte_order = "be";
#else
inline constexpr std::string_view raw_byte_order;
#endif

/// Spells kinds for a save if `Stream` is `Writer`, and for a load if it is `Reader`.
template <class Codec, class Stream>
class Kinds {
public:
    /// `Whole` is as for `CodecCalls::takes`.
    template <class Value, bool Whole>
    static std::string text() {
        std::string kind;
        spell<Value, Whole>(kind);
        return kind;
    }
    template <class Value, bool Whole>
    static constexpr TextHash hash() noexcept {
        TextHash kind;
        spell<Value, Whole>(kind);
        return kind;
    }

private:
    template <class Value, bool Whole, class Text>
    static constexpr void spell(Text& kind) {
        constexpr Shape shape = shape_of<Value>;
        constexpr auto* type = static_cast<const Value*>(nullptr);
        if constexpr (BinaryCalls<Codec>::template takes<Value, Stream, Whole>()) {
            if constexpr (is_raw_codec<Codec> && std::is_trivially_copyable_v<Value>) {
                spell_number(kind += "raw", sizeof(Value));
                kind += raw_byte_order;
            } else {
                kind += is_registry_of<Codec, Value> ? "registered" : "codec";
            }
        } else if constexpr (has_fields<Value>) {
            kind += "fields";
        } else if constexpr (shape == Shape::optional) {
            spell_parts(kind, type, "", "", "?");
        } else if constexpr (shape == Shape::variant) {
            spell_parts(kind, type, "{", "|", "}");
        } else if constexpr (shape == Shape::tuple) {
            spell_parts(kind, type, "(", ",", ")");
        } else if constexpr (is_composite<Value>) {
            spell<std::remove_cv_t<ItemOf<Value>>, false>(kind += "[");
            kind += "]";
        } else if constexpr (shape == Shape::snapshot) {
            spell_snapshot(kind, type);
            kind += ">";
        } else {
            kind += shape == Shape::integer || shape == Shape::enumeration ? "int"
                    : shape == Shape::real   ? (std::is_same_v<Value, float> ? "float" : "double")
                    : shape == Shape::handle ? "handle"
                    : shape == Shape::text   ? "string"
                    : std::is_same_v<Value, std::monostate> ? "none"
                                                            : "codec"; // one that only reads
        }
    }

    template <class Text>
    static constexpr void spell_number(Text& kind, std::size_t number) {
        if (number >= 10) {
            spell_number(kind, number / 10);
        }
        kind += std::string_view("0123456789").substr(number % 10, 1);
    }

    template <class Text, template <class...> class Template, class... Parts>
    static constexpr void spell_parts(Text& kind, const Template<Parts...>* /*type*/,
                                      const char* open, [[maybe_unused]] const char* separator,
                                      const char* close) {
        kind += open;
        [[maybe_unused]] const char* before = "";
        ((spell<ValueOfPart<Parts>, false>(kind += before), before = separator), ...);
        kind += close;
    }

    template <class Text, class T, class Options, class Allocator>
    static constexpr void spell_snapshot(Text& kind,
                                         const StableList<T, Options, Allocator>* /*type*/) {
        spell<T, true>(kind += "list<");
    }
    template <class Text, class HandleType, class V, class Allocator>
    static constexpr void spell_snapshot(Text& kind,
                                         const HandleMap<HandleType, V, Allocator>* /*type*/) {
        spell<V, true>(kind += "map<");
    }
    template <class Text, class HandleType, class Key, class Allocator>
    static constexpr void spell_snapshot(Text& kind,
                                         const Groups<HandleType, Key, Allocator>* /*type*/) {
        kind += is_handle<Key> ? "groups<handle" : "groups<int";
    }
};

template <class Value, class Codec, class Stream, bool Whole = false>
inline constexpr TextHash
    kind_hash = Kinds<std::remove_reference_t<Codec>, Stream>::template hash<Value, Whole>();

/// A hash of a field's kind and name, which is never 0. It lets a load match a field in one test.
inline std::uint64_t field_key(std::string_view kind, std::string_view name) noexcept {
    return (((TextHash() += kind) += ":") += name).value | 1U;
}
/// The same for a string literal. It has no loop, so that the compiler folds it to a constant.
template <std::size_t... Indices>
STABLE_LIST_DETAIL_INLINE std::uint64_t
field_key(std::uint64_t kind, [[maybe_unused]] const char* name,
          std::index_sequence<Indices...> /*unused*/) noexcept {
    std::uint64_t key = detail::hashed(kind, ':');
    ((key = detail::hashed(key, name[Indices])), ...);
    return key | 1U;
}

/// Whether data of the kind or the tag `saved` can be read as `expected`. The two must be equal,
/// except that a variant in `expected` may have more alternatives at its end.
inline bool can_read_as(std::string_view saved, std::string_view expected) noexcept {
    std::size_t at = 0;
    for (const char next : saved) {
        if (next == '}' && at < expected.size() && expected[at] == '|') {
            for (std::size_t depth = 0; at < expected.size() && (depth != 0 || expected[at] != '}');
                 ++at) {
                depth += expected[at] == '{' ? 1U : 0U;
                depth -= expected[at] == '}' ? 1U : 0U;
            }
        }
        if (at == expected.size() || expected[at] != next) {
            return false;
        }
        ++at;
    }
    return at == expected.size();
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_FIELD_KINDS_HPP
