#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.h"
#include "base/work.h"
#include "cache/entry_writer.h"
#include "mzml/arrays/points.h"
#include "mzml/cached/peak_index_format.h"
#include "mzml/index/run_index.h"

namespace labport::mzml {

// Writes peak indexes: see peak_index_format.h. Its buffers, of some 30 MiB, serve run after run.
// Use from one thread at a time.
class PeakIndexBuilder {
 public:
  static constexpr std::size_t kSegmentPeaks = std::size_t{1} << 19U;

  explicit PeakIndexBuilder(const ReadOptions& options, std::size_t segment_peaks = kSegmentPeaks)
      : options_(options),
        segment_peaks_(segment_peaks),
        decoder_(options.max_array_bytes, ExtraArrays::mobility) {}

  // Decodes every mass spectrum. It stops at the writer's first failure. The caller publishes.
  [[nodiscard]] Result<void> write(const SourceFile& file, const RunIndex& index,
                                   cache::EntryWriter& writer, const Work& work);

 private:
  [[nodiscard]] IndexedSpectrum add(const Points& points);
  [[nodiscard]] PeakSegment plan_segment() const;
  void write_segment(cache::EntryWriter& writer);

  ReadOptions options_;
  std::size_t segment_peaks_;
  PointsDecoder decoder_;
  std::vector<PeakSegment> segments_;
  std::uint64_t written_bytes_ = 0;
  // The peaks of the open segment, by number. Mobilities end with the last that has one.
  std::vector<double> mz_;
  std::vector<double> intensities_;
  std::vector<double> mobilities_;
  Scratch rows_;
};

}  // namespace labport::mzml
