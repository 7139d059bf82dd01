// analyze_trial.
#include "tools/analysis/tool_list.h"
#include "tools/common/transaction.h"
#include "workspace/analysis/run_analysis.h"
#include "workspace/analysis/trial_analysis.h"

namespace labport::tools {
namespace {

struct TrialArgs {
  using ColumnArg = Arg<std::optional<std::string>>;
  Arg<std::string> sql{"A row a plot.", {.min = 1}};
  ColumnArg value{"Trait values."};
  ColumnArg genotype{"Lines."};
  ColumnArg environment{"Site and year."};
  ColumnArg replicate{"Complete blocks."};
  ColumnArg block{"Incomplete blocks."};
  ColumnArg row{"Field row."};
  ColumnArg column{"Field column."};
  ColumnArg by{"A fit for each value, such as variable."};
  NameArg name = dataframe_name_arg();
};

struct TrialFitResult {
  std::string by;
  Inline<std::optional<workspace::TrialFigures>> figures;
  Omittable<std::string> refused;
};

struct TrialResult {
  std::string method;
  std::int64_t rows_used = 0;
  std::int64_t rows_dropped = 0;
  Inline<std::optional<workspace::TrialFigures>> figures;  // Without `by`.
  Omittable<std::vector<workspace::RankedLine>> ranking;
  Omittable<std::vector<TrialFitResult>> fits;  // With `by`.
  workspace::Handle genotypes;
  workspace::Handle residuals;
  Omittable<workspace::Handle> all_fits;  // Only when `fits` has no room for them all.
  Omittable<std::string> notice;
  std::vector<std::string> notes;
  Inline<CaveatKeys> caveats;
};

Result<TrialResult> analyze_trial(AnalysisTools& tools, const TrialArgs& args,
                                  runtime::Call& call) {
  const workspace::TrialSpec spec{.value = *args.value,
                                  .genotype = *args.genotype,
                                  .environment = *args.environment,
                                  .replicate = *args.replicate,
                                  .block = *args.block,
                                  .row = *args.row,
                                  .column = *args.column,
                                  .by = *args.by};
  auto [summary, tables] = TRY(workspace::run_analysis(
      tools.sql_transaction(call), {.queries = {*args.sql}, .name = *args.name}, spec));
  TrialResult result{.method = std::move(summary.method),
                     .rows_used = summary.rows_used,
                     .rows_dropped = summary.rows_dropped,
                     .genotypes = tables.handles.at("genotypes"),
                     .residuals = tables.handles.at("residuals"),
                     .all_fits = tables.if_written("fits"),
                     .notes = tables.caveats.notes(),
                     .caveats = tables.caveats.keys()};
  if (!spec.by) {
    result.figures = {summary.fits.front().figures};
    if (summary.ranking.empty()) return result;
    result.notice = fmt::format(
        "`ranking` has the {} highest BLUEs. `genotypes` has every line, in that order.",
        summary.ranking.size());
    result.ranking = std::move(summary.ranking);
    return result;
  }
  std::vector<TrialFitResult>& fits = result.fits.emplace();
  for (const workspace::TrialGroupFit& fit : summary.fits) {
    fits.push_back({.by = fit.by, .figures = {fit.figures}});
    if (fit.refused) fits.back().refused = *fit.refused;
  }
  if (result.all_fits) {
    result.notice = fmt::format("Only {} of {} fits are shown. `all_fits` has them all.",
                                fits.size(), result.all_fits->rowCount);
  }
  return result;
}

}  // namespace

runtime::Tool trial_tool(AnalysisTools& tools) {
  return runtime::make_tool(
      {.name = "analyze_trial",
       .description =
           "Rank lines by adjusted means (REML BLUEs, BLUPs), with heritability and outliers. "
           "Arguments name columns; brapi_load_plots' table needs none."},
      tools, analyze_trial);
}

}  // namespace labport::tools
