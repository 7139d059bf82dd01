#include "tools/analysis/analysis_tools.h"

#include "tools/analysis/tool_list.h"

namespace labport::tools {

void add_analysis_tools(runtime::Registry& registry, AnalysisTools& tools) {
  const auto add = [&](runtime::Tool tool) {
    tool.info.effect = runtime::Effect::creates;
    tool.info.background = true;
    registry.add(std::move(tool));
  };
  registry.begin_toolsets({"workspace", "analysis"});
  add(kinship_tool(tools));
  add(trial_tool(tools));
  add(markers_tool(tools));
  add(survival_tool(tools));
  add(comparison_tool(tools));
  registry.add_instructions(
      "Rank lines by analyze_trial, not plain means. Compare cohorts by analyze_survival and "
      "compare_groups.");
  add_analysis_prompts(registry);
}

}  // namespace labport::tools
