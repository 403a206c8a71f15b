#ifndef STABLE_LIST_ADAPTERS_JSON_WRITER_HPP
#define STABLE_LIST_ADAPTERS_JSON_WRITER_HPP

#include "kinds.hpp"
#include "numbers.hpp"
#include "references.hpp"
#include "report.hpp"

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

// `JsonEncoder` turns values into JSON, and `JsonWriter` is what a codec writes one JSON object
// with. docs/json.md gives the spelling of each type.
//
// Invariant: a scene never holds the index or the generation of a handle to its own list. Such a
// handle is written as a name, a position or `null`.

namespace stable_list {
namespace detail {

/// Turns values into JSON. An encoder holds only settings, so it is cheap to copy.
struct JsonEncoder {
    /// What a scene writes for a handle to the element in one slot.
    struct Target {
        std::uint64_t bits = 0; // the element's handle; any other handle to this slot is stale
        std::size_t position = 0;
        const std::string* name = nullptr; // null unless the element has a unique name
    };

    /// The type of the handles that are written as references. It is empty outside a scene.
    TypeName handle_type = {};
    /// The elements of the scene, indexed by slot.
    const std::vector<Target>* targets = nullptr;
    /// If false, a reference is written as a position even if its target has a name.
    bool uses_names = true;
    /// If true, `JsonWriter` leaves out every field but "name". `save_scene` collects names that
    /// way.
    bool wants_only_names = false;

    template <Within Place = Within::field, class Value, class Codec>
    Json encode(const Value& value, Codec& codec) const {
        constexpr Shape shape = detail::json_shape_of<Value>();
        if constexpr (JsonCalls<Codec>::template takes<Value, JsonWriter,
                                                       Place == Within::field>()) {
            return encode_by_codec(value, codec);
        } else if constexpr (detail::has_json_fields<Value>()) {
            return encode_object(value, codec);
        } else if constexpr (shape == Shape::optional) {
            using Held = std::remove_cv_t<typename Value::value_type>;
            Json held = value ? encode<Within::container>(*value, codec) : Json();
            return value && detail::needs_brackets<Held>(held) ? Json(1, held) : std::move(held);
        } else if constexpr (shape == Shape::tuple) {
            Json array = Json::array();
            const auto add_all = [&](const auto&... parts) {
                (array.push_back(this->encode<Within::container>(parts, codec)), ...);
            };
            std::apply(add_all, value);
            return array;
        } else if constexpr (shape == Shape::snapshot) {
            return encode_state<Within::container>(value, codec);
        } else if constexpr (shape == Shape::container && is_u8string<Value>) {
            return std::string(value.begin(), value.end());
        } else if constexpr (shape == Shape::array || shape == Shape::container) {
            return encode_items<within<Value, Place>>(value, codec);
        } else {
            static_assert(is_no_codec<Codec> || Place == Within::container,
                          "stable_list: the codec needs write(JsonWriter&, const T&)");
            return encode_plain<Place>(value);
        }
    }

    /// Returns the exact state of a list. state.hpp defines this function.
    template <Within Place, class List, class Codec>
    Json encode_state(const List& list, Codec& codec) const;

    /// Adds the fields of `object` to `out`. A registry passes the object's `type`, which is saved
    /// as one more field. fields.hpp defines this function.
    template <class Object, class Codec>
    static void write_fields(JsonWriter& out, const Object& object, Codec& codec,
                             const std::string* type = nullptr);

    /// Returns the encoder for the value of `field`. Inside a "name" field, a handle is written as
    /// a position. If it were written as its target's name, two elements would have that name.
    [[nodiscard]] JsonEncoder for_field(const std::string& field) const {
        return {handle_type, targets, uses_names && targets != nullptr && field != "name",
                wants_only_names};
    }

private:
    struct MemberWriter;

    template <class Value, class Codec>
    Json encode_by_codec(const Value& value, Codec& codec) const;
    template <class Object, class Codec>
    Json encode_object(const Object& object, Codec& codec) const;

    /// Encodes a container as a JSON array. A map whose keys are distinct strings becomes a JSON
    /// object.
    template <Within Place, class Items, class Codec>
    Json encode_items(const Items& items, Codec& codec) const {
        if constexpr (detail::has_text_keys<Items>()) {
            Json object = Json::object();
            for (const auto& item : items) {
                object[std::string(item.first)] = nullptr;
            }
            if (object.size() == items.size()) { // false for a multimap that repeats a key
                detail::for_each_item(items, [&](const auto& item) {
                    const std::string key(item.first);
                    object[key] = this->for_field(key).template encode<Place>(item.second, codec);
                });
                return object;
            }
        }
        Json array = Json::array();
        detail::for_each_item(items, [&](const auto& item) {
            array.push_back(this->template encode<Place, ItemOf<Items>>(item, codec));
        });
        return array;
    }

    /// Encodes an enum in its own spelling if that spelling loads back, and otherwise as its
    /// underlying value.
    template <Within Place, class Enum>
    [[nodiscard]] Json encode_enum(Enum value) const {
        if constexpr (has_names<Enum>) {
            // For a value that has no name, nlohmann gives the first enumerator's name.
            Json own = value;
            if ((!own.is_number() || spells_numbers<Enum, Place>)&&own.get<Enum>() == value) {
                return own;
            }
        }
        Json number = encode_plain<Place>(static_cast<std::underlying_type_t<Enum>>(value));
        if constexpr (spells_numbers<Enum, Place>) {
            if (!loads_as(value, number)) {
                return {{underlying_field, number}};
            }
        }
        return number;
    }

    /// Whether a bare `number` is safe to write for `value`. It is not safe if the enum's own
    /// `from_json` throws for the number, or takes the number for the spelling of another value.
    template <class Enum>
    static bool loads_as(Enum value, const Json& number) {
        JsonReport report;
        return static_cast<bool>(report.catching_exceptions([&] {
            const auto found = number.get<Enum>();
            const bool is_taken = !has_own_to_json<Enum> || Json(found) == number;
            return is_taken && found != value ? LoadResult(LoadError::bad_value, {}) : LoadResult();
        }));
    }

    /// Encodes a value that needs no codec, and that this adapter does not take apart.
    template <Within Place, class Value>
    [[nodiscard]] Json encode_plain(const Value& value) const {
        constexpr Shape shape = detail::json_shape_of<Value>();
        if constexpr (shape == Shape::handle) {
            return encode_handle(value);
        } else if constexpr (shape == Shape::enumeration) {
            return encode_enum<Place>(value);
        } else if constexpr (std::is_same_v<Value, char>) {
            return static_cast<unsigned char>(value);
        } else if constexpr (shape == Shape::real) {
            return detail::real_to_json(value);
        } else if constexpr (shape == Shape::text) {
            return std::string(detail::text_of(value));
        } else if constexpr (std::is_constructible_v<Json, const Value&>) {
            return Json(value);
        } else {
            detail::refuse_in_json<Value>();
            return {};
        }
    }

    template <class HandleType>
    [[nodiscard]] Json encode_handle(HandleType handle) const {
        if (!handle) {
            return nullptr;
        }
        if (!handle_type.is<HandleType>()) {
            return {{"index", handle.index()}, {"generation", handle.generation()}};
        }
        if (handle.index() >= targets->size() || (*targets)[handle.index()].bits != handle.bits()) {
            return nullptr;
        }
        const Target& target = (*targets)[handle.index()];
        return uses_names && target.name != nullptr ? Json(*target.name) : Json(target.position);
    }
};

} // namespace detail

/// Sets the fields of a JSON object. A field's value may be a number, enum, string or handle, a
/// type with `fields` or a `to_json`, or a type that a codec writes. It may also be a `StableList`,
/// standard container, optional, pair or tuple of those types.
class JsonWriter {
public:
    explicit JsonWriter(nlohmann::json& object) noexcept : object_(&object) {}

    /// Sets `field` to `value`. `codec` writes your own types, at any depth.
    template <class Value, class Codec = detail::NoCodec>
    void write(const std::string& field, const Value& value, Codec&& codec = {}) {
        if (!encoder_.wants_only_names || field == "name") {
            (*object_)[field] = encoder_.for_field(field).encode(value, codec);
        }
    }

private:
    friend struct detail::JsonEncoder;

    nlohmann::json* object_;
    detail::JsonEncoder encoder_;
};

template <class Value, class Codec>
nlohmann::json detail::JsonEncoder::encode_by_codec(const Value& value, Codec& codec) const {
    if constexpr (is_registry_of<Codec, Value> && !is_holder<Value>) {
        if (value == nullptr) {
            return nullptr;
        }
    }
    Json object = Json::object();
    JsonWriter out(object);
    out.encoder_ = *this;
    codec.write(out, value);
    return object;
}

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_WRITER_HPP
