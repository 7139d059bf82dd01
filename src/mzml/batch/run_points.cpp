#include "mzml/batch/run_points.h"

#include <utility>

#include "base/text.h"

namespace labport::mzml {

Result<void> check_row_count(const RunBatch& batch, std::string_view run, std::size_t rows) {
  if (rows <= batch.max_run_rows) return {};
  return fail(kTooManyRows, "{} alone gives more than {} rows.", quote(run), batch.max_run_rows);
}

RunPoints::RunPoints(const RunBatch& batch, const OpenRun& run, RecordKind kind,
                     SelectPoints select, ExtraArrays extra, const PeakQuery* query)
    : batch_(&batch),
      name_(run.name),
      revision_(run.file.stamp().revision()),
      index_(run.index),
      kind_(kind),
      select_(std::move(select)),
      extra_(extra),
      query_(query) {}

PointsReader RunPoints::reader(const SourceFile& file,
                               std::span<const std::size_t> positions) const {
  const RunRepository& repository = batch_->repository;
  const ReadOptions& options = repository.options();
  auto lookup = query_ != nullptr
                    ? PeakLookup::open(repository.disk_cache(), file, options, *query_, positions)
                    : nullptr;
  return {file, *index_, options, kind_, extra_, std::move(lookup)};
}

Result<void> RunPoints::add(std::size_t position, const Points& points) {
  const std::size_t rows_before = row_count_;
  const std::size_t held_before = held_.size();
  TRY(select_(position, points, [this](const PointRow& row) -> Result<void> {
    TRY(check_row_count(*batch_, name_, ++row_count_));
    if (row_count_ <= kMostRowsHeld) held_.push_back(row);
    return batch_->work.check();
  }));
  if (row_count_ > rows_before && row_count_ > kMostRowsHeld) {
    held_.resize(held_before);
    deferred_.push_back(position);
  }
  return {};
}

Result<void> RunPoints::write(const UsePoint& use) const {
  const UsePoint use_if_wanted = [&](const PointRow& row) -> Result<void> {
    TRY(batch_->work.check());
    return use(row);
  };
  for (const PointRow& row : held_) TRY(use_if_wanted(row));
  if (deferred_.empty()) return {};
  const SourceFile file = TRY(batch_->repository.open(name_, revision_));
  return file.if_unchanged(write_deferred(file, use_if_wanted));
}

Result<void> RunPoints::write_deferred(const SourceFile& file, const UsePoint& use) const {
  PointsReader points = reader(file, deferred_);
  for (const std::size_t position : deferred_) {
    const Result<Points> read = TRY(points.read(position));
    TRY(select_(position, TRY(read), use));
  }
  return {};
}

}  // namespace labport::mzml
