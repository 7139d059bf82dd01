// analyze_pedigree.
#include "base/reasons.h"
#include "tools/analysis/tool_list.h"
#include "tools/common/transaction.h"
#include "workspace/analysis/pedigree_analysis.h"
#include "workspace/analysis/run_analysis.h"

namespace labport::tools {
namespace {

struct KinshipArgs {
  Arg<std::string> sql{"A row a line, as from brapi_walk_pedigree with whole.", {.min = 1}};
  Arg<std::string> line{"Column.", "line"};
  Arg<std::string> parent1{"Column.", "parent1"};
  Arg<std::string> parent2{"Column.", "parent2"};
  Arg<std::int64_t> ploidy{"Even.", 2, {.min = 2, .max = 12}};
  Arg<std::optional<std::vector<std::string>>> lines{"Those in `pairs`; by default all, to 5,000.",
                                                     {.min = 1}};
  NameArg name = dataframe_name_arg();
};

struct KinshipResult {
  Inline<workspace::PedigreeSummary> summary;
  workspace::Handle lines;
  Omittable<workspace::Handle> pairs;
  Inline<CaveatKeys> caveats;
};

Result<KinshipResult> analyze_pedigree(AnalysisTools& tools, const KinshipArgs& args,
                                       runtime::Call& call) {
  if (*args.ploidy % 2 != 0) {
    return fail(kInvalidArguments, "`ploidy` must be even, as each parent gives half, but is {}.",
                *args.ploidy);
  }
  const workspace::PedigreeSpec spec{.line = *args.line,
                                     .parent1 = *args.parent1,
                                     .parent2 = *args.parent2,
                                     .ploidy = static_cast<int>(*args.ploidy),
                                     .lines = *args.lines};
  auto [summary, tables] = TRY(workspace::run_analysis(
      tools.sql_transaction(call), {.queries = {*args.sql}, .name = *args.name}, spec));
  return KinshipResult{.summary = {std::move(summary)},
                       .lines = tables.handles.at("lines"),
                       .pairs = tables.if_written("pairs"),
                       .caveats = tables.caveats.keys()};
}

}  // namespace

runtime::Tool kinship_tool(AnalysisTools& tools) {
  return runtime::make_tool(
      {.name = "analyze_pedigree",
       .description = "Inbreeding of each line, and additive relationships (A) of pairs."},
      tools, analyze_pedigree);
}

}  // namespace labport::tools
