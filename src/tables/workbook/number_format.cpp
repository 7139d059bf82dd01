#include "tables/workbook/number_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/text.h"
#include "tables/grid.h"

namespace labport::tables {
namespace {

// The first section of a format's code, which is for positive numbers.
struct FormatSection {
  std::string codes;    // In lower case, such as the yyyy of a date.
  std::string literal;  // What is shown as written.

  explicit FormatSection(std::string_view code) {
    for (std::size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
      const char c = code[i];
      if (c == '"' || c == '[') {
        const std::size_t end = std::min(code.find(c == '"' ? '"' : ']', i + 1), code.size());
        const std::string_view inside = code.substr(i + 1, end - i - 1);
        if (c == '"') literal += inside;
        if (c == '[') add_bracket(inside);
        i = end;
      } else if (c == '\\') {
        literal += code.substr(++i, 1);
      } else if (c == '_' || c == '*') {
        // The next character only sets a width.
        for (++i; i + 1 < code.size() && (code[i + 1] & 0xC0) == 0x80;) ++i;
      } else {
        (is_literal(code.substr(i)) ? literal : codes) += c;
      }
    }
    codes = to_lower(codes);
  }

  // Of the first character. Some programs write a unit without quotes, as in 0.0 days.
  [[nodiscard]] bool is_literal(std::string_view rest) const {
    const std::string next = to_lower(rest.substr(0, 2));
    const char c = next.front();
    const bool is_letter = c >= 'a' && c <= 'z' && next != "e+" && next != "e-";
    return c == '%' || c == '$' || (c & 0x80) != 0 ||
           (is_letter && codes.find_first_of("0#?") != std::string::npos);
  }

  // Brackets hold a currency, as in [$€-407], elapsed time, as in [h], a colour or a condition.
  void add_bracket(std::string_view inside) {
    if (inside.starts_with('$')) literal += inside.substr(1, inside.find('-') - 1);
    if (inside.find_first_not_of("hmsHMS") == std::string_view::npos) codes += 'h';
  }
};

}  // namespace

NumberFormat NumberFormat::of_code(std::string_view code) {
  if (code.size() > 1 && code.find_first_not_of('0') == std::string_view::npos) {
    return {.zero_padding = code.size()};
  }
  const FormatSection section(code);
  const std::string& codes = section.codes;
  const bool day = codes.contains('d');
  const bool year = codes.contains('y');
  NumberFormat format{.date = day || year || codes.contains("mmm"),
                      .time = codes.find_first_of("hs") != std::string::npos};
  format.partial_date = format.date && day != year;
  if (format.date || format.time) return format;
  std::string unit = section.literal;
  std::erase_if(unit, [](char c) { return std::string_view("()+-.,").contains(c); });
  format.unit = trim_cell(unit);
  return format;
}

NumberFormat NumberFormat::built_in(std::int64_t id) {
  const auto within = [&](int first, int last) { return id >= first && id <= last; };
  const bool time = within(18, 21) || within(32, 33) || within(45, 47);
  return {.date = !time && (within(14, 22) || within(27, 36) || within(50, 58)),
          .time = time || id == 22,
          .partial_date = within(16, 17),
          .unit = within(9, 10) ? "%" : ""};
}

std::optional<std::string> NumberFormat::date_time(double days, bool from_1904) const {
  constexpr double kLastDay = 2'958'466;  // The end of the year 9999.
  if ((!date && !time) || days < 0 || days >= kLastDay) return std::nullopt;
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  const milliseconds since{std::llround(days * 86'400'000)};
  const auto whole_days = floor<std::chrono::days>(date ? since : 0ms);
  const hh_mm_ss clock(since - whole_days);
  std::string text;
  if (date) {
    // Excel counts a 29 February 1900, a day that did not exist.
    const sys_days epoch = from_1904 ? 1904y / 1 / 1 : 1899y / 12 / (days < 60 ? 31 : 30);
    const year_month_day day(epoch + whole_days);
    text = fmt::format("{:04}-{:02}-{:02}", int{day.year()}, unsigned{day.month()},
                       unsigned{day.day()});
    if (!time && since == whole_days) return text;
    text += ' ';
  }
  text += fmt::format("{:02}:{:02}:{:02}", clock.hours().count(), clock.minutes().count(),
                      clock.seconds().count());
  if (clock.subseconds() != 0ms) text += fmt::format(".{:03}", clock.subseconds().count());
  return text;
}

}  // namespace labport::tables
