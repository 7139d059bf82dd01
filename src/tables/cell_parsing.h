// Parses one cell's text as a boolean, a number or a date.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tables/read_table.h"

namespace labport::tables {

[[nodiscard]] std::optional<bool> parse_boolean(std::string_view text);

struct ParsedNumber {
  double real = 0;
  std::optional<std::int64_t> integer;  // If it has neither a fraction nor an exponent.
  bool could_be_id = false;             // It could be an id, such as 1E3.
};

// Thousands may be grouped by the other mark, by spaces or by apostrophes. Gives nothing for text
// that would lose something as a number: 007, or more digits than a BIGINT holds.
[[nodiscard]] std::optional<ParsedNumber> parse_number(std::string_view text, DecimalMark mark);

// A number that parse_number() accepts, with no grouping and a decimal point. The result is a view
// of `text` or of `buffer`.
[[nodiscard]] std::string_view plain_number(std::string_view text, DecimalMark mark,
                                            std::string& buffer);

// The digits after the mark, if the cell could be an id of two counters: block 1, plot 10 as 1.10.
[[nodiscard]] std::optional<std::string_view> dotted_id_suffix(std::string_view text);

// Whether a person would take it for an amount, as 5 mg, 12%, $3 and <0.1 are.
[[nodiscard]] bool resembles_amount(std::string_view text);

enum class DateOrder : std::uint8_t { day_first, month_first };

struct ParsedDateTime {
  std::string iso;
  ColumnType type = ColumnType::date;  // Or timestamp, or with a UTC offset instant.

  bool operator==(const ParsedDateTime&) const = default;
};

// Whether it is digits and dashes as in 2024-03-25, even if there is no such day.
[[nodiscard]] bool has_iso_date_shape(std::string_view text);

// A date with a four-digit year, and perhaps a time. `order` matters only for 01/02/2024.
[[nodiscard]] std::optional<ParsedDateTime> parse_date_time(std::string_view text, DateOrder order);
// A year of two digits falls in the hundred from `century`, or else as strptime places it.
[[nodiscard]] std::optional<ParsedDateTime> parse_date_time(
    std::string_view text, const std::string& format, std::optional<std::int64_t> century = {});

[[nodiscard]] bool has_two_digit_year(std::string_view format);

// Whether a person would take it for a date, even if parse_date_time cannot read it.
[[nodiscard]] bool resembles_date(std::string_view text);

}  // namespace labport::tables
