#include "workspace/analysis/trial_analysis.h"

#include <algorithm>

#include "base/json.h"
#include "base/json_reflection.h"
#include "base/text.h"
#include "stats/reasons.h"
#include "workspace/analysis/context.h"
#include "workspace/analysis/trial_checks.h"
#include "workspace/analysis/trial_output.h"
#include "workspace/analysis/trial_report.h"

namespace labport::workspace {
namespace {

constexpr std::string_view kTrialMethod =
    "Linear mixed model, by average-information REML. BLUPs, variances, residuals and Cullis "
    "heritability are from the fit with random genotypes. BLUEs are from a second fit with fixed "
    "genotypes, with equal weight for each environment. Outliers: studentized residual, Bonferroni "
    "5%.";

// What a row costs beside the equations: its codes in the layout and design, and its results.
constexpr double kBytesPerPlot = 200;

// The rows of one fit.
struct TrialGroup {
  std::string name;
  RowNumbers rows;
  Caveats caveats;
};

std::vector<TrialGroup> group_rows(const TrialTable& table) {
  const bool has_by = !table.by.name.empty();
  std::vector<TrialGroup> groups(has_by ? table.by.labels.names.size() : 1);
  for (std::uint32_t row = 0; row < table.values.size(); ++row) {
    if (!table.genotype.has(row) || (has_by && !table.by.has(row))) continue;
    groups[has_by ? table.by.labels.codes[row] : 0].rows.push_back(row);
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (has_by) groups[i].name = table.by.labels.names[i];
    groups[i].rows = usable_plots(table, groups[i].rows, groups[i].caveats);
  }
  return groups;
}

Result<FittedTrial> fit_group(const TrialTable& table, TrialGroup& group, double memory_bytes,
                              const Work& work) {
  if (group.rows.empty())
    return fail(stats::kCannotAnalyze, "No plot has a number in {}.", quote(table.value_name));
  const stats::TrialLayout layout = table.layout_of(group.rows);
  TRY(check_one_fit(table, group.rows, layout, group.caveats));
  std::vector<double> values(group.rows.size());
  std::ranges::transform(group.rows, values.begin(),
                         [&](std::uint32_t row) { return table.values[row]; });
  FittedTrial trial{.rows = std::move(group.rows), .design = stats::design_trial(layout)};
  trial.fit =
      TRY(stats::fit_trial(trial.design, values, static_cast<std::size_t>(memory_bytes), work));
  report_trial(table, trial, group.caveats);
  return trial;
}

std::vector<RankedLine> top_of_ranking(const TrialTable& table, const FittedTrial& trial) {
  constexpr std::size_t kLinesShown = 10;
  std::vector<RankedLine> top;
  if (trial.design.sets > 1) return top;
  for (const std::uint32_t index : ranked_lines(trial) | std::views::take(kLinesShown)) {
    const stats::LineEstimates& line = trial.fit.lines[index];
    top.push_back({.genotype = shorten(table.genotype.text(trial.rows[line.first_plot]), 200),
                   .plots = line.plots,
                   .blue = line.blue,
                   .blue_se = line.blue_se,
                   .blup = line.blup});
  }
  return top;
}

// If the fits are too many for a result, keeps the first of them, and writes all as a table.
Result<void> spill_fits(AnalysisContext& context, std::vector<TrialGroupFit>& fits) {
  constexpr std::size_t kMostInlineBytes = 8000;
  const std::size_t shown = count_fitting(fits, kMostInlineBytes);
  if (shown == fits.size()) return {};
  TRY(write_trial_fits(context, fits));
  fits.resize(shown);
  return {};
}

}  // namespace

Result<TrialSummary> analyze(AnalysisContext& context, const TrialSpec& spec) {
  const TrialTable table = TRY(read_trial_table(context, spec));
  const std::size_t rows = table.values.size();
  const double row_bytes = static_cast<double>(rows) * kBytesPerPlot;
  TRY(context.require_memory(row_bytes, fmt::format("The design of {} plots", rows)));
  std::vector<TrialGroup> groups = group_rows(table);
  std::size_t usable = 0;
  for (const TrialGroup& group : groups) usable += group.rows.size();
  TRY(context.report_dropped(
      rows, usable,
      fmt::format("a number in {}, a genotype or a place in the design", quote(table.value_name))));

  TrialSummary summary{.method = std::string(kTrialMethod)};
  std::vector<FittedTrial> trials;
  const Work work = groups.size() > 1 ? context.work().silent() : context.work();
  for (TrialGroup& group : groups) {
    context.work().report(
        {.stage = "fitting", .done = summary.fits.size(), .total = groups.size()});
    Result<FittedTrial> trial = fit_group(table, group, context.free_bytes() - row_bytes, work);
    TrialGroupFit& fit = summary.fits.emplace_back(group.name);
    if (trial) {
      fit.figures = figures_of(*trial);
      summary.rows_used += std::ssize(trial->rows);
      context.caveats().append(group.caveats, group.name);
      trials.push_back(*std::move(trial));
    } else if (spec.by && trial.error().is(stats::kCannotAnalyze)) {
      fit.refused = trial.error().message;
      context.caveats().add({.kind = "refused_fit",
                             .subject = group.name,
                             .text = "Not fitted. " + trial.error().message});
    } else {
      return std::unexpected(std::move(trial).error());
    }
  }
  if (trials.empty()) {
    return fail(stats::kCannotAnalyze, "No value of {} can be fitted. For {}: {}",
                quote(table.by.name), quote(groups.front().name),
                summary.fits.front().refused.value_or(""));
  }
  summary.rows_dropped = static_cast<std::int64_t>(rows) - summary.rows_used;
  if (!spec.by) summary.ranking = top_of_ranking(table, trials.front());
  TRY(write_trial_genotypes(context, table, trials));
  TRY(write_trial_residuals(context, table, trials));
  TRY(spill_fits(context, summary.fits));
  return summary;
}

}  // namespace labport::workspace
