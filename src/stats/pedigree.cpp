#include "stats/pedigree.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "stats/generation_matrix.h"

namespace labport::stats {
namespace {

using PedigreeNode = Pedigree::Node;

// A share below this is dropped. It could not show in a result, and would go on halving into
// subnormal numbers, which are slow.
constexpr double kNegligibleShare = 1e-100;

// Each line before its parents. A line on a cycle is left out, and so are its ancestors.
std::vector<std::uint32_t> offspring_first(std::span<const Parentage> lines) {
  std::vector<std::uint32_t> waiting(lines.size());  // Offspring that are not yet listed.
  for (const Parentage& line : lines) {
    for (const std::uint32_t parent : line.parents) {
      if (parent != kUnknownParent) ++waiting[parent];
    }
  }
  std::vector<std::uint32_t> order;
  for (std::uint32_t line = 0; line < lines.size(); ++line) {
    if (waiting[line] == 0) order.push_back(line);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const std::uint32_t parent : lines[order[i]].parents) {
      if (parent != kUnknownParent && --waiting[parent] == 0) order.push_back(parent);
    }
  }
  return order;
}

// Finds the relationship of two lines by passing their shares up to their ancestors, a generation
// at a time, so that each ancestor is visited once with the sum over all its paths.
class AncestorTracer {
 public:
  explicit AncestorTracer(std::span<const PedigreeNode> nodes)
      : nodes_(nodes),
        shares_(nodes.size()),
        reached_(nodes.empty() ? 0 : nodes.back().generation + 1) {}

  // For every cross of the pedigree, if each had as many ancestors as it could.
  [[nodiscard]] double most_steps() const {
    double steps = 0;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].parents[1] == kUnknownParent) continue;
      steps += std::min(std::exp2(nodes_[i].generation + 1), static_cast<double>(i));
    }
    return steps;
  }

  // The sampling variance of both lines and of all their ancestors must be known.
  double relationship(std::uint32_t first, std::uint32_t second) {
    pass(first, {.first = 1});
    pass(second, {.second = 1});
    double sum = 0;
    const std::uint32_t latest = std::max(nodes_[first].generation, nodes_[second].generation);
    for (std::uint32_t generation = latest + 1; generation-- > 0;) {
      for (const std::uint32_t line : reached_[generation]) {
        const Shares shares = std::exchange(shares_[line], {});
        sum += shares.first * shares.second * nodes_[line].sampling_variance;
        for (const std::uint32_t parent : nodes_[line].parents) {
          if (parent != kUnknownParent) pass(parent, {halved(shares.first), halved(shares.second)});
        }
      }
      reached_[generation].clear();
    }
    return sum;
  }

 private:
  struct Shares {
    double first = 0;
    double second = 0;
  };

  static double halved(double share) { return share > kNegligibleShare ? share / 2 : 0; }

  void pass(std::uint32_t line, Shares added) {
    if (added.first + added.second == 0) return;
    Shares& shares = shares_[line];
    if (shares.first + shares.second == 0) reached_[nodes_[line].generation].push_back(line);
    shares.first += added.first;
    shares.second += added.second;
  }

  std::span<const PedigreeNode> nodes_;
  std::vector<Shares> shares_;
  std::vector<std::vector<std::uint32_t>> reached_;  // By generation.
};

// The nodes at `wanted` and their ancestors, in the same order. Changes `wanted` to their
// positions.
std::vector<PedigreeNode> with_ancestors(std::span<const PedigreeNode> nodes,
                                         std::span<std::uint32_t> wanted) {
  std::vector<bool> is_kept(nodes.size());
  for (const std::uint32_t position : wanted) is_kept[position] = true;
  for (std::size_t i = nodes.size(); i-- > 0;) {
    for (const std::uint32_t parent : nodes[i].parents) {
      if (is_kept[i] && parent != kUnknownParent) is_kept[parent] = true;
    }
  }
  std::vector<PedigreeNode> kept;
  std::vector<std::uint32_t> positions(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!is_kept[i]) continue;
    positions[i] = static_cast<std::uint32_t>(kept.size());
    for (std::uint32_t& parent : kept.emplace_back(nodes[i]).parents) {
      if (parent != kUnknownParent) parent = positions[parent];
    }
  }
  for (std::uint32_t& position : wanted) position = positions[position];
  return kept;
}

// Sets `column` to A's entries for `line` and each node up to it: its shares go up, are weighted by
// D, and come down again (Colleau's method).
void relate_to_earlier(std::span<const PedigreeNode> nodes, std::uint32_t line,
                       std::vector<double>& column) {
  column.assign(line + 1, 0);
  column[line] = 1;
  for (std::size_t i = column.size(); i-- > 0;) {
    if (column[i] <= kNegligibleShare) continue;
    for (const std::uint32_t parent : nodes[i].parents) {
      if (parent != kUnknownParent) column[parent] += column[i] / 2;
    }
  }
  for (std::size_t i = 0; i < column.size(); ++i) {
    double value = column[i] * nodes[i].sampling_variance;
    for (const std::uint32_t parent : nodes[i].parents) {
      if (parent != kUnknownParent) value += column[parent] / 2;
    }
    column[i] = value > kNegligibleShare ? value : 0;
  }
}

}  // namespace

std::vector<std::uint32_t> find_cycle(std::span<const Parentage> lines) {
  std::vector<bool> is_listed(lines.size());
  for (const std::uint32_t line : offspring_first(lines)) is_listed[line] = true;
  // Each line that is left has an offspring that is left, so going down must come round.
  std::vector<std::uint32_t> offspring(lines.size());
  std::uint32_t start = kUnknownParent;
  for (std::uint32_t line = 0; line < lines.size(); ++line) {
    if (is_listed[line]) continue;
    start = line;
    for (const std::uint32_t parent : lines[line].parents) {
      if (parent != kUnknownParent) offspring[parent] = line;
    }
  }
  if (start == kUnknownParent) return {};
  for (std::size_t step = 0; step < lines.size(); ++step) start = offspring[start];
  std::vector<std::uint32_t> cycle{start};
  while (offspring[cycle.back()] != start) cycle.push_back(offspring[cycle.back()]);
  std::ranges::reverse(cycle);
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));
  return cycle;
}

Pedigree::Pedigree(std::span<const Parentage> lines, int ploidy, double spare_bytes,
                   const Work& work)
    : ploidy_(ploidy), positions_(lines.size()) {
  std::vector<std::uint32_t> order = offspring_first(lines);
  std::vector<std::uint32_t> generations(lines.size());
  for (const std::uint32_t line : order | std::views::reverse) {
    for (const std::uint32_t parent : lines[line].parents) {
      if (parent == kUnknownParent) continue;
      generations[line] = std::max(generations[line], generations[parent] + 1);
    }
  }
  std::ranges::sort(order, {}, [&](std::uint32_t line) {
    const auto [first, second] = std::ranges::minmax(lines[line].parents);
    return std::array{generations[line], first, second, line};
  });
  nodes_.reserve(lines.size());
  for (const std::uint32_t line : order) {
    positions_[line] = static_cast<std::uint32_t>(nodes_.size());
    Node& node = nodes_.emplace_back(lines[line].parents, generations[line], lines[line].is_clone);
    for (std::uint32_t& parent : node.parents) {
      if (parent != kUnknownParent) parent = positions_[parent];
    }
    std::ranges::sort(node.parents);
  }
  compute_inbreeding(spare_bytes, work);
}

void Pedigree::compute_inbreeding(double spare_bytes, const Work& work) {
  constexpr std::size_t kLinesPerReport = 256;
  AncestorTracer tracer(nodes_);
  GenerationMatrix matrix(nodes_, ploidy_);
  const bool by_matrix = matrix.peak_bytes() <= spare_bytes && matrix.steps() < tracer.most_steps();
  double between_parents = 0;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (i % kLinesPerReport == 0) {
      work.report({.stage = "inbreeding", .done = i, .total = nodes_.size()});
    }
    Node& node = nodes_[i];
    const auto [first, second] = node.parents;
    if (by_matrix && i > 0 && node.generation > nodes_[i - 1].generation) matrix.add_generation();
    if (second == kUnknownParent) {
      between_parents = 0;
    } else if (first == second) {
      between_parents = 1 + ((ploidy_ - 1) * nodes_[first].inbreeding);
    } else if (node.parents != nodes_[i - 1].parents) {
      between_parents =
          by_matrix ? matrix.relationship(first, second) : tracer.relationship(first, second);
    }
    // Two alleles come from different gametes, or above diploids also from the same one.
    double excess = between_parents / 2;
    for (const std::uint32_t parent : node.parents) {
      if (parent == kUnknownParent) continue;
      excess += (ploidy_ - 2) * nodes_[parent].inbreeding / 4;
      node.sampling_variance -= (1 + nodes_[parent].inbreeding) / 4;
    }
    node.inbreeding =
        node.is_clone ? nodes_[first].inbreeding : std::min(1.0, excess / (ploidy_ - 1));
    if (node.is_clone) node.sampling_variance = 0;
  }
}

RelationshipTriangle Pedigree::relationships(std::span<const std::uint32_t> lines,
                                             const Work& work) const {
  std::vector<std::uint32_t> wanted(lines.size());
  std::ranges::transform(lines, wanted.begin(),
                         [&](std::uint32_t line) { return positions_[line]; });
  const std::vector<Node> nodes = with_ancestors(nodes_, wanted);
  RelationshipTriangle triangle(lines.size());
  std::vector<double> column;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    work.report({.stage = "relationships", .done = i, .total = wanted.size()});
    relate_to_earlier(nodes, wanted[i], column);
    for (std::size_t j = 0; j < wanted.size(); ++j) {
      if (wanted[j] < wanted[i]) triangle[i, j] = column[wanted[j]];
    }
    triangle[i, i] = 1 + ((ploidy_ - 1) * nodes[wanted[i]].inbreeding);
  }
  return triangle;
}

}  // namespace labport::stats
