// A linear mixed model whose terms are all factors, with independent random effects, solved by
// Henderson's mixed-model equations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "base/work.h"
#include "stats/reml.h"
#include "stats/sparse_cholesky.h"

namespace labport::stats {

inline constexpr std::uint32_t kNoEffect = std::numeric_limits<std::uint32_t>::max();

struct ModelTerm {
  std::vector<std::uint32_t> effect_of;  // For each observation: below `effects`, or kNoEffect.
  std::uint32_t effects = 0;             // Each has an observation.
  bool random = true;
};

// Effects are numbered through all terms in order. Variances are those of the random terms in
// order, and then the residual.
class MixedModel {
 public:
  // The fixed effects must be independent. Gives nothing if it would need more than `memory_bytes`.
  // Its matrices are allocated only by evaluate().
  [[nodiscard]] static std::optional<MixedModel> make(std::vector<ModelTerm> terms,
                                                      std::vector<double> y,
                                                      std::size_t memory_bytes);

  // Solves the equations. The members below describe the last solution.
  [[nodiscard]] Result<std::optional<RemlPoint>> evaluate(const Variances& variances,
                                                          const Work& work);

  [[nodiscard]] std::size_t observations() const { return y_.size(); }
  [[nodiscard]] std::size_t freedom() const;  // Observations less fixed effects.
  [[nodiscard]] std::uint32_t first_effect(std::size_t term) const { return first_effect_[term]; }
  [[nodiscard]] const std::vector<double>& effects() const { return solution_.effects; }
  [[nodiscard]] const std::vector<double>& residuals() const { return solution_.residuals; }

  // An effect's error variance.
  [[nodiscard]] double error_variance(std::uint32_t effect) const;
  // The covariance of each effect's error with that of this weighted sum of effects.
  [[nodiscard]] std::vector<double> error_covariances(std::vector<double> weights) const;
  // The share of an observation that is in its own fitted value.
  [[nodiscard]] double leverage(std::size_t observation) const;

 private:
  // A place at which the equations count the observations that two effects share.
  struct SharedCount {
    std::size_t slot = 0;
    std::uint32_t count = 0;
    std::uint8_t row_term = 0;
    std::uint8_t column_term = 0;
  };
  struct Solution {
    std::vector<double> effects;
    std::vector<double> residuals;
  };

  MixedModel(std::vector<ModelTerm> terms, std::vector<std::uint32_t> first_effect,
             std::vector<double> y, EliminationOrder order);

  [[nodiscard]] Solution solve_for(std::span<const double> values, int passes) const;
  [[nodiscard]] double penalised_product(const Solution& left, const Solution& right) const;
  [[nodiscard]] std::vector<double> traces() const;
  void add_squares_and_information(RemlPoint& point) const;

  std::vector<ModelTerm> terms_;
  std::vector<std::uint32_t> first_effect_;  // Of each term, and then the number of effects.
  std::vector<double> y_;
  SparseCholesky equations_;  // Times the residual variance.
  std::vector<SharedCount> counts_;
  std::vector<double> penalty_;  // For each term: the residual variance over its own; 0 if fixed.
  double residual_variance_ = 1;
  Solution solution_;
};

}  // namespace labport::stats
