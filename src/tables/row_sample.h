// Copies of a grid's first and last rows. Private to this library.
#pragma once

#include <string>
#include <vector>

#include "tables/grid.h"

namespace labport::tables {

struct SampledRow {
  std::int64_t line = 0;
  std::vector<std::string> texts;
  std::vector<CellType> types;

  void assign(RawRow row, std::int64_t at_line);

  // Valid while this row is unchanged.
  [[nodiscard]] std::vector<RawCell> cells() const;
  // Empty beyond the row's end.
  [[nodiscard]] std::string_view text(std::size_t column) const;
  // The cells up to the last that holds anything.
  [[nodiscard]] std::span<const std::string> trimmed() const;
  [[nodiscard]] std::size_t filled_count() const;
  // For a message.
  [[nodiscard]] std::string shown() const;
};

// Both give up to `count` rows that hold anything, in the file's order.
[[nodiscard]] Result<std::vector<SampledRow>> first_rows(const Grid& grid, std::size_t count);
[[nodiscard]] Result<std::vector<SampledRow>> last_rows(const Grid& grid, std::size_t count);

}  // namespace labport::tables
