#ifndef STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP
#define STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

namespace stable_list::detail {

template <class Part>
void append_text(std::string& text, const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
        text += std::to_string(part);
    } else {
        text += std::string_view(part);
    }
}

/// Joins strings and numbers.
template <class... Parts>
std::string joined(const Parts&... parts) {
    std::string text;
    (detail::append_text(text, parts), ...);
    return text;
}

/// The last place, up to `at`, where a UTF-8 character begins.
inline std::size_t character_start(std::string_view text, std::size_t at) noexcept {
    while (at != 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) {
        --at;
    }
    return at;
}

/// Text from a file, made fit for a message: at most its first `head` and last `tail` bytes or so.
inline std::string shortened(std::string_view text, std::size_t head, std::size_t tail = 0) {
    if (text.size() <= head + tail) {
        return std::string(text);
    }
    const std::string_view end = text.substr(character_start(text, text.size() - tail));
    return detail::joined(text.substr(0, character_start(text, head)), "...",
                          end.substr(0, tail + 3));
}

inline std::string in_quotes(std::string_view text) {
    return '"' + shortened(text, 60) + '"';
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP
