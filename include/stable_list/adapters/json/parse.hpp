#ifndef STABLE_LIST_ADAPTERS_JSON_PARSE_HPP
#define STABLE_LIST_ADAPTERS_JSON_PARSE_HPP

#include "kinds.hpp"

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace stable_list {
namespace detail {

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
            result = {LoadError::wrong_format, shortened(place, 100, 160) + "it is given twice"};
        }
        return static_cast<bool>(result);
    }

    bool parse_error(std::size_t offset, const std::string& token,
                     const Json::exception& error) override {
        std::string cause = error.what();
        cause.erase(0, cause.find(' ') + 1);                       // the error's number
        const std::string quoted = "; last read: '" + token + "'"; // any length, and cut anywhere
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
    static constexpr std::size_t deepest = 200; // copying a document recurses

    struct Level {
        std::set<std::string> keys;
        std::string key;
        std::size_t count = 0;
    };

    /// nlohmann says what it found. This says what a person probably did.
    [[nodiscard]] const char* hint_for(const std::string& cause) const {
        const auto says = [&](const char* part) { return cause.find(part) != std::string::npos; };
        const bool has_items = !levels_.empty() && levels_.back().count != 0;
        if (has_items && (levels_.back().keys.empty() ? says("value - unexpected ']'")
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
            result = detail::failure(LoadError::over_limit, "the JSON nests deeper than ", deepest);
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

} // namespace stable_list

#endif // STABLE_LIST_ADAPTERS_JSON_PARSE_HPP
