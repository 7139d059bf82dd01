#include "chat/numbers.h"

#include <cctype>
#include <cmath>

#include "base/dates.h"
#include "base/text.h"

namespace labport::chat {
namespace {

struct WrittenNumber {
  std::string_view text;
  double value = 0;
  double tolerance = 0;   // How far from it a number can be that rounds to it.
  double multiplier = 1;  // Of a word that follows, such as "million".
  bool has_minus = false;
  bool is_percentage = false;
  bool is_date = false;
};

// Removes the first of `starts` that `text` begins with.
bool take(std::string_view& text, std::initializer_list<std::string_view> starts) {
  const auto* found =
      std::ranges::find_if(starts, [&](std::string_view start) { return text.starts_with(start); });
  if (found != starts.end()) text.remove_prefix(found->size());
  return found != starts.end();
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

// e-5, × 10^-5 or × 10⁻⁵. Without one, it takes nothing.
std::optional<int> take_exponent(std::string_view& text) {
  constexpr std::array<std::string_view, 10> kRaised{"⁰", "¹", "²", "³", "⁴",
                                                     "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string_view rest = text;
  const bool is_plain = take(rest, {"e", "E", " × 10^", "×10^", " x 10^", "x10^"});
  if (!is_plain && !take(rest, {" × 10", "×10", " x 10"})) return std::nullopt;
  const bool is_negative = is_plain ? take(rest, {"-", "−"}) : take(rest, {"⁻"});
  if (!is_negative) take(rest, {"+"});
  std::string digits(is_plain ? take_digits(rest) : "");
  for (bool has_more = !is_plain; has_more;) {
    const auto* raised = std::ranges::find_if(kRaised, [&](auto one) { return take(rest, {one}); });
    has_more = raised != kRaised.end();
    if (has_more) digits += static_cast<char>('0' + (raised - kRaised.begin()));
  }
  if (digits.empty() || digits.size() > 3) return std::nullopt;
  text = rest;
  return std::stoi(digits) * (is_negative ? -1 : 1);
}

double multiplier_after(std::string_view rest) {
  const auto is_word = [&](std::initializer_list<std::string_view> words) {
    std::string_view after = rest;
    return take(after, words) && (after.empty() || !is_letter(after.front()));
  };
  if (is_word({" thousand", "k"})) return 1e3;
  if (is_word({" million", "M"})) return 1e6;
  return is_word({" billion"}) ? 1e9 : 1;
}

// `rest` begins with a digit, or with a point and a digit.
WrittenNumber take_number(std::string_view& rest) {
  const std::string_view start = rest;
  std::string whole(take_digits(rest));
  const auto has_group = [&] {
    std::string_view after = rest;
    return take(after, {",", "\u202F", "\u2009", "\u00A0"}) && take_digits(after).size() == 3;
  };
  for (const bool may_group = whole.size() <= 3 && !whole.starts_with('0') && !whole.empty();
       may_group && has_group();) {
    take(rest, {",", "\u202F", "\u2009", "\u00A0"});
    whole += take_digits(rest);
  }
  std::string_view fraction;
  if (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1])) {
    rest.remove_prefix(1);
    fraction = take_digits(rest);
  }
  const int exponent = take_exponent(rest).value_or(0);

  int last_place = -static_cast<int>(fraction.size());
  if (fraction.empty() && whole.size() > 2) {
    const std::size_t significant = std::max<std::size_t>(2, whole.find_last_not_of('0') + 1);
    last_place = static_cast<int>(whole.size() - significant);
  }
  return {.text = start.substr(0, start.size() - rest.size()),
          .value =
              parse_finite(fmt::format("0{}.{}0e{}", whole, fraction, exponent)).value_or(HUGE_VAL),
          .tolerance = 0.5 * std::pow(10.0, last_place + exponent),
          .multiplier = multiplier_after(rest),
          .is_percentage =
              rest.starts_with('%') || rest.starts_with(" %") || rest.starts_with(" percent")};
}

// Such as "2. " or "2) " at the start of a line, or of a heading.
bool is_list_marker(std::string_view before, std::string_view number, std::string_view after) {
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  return number.size() <= 2 && line.find_first_not_of(" \t#*>") == std::string_view::npos &&
         (after.starts_with(". ") || after.starts_with(") "));
}

std::vector<WrittenNumber> numbers_in(std::string_view text) {
  std::vector<WrittenNumber> numbers;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view before = text.substr(0, text.size() - rest.size());
    const auto follows = [&](std::size_t back, auto is_such) {
      return before.size() >= back && is_such(before[before.size() - back]);
    };
    const bool begins_fraction = rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]) &&
                                 !follows(1, is_digit) && !follows(1, is_letter);
    if (is_letter(rest.front())) {
      const auto is_in_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
      rest = std::string_view(std::ranges::find_if_not(rest, is_in_name), rest.end());
      if (rest.starts_with("://"))
        rest.remove_prefix(std::min(rest.find_first_of(" \n|)]"), rest.size()));
    } else if (!is_digit(rest.front()) && !begins_fraction) {
      rest.remove_prefix(1);
    } else if (const std::string_view day = rest.substr(0, kDayLength);
               day.size() == kDayLength && day[4] == '-' && parse_iso_date(day)) {
      numbers.push_back({.text = day, .is_date = true});
      rest.remove_prefix(kDayLength);
      if (take(rest, {"T"}))
        rest.remove_prefix(std::min(rest.find_first_not_of("0123456789:."), rest.size()));
    } else {
      WrittenNumber number = take_number(rest);
      for (const std::string_view minus : {"-", "−"}) {
        // After a digit or a letter it is the dash of a range or of a name.
        if (!before.ends_with(minus) || follows(minus.size() + 1, is_digit) ||
            follows(minus.size() + 1, is_letter)) {
          continue;
        }
        number.has_minus = true;
        number.value = -number.value;
        number.text = text.substr(before.size() - minus.size(), minus.size() + number.text.size());
      }
      if (!is_list_marker(before, number.text, rest)) numbers.push_back(number);
    }
  }
  return numbers;
}

// These differ with every call, and would vouch for small numbers by chance.
bool is_bookkeeping(std::string_view key) {
  return key == "createdAt" || key == "expiresAt" || key == "fetchedAt" || key == "revision" ||
         key == "tableName";
}

}  // namespace

void KnownNumbers::add_text(std::string_view text) {
  for (const WrittenNumber& number : numbers_in(text)) {
    if (number.is_date) {
      dates_.emplace(number.text);
      numbers_.insert(parse_finite(number.text.substr(0, 4)).value_or(0));
    } else {
      numbers_.insert({number.value, number.value * number.multiplier});
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the JSON parser bounds the depth.
void KnownNumbers::add_result(const json::value& result) {
  if (result.is_string()) {
    add_text(result.get_string());
  } else if (result.is_number()) {
    if (const auto number = result.to_number<double>(); !std::isnan(number))
      numbers_.insert(number);
  } else if (result.is_array()) {
    for (const json::value& item : result.get_array()) add_result(item);
  } else if (result.is_object()) {
    for (const auto& [key, item] : result.get_object()) {
      add_text(key);
      if (!is_bookkeeping(key)) add_result(item);
    }
  }
}

void KnownNumbers::add(const KnownNumbers& other) {
  numbers_.insert_range(other.numbers_);
  dates_.insert_range(other.dates_);
}

void KnownNumbers::remove(const KnownNumbers& other) {
  for (const double number : other.numbers_) {
    numbers_.erase(number);
    numbers_.erase(-number);
  }
  for (const std::string& date : other.dates_) dates_.erase(date);
}

bool KnownNumbers::has_near(double value, double tolerance) const {
  constexpr double kSlack = 1 + 1e-9;  // A half may have been rounded either way.
  const auto next = numbers_.lower_bound(value - (tolerance * kSlack));
  return next != numbers_.end() && *next <= value + (tolerance * kSlack);
}

std::vector<std::string> KnownNumbers::unknown_in(std::string_view answer) const {
  const auto is_known = [&](const WrittenNumber& number) {
    if (number.is_date) return dates_.contains(number.text);
    const auto has_scaled = [&](double scale) {
      // "Fell by 3" reports -3.
      return has_near(number.value * scale, number.tolerance * scale) ||
             (!number.has_minus && has_near(-number.value * scale, number.tolerance * scale));
    };
    return has_scaled(number.multiplier) || (number.is_percentage && has_scaled(0.01));
  };
  std::vector<std::string> unknown;
  for (const WrittenNumber& number : numbers_in(answer)) {
    if (!is_known(number) && !std::ranges::contains(unknown, number.text))
      unknown.emplace_back(number.text);
  }
  return unknown;
}

}  // namespace labport::chat
