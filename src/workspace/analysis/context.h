// What an analysis has in the worker: its queries, its limits, and the places for what it gives.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "base/json.h"
#include "base/json_reflection.h"
#include "base/row_sink.h"
#include "base/work.h"

namespace labport::workspace {

class Engine;
struct AnalysisReply;
struct Analyze;

// Use from one thread, but for work(). A stop kills the worker, so an analysis need not look for
// one.
class AnalysisContext {
 public:
  // All three must outlive it.
  AnalysisContext(Engine& engine, const Analyze& request, AnalysisReply& reply, Work work);

  // Its progress reaches the caller.
  [[nodiscard]] const Work& work() const { return work_; }

  // They go to the result, and to every table.
  [[nodiscard]] Caveats& caveats() { return caveats_; }

  // What the memory limit leaves beside the columns that have been read.
  [[nodiscard]] double free_bytes() const;

  // Call it before allocating. Fails with `analysis_too_large` if `bytes` is more than
  // free_bytes(). `what` begins the message: "The equations of 90000 lines".
  [[nodiscard]] Result<void> require_memory(double bytes, std::string_view what) const;

  // Warns of the rows that were dropped, or fails with `cannot_analyze` if none is left.
  // `lacking` says what such a row lacks: "a time, an event or a group".
  [[nodiscard]] Result<void> report_dropped(std::size_t rows, std::size_t used,
                                            std::string_view lacking);

  // Writes the table that has `key` among the Spec's kTables. `fill` is called for each row in
  // turn, perhaps on another thread, with cells that are all missing. Text need only last until the
  // next call. The rows are streamed, so a table takes no memory.
  using RowFiller = std::function<void(std::size_t row, std::span<Cell> cells)>;
  [[nodiscard]] Result<void> write_table(const std::string& key, const std::vector<Column>& columns,
                                         std::size_t rows, const RowFiller& fill);

 private:
  friend class ColumnReader;

  Engine& engine_;
  const Analyze& request_;
  AnalysisReply& reply_;
  Work work_;
  Caveats caveats_;
  double bytes_read_ = 0;
};

// NULL for NaN, or for none.
[[nodiscard]] inline Cell number_cell(std::optional<double> value) {
  return value && !std::isnan(*value) ? Cell(*value) : Cell();
}

[[nodiscard]] inline Cell count_cell(std::size_t count) { return static_cast<std::int64_t>(count); }

// How many of the first `items` fit in `bytes` of JSON.
template <class Item>
[[nodiscard]] std::size_t count_fitting(const std::vector<Item>& items, std::size_t bytes) {
  std::size_t used = 0;
  for (std::size_t count = 0; count < items.size(); ++count) {
    used += to_text(to_json(items[count])).size();
    if (used > bytes) return count;
  }
  return items.size();
}

}  // namespace labport::workspace
