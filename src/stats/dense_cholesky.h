// The Cholesky factor L of a symmetric matrix A = LL', and the inverse of A, a panel at a time.
//
// A *panel* is some adjacent columns of A, from the diagonal down: a square, of which only the
// lower triangle counts, on top of any further rows. Its row_step is 1.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "base/work.h"
#include "stats/matrix.h"

namespace labport::stats {

inline constexpr std::size_t kPanelWidth = 192;

// Replaces the square by its factor L, and the rows B below it by B / L'. The panel may have any
// width. False if the square is not positive definite, as far as rounding can tell.
[[nodiscard]] bool factor_panel(const MatrixView& panel);

// Gives columns of the part of the inverse that lies below and to the right of a panel: `count`
// of them from `first`, from the diagonal down, with both triangles of their square. The view
// need last only until the next call.
using InverseStrip = std::function<MatrixView(std::size_t first, std::size_t count)>;

// Writes the inverse's entries at the places of a factored panel, with both triangles of the
// square. It asks for strips of kPanelWidth columns. `inverse` may be `factor` itself.
void invert_panel(const MatrixView& factor, const MatrixView& inverse, const InverseStrip& strip,
                  std::vector<double>& scratch);

// Replaces the factor of a whole matrix by the lower triangle of that matrix's inverse.
[[nodiscard]] Result<void> invert_factored(const MatrixView& factor, const Work& work);

}  // namespace labport::stats
