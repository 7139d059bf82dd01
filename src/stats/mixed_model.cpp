#include "stats/mixed_model.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

namespace labport::stats {
namespace {

// Stands for a variance of 0, as a share of the residual. It changes no digit of any other figure,
// and leaves the slope of the likelihood at 0 computable.
constexpr double kNegligibleRatio = 1e-30;

// Calls `add(row, column, count)` for each pair of effects of the two terms that share
// observations.
template <class Add>
void count_shared(const ModelTerm& rows, const ModelTerm& columns, const Add& add) {
  std::vector<std::uint64_t> pairs;
  pairs.reserve(rows.effect_of.size());
  for (std::size_t i = 0; i < rows.effect_of.size(); ++i) {
    if (rows.effect_of[i] != kNoEffect && columns.effect_of[i] != kNoEffect)
      pairs.push_back((std::uint64_t{rows.effect_of[i]} << 32U) | columns.effect_of[i]);
  }
  std::ranges::sort(pairs);
  for (const auto same : pairs | std::views::chunk_by(std::ranges::equal_to())) {
    add(static_cast<std::uint32_t>(same.front() >> 32U), static_cast<std::uint32_t>(same.front()),
        static_cast<std::uint32_t>(same.size()));
  }
}

}  // namespace

MixedModel::MixedModel(std::vector<ModelTerm> terms, std::vector<std::uint32_t> first_effect,
                       std::vector<double> y, EliminationOrder order)
    : terms_(std::move(terms)),
      first_effect_(std::move(first_effect)),
      y_(std::move(y)),
      equations_(std::move(order)),
      penalty_(terms_.size()) {}

std::optional<MixedModel> MixedModel::make(std::vector<ModelTerm> terms, std::vector<double> y,
                                           std::size_t memory_bytes) {
  // The ordering's copies of the places take more than the counts do.
  constexpr std::size_t kBytesPerPlace = 64;
  const std::size_t vector_bytes = y.size() * (terms.size() + 2) * 3 * sizeof(double);
  if (vector_bytes > memory_bytes) return std::nullopt;
  memory_bytes -= vector_bytes;

  std::vector<std::uint32_t> first{0};
  for (const ModelTerm& term : terms) first.push_back(first.back() + term.effects);
  std::vector<MatrixPlace> places;
  std::vector<SharedCount> counts;
  for (std::size_t s = 0; s < terms.size(); ++s) {
    for (std::size_t t = 0; t <= s; ++t) {
      count_shared(terms[s], terms[t],
                   [&](std::uint32_t row, std::uint32_t column, std::uint32_t count) {
                     places.push_back({.row = first[s] + row, .column = first[t] + column});
                     counts.push_back({.count = count,
                                       .row_term = static_cast<std::uint8_t>(s),
                                       .column_term = static_cast<std::uint8_t>(t)});
                   });
      if (places.size() * kBytesPerPlace > memory_bytes) return std::nullopt;
    }
  }
  memory_bytes -= counts.size() * sizeof(SharedCount);
  std::optional<EliminationOrder> order =
      order_equations(first.back(), places, memory_bytes / SparseCholesky::kBytesPerNumber);
  if (!order) return std::nullopt;

  MixedModel model(std::move(terms), std::move(first), std::move(y), *std::move(order));
  for (std::size_t i = 0; i < places.size(); ++i) counts[i].slot = model.equations_.slot(places[i]);
  model.counts_ = std::move(counts);
  return model;
}

std::size_t MixedModel::freedom() const {
  std::size_t freedom = y_.size();
  for (const ModelTerm& term : terms_) freedom -= term.random ? 0 : term.effects;
  return freedom;
}

// Each pass solves for what the data show to be left, so a second one removes the first's rounding.
MixedModel::Solution MixedModel::solve_for(std::span<const double> values, int passes) const {
  Solution solution{.effects = std::vector<double>(first_effect_.back()),
                    .residuals = {values.begin(), values.end()}};
  std::vector<double> change(solution.effects.size());
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      for (std::size_t j = first_effect_[t]; j < first_effect_[t + 1]; ++j)
        change[j] = -penalty_[t] * solution.effects[j];
      for (std::size_t i = 0; i < values.size(); ++i) {
        const std::uint32_t effect = terms_[t].effect_of[i];
        if (effect != kNoEffect) change[first_effect_[t] + effect] += solution.residuals[i];
      }
    }
    equations_.solve(change);
    for (std::size_t j = 0; j < change.size(); ++j) solution.effects[j] += change[j];
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const std::uint32_t effect = terms_[t].effect_of[i];
        if (effect != kNoEffect) solution.residuals[i] -= change[first_effect_[t] + effect];
      }
    }
  }
  return solution;
}

// a'Pb for the values a and b that were solved for, as a sum in which nothing cancels if a is b.
double MixedModel::penalised_product(const Solution& left, const Solution& right) const {
  double sum = std::inner_product(left.residuals.begin(), left.residuals.end(),
                                  right.residuals.begin(), 0.0);
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    for (std::size_t j = first_effect_[t]; j < first_effect_[t + 1]; ++j)
      sum += penalty_[t] * left.effects[j] * right.effects[j];
  }
  return sum / residual_variance_;
}

// A term's trace is its effective degrees of freedom over its variance. Those are its number of
// effects less what shrinking takes, which cancels for a small variance. They are also the sum of
// its rows of counts times inverse, which cancels for a large one.
std::vector<double> MixedModel::traces() const {
  std::vector<double> row_sums(terms_.size());
  std::vector<double> diagonal_sums(terms_.size());
  for (const SharedCount& shared : counts_) {
    const double inverse = equations_.inverse(shared.slot);
    row_sums[shared.row_term] += shared.count * inverse;
    if (shared.row_term == shared.column_term) {
      diagonal_sums[shared.row_term] += inverse;
    } else {
      row_sums[shared.column_term] += shared.count * inverse;
    }
  }
  std::vector<double> traces;
  auto residual_freedom = static_cast<double>(freedom());
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    if (!terms_[t].random) continue;
    const double term_freedom =
        penalty_[t] > 1 ? row_sums[t] : terms_[t].effects - (penalty_[t] * diagonal_sums[t]);
    traces.push_back(term_freedom * penalty_[t] / residual_variance_);
    residual_freedom -= term_freedom;
  }
  traces.push_back(residual_freedom / residual_variance_);
  return traces;
}

void MixedModel::add_squares_and_information(RemlPoint& point) const {
  std::vector<Solution> solved;  // For each V[k] P y.
  std::vector<double> variate(y_.size());
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    if (!terms_[t].random) continue;
    const auto effects = std::span(solution_.effects).subspan(first_effect_[t], terms_[t].effects);
    const double precision = penalty_[t] / residual_variance_;
    double square = 0;
    for (const double effect : effects) square += effect * precision * effect * precision;
    point.squares.push_back(square);
    std::ranges::transform(terms_[t].effect_of, variate.begin(), [&](std::uint32_t effect) {
      return effect == kNoEffect ? 0 : effects[effect] * precision;
    });
    solved.push_back(solve_for(variate, 1));
  }
  std::ranges::transform(solution_.residuals, variate.begin(),
                         [&](double residual) { return residual / residual_variance_; });
  point.squares.push_back(std::inner_product(variate.begin(), variate.end(), variate.begin(), 0.0));
  solved.push_back(solve_for(variate, 1));
  for (const Solution& left : solved) {
    for (const Solution& right : solved)
      point.information.push_back(penalised_product(left, right));
  }
}

Result<std::optional<RemlPoint>> MixedModel::evaluate(const Variances& variances,
                                                      const Work& work) {
  residual_variance_ = variances.back();
  RemlPoint point{.deviance = static_cast<double>(freedom()) *
                              std::log(2 * std::numbers::pi * residual_variance_)};
  auto variance = variances.begin();
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    if (terms_[t].random)
      penalty_[t] = 1 / std::max(*variance++ / residual_variance_, kNegligibleRatio);
  }
  equations_.clear();
  for (const SharedCount& shared : counts_) {
    const bool on_diagonal = shared.row_term == shared.column_term;
    equations_.add(shared.slot, shared.count + (on_diagonal ? penalty_[shared.row_term] : 0));
  }
  if (!TRY(equations_.factor(work))) return std::nullopt;
  TRY(equations_.invert(work));

  solution_ = solve_for(y_, 2);
  point.deviance += equations_.log_determinant() + penalised_product(solution_, solution_);
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    if (terms_[t].random) point.deviance -= terms_[t].effects * std::log(penalty_[t]);
  }
  point.traces = traces();
  add_squares_and_information(point);
  return point;
}

double MixedModel::error_variance(std::uint32_t effect) const {
  return residual_variance_ *
         equations_.inverse(equations_.slot({.row = effect, .column = effect}));
}

std::vector<double> MixedModel::error_covariances(std::vector<double> weights) const {
  equations_.solve(weights);
  for (double& covariance : weights) covariance *= residual_variance_;
  return weights;
}

double MixedModel::leverage(std::size_t observation) const {
  double sum = 0;
  for (std::size_t s = 0; s < terms_.size(); ++s) {
    for (std::size_t t = 0; t <= s; ++t) {
      const std::uint32_t row = terms_[s].effect_of[observation];
      const std::uint32_t column = terms_[t].effect_of[observation];
      if (row == kNoEffect || column == kNoEffect) continue;
      const MatrixPlace place{.row = first_effect_[s] + row, .column = first_effect_[t] + column};
      sum += (s == t ? 1 : 2) * equations_.inverse(equations_.slot(place));
    }
  }
  return sum;
}

}  // namespace labport::stats
