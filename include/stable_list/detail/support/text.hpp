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

/// Text from a file, made fit for a message.
inline std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 60;
    return detail::joined("\"", text.substr(0, longest), text.size() > longest ? "...\"" : "\"");
}

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_TEXT_HPP
