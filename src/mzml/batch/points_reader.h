#pragma once

#include <cstdint>
#include <memory>

#include "mzml/arrays/points.h"
#include "mzml/cached/peak_lookup.h"
#include "mzml/index/run_index.h"
#include "mzml/record_reader.h"

namespace labport::mzml {

// Gives the points of a run's records, from its peak index where that has them, and otherwise by
// decoding. Ask in file order. Use from one thread at a time; the file and the index must outlive
// the reader.
class PointsReader {
 public:
  // `lookup` may be null.
  PointsReader(const SourceFile& file, const RunIndex& index, const ReadOptions& options,
               RecordKind kind, ExtraArrays extra, std::unique_ptr<PeakLookup> lookup)
      : file_(file),
        index_(index),
        options_(options),
        kind_(kind),
        decoder_(options.max_array_bytes, extra),
        lookup_(std::move(lookup)) {}

  // The outer error is the file's, and the inner one that of this record's arrays alone. The points
  // last until the next call.
  [[nodiscard]] Result<Result<Points>> read(std::size_t position);

  // The XML that was decoded for want of a sound peak index.
  [[nodiscard]] std::uint64_t unindexed_bytes() const {
    return lookup_ && !lookup_->is_damaged() ? 0 : decoded_bytes_;
  }

 private:
  const SourceFile& file_;
  const RunIndex& index_;
  const ReadOptions& options_;
  RecordKind kind_;
  PointsDecoder decoder_;
  std::unique_ptr<PeakLookup> lookup_;
  std::unique_ptr<RecordReader> records_;  // Opened when first needed.
  std::uint64_t decoded_bytes_ = 0;
};

}  // namespace labport::mzml
