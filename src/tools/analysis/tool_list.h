// The tools of the analysis toolset, each made in a file of its own.
#pragma once

#include "tools/analysis/analysis_tools.h"

namespace labport::tools {

[[nodiscard]] runtime::Tool trial_tool(AnalysisTools& tools);
[[nodiscard]] runtime::Tool markers_tool(AnalysisTools& tools);
[[nodiscard]] runtime::Tool survival_tool(AnalysisTools& tools);
[[nodiscard]] runtime::Tool comparison_tool(AnalysisTools& tools);
[[nodiscard]] runtime::Tool kinship_tool(AnalysisTools& tools);

// Those that the sources' tools, which must have been added, can serve.
void add_analysis_prompts(runtime::Registry& registry);

}  // namespace labport::tools
