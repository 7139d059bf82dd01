#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mzml/arrays/points.h"
#include "mzml/batch/for_each_run.h"
#include "mzml/batch/points_reader.h"

namespace labport::mzml {

// A peak, or a point of a chromatogram.
struct PointRow {
  std::size_t position = 0;  // Of its record.
  double coordinate = 0;
  double intensity = 0;
  std::size_t window = 0;  // Only for a peak: its place in MzWindows.
  OptionalDouble mobility;
};

using UsePoint = std::function<Result<void>(const PointRow&)>;

// Calls `use` for each row that one record gives. It must give the same rows each time.
using SelectPoints =
    std::function<Result<void>(std::size_t position, const Points&, const UsePoint& use)>;

// The rows of one run, between reading the run and writing them.
//
// Runs are read side by side but written in turn, and one that fails must give no rows. The first
// kMostRowsHeld wait here. Of the rest only the records' positions are kept, and write() reads
// those records again. Use from one thread at a time.
class RunPoints {
 public:
  static constexpr std::size_t kMostRowsHeld = 100'000;  // Under 4 MiB.

  // With a `query`, which must outlive this, `select` must give the same rows from the peaks that
  // meet it as from all. A peak index is then used, if the run has one.
  RunPoints(const RunBatch& batch, const OpenRun& run, RecordKind kind, SelectPoints select,
            ExtraArrays extra = ExtraArrays::none, const PeakQuery* query = nullptr);

  // A reader of the points that add() takes, for the records at `positions`.
  [[nodiscard]] PointsReader reader(const SourceFile& file,
                                    std::span<const std::size_t> positions) const;

  // Add records in file order. Fails with `too_many_rows` past RunBatch::max_run_rows.
  [[nodiscard]] Result<void> add(std::size_t position, const Points& points);

  // Calls `use` for every row, in order. Fails with `file_changed` if it needs the file again and
  // that has changed.
  [[nodiscard]] Result<void> write(const UsePoint& use) const;

 private:
  [[nodiscard]] Result<void> write_deferred(const SourceFile& file, const UsePoint& use) const;

  const RunBatch* batch_;
  std::string name_;
  std::string revision_;
  std::shared_ptr<const RunIndex> index_;
  RecordKind kind_;
  SelectPoints select_;
  ExtraArrays extra_;
  const PeakQuery* query_;
  std::size_t row_count_ = 0;
  std::vector<PointRow> held_;
  std::vector<std::size_t> deferred_;  // Positions of the records whose rows follow held_.
};

// Fails with `too_many_rows` if one run may not give so many.
[[nodiscard]] Result<void> check_row_count(const RunBatch& batch, std::string_view run,
                                           std::size_t rows);

}  // namespace labport::mzml
