#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <random>
#include <set>

#include "stats/dense_cholesky.h"
#include "stats/sparse_cholesky.h"

namespace labport::test {
namespace {

using stats::MatrixView;

// Small whole numbers, whose products are exact in any order.
MatrixView whole_numbers(std::vector<double>& storage, std::size_t rows, std::size_t columns,
                         std::mt19937& draw) {
  const bool transposed = draw() % 2 == 0;
  storage.resize(rows * columns);
  for (double& value : storage) value = static_cast<double>(draw() % 19) - 9;
  // NOLINTNEXTLINE(*-suspicious-call-argument): it is stored the other way round.
  return transposed ? MatrixView::of(storage.data(), columns, rows).transposed()
                    : MatrixView::of(storage.data(), rows, columns);
}

std::size_t wrong_entries_of_product(std::size_t rows, std::size_t columns, std::size_t depth,
                                     bool lower_only, std::mt19937 draw) {
  std::array<std::vector<double>, 3> storage;
  const MatrixView left = whole_numbers(storage[0], rows, depth, draw);
  const MatrixView right = whole_numbers(storage[1], depth, columns, draw);
  std::size_t wrong = 0;
  for (const auto instructions :
       {stats::Instructions::portable, stats::Instructions::avx2, stats::Instructions::avx512}) {
    if (instructions > stats::widest_instructions()) break;
    // With a row more than the sum, which must stay as it is.
    storage[2].assign((rows + 1) * columns, 1);
    const MatrixView sum = MatrixView::of(storage[2].data(), rows + 1, columns);
    add_product(sum.block(0, 0, rows, columns), left, right,
                {.scale = -2, .lower_only = lower_only, .instructions = instructions});
    for (std::size_t j = 0; j < columns; ++j) {
      for (std::size_t i = lower_only ? j : 0; i <= rows; ++i) {
        double expected = 1;
        for (std::size_t k = 0; i < rows && k < depth; ++k)
          expected -= 2 * left[i, k] * right[k, j];
        if (sum[i, j] != expected) ++wrong;
      }
    }
  }
  return wrong;
}

RC_GTEST_PROP(MatrixProduct, IsExactWithEveryInstructionSet, (bool lower_only, unsigned seed)) {
  const auto size = rc::gen::inRange<std::size_t>(0, 60);
  RC_ASSERT(wrong_entries_of_product(*size, *size, *size, lower_only, std::mt19937(seed)) == 0U);
}

TEST(MatrixProduct, JoinsItsParts) {
  const std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  EXPECT_EQ(wrong_entries_of_product(200, 9, 260, false, random), 0U);
  EXPECT_EQ(wrong_entries_of_product(1060, 1040, 2, true, random), 0U);
}

// A random matrix that is positive definite, as its diagonal dominates.
struct SparseEquations {
  std::vector<stats::MatrixPlace> places;
  std::vector<double> values;

  SparseEquations(std::uint32_t size, std::size_t links, unsigned seed) : values(size, 1) {
    std::mt19937 draw(seed);
    for (std::uint32_t i = 0; i < size; ++i) places.push_back({.row = i, .column = i});
    std::set<std::pair<std::uint32_t, std::uint32_t>> taken;
    for (; links > 0; --links) {
      const auto row = static_cast<std::uint32_t>(draw() % size);
      const auto column = static_cast<std::uint32_t>(draw() % size);
      if (row == column || !taken.insert(std::minmax(row, column)).second) continue;
      const double value = std::uniform_real_distribution(-1.0, 1.0)(draw);
      places.push_back({.row = row, .column = column});
      values.push_back(value);
      values[row] += std::abs(value);
      values[column] += std::abs(value);
    }
  }
};

// The summed error of solutions, inverses and determinants, each checked by another route.
double cholesky_error(std::uint32_t size, std::size_t links, unsigned seed) {
  const auto [places, values] = SparseEquations(size, links, seed);
  stats::SparseCholesky sparse(
      stats::order_equations(size, places, SIZE_MAX).value_or(stats::EliminationOrder{}));
  std::vector<double> storage;
  const MatrixView dense = stats::zero_matrix(storage, size, size);
  sparse.clear();
  for (std::size_t i = 0; i < places.size(); ++i) {
    sparse.add(sparse.slot(places[i]), values[i]);
    dense[places[i].row, places[i].column] = dense[places[i].column, places[i].row] = values[i];
  }
  if (!sparse.factor({}).value() || !sparse.invert({}) || !factor_panel(dense)) return 1;
  double log_determinant = 0;
  for (std::size_t i = 0; i < size; ++i) log_determinant += 2 * std::log(dense[i, i]);
  if (!invert_factored(dense, {})) return 1;
  double error = std::abs(sparse.log_determinant() - log_determinant);

  for (std::uint32_t column = 0; column < size; column += 1 + (size / 20)) {
    std::vector<double> solution(size);
    solution[column] = 1;
    std::vector<double> left_over = solution;
    sparse.solve(solution);
    for (std::size_t i = 0; i < places.size(); ++i) {
      left_over[places[i].row] -= values[i] * solution[places[i].column];
      if (i >= size) left_over[places[i].column] -= values[i] * solution[places[i].row];
    }
    for (const double value : left_over) error += std::abs(value);
    for (std::size_t row = column; row < size; ++row)
      error += std::abs(dense[row, column] - solution[row]);
  }
  for (const stats::MatrixPlace& place : places) {
    const auto [column, row] = std::minmax(place.row, place.column);
    error += std::abs(sparse.inverse(sparse.slot(place)) - dense[row, column]);
  }
  return error;
}

RC_GTEST_PROP(Cholesky, SolvesAndInvertsAnyPattern, (unsigned seed)) {
  RC_ASSERT(cholesky_error(*rc::gen::inRange(1U, 150U), *rc::gen::inRange(0U, 400U), seed) < 1e-10);
}

TEST(Cholesky, SolvesAndInvertsAFactorOfSeveralWidePanels) {
  EXPECT_LT(cholesky_error(900, 6000, 1), 1e-9);
}

TEST(Cholesky, RefusesAFactorPastItsLimit) {
  const SparseEquations equations(900, 6000, 1);
  EXPECT_FALSE(stats::order_equations(900, equations.places, 20'000));
}

TEST(Cholesky, ReportsAMatrixThatIsNotPositiveDefinite) {
  std::array<double, 4> numbers{1, 2, 2, 1};
  EXPECT_FALSE(factor_panel(MatrixView::of(numbers.data(), 2, 2)));
}

}  // namespace
}  // namespace labport::test
