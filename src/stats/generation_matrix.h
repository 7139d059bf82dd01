// The relationships among the lines that still have offspring to come, carried down a pedigree a
// generation at a time.
//
// A generation costs the square of their number, however many ancestors they have. So this suits a
// deep and narrow pedigree, as of recurrent selection, where tracing each cross would be quadratic.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stats/pedigree.h"

namespace labport::stats {

class GenerationMatrix {
 public:
  // `nodes` are by generation, and must outlive it. It allocates no matrix before add_generation().
  GenerationMatrix(std::span<const Pedigree::Node> nodes, int ploidy);

  // For the whole pedigree.
  [[nodiscard]] double steps() const { return steps_; }
  [[nodiscard]] double peak_bytes() const { return peak_bytes_; }

  // Takes in the next generation, whose inbreeding must be known.
  void add_generation();

  // Of two parents of a line in the generation after those added.
  [[nodiscard]] double relationship(std::uint32_t first, std::uint32_t second) const {
    return values_[(slots_[first] * (members_.size() + 1)) + slots_[second]];
  }

 private:
  std::span<const Pedigree::Node> nodes_;
  int ploidy_;
  std::vector<std::uint32_t> last_use_;  // The generation of each node's last offspring, or 0.
  double steps_ = 0;
  double peak_bytes_ = 0;

  std::uint32_t added_ = 0;             // Nodes.
  std::vector<std::uint32_t> members_;  // The node of each row.
  std::vector<std::uint32_t> slots_;    // The row of each node that is a member.
  std::vector<double> values_{0};       // With a last row and column of 0, for unknown parents.
};

}  // namespace labport::stats
