#ifndef STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP
#define STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP

#include <cstddef>
#include <cstdint>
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

/// The length of the character that `text` begins with, or 0 if that is a control character or is
/// not valid UTF-8. `text` must not be empty.
inline std::size_t printable_length(std::string_view text) noexcept {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = lead < 0x80   ? 1
                               : lead < 0xC0 ? 0
                               : lead < 0xE0 ? 2
                               : lead < 0xF0 ? 3
                                             : 4;
    std::uint32_t code = length == 1 ? lead : lead & (0xFFU >> length);
    for (std::size_t at = 1; at < length; ++at) {
        if (at == text.size() || (static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80U) {
            return 0;
        }
        code = code << 6U | (static_cast<unsigned char>(text[at]) & 0x3FU);
    }
    constexpr std::uint32_t lowest[] = {0, 0x20, 0xA0, 0x800, 0x10000}; // by length
    const bool is_surrogate = code >= 0xD800 && code < 0xE000;
    return code >= lowest[length] && code <= 0x10FFFF && code != 0x7F && !is_surrogate ? length : 0;
}

/// Spells out each byte that would garble a log or a terminal, as in `\x1B`.
inline std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::size_t length = detail::printable_length(text);
        if (length != 0) {
            result += text.substr(0, length);
        } else {
            const auto byte = static_cast<unsigned char>(text[0]);
            result += {'\\', 'x', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
        }
        text.remove_prefix(length != 0 ? length : 1);
    }
    return result;
}

/// Makes text from a file fit for a message, and puts it in double quotes.
inline std::string in_quotes(std::string_view text) {
    return '"' + printable(shortened(text, 60)) + '"';
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP
