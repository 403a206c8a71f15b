#ifndef STABLE_LIST_ADAPTERS_JSON_READER_HPP
#define STABLE_LIST_ADAPTERS_JSON_READER_HPP

#include "decoder.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace stable_list {

/// Reads the fields of a JSON object. The first failure sticks, and later reads give zero.
/// A field that a codec neither reads nor ignores fails the load, so that a typo is not lost.
class JsonReader {
public:
    explicit JsonReader(const nlohmann::json& object)
        : object_(&object), own_(std::make_unique<detail::JsonDecoder>()), decoder_(own_.get()) {}
    /// Keeps a temporary, such as the one that an `ordered_json` converts to.
    explicit JsonReader(nlohmann::json&& object)
        : object_(&kept_), kept_(std::move(object)), own_(std::make_unique<detail::JsonDecoder>()),
          decoder_(own_.get()) {}
    JsonReader(const JsonReader&) = delete;
    JsonReader& operator=(const JsonReader&) = delete;
    ~JsonReader() { decoder_->known.resize(first_known_); }

    template <class Value, class Codec = detail::NoCodec>
    [[nodiscard]] Value read(const std::string& field, Codec&& codec = {}) {
        const nlohmann::json* const node = take(field);
        if (node == nullptr) {
            fail(field, "it is missing");
        }
        return decoder_->decode<Value>(node != nullptr ? *node : nothing_, path_.field(field),
                                       codec);
    }
    /// A list that is read gets at least the capacity of the fallback.
    template <class Value, class Codec = detail::NoCodec>
    [[nodiscard]] Value read_or(const std::string& field, Value fallback, Codec&& codec = {}) {
        const nlohmann::json* const node = take(field);
        if (node == nullptr) {
            return fallback;
        }
        if constexpr (detail::is_list<Value>) {
            const std::size_t wished = fallback.capacity();
            auto list = decoder_->decode<Value>(*node, path_.field(field), codec);
            list.reserve(wished);
            return list;
        } else {
            return decoder_->decode<Value>(*node, path_.field(field), codec);
        }
    }

    /// False after a failure.
    [[nodiscard]] bool has(const std::string& field) const {
        return result() && object_->contains(field);
    }
    /// Accepts a field without reading it.
    void ignore(const std::string& field) { take(field); }
    /// Accepts every field of this object that is not read, before or after this call.
    void ignore_rest() noexcept { ignores_rest_ = true; }
    void fail(const std::string& field, const std::string& why) {
        decoder_->fail(field.empty() ? path_ : path_.field(field), why);
    }

    /// The `version` that the outermost codec had when it wrote the state. The call fails the load
    /// inside a nested codec that declares a `version` of its own, unless that codec is of the
    /// outermost codec's type. A scene stores no version, so there each codec is told its own.
    [[nodiscard]] std::uint32_t version() const {
        if (decoder_->versions.would_mislead) {
            decoder_->fail_in_full(path_, detail::Versions::refusal, LoadError::bad_value);
        }
        return decoder_->versions.saved;
    }
    [[nodiscard]] const LoadResult& result() const noexcept { return decoder_->result; }
    explicit operator bool() const noexcept { return static_cast<bool>(result()); }

private:
    friend struct detail::JsonDecoder;

    JsonReader(const nlohmann::json& object, const detail::JsonPath& path,
               detail::JsonDecoder* shared)
        : object_(&object), path_(path), decoder_(shared), first_known_(shared->known.size()) {}

    /// Finds a field, and counts it as known. Null if it is missing, and after a failure.
    const nlohmann::json* take(const std::string& field) {
        const auto* const fields = object_->get_ptr<const nlohmann::json::object_t*>();
        if (fields == nullptr || !result()) {
            return nullptr;
        }
        const auto found = fields->find(field);
        return found == fields->end() ? nullptr : decoder_->known.emplace_back(&found->second);
    }

    /// `may_be_named` accepts a "name" that is a string, which any scene element may have.
    void refuse_unknown_fields(bool may_be_named) {
        const auto first = decoder_->known.begin() + static_cast<std::ptrdiff_t>(first_known_);
        std::sort(first, decoder_->known.end(), std::less<>());
        const auto last = std::unique(first, decoder_->known.end());
        if (static_cast<std::size_t>(last - first) == object_->size()) {
            return;
        }
        for (auto field = object_->begin(); result() && field != object_->end(); ++field) {
            if (std::binary_search(first, last, &*field, std::less<>())) {
                continue;
            }
            if (!may_be_named || field.key() != "name") {
                fail(field.key(), "the codec does not read this field; correct its name, or call "
                                  "ignore() or ignore_rest()");
            } else if (!field->is_string()) {
                decoder_->refuse(*field, path_.field(field.key()), "a string");
            }
        }
    }

    const nlohmann::json* object_;
    nlohmann::json kept_;
    const nlohmann::json nothing_;
    detail::JsonPath path_;
    // Only a reader that the program made owns its decoder. The decoder is on the heap, because a
    // tree has a reader on the stack for each of its levels.
    std::unique_ptr<detail::JsonDecoder> own_;
    detail::JsonDecoder* decoder_;
    std::size_t first_known_ = 0;
    bool ignores_rest_ = false;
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
    const AfterReturn refuse_unread([&] {
        if (!in.ignores_rest_) {
            in.refuse_unknown_fields(references.handle_type && path.outer == nullptr);
        }
    });
    return JsonCalls<Codec>::template read<Value>(codec, in);
}

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_READER_HPP
