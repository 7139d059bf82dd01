// Turns rows of a line and its parents, as breeders keep them, into a pedigree.
#pragma once

#include <string>
#include <vector>

#include "stats/pedigree.h"
#include "workspace/analysis/pedigree_analysis.h"

namespace labport::workspace {

struct PedigreeRecords {
  std::vector<std::string> names;       // Of the lines and their parents, sorted.
  std::vector<stats::Parentage> lines;  // For each name. There is no cycle.
  std::size_t rows = 0;
  std::size_t rows_used = 0;  // One for each line that has a record.
};

// Refuses a cycle, and two records of a line that disagree. Warns of each guess that it makes.
[[nodiscard]] Result<PedigreeRecords> read_pedigree(AnalysisContext& context,
                                                    const PedigreeSpec& spec);

}  // namespace labport::workspace
