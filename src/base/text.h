// Small operations on UTF-8 text. None depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace labport {

// ASCII only.
[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Without leading and trailing ASCII white space.
[[nodiscard]] std::string_view trim(std::string_view text);

[[nodiscard]] std::string to_lower(std::string_view text);

[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator);

// "a, b and 7 more": `first` are the first of `count` items.
[[nodiscard]] std::string join_first(std::span<const std::string> first, std::size_t count);

// The words of a list that has spaces between them.
[[nodiscard]] std::vector<std::string_view> words_of(std::string_view list);
[[nodiscard]] bool has_word(std::string_view list, std::string_view word);

// The number that the whole of `text` spells, white space and a plus sign aside.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);
[[nodiscard]] std::optional<double> parse_finite(std::string_view text);

[[nodiscard]] std::size_t character_count(std::string_view text);

[[nodiscard]] bool is_ascii(std::string_view text);

// Replaces each byte that is not part of valid UTF-8 with U+FFFD, and returns how many there were.
std::size_t replace_invalid_utf8(std::string& text);

// `text`, or if it is longer its first `max_bytes` and "…". No character is split.
[[nodiscard]] std::string shorten(std::string_view text, std::size_t max_bytes);

// `text` in double quotes, cut short if long, for use in a message.
[[nodiscard]] std::string quote(std::string_view text);

// `"a", "b", "c", "d", "e" and 7 more`, for a message.
[[nodiscard]] std::string quote_first_few(std::span<const std::string> names, std::size_t most = 5);

// The fewest bytes to insert, remove or replace.
[[nodiscard]] std::size_t edit_distance(std::string_view from, std::string_view to);

// ` Did you mean "x"?` for the name nearest to `given`, or "" when none is near.
[[nodiscard]] std::string did_you_mean(std::string_view given, std::span<const std::string> names);

// Whether a file name matches a shell pattern (`*`, `?`, `[a-z]`). Case matters.
[[nodiscard]] bool glob_matches(const std::string& pattern, const std::string& name);

}  // namespace labport
