// What the writer and the reader of an exported workbook agree on. Private to this library.
#pragma once

#include <array>
#include <chrono>
#include <cmath>
#include <string_view>

namespace labport::tables::exported {

// A change to the layout needs another name, or an older labport would misread it.
inline constexpr std::string_view kApplication = "labport";

// The second sheet's columns. The last two are only for caveats.
inline constexpr std::array<std::string_view, 5> kAboutHeadings{"What", "Subject", "Text",
                                                                "Columns", "Kind"};

// What the first of those says of a caveat, by Severity, and of a column.
inline constexpr std::array<std::string_view, 3> kSeverityLabels{"Note", "Warning", "Missing rows"};
inline constexpr std::string_view kColumnLabel = "Column";

// A spreadsheet counts days from here, rightly from March 1900 on.
inline constexpr std::chrono::sys_days kDayZero = std::chrono::year(1899) / 12 / 30;

using Microseconds = std::chrono::sys_time<std::chrono::microseconds>;

[[nodiscard]] inline Microseconds time_of_day_number(double days) {
  const double whole = std::floor(days);
  return kDayZero + std::chrono::days(std::llround(whole)) +
         std::chrono::microseconds(std::llround((days - whole) * 86'400e6));
}

}  // namespace labport::tables::exported
