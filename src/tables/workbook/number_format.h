// What a cell's number format says about its number: that it is a date, an id or has a unit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace labport::tables {

struct NumberFormat {
  bool date = false;
  bool time = false;
  bool partial_date = false;     // It shows 2-Sep or Sep-02, as for text that Excel made a date.
  std::size_t zero_padding = 0;  // The format 000 shows 7 as the id 007.
  std::string unit;              // Text beside the digits, such as mg or %.

  [[nodiscard]] static NumberFormat of_code(std::string_view code);
  // For an id that the workbook gives no code.
  [[nodiscard]] static NumberFormat built_in(std::int64_t id);

  // A count of days as ISO 8601, or as a length of time if the format shows no date. Nothing if the
  // format is for neither, or no calendar holds the day.
  [[nodiscard]] std::optional<std::string> date_time(double days, bool from_1904) const;
};

}  // namespace labport::tables
