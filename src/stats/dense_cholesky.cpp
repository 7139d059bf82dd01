#include "stats/dense_cholesky.h"

#include <algorithm>
#include <cmath>

namespace labport::stats {
namespace {

// Wider panels are halved, which turns nearly all the work into products.
constexpr std::size_t kNarrowPanel = 8;

void subtract_multiple(double* from, const double* values, double factor, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) from[i] -= values[i] * factor;
}

void divide_all(double* values, double divisor, std::size_t count) {
  const double factor = 1 / divisor;
  for (std::size_t i = 0; i < count; ++i) values[i] *= factor;
}

// rows = rows / lower, for a lower triangle.
void divide_by_triangle(const MatrixView& rows, const MatrixView& lower) {
  const std::size_t width = lower.columns;
  if (width <= kNarrowPanel) {
    for (std::size_t column = width; column-- > 0;) {
      for (std::size_t later = column + 1; later < width; ++later)
        subtract_multiple(&rows[0, column], &rows[0, later], lower[later, column], rows.rows);
      divide_all(&rows[0, column], lower[column, column], rows.rows);
    }
    return;
  }
  const std::size_t half = width / 2;
  const std::size_t rest = width - half;
  const MatrixView left = rows.block(0, 0, rows.rows, half);
  const MatrixView right = rows.block(0, half, rows.rows, rest);
  divide_by_triangle(right, lower.block(half, half, rest, rest));
  add_product(left, right, lower.block(half, 0, rest, half), {.scale = -1});
  divide_by_triangle(left, lower.block(0, 0, half, half));
}

}  // namespace

bool factor_panel(const MatrixView& panel) {
  const std::size_t width = panel.columns;
  if (width <= kNarrowPanel) {
    for (std::size_t column = 0; column < width; ++column) {
      double* const values = &panel[column, column];
      const std::size_t count = panel.rows - column;
      for (std::size_t earlier = 0; earlier < column; ++earlier)
        subtract_multiple(values, &panel[column, earlier], panel[column, earlier], count);
      if (!std::isgreater(*values, 0)) return false;
      divide_all(values, std::sqrt(*values), count);
    }
    return true;
  }
  const std::size_t half = width / 2;
  const MatrixView left = panel.block(0, 0, panel.rows, half);
  const MatrixView right = panel.block(half, half, panel.rows - half, width - half);
  if (!factor_panel(left)) return false;
  add_product(right, left.rows_from(half), left.block(half, 0, width - half, half).transposed(),
              {.scale = -1, .lower_only = true});
  return factor_panel(right);
}

// Takahashi's equations. With the panel's square L and rows B, U = B / L, and Z the inverse
// beyond the panel, the inverse has -ZU in the rows and inv(LL') + U'ZU in the square.
void invert_panel(const MatrixView& factor, const MatrixView& inverse, const InverseStrip& strip,
                  std::vector<double>& scratch) {
  const std::size_t width = factor.columns;
  const std::size_t height = factor.rows - width;
  const MatrixView divided = zero_matrix(scratch, factor.rows, width);
  for (std::size_t column = 0; column < width; ++column) {
    divided[column, column] = 1;
    std::copy_n(&factor[0, column] + width, height, &divided[0, column] + width);
  }
  divide_by_triangle(divided, factor.block(0, 0, width, width));
  const MatrixView square_inverse = divided.block(0, 0, width, width);
  const MatrixView u = divided.rows_from(width);

  for (std::size_t column = 0; column < width; ++column)
    std::fill_n(&inverse[0, column], inverse.rows, 0.0);
  const MatrixView below = inverse.rows_from(width);
  for (std::size_t first = 0; first < height; first += kPanelWidth) {
    const std::size_t count = std::min(kPanelWidth, height - first);
    const MatrixView z = strip(first, count);
    add_product(below.rows_from(first), z, u.block(first, 0, count, width), {.scale = -1});
    add_product(below.block(first, 0, count, width), z.rows_from(count).transposed(),
                u.rows_from(first + count), {.scale = -1});
  }
  const MatrixView square = inverse.block(0, 0, width, width);
  add_product(square, square_inverse.transposed(), square_inverse, {.lower_only = true});
  add_product(square, u.transposed(), below, {.scale = -1, .lower_only = true});
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t i = 0; i < j; ++i) square[i, j] = square[j, i];
  }
}

Result<void> invert_factored(const MatrixView& factor, const Work& work) {
  const std::size_t size = factor.columns;
  std::vector<double> scratch;
  for (std::size_t end = size; end > 0;) {
    TRY(work.check());
    const std::size_t start = (end - 1) / kPanelWidth * kPanelWidth;
    const MatrixView panel = factor.block(start, start, size - start, end - start);
    const auto strip = [&](std::size_t first, std::size_t count) {
      return factor.block(end + first, end + first, size - end - first, count);
    };
    invert_panel(panel, panel, strip, scratch);
    end = start;
  }
  return {};
}

}  // namespace labport::stats
