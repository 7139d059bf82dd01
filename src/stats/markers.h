// Checks of marker dosages, and the genomic relationship matrix G that they give.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/work.h"

namespace labport::stats {

struct Dosages {
  std::size_t lines = 0;
  std::size_t markers = 0;
  int ploidy = 2;
  std::vector<float> values;  // One marker after another: from 0 to the ploidy, or NaN if missing.

  [[nodiscard]] std::span<const float> of_marker(std::size_t marker) const {
    return std::span(values).subspan(marker * lines, lines);
  }
};

// Of one marker's calls, or of one line's.
struct CallCounts {
  std::uint32_t called = 0;
  std::uint32_t heterozygous = 0;  // Once rounded to a whole dosage.
  double dosage_sum = 0;

  // Each is a share, and none without a call.
  [[nodiscard]] std::optional<double> frequency(int ploidy) const;
  [[nodiscard]] std::optional<double> minor_frequency(int ploidy) const;
  [[nodiscard]] std::optional<double> heterozygosity() const;
  [[nodiscard]] double missing(std::size_t possible) const;
};

struct MarkerChecks {
  std::vector<CallCounts> markers;
  std::vector<CallCounts> lines;
};

[[nodiscard]] MarkerChecks count_calls(const Dosages& dosages);

// The first columns of G, and all its diagonal, with the lines in a chosen order.
struct GenomicRelationships {
  std::size_t columns = 0;
  std::vector<double> lower;  // Column after column. Nothing above the diagonal counts.
  std::vector<double> diagonal;

  // One of the two must be below `columns`.
  [[nodiscard]] double at(std::size_t i, std::size_t j) const {
    return i < j ? lower[(i * diagonal.size()) + j] : lower[(j * diagonal.size()) + i];
  }
};

// What relate_lines allocates.
[[nodiscard]] double relationship_bytes(std::size_t lines, std::size_t columns);

// VanRaden's first method: ZZ' / (ploidy * sum of p(1 - p)), where Z is the dosage less its
// marker's mean, and 0 if missing. Each of `markers` has a call. Fails with `cannot_analyze` if
// none of them varies.
[[nodiscard]] Result<GenomicRelationships> relate_lines(const Dosages& dosages,
                                                        const MarkerChecks& checks,
                                                        std::span<const std::uint32_t> markers,
                                                        std::span<const std::uint32_t> lines,
                                                        std::size_t columns, const Work& work);

}  // namespace labport::stats
