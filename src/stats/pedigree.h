// Inbreeding and additive relationships from a pedigree, at any even ploidy.
//
// Founders and unknown parents are unrelated and not inbred, and there is no double reduction. The
// relationship matrix A is never formed whole: it is L D L', where L[i][k] is the share of line i
// that comes from its ancestor k, and D[k] the variance that k's own meiosis added.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/work.h"

namespace labport::stats {

inline constexpr std::uint32_t kUnknownParent = UINT32_MAX;

// Lines are numbered from 0, in any order.
struct Parentage {
  std::array<std::uint32_t, 2> parents{kUnknownParent, kUnknownParent};
  bool is_clone = false;  // A copy of its parent, who must be given as both.
};

// Lines of which each has the next as a parent, and the last has the first. Empty if there are
// none.
[[nodiscard]] std::vector<std::uint32_t> find_cycle(std::span<const Parentage> lines);

// A symmetric matrix, of which one half is kept.
class RelationshipTriangle {
 public:
  explicit RelationshipTriangle(std::size_t size) : values_(size * (size + 1) / 2) {}

  [[nodiscard]] double operator[](std::size_t i, std::size_t j) const {
    return values_[index(i, j)];
  }
  [[nodiscard]] double& operator[](std::size_t i, std::size_t j) { return values_[index(i, j)]; }

 private:
  static std::size_t index(std::size_t i, std::size_t j) {
    return i < j ? (j * (j + 1) / 2) + i : (i * (i + 1) / 2) + j;
  }

  std::vector<double> values_;
};

class Pedigree {
 public:
  // `lines` must have no cycle. Each distinct cross costs a step for each of its ancestors, and
  // memory is linear in the lines. Where a GenerationMatrix is quicker, and fits `spare_bytes`,
  // that is used instead.
  Pedigree(std::span<const Parentage> lines, int ploidy, double spare_bytes, const Work& work);

  // The chance that two of the line's alleles at a locus are identical by descent.
  [[nodiscard]] double inbreeding(std::uint32_t line) const {
    return nodes_[positions_[line]].inbreeding;
  }

  // 0 for a founder, and otherwise one more than the later parent's.
  [[nodiscard]] std::uint32_t generation(std::uint32_t line) const {
    return nodes_[positions_[line]].generation;
  }

  // Among these lines, in this order. A line's own is 1 + (ploidy - 1) × its inbreeding. Each line
  // costs a step for each ancestor of any of them.
  [[nodiscard]] RelationshipTriangle relationships(std::span<const std::uint32_t> lines,
                                                   const Work& work) const;

  // A line whose parents are positions before its own.
  struct Node {
    std::array<std::uint32_t, 2> parents{};
    std::uint32_t generation = 0;
    bool is_clone = false;
    double inbreeding = 0;
    double sampling_variance = 1;  // D.
  };

 private:
  void compute_inbreeding(double spare_bytes, const Work& work);

  int ploidy_;
  std::vector<Node> nodes_;               // By generation, with full sibs side by side.
  std::vector<std::uint32_t> positions_;  // Of each line in nodes_.
};

}  // namespace labport::stats
