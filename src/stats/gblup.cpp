#include "stats/gblup.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "stats/dense_cholesky.h"
#include "stats/reasons.h"
#include "stats/standardized.h"

namespace labport::stats {
namespace {

using Vector = std::vector<double>;

constexpr std::size_t kLinesAtOnce = 512;

double dot(const Vector& left, const Vector& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

// A symmetric matrix times `values`. Its lower triangle has columns that are `step` apart.
Vector symmetric_product(const double* lower, std::size_t step, const Vector& values) {
  Vector product(values.size());
  for (std::size_t j = 0; j < values.size(); ++j) {
    const double* const column = lower + (j * step);
    double sum = column[j] * values[j];
    for (std::size_t i = j + 1; i < values.size(); ++i) {
      sum += column[i] * values[i];
      product[i] += column[i] * values[j];
    }
    product[j] += sum;
  }
  return product;
}

// The notation is that of reml.h.
class GenomicModel {
 public:
  GenomicModel(const GenomicRelationships& g, const Vector& y) : g_(g), y_(y) {}

  Result<std::optional<RemlPoint>> evaluate(const Variances& variances, const Work& work) {
    const std::size_t count = y_.size();
    const MatrixView v = covariance(variances);
    if (!factor_panel(v)) return std::nullopt;
    RemlPoint point{.deviance = static_cast<double>(count - 1) * std::log(2 * std::numbers::pi)};
    for (std::size_t i = 0; i < count; ++i) point.deviance += 2 * std::log(v[i, i]);
    TRY(invert_factored(v, work));

    weights_ = symmetric_product(v.data, count, Vector(count, 1));
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    mean_ = dot(weights_, y_) / total;
    point.traces = {0, 0};
    for (std::size_t j = 0; j < count; ++j) {
      for (std::size_t i = j; i < count; ++i) {
        v[i, j] -= weights_[i] * weights_[j] / total;  // Which makes it P.
        point.traces[0] += (i == j ? 1 : 2) * v[i, j] * g_.at(i, j);
      }
      point.traces[1] += v[j, j];
    }
    py_ = symmetric_product(v.data, count, y_);
    const Vector gpy = symmetric_product(g_.lower.data(), g_.diagonal.size(), py_);
    const Vector ppy = symmetric_product(v.data, count, py_);
    point.deviance += std::log(total) + dot(y_, py_);
    point.squares = {dot(py_, gpy), dot(py_, py_)};
    point.information = {dot(gpy, symmetric_product(v.data, count, gpy)), dot(gpy, ppy),
                         dot(gpy, ppy), dot(py_, ppy)};
    return point;
  }

  // At the variances last evaluated. For a line's relationships r with the phenotyped, its GBLUP is
  // Vg r'Py, and its error variance is its own variance less Vg^2 r'Pr.
  Result<GblupFit> predict(const Variances& variances, double scale, const Work& work) {
    const std::size_t lines = g_.diagonal.size();
    const double genetic = variances[0];
    GblupFit fit{.mean = scale * mean_, .gblup = Vector(lines), .pev = Vector(lines)};
    if (genetic == 0) return fit;
    for (std::size_t j = 0; j < y_.size(); ++j) {
      for (std::size_t i = 0; i < lines; ++i) fit.gblup[i] += g_.at(i, j) * py_[j];
    }
    find_phenotyped_errors(variances, fit.pev);
    TRY(find_other_errors(genetic, fit.pev, work));
    for (double& value : fit.gblup) value *= scale * genetic;
    for (double& error : fit.pev) error = scale * scale * std::max(0.0, error);
    return fit;
  }

 private:
  [[nodiscard]] MatrixView p() { return MatrixView::of(storage_.data(), y_.size(), y_.size()); }

  // For these lines Vg r is a column of V less the residual, so r'Pr needs only P's diagonal.
  void find_phenotyped_errors(const Variances& variances, Vector& errors) {
    const double residual = variances[1];
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    const double shared = residual + (1 / total) - (variances[0] / static_cast<double>(y_.size()));
    for (std::size_t i = 0; i < y_.size(); ++i) {
      errors[i] = shared - (2 * residual * weights_[i] / total) - (residual * residual * p()[i, i]);
    }
  }

  Result<void> find_other_errors(double genetic, Vector& errors, const Work& work) {
    const std::size_t count = y_.size();
    if (errors.size() == count) return {};
    const MatrixView whole = p();
    for (std::size_t j = 0; j < count; ++j) {
      for (std::size_t i = 0; i < j; ++i) whole[i, j] = whole[j, i];
    }
    Vector r_storage;
    Vector pr_storage;
    for (std::size_t first = count; first < errors.size(); first += kLinesAtOnce) {
      TRY(work.check());
      const std::size_t width = std::min(kLinesAtOnce, errors.size() - first);
      const MatrixView r = zero_matrix(r_storage, count, width);
      const MatrixView pr = zero_matrix(pr_storage, count, width);
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t k = 0; k < width; ++k) r[i, k] = genetic * g_.at(first + k, i);
      }
      add_product(pr, whole, r);
      for (std::size_t k = 0; k < width; ++k) {
        errors[first + k] = (genetic * g_.diagonal[first + k]) -
                            std::inner_product(&r[0, k], &r[0, k] + count, &pr[0, k], 0.0);
      }
    }
    return {};
  }

  // The rows of G sum to 0, so V would be singular without a residual. A constant added to it
  // prevents that, and changes neither P nor the likelihood.
  MatrixView covariance(const Variances& variances) {
    const std::size_t count = y_.size();
    const MatrixView v = zero_matrix(storage_, count, count);
    const double constant = 1 / static_cast<double>(count);
    for (std::size_t j = 0; j < count; ++j) {
      for (std::size_t i = j; i < count; ++i) v[i, j] = variances[0] * (g_.at(i, j) + constant);
      v[j, j] += variances[1];
    }
    return v;
  }

  const GenomicRelationships& g_;
  const Vector& y_;
  Vector storage_;  // V, and then the lower triangle of P.
  Vector weights_;  // inv(V) times ones.
  Vector py_;
  double mean_ = 0;
};

}  // namespace

double gblup_bytes(std::size_t phenotyped) {
  return static_cast<double>((phenotyped + (2 * kLinesAtOnce)) * phenotyped * sizeof(double));
}

Result<GblupFit> fit_gblup(const GenomicRelationships& g, std::span<const double> phenotypes,
                           const Work& work) {
  const std::size_t count = phenotypes.size();
  if (count < 3) {
    return fail(kCannotAnalyze,
                "GBLUP needs at least 3 lines with markers and a phenotype, and there are {}.",
                count);
  }
  const Standardized y = TRY(standardize(phenotypes, std::vector<std::uint32_t>(count), 1));
  if (y.scale == 0)
    return fail(kCannotAnalyze, "The phenotype never varies: every value is {}.",
                phenotypes.front());

  GenomicModel model(g, y.values);
  const auto evaluate = [&](const Variances& variances) { return model.evaluate(variances, work); };
  const RemlFit found = TRY(fit_reml(
      {.evaluate = evaluate, .observations = count, .start = {0.5, 0.5}, .stage = "fitting GBLUP"},
      work));
  if (found.absorbed.front()) {
    return fail(kCannotAnalyze, "The {} lines with a phenotype do not differ in their markers.",
                count);
  }
  GblupFit fit = TRY(model.predict(found.variances, y.scale, work));
  fit.mean += y.means.front();
  fit.reml = in_units(found, y.scale, count - 1);
  return fit;
}

}  // namespace labport::stats
