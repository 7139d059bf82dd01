// Reads and checks the calls and phenotypes of analyze_markers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "stats/markers.h"
#include "workspace/analysis/marker_analysis.h"

namespace labport::workspace {

struct MarkerCalls {
  std::vector<std::string> lines;  // Both sorted.
  std::vector<std::string> markers;
  stats::Dosages dosages;
  std::size_t rows = 0;
  std::size_t called = 0;
  double bytes_freed = 0;  // Of those that the context counts as read.
};

[[nodiscard]] Result<MarkerCalls> read_marker_calls(AnalysisContext& context,
                                                    const MarkerSpec& spec);

// Only of lines that are called, in their order.
struct LinePhenotypes {
  std::vector<std::uint32_t> lines;
  std::vector<double> values;
  std::size_t rows = 0;
};

[[nodiscard]] Result<LinePhenotypes> read_line_phenotypes(AnalysisContext& context,
                                                          const MarkerCalls& calls,
                                                          const std::vector<bool>& is_called);

}  // namespace labport::workspace
