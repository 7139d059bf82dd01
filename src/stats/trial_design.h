// Which terms a trial's layout supports, and which of its lines can be compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "stats/mixed_model.h"

namespace labport::stats {

using Codes = std::vector<std::uint32_t>;

// A code for each plot in each member. Only a code's equality and order matter. Any but `genotype`
// may be kNoEffect: environments and replicates without a code count as one, and a plot without a
// block, row or column has no such effect.
struct TrialLayout {
  Codes genotype;
  Codes environment;
  Codes replicate;
  Codes block;
  Codes row;
  Codes column;
};

// A factor with a level for each combination of codes that occurs, numbered in their order.
// kNoEffect counts as a code.
[[nodiscard]] ModelTerm combine_codes(std::initializer_list<std::span<const std::uint32_t>> parts);

// For each level of `areas`, its group: those that a chain of shared lines links. Groups are
// numbered from 0, by their first area.
[[nodiscard]] Codes link_areas(const ModelTerm& areas, const ModelTerm& lines);

enum class TrialTerm : std::uint8_t { genotype, genotype_environment, block, row, column };

struct OmittedTerm {
  enum class Cause : std::uint8_t { one_plot_a_level, constant_in_replicates, repeats_another };
  TrialTerm term{};
  Cause cause{};
  TrialTerm other{};  // The term that it repeats.
};

// How many environments number their rows and columns in each way.
struct Numbering {
  std::size_t by_environment = 0;
  std::size_t by_replicate = 0;  // Because a row and column pair repeats in the environment.
  std::size_t by_block = 0;      // Because a pair repeats in a replicate, but in no block.
  std::size_t plots_sharing_a_place = 0;  // Even within a block.
};

// A *cell* is one replicate of one environment. A *connected set* is the lines and cells that are
// linked by lines which cells share. Sets are numbered from 0, by their first cell.
struct TrialDesign {
  ModelTerm environments;
  ModelTerm cells;
  std::vector<TrialTerm> kinds;  // The first is `genotype`.
  std::vector<ModelTerm> terms;  // One of each of `kinds`.
  std::vector<OmittedTerm> omitted;
  Numbering numbering;
  std::uint32_t sets = 0;
  Codes set_of_line;
  Codes set_of_cell;

  [[nodiscard]] const ModelTerm& lines() const { return terms.front(); }
};

// The layout has at least one plot.
[[nodiscard]] TrialDesign design_trial(const TrialLayout& layout);

}  // namespace labport::stats
