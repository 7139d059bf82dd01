// Rows of delimited text that have too few or too many cells. Private to this library.
//
// Such a row is right when filled from the left only if its end is what differs. A cell lost or
// added in the middle would put the later ones in the wrong columns. So the row is tried both ways
// against the kinds of cell in the first whole rows, and kept only if it fits best from the left.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "tables/header_row.h"

namespace labport::tables {

enum class RowFit : std::uint8_t {
  whole,
  padded,      // Short, but its cells are in their columns.
  misaligned,  // Its cells may be in the wrong columns.
};

// Thread-safe.
class RaggedRowCheck {
 public:
  RaggedRowCheck() = default;  // Finds every row whole.
  RaggedRowCheck(const TableHead& head, const Options& options);

  [[nodiscard]] bool is_short(std::size_t cells) const { return cells < fewest_cells_; }

  [[nodiscard]] RowFit fit_of(RawRow row) const {
    return is_short(row.size()) || row.size() > most_cells_ ? fit_of_ragged(row) : RowFit::whole;
  }

 private:
  struct ColumnSample {
    std::bitset<4> kinds;            // By TextKind.
    std::vector<std::string> words;  // Its first few.
  };

  [[nodiscard]] RowFit fit_of_ragged(RawRow row) const;
  [[nodiscard]] std::int64_t score(std::string_view cell, std::size_t column) const;

  std::size_t fewest_cells_ = 0;
  std::size_t most_cells_ = SIZE_MAX;
  // A short row that fits both ways alike is kept if it lacks only columns from this one on.
  std::size_t first_optional_ = 0;
  bool keep_all_ = false;
  bool omits_empty_ends_ = false;  // The writer leaves out the empty cells at a row's end.
  std::vector<ColumnSample> columns_;
};

}  // namespace labport::tables
