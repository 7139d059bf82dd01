// analyze_survival.
#include "tools/analysis/tool_list.h"
#include "tools/common/transaction.h"
#include "workspace/analysis/run_analysis.h"
#include "workspace/analysis/survival_analysis.h"

namespace labport::tools {
namespace {

struct SurvivalArgs {
  Arg<std::string> sql{"A row a patient. Select their id too, to check for repeats.", {.min = 1}};
  Arg<std::string> time{"Follow-up time column."};
  Arg<std::string> event{"Column: 1 or true for the event, 0 or false if censored."};
  Arg<std::optional<std::string>> group{"Column of groups."};
  Arg<std::optional<std::string>> reference{"Baseline; by default the first."};
  NameArg name = dataframe_name_arg();
};

struct SurvivalResult {
  Inline<workspace::SurvivalSummary> summary;
  workspace::Handle curves;
  Omittable<workspace::Handle> all_groups;  // Only when `groups` has no room for them all.
  Omittable<std::string> notice;
  Inline<CaveatKeys> caveats;
};

Result<SurvivalResult> analyze_survival(AnalysisTools& tools, const SurvivalArgs& args,
                                        runtime::Call& call) {
  const workspace::SurvivalSpec spec{
      .time = *args.time, .event = *args.event, .group = *args.group, .reference = *args.reference};
  auto [summary, tables] = TRY(workspace::run_analysis(
      tools.sql_transaction(call), {.queries = {*args.sql}, .name = *args.name}, spec));
  SurvivalResult result{.summary = {std::move(summary)},
                        .curves = tables.handles.at("curves"),
                        .all_groups = tables.if_written("groups"),
                        .caveats = tables.caveats.keys()};
  if (result.all_groups) {
    result.notice = fmt::format("Only {} of {} groups are shown. `all_groups` has them all.",
                                result.summary.fields.groups.size(), result.all_groups->rowCount);
  }
  return result;
}

}  // namespace

runtime::Tool survival_tool(AnalysisTools& tools) {
  return runtime::make_tool(
      {.name = "analyze_survival",
       .description = "Kaplan-Meier medians, log-rank test and Cox hazard ratios. Plot `curves` as "
                      "step, with lower and upper."},
      tools, analyze_survival);
}

}  // namespace labport::tools
