// Searching a run's peak index.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/bytes.h"
#include "cache/cache.h"
#include "mzml/arrays/points.h"
#include "mzml/cached/peak_index_format.h"
#include "mzml/index/spectrum_facts.h"

namespace labport::mzml {

// The peaks that a load needs of each spectrum. Immutable, so any thread may use it.
class PeakQuery {
 public:
  // Those in any of the inclusive windows.
  explicit PeakQuery(std::span<const MzRange> windows);

  // Only the sum of all intensities. A spectrum that has peaks then gives it as one peak.
  [[nodiscard]] static PeakQuery totals();

  [[nodiscard]] bool wants_totals() const { return wants_totals_; }
  [[nodiscard]] std::span<const MzRange> ranges() const { return ranges_; }
  [[nodiscard]] bool contains(double mz) const;

 private:
  std::vector<MzRange> ranges_;  // Ascending and apart.
  bool wants_totals_ = false;
};

// One query of one run's index. Use from one thread at a time.
class PeakLookup {
 public:
  // Null unless the run has a peak index. `positions` are all that find() will be asked for. The
  // query must outlive the lookup.
  [[nodiscard]] static std::unique_ptr<PeakLookup> open(const cache::Cache& disk,
                                                        const SourceFile& file,
                                                        const ReadOptions& options,
                                                        const PeakQuery& query,
                                                        std::span<const std::size_t> positions);

  // For open().
  PeakLookup(std::shared_ptr<const cache::Entry> entry, const PeakQuery& query)
      : entry_(std::move(entry)), query_(query) {}

  // The spectrum's peaks that meet the query, in recorded order, until the next call. Ask in file
  // order. Nothing if the spectrum must be decoded instead: the index leaves it out or is damaged,
  // or the query covers so much that decoding is quicker.
  [[nodiscard]] std::optional<Points> find(std::size_t position);

  [[nodiscard]] bool is_damaged() const { return entry_->is_damaged(); }

 private:
  struct Peak {
    PeakNumber number = 0;
    double mz = 0;
    double intensity = 0;
    double mobility = 0;
  };
  struct Rows {
    std::size_t first = 0;
    std::size_t end = 0;
  };

  [[nodiscard]] Result<void> read_tables(std::span<const std::size_t> positions);
  [[nodiscard]] Result<std::vector<Rows>> rows_to_read(const PeakSegment& segment);
  [[nodiscard]] Result<bool> search_segment(std::size_t number);  // False if decoding is quicker.
  [[nodiscard]] Points points_of(std::span<const Peak> peaks);

  std::shared_ptr<const cache::Entry> entry_;
  const PeakQuery& query_;
  std::span<const IndexedSpectrum> spectra_;
  std::span<const PeakSegment> segments_;
  std::vector<std::size_t> peaks_to_decode_;  // In each segment's spectra that will be asked for.

  std::optional<std::size_t> segment_;  // The one that was tried last.
  bool is_searched_ = false;
  std::vector<Peak> found_;  // In it, by number.
  Scratch bytes_;
  Scratch columns_;
};

}  // namespace labport::mzml
