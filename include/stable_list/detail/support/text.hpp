#ifndef STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP
#define STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

// Builds the text of messages, such as the reason why a load failed.
//
// Invariant: `shortened` never cuts valid UTF-8 in the middle of a character.

namespace stable_list::detail {

/// Appends a string, or a number in decimal.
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

/// Moves the index `at` back to the first byte of the UTF-8 character that contains it.
inline std::size_t character_start(std::string_view text, std::size_t at) noexcept {
    while (at != 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) {
        --at;
    }
    return at;
}

/// Shortens text from a file, so that it fits in a message. The result is about the first `head`
/// bytes, then "...", then about the last `tail` bytes. Text that is short enough stays whole.
inline std::string shortened(std::string_view text, std::size_t head, std::size_t tail = 0) {
    if (text.size() <= head + tail) {
        return std::string(text);
    }
    const std::string_view end = text.substr(character_start(text, text.size() - tail));
    // A valid character moves the cut back by 3 bytes at most. Invalid text could move it further.
    return detail::joined(text.substr(0, character_start(text, head)), "...",
                          end.substr(0, tail + 3));
}

/// Shortens `text`, and puts it in double quotes.
inline std::string in_quotes(std::string_view text) {
    return '"' + shortened(text, 60) + '"';
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP
