#include "tables/workbook/sheet_review.h"

#include <algorithm>

#include "base/text.h"
#include "tables/cell_parsing.h"
#include "tables/missing_cells.h"
#include "tables/summary_words.h"

namespace labport::tables {
namespace {

constexpr std::size_t kMostCellsNamed = 5;

// A count of cells, and the names of the first few.
struct CellList {
  std::size_t count = 0;
  std::vector<std::string> first;

  void add(CellPosition at, std::string_view shown = {}) {
    if (count++ >= kMostCellsNamed) return;
    first.push_back(shown.empty() ? at.name() : fmt::format("{} ({})", at.name(), shown));
  }

  void add(const CellRange& range) {
    if (count++ < kMostCellsNamed) first.push_back(range.first.name() + ":" + range.last.name());
  }

  [[nodiscard]] std::string text() const { return join_first(first, count); }
};

class ColumnReview {
 public:
  void add(CellPosition at, const SheetCell& cell, const MissingCells& missing) {
    if (cell.kind == CellKind::uncalculated) uncalculated_.add(at);
    if (cell.kind == CellKind::unchecked_zero) unchecked_zeros_.add(at);
    if (cell.text.empty()) return;
    if (cell.kind == CellKind::date) {
      dates_.add(at, cell.text);
      has_partial_date_ |= cell.format != nullptr && cell.format->partial_date;
      return;
    }
    if (cell.kind == CellKind::number)
      add_unit(at, cell.format != nullptr ? cell.format->unit : kNoUnit);
    if (cell.kind != CellKind::text ||
        (missing.mark_of({.text = cell.text}) == MissingMark::none && !resembles_date(cell.text) &&
         !is_summary_label(cell.text))) {
      ++not_dates_;
    }
  }

  void add_merge(const CellRange& range) {
    if (range.last.row > range.first.row) merged_down_.add(range);
    if (range.last.column > range.first.column) merged_across_.add(range);
  }

  void report(const std::string& name, Caveats& caveats) const {
    const auto say = [&](std::string kind, std::string_view text, Severity severity) {
      caveats.add({.severity = severity,
                   .kind = std::move(kind),
                   .text = fmt::format("Column {} {}", quote(name), text),
                   .columns = {name}});
    };
    const auto warn = [&](std::string kind, const CellList& cells,
                          fmt::format_string<std::string> text) {
      if (cells.count > 0) say(std::move(kind), fmt::format(text, cells.text()), Severity::warning);
    };
    warn("uncalculated_formulas", uncalculated_,
         "has formulas with no saved result, which are NULL: {}. To calculate them, open the "
         "workbook in a spreadsheet program and save it.");
    warn("unchecked_zeros", unchecked_zeros_,
         "has formulas whose saved 0 may never have been calculated: {}. To be sure, open the "
         "workbook in a spreadsheet program and save it.");
    warn("merged_rows", merged_down_,
         "has merged cells, whose value is in each of their rows: {}.");
    if (not_dates_ > 0 && (has_partial_date_ || not_dates_ >= dates_.count)) {
      warn("dates_among_other_values", dates_,
           "has dates among other values: {}. A spreadsheet makes dates of entries such as SEPT2 "
           "and 3-4, and what was typed is not in the file.");
    }
    if (units_.size() > 1) {
      say("mixed_units",
          fmt::format("has numbers whose formats show different units, and were not converted: {}.",
                      units()),
          Severity::warning);
    } else if (!units_.empty() && !units_.front().first.empty()) {
      const std::string& unit = units_.front().first;
      say("unit_in_format",
          unit == "%" ? "is shown in percent, and holds fractions: 5% is 0.05."
                      : fmt::format("is shown in {}.", quote(unit)),
          Severity::note);
    }
    // This concerns the columns to the right too.
    if (merged_across_.count > 0) {
      caveats.add({.kind = "merged_columns",
                   .text = fmt::format("Cells merged across columns have their value only in the "
                                       "first, {}: {}.",
                                       quote(name), merged_across_.text())});
    }
  }

 private:
  static inline const std::string kNoUnit;

  void add_unit(CellPosition at, const std::string& unit) {
    const auto found = std::ranges::find(units_, unit, &std::pair<std::string, CellList>::first);
    if (found != units_.end()) {
      found->second.add(at);
    } else if (units_.size() < kMostCellsNamed) {
      units_.emplace_back(unit, CellList()).second.add(at);
    }
  }

  [[nodiscard]] std::string units() const {
    std::vector<std::string> parts;
    parts.reserve(units_.size());
    for (const auto& [unit, cells] : units_) {
      parts.push_back(fmt::format("{} in {}", unit.empty() ? "none" : quote(unit), cells.text()));
    }
    return join(parts, "; ");
  }

  CellList uncalculated_;
  CellList unchecked_zeros_;
  CellList merged_down_;
  CellList merged_across_;
  CellList dates_;
  bool has_partial_date_ = false;
  std::size_t not_dates_ = 0;
  std::vector<std::pair<std::string, CellList>> units_;
};

}  // namespace

Result<void> review_sheet(const Sheet& sheet, const TableHead& header, const Options& options,
                          Caveats& caveats) {
  std::vector<ColumnReview> columns;
  const MissingCells missing(options);
  const std::int64_t first_data_row = header.first_data_line - 1;
  TRY(sheet.scan([&](std::uint32_t row, std::span<const SheetCell> cells) -> Result<void> {
    if (row < first_data_row) return {};
    columns.resize(std::max(columns.size(), cells.size()));
    for (std::uint32_t i = 0; i < cells.size(); ++i) columns[i].add({row, i}, cells[i], missing);
    return {};
  }));
  for (const CellRange& merge : sheet.merges()) {
    if (merge.last.row >= first_data_row && merge.first.column < columns.size()) {
      columns[merge.first.column].add_merge(merge);
    }
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool named = i < header.names.size() && !header.names[i].empty();
    columns[i].report(named ? header.names[i] : fmt::format("column_{}", i + 1), caveats);
  }
  return {};
}

}  // namespace labport::tables
