#ifndef STABLE_LIST_ADAPTERS_NLOHMANN_JSON_HPP
#define STABLE_LIST_ADAPTERS_NLOHMANN_JSON_HPP

// Saves and loads a StableList as JSON: its exact state, or a scene to edit by hand.
// A JSON codec has `void write(JsonWriter&, const T&)` and `T read(JsonReader&)`.

#include <nlohmann/json.hpp>
#include <stable_list.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace stable_list {

class JsonReader;
class JsonWriter;

namespace detail {

using Json = nlohmann::json;

template <class Value>
inline constexpr bool is_vector = false;
template <class Value, class Allocator>
inline constexpr bool is_vector<std::vector<Value, Allocator>> = true;

template <class Codec, class Value, class = void>
inline constexpr bool writes_json = false;
template <class Codec, class Value>
inline constexpr bool
    writes_json<Codec, Value,
                std::void_t<decltype(std::declval<Codec&>().write(
                    std::declval<JsonWriter&>(), std::declval<const Value&>()))>> = true;

template <class Codec, class Value, class = void>
inline constexpr bool reads_json = false;
template <class Codec, class Value>
inline constexpr bool reads_json<
    Codec, Value, std::void_t<decltype(std::declval<Codec&>().read(std::declval<JsonReader&>()))>> =
    std::is_convertible_v<decltype(std::declval<Codec&>().read(std::declval<JsonReader&>())),
                          Value>;

/// Tells handle types apart without RTTI. It points at itself so that no linker can merge two.
template <class HandleType>
inline constexpr const void* type_key = &type_key<HandleType>;

/// How the elements of a scene refer to each other: by "name" where that is unique, else by
/// position.
struct References {
    const void* handle_type = nullptr;                 // null outside a scene
    std::vector<std::uint64_t> handles;                // their bits, by position
    std::map<std::uint64_t, Json> spelled;             // by bits
    std::multimap<std::string, std::size_t> positions; // by name

    void collect_names(const Json& scene) {
        for (std::size_t position = 0; position < scene.size(); ++position) {
            if (const std::string* name = name_of(scene[position])) {
                positions.emplace(*name, position);
            }
        }
    }

    [[nodiscard]] bool is_unique(const std::string& name) const {
        const auto [first, last] = positions.equal_range(name);
        return first != last && std::next(first) == last;
    }

    static const std::string* name_of(const Json& element) {
        const auto name = element.find("name");
        return name == element.end() ? nullptr : name->get_ptr<const std::string*>();
    }
};

/// The shortest decimal that reads back as `value`, so that 0.1f is not 0.10000000149011612.
inline double shortest_decimal(float value) {
    for (int digits = 1; digits <= std::numeric_limits<float>::max_digits10; ++digits) {
        char text[32];
        static_cast<void>(std::snprintf(text, sizeof text, "%.*g", digits, double{value}));
        const double candidate = std::strtod(text, nullptr);
        if (std::abs(candidate) <= (std::numeric_limits<float>::max)() &&
            static_cast<float>(candidate) == value) {
            return candidate;
        }
    }
    return value;
}

/// Turns values into JSON.
struct JsonEncoder {
    References references;

    template <class Value, class Codec>
    Json encode(const Value& value, Codec& codec) const;

    template <class Value>
    [[nodiscard]] Json encode_plain(const Value& value) const {
        if constexpr (is_handle<Value>) {
            if (references.handle_type == type_key<Value>) {
                const auto target = references.spelled.find(value.bits());
                return target == references.spelled.end() ? Json() : target->second;
            }
            if (!value) {
                return nullptr;
            }
            return {{"index", value.index()}, {"generation", value.generation()}};
        } else if constexpr (std::is_enum_v<Value>) {
            return encode_plain(static_cast<std::underlying_type_t<Value>>(value));
        } else if constexpr (std::is_same_v<Value, char>) {
            return static_cast<unsigned char>(value);
        } else if constexpr (is_real<Value>) {
            if (!std::isfinite(value)) { // JSON has no number for these
                return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
            }
            return std::is_same_v<Value, float> ? shortest_decimal(static_cast<float>(value))
                                                : value;
        } else {
            return Json(value);
        }
    }
};

/// Turns JSON into values. It keeps the first failure, and gives zero where it cannot read.
struct JsonDecoder {
    References references;
    std::uint32_t version = 0;
    LoadResult result;
    std::string element; // the one being read, as messages name it
    std::string field;   // the one that a `from_json` is reading, in case that throws

    void fail(const std::string& path, const std::string& why) {
        if (result) {
            result =
                failure(LoadError::bad_value, element, element.empty() || path.empty() ? "" : ", ",
                        path.empty() ? "" : "field " + in_quotes(path), ": ", why);
        }
    }

    template <class Value>
    Value refuse(const Json& found, const std::string& path, const std::string& expected) {
        fail(path, detail::joined("expected ", expected, ", but found ",
                                  found.is_string() ? in_quotes(found.get_ref<const std::string&>())
                                  : found.is_structured() ? detail::joined("an ", found.type_name())
                                                          : found.dump()));
        return Value{};
    }

    template <class Value, class Codec>
    Value decode(const Json& node, const std::string& path, Codec& codec);

    template <class Value>
    Value decode_plain(const Json& node, const std::string& path) {
        if constexpr (is_handle<Value>) {
            return decode_handle<Value>(node, path);
        } else if constexpr (std::is_enum_v<Value>) {
            return static_cast<Value>(decode_plain<std::underlying_type_t<Value>>(node, path));
        } else if constexpr (std::is_same_v<Value, bool>) {
            return node.is_boolean() ? node.get<bool>() : refuse<bool>(node, path, "true or false");
        } else if constexpr (is_integer<Value>) {
            return decode_integer<Value>(node, path);
        } else if constexpr (is_real<Value>) {
            return decode_real<Value>(node, path);
        } else if constexpr (is_string<Value>) {
            return node.is_string() ? Value(node.get_ref<const std::string&>())
                                    : refuse<Value>(node, path, "a string");
        } else {
            field = path;
            auto value = node.get<Value>();
            field.clear();
            return value;
        }
    }

    template <class Integer>
    Integer decode_integer(const Json& node, const std::string& path) {
        constexpr double exact_below = 9007199254740992.0; // 2^53
        const double real = node.is_number() ? node.get<double>() : 0.5;
        if (real != std::trunc(real)) {
            return refuse<Integer>(node, path, "a whole number");
        }
        if (node.is_number_integer() || std::abs(real) < exact_below) {
            const WideInteger wide = node.is_number_unsigned()
                                         ? WideInteger::of(node.get<std::uint64_t>())
                                         : WideInteger::of(node.get<std::int64_t>());
            if (wide.fits<Integer>()) {
                return wide.as<Integer>();
            }
        }
        using Limits = std::numeric_limits<
            std::conditional_t<std::is_same_v<Integer, char>, unsigned char, Integer>>;
        return refuse<Integer>(
            node, path,
            detail::joined("an integer from ", Limits::lowest(), " to ", (Limits::max)()));
    }

    template <class Real>
    Real decode_real(const Json& node, const std::string& path) {
        using Limits = std::numeric_limits<Real>;
        if (node == "nan") {
            return Limits::quiet_NaN();
        }
        if (node == "inf" || node == "-inf") {
            return node == "inf" ? Limits::infinity() : -Limits::infinity();
        }
        if (!node.is_number()) {
            return refuse<Real>(node, path, "a number");
        }
        return std::abs(node.get<double>()) <= (Limits::max)()
                   ? node.get<Real>()
                   : refuse<Real>(node, path, "a number in its type's range");
    }

    template <class HandleType>
    HandleType decode_handle(const Json& node, const std::string& path);

    /// The bits of the handle that a scene's reference means.
    std::uint64_t resolve(const Json& node, const std::string& path) {
        if (const auto* const name = node.get_ptr<const std::string*>()) {
            if (references.is_unique(*name)) {
                return references.handles[references.positions.find(*name)->second];
            }
            const bool known = references.positions.count(*name) != 0;
            fail(path, (known ? "several elements are named " : "no element is named ") +
                           in_quotes(*name));
            return 0;
        }
        if (node.is_number_integer() && node.get<std::uint64_t>() < references.handles.size()) {
            return references.handles[node.get<std::size_t>()];
        }
        return refuse<std::uint64_t>(
            node, path,
            detail::joined("null, a name, or a position below ", references.handles.size()));
    }

    /// The `make_value` that reads an array of values.
    template <class T, class Codec>
    auto maker_for(const Json& values, Codec& codec) {
        return [&, position = std::size_t{0}](auto /*handle*/, LoadResult& outcome) mutable {
            const std::string* const name = References::name_of(values[position]);
            element = detail::joined("element ", position,
                                     name != nullptr ? " (" + in_quotes(*name) + ")" : "");
            auto value = decode<T>(values[position++], {}, codec);
            outcome = result;
            return value;
        };
    }

    /// Reports an error that a `from_json` throws like any other.
    template <class Load>
    LoadResult guarded(Load load) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            return load();
        } catch (const Json::exception& error) {
            fail(field, error.what());
            return result;
        }
#else
        return load();
#endif
    }
};

} // namespace detail

/// Sets the fields of a JSON object. A value may be what `Writer` carries, a type with a `to_json`,
/// a type that `codec` writes, or a `std::vector` of any of these.
class JsonWriter {
public:
    explicit JsonWriter(nlohmann::json& object) noexcept : object_(&object) {}

    template <class Value, class Codec = detail::NoCodec>
    void write(const std::string& field, const Value& value, Codec&& codec = {}) {
        (*object_)[field] = encoder_ != nullptr ? encoder_->encode(value, codec)
                                                : detail::JsonEncoder{}.encode(value, codec);
    }

private:
    friend struct detail::JsonEncoder;

    nlohmann::json* object_;
    const detail::JsonEncoder* encoder_ = nullptr;
};

/// Reads the fields of a JSON object. The first failure sticks, and later reads give zero.
/// A field that a codec neither reads nor ignores fails the load, so that a typo is not lost.
class JsonReader {
public:
    explicit JsonReader(const nlohmann::json& object) : JsonReader(object, {}, nullptr) {}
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
        return decoder().decode<Value>(has(field) ? (*object_)[field] : nothing, path_to(field),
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
        decoder().fail(path_to(field), why);
    }

    /// The `version` of the codec that wrote the state. In a scene, that of the codec reading it.
    [[nodiscard]] std::uint32_t version() const noexcept { return decoder().version; }
    [[nodiscard]] const LoadResult& result() const noexcept { return decoder().result; }
    explicit operator bool() const noexcept { return static_cast<bool>(result()); }

private:
    friend struct detail::JsonDecoder;

    JsonReader(const nlohmann::json& object, std::string path, detail::JsonDecoder* shared)
        : object_(&object), path_(std::move(path)), shared_(shared) {}

    [[nodiscard]] detail::JsonDecoder& decoder() const noexcept {
        return shared_ != nullptr ? *shared_ : own_;
    }
    [[nodiscard]] std::string path_to(const std::string& field) const {
        return path_.empty() ? field : path_ + "." + field;
    }

    void refuse_unknown_fields() {
        for (auto field = object_->begin(); result() && field != object_->end(); ++field) {
            if (known_.count(field.key()) == 0) {
                fail(field.key(), "there is no such field");
            }
        }
    }

    const nlohmann::json* object_;
    std::string path_;
    std::set<std::string> known_;
    detail::JsonDecoder* shared_;
    mutable detail::JsonDecoder own_;
};

namespace detail {

template <class Value, class Codec>
Json JsonEncoder::encode(const Value& value, Codec& codec) const {
    if constexpr (writes_json<Codec, Value>) {
        Json object = Json::object();
        JsonWriter out(object);
        out.encoder_ = this;
        codec.write(out, value);
        return object;
    } else if constexpr (is_vector<Value>) {
        Json array = Json::array();
        for (const typename Value::value_type& item : value) {
            array.push_back(encode(item, codec));
        }
        return array;
    } else {
        static_assert(is_no_codec<Codec>,
                      "stable_list: the codec needs write(JsonWriter&, const T&)");
        return encode_plain(value);
    }
}

template <class Value, class Codec>
Value JsonDecoder::decode(const Json& node, const std::string& path, Codec& codec) {
    if constexpr (reads_json<Codec, Value>) {
        if (!node.is_object()) {
            refuse<bool>(node, path, "an object");
        }
        JsonReader in(node, path, this);
        if (references.handle_type != nullptr && path.empty()) {
            static_cast<void>(
                in.read_or<std::string>("name", {})); // any scene element may have one
        }
        Value value = codec.read(in);
        in.refuse_unknown_fields();
        return value;
    } else if constexpr (is_vector<Value>) {
        Value items = node.is_array() ? Value() : refuse<Value>(node, path, "an array");
        for (std::size_t i = 0; result && i < node.size(); ++i) {
            items.push_back(decode<typename Value::value_type>(
                node[i], detail::joined(path, "[", i, "]"), codec));
        }
        return items;
    } else {
        static_assert(is_no_codec<Codec>, "stable_list: the codec needs T read(JsonReader&)");
        return decode_plain<Value>(node, path);
    }
}

template <class HandleType>
HandleType JsonDecoder::decode_handle(const Json& node, const std::string& path) {
    if (node.is_null()) {
        return {};
    }
    if (references.handle_type == type_key<HandleType>) {
        return HandleType::from_bits(
            WideInteger{resolve(node, path)}.as<typename HandleType::bits_type>());
    }
    if (!node.is_object()) {
        return refuse<HandleType>(node, path, "null, or an index and a generation");
    }
    JsonReader in(node, path, this);
    const auto index = in.read<typename HandleType::index_type>("index");
    const auto generation = in.read<typename HandleType::generation_type>("generation");
    in.refuse_unknown_fields();
    return result ? HandleType::from_parts(index, generation) : HandleType{};
}

inline constexpr std::uint32_t json_format_version = 1;

/// Reads the fields of a saved state that say what it holds.
template <class HandleType, class Codec>
LoadResult read_json_label(JsonReader& in, const Codec& codec, std::uint32_t& codec_version) {
    if (!in.has("stable_list")) {
        return {LoadError::wrong_format,
                "this is not a saved list: it has no \"stable_list\" field"};
    }
    const auto version = in.read<std::uint32_t>("stable_list");
    if (version != json_format_version && in) {
        return failure(version == 0 ? LoadError::wrong_format : LoadError::newer_format,
                       "this release of StableList does not read JSON format version ", version);
    }
    const Label found{ContainerKind::list, in.read<std::uint8_t>("index_bytes"),
                      in.read<std::uint8_t>("generation_bytes"), in.read<std::string>("tag"),
                      in.read<std::uint32_t>("codec_version")};
    codec_version = found.codec_version;
    return in ? detail::compare_labels(found, detail::make_label<HandleType>(
                                                  found.kind, detail::declared_tag(codec), 0))
              : in.result();
}

/// Finds what `nlohmann::json::parse` would throw for, or would let through in silence.
class JsonProofreader final : public nlohmann::json_sax<Json> {
public:
    LoadResult result;

    bool null() override { return value(); }
    bool boolean(bool /*value*/) override { return value(); }
    bool number_integer(std::int64_t /*value*/) override { return value(); }
    bool number_unsigned(std::uint64_t /*value*/) override { return value(); }
    bool number_float(double /*value*/, const std::string& /*text*/) override { return value(); }
    bool string(std::string& /*value*/) override { return value(); }
    bool binary(Json::binary_t& /*value*/) override { return value(); }
    bool start_object(std::size_t /*size*/) override { return open(); }
    bool start_array(std::size_t /*size*/) override { return open(); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(std::string& name) override {
        levels_.back().key = name;
        if (!levels_.back().keys.insert(name).second) {
            std::string place;
            for (const Level& level : levels_) {
                place += level.keys.empty() ? detail::joined("element ", level.count - 1)
                                            : "field " + in_quotes(level.key);
                place += &level == &levels_.back() ? ": " : ", ";
            }
            result = {LoadError::wrong_format, place + "it is given twice"};
        }
        return static_cast<bool>(result);
    }

    bool parse_error(std::size_t offset, const std::string& /*token*/,
                     const Json::exception& error) override {
        const std::string_view what = error.what();
        const std::string_view cause = what.substr(what.find(' ') + 1); // after the error's number
        const bool has_place = cause.find(" at line ") != std::string_view::npos;
        result = failure(LoadError::wrong_format, cause,
                         has_place ? "" : detail::joined(" at byte ", offset));
        return false;
    }

private:
    static constexpr std::size_t deepest = 200; // copying a document recurses

    struct Level {
        std::set<std::string> keys;
        std::string key;
        std::size_t count = 0;
    };

    bool value() {
        if (!levels_.empty()) {
            ++levels_.back().count;
        }
        return true;
    }
    bool open() {
        value();
        levels_.emplace_back();
        if (levels_.size() > deepest) {
            result = failure(LoadError::over_limit, "the JSON nests deeper than ", deepest);
        }
        return static_cast<bool>(result);
    }
    bool close() {
        levels_.pop_back();
        return true;
    }

    std::vector<Level> levels_;
};

} // namespace detail

/// Parses UTF-8 text as people save it: a byte order mark and comments are fine. A key that is
/// given twice is an error.
inline LoadResult parse_json(nlohmann::json& document, std::string_view text) {
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
        return detail::failure(LoadError::wrong_format, "byte ", zero,
                               " is zero, as in UTF-16 text; save the file as UTF-8");
    }
    detail::JsonProofreader proofreader;
    if (nlohmann::json::sax_parse(text, &proofreader, nlohmann::json::input_format_t::json, true,
                                  true)) {
        document = nlohmann::json::parse(text, nullptr, false, true);
    }
    return proofreader.result;
}

/// The exact state: `load_json` gives an `identical` list.
template <class T, class Options, class Allocator, class Codec = detail::NoCodec>
[[nodiscard]] nlohmann::json save_json(const StableList<T, Options, Allocator>& list,
                                       Codec&& codec = {}) {
    const Layout<Handle<T, Options>> layout = stable_list::export_layout(list);
    nlohmann::json values = nlohmann::json::array();
    detail::for_each_live(layout, [&](Handle<T, Options> handle) {
        values.push_back(detail::JsonEncoder{}.encode(list[handle], codec));
        return true;
    });
    return {{"stable_list", detail::json_format_version},
            {"index_bytes", sizeof(typename Options::Index)},
            {"generation_bytes", sizeof(typename Options::Generation)},
            {"tag", detail::declared_tag(codec)},
            {"codec_version", detail::version_of(codec)},
            {"capacity", layout.capacity},
            {"wrap_generations", layout.wrap_generations},
            {"generations", layout.generations},
            {"order", layout.order},
            {"detached", layout.detached},
            {"free_stack", layout.free_stack},
            {"values", std::move(values)}};
}

/// Loads what `save_json` gave, or fails and changes nothing.
template <class T, class Options, class Allocator, class Codec = detail::NoCodec>
LoadResult load_json(StableList<T, Options, Allocator>& list, const nlohmann::json& state,
                     Codec&& codec = {}, const LoadLimits& limits = {}) {
    using HandleType = Handle<T, Options>;
    using Slots = std::vector<typename Options::Index>;
    detail::JsonDecoder decoder;
    JsonReader in(state);
    if (LoadResult label = detail::read_json_label<HandleType>(in, codec, decoder.version);
        !label) {
        return label;
    }
    const Layout<HandleType> layout{
        in.read<std::size_t>("capacity"),
        in.read<bool>("wrap_generations"),
        in.read<std::vector<typename Options::Generation>>("generations"),
        in.read<Slots>("order"),
        in.read<Slots>("detached"),
        in.read<Slots>("free_stack")};
    const std::size_t count = layout.order.size() + layout.detached.size();
    const auto values = state.find("values");
    if (values == state.end() || !values->is_array() || values->size() != count) {
        in.fail("values", detail::joined("expected an array of ", count, ", one for each element"));
    }
    if (!in) {
        return in.result();
    }
    return decoder.guarded([&] {
        return stable_list::restore(list, layout, decoder.maker_for<T>(*values, codec), limits);
    });
}

/// A plain array of the elements in the order. A handle to one of them is written as that element's
/// "name" or position, and any other handle of the list's type as null.
template <class T, class Options, class Allocator, class Codec = detail::NoCodec>
[[nodiscard]] nlohmann::json save_scene(const StableList<T, Options, Allocator>& list,
                                        Codec&& codec = {}) {
    detail::JsonEncoder encoder;
    detail::References& references = encoder.references;
    references.handle_type = detail::type_key<Handle<T, Options>>;
    const auto encode_all = [&] {
        nlohmann::json scene = nlohmann::json::array();
        for (const T& value : list) {
            scene.push_back(encoder.encode(value, codec));
        }
        return scene;
    };
    const nlohmann::json draft = encode_all(); // only the codec knows the names
    references.collect_names(draft);
    std::size_t position = 0;
    for (const auto item : list.items()) {
        const std::string* const name = detail::References::name_of(draft[position]);
        references.spelled[item.handle.bits()] = name != nullptr && references.is_unique(*name)
                                                     ? nlohmann::json(*name)
                                                     : nlohmann::json(position);
        ++position;
    }
    return encode_all();
}

/// Replaces the list's elements with the scene's, or fails and changes nothing. Old handles stay
/// stale. To add a scene to a world, load it into a list of its own and call `append_all`.
template <class T, class Options, class Allocator, class Codec = detail::NoCodec>
LoadResult load_scene(StableList<T, Options, Allocator>& list, const nlohmann::json& scene,
                      Codec&& codec = {}, const LoadLimits& limits = {}) {
    if (!scene.is_array()) {
        return detail::failure(LoadError::wrong_format,
                               "a scene must be an array of elements, not a JSON ",
                               scene.type_name());
    }
    detail::JsonDecoder decoder;
    decoder.version = detail::version_of(codec);
    decoder.references.handle_type = detail::type_key<Handle<T, Options>>;
    decoder.references.collect_names(scene);
    const auto maker_for = [&](const Layout<Handle<T, Options>>& layout) {
        decoder.references.handles.clear();
        for (const auto slot : layout.order) {
            decoder.references.handles.push_back(layout.handle(slot).bits());
        }
        return decoder.maker_for<T>(scene, codec);
    };
    return decoder.guarded([&] { return detail::refill(list, scene.size(), maker_for, limits); });
}

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_NLOHMANN_JSON_HPP
