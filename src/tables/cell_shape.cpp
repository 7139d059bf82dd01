#include "tables/cell_shape.h"

#include <algorithm>
#include <string>

#include "base/missing_marks.h"
#include "tables/cell_parsing.h"

namespace labport::tables {
namespace {

constexpr std::string_view kAnyDigit = "0123456789";

// 9 for a digit, A or a for a letter, and any other character as it is.
char class_of(char c) {
  if (c >= '0' && c <= '9') return '9';
  if (c >= 'A' && c <= 'Z') return 'A';
  return c >= 'a' && c <= 'z' ? 'a' : c;
}

bool is_alphanumeric(char c) { return std::string_view("9Aa").contains(class_of(c)); }

std::string punctuation_of(std::string_view text) {
  std::string marks(text);
  std::erase_if(marks, is_alphanumeric);
  return marks;
}

}  // namespace

TextKind kind_of(std::string_view text) {
  if (text.empty() || is_missing_mark_or_placeholder(text)) return TextKind::blank;
  if (parse_number(text, DecimalMark::point) || parse_number(text, DecimalMark::comma)) {
    return TextKind::number;
  }
  return resembles_date(text) ? TextKind::date : TextKind::text;
}

bool is_empty_or_dash(std::string_view text) {
  return text.empty() || text == "-" || text == "--" || text == "\u2013" || text == "\u2014";
}

bool has_digit(std::string_view text) { return std::ranges::contains(text, '9', class_of); }
bool has_lower_case(std::string_view text) { return std::ranges::contains(text, 'a', class_of); }
bool has_upper_case(std::string_view text) { return std::ranges::contains(text, 'A', class_of); }

bool same_id_shape(std::string_view left, std::string_view right) {
  if (!has_digit(left) || !has_digit(right)) return false;
  const std::string marks = punctuation_of(left);
  if (marks != punctuation_of(right)) return false;
  const auto prefix = [](std::string_view id) { return id.substr(0, id.find_first_of(kAnyDigit)); };
  const auto mark_only = [](char c) { return is_alphanumeric(c) ? 'a' : c; };
  return prefix(left) == prefix(right) || std::ranges::equal(left, right, {}, class_of, class_of) ||
         (marks.size() > 1 && std::ranges::equal(left, right, {}, mark_only, mark_only));
}

}  // namespace labport::tables
