// A test of each variable among groups, with q values, as an analysis (run_analysis.h).
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace labport::workspace {

class AnalysisContext;

struct GroupSize {
  std::string group;
  std::int64_t n = 0;
};

struct TestedVariable {
  std::string variable;
  std::string test;
  double p = 1;
  double q = 1;
};

struct ComparisonSummary {
  std::string method;
  std::int64_t rows_used = 0;
  std::int64_t rows_dropped = 0;
  std::int64_t group_count = 0;
  std::vector<GroupSize> groups;  // The first few, if there are very many.
  std::int64_t variables_tested = 0;
  std::vector<TestedVariable> strongest;  // The few with the lowest p.
};

struct ComparisonSpec {
  static constexpr std::string_view kName = "comparison";
  static constexpr std::array<std::string_view, 2> kTables{"tests", "summaries"};
  using Summary = ComparisonSummary;

  std::string group;
  std::optional<std::vector<std::string>> variables;
};

[[nodiscard]] Result<ComparisonSummary> analyze(AnalysisContext& context,
                                                const ComparisonSpec& spec);

}  // namespace labport::workspace
