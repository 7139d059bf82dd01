// analyze_markers.
#include "tools/analysis/tool_list.h"
#include "tools/common/transaction.h"
#include "workspace/analysis/marker_analysis.h"
#include "workspace/analysis/run_analysis.h"

namespace labport::tools {
namespace {

struct MarkersArgs {
  Arg<std::string> sql{"A row a call.", {.min = 1}};
  Arg<std::optional<std::string>> line{"Default line or germplasmDbId."};
  Arg<std::optional<std::string>> marker{"Default marker or variantDbId."};
  Arg<std::string> dosage{"0 to ploidy.", "dosage"};
  Arg<std::int64_t> ploidy{"Of all.", 2, {.min = 1, .max = 12}};
  Arg<double> min_maf{"To keep.", 0, {.min = 0, .max = 0.5}};
  Arg<double> max_missing{"Of a marker.", 1, {.min = 0, .max = 1}};
  Arg<std::optional<std::string>> phenotypes{"SQL giving line, value."};
  Arg<std::optional<std::vector<std::string>>> lines{"In pairs; else all.", {.min = 1}};
  NameArg name = dataframe_name_arg();
};

struct MarkersResult {
  Inline<workspace::MarkerSummary> summary;
  workspace::Handle lines;
  workspace::Handle markers;
  Omittable<workspace::Handle> pairs;
  Inline<CaveatKeys> caveats;
};

Result<MarkersResult> analyze_markers(AnalysisTools& tools, const MarkersArgs& args,
                                      runtime::Call& call) {
  const workspace::MarkerSpec spec{.line = *args.line,
                                   .marker = *args.marker,
                                   .dosage = *args.dosage,
                                   .ploidy = *args.ploidy,
                                   .min_maf = *args.min_maf,
                                   .max_missing = *args.max_missing,
                                   .has_phenotypes = args.phenotypes->has_value(),
                                   .lines = *args.lines};
  workspace::AnalysisCall analysis{.queries = {*args.sql}, .name = *args.name};
  if (const std::optional<std::string>& phenotypes = *args.phenotypes)
    analysis.queries.push_back(*phenotypes);
  auto [summary, tables] =
      TRY(workspace::run_analysis(tools.sql_transaction(call), analysis, spec));
  return MarkersResult{.summary = {std::move(summary)},
                       .lines = tables.handles.at("lines"),
                       .markers = tables.handles.at("markers"),
                       .pairs = tables.if_written("pairs"),
                       .caveats = tables.caveats.keys()};
}

}  // namespace

runtime::Tool markers_tool(AnalysisTools& tools) {
  return runtime::make_tool(
      {.name = "analyze_markers",
       .description =
           "Marker checks and genomic relationships from calls or a VCF. With phenotypes, "
           "GBLUP, even of untested lines."},
      tools, analyze_markers);
}

}  // namespace labport::tools
