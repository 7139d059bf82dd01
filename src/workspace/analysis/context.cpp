#include "workspace/analysis/context.h"

#include <algorithm>

#include "base/text.h"
#include "db/names.h"
#include "stats/reasons.h"
#include "workspace/analysis/request.h"
#include "workspace/limits.h"
#include "workspace/worker/engine.h"

namespace labport::workspace {

AnalysisContext::AnalysisContext(Engine& engine, const Analyze& request, AnalysisReply& reply,
                                 Work work)
    : engine_(engine), request_(request), reply_(reply), work_(std::move(work)) {
  reply_.columns_read.resize(request.queries.size());
}

double AnalysisContext::free_bytes() const {
  return static_cast<double>(request_.memory_bytes) - bytes_read_;
}

Result<void> AnalysisContext::require_memory(double bytes, std::string_view what) const {
  if (bytes <= free_bytes()) return {};
  return fail(stats::kAnalysisTooLarge,
              "{} would need at least {:.0f} MiB of memory, and the limit is {} MiB.", what,
              std::ceil((bytes + bytes_read_) / static_cast<double>(kMebibyte)),
              request_.memory_bytes / kMebibyte);
}

Result<void> AnalysisContext::report_dropped(std::size_t rows, std::size_t used,
                                             std::string_view lacking) {
  if (rows == 0) return fail(stats::kCannotAnalyze, "The query gives no rows.");
  if (used == 0) {
    return fail(stats::kCannotAnalyze, "Each of the query's {} rows lacks {}.", rows, lacking);
  }
  if (used < rows) {
    caveats_.warn(
        fmt::format("{} of {} rows were dropped for lack of {}.", rows - used, rows, lacking));
  }
  return {};
}

Result<void> AnalysisContext::write_table(const std::string& key,
                                          const std::vector<Column>& columns, std::size_t rows,
                                          const RowFiller& fill) {
  constexpr std::size_t kRowsPerReport = 1 << 16;
  const std::string stage = "storing " + key;
  std::vector<Cell> cells(columns.size());
  std::size_t row = 0;
  db::RowSource source{.next = [&]() -> Result<std::optional<std::span<const Cell>>> {
    if (row == rows) return std::nullopt;
    if (row % kRowsPerReport == 0) work_.report({.stage = stage, .done = row, .total = rows});
    std::ranges::fill(cells, Cell());
    fill(row++, cells);
    return cells;
  }};
  WrittenTable written;
  for (const Column& column : columns) {
    source.types.push_back(column.type);
    written.columns.emplace_back(column.name, std::string(db::sql_type(column.type)));
  }
  written.row_count =
      TRY(engine_.store("labport_rows()", written.columns, request_.output.paths.at(key), &source));
  reply_.tables[key] = std::move(written);
  return {};
}

}  // namespace labport::workspace
