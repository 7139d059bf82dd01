#include "workspace/analysis/marker_analysis.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.h"
#include "base/text.h"
#include "stats/gblup.h"
#include "stats/markers.h"
#include "stats/reasons.h"
#include "workspace/analysis/context.h"
#include "workspace/analysis/marker_input.h"
#include "workspace/analysis/pairs_table.h"

namespace labport::workspace {
namespace {

using LineNumbers = std::vector<std::uint32_t>;

// Only the columns of G for lines that are phenotyped or paired are computed, so those come first.
struct LineOrder {
  LineNumbers lines;
  LineNumbers position;  // Of each line.
  std::size_t columns = 0;
};

LineOrder order_lines(std::size_t count, const LineNumbers& phenotyped, const LineNumbers& paired) {
  constexpr std::uint32_t kUnplaced = std::numeric_limits<std::uint32_t>::max();
  LineOrder order{.position = LineNumbers(count, kUnplaced)};
  const auto place = [&](std::uint32_t line) {
    if (order.position[line] != kUnplaced) return;
    order.position[line] = static_cast<std::uint32_t>(order.lines.size());
    order.lines.push_back(line);
  };
  std::ranges::for_each(phenotyped, place);
  std::ranges::for_each(paired, place);
  order.columns = order.lines.size();
  for (std::uint32_t line = 0; line < count; ++line) place(line);
  return order;
}

Result<std::vector<std::uint32_t>> choose_markers(const MarkerCalls& calls,
                                                  const stats::MarkerChecks& checks,
                                                  const MarkerSpec& spec, MarkerSummary& summary) {
  std::vector<std::uint32_t> used;
  for (std::uint32_t marker = 0; marker < checks.markers.size(); ++marker) {
    const stats::CallCounts& counts = checks.markers[marker];
    const std::optional<double> maf = counts.minor_frequency(calls.dosages.ploidy);
    if (maf == 0) ++summary.monomorphic;
    if (maf >= spec.min_maf && counts.missing(calls.lines.size()) <= spec.max_missing)
      used.push_back(marker);
  }
  if (used.empty()) {
    return fail(stats::kCannotAnalyze,
                "None of the {} markers passes `min_maf` = {} and `max_missing` = {}.",
                checks.markers.size(), spec.min_maf, spec.max_missing);
  }
  summary.markers_used = std::ssize(used);
  return used;
}

// Whether each line has a call among the markers used. Nothing is known of the others.
std::vector<bool> find_called_lines(const MarkerCalls& calls, std::span<const std::uint32_t> used,
                                    Caveats& caveats) {
  std::vector<std::uint32_t> called(calls.lines.size());
  for (const std::uint32_t marker : used) {
    const std::span<const float> dosages = calls.dosages.of_marker(marker);
    for (std::size_t line = 0; line < called.size(); ++line)
      called[line] += std::isnan(dosages[line]) ? 0U : 1U;
  }
  std::vector<std::string> uncalled;
  std::vector<std::string> sparse;
  for (std::size_t line = 0; line < called.size(); ++line) {
    if (std::size_t{called[line]} * 2 < used.size())
      (called[line] == 0 ? uncalled : sparse).push_back(calls.lines[line]);
  }
  if (!uncalled.empty()) {
    caveats.warn(
        fmt::format("These lines have no call, so their relationships and GBLUPs are null: {}.",
                    quote_first_few(uncalled)));
  }
  if (!sparse.empty()) {
    caveats.warn(
        fmt::format("These lines lack over half their calls, which draws their relationships and "
                    "GBLUPs towards 0: {}.",
                    quote_first_few(sparse)));
  }
  return {called.begin(), called.end()};
}

GblupSummary summarize_gblup(const stats::GblupFit& fit, const LinePhenotypes& phenotypes,
                             Caveats& caveats) {
  const stats::RemlFit& reml = fit.reml;
  if (!reml.converged) {
    caveats.warn(
        fmt::format("The fit for GBLUP did not converge in {} iterations. Do not rely on it.",
                    reml.iterations));
  } else if (!reml.separable) {
    caveats.warn(
        "The phenotyped lines are all about equally related, so genetic and residual variance "
        "cannot be told apart, and the size of the GBLUPs is arbitrary.");
  } else if (reml.variances.front() == 0) {
    caveats.warn(
        "The genetic variance ended at zero: the markers explain none of the phenotype, and every "
        "GBLUP is 0.");
  } else if (reml.residual_is_zero) {
    caveats.warn(
        "The residual variance ended at zero, so the GBLUPs of phenotyped lines are not shrunk, "
        "and their errors are too small. Few lines can cause that, as can phenotypes that were "
        "themselves predicted.");
  }
  return {
      .phenotyped = std::ssize(phenotypes.lines),
      .phenotypes_dropped = static_cast<std::int64_t>(phenotypes.rows - phenotypes.lines.size()),
      .mean = fit.mean,
      .genetic_variance = reml.variances.front(),
      .residual_variance = reml.variances.back(),
      .converged = reml.converged};
}

// One allele can be neither the same as another nor different.
Cell heterozygosity_cell(const stats::CallCounts& counts, int ploidy) {
  return number_cell(ploidy > 1 ? counts.heterozygosity() : std::nullopt);
}

Result<void> write_marker_checks(AnalysisContext& context, const MarkerCalls& calls,
                                 const stats::MarkerChecks& checks,
                                 std::span<const std::uint32_t> used) {
  return context.write_table("markers",
                             {{.name = "marker"},
                              {.name = "frequency", .type = ColumnType::real},
                              {.name = "maf", .type = ColumnType::real},
                              {.name = "missing", .type = ColumnType::real},
                              {.name = "heterozygosity", .type = ColumnType::real},
                              {.name = "used", .type = ColumnType::boolean}},
                             calls.markers.size(), [&](std::size_t marker, std::span<Cell> cells) {
                               const stats::CallCounts& counts = checks.markers[marker];
                               cells[0] = std::string_view(calls.markers[marker]);
                               cells[1] = number_cell(counts.frequency(calls.dosages.ploidy));
                               cells[2] = number_cell(counts.minor_frequency(calls.dosages.ploidy));
                               cells[3] = counts.missing(calls.lines.size());
                               cells[4] = heterozygosity_cell(counts, calls.dosages.ploidy);
                               cells[5] = std::ranges::binary_search(used, marker);
                             });
}

}  // namespace

Result<MarkerSummary> analyze(AnalysisContext& context, const MarkerSpec& spec) {
  const MarkerCalls calls = TRY(read_marker_calls(context, spec));
  const std::size_t lines = calls.lines.size();
  const stats::MarkerChecks checks = stats::count_calls(calls.dosages);
  MarkerSummary summary{
      .method =
          "Genomic relationships by VanRaden's first method, with allele frequencies from these "
          "lines, and each missing call at its marker's mean.",
      .rows_used = static_cast<std::int64_t>(calls.called),
      .rows_dropped = static_cast<std::int64_t>(calls.rows - calls.called),
      .ploidy = spec.ploidy,
      .missing_calls = static_cast<std::int64_t>(calls.dosages.values.size() - calls.called)};
  const std::vector<std::uint32_t> used = TRY(choose_markers(calls, checks, spec, summary));
  const std::vector<bool> is_called = find_called_lines(calls, used, context.caveats());
  const LinePhenotypes phenotypes =
      spec.has_phenotypes ? TRY(read_line_phenotypes(context, calls, is_called)) : LinePhenotypes{};
  const std::optional<LineNumbers> paired =
      TRY(choose_paired_lines(context, calls.lines, spec.lines));

  const LineOrder order = order_lines(lines, phenotypes.lines, paired.value_or(LineNumbers{}));
  TRY(context.require_memory(stats::relationship_bytes(lines, order.columns) +
                                 stats::gblup_bytes(phenotypes.lines.size()) - calls.bytes_freed,
                             fmt::format("Relating {} lines, {} of them with a phenotype,", lines,
                                         phenotypes.lines.size())));
  const stats::GenomicRelationships g = TRY(
      stats::relate_lines(calls.dosages, checks, used, order.lines, order.columns, context.work()));
  std::optional<stats::GblupFit> fit;
  const auto relationship = [&](std::size_t i, std::size_t j) {
    const std::uint32_t one = (*paired)[i];
    const std::uint32_t other = (*paired)[j];
    return is_called[one] && is_called[other] ? g.at(order.position[one], order.position[other])
                                              : std::numeric_limits<double>::quiet_NaN();
  };
  // Storing the pairs takes one core for long, so the fit runs beside it.
  TRY(parallel_for(2, worker_threads(), [&](std::size_t step) -> Result<void> {
    if (step == 0 && spec.has_phenotypes)
      fit = TRY(stats::fit_gblup(g, phenotypes.values, context.work()));
    if (step == 1 && paired) TRY(write_pairs(context, calls.lines, *paired, relationship));
    return {};
  }));
  if (fit) {
    summary.gblup = summarize_gblup(*fit, phenotypes, context.caveats());
    summary.method += " GBLUP by REML, unweighted, as a deviation from the mean.";
  }

  const auto fill_line = [&](std::size_t line, std::span<Cell> cells) {
    const std::uint32_t position = order.position[line];
    cells[0] = std::string_view(calls.lines[line]);
    cells[1] = checks.lines[line].missing(calls.markers.size());
    cells[2] = heterozygosity_cell(checks.lines[line], calls.dosages.ploidy);
    if (!fit || !is_called[line]) return;
    cells[3] = fit->gblup[position];
    cells[4] = fit->pev[position];
    if (position < phenotypes.values.size()) cells[5] = phenotypes.values[position];
  };
  std::vector<Column> line_columns{{.name = "line"}};
  for (const char* name : {"missing", "heterozygosity", "gblup", "gblup_pev", "phenotype"})
    line_columns.push_back({.name = name, .type = ColumnType::real});
  TRY(context.write_table("lines", line_columns, lines, fill_line));
  TRY(write_marker_checks(context, calls, checks, used));
  return summary;
}

}  // namespace labport::workspace
