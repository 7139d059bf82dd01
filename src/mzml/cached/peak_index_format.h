// A peak index: a run's peaks, exactly as decoded, in buckets by m/z.
//
// Neighbouring spectra make a *segment* of about half a million peaks, which bounds the memory of
// building and of searching. Each peak has its *number*, in the order in which the segment's
// spectra record them. That gives its spectrum, and puts the peaks that a search finds back in
// order.
//
// A spectrum whose arrays would give an error or a warning is in no segment. It is decoded whenever
// it is asked for, and so gives that error or warning just as it does without an index.
//
// The entry's arrays:
//   spectra   An IndexedSpectrum for each position.
//   segments  A PeakSegment for each.
//   peaks     For each segment: where each bucket's rows begin, and their end. Then the rows.
#pragma once

#include <cstdint>
#include <limits>

#include "cache/key.h"
#include "mzml/options.h"

namespace labport::mzml {

inline constexpr std::string_view kPeakIndexKind = "peaks";

[[nodiscard]] inline cache::Key peak_index_key(const SourceFile& file, const ReadOptions& options) {
  constexpr unsigned kFormat = 1;
  return cache::Key(kPeakIndexKind, kFormat)
      .add_source(file)
      .add_option("max_record_bytes", std::to_string(options.max_record_bytes))
      .add_option("max_array_bytes", std::to_string(options.max_array_bytes));
}

using PeakNumber = std::uint32_t;

struct IndexedSpectrum {
  static constexpr std::uint64_t kNoSegment = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t segment = kNoSegment;
  PeakNumber first_peak = 0;
  PeakNumber peak_count = 0;
  double total_intensity = 0;  // Summed in recorded order.
};

// A row is a PeakNumber, an m/z, an intensity and perhaps a mobility, which is NaN for none. A
// column is of floats if that loses nothing, and otherwise of doubles.
struct PeakSegment {
  std::uint64_t offset = 0;  // In `peaks`.
  double lowest_mz = 0;
  double buckets_per_mz = 0;
  std::uint32_t bucket_count = 1;
  std::uint32_t mz_bytes = 0;
  std::uint32_t intensity_bytes = 0;
  std::uint32_t mobility_bytes = 0;

  [[nodiscard]] std::size_t table_bytes() const {
    return (bucket_count + 1UZ) * sizeof(PeakNumber);
  }
  [[nodiscard]] std::size_t row_bytes() const {
    return sizeof(PeakNumber) + mz_bytes + intensity_bytes + mobility_bytes;
  }

  // It never falls as `mz` rises, even where the product is infinite or not a number.
  [[nodiscard]] std::uint32_t bucket_of(double mz) const {
    const double place = (mz - lowest_mz) * buckets_per_mz;
    if (place >= bucket_count - 1) return bucket_count - 1;
    return place > 0 ? static_cast<std::uint32_t>(place) : 0;
  }
};

}  // namespace labport::mzml
