#include "stats/sparse_cholesky.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "stats/dense_cholesky.h"

namespace labport::stats {
namespace {

MatrixView panel_view(const FactorPanel& panel, std::vector<double>& numbers) {
  return MatrixView::of(&numbers[panel.offset], panel.height(), panel.width);
}

std::size_t row_in_panel(const FactorPanel& panel, std::uint32_t row) {
  if (row < panel.first + panel.width) return row - panel.first;
  return panel.width +
         static_cast<std::size_t>(std::ranges::lower_bound(panel.rows, row) - panel.rows.begin());
}

}  // namespace

std::size_t SparseCholesky::slot(MatrixPlace place) const {
  const auto [column, row] = std::minmax(order_.position[place.row], order_.position[place.column]);
  const FactorPanel& panel = order_.panels[order_.panel_at[column]];
  return panel.offset + ((column - panel.first) * panel.height()) + row_in_panel(panel, row);
}

template <class Visit>
void SparseCholesky::visit_places(std::span<const std::uint32_t> rows, std::size_t count,
                                  std::vector<double>& numbers, const Visit& visit) {
  rows_in_panel_.resize(rows.size());
  for (std::size_t j = 0; j < count;) {
    const FactorPanel& panel = order_.panels[order_.panel_at[rows[j]]];
    for (std::size_t i = j; i < rows.size(); ++i) rows_in_panel_[i] = row_in_panel(panel, rows[i]);
    const MatrixView stored = panel_view(panel, numbers);
    for (; j < count && rows_in_panel_[j] < panel.width; ++j) {
      double* const column = &stored[0, rows_in_panel_[j]];
      for (std::size_t i = j; i < rows.size(); ++i) visit(column[rows_in_panel_[i]], i, j);
    }
  }
}

Result<bool> SparseCholesky::factor(const Work& work) {
  std::vector<double> scratch;
  for (const FactorPanel& panel : order_.panels) {
    TRY(work.check());
    const MatrixView numbers = panel_view(panel, factor_);
    if (!factor_panel(numbers)) return false;
    for (std::size_t first = 0; first < panel.rows.size(); first += kPanelWidth) {
      const MatrixView below = numbers.rows_from(panel.width + first);
      const std::size_t count = std::min(kPanelWidth, below.rows);
      const MatrixView product = zero_matrix(scratch, below.rows, count);
      add_product(product, below, below.block(0, 0, count, panel.width).transposed(),
                  {.lower_only = true});
      visit_places(std::span(panel.rows).subspan(first), count, factor_,
                   [&](double& stored, std::size_t i, std::size_t j) { stored -= product[i, j]; });
    }
  }
  return true;
}

double SparseCholesky::log_determinant() const {
  long double sum = 0;  // A double would lose more than the last steps of a fit gain.
  for (const FactorPanel& panel : order_.panels) {
    for (std::size_t j = 0; j < panel.width; ++j)
      sum += std::log(factor_[panel.offset + (j * panel.height()) + j]);
  }
  return static_cast<double>(2 * sum);
}

void SparseCholesky::solve(std::span<double> values) const {
  std::vector<double> x(values.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[order_.position[i]] = values[i];
  for (const FactorPanel& panel : order_.panels) {
    double* const own = &x[panel.first];
    for (std::size_t j = 0; j < panel.width; ++j) {
      const double* const column = &factor_[panel.offset + (j * panel.height())];
      const double solved = own[j] /= column[j];
      for (std::size_t i = j + 1; i < panel.width; ++i) own[i] -= column[i] * solved;
      for (std::size_t i = 0; i < panel.rows.size(); ++i)
        x[panel.rows[i]] -= column[panel.width + i] * solved;
    }
  }
  for (const FactorPanel& panel : order_.panels | std::views::reverse) {
    double* const own = &x[panel.first];
    for (std::size_t j = panel.width; j-- > 0;) {
      const double* const column = &factor_[panel.offset + (j * panel.height())];
      double rest = own[j];
      for (std::size_t i = j + 1; i < panel.width; ++i) rest -= column[i] * own[i];
      for (std::size_t i = 0; i < panel.rows.size(); ++i)
        rest -= column[panel.width + i] * x[panel.rows[i]];
      own[j] = rest / column[j];
    }
  }
  for (std::size_t i = 0; i < x.size(); ++i) values[i] = x[order_.position[i]];
}

Result<void> SparseCholesky::invert(const Work& work) {
  inverse_.resize(order_.numbers);
  std::vector<double> scratch;
  std::vector<double> gathered;
  for (const FactorPanel& panel : order_.panels | std::views::reverse) {
    TRY(work.check());
    const auto gather = [&](std::size_t first, std::size_t count) {
      const std::size_t height = panel.rows.size() - first;
      if (gathered.size() < height * count) gathered.resize(height * count);
      const MatrixView strip = MatrixView::of(gathered.data(), height, count);
      visit_places(std::span(panel.rows).subspan(first), count, inverse_,
                   [&](double stored, std::size_t i, std::size_t j) { strip[i, j] = stored; });
      for (std::size_t j = 0; j < count; ++j) {
        for (std::size_t i = 0; i < j; ++i) strip[i, j] = strip[j, i];
      }
      return strip;
    };
    invert_panel(panel_view(panel, factor_), panel_view(panel, inverse_), std::cref(gather),
                 scratch);
  }
  return {};
}

}  // namespace labport::stats
