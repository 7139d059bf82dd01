// Adjusted means of a field trial, from two REML fits: one with random lines, one with fixed.
// docs/trials.md defines each figure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/work.h"
#include "stats/reml.h"
#include "stats/trial_design.h"

namespace labport::stats {

struct LineEstimates {
  std::uint32_t first_plot = 0;
  std::uint32_t plots = 0;
  std::uint32_t environments = 0;
  double mean = 0;
  double blue = 0;  // Averaged over the cells of its own connected set.
  double blue_se = 0;
  double blup = 0;
  double blup_pev = 0;
};

struct PlotResidual {
  double residual = 0;
  std::optional<double> studentized;  // None where the plot alone decides its fitted value.
  bool outlier = false;
};

// Everything is in the units of the values.
struct TrialFit {
  // Their variances follow the design's terms, and end in the residual. The second has none for
  // `genotype`. A variance at its bound is exactly 0.
  RemlFit random_lines;
  RemlFit fixed_lines;
  double mean = 0;  // Of the cells in the random fit, with equal weight for each environment.
  double heritability = 0;
  std::optional<double> blue_sed;    // None unless all lines are connected.
  std::vector<LineEstimates> lines;  // For each effect of the design's lines().
  std::vector<PlotResidual> plots;   // From the random fit.
};

// `values` are finite, one for each plot. What the data cannot support is `cannot_analyze`. Past
// `memory_bytes` it fails with `analysis_too_large`, before any fitting.
[[nodiscard]] Result<TrialFit> fit_trial(const TrialDesign& design, std::span<const double> values,
                                         std::size_t memory_bytes, const Work& work);

}  // namespace labport::stats
