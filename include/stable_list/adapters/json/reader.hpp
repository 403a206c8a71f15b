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
        if constexpr (detail::is_list<Value>) {
            if (has(field)) {
                const std::size_t wished = fallback.capacity();
                fallback = read<Value>(field, codec);
                fallback.reserve(wished);
            }
            return fallback;
        } else {
            return has(field) ? read<Value>(field, codec) : std::move(fallback);
        }
    }

    /// False after a failure.
    [[nodiscard]] bool has(const std::string& field) const {
        return result() && object_->contains(field);
    }
    /// Accepts a field without reading it.
    void ignore(const std::string& field) { known_.insert(field); }
    /// Accepts every field of this object that is not read, before or after this call.
    void ignore_rest() noexcept { ignores_rest_ = true; }
    void fail(const std::string& field, const std::string& why) {
        decoder().fail(field.empty() ? path_ : path_.field(field), why);
    }

    /// The `version` of the codec that wrote the state. In a scene, that of the codec reading it.
    /// It fails the load if a nested codec with another version than that one's asks.
    [[nodiscard]] std::uint32_t version() const {
        if (decoder().versions.would_mislead) {
            decoder().fail(path_, detail::Versions::refusal);
        }
        return decoder().versions.saved;
    }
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
                fail(field.key(), "the codec does not read this field; correct its name, or call "
                                  "ignore() or ignore_rest()");
            }
        }
    }

    const nlohmann::json* object_;
    nlohmann::json kept_;
    detail::JsonPath path_;
    std::set<std::string> known_;
    bool ignores_rest_ = false;
    detail::JsonDecoder* shared_ = nullptr;
    mutable detail::JsonDecoder own_;
};

template <class Value, class Codec>
Value detail::JsonDecoder::decode_by_codec(const Json& node, const JsonPath& path, Codec& codec) {
    if (!node.is_object()) {
        refuse(node, path, "an object");
    }
    std::size_t unlimited = 1; // as in a snapshot, an element's own codec is not counted
    const Nesting depth(path.outer != nullptr ? limits.max_codec_depth : unlimited);
    if (depth.is_too_deep()) {
        fail(path, "codecs nest deeper than LoadLimits::max_codec_depth", LoadError::over_limit);
    }
    if constexpr (std::is_default_constructible_v<Value>) {
        if (!result) {
            return Value();
        }
    }
    // Any other type only the codec can make, and that may call itself.
    std::size_t before_failure = 1;
    const Nesting after_failure(result ? before_failure : depth_left_after_failure_);
    if (after_failure.is_too_deep()) {
        abandon();
    }
    const auto told = versions.enter(codec);
    return read_fields<Value>(node, path, codec);
}

// A function of its own, or g++ builds the value on the stack and then moves it.
template <class Value, class Codec>
Value detail::JsonDecoder::read_fields(const Json& node, const JsonPath& path, Codec& codec) {
    JsonReader in(node, path, this);
    Value value = JsonCalls<Codec>::template read<Value>(codec, in);
    if (!in.ignores_rest_) {
        if (references.handle_type && path.outer == nullptr && in.known_.count("name") == 0) {
            static_cast<void>(
                in.read_or<std::string>("name", {})); // any scene element may have one
        }
        in.refuse_unknown_fields();
    }
    return value;
}

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_READER_HPP
