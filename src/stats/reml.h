// Finds the variances that maximise a restricted likelihood (REML), by average information.
//
// The data y have the covariance V = sum of variance[k] * V[k]. The last V[k] is the identity, for
// the residual. P is inv(V) with the fixed effects projected out. y must be scaled to a variance of
// about 1, since the limits on the residual variance are absolute.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "base/work.h"

namespace labport::stats {

using Variances = std::vector<double>;

// What the search needs to know of the likelihood at some variances.
struct RemlPoint {
  double deviance = 0;              // -2 log likelihood.
  std::vector<double> traces;       // trace(P V[k])
  std::vector<double> squares;      // y' P V[k] P y. The deviance's slope is trace - square.
  std::vector<double> information;  // y' P V[j] P V[k] P y, at j * count + k.
};

struct RemlProblem {
  // Gives nothing where rounding defeats it. Any variance but the residual may be 0.
  std::function<Result<std::optional<RemlPoint>>(const Variances&)> evaluate;
  std::size_t observations = 0;
  Variances start;
  std::string_view stage;  // For reports of progress.
  int most_iterations = 200;
};

struct RemlFit {
  Variances variances;
  double deviance = 0;
  int iterations = 0;
  bool converged = false;
  // The terms whose variance the data say nothing of, since fixed effects take up the whole term.
  // They keep their start.
  std::vector<bool> absorbed;
  bool separable = true;  // False if other shares of the variance fit equally well.
  bool residual_is_zero =
      false;                  // The residual variance ended at the small limit that stands for 0.
  bool fits_exactly = false;  // Because the effects reproduce y, and not for want of replication.
};

// The last call of `evaluate` is at the variances returned. A small problem can have several
// maxima, so it is searched from several starts.
[[nodiscard]] Result<RemlFit> fit_reml(const RemlProblem& problem, const Work& work);

// Gives a fit to y / scale the units of y, and writes as 0 each variance that stands for it.
// `freedom` is the observations less the fixed effects.
[[nodiscard]] RemlFit in_units(RemlFit fit, double scale, std::size_t freedom);

}  // namespace labport::stats
