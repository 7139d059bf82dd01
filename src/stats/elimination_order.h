// The order in which to eliminate sparse equations, and the shape of their Cholesky factor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace labport::stats {

// A place in a symmetric matrix, which also stands for its mirror image.
struct MatrixPlace {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
};

// Adjacent columns of the factor, stored as one dense panel: see dense_cholesky.h.
struct FactorPanel {
  std::uint32_t first = 0;
  std::uint32_t width = 0;
  std::vector<std::uint32_t> rows;  // Those below its square, ascending.
  std::size_t offset = 0;           // Of its numbers, among those of all panels.

  [[nodiscard]] std::size_t height() const { return width + rows.size(); }
};

struct EliminationOrder {
  std::vector<std::uint32_t> position;  // Of each equation. Panels count in positions.
  std::vector<FactorPanel> panels;
  std::vector<std::uint32_t> panel_at;  // For each position.
  std::size_t numbers = 0;              // In all panels.
};

// Orders by approximate minimum degree, so that the many small effects go first, and then joins
// columns into panels wherever dense arithmetic is quicker. `places` has each place once, and the
// whole diagonal. Gives nothing, without delay, if the factor has more than `most_numbers`.
[[nodiscard]] std::optional<EliminationOrder> order_equations(std::uint32_t size,
                                                              std::span<const MatrixPlace> places,
                                                              std::size_t most_numbers);

}  // namespace labport::stats
