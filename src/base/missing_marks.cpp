#include "base/missing_marks.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace labport {
namespace {

// "not available" for [Not Available], and "" for anything but words in brackets.
std::string words_in_brackets(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return "";
  std::string words = to_lower(text.substr(1, text.size() - 2));
  std::ranges::replace(words, '_', ' ');
  const auto is_in_word = [](char c) { return (c >= 'a' && c <= 'z') || c == ' ' || c == '/'; };
  return std::ranges::all_of(words, is_in_word) ? words : "";
}

}  // namespace

bool is_missing_mark(std::string_view text) {
  constexpr std::array<std::string_view, 5> kMarks{"na", "n/a", "nan", "null", "."};
  return !text.empty() && std::string_view("nN.").contains(text.front()) &&
         std::ranges::contains(kMarks, to_lower(text));
}

bool is_portal_mark(std::string_view text) {
  constexpr std::array<std::string_view, 8> kReasons{
      "unknown", "discrepancy", "completed", "pending", "missing", "redacted", "na", "n/a"};
  const std::string words = words_in_brackets(text);
  return text == "'--" || words.starts_with("not ") || std::ranges::contains(kReasons, words);
}

bool is_missing_mark_or_placeholder(std::string_view text) {
  constexpr std::array<std::string_view, 14> kPlaceholders{
      "none",   "n.a.",   "#n/a", "#div/0!", "#value!", "#num!",  "#ref!",
      "#name?", "#null!", "-",    "--",      "'--",     "\u2013", "\u2014"};
  constexpr std::array<std::string_view, 4> kNotFinite{"inf", "infinity", "\u221E", "nan"};
  constexpr std::size_t kLongestPlaceholder = 11;
  // This runs for every cell of a table, and its ends rule out nearly all.
  if (text.empty() || (text.back() >= '0' && text.back() <= '9')) return false;
  if (text.front() == '[') return !words_in_brackets(text).empty();
  if (text.size() > kLongestPlaceholder ||
      !std::string_view("nNiI.#-+'\xE2").contains(text.front())) {
    return false;
  }
  const std::string lower = to_lower(text);
  std::string_view magnitude = lower;
  for (const std::string_view sign : {"-", "+", "\u2212"}) {
    if (lower.starts_with(sign)) magnitude.remove_prefix(sign.size());
  }
  return is_missing_mark(text) || std::ranges::contains(kPlaceholders, lower) ||
         std::ranges::contains(kNotFinite, magnitude);
}

}  // namespace labport
