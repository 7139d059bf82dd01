// Adjusting for many tests.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace labport::stats {

// Benjamini and Hochberg's q for each p: the lowest false discovery rate at which it is called.
[[nodiscard]] inline std::vector<double> q_values(std::span<const double> p) {
  std::vector<std::size_t> order(p.size());
  std::ranges::iota(order, std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t test) { return p[test]; });
  std::vector<double> q(p.size());
  double lowest = 1;
  for (std::size_t rank = p.size(); rank > 0; --rank) {
    const std::size_t test = order[rank - 1];
    lowest = std::min(lowest, static_cast<double>(p.size()) / static_cast<double>(rank) * p[test]);
    q[test] = lowest;
  }
  return q;
}

}  // namespace labport::stats
