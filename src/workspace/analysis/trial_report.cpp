#include "workspace/analysis/trial_report.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "workspace/analysis/context.h"

namespace labport::workspace {
namespace {

using stats::TrialTerm;

struct TermWords {
  std::string_view name;
  std::optional<double> TrialVariances::* variance;
};

TermWords words_for(TrialTerm term) {
  constexpr auto kWords =
      std::to_array<TermWords>({{"genotype", &TrialVariances::genotype},
                                {"genotype_environment", &TrialVariances::genotype_environment},
                                {"block", &TrialVariances::block},
                                {"row", &TrialVariances::row},
                                {"column", &TrialVariances::column}});
  return kWords.at(std::to_underlying(term));
}

// In lme4's notation, with the names of the arguments.
std::string trial_formula(const stats::TrialDesign& design, bool random_lines) {
  const std::string in_environment = design.environments.effects > 1 ? "environment:" : "";
  const bool has_replicates = design.cells.effects > design.environments.effects;
  const std::string in_cell = in_environment + (has_replicates ? "replicate:" : "");
  const stats::Numbering& numbering = design.numbering;
  std::string in_area = numbering.by_replicate > 0 ? in_cell : in_environment;
  if (numbering.by_block > 0) in_area = in_cell + "block:";

  std::string formula =
      "value ~ " + (in_cell.empty() ? "1" : in_cell.substr(0, in_cell.size() - 1));
  formula += random_lines ? " + (1 | genotype)" : " + genotype";
  for (const TrialTerm term : design.kinds | std::views::drop(1)) {
    formula += term == TrialTerm::genotype_environment
                   ? " + (1 | genotype:environment)"
                   : fmt::format(" + (1 | {}{})", term == TrialTerm::block ? in_cell : in_area,
                                 words_for(term).name);
  }
  return formula;
}

TrialVariances variances_of(const stats::RemlFit& fit, std::span<const TrialTerm> terms) {
  TrialVariances variances{.residual = fit.variances.back()};
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (!fit.absorbed[k]) variances.*words_for(terms[k]).variance = fit.variances[k];
  }
  return variances;
}

std::size_t count_outliers(const stats::TrialFit& fit) {
  return static_cast<std::size_t>(std::ranges::count_if(fit.plots, &stats::PlotResidual::outlier));
}

void report_omitted_terms(const TrialTable& table, const FittedTrial& trial, Caveats& caveats) {
  using enum stats::OmittedTerm::Cause;
  const auto note = [&](std::string text) {
    caveats.add({.severity = Severity::note, .kind = "omitted_term", .text = std::move(text)});
  };
  for (const TrialColumn* column :
       {&table.environment, &table.replicate, &table.block, &table.row, &table.column}) {
    if (!column->name.empty() &&
        std::ranges::none_of(trial.rows, [&](std::uint32_t row) { return column->has(row); }))
      note(fmt::format("{} has no values, so it is not in the model.", quote(column->name)));
  }
  for (const auto& [term, cause, other] : trial.design.omitted) {
    const std::string_view name = words_for(term).name;
    if (cause == one_plot_a_level) {
      note(
          fmt::format("`{}` is not in the model: each of its levels has one plot, so it is part of "
                      "the residual.",
                      name));
    } else if (cause == constant_in_replicates) {
      note(fmt::format(
          "`{}` is not in the model: it does not vary within any replicate of an environment.",
          name));
    } else if (other != TrialTerm::genotype) {
      note(
          fmt::format("`{}` is not in the model: it groups the plots just as `{}` does, whose "
                      "variance includes it.",
                      name, words_for(other).name));
    } else {
      caveats.add({.kind = "confounded_term",
                   .text = fmt::format(
                       "Genotype is confounded with {}. Its effects are part of each genotype's, "
                       "so the genetic variance and heritability may be too high.",
                       term == TrialTerm::genotype_environment
                           ? "its interaction with environment, as none is in two environments"
                           : name)});
    }
  }
}

void report_numbering(const stats::TrialDesign& design, Caveats& caveats) {
  const stats::Numbering& numbering = design.numbering;
  const bool has_replicates = design.cells.effects > design.environments.effects;
  for (const auto& [count, area] :
       {std::pair(has_replicates ? numbering.by_replicate : 0, "replicate"),
        std::pair(numbering.by_block, "block")}) {
    if (count == 0) continue;
    caveats.add({.kind = "renumbered",
                 .text = fmt::format("Row and column pairs repeat in {} of {} environments, so "
                                     "there rows and columns were taken within each {}.",
                                     count, design.environments.effects, area)});
  }
  if (numbering.plots_sharing_a_place == 0) return;
  caveats.add(
      {.kind = "shared_places",
       .text = fmt::format(
           "{} plots have the row and column of another genotype's plot in the same replicate. "
           "Correct them, or name the `environment` or `replicate` that tells them apart.",
           numbering.plots_sharing_a_place)});
}

void report_connected_sets(const TrialTable& table, const FittedTrial& trial, Caveats& caveats) {
  const stats::TrialDesign& design = trial.design;
  if (design.sets == 1) return;
  std::vector<std::vector<std::string>> lines(design.sets);
  for (std::size_t line = 0; line < trial.fit.lines.size(); ++line)
    lines[design.set_of_line[line]].push_back(
        table.genotype.text(trial.rows[trial.fit.lines[line].first_plot]));
  const auto smallest = std::ranges::min_element(lines, {}, &std::vector<std::string>::size);
  std::string text = fmt::format(
      "The genotypes form {} disconnected sets that share no {}, so genotype is confounded with it "
      "between sets, and they cannot be ranked together. `blue` is null. Compare `blue_within_set` "
      "and `blup` only within one `connected_set`. The smallest set has {}.",
      design.sets, design.environments.effects > 1 ? "environment" : "replicate",
      quote_first_few(*smallest));
  if (design.sets > design.environments.effects)
    text += " If `replicate` names incomplete blocks, pass it as `block`.";
  caveats.add({.kind = "disconnected", .text = std::move(text)});
}

void report_variances(const stats::RemlFit& fit, std::span<const TrialTerm> terms,
                      std::string_view estimates, Caveats& caveats) {
  const auto warn = [&](std::string text) {
    caveats.add({.kind = "weak_fit", .text = std::move(text)});
  };
  if (!fit.converged) {
    warn(
        fmt::format("The fit for the {} did not converge in {} iterations. Do not rely on it; try "
                    "a model with fewer terms.",
                    estimates, fit.iterations));
  } else if (!fit.separable) {
    warn(fmt::format(
        "In the fit for the {}, the design cannot tell some variances apart: other values fit as "
        "well, and would change the errors. Try a model with fewer terms.",
        estimates));
  }
  if (fit.residual_is_zero) {
    warn(
        fmt::format("In the fit for the {}, the residual variance ended at zero. There is too "
                    "little replication for so many terms, and its errors may be too small.",
                    estimates));
  }
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (!fit.absorbed[k]) continue;
    warn(fmt::format(
        "Genotype is confounded with `{0}`, as no genotype links its levels. The {1} include the "
        "effects of `{0}`, and their errors take its variance from the other fit.",
        words_for(terms[k]).name, estimates));
  }
}

void report_outliers(const TrialTable& table, const FittedTrial& trial, Caveats& caveats) {
  const std::size_t count = count_outliers(trial.fit);
  if (count == 0) return;
  const auto worst = std::ranges::max_element(
      trial.fit.plots, {},
      [](const stats::PlotResidual& plot) { return std::abs(plot.studentized.value_or(0)); });
  const std::uint32_t row = trial.rows[static_cast<std::size_t>(worst - trial.fit.plots.begin())];
  caveats.add(
      {.kind = "outliers",
       .text = fmt::format(
           "{}, kept in the fit: see `outlier` in `residuals`. The furthest is {:.6g} for {}{}.",
           count == 1 ? "1 plot is an outlier" : fmt::format("{} plots are outliers", count),
           table.values[row], quote(table.genotype.text(row)),
           table.environment.has(row) ? " in " + quote(table.environment.text(row)) : "")});
}

}  // namespace

TrialFigures figures_of(const FittedTrial& trial) {
  const auto& [rows, design, fit] = trial;
  return {.model = trial_formula(design, true),
          .heritability = fit.heritability,
          .variances = variances_of(fit.random_lines, design.kinds),
          .blue_model = trial_formula(design, false),
          .blue_variances = variances_of(fit.fixed_lines, std::span(design.kinds).subspan(1)),
          .blue_sed = fit.blue_sed,
          .mean = fit.mean,
          .reml_deviance = fit.random_lines.deviance,
          .converged = fit.random_lines.converged && fit.fixed_lines.converged,
          .plots = std::ssize(rows),
          .lines = std::ssize(fit.lines),
          .environments = design.environments.effects,
          .connected_sets = design.sets,
          .outliers = static_cast<std::int64_t>(count_outliers(fit))};
}

void report_trial(const TrialTable& table, const FittedTrial& trial, Caveats& caveats) {
  report_connected_sets(table, trial, caveats);
  report_variances(trial.fit.random_lines, trial.design.kinds, "BLUPs", caveats);
  report_variances(trial.fit.fixed_lines, std::span(trial.design.kinds).subspan(1), "BLUEs",
                   caveats);
  if (trial.fit.random_lines.variances.front() == 0) {
    caveats.add({.kind = "no_genetic_variance",
                 .text = "The genetic variance ended at zero, so heritability and every BLUP are "
                         "0. The genotypes differ no more than chance would make them, and the "
                         "order of their BLUEs is no evidence."});
  }
  report_outliers(table, trial, caveats);
  report_numbering(trial.design, caveats);
  report_omitted_terms(table, trial, caveats);
}

}  // namespace labport::workspace
