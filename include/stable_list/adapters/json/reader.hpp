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

// `JsonReader` is what a codec reads one JSON object with. This file also defines the functions of
// `JsonDecoder` that call a codec, because they need the complete `JsonReader`.
//
// Invariant: while a reader is the innermost one, the entries of `JsonDecoder::known_fields` from
// `first_known_` on are the fields that the reader has read or ignored.

namespace stable_list {

/// Reads the fields of a JSON object. The reader keeps its first failure, and later reads return
/// zero or an empty value. A field that a codec neither reads nor ignores fails the load, so that a
/// misspelt field is noticed.
class JsonReader {
public:
    /// Reads from `object`, which must outlive the reader.
    explicit JsonReader(const nlohmann::json& object)
        : object_(&object), owned_decoder_(std::make_unique<detail::JsonDecoder>()),
          decoder_(owned_decoder_.get()) {}
    /// Reads from a temporary document, which the reader keeps. Passing an `ordered_json` makes
    /// such a temporary.
    explicit JsonReader(nlohmann::json&& object)
        : object_(&kept_object_), kept_object_(std::move(object)),
          owned_decoder_(std::make_unique<detail::JsonDecoder>()), decoder_(owned_decoder_.get()) {}
    JsonReader(const JsonReader&) = delete;
    JsonReader& operator=(const JsonReader&) = delete;
    ~JsonReader() { decoder_->known_fields.resize(first_known_); }

    /// Reads a field. A missing field fails the load. `codec` reads your own types, at any depth.
    template <class Value, class Codec = detail::NoCodec>
    [[nodiscard]] Value read(const std::string& field, Codec&& codec = {}) {
        const nlohmann::json* const node = take(field);
        if (node == nullptr) {
            fail(field, "it is missing");
        }
        return decoder_->decode<Value>(node != nullptr ? *node : null_json_, path_.field(field),
                                       codec);
    }
    /// Reads a field, or returns `fallback` if the field is missing. A `StableList` that is read
    /// gets at least the capacity of `fallback`.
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

    /// Whether the object has this field. After a failure, the answer is always false.
    [[nodiscard]] bool has(const std::string& field) const {
        return result() && object_->contains(field);
    }
    /// Accepts a field without reading it.
    void ignore(const std::string& field) { take(field); }
    /// Accepts every field of this object that is not read, before or after this call.
    void ignore_rest() noexcept { ignores_rest_ = true; }
    /// Fails the load, unless it has failed already. The message names `field`, and gives `why`.
    /// Pass an empty `field` to blame the whole object.
    void fail(const std::string& field, const std::string& why) {
        decoder_->fail(field.empty() ? path_ : path_.field(field), why);
    }

    /// The `version` that the outermost codec had when it wrote the state. The call fails the load
    /// inside a nested codec that declares a `version` of its own, unless that codec is of the
    /// outermost codec's type. A scene stores no version, so there each codec is told its own.
    [[nodiscard]] std::uint32_t version() const {
        if (decoder_->versions.refusal != nullptr) {
            decoder_->fail_in_full(path_, decoder_->versions.refusal, LoadError::bad_value);
        }
        return decoder_->versions.saved;
    }
    /// The first failure, or success if nothing has failed.
    [[nodiscard]] const LoadResult& result() const noexcept { return decoder_->result; }
    /// True if nothing has failed.
    explicit operator bool() const noexcept { return static_cast<bool>(result()); }

private:
    friend struct detail::JsonDecoder;

    JsonReader(const nlohmann::json& object, const detail::JsonPath& path,
               detail::JsonDecoder* shared)
        : object_(&object), path_(path), decoder_(shared),
          first_known_(shared->known_fields.size()) {}

    /// Finds a field, and records it as known. Returns null if the field is missing, or if the load
    /// has failed.
    const nlohmann::json* take(const std::string& field) {
        const auto* const fields = object_->get_ptr<const nlohmann::json::object_t*>();
        if (fields == nullptr || !result()) {
            return nullptr;
        }
        const auto found = fields->find(field);
        if (found == fields->end()) {
            return nullptr;
        }
        return decoder_->known_fields.emplace_back(&found->second);
    }

    /// Fails the load, with the message `why`, if the object has a field that was neither read nor
    /// ignored. An element of a scene may always have a "name" that is a string.
    void refuse_unknown_fields(const char* why) {
        const bool may_be_named = decoder_->references.handle_type && path_.outer == nullptr;
        const auto first =
            decoder_->known_fields.begin() + static_cast<std::ptrdiff_t>(first_known_);
        std::sort(first, decoder_->known_fields.end(), std::less<>());
        const auto last = std::unique(first, decoder_->known_fields.end());
        if (static_cast<std::size_t>(last - first) == object_->size()) {
            return;
        }
        for (auto field = object_->begin(); result() && field != object_->end(); ++field) {
            if (std::binary_search(first, last, &*field, std::less<>())) {
                continue;
            }
            if (!may_be_named || field.key() != "name") {
                decoder_->fail(path_.field(field.key()), why);
            } else if (!field->is_string()) {
                decoder_->refuse(*field, path_.field(field.key()), "a string");
            }
        }
    }

    const nlohmann::json* object_;
    nlohmann::json kept_object_;     // the document, if the reader was given a temporary
    const nlohmann::json null_json_; // a JSON null, which is decoded in place of a missing field
    detail::JsonPath path_;
    // Only a reader that the program made owns its decoder. The decoder is on the heap, because a
    // tree has a reader on the stack for each of its levels.
    std::unique_ptr<detail::JsonDecoder> owned_decoder_;
    detail::JsonDecoder* decoder_;
    std::size_t first_known_ = 0;
    bool ignores_rest_ = false;
};

/// Calls the codec's `read` for the object `node`, within the limit on the depth of codecs.
template <class Value, class Codec>
Value detail::JsonDecoder::decode_by_codec(const Json& node, const JsonPath& path, Codec& codec) {
    if constexpr (is_registry_of<Codec, Value> && !is_holder<Value>) {
        if (node.is_null()) {
            return nullptr;
        }
    }
    if (!node.is_object()) {
        refuse(node, path, "an object");
    }
    // As in a snapshot, the call of an element's own codec does not count toward the limit. That
    // call takes its level from this local counter instead.
    std::size_t unlimited = 1;
    const Nesting depth(path.outer != nullptr ? limits.max_codec_depth : unlimited);
    if (depth.is_too_deep()) {
        fail(path, "codecs nest deeper than LoadLimits::max_codec_depth", LoadError::over_limit);
    }
    if constexpr (std::is_default_constructible_v<Value>) {
        if (!result) {
            return Value();
        }
    }
    // If `Value` has no default constructor, the codec must be called even after a failure. The
    // codec may then call itself without end, so the depth after a failure has a limit of its own.
    std::size_t before_failure = 1;
    const Nesting after_failure(result ? before_failure : depth_left_after_failure_);
    if (after_failure.is_too_deep()) {
        abandon();
    }
    const auto version_scope = versions.enter(codec);
    return read_fields<Value>(node, path, codec);
}

// Runs the codec, and then refuses the fields that the codec did not read. This is a separate
// function, because otherwise g++ builds the value on the stack and then moves it.
template <class Value, class Codec>
Value detail::JsonDecoder::read_fields(const Json& node, const JsonPath& path, Codec& codec) {
    JsonReader in(node, path, this);
    const AfterReturn refuse_unread([&] {
        if (!in.ignores_rest_) {
            in.refuse_unknown_fields(
                "the codec does not read this field; correct its name, or call "
                "ignore() or ignore_rest()");
        }
    });
    return JsonCalls<Codec>::template read<Value>(codec, in);
}

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_READER_HPP
