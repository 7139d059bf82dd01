// Dates as a search engine reads them: milliseconds since 1970, in UTC.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace labport {

// The first and last millisecond that a spelling covers. A day covers the day, but a year or a
// month covers only its first day.
struct DateSpan {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

inline constexpr std::size_t kDayLength = std::string_view("2020-06-15").size();

// ISO 8601, from a year down to a fraction of a second, with "T" or a space before the time.
[[nodiscard]] std::optional<DateSpan> parse_iso_date(std::string_view text);

// The same, or epoch milliseconds, or date math such as `now-1y/d` and `2020-06-15||+1M`.
[[nodiscard]] std::optional<DateSpan> parse_date_expression(std::string_view text);

// Such as 2020-06-15T00:00:00.000Z.
[[nodiscard]] std::string iso_date(std::int64_t milliseconds);
[[nodiscard]] std::string iso_time(std::chrono::system_clock::time_point time);

}  // namespace labport
