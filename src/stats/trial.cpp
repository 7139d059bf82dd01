#include "stats/trial.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "stats/reasons.h"
#include "stats/standardized.h"

namespace labport::stats {
namespace {

// In both models the cells are term 0, so a cell's number is that of its effect.
constexpr std::size_t kLineTerm = 1;

Result<void> check_lines_can_be_compared(const TrialDesign& design) {
  const std::size_t lines = design.lines().effects;
  const std::size_t plots = design.cells.effect_of.size();
  if (lines < 2)
    return fail(kCannotAnalyze, "There is only one genotype, so nothing can be compared.");
  if (design.sets == lines) {
    const bool several = design.environments.effects > 1;
    return fail(kCannotAnalyze,
                "Genotype is confounded with {}: no two genotypes share one, so their effects "
                "cannot be told apart. Check the columns named.",
                !several ? "replicate"
                : design.cells.effects == design.environments.effects
                    ? "environment"
                    : "environment and replicate");
  }
  if (plots + design.sets <= lines + design.cells.effects) {
    return fail(kCannotAnalyze,
                "There is no replication: {} plots of {} genotypes leave no degree of freedom for "
                "error, so genetic and residual variance cannot be told apart. Include replicated "
                "checks, or more environments.",
                plots, lines);
  }
  return {};
}

// With fixed lines, the first of each connected set has no effect: the cells stand for it.
Codes fixed_line_effects(const TrialDesign& design) {
  std::vector<bool> has_reference(design.sets);
  Codes effects;
  std::uint32_t next = 0;
  for (const std::uint32_t set : design.set_of_line) {
    effects.push_back(has_reference[set] ? next++ : kNoEffect);
    has_reference[set] = true;
  }
  return effects;
}

std::vector<ModelTerm> model_terms(const TrialDesign& design, bool random_lines) {
  std::vector<ModelTerm> terms{design.cells};
  terms.append_range(design.terms);
  if (random_lines) return terms;
  ModelTerm& lines = terms[kLineTerm];
  const Codes effects = fixed_line_effects(design);
  for (std::uint32_t& effect : lines.effect_of) effect = effects[effect];
  lines.effects -= design.sets;
  lines.random = false;
  return terms;
}

// Weights of the cells that sum to 1 in each group: equal for its environments, and within an
// environment equal for its replicates.
std::vector<double> cell_weights(const TrialDesign& design, const Codes& group_of_cell) {
  Codes environment_of_cell(design.cells.effects);
  for (std::size_t i = 0; i < design.cells.effect_of.size(); ++i)
    environment_of_cell[design.cells.effect_of[i]] = design.environments.effect_of[i];
  const ModelTerm parts = combine_codes({group_of_cell, environment_of_cell});
  std::vector<double> cells_in_part(parts.effects);
  std::vector<double> parts_in_group(design.sets);
  for (std::size_t cell = 0; cell < group_of_cell.size(); ++cell) {
    if (cells_in_part[parts.effect_of[cell]]++ == 0) ++parts_in_group[group_of_cell[cell]];
  }
  std::vector<double> weights(group_of_cell.size());
  for (std::size_t cell = 0; cell < weights.size(); ++cell)
    weights[cell] =
        1 / (cells_in_part[parts.effect_of[cell]] * parts_in_group[group_of_cell[cell]]);
  return weights;
}

double cell_mean(const MixedModel& model, const Standardized& y, std::size_t cell) {
  return y.means[cell] + (y.scale * model.effects()[cell]);
}

// Sets of one batch share no environment, even through other sets. So they share no effect either,
// and one solution gives the errors of all their means.
Codes batch_independent_sets(const TrialDesign& design) {
  const Codes group_of_environment = link_areas(design.environments, design.lines());
  Codes sets_in_group(design.environments.effects);
  Codes batch_of_set(design.sets, kNoEffect);
  for (std::size_t i = 0; i < design.cells.effect_of.size(); ++i) {
    std::uint32_t& batch = batch_of_set[design.set_of_cell[design.cells.effect_of[i]]];
    if (batch == kNoEffect)
      batch = sets_in_group[group_of_environment[design.environments.effect_of[i]]]++;
  }
  return batch_of_set;
}

// The mean error variance of the difference between two of `lines` lines.
double mean_variance_of_difference(const MixedModel& model, std::size_t lines) {
  const std::uint32_t first = model.first_effect(kLineTerm);
  const std::uint32_t end = model.first_effect(kLineTerm + 1);
  std::vector<double> ones(model.effects().size());
  std::fill(ones.begin() + first, ones.begin() + end, 1.0);
  const std::vector<double> row_sums = model.error_covariances(std::move(ones));
  const auto count = static_cast<double>(lines);
  double sum = 0;
  for (std::uint32_t effect = first; effect < end; ++effect)
    sum += model.error_variance(effect) - (row_sums[effect] / count);
  return 2 * sum / (count - 1);
}

std::vector<LineEstimates> count_plots(const TrialDesign& design, std::span<const double> values) {
  const Codes& line_of = design.lines().effect_of;
  std::vector<LineEstimates> lines(design.lines().effects);
  const ModelTerm pairs = combine_codes({line_of, design.environments.effect_of});
  std::vector<bool> counted(pairs.effects);
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    LineEstimates& line = lines[line_of[i]];
    if (line.plots++ == 0) line.first_plot = i;
    line.mean += values[i];
    if (!counted[pairs.effect_of[i]]) ++line.environments;
    counted[pairs.effect_of[i]] = true;
  }
  for (LineEstimates& line : lines) line.mean /= line.plots;
  return lines;
}

// A plot's studentized residual is the t of a fixed effect for that plot alone, with the ratios of
// the variances taken as known. Bonferroni's limit makes 5% the chance of any false alarm.
std::vector<PlotResidual> studentize(const MixedModel& model, double residual_variance,
                                     double scale) {
  const std::size_t count = model.residuals().size();
  const auto freedom = static_cast<double>(model.freedom());
  const boost::math::students_t distribution(freedom - 1);
  const double limit = quantile(complement(distribution, 0.025 / static_cast<double>(count)));
  std::vector<PlotResidual> plots(count);
  for (std::size_t i = 0; i < count; ++i) {
    plots[i].residual = scale * model.residuals()[i];
    const double free_share = 1 - model.leverage(i);
    if (free_share < 1e-6) continue;
    const double z = model.residuals()[i] / std::sqrt(residual_variance * free_share);
    const double t = z * std::sqrt((freedom - 1) / std::max(freedom - (z * z), 1e-12));
    plots[i].studentized = t;
    plots[i].outlier = std::abs(t) > limit;
  }
  return plots;
}

Result<RemlFit> fit_model(MixedModel& model, Variances start, std::string_view stage,
                          const Work& work) {
  const auto evaluate = [&](const Variances& variances) { return model.evaluate(variances, work); };
  RemlFit fit = TRY(fit_reml({.evaluate = evaluate,
                              .observations = model.observations(),
                              .start = std::move(start),
                              .stage = stage},
                             work));
  if (fit.fits_exactly) {
    return fail(
        kCannotAnalyze,
        "There is no residual variation: repeats of a genotype agree exactly, or all but exactly, "
        "so there is "
        "no real replication. Check for duplicated rows, and for means copied to each plot.");
  }
  return fit;
}

// Gives the variances in the units of y.values.
Result<Variances> add_blups(TrialFit& fit, MixedModel model, const TrialDesign& design,
                            const Standardized& y, const Work& work) {
  const std::size_t count = design.terms.size() + 1;
  const RemlFit found = TRY(
      fit_model(model, Variances(count, 1 / static_cast<double>(count)), "fitting BLUPs", work));
  fit.random_lines = in_units(found, y.scale, model.freedom());
  const std::vector<double> weights = cell_weights(design, Codes(design.cells.effects));
  for (std::size_t cell = 0; cell < weights.size(); ++cell)
    fit.mean += weights[cell] * cell_mean(model, y, cell);
  fit.plots = studentize(model, found.variances.back(), y.scale);
  if (fit.random_lines.variances.front() == 0) return found.variances;

  std::uint32_t effect = model.first_effect(kLineTerm);
  for (LineEstimates& line : fit.lines) {
    line.blup = y.scale * model.effects()[effect];
    line.blup_pev = y.scale * y.scale * model.error_variance(effect++);
  }
  const double unexplained =
      mean_variance_of_difference(model, fit.lines.size()) / (2 * found.variances.front());
  fit.heritability = std::clamp(1 - unexplained, 0.0, 1.0);
  return found.variances;
}

Result<void> add_blues(TrialFit& fit, MixedModel model, const TrialDesign& design,
                       const Standardized& y, Variances start, const Work& work) {
  fit.fixed_lines = in_units(TRY(fit_model(model, std::move(start), "fitting BLUEs", work)),
                             y.scale, model.freedom());
  if (design.sets == 1)
    fit.blue_sed = y.scale * std::sqrt(mean_variance_of_difference(model, fit.lines.size()));

  const Codes effects = fixed_line_effects(design);
  const std::vector<double> cell_weight = cell_weights(design, design.set_of_cell);
  const Codes batch_of_set = batch_independent_sets(design);
  std::vector<double> means(design.sets);
  std::vector<double> variances_of_means(design.sets);
  for (std::uint32_t batch = 0, last = std::ranges::max(batch_of_set); batch <= last; ++batch) {
    TRY(work.check());
    std::vector<double> weights(model.effects().size());
    for (std::size_t cell = 0; cell < cell_weight.size(); ++cell)
      weights[cell] = batch_of_set[design.set_of_cell[cell]] == batch ? cell_weight[cell] : 0;
    const std::vector<double> with_mean = model.error_covariances(weights);
    for (std::size_t cell = 0; cell < cell_weight.size(); ++cell) {
      means[design.set_of_cell[cell]] += weights[cell] * cell_mean(model, y, cell);
      variances_of_means[design.set_of_cell[cell]] += weights[cell] * with_mean[cell];
    }
    for (std::size_t line = 0; line < effects.size(); ++line) {
      const std::uint32_t set = design.set_of_line[line];
      if (batch_of_set[set] != batch) continue;
      double variance = variances_of_means[set];
      fit.lines[line].blue = means[set];
      if (effects[line] != kNoEffect) {
        const std::uint32_t effect = model.first_effect(kLineTerm) + effects[line];
        fit.lines[line].blue += y.scale * model.effects()[effect];
        variance += model.error_variance(effect) + (2 * with_mean[effect]);
      }
      fit.lines[line].blue_se = y.scale * std::sqrt(variance);
    }
  }
  return {};
}

}  // namespace

Result<TrialFit> fit_trial(const TrialDesign& design, std::span<const double> values,
                           std::size_t memory_bytes, const Work& work) {
  if (std::ranges::min(values) == std::ranges::max(values))
    return fail(kCannotAnalyze, "The trait never varies: every value is {}.", values.front());
  TRY(check_lines_can_be_compared(design));
  const Standardized y = TRY(standardize(values, design.cells.effect_of, design.cells.effects));
  if (y.scale == 0) {
    return fail(kCannotAnalyze,
                "The trait never varies within an environment and replicate, so it "
                "cannot tell genotypes apart.");
  }
  work.report({.stage = "ordering equations"});
  std::optional<MixedModel> random =
      MixedModel::make(model_terms(design, true), y.values, memory_bytes);
  std::optional<MixedModel> fixed;
  if (random) fixed = MixedModel::make(model_terms(design, false), y.values, memory_bytes);
  if (!random || !fixed) {
    return fail(kAnalysisTooLarge,
                "The equations of {} plots of {} genotypes would need more than the {} MiB of "
                "memory that the limit leaves.",
                values.size(), design.lines().effects, memory_bytes >> 20U);
  }
  TrialFit fit{.lines = count_plots(design, values)};
  Variances start = TRY(add_blups(fit, *std::move(random), design, y, work));
  start.erase(start.begin());
  start.back() = std::max(start.back(), 1e-4);
  TRY(add_blues(fit, *std::move(fixed), design, y, std::move(start), work));
  return fit;
}

}  // namespace labport::stats
