#ifndef STABLE_LIST_ADAPTERS_JSON_READER_HPP
#define STABLE_LIST_ADAPTERS_JSON_READER_HPP

#include "decoder.hpp"

#include <cstdint>
#include <set>
#include <string>
#include <type_traits>
#include <utility>

namespace stable_list {

/// Reads the fields of a JSON object. The first failure sticks, and later reads give zero.
/// A field that a codec neither reads nor ignores fails the load, so that a typo is not lost.
class JsonReader {
public:
    explicit JsonReader(const nlohmann::json& object) : JsonReader(object, {}, nullptr) {}
    /// Keeps a temporary, such as the one that an `ordered_json` converts to.
    explicit JsonReader(nlohmann::json&& object) : object_(&kept_), kept_(std::move(object)) {}
    JsonReader(const JsonReader&) = delete;
    JsonReader& operator=(const JsonReader&) = delete;
    ~JsonReader() = default;

    template <class Value, class Codec = detail::NoCodec>
    [[nodiscard]] Value read(const std::string& field, Codec&& codec = {}) {
        if (!has(field)) {
            fail(field, "it is missing");
        }
        ignore(field);
        const nlohmann::json nothing;
        return decoder().decode<Value>(has(field) ? (*object_)[field] : nothing, path_.field(field),
                                       codec);
    }
    template <class Value, class Codec = detail::NoCodec>
    [[nodiscard]] Value read_or(const std::string& field, Value fallback, Codec&& codec = {}) {
        return has(field) ? read<Value>(field, codec) : std::move(fallback);
    }

    /// False after a failure.
    [[nodiscard]] bool has(const std::string& field) const {
        return result() && object_->contains(field);
    }
    /// Accepts a field without reading it.
    void ignore(const std::string& field) { known_.insert(field); }
    void fail(const std::string& field, const std::string& why) {
        decoder().fail(field.empty() ? path_ : path_.field(field), why);
    }

    /// The `version` of the codec that wrote the state. In a scene, that of the codec reading it.
    [[nodiscard]] std::uint32_t version() const noexcept { return decoder().version; }
    [[nodiscard]] const LoadResult& result() const noexcept { return decoder().result; }
    explicit operator bool() const noexcept { return static_cast<bool>(result()); }

private:
    friend struct detail::JsonDecoder;

    JsonReader(const nlohmann::json& object, const detail::JsonPath& path,
               detail::JsonDecoder* shared)
        : object_(&object), path_(path), shared_(shared) {}

    [[nodiscard]] detail::JsonDecoder& decoder() const noexcept {
        return shared_ != nullptr ? *shared_ : own_;
    }

    void refuse_unknown_fields() {
        for (auto field = object_->begin(); result() && field != object_->end(); ++field) {
            if (known_.count(field.key()) == 0) {
                fail(field.key(), "there is no such field");
            }
        }
    }

    const nlohmann::json* object_;
    nlohmann::json kept_;
    detail::JsonPath path_;
    std::set<std::string> known_;
    detail::JsonDecoder* shared_ = nullptr;
    mutable detail::JsonDecoder own_;
};

template <class Value, class Codec>
Value detail::JsonDecoder::decode_by_codec(const Json& node, const JsonPath& path, Codec& codec) {
    if (!node.is_object()) {
        refuse(node, path, "an object");
    }
    if constexpr (std::is_default_constructible_v<Value>) {
        if (!result) {
            return Value();
        }
    }
    // Any other type only the codec can make, and that may call itself.
    std::size_t unlimited = 1;
    const Nesting nesting(result ? unlimited : depth_left_after_failure_);
    if (nesting.is_too_deep()) {
        abandon();
    }
    JsonReader in(node, path, this);
    Value value = JsonCalls<Codec>::template read<Value>(codec, in);
    if (references.handle_type && path.outer == nullptr && in.known_.count("name") == 0) {
        static_cast<void>(in.read_or<std::string>("name", {})); // any scene element may have one
    }
    in.refuse_unknown_fields();
    return value;
}

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_READER_HPP
