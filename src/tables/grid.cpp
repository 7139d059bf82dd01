#include "tables/grid.h"

#include <algorithm>

#include "base/text.h"
#include "tables/reasons.h"

namespace labport::tables {

void StoredRows::put(std::size_t column, std::string_view text, CellType type) {
  text = trim_cell(text);
  if (!text.empty()) rows_.back().emplace_back(column, std::string(text), type);
}

Result<void> StoredRows::scan(const RowVisitor& visit) const {
  std::vector<RawCell> cells;
  for (const auto& row : rows_) {
    cells.clear();
    for (const Stored& cell : row) {
      cells.resize(std::max(cells.size(), cell.column + 1));
      cells[cell.column] = {.text = cell.text, .type = cell.type};
    }
    TRY(visit(cells));
  }
  return {};
}

std::vector<GridPart> parts_of(const Grid& grid) {
  if (!grid.scan) return grid.parts;
  return {[scan = grid.scan](const NumberedRowVisitor& visit) {
    std::int64_t line = 0;
    return scan([&](RawRow row) { return visit(row, ++line); });
  }};
}

bool is_empty(RawRow row) {
  return std::ranges::all_of(row, &std::string_view::empty, &RawCell::text);
}

std::string_view trim_cell(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  for (;;) {
    text = trim(text);
    if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      return text;
    }
  }
}

Result<void> check_width(std::size_t columns, const Options& options) {
  if (columns <= options.max_columns) return {};
  return fail(kTooManyColumns, "The table has more than {} columns.", options.max_columns);
}

}  // namespace labport::tables
