// Chooses the variables of a comparison, and reads each as numbers or as categories.
#pragma once

#include <string>
#include <vector>

#include "workspace/analysis/column_reader.h"
#include "workspace/analysis/comparison_analysis.h"

namespace labport::workspace {

// Either array has an entry for each row of the query, which is missing where the group is.
struct ComparedVariable {
  std::string name;
  bool is_numeric = false;
  std::vector<double> numbers;
  Labels levels;
};

struct ComparisonData {
  Labels groups;
  std::vector<ComparedVariable> variables;  // At least one.
};

// A variable is numeric if every value is a number. Unless `spec` names the variables, they are all
// the other columns but ids, dates, lists and measurements with text among them, each of which gets
// a warning. If it names a date, a list or such a measurement, that is refused.
[[nodiscard]] Result<ComparisonData> read_comparison(AnalysisContext& context,
                                                     const ComparisonSpec& spec);

}  // namespace labport::workspace
