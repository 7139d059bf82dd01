#include "stats/markers.h"

#include <algorithm>
#include <cmath>

#include "stats/matrix.h"
#include "stats/reasons.h"

namespace labport::stats {
namespace {

constexpr std::size_t kMarkersAtOnce = 256;

}  // namespace

std::optional<double> CallCounts::frequency(int ploidy) const {
  if (called == 0) return std::nullopt;
  return dosage_sum / (static_cast<double>(called) * ploidy);
}

std::optional<double> CallCounts::minor_frequency(int ploidy) const {
  if (called == 0) return std::nullopt;
  // 1 - frequency could round to just below a threshold that the counts meet exactly.
  const double alleles = static_cast<double>(called) * ploidy;
  return std::min(dosage_sum, alleles - dosage_sum) / alleles;
}

std::optional<double> CallCounts::heterozygosity() const {
  if (called == 0) return std::nullopt;
  return static_cast<double>(heterozygous) / called;
}

double CallCounts::missing(std::size_t possible) const {
  return static_cast<double>(possible - called) / static_cast<double>(possible);
}

MarkerChecks count_calls(const Dosages& dosages) {
  MarkerChecks checks{.markers = std::vector<CallCounts>(dosages.markers),
                      .lines = std::vector<CallCounts>(dosages.lines)};
  const float middle = static_cast<float>(dosages.ploidy) / 2;
  for (std::size_t marker = 0; marker < dosages.markers; ++marker) {
    const std::span<const float> calls = dosages.of_marker(marker);
    CallCounts of_marker;
    for (std::size_t line = 0; line < calls.size(); ++line) {
      if (std::isnan(calls[line])) continue;
      const std::uint32_t heterozygous = std::abs(calls[line] - middle) < middle - 0.5F ? 1 : 0;
      for (CallCounts* counts : {&of_marker, &checks.lines[line]}) {
        ++counts->called;
        counts->heterozygous += heterozygous;
        counts->dosage_sum += calls[line];
      }
    }
    checks.markers[marker] = of_marker;
  }
  return checks;
}

double relationship_bytes(std::size_t lines, std::size_t columns) {
  return static_cast<double>(lines * (columns + kMarkersAtOnce) * sizeof(double));
}

Result<GenomicRelationships> relate_lines(const Dosages& dosages, const MarkerChecks& checks,
                                          std::span<const std::uint32_t> markers,
                                          std::span<const std::uint32_t> lines, std::size_t columns,
                                          const Work& work) {
  GenomicRelationships made{.columns = columns, .diagonal = std::vector<double>(lines.size())};
  const MatrixView sums = zero_matrix(made.lower, lines.size(), columns);
  std::vector<double> storage;
  double divisor = 0;
  for (std::size_t first = 0; first < markers.size(); first += kMarkersAtOnce) {
    TRY(work.check());
    work.report({.stage = "relating lines", .done = first, .total = markers.size()});
    const MatrixView z =
        zero_matrix(storage, lines.size(), std::min(kMarkersAtOnce, markers.size() - first));
    for (std::size_t j = 0; j < z.columns; ++j) {
      const CallCounts& counts = checks.markers[markers[first + j]];
      const double mean = counts.dosage_sum / counts.called;
      divisor += mean * (1 - (mean / dosages.ploidy));
      const std::span<const float> calls = dosages.of_marker(markers[first + j]);
      for (std::size_t i = 0; i < lines.size(); ++i) {
        const double centred = std::isnan(calls[lines[i]]) ? 0 : calls[lines[i]] - mean;
        z[i, j] = centred;
        made.diagonal[i] += centred * centred;
      }
    }
    add_product(sums, z, z.block(0, 0, columns, z.columns).transposed(), {.lower_only = true});
  }
  if (std::ranges::all_of(made.diagonal, [](double square) { return square == 0; })) {
    return fail(kCannotAnalyze,
                "None of the {} markers used varies among the lines, so they cannot be related.",
                markers.size());
  }
  for (double& value : made.lower) value /= divisor;
  for (double& value : made.diagonal) value /= divisor;
  return made;
}

}  // namespace labport::stats
