// Solves sparse symmetric equations whose numbers change while their places stay, and gives their
// inverse at those places.
//
//   equations.clear();
//   equations.add(equations.slot(place), value);  // For each place.
//   if (TRY(equations.factor(work))) { equations.solve(x); TRY(equations.invert(work)); }
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/work.h"
#include "stats/elimination_order.h"
#include "stats/matrix.h"

namespace labport::stats {

class SparseCholesky {
 public:
  static constexpr std::size_t kBytesPerNumber = 2 * sizeof(double);  // Factor and inverse.

  explicit SparseCholesky(EliminationOrder order) : order_(std::move(order)) {}

  // Where a place is stored. It must be one of those that the order was made for.
  [[nodiscard]] std::size_t slot(MatrixPlace place) const;

  void clear() { factor_.assign(order_.numbers, 0.0); }
  void add(std::size_t slot, double value) { factor_[slot] += value; }

  // False if the matrix is not positive definite. The rest need this to have succeeded.
  [[nodiscard]] Result<bool> factor(const Work& work);

  [[nodiscard]] double log_determinant() const;
  // Replaces a right-hand side by its solution.
  void solve(std::span<double> values) const;

  // Takes about twice as long as factor().
  [[nodiscard]] Result<void> invert(const Work& work);
  [[nodiscard]] double inverse(std::size_t slot) const { return inverse_[slot]; }

 private:
  // Calls `visit(stored, i, j)` for each place (rows[i], rows[j]) with i >= j and j < count.
  template <class Visit>
  void visit_places(std::span<const std::uint32_t> rows, std::size_t count,
                    std::vector<double>& numbers, const Visit& visit);

  EliminationOrder order_;
  std::vector<double> factor_;
  std::vector<double> inverse_;
  std::vector<std::size_t> rows_in_panel_;  // Scratch for visit_places.
};

}  // namespace labport::stats
