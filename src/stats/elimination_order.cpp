#include "stats/elimination_order.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>
#include <limits>
#include <numeric>
#include <ranges>

#include "stats/dense_cholesky.h"

namespace labport::stats {
namespace {

using Positions = std::vector<std::uint32_t>;
constexpr std::uint32_t kNoParent = std::numeric_limits<std::uint32_t>::max();

// Equations with few neighbours, no two of them neighbours of each other. Minimum degree would take
// them first too, but would go through all the plots of a replicate for each one.
struct SmallEquations {
  std::vector<bool> is_small;
  std::vector<Positions> neighbours;  // Of those that are small, and of some others.
};

SmallEquations find_small_equations(std::uint32_t size, std::span<const MatrixPlace> places) {
  constexpr std::size_t kMostNeighbours = 13;  // A line's three plots, with every term.
  SmallEquations found{.is_small = std::vector<bool>(size),
                       .neighbours = std::vector<Positions>(size)};
  for (const auto [row, column] : places) {
    if (row == column) continue;
    if (found.neighbours[row].size() <= kMostNeighbours) found.neighbours[row].push_back(column);
    if (found.neighbours[column].size() <= kMostNeighbours) found.neighbours[column].push_back(row);
  }
  for (std::size_t count = 0; count <= kMostNeighbours; ++count) {
    for (std::uint32_t i = 0; i < size; ++i) {
      if (found.neighbours[i].size() != count) continue;
      found.is_small[i] = std::ranges::none_of(
          found.neighbours[i], [&](std::uint32_t other) { return found.is_small[other]; });
    }
  }
  return found;
}

// The lower triangle once the small equations are eliminated, which links their neighbours.
Eigen::SparseMatrix<float> pattern_without(const SmallEquations& small,
                                           std::span<const MatrixPlace> places) {
  std::vector<Eigen::Triplet<float>> lower;
  const auto add = [&](std::uint32_t row, std::uint32_t column) {
    lower.emplace_back(static_cast<int>(std::max(row, column)),
                       static_cast<int>(std::min(row, column)), 1.0F);
  };
  for (const auto [row, column] : places) {
    if (row == column || (!small.is_small[row] && !small.is_small[column])) add(row, column);
  }
  for (std::size_t equation = 0; equation < small.is_small.size(); ++equation) {
    const Positions& linked = small.neighbours[equation];
    for (std::size_t i = 0; small.is_small[equation] && i < linked.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) add(linked[i], linked[j]);
    }
  }
  const auto size = static_cast<Eigen::Index>(small.is_small.size());
  Eigen::SparseMatrix<float> pattern(size, size);
  pattern.setFromTriplets(lower.begin(), lower.end());
  return pattern;
}

Positions minimum_degree_positions(std::uint32_t size, std::span<const MatrixPlace> places) {
  const SmallEquations small = find_small_equations(size, places);
  Eigen::SparseMatrix<float> pattern = pattern_without(small, places);
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(pattern.selfadjointView<Eigen::Lower>(), order);
  Positions position(size);
  std::uint32_t next = 0;
  for (const bool takes_small : {true, false}) {
    for (std::uint32_t i = 0; i < size; ++i) {
      const auto equation = static_cast<std::size_t>(order.indices()[i]);
      if (small.is_small[equation] == takes_small) position[equation] = next++;
    }
  }
  return position;
}

// A column's parent is the first row below the diagonal in which the factor has a number.
struct EliminationTree {
  Positions parent;
  Positions rows_below;
};

// Row r of the factor has a number in every column on the tree's paths from its own places to r.
std::optional<EliminationTree> elimination_tree(const Positions& position,
                                                std::span<const MatrixPlace> places,
                                                std::size_t most_numbers) {
  const std::size_t size = position.size();
  std::vector<Positions> columns_of_row(size);
  for (const MatrixPlace& place : places) {
    const auto [column, row] = std::minmax(position[place.row], position[place.column]);
    columns_of_row[row].push_back(column);
  }
  EliminationTree tree{.parent = Positions(size, kNoParent), .rows_below = Positions(size)};
  Positions last_row(size);
  std::size_t numbers = 0;
  for (std::uint32_t row = 0; row < size; ++row) {
    last_row[row] = row;
    for (std::uint32_t column : columns_of_row[row]) {
      for (; last_row[column] != row; column = tree.parent[column]) {
        if (tree.parent[column] == kNoParent) tree.parent[column] = row;
        last_row[column] = row;
        ++tree.rows_below[column];
        ++numbers;
      }
    }
    if (numbers > most_numbers) return std::nullopt;
  }
  return tree;
}

// In multiplications. Spreading a panel's product over later panels costs about as much as
// kSpreading more columns would.
double panel_cost(double width, double rows_below) {
  constexpr double kSpreading = 24;
  return (width * width * ((width / 3) + rows_below)) +
         ((width + kSpreading) * rows_below * rows_below);
}

// Joins each column's group to its parent's where one panel costs less than two. Gives, for each
// column, the last column of its group.
Positions group_columns(const EliminationTree& tree) {
  const std::size_t size = tree.parent.size();
  Positions children(size);
  std::ranges::iota(children, 0U);
  // A parent takes its tallest child first, as that one adds the fewest zeros.
  std::ranges::stable_sort(children, {}, [&](std::uint32_t child) {
    return std::pair(tree.parent[child], size - tree.rows_below[child]);
  });
  Positions width(size, 1);
  Positions group(size);
  for (const std::uint32_t child : children) {
    const std::uint32_t parent = tree.parent[child];
    group[child] = child;
    if (parent == kNoParent) continue;
    const double apart = panel_cost(width[child], tree.rows_below[child]) +
                         panel_cost(width[parent], tree.rows_below[parent]);
    if (panel_cost(width[child] + width[parent], tree.rows_below[parent]) > apart) continue;
    width[parent] += width[child];
    group[child] = parent;
  }
  for (std::uint32_t& last : group | std::views::reverse) last = group[last];
  return group;
}

// Makes each group's columns adjacent, and cuts the group into panels.
EliminationOrder cut_into_panels(Positions position, const Positions& group) {
  Positions columns(group.size());
  std::ranges::iota(columns, 0U);
  std::ranges::stable_sort(columns, {}, [&](std::uint32_t column) { return group[column]; });
  EliminationOrder order;
  Positions moved_to(group.size());
  for (std::uint32_t i = 0; i < columns.size(); ++i) {
    moved_to[columns[i]] = i;
    if (i == 0 || group[columns[i]] != group[columns[i - 1]] ||
        order.panels.back().width == kPanelWidth) {
      order.panels.push_back({.first = i});
    }
    ++order.panels.back().width;
    order.panel_at.push_back(static_cast<std::uint32_t>(order.panels.size() - 1));
  }
  for (std::uint32_t& one : position) one = moved_to[one];
  order.position = std::move(position);
  return order;
}

// A panel has the rows of its own places, and those that earlier panels hand on to it.
void find_panel_rows(EliminationOrder& order, std::span<const MatrixPlace> places) {
  for (const MatrixPlace& place : places) {
    const auto [column, row] = std::minmax(order.position[place.row], order.position[place.column]);
    order.panels[order.panel_at[column]].rows.push_back(row);
  }
  Positions last_seen_in(order.position.size(), kNoParent);
  for (FactorPanel& panel : order.panels) {
    std::erase_if(panel.rows, [&](std::uint32_t row) {
      return row < panel.first + panel.width ||
             std::exchange(last_seen_in[row], panel.first) == panel.first;
    });
    std::ranges::sort(panel.rows);
    panel.rows.shrink_to_fit();
    panel.offset = order.numbers;
    order.numbers += panel.height() * panel.width;
    if (!panel.rows.empty())
      order.panels[order.panel_at[panel.rows.front()]].rows.append_range(panel.rows);
  }
}

}  // namespace

std::optional<EliminationOrder> order_equations(std::uint32_t size,
                                                std::span<const MatrixPlace> places,
                                                std::size_t most_numbers) {
  Positions position = minimum_degree_positions(size, places);
  const std::optional<EliminationTree> tree = elimination_tree(position, places, most_numbers);
  if (!tree) return std::nullopt;
  EliminationOrder order = cut_into_panels(std::move(position), group_columns(*tree));
  find_panel_rows(order, places);
  if (order.numbers > most_numbers) return std::nullopt;
  return order;
}

}  // namespace labport::stats
