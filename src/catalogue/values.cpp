#include "catalogue/values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/dates.h"
#include "base/json.h"
#include "base/text.h"
#include "catalogue/reasons.h"

namespace labport::catalogue {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

// The bits of negative doubles sort backwards as integers, so flip them. Flipping twice restores
// them.
std::int64_t flip_if_negative(std::int64_t bits) { return bits < 0 ? bits ^ kLargest : bits; }

std::int64_t rank_of_real(double value) {
  return flip_if_negative(std::bit_cast<std::int64_t>(value));
}

std::unexpected<Error> wrong_type(const Field& field, const json::value& value,
                                  std::string_view need) {
  return fail(kInvalidQuery, "{} is of type {}, and {} is not {}.", field.name, field.type,
              value.is_string() ? quote(value.get_string()) : to_text(value).substr(0, 80), need);
}

std::optional<double> number_in(const json::value& value) {
  if (value.is_string()) return parse_finite(value.get_string());
  return value.is_number() ? std::optional(value.to_number<double>()) : std::nullopt;
}

// The integers on either side of a number, which are equal if it is whole.
struct IntegerBounds {
  std::int64_t floor;
  std::int64_t ceiling;
};

Result<IntegerBounds> read_integer_bounds(const Field& field, const json::value& value) {
  std::optional<std::int64_t> exact;
  if (value.is_int64()) exact = value.get_int64();
  if (value.is_string()) exact = parse_integer(value.get_string());
  const std::optional<double> number = exact ? 0 : number_in(value);
  if (!number) return wrong_type(field, value, "a number");
  if (!(std::abs(*number) < 0x1p63)) return wrong_type(field, value, "within its range");
  const IntegerBounds whole{
      .floor = exact.value_or(static_cast<std::int64_t>(std::floor(*number))),
      .ceiling = exact.value_or(static_cast<std::int64_t>(std::ceil(*number)))};
  std::int64_t max = kLargest;
  if (field.type == "byte") max = std::numeric_limits<std::int8_t>::max();
  if (field.type == "short") max = std::numeric_limits<std::int16_t>::max();
  if (field.type == "integer") max = std::numeric_limits<std::int32_t>::max();
  const std::int64_t min = field.type == "unsigned_long" ? 0 : -max - 1;
  if (whole.floor >= min && whole.ceiling <= max) return whole;
  return wrong_type(field, value, fmt::format("within its range, {} to {}", min, max));
}

double nearest_half_float(double number) {
  constexpr int kLeastExponent = -14;
  constexpr int kFractionBits = 10;
  constexpr double kLargestHalf = 65'504;
  const double step = std::ldexp(1, std::max(std::ilogb(number), kLeastExponent) - kFractionBits);
  const double rounded = std::nearbyint(number / step) * step;
  return std::abs(rounded) > kLargestHalf ? std::numeric_limits<double>::infinity() : rounded;
}

Result<double> read_real(const Field& field, const json::value& value) {
  std::optional<double> number = number_in(value);
  if (!number) return wrong_type(field, value, "a number");
  if (field.type == "half_float") number = nearest_half_float(*number);
  if (field.type == "float" && std::abs(*number) <= std::numeric_limits<float>::max()) {
    return static_cast<float>(*number);
  }
  if (field.type != "float" && std::isfinite(*number)) return *number;
  return wrong_type(field, value, "within its range");
}

Result<std::int64_t> read_boolean(const Field& field, const json::value& value) {
  if (value == true || value == "true") return 1;
  if (value == false || value == "false") return 0;
  return wrong_type(field, value, "true or false");
}

constexpr std::int64_t kNanosPerMilli = 1'000'000;

// The nanoseconds that `text` covers, given the milliseconds. A `date_nanos` holds the years 1970
// to 2262, and a time outside them becomes one just outside.
DateSpan in_nanoseconds(DateSpan span, std::string_view text) {
  const auto scaled = [](std::int64_t milliseconds) {
    return std::clamp<std::int64_t>(milliseconds, -1, (kLargest / kNanosPerMilli) - 1) *
           kNanosPerMilli;
  };
  constexpr std::size_t kMilliDigits = 3;
  constexpr std::size_t kFinerDigits = 6;
  const std::size_t point = text.find_first_of(".,");
  const std::string_view after = point < text.size() ? text.substr(point + 1) : "";
  const std::string_view digits = after.substr(0, after.find_first_not_of("0123456789"));
  if (digits.size() <= kMilliDigits || span.first != span.last) {
    return {.first = scaled(span.first), .last = scaled(span.last) + kNanosPerMilli - 1};
  }
  std::string finer(digits.substr(kMilliDigits));
  finer.resize(kFinerDigits, '0');
  const std::int64_t exact = scaled(span.first) + parse_integer(finer).value_or(0);
  return {.first = exact, .last = exact};
}

Result<std::int64_t> stored_date(const Field& field, const json::value& value) {
  constexpr double kLatest = 253'402'300'800'000;  // The year 10000.
  const std::string text = scalar_text(value);
  const std::string_view format = string_at(field.options, "format").value_or("");
  if (const auto span = format.starts_with("epoch") ? std::nullopt : parse_iso_date(text)) {
    return span->first;
  }
  const bool seconds = format.find("epoch_second") < format.find("epoch_millis");
  const double milliseconds = parse_finite(text).value_or(kLatest) * (seconds ? 1000 : 1);
  if (std::abs(milliseconds) < kLatest) return static_cast<std::int64_t>(milliseconds);
  if (const auto span = parse_iso_date(text)) return span->first;
  return wrong_type(field, value, "a date such as 2020-06-15 or 2020-06-15T08:30:00Z");
}

}  // namespace

Result<Operand> read_operand(const Field& field, const json::value& given) {
  Operand operand{.given = given, .text = scalar_text(given)};
  if (field.kind == FieldKind::boolean) {
    operand.low = operand.high = TRY(read_boolean(field, given));
  } else if (field.kind == FieldKind::integer) {
    const IntegerBounds whole = TRY(read_integer_bounds(field, given));
    operand.low = whole.ceiling;
    operand.high = whole.floor;
  } else if (field.kind == FieldKind::real) {
    const double number = TRY(read_real(field, given));
    // An index keeps -0.0 apart from 0.0, which nobody means.
    operand.low = rank_of_real(number == 0 ? -0.0 : number);
    operand.high = rank_of_real(number == 0 ? 0.0 : number);
  } else if (field.kind == FieldKind::date) {
    const auto span = parse_date_expression(operand.text);
    if (!span) return wrong_type(field, given, "a date such as 2020-06-15 or 2020-06-15T08:30:00Z");
    const DateSpan ranks = field.has_nanoseconds() ? in_nanoseconds(*span, operand.text) : *span;
    operand.low = ranks.first;
    operand.high = ranks.last;
  }
  return operand;
}

Result<std::optional<std::int64_t>> stored_rank(const Field& field, const json::value& value) {
  const bool blank = value.is_string() && value.get_string().empty();
  if (field.kind == FieldKind::boolean) return blank ? 0 : TRY(read_boolean(field, value));
  if (blank) return std::nullopt;
  if (field.kind == FieldKind::date) {
    const std::int64_t time = TRY(stored_date(field, value));
    if (!field.has_nanoseconds()) return time;
    if (time < 0 || time >= kLargest / kNanosPerMilli)
      return wrong_type(field, value, "between 1970 and 2262");
    return in_nanoseconds({.first = time, .last = time}, scalar_text(value)).first;
  }
  if (field.kind == FieldKind::integer) {
    const IntegerBounds whole = TRY(read_integer_bounds(field, value));
    return whole.floor < 0 ? whole.ceiling : whole.floor;
  }
  const double number = TRY(read_real(field, value));
  const json::value* scale = field.options.if_contains("scaling_factor");
  const double factor = scale != nullptr ? number_in(*scale).value_or(0) : 0;
  return rank_of_real(factor > 0 ? std::floor((number * factor) + 0.5) / factor : number);
}

bool has_fraction(const json::value& value) {
  const std::optional<double> number = number_in(value);
  return number && *number != std::floor(*number);
}

double real_of_rank(std::int64_t rank) { return std::bit_cast<double>(flip_if_negative(rank)); }

double number_of_rank(const Field& field, std::int64_t rank) {
  if (field.has_nanoseconds()) rank /= kNanosPerMilli;
  return field.kind == FieldKind::real ? real_of_rank(rank) : static_cast<double>(rank);
}

std::string date_of_rank(const Field& field, std::int64_t rank) {
  if (!field.has_nanoseconds()) return iso_date(rank);
  if (rank < 0) return iso_date(-1);
  std::string text = iso_date(rank / kNanosPerMilli);
  return text.insert(text.size() - 1, fmt::format("{:06}", rank % kNanosPerMilli));
}

}  // namespace labport::catalogue
