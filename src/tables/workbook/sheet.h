// One sheet's cells, whichever kind of workbook they came from.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tables/grid.h"
#include "tables/workbook/number_format.h"
#include "tables/workbook/text_store.h"

namespace labport::tables {

// Both count from 0.
struct CellPosition {
  std::uint32_t row = 0;
  std::uint32_t column = 0;

  [[nodiscard]] std::string name() const;  // Such as C7.
  auto operator<=>(const CellPosition&) const = default;
};

struct CellRange {
  CellPosition first;
  CellPosition last;
};

struct WorkbookStyles {
  std::vector<NumberFormat> formats;  // By the number of a cell's style.
  bool from_1904 = false;
};

enum class CellKind : std::uint8_t {
  text,
  number,
  padded_number,
  date,
  uncalculated,    // A formula with no saved result. Its text is empty.
  unchecked_zero,  // A formula's 0, in a file whose writer asks for all to be calculated anew.
};

struct SheetCell {
  std::string_view text;
  CellKind kind = CellKind::text;
  const NumberFormat* format = nullptr;  // For a number or a date that has one.
};

// Fails with `table_too_large` if `bytes` are more than a workbook may unpack to.
[[nodiscard]] Result<void> check_workbook_size(std::uint64_t bytes, const Options& options);

// Takes cells in the order of their rows, then seal(), and can then be scanned any number of times.
// Past a few mebibytes, the cells are kept in a file at `spill_path`.
class Sheet {
 public:
  // The cells come with their row's number, counted from 0.
  using Visitor = std::function<Result<void>(std::uint32_t, std::span<const SheetCell>)>;

  Sheet(fs::path spill_path, WorkbookStyles styles, Options options);

  [[nodiscard]] Result<void> add_text(CellPosition at, std::string_view text);
  [[nodiscard]] Result<void> add_number(CellPosition at, double value, std::size_t style);
  [[nodiscard]] Result<void> add_iso_date(CellPosition at, std::string_view text);
  [[nodiscard]] Result<void> add_uncalculated(CellPosition at);
  // The result of a formula that may never have been calculated. Libraries that write formulas
  // store 0 for each, so such results are missing in a column where all of them are 0.
  [[nodiscard]] Result<void> add_unchecked_result(CellPosition at, double value, std::size_t style);
  [[nodiscard]] Result<void> add_merge(CellRange range);
  [[nodiscard]] Result<void> seal();

  // Visits the rows that have a cell of their own. A merged cell's value is in each of its rows,
  // and in its first column only: spread sideways, a title would pass for a header.
  [[nodiscard]] Result<void> scan(const Visitor& visit) const;

  [[nodiscard]] bool empty() const { return !has_value_; }
  [[nodiscard]] std::span<const CellRange> merges() const { return merges_; }

 private:
  // What precedes a cell's text in `cells_`.
  struct Stored {
    CellPosition at;
    std::uint32_t size = 0;
    std::uint32_t style = 0;
    CellKind kind = CellKind::text;
  };
  class RowAssembler;

  struct ColumnState {
    std::uint32_t next_row = 0;
    bool has_results = false;  // Some unchecked result is not 0.
  };

  [[nodiscard]] Result<void> add(Stored cell, std::string_view text);

  WorkbookStyles styles_;
  Options options_;
  SpillBuffer cells_;
  std::vector<ColumnState> columns_;
  std::vector<CellRange> merges_;
  std::uint32_t last_row_ = 0;
  bool has_value_ = false;
};

}  // namespace labport::tables
