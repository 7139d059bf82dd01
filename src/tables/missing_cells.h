// Which cells stand for "no value". Private to this library.
#pragma once

#include <string>
#include <vector>

#include "tables/grid.h"

namespace labport::tables {

// From the least sure to the surest, so that a column can take all from one on as NULL.
enum class MissingMark : std::uint8_t {
  none,
  placeholder,  // A dash, NaN or Inf, which among words may be meant as written.
  na,           // R's NA, which is also a country's code.
  portal,       // [Not Available].
  listed,       // In the option `missing`.
};

// Thread-safe.
class MissingCells {
 public:
  explicit MissingCells(const Options& options);

  // For a cell that is not empty.
  [[nodiscard]] MissingMark mark_of(const RawCell& cell) const {
    // No usual mark ends in a digit, and most cells do.
    const bool ends_in_digit = cell.text.back() >= '0' && cell.text.back() <= '9';
    return ends_in_digit && listed_.empty() ? MissingMark::none : look_up(cell);
  }

 private:
  [[nodiscard]] MissingMark look_up(const RawCell& cell) const;

  bool usual_marks_;
  std::vector<std::string> listed_;
  std::vector<double> listed_numbers_;  // So that -999 also stands for -999.0.
};

}  // namespace labport::tables
