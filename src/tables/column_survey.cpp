// What a ColumnSurvey counts. What it concludes is in column_types.cpp.
#include "tables/column_survey.h"

#include <algorithm>
#include <chrono>

#include "base/json.h"
#include "base/text.h"
#include "tables/cell_shape.h"

namespace labport::tables {
namespace {

bool is_in_a_future_year(std::string_view iso_date) {
  static const std::chrono::year_month_day today(
      std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  return parse_integer(iso_date.substr(0, 4)) > int{today.year()};
}

}  // namespace

std::optional<ParsedNumber> number_in(const RawCell& cell, DecimalMark mark) {
  if (cell.type == CellType::untyped) return parse_number(cell.text, mark);
  if (cell.type == CellType::number) return parse_number(cell.text, DecimalMark::point);
  return std::nullopt;
}

std::string_view CellFormat::plain(const RawCell& cell, const Options& options,
                                   std::string& buffer) const {
  if (type == ColumnType::text || type == ColumnType::json || already_plain) return cell.text;
  if (type == ColumnType::boolean) return parse_boolean(cell.text).value() ? "true" : "false";
  if (type == ColumnType::integer || type == ColumnType::real) {
    return plain_number(cell.text, cell.type == CellType::number ? DecimalMark::point : mark,
                        buffer);
  }
  if (!by_format && has_iso_date_shape(cell.text)) return cell.text;
  buffer = (by_format ? parse_date_time(cell.text, options.date_format.value(), options.century)
                      : parse_date_time(cell.text, order))
               .value()
               .iso;
  return buffer;
}

void NumberSums::append(const NumberSums& later) {
  count += later.count;
  sum += later.sum;
  least = std::min(least, later.least);
  most = std::max(most, later.most);
}

void ColumnSurvey::CountedCells::keep_first(std::string_view text, std::int64_t row) {
  first = quote(text);
  first_row = row;
}

void ColumnSurvey::CountedCells::append(const CountedCells& later, std::int64_t rows_before) {
  if (none()) {
    first = later.first;
    first_row = rows_before + later.first_row;
  }
  count += later.count;
}

void ColumnSurvey::DottedIds::add(std::string_view text) {
  const std::optional<std::string_view> counter = dotted_id_suffix(text);
  possible = counter.has_value();
  if (!counter) return;
  fewest_digits = std::min(fewest_digits, counter->size());
  if (counter->ends_with('0') && counter->size() > padded_digits) {
    padded = text;
    padded_digits = counter->size();
  }
}

void ColumnSurvey::DottedIds::append(const DottedIds& later) {
  possible = possible && later.possible;
  fewest_digits = std::min(fewest_digits, later.fewest_digits);
  if (later.padded_digits > padded_digits) {
    padded = later.padded;
    padded_digits = later.padded_digits;
  }
}

bool ColumnSurvey::may_hold_dotted_ids() const {
  return dotted_ids_.possible && dotted_ids_.padded_digits > dotted_ids_.fewest_digits;
}

void ColumnSurvey::compare_spelling(std::string_view text) {
  const auto number =
      parse_number(text, text.contains(',') ? DecimalMark::comma : DecimalMark::point);
  if (!number || !dotted_ids_.clash.empty() || !dotted_id_suffix(text)) return;
  const std::string& first = dotted_ids_.spellings.try_emplace(number->real, text).first->second;
  if (first != text) dotted_ids_.clash = fmt::format("{} and {}", quote(text), quote(first));
}

bool ColumnSurvey::empty() const {
  return filled_ == 0 && std::ranges::all_of(marks_, &CountedCells::none);
}

void ColumnSurvey::add(const RawCell& cell, MissingMark mark, std::int64_t row,
                       const Options& options) {
  if (mark != MissingMark::none) {
    marks_.at(std::to_underlying(mark)).add(cell.text, row);
    has_dash_ |= mark == MissingMark::placeholder && is_empty_or_dash(cell.text);
    return;
  }
  ++filled_;
  if (dotted_ids_.possible) dotted_ids_.add(cell.text);
  const bool is_number = add_as_number(cell, row);
  if (!add_as_date_time(cell.text, is_number, row, options) && !is_number) add_as_word(cell, row);
}

void ColumnSurvey::add_as_word(const RawCell& cell, std::int64_t row) {
  const std::string_view text = cell.text;
  if (cell.type == CellType::json) ++nested_;
  if (cell.type == CellType::untyped && parse_boolean(text)) ++booleans_;
  if (resembles_amount(text)) {
    amounts_.add(text, row);
  } else if (cell.type == CellType::string && parse_number(text, DecimalMark::point)) {
    ++quoted_numbers_;
  }
  if (text.size() == 2 && std::ranges::all_of(text, [](char c) { return c >= 'A' && c <= 'Z'; })) {
    ++two_capitals_;
    // Calls are two bases, A and B, or one letter twice, as II, DD and NN are.
    const bool is_call = text.find_first_not_of("ACGT") == std::string_view::npos ||
                         text.find_first_not_of("AB") == std::string_view::npos ||
                         text[0] == text[1];
    if (!is_call) letter_codes_.add(text, row);
  }
}

bool ColumnSurvey::add_as_number(const RawCell& cell, std::int64_t row) {
  const std::optional<ParsedNumber> point = number_in(cell, DecimalMark::point);
  bool has_mark = false;
  for (const char c : cell.text) {
    has_mark |= c == '.' || c == ',';
    beyond_plain_number_ |= c < '-' || c > '9';
  }
  const std::optional<ParsedNumber> comma = has_mark ? number_in(cell, DecimalMark::comma) : point;
  for (const DecimalMark mark : {DecimalMark::point, DecimalMark::comma}) {
    const std::optional<ParsedNumber>& number = mark == DecimalMark::point ? point : comma;
    const std::size_t index = std::to_underlying(mark);
    if (!number) {
      not_number_.at(index).add(cell.text, row);
      continue;
    }
    const double value = number->real;
    sums_.at(index).append({.count = 1, .sum = value, .least = value, .most = value});
    if (number->integer) {
      beyond_double_ |= *number->integer > kMaxSafeInteger || *number->integer < -kMaxSafeInteger;
      has_small_integer_ |= value != 0 && std::abs(value) < 1000;
    } else {
      fractional_.at(index) = true;
      certainly_real_ |= !number->could_be_id;
      if (number->could_be_id) id_like_.add(cell.text, row);
    }
  }
  if (!point) return comma.has_value();
  constexpr double kYear2000 = 36'526;
  constexpr double kYear2050 = 54'789;
  if (point->real >= kYear2000 && point->real < kYear2050) ++day_counts_;
  if (cell.text.starts_with('+')) plus_signed_.add(cell.text, row);
  if (comma && point->real != comma->real) {
    ambiguous_numbers_.add(cell.text, row);
    ambiguous_ends_in_zero_ |= cell.text.ends_with('0');
  }
  return true;
}

bool ColumnSurvey::add_as_date_time(std::string_view text, bool is_number, std::int64_t row,
                                    const Options& options) {
  const auto count_times = [&](const ParsedDateTime& parsed) {
    if (parsed.type == ColumnType::timestamp) ++timestamps_;
    if (parsed.type == ColumnType::instant) ++instants_;
  };
  const std::optional<ParsedDateTime> formatted =
      options.date_format ? parse_date_time(text, *options.date_format, options.century)
                          : std::nullopt;
  if (formatted) {
    ++formatted_;
    count_times(*formatted);
    if (!options.century && has_two_digit_year(*options.date_format) &&
        is_in_a_future_year(formatted->iso)) {
      future_years_.add(text, row);
    }
  }
  if (is_number || !resembles_date(text)) {
    for (CountedCells& cells : not_date_time_) cells.add(text, row);
    return false;
  }
  ++resembling_dates_;
  const std::optional day_first = parse_date_time(text, DateOrder::day_first);
  // The order does not matter to a date that begins with its year.
  const bool year_first =
      day_first && text.starts_with(std::string_view(day_first->iso).substr(0, 4));
  const std::optional month_first =
      year_first ? std::nullopt : parse_date_time(text, DateOrder::month_first);
  if (!day_first) not_date_time_[0].add(text, row);
  if (!month_first && !year_first) not_date_time_[1].add(text, row);
  if (day_first && month_first && day_first != month_first) ambiguous_dates_.add(text, row);
  if (const auto& any = day_first ? day_first : month_first; any && !formatted) count_times(*any);
  return true;
}

void ColumnSurvey::append(const ColumnSurvey& later, std::int64_t rows_before) {
  using Self = ColumnSurvey;
  for (const auto count : {&Self::filled_, &Self::nested_, &Self::booleans_, &Self::two_capitals_,
                           &Self::quoted_numbers_, &Self::day_counts_, &Self::formatted_,
                           &Self::resembling_dates_, &Self::timestamps_, &Self::instants_}) {
    this->*count += later.*count;
  }
  for (const auto seen :
       {&Self::has_dash_, &Self::ambiguous_ends_in_zero_, &Self::has_small_integer_,
        &Self::certainly_real_, &Self::beyond_plain_number_, &Self::beyond_double_}) {
    this->*seen |= later.*seen;
  }
  for (const auto cells :
       {&Self::letter_codes_, &Self::ambiguous_numbers_, &Self::id_like_, &Self::plus_signed_,
        &Self::amounts_, &Self::ambiguous_dates_, &Self::future_years_}) {
    (this->*cells).append(later.*cells, rows_before);
  }
  for (std::size_t i = 0; i < marks_.size(); ++i)
    marks_.at(i).append(later.marks_.at(i), rows_before);
  for (std::size_t i = 0; i < 2; ++i) {
    not_number_.at(i).append(later.not_number_.at(i), rows_before);
    not_date_time_.at(i).append(later.not_date_time_.at(i), rows_before);
    fractional_.at(i) |= later.fractional_.at(i);
    sums_.at(i).append(later.sums_.at(i));
  }
  dotted_ids_.append(later.dotted_ids_);
}

}  // namespace labport::tables
