#include "base/text.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <simdutf.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "base/edit_distance.h"

namespace labport {
namespace {

constexpr std::size_t kLongestQuote = 200;

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string join_first(std::span<const std::string> first, std::size_t count) {
  std::string text = join(first, ", ");
  if (count > first.size()) text += fmt::format(" and {} more", count - first.size());
  return text;
}

std::vector<std::string_view> words_of(std::string_view list) {
  std::vector<std::string_view> words;
  for (const auto word : std::views::split(list, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

bool has_word(std::string_view list, std::string_view word) {
  const auto is_it = [&](auto listed) { return std::string_view(listed) == word; };
  return !word.empty() && std::ranges::any_of(std::views::split(list, ' '), is_it);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_whole<std::int64_t>(text);
}

std::optional<double> parse_finite(std::string_view text) {
  const auto number = parse_whole<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::size_t character_count(std::string_view text) {
  return simdutf::count_utf8(text.data(), text.size());
}

bool is_ascii(std::string_view text) { return simdutf::validate_ascii(text.data(), text.size()); }

std::size_t replace_invalid_utf8(std::string& text) {
  std::string repaired;
  std::size_t replaced = 0;
  std::span<const char> rest = text;
  for (;;) {
    const simdutf::result valid = simdutf::validate_utf8_with_errors(rest.data(), rest.size());
    if (valid.error == simdutf::SUCCESS) break;
    repaired.append(rest.data(), valid.count).append("\uFFFD");
    rest = rest.subspan(valid.count + 1);
    ++replaced;
  }
  if (replaced > 0) text = repaired.append(rest.data(), rest.size());
  return replaced;
}

std::string shorten(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  return fmt::format("{}…", text.substr(0, simdutf::trim_partial_utf8(text.begin(), max_bytes)));
}

std::string quote(std::string_view text) {
  return fmt::format("\"{}\"", shorten(text, kLongestQuote));
}

std::string quote_first_few(std::span<const std::string> names, std::size_t most) {
  std::vector<std::string> quoted(std::min(names.size(), most));
  std::ranges::transform(names.first(quoted.size()), quoted.begin(), quote);
  return join_first(quoted, names.size());
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  return edit_distance_up_to(from, to, std::max(from.size(), to.size()));
}

std::string did_you_mean(std::string_view given, std::span<const std::string> names) {
  const std::string wanted = to_lower(given.substr(0, kLongestQuote));
  const std::string* nearest = nullptr;
  std::size_t least = std::string::npos;
  for (const std::string& name : names) {
    const std::string candidate = to_lower(name);
    const std::size_t distance = edit_distance(wanted, candidate);
    const bool near = distance * 2 <= std::max(wanted.size(), candidate.size()) ||
                      (wanted.size() > 1 && candidate.contains(wanted)) ||
                      (candidate.size() > 2 && wanted.contains(candidate));
    if (near && distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  return nearest != nullptr ? fmt::format(" Did you mean {}?", quote(*nearest)) : "";
}

bool glob_matches(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
}

}  // namespace labport
