#ifndef STABLE_LIST_ADAPTERS_JSON_PARSE_HPP
#define STABLE_LIST_ADAPTERS_JSON_PARSE_HPP

#include "kinds.hpp"
#include "numbers.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// `parse_json` turns text into a JSON document. It reports a mistake in the text as a `LoadResult`,
// with a message for the person who edited the file.
//
// Invariant: the caller's document is replaced only if the whole text is valid.

namespace stable_list {
namespace detail {

/// Builds a document from the events of nlohmann's SAX parser. A syntax error becomes a failure in
/// `result`, where `nlohmann::json::parse` would throw. A repeated key and very deep nesting fail
/// too, although nlohmann accepts them.
///
/// The builder edits the document only through nlohmann's own calls, because under
/// `JSON_DIAGNOSTICS` those calls point each child at its parent.
class JsonBuilder {
public:
    Json document;
    LoadResult result;

    // nlohmann's parser calls these functions. Returning false stops the parser.
    bool null() { return add(nullptr) != nullptr; }
    bool boolean(bool value) { return add(value) != nullptr; }
    bool number_integer(std::int64_t value) { return add(value) != nullptr; }
    bool number_unsigned(std::uint64_t value) { return add(value) != nullptr; }
    bool number_float(double value, const std::string& /*text*/) { return add(value) != nullptr; }
    bool string(std::string& value) { return add(value) != nullptr; }
    bool binary(Json::binary_t& value) { return add(value) != nullptr; }
    bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
    bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(std::string& name) {
        const auto [field, is_new] = levels_.back().node->emplace(std::move(name), nullptr);
        levels_.back().key = &field.key();
        levels_.back().field = &field.value();
        if (!is_new) {
            std::string place;
            for (const Level& level : levels_) {
                place += level.field == nullptr ? detail::joined("element ", level.node->size() - 1)
                                                : "field " + in_quotes(*level.key);
                place += &level == &levels_.back() ? ": " : ", ";
            }
            result = {LoadError::wrong_format, shortened(place, 100, 160) + "it is given twice"};
        }
        return static_cast<bool>(result);
    }

    bool parse_error(std::size_t offset, const std::string& token, const Json::exception& error) {
        std::string cause = error.what();
        cause.erase(0, cause.find(' ') + 1); // removes nlohmann's number for the error
        // Remove the quoted token too. It may have any length, and may end in mid-character.
        const std::string quoted = "; last read: '" + token + "'";
        if (const std::size_t at = cause.find(quoted); at != std::string::npos) {
            cause.erase(at, quoted.size());
        }
        const bool has_place = cause.find(" at line ") != std::string::npos;
        result =
            detail::failure(LoadError::wrong_format, shortened(cause, 160, 60),
                            has_place ? "" : detail::joined(" at byte ", offset), hint_for(cause));
        return false;
    }

private:
    /// How deep a document may nest. There is a limit because nlohmann recurses to copy, compare or
    /// dump a document. A tree within the default `max_codec_depth` fits, with four JSON levels for
    /// each codec level.
    static constexpr std::size_t max_json_depth = 1000;
    static_assert(max_json_depth > 4 * (LoadLimits{}.max_codec_depth + 2));

    /// An array or an object that is still open.
    struct Level {
        Json* node;
        const std::string* key = nullptr; // the key of an object's newest field
        Json* field = nullptr;            // the value of that field
    };

    /// Returns a hint at the mistake that a person probably made. nlohmann's message, `cause`, says
    /// only what the parser found.
    [[nodiscard]] const char* hint_for(const std::string& cause) const {
        const auto says = [&](const char* part) { return cause.find(part) != std::string::npos; };
        const bool has_items = !levels_.empty() && !levels_.back().node->empty();
        if (has_items && (levels_.back().node->is_array() ? says("value - unexpected ']'")
                                                          : says("object key - unexpected '}'"))) {
            return " (JSON allows no comma after the last item)";
        }
        if (says("invalid literal")) {
            return R"( (only true, false and null go without plain double quotes; NaN is "nan"))";
        }
        if (says("; expected ']'") || says("; expected '}'")) {
            return " (a comma or a closing bracket may be missing before this)";
        }
        return "";
    }

    /// Stores `value` as the whole document, as the newest field of the open object, or as the next
    /// item of the open array. Returns the stored value.
    template <class Value>
    Json* add(const Value& value) {
        if (levels_.empty()) {
            document = Json(value);
            return &document;
        }
        const Level& level = levels_.back();
        if (level.field != nullptr) {
            *level.field = Json(value);
            return level.field;
        }
        return &level.node->emplace_back(value);
    }
    bool open(Json::value_t kind) {
        levels_.push_back({add(kind)});
        if (levels_.size() > max_json_depth) {
            result = detail::failure(LoadError::over_limit, "the JSON nests deeper than ",
                                     max_json_depth);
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

/// Parses UTF-8 text into `document`, or fails and leaves `document` as it was. The text may have a
/// byte order mark and comments. A key that is given twice in one object is an error.
inline LoadResult parse_json(nlohmann::json& document, std::string_view text) {
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
        return detail::failure(LoadError::wrong_format, "byte ", zero,
                               " is zero, as in UTF-16 text; save the file as UTF-8");
    }
    // The parser calls strtod, which obeys the rounding mode.
    const detail::NearestRounding rounding;
    detail::JsonBuilder builder;
    if (nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, true,
                                  true)) {
        document = std::move(builder.document);
    }
    return builder.result;
}

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_PARSE_HPP
