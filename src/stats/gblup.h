// Genomic prediction: y = mean + g + e, where g has the covariance Vg G and e is independent.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/work.h"
#include "stats/markers.h"
#include "stats/reml.h"

namespace labport::stats {

struct GblupFit {
  RemlFit reml;  // Its variances are Vg and the residual.
  double mean = 0;
  std::vector<double> gblup;  // For every line of G, as a deviation from `mean`.
  std::vector<double> pev;    // It includes the uncertainty of the mean.
};

// What fit_gblup allocates.
[[nodiscard]] double gblup_bytes(std::size_t phenotyped);

// `phenotypes` are those of G's first lines, whose columns it must have. Time grows with the cube
// of their number. What they cannot support is `cannot_analyze`.
[[nodiscard]] Result<GblupFit> fit_gblup(const GenomicRelationships& g,
                                         std::span<const double> phenotypes, const Work& work);

}  // namespace labport::stats
