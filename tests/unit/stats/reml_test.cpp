#include "stats/reml.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "base/reasons.h"
#include "workspace/analysis/trial_report.h"

namespace labport::test {
namespace {

// A balanced one-way layout of 11 lines with 3 plots each, given by its two mean squares.
stats::RemlProblem one_way(double between, double within) {
  const auto evaluate =
      [=](const stats::Variances& variances) -> Result<std::optional<stats::RemlPoint>> {
    const double of_lines = (3 * variances[0]) + variances[1];
    const double of_plots = variances[1];
    const double square = 10 * between / (of_lines * of_lines);
    const double cube = square / of_lines;
    const double plot_square = 22 * within / (of_plots * of_plots);
    return stats::RemlPoint{
        .deviance = (10 * (std::log(of_lines) + (between / of_lines))) +
                    (22 * (std::log(of_plots) + (within / of_plots))),
        .traces = {30 / of_lines, (10 / of_lines) + (22 / of_plots)},
        .squares = {3 * square, square + plot_square},
        .information = {9 * cube, 3 * cube, 3 * cube, cube + (plot_square / of_plots)}};
  };
  return {.evaluate = evaluate, .observations = 33, .start = {0.5, 0.5}};
}

RC_GTEST_PROP(Reml, FindsTheClosedFormAtAnyRatio, ()) {
  const auto magnitude = rc::gen::resize(100, rc::gen::inRange(-60, 10));
  const double between = std::pow(10, *magnitude / 10.0);
  const double within = 1.01 * std::pow(10, *magnitude / 10.0);
  const stats::RemlFit fit = stats::fit_reml(one_way(between, within), {}).value();
  const double genetic = std::max(0.0, (between - within) / 3);
  const double residual = genetic > 0 ? within : ((10 * between) + (22 * within)) / 32;
  RC_ASSERT(fit.converged);
  RC_ASSERT(std::abs(fit.variances[0] - genetic) <= 1e-6 * genetic);
  RC_ASSERT(std::abs(fit.variances[1] - residual) <= 1e-6 * residual);
}

TEST(Reml, AFitThatDidNotConvergeIsReported) {
  stats::RemlProblem problem = one_way(40, 0.01);
  problem.most_iterations = 1;
  workspace::FittedTrial trial{.design = {.kinds = {stats::TrialTerm::genotype}, .sets = 1}};
  trial.fit.random_lines = stats::fit_reml(problem, {}).value();
  trial.fit.fixed_lines = {.variances = {1}, .converged = true};
  Caveats caveats;
  workspace::report_trial({}, trial, caveats);
  EXPECT_FALSE(workspace::figures_of(trial).converged);
  EXPECT_THAT(caveats.warnings(),
              testing::ElementsAre(testing::HasSubstr("BLUPs did not converge")));
}

TEST(Reml, ReportsProgressAndStops) {
  std::stop_source source;
  int reports = 0;
  const Work work{.stop = source.get_token(), .on_progress = [&](const Progress&) {
                    if (++reports == 2) source.request_stop();
                  }};
  EXPECT_TRUE(stats::fit_reml(one_way(40, 0.01), work).error().is(kCancelled));
  EXPECT_EQ(reports, 2);
}

}  // namespace
}  // namespace labport::test
