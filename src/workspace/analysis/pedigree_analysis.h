// Inbreeding and relationships from a table of lines and parents, as an analysis (run_analysis.h).
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace labport::workspace {

class AnalysisContext;

struct PedigreeSummary {
  std::string method;
  std::int64_t rows_used = 0;
  std::int64_t rows_dropped = 0;
  std::int64_t founders = 0;  // Lines of which neither parent is known.
  std::int64_t parents_without_record = 0;
  std::int64_t inbred_lines = 0;
  double mean_inbreeding = 0;
  double max_inbreeding = 0;
};

struct PedigreeSpec {
  static constexpr std::string_view kName = "pedigree";
  static constexpr std::array<std::string_view, 2> kTables{"lines", "pairs"};
  using Summary = PedigreeSummary;

  std::string line;
  std::string parent1;
  std::string parent2;
  int ploidy = 2;  // Even.
  std::optional<std::vector<std::string>> lines;
};

[[nodiscard]] Result<PedigreeSummary> analyze(AnalysisContext& context, const PedigreeSpec& spec);

}  // namespace labport::workspace
