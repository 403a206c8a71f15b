#ifndef STABLE_LIST_ADAPTERS_JSON_FIELDS_HPP
#define STABLE_LIST_ADAPTERS_JSON_FIELDS_HPP

#include "reader.hpp"
#include "writer.hpp"

#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// Saves and loads a type that has `fields` as a JSON object. `JsonRegistry` does the same for each
// object of a class hierarchy, and keeps the name of its real type in the field "type".
//
// Invariant: a member whose field is missing stays as its constructor left it. A field that no
// member takes fails the load.

namespace stable_list {
namespace detail {

inline void expect_free_name([[maybe_unused]] bool has_type,
                             [[maybe_unused]] const std::string& name) {
    STABLE_LIST_ASSERT(!has_type || name != "type",
                       "stable_list: JsonRegistry: an object's fields() lists \"type\", where the "
                       "registry keeps the name of its type; give that field another name");
}

/// Whether a member points at what it does not own, and no codec takes the member. nlohmann would
/// save a `const char*`, and would load a `string_view` that points into the document.
template <class Member, bool HasOwnCodec, class Codec, class Stream>
constexpr bool is_borrowed() noexcept {
    if constexpr (std::is_pointer_v<Member> || std::is_same_v<Member, std::string_view>) {
        return !JsonCalls<Codec>::template takes<Member, Stream, HasOwnCodec>();
    } else {
        return false;
    }
}

template <class Member>
void refuse_borrowed() noexcept {
    detail::refuse_pointer<Member>();
    static_assert(std::is_pointer_v<Member>,
                  "stable_list: a string_view would dangle after a load; use a std::string");
}

struct JsonEncoder::MemberWriter {
    JsonWriter& out;
    bool has_type;

    template <bool HasOwnCodec, class Member, class Codec>
    void field(const std::string& name, const Member& member, Codec& codec) {
        detail::expect_free_name(has_type, name);
        detail::expect_new_name(!out.object_->contains(name));
        if constexpr (detail::is_borrowed<Member, HasOwnCodec, Codec, JsonWriter>()) {
            detail::refuse_borrowed<Member>();
        } else if (!out.encoder_.wants_only_names || name == "name") {
            (*out.object_)[name] =
                out.encoder_.for_field(name).template encode<place_of_member<HasOwnCodec>>(member,
                                                                                           codec);
        }
    }
};

template <class Object, class Codec>
void JsonEncoder::write_fields(JsonWriter& out, const Object& object, Codec& codec,
                               const std::string* type) {
    if (type != nullptr) {
        out.write("type", *type);
    }
    Fields<MemberWriter, Codec>{{out, type != nullptr}, codec}.run(object);
}

template <class Object, class Codec>
Json JsonEncoder::encode_object(const Object& object, Codec& codec) const {
    Json fields = Json::object();
    JsonWriter out(fields);
    out.encoder_ = *this;
    write_fields(out, object, codec);
    return fields;
}

struct JsonDecoder::MemberReader {
    JsonReader& in;
    bool has_type;

    template <bool HasOwnCodec, class Member, class Codec>
    void field(const std::string& name, Member& member, Codec& codec) {
        detail::expect_free_name(has_type, name);
        if constexpr (detail::is_borrowed<Member, HasOwnCodec, Codec, JsonReader>()) {
            detail::refuse_borrowed<Member>();
        } else if (const Json* const node = in.take(name)) {
            in.decoder_->decode_into<place_of_member<HasOwnCodec>>(member, *node,
                                                                   in.path_.field(name), codec);
        }
    }
};

template <class Object, class Codec>
void JsonDecoder::read_members(JsonReader& in, Object& object, Codec& codec, std::string_view name,
                               bool has_type) {
    std::string_view& type = in.decoder_->type;
    const Rollback leave([&type, outer = std::exchange(type, name)] { type = outer; });
    Fields<MemberReader, Codec>{{in, has_type}, codec}.run(object);
    in.refuse_unknown_fields("fields() does not list this field; correct its name or, to drop it, "
                             "read it into a local variable");
}

/// An object, an array and a list are read in place, so they keep what their constructors gave
/// them. Any other member is built apart, and then assigned.
template <Within Place, class Member, class Codec>
void JsonDecoder::decode_into(Member& member, const Json& node, const JsonPath& path,
                              Codec& codec) {
    constexpr bool is_taken =
        JsonCalls<Codec>::template takes<Member, JsonReader, Place == Within::field>();
    constexpr Shape shape = is_taken ? Shape::other : detail::json_shape_of<Member>();
    if constexpr (is_filled<Member, Place, Codec>()) {
        const Nesting depth(limits.max_codec_depth);
        if (depth.is_too_deep()) {
            fail(path, "codecs nest deeper than LoadLimits::max_codec_depth",
                 LoadError::over_limit);
        } else if (!node.is_object()) {
            refuse(node, path, "an object");
        } else if (result) {
            JsonReader in(node, path, this);
            read_members(in, member, codec, detail::type_name<Member>(), false);
        }
    } else if constexpr (shape == Shape::text && std::is_array_v<Member>) {
        const std::string problem =
            detail::copy_text(member, decode_plain<std::string>(node, path));
        if (!problem.empty()) {
            fail(path, problem);
        }
    } else if constexpr (shape == Shape::array) {
        expect_array_of(std::size(member), node, path);
        for (std::size_t i = 0; result && i < std::size(member); ++i) {
            decode_into<Within::container>(member[i], node[i], path.item(i), codec);
        }
    } else if constexpr (shape == Shape::snapshot) {
        decode_into_list(member, node, path, codec);
    } else {
        auto value = temporary<Member, Place>(node, path, codec);
        if (result) {
            detail::assign_field(member, value.take());
        }
    }
}

} // namespace detail

/// A JSON codec for a `Polymorphic`, a `Pinned` or a `unique_ptr` to a base class. It has the same
/// `add` as `Registry`. Each object keeps the name of its type in the field "type":
///
///     [{"type": "rat", "name": "Gnaw", "speed": 2}]
template <class Holder>
class JsonRegistry
    : public detail::TypeTable<Holder, JsonRegistry<Holder>, JsonWriter, JsonReader> {
    using Table = detail::TypeTable<Holder, JsonRegistry, JsonWriter, JsonReader>;
    using Type = typename Table::Type;

public:
    // These two are templates, so that they take nothing that only converts to a `Holder`. A null
    // pointer is no JSON object, so the encoder and the decoder deal with that themselves.

    template <class Value, std::enable_if_t<std::is_same_v<Value, Holder>, int> = 0>
    void write(JsonWriter& out, const Value& holder) const {
        this->write_held(out, holder);
    }

    template <class Value, std::enable_if_t<std::is_same_v<Value, Holder>, int> = 0>
    [[nodiscard]] Value read(JsonReader& in) const {
        const auto name = in.read<std::string>("type");
        std::size_t hint = 0;
        if (const Type* const type = this->find(name, hint)) {
            return type->read(*this, in, *type);
        }
        in.fail("type", Table::unknown_type(name));
        return Table::no_object();
    }

private:
    friend Table;

    template <class Derived>
    void write_object(JsonWriter& out, const Derived& object, const Type& type) const {
        detail::JsonEncoder::write_fields(out, object, *this, &type.name);
    }
    template <class Derived>
    void read_object(JsonReader& in, Derived& object, const Type& type) const {
        detail::JsonDecoder::read_members(in, object, *this, detail::in_quotes(type.name), true);
    }
};

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_FIELDS_HPP
