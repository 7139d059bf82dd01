// compare_groups.
#include "runtime/fit_result.h"
#include "tools/analysis/tool_list.h"
#include "tools/common/transaction.h"
#include "workspace/analysis/comparison_analysis.h"
#include "workspace/analysis/run_analysis.h"

namespace labport::tools {
namespace {

struct ComparisonArgs {
  Arg<std::string> sql{"A row a subject.", {.min = 1}};
  Arg<std::string> group{"Column of groups."};
  Arg<std::optional<std::vector<std::string>>> variables{"Columns; by default all but ids.",
                                                         {.min = 1}};
  NameArg name = dataframe_name_arg();
};

struct ComparisonResult {
  Inline<workspace::ComparisonSummary> summary;
  workspace::Handle tests;
  workspace::Handle summaries;
  Omittable<std::string> notice;
  Inline<CaveatKeys> caveats;
};

Result<ComparisonResult> compare_groups(AnalysisTools& tools, const ComparisonArgs& args,
                                        runtime::Call& call) {
  constexpr std::size_t kMostSummaryBytes = 12'000;  // The warnings are there three times.
  auto [summary, tables] = TRY(workspace::run_analysis(
      tools.sql_transaction(call), {.queries = {*args.sql}, .name = *args.name},
      workspace::ComparisonSpec{.group = *args.group, .variables = *args.variables}));
  const bool is_cut = runtime::cut_to_fit(summary, kMostSummaryBytes) ||
                      std::ssize(summary.groups) < summary.group_count;
  ComparisonResult result{.summary = {std::move(summary)},
                          .tests = tables.handles.at("tests"),
                          .summaries = tables.handles.at("summaries"),
                          .caveats = tables.caveats.keys()};
  if (is_cut) result.notice = "The lists here are cut short. `summaries` has every group.";
  return result;
}

}  // namespace

runtime::Tool comparison_tool(AnalysisTools& tools) {
  return runtime::make_tool(
      {.name = "compare_groups",
       .description = "Which variables differ among groups: a rank, Fisher or chi-square test of "
                      "each, with q values, and medians or counts."},
      tools, compare_groups);
}

}  // namespace labport::tools
