#include "mzml/batch/run_points.h"

#include <utility>

#include "base/text.h"

namespace labport::mzml {

Result<void> check_row_count(const RunBatch& batch, std::string_view run, std::size_t rows) {
  if (rows <= batch.max_run_rows) return {};
  return fail(kTooManyRows, "{} alone gives more than {} rows.", quote(run), batch.max_run_rows);
}

RunPoints::RunPoints(const RunBatch& batch, const OpenRun& run, RecordKind kind,
                     SelectPoints select, ExtraArrays extra)
    : batch_(&batch),
      name_(run.name),
      revision_(run.file.stamp().revision()),
      index_(run.index),
      kind_(kind),
      select_(std::move(select)),
      extra_(extra) {}

PointsDecoder RunPoints::decoder() const {
  return PointsDecoder(batch_->repository.options().max_array_bytes, extra_);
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
  const ReadOptions& options = batch_->repository.options();
  const auto reader = TRY(RecordReader::open(file, index_->shared_header(), options));
  PointsDecoder points = decoder();
  for (const std::size_t position : deferred_) {
    const Record record = TRY(reader->read(kind_, index_->location(kind_, position)));
    TRY(select_(position, TRY(points.decode(record)), use));
  }
  return {};
}

}  // namespace labport::mzml
