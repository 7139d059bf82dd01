// Far from the maximum, each variance is multiplied by square / trace, which finds its order of
// magnitude in a step or two. Then come Newton steps within the bounds, with the average
// information as the curvature. On few data that can be a poor guide, and converge slowly: the
// curvature is then measured from differences of the slope. No step may raise the deviance.
#include "stats/reml.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "stats/dense_cholesky.h"
#include "stats/reasons.h"

namespace labport::stats {
namespace {

// The equations lose a digit for each factor of ten between the residual and another variance.
// Where replicates measure the residual, it can be followed much further than where they do not.
constexpr double kLeastMeasuredResidual = 1e-11;
constexpr double kLeastUnmeasuredResidual = 1e-7;

// The deviance near the present variances, in steps that are scaled to about a standard error.
struct Quadratic {
  std::vector<std::size_t> terms;  // Those that may move.
  std::vector<double> unit;        // The change of variance for a step of 1.
  std::vector<double> slope;
  std::vector<double> lowest;  // Step.
  Eigen::MatrixXd curvature;

  [[nodiscard]] double& at(std::size_t i, std::size_t j) {
    return curvature(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j));
  }
  [[nodiscard]] double at(std::size_t i, std::size_t j) const {
    return curvature(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j));
  }
};

constexpr double kFlatCurvature = 1e-8;

// Makes the curvature positive in every direction, and gives the least that it had.
double make_convex(Quadratic& quadratic) {
  if (quadratic.terms.empty()) return 1;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(quadratic.curvature);
  quadratic.curvature.setZero();
  for (Eigen::Index i = 0; i < solver.eigenvalues().size(); ++i) {
    const auto direction = solver.eigenvectors().col(i);
    quadratic.curvature += std::max(std::abs(solver.eigenvalues()[i]), kFlatCurvature) *
                           direction.lazyProduct(direction.transpose());
  }
  return solver.eigenvalues()[0];
}

struct NewtonStep {
  std::vector<double> step;
  double gain = 0;  // The fall in deviance that the quadratic foretells.
};

// The minimum with the terms in the bit set `held` at their lowest, if no other then lies below.
std::optional<NewtonStep> minimum_holding(const Quadratic& quadratic, unsigned held) {
  const std::size_t count = quadratic.terms.size();
  NewtonStep found{.step = std::vector<double>(count)};
  std::vector<std::size_t> free;
  for (std::size_t i = 0; i < count; ++i) {
    if (((held >> i) & 1U) == 0) {
      free.push_back(i);
    } else {
      found.step[i] = quadratic.lowest[i];
    }
  }
  // With the right-hand side as a last row, factoring also does the forward substitution.
  std::vector<double> storage;
  const std::size_t last = free.size();
  const MatrixView panel = zero_matrix(storage, last + 1, last);
  for (std::size_t j = 0; j < last; ++j) {
    for (std::size_t i = j; i < last; ++i) panel[i, j] = quadratic.at(free[i], free[j]);
    panel[last, j] = -quadratic.slope[free[j]];
    for (std::size_t i = 0; i < count; ++i)
      panel[last, j] -= quadratic.at(i, free[j]) * found.step[i];
  }
  if (!factor_panel(panel)) return std::nullopt;
  for (std::size_t j = last; j-- > 0;) {
    double rest = panel[last, j];
    for (std::size_t i = j + 1; i < last; ++i) rest -= panel[i, j] * found.step[free[i]];
    found.step[free[j]] = rest / panel[j, j];
    if (found.step[free[j]] < quadratic.lowest[free[j]]) return std::nullopt;
  }
  for (std::size_t i = 0; i < count; ++i) {
    found.gain -= quadratic.slope[i] * found.step[i];
    for (std::size_t j = 0; j < count; ++j)
      found.gain -= found.step[i] * quadratic.at(i, j) * found.step[j] / 2;
  }
  return found;
}

// With so few terms, every choice of those that end at their bound can be tried.
NewtonStep bounded_minimum(const Quadratic& quadratic) {
  NewtonStep best{.step = std::vector<double>(quadratic.terms.size())};
  for (unsigned held = 0; held < 1U << quadratic.terms.size(); ++held) {
    std::optional<NewtonStep> found = minimum_holding(quadratic, held);
    if (found && found->gain > best.gain) best = *std::move(found);
  }
  return best;
}

class RemlSearch {
 public:
  RemlSearch(const RemlProblem& problem, const Work& work) : problem_(problem), work_(work) {}

  // The terms that are `absorbed` keep the problem's own start.
  Result<RemlFit> run(Variances start, std::vector<bool> absorbed = {}) {
    for (std::size_t k = 0; k < absorbed.size(); ++k) {
      if (absorbed[k]) start[k] = problem_.start[k];
    }
    fit_ = {.variances = std::move(start), .absorbed = std::move(absorbed)};
    point_ = TRY(evaluate_or_fail(fit_.variances));
    if (fit_.absorbed.empty()) find_absorbed();
    TRY(find_magnitudes());
    TRY(take_newton_steps());

    fit_.deviance = point_.deviance;
    fit_.residual_is_zero = residual() <= least_residual() * (1 + 1e-6);
    fit_.fits_exactly = fit_.residual_is_zero && residual_is_measured();
    Quadratic last = quadratic();
    fit_.separable = make_convex(last) > kFlatCurvature;
    return fit_;
  }

  Result<void> leave_model_at(const Variances& variances) {
    if (variances != evaluated_) TRY(evaluate_or_fail(variances));
    return {};
  }

 private:
  Result<std::optional<RemlPoint>> evaluate(const Variances& variances) {
    TRY(work_.check());
    work_.report({.stage = problem_.stage, .done = evaluations_++});
    evaluated_ = variances;
    return problem_.evaluate(variances);
  }

  Result<RemlPoint> evaluate_or_fail(const Variances& variances) {
    std::optional<RemlPoint> point = TRY(evaluate(variances));
    if (!point) return fail(kCannotAnalyze, "The model's equations are singular for these data.");
    return *std::move(point);
  }

  [[nodiscard]] std::size_t count() const { return fit_.variances.size(); }
  [[nodiscard]] double residual() const { return fit_.variances.back(); }
  [[nodiscard]] double total() const {
    return std::accumulate(fit_.variances.begin(), fit_.variances.end(), 0.0);
  }
  // The degrees of freedom that a term has, in effect.
  [[nodiscard]] double freedom(std::size_t k) const { return fit_.variances[k] * point_.traces[k]; }
  [[nodiscard]] bool residual_is_measured() const { return freedom(count() - 1) > 0.5; }
  [[nodiscard]] double least_residual() const {
    return std::min(residual(),
                    residual_is_measured() ? kLeastMeasuredResidual : kLeastUnmeasuredResidual);
  }
  // One step takes the residual down by a factor of ten at most.
  [[nodiscard]] double least_after_step(std::size_t k) const {
    return k + 1 == count() ? std::max(least_residual(), residual() / 10) : 0;
  }
  // How far rounding alone can move the deviance.
  [[nodiscard]] double rounding() const {
    return static_cast<double>(problem_.observations) * (1e-11 + (1e-15 * total() / residual()));
  }

  void find_absorbed() {
    fit_.absorbed.assign(count(), false);
    for (std::size_t k = 0; k + 1 < count(); ++k)
      fit_.absorbed[k] = point_.traces[k] * total() < 1e-6;
  }

  Result<bool> move_if_better(const Variances& variances) {
    std::optional<RemlPoint> point = TRY(evaluate(variances));
    if (!point || !std::islessequal(point->deviance, point_.deviance + rounding())) return false;
    point_ = *std::move(point);
    fit_.variances = variances;
    ++fit_.iterations;
    return true;
  }

  Result<void> find_magnitudes() {
    constexpr int kMostSteps = 12;
    while (fit_.iterations < std::min(kMostSteps, problem_.most_iterations)) {
      Variances next = fit_.variances;
      bool far = false;
      for (std::size_t k = 0; k < count(); ++k) {
        if (fit_.absorbed[k]) continue;
        const double ratio = std::clamp(point_.squares[k] / point_.traces[k], 1e-3, 1e3);
        far = far || (freedom(k) > 0.5 && (ratio < 0.6 || ratio > 1.6));
        next[k] *= ratio;
      }
      next.back() = std::max(next.back(), least_residual());
      if (!far || next == fit_.variances || !TRY(move_if_better(next))) break;
    }
    return {};
  }

  [[nodiscard]] Quadratic quadratic() const {
    Quadratic made;
    for (std::size_t k = 0; k < count(); ++k) {
      const double trace = point_.traces[k];
      const double slope = trace - point_.squares[k];
      const double least = least_after_step(k);
      const bool pressed_on_bound = fit_.variances[k] <= least && slope > 1e-7 * trace;
      if (fit_.absorbed[k] || pressed_on_bound) continue;
      // The second part is a lower bound of the expected information, as the first can be 0.
      const double unit =
          1 / std::sqrt(point_.information[k * (count() + 1)] +
                        (trace * trace / static_cast<double>(problem_.observations)));
      made.terms.push_back(k);
      made.unit.push_back(unit);
      made.slope.push_back(slope * unit);
      made.lowest.push_back((least - fit_.variances[k]) / unit);
    }
    const auto size = static_cast<Eigen::Index>(made.terms.size());
    made.curvature.resize(size, size);
    for (std::size_t i = 0; i < made.terms.size(); ++i) {
      for (std::size_t j = 0; j < made.terms.size(); ++j) {
        made.at(i, j) = point_.information[(made.terms[i] * count()) + made.terms[j]] *
                        made.unit[i] * made.unit[j];
      }
    }
    return made;
  }

  Result<void> measure_curvature(Quadratic& quadratic) {
    constexpr double kStep = 1e-4;
    for (std::size_t j = 0; j < quadratic.terms.size(); ++j) {
      Variances moved = fit_.variances;
      moved[quadratic.terms[j]] += kStep * quadratic.unit[j];
      const std::optional<RemlPoint> point = TRY(evaluate(moved));
      if (!point) continue;
      for (std::size_t i = j; i < quadratic.terms.size(); ++i) {
        const std::size_t k = quadratic.terms[i];
        const double slope = (point->traces[k] - point->squares[k]) * quadratic.unit[i];
        quadratic.at(i, j) = quadratic.at(j, i) = (slope - quadratic.slope[i]) / kStep;
      }
    }
    return {};
  }

  [[nodiscard]] Variances after(const Quadratic& quadratic, const NewtonStep& newton,
                                double share) const {
    Variances next = fit_.variances;
    for (std::size_t i = 0; i < quadratic.terms.size(); ++i) {
      // Counted from the bound, a step that ends there ends there exactly.
      const std::size_t k = quadratic.terms[i];
      next[k] = least_after_step(k) +
                (((share * newton.step[i]) - quadratic.lowest[i]) * quadratic.unit[i]);
    }
    return next;
  }

  [[nodiscard]] bool is_settled(const Variances& next) const {
    for (std::size_t k = 0; k < count(); ++k) {
      if (std::abs(next[k] - fit_.variances[k]) > 3e-8 * fit_.variances[k]) return false;
    }
    return true;
  }

  Result<void> take_newton_steps() {
    constexpr int kMostHalvings = 20;
    constexpr int kMostStepsWithinRounding = 8;
    double last_gain = std::numeric_limits<double>::infinity();
    int slow_steps = 0;
    int steps_within_rounding = 0;
    while (fit_.iterations < problem_.most_iterations) {
      Quadratic near = quadratic();
      if (slow_steps >= 3) TRY(measure_curvature(near));
      make_convex(near);
      const NewtonStep newton = bounded_minimum(near);
      if (newton.gain < rounding()) ++steps_within_rounding;
      fit_.converged = newton.gain < 1e-18 || is_settled(after(near, newton, 1)) ||
                       steps_within_rounding > kMostStepsWithinRounding;
      if (fit_.converged) return {};
      if (newton.gain < 1 && newton.gain > last_gain / 30) ++slow_steps;
      last_gain = newton.gain;

      int halvings = 0;
      while (!TRY(move_if_better(after(near, newton, std::ldexp(1.0, -halvings))))) {
        if (++halvings > kMostHalvings) return {};
      }
    }
    return {};
  }

  const RemlProblem& problem_;
  const Work& work_;
  RemlFit fit_;
  RemlPoint point_;      // At fit_.variances.
  Variances evaluated_;  // Those of the last call of problem_.evaluate.
  std::uint64_t evaluations_ = 0;
};

}  // namespace

Result<RemlFit> fit_reml(const RemlProblem& problem, const Work& work) {
  constexpr std::size_t kSmallProblem = 300;
  RemlSearch search(problem, work);
  RemlFit best = TRY(search.run(problem.start));
  const std::size_t count = problem.start.size();
  const bool try_others = problem.observations <= kSmallProblem && count > 1 && !best.fits_exactly;
  for (std::size_t leading = 0; try_others && leading < count; ++leading) {
    Variances start(count, 0.01);
    start[leading] = 1;
    RemlFit other = TRY(search.run(std::move(start), best.absorbed));
    const double margin = best.converged ? 1e-4 : -1e-4;
    if (other.converged && other.deviance < best.deviance - margin) best = std::move(other);
  }
  TRY(search.leave_model_at(best.variances));
  return best;
}

RemlFit in_units(RemlFit fit, double scale, std::size_t freedom) {
  const double negligible = 1e-10 * fit.variances.back();
  for (double& variance : fit.variances)
    variance = variance < negligible ? 0 : variance * scale * scale;
  if (fit.residual_is_zero) fit.variances.back() = 0;
  fit.deviance += 2 * static_cast<double>(freedom) * std::log(scale);
  return fit;
}

}  // namespace labport::stats
