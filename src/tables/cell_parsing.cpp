#include "tables/cell_parsing.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <ctime>

#include "base/iso_time.h"
#include "base/text.h"

namespace labport::tables {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kDateMarks = "-/., ";

// Takes text apart from the left.
struct Cursor {
  std::string_view rest;

  bool skip(std::string_view prefix) {
    const bool found = rest.starts_with(prefix);
    if (found) rest.remove_prefix(prefix.size());
    return found;
  }

  template <class Predicate>
  std::string_view run_while(Predicate belongs) {
    std::size_t size = 0;
    while (size < rest.size() && belongs(rest[size])) ++size;
    const std::string_view run = rest.substr(0, size);
    rest.remove_prefix(size);
    return run;
  }

  std::string_view run_of(std::string_view characters) {
    return run_while([&](char c) { return std::ranges::contains(characters, c); });
  }

  std::string_view digits() {
    return run_while([](char c) { return is_digit(c); });
  }
};

// The value of up to four digits, or -1.
int small_number(std::string_view digits) {
  if (digits.empty() || digits.size() > 4 || !is_digit(digits.front())) return -1;
  int value = 0;
  for (const char c : digits) value = (value * 10) + (c - '0');
  return value;
}

// Removes a mark between groups of digits, and gives it. Empty if there is none.
std::string_view take_group_mark(Cursor& in, DecimalMark mark) {
  using std::string_view_literals::operator""sv;
  for (const std::string_view gap : {mark == DecimalMark::point ? ","sv : "."sv, " "sv, "\u00A0"sv,
                                     "\u202F"sv, "'"sv, "\u2019"sv}) {
    if (in.skip(gap)) return gap;
  }
  return "";
}

// Removes the digits before the decimal mark. False if they are grouped wrongly or begin like 007.
bool take_whole_part(Cursor& in, DecimalMark mark) {
  const std::string_view first = in.digits();
  if (first.size() > 1 && first.front() == '0') return false;
  if (in.rest.size() < 4 || first.empty() || first.size() > 3 || first == "0") return true;
  const std::string_view gap = take_group_mark(in, mark);
  for (bool more = !gap.empty(); more; more = in.skip(gap)) {
    if (in.digits().size() != 3) return false;
  }
  return true;
}

template <class Number>
std::optional<Number> value_of_plain(std::string_view plain) {
  Number value{};
  const auto [end, error] = std::from_chars(plain.begin(), plain.end(), value);
  return error == std::errc() && end == plain.end() ? std::optional(value) : std::nullopt;
}

// A number such as -12.5, which is most of them, in one pass. Nothing for any other text. With up
// to 15 digits, both sides of the division are exact, so the result is rounded as from_chars would.
std::optional<ParsedNumber> parse_short_number(std::string_view text, char decimal) {
  constexpr std::size_t kMostDigits = 15;
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || text.size() > kMostDigits || !is_digit(text.front()) ||
      (text.front() == '0' && text.size() > 1 && text[1] != decimal)) {
    return std::nullopt;
  }
  std::int64_t digits = 0;
  std::int64_t divisor = 0;  // Until the mark.
  for (const char c : text) {
    if (is_digit(c)) {
      digits = (digits * 10) + (c - '0');
      divisor *= 10;
    } else if (c == decimal && divisor == 0) {
      divisor = 1;
    } else {
      return std::nullopt;
    }
  }
  const double value =
      static_cast<double>(digits) / static_cast<double>(std::max<std::int64_t>(divisor, 1));
  ParsedNumber number{.real = negative ? -value : value};
  if (divisor == 0) number.integer = negative ? -digits : digits;
  return number;
}

int month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> kMonths{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  if (word.size() < 3 || !is_letter(word.front())) return -1;
  const std::string lower = to_lower(word);
  for (std::size_t i = 0; i < kMonths.size(); ++i) {
    if (kMonths.at(i).starts_with(lower)) return static_cast<int>(i) + 1;
  }
  return -1;
}

// The three parts of a date, each a number or a month's name.
std::optional<std::array<std::string_view, 3>> take_date_parts(Cursor& in) {
  std::array<std::string_view, 3> parts;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0 && in.run_of(kDateMarks).empty()) return std::nullopt;
    std::string_view& part = parts.at(i);
    part = in.digits();
    if (part.size() > 4) return std::nullopt;
    if (!part.empty()) continue;
    part = in.run_while(is_letter);
    const bool goes_on = !in.rest.empty() && std::ranges::contains(kDateMarks, in.rest.front());
    if (i == 2 || !goes_on || month_named(part) < 0) return std::nullopt;
  }
  return parts;
}

bool is_real_day(int year, int month, int day) {
  return year >= 1000 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= 31 &&
         (std::chrono::year(year) / month / day).ok();
}

std::optional<std::string> iso_date(int year, int month, int day) {
  if (!is_real_day(year, month, day)) return std::nullopt;
  // This runs for every date of a table, and a format string would take most of its time.
  const auto digit = [](int value) { return static_cast<char>('0' + (value % 10)); };
  return std::string{digit(year / 1000),
                     digit(year / 100),
                     digit(year / 10),
                     digit(year),
                     '-',
                     digit(month / 10),
                     digit(month),
                     '-',
                     digit(day / 10),
                     digit(day)};
}

// `date`, and the time that `rest` spells, if any. Unlike ISO 8601, that may have AM or PM.
std::optional<ParsedDateTime> with_time(const std::optional<std::string>& date,
                                        std::string_view rest) {
  using std::chrono::hours;
  if (!date) return std::nullopt;
  if (rest.empty()) return ParsedDateTime{.iso = *date};
  Cursor in{rest};
  if (in.run_of("T ,").empty()) return std::nullopt;
  const std::optional<ClockTime> clock = take_clock_time(in.rest, ZeroPadding::optional);
  if (!clock || clock->precision == hours(1)) return std::nullopt;
  std::chrono::seconds time = clock->since_midnight;
  in.run_of(" ");
  const bool morning = in.skip("AM") || in.skip("am");
  if (morning || in.skip("PM") || in.skip("pm")) {
    if (time < hours(1) || time >= hours(13)) return std::nullopt;
    time = (time % hours(12)) + hours(morning ? 0 : 12);
  }
  const std::chrono::hh_mm_ss parts(time);
  std::string iso =
      fmt::format("{} {:02}:{:02}:{:02}.{}", *date, parts.hours().count(), parts.minutes().count(),
                  parts.seconds().count(), clock->fraction.empty() ? "0" : clock->fraction);
  const std::string_view zone = trim(in.rest);
  if (zone.empty()) return ParsedDateTime{.iso = std::move(iso), .type = ColumnType::timestamp};
  const auto offset = parse_utc_offset(zone == "UTC" || zone == "GMT" ? "Z" : zone);
  // No time zone is further from UTC, and DuckDB refuses larger offsets.
  if (!offset || std::chrono::abs(*offset) > hours(15)) return std::nullopt;
  const auto minutes = std::chrono::abs(*offset).count();
  iso += fmt::format("{}{:02}:{:02}", offset->count() < 0 ? '-' : '+', minutes / 60, minutes % 60);
  return ParsedDateTime{.iso = std::move(iso), .type = ColumnType::instant};
}

}  // namespace

std::optional<bool> parse_boolean(std::string_view text) {
  if (text.size() < 4 || text.size() > 5 || (text.back() != 'e' && text.back() != 'E')) {
    return std::nullopt;
  }
  const std::string lower = to_lower(text);
  if (lower != "true" && lower != "false") return std::nullopt;
  return lower == "true";
}

std::string_view plain_number(std::string_view text, DecimalMark mark, std::string& buffer) {
  const char decimal = mark == DecimalMark::point ? '.' : ',';
  const auto is_kept = [](char c) { return is_digit(c) || c == '-' || c == 'e' || c == 'E'; };
  if (std::ranges::all_of(text, [&](char c) { return is_kept(c) || (c == '.' && c == decimal); })) {
    return text;
  }
  buffer.clear();
  if (text.starts_with("\u2212")) buffer += '-';
  for (const char c : text) {
    if (is_kept(c) || c == decimal) buffer += c == decimal ? '.' : c;
  }
  return buffer;
}

std::optional<ParsedNumber> parse_number(std::string_view text, DecimalMark mark) {
  if (text.empty() || is_letter(text.front()) || has_iso_date_shape(text)) return std::nullopt;
  if (auto number = parse_short_number(text, mark == DecimalMark::point ? '.' : ',')) return number;
  Cursor in{text};
  if (!in.skip("-") && !in.skip("+")) in.skip("\u2212");
  const std::size_t unsigned_size = in.rest.size();
  if (!take_whole_part(in, mark)) return std::nullopt;
  const bool is_integer = in.rest.empty();
  const bool has_fraction = in.skip(mark == DecimalMark::point ? "." : ",");
  in.digits();
  if (in.rest.size() == unsigned_size) return std::nullopt;
  bool signed_exponent = false;
  if (in.skip("e") || in.skip("E")) {
    signed_exponent = in.skip("-") || in.skip("+");
    in.digits();
  }
  if (!in.rest.empty()) return std::nullopt;
  std::string buffer;
  const std::string_view plain = plain_number(text, mark, buffer);
  if (is_integer) {
    return value_of_plain<std::int64_t>(plain).transform([](std::int64_t value) {
      return ParsedNumber{.real = static_cast<double>(value), .integer = value};
    });
  }
  return value_of_plain<double>(plain).transform([&](double value) {
    return ParsedNumber{.real = value, .could_be_id = !has_fraction && !signed_exponent};
  });
}

std::optional<std::string_view> dotted_id_suffix(std::string_view text) {
  Cursor in{text};
  if (in.digits().empty() || !(in.skip(".") || in.skip(","))) return std::nullopt;
  const std::string_view counter = in.digits();
  const bool counts = counter == "0" || (!counter.starts_with('0') && small_number(counter) > 0);
  return counts && in.rest.empty() ? std::optional(counter) : std::nullopt;
}

bool resembles_amount(std::string_view text) {
  constexpr std::size_t kLongestUnit = 8;
  if (text.empty() || is_letter(text.front())) return false;
  Cursor in{text};
  const bool has_sign = std::ranges::any_of(std::array{"<", ">", "~", "≤", "≥", "$", "€", "£"},
                                            [&](auto sign) { return in.skip(sign); });
  in.run_of(" -");
  const std::string_view number = in.run_of("0123456789.,");
  if (number.find_first_of(kDigits) == std::string_view::npos) return false;
  // Without a space or a fraction, 12B is more likely a name.
  const bool set_apart = in.skip(" ") || in.skip("\u00A0") || in.rest == "%" ||
                         number.find_first_of(".,") != std::string_view::npos;
  if (in.rest.empty()) return has_sign;
  return set_apart && in.rest.size() <= kLongestUnit &&
         in.rest.find_first_of(kDigits) == std::string_view::npos;
}

bool has_iso_date_shape(std::string_view text) {
  return text.size() == 10 && text[4] == '-' && text[7] == '-' &&
         std::ranges::count_if(text, [](char c) { return is_digit(c); }) == 8;
}

std::optional<ParsedDateTime> parse_date_time(std::string_view text, DateOrder order) {
  if (has_iso_date_shape(text)) {
    const bool real = is_real_day(small_number(text.substr(0, 4)), small_number(text.substr(5, 2)),
                                  small_number(text.substr(8)));
    return real ? std::optional(ParsedDateTime{.iso = std::string(text)}) : std::nullopt;
  }
  Cursor in{text};
  const auto parts = take_date_parts(in);
  if (!parts) return std::nullopt;
  auto [day, month, year] = *parts;
  if (day.size() == 4 && small_number(day) > 0) {
    std::swap(day, year);
  } else if (month_named(day) > 0 || (order == DateOrder::month_first && month_named(month) < 0)) {
    std::swap(day, month);
  }
  const int month_number = std::max(small_number(month), month_named(month));
  return with_time(iso_date(small_number(year), month_number, small_number(day)), in.rest);
}

std::optional<ParsedDateTime> parse_date_time(std::string_view text, const std::string& format,
                                              std::optional<std::int64_t> century) {
  const std::string terminated(text);
  std::tm parts{.tm_hour = -1};
  const char* rest = ::strptime(terminated.c_str(), format.c_str(), &parts);
  if (rest == nullptr) return std::nullopt;
  int year = parts.tm_year + 1900;
  if (century && has_two_digit_year(format)) {
    const auto first = static_cast<int>(*century);
    year = first + ((((year - first) % 100) + 100) % 100);
  }
  const auto date = iso_date(year, parts.tm_mon + 1, parts.tm_mday);
  if (parts.tm_hour < 0) return with_time(date, rest);
  const std::string offset =
      format.contains("%z")
          ? fmt::format("{}{:02}{:02}", parts.tm_gmtoff < 0 ? '-' : '+',
                        std::abs(parts.tm_gmtoff) / 3600, std::abs(parts.tm_gmtoff) / 60 % 60)
          : "";
  return with_time(
      date, fmt::format(" {}:{}:{}{}{}", parts.tm_hour, parts.tm_min, parts.tm_sec, rest, offset));
}

bool has_two_digit_year(std::string_view format) {
  return !format.contains("%C") &&
         (format.contains("%y") || format.contains("%D") || format.contains("%x"));
}

bool resembles_date(std::string_view text) {
  if (has_iso_date_shape(text)) return true;
  Cursor in{text};
  return take_date_parts(in) && (in.rest.empty() || in.rest.contains(':'));
}

}  // namespace labport::tables
