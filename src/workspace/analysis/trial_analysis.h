// Adjusted means of field trials, as an analysis (run_analysis.h).
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace labport::workspace {

class AnalysisContext;

// Null for a term that is not in the model.
struct TrialVariances {
  std::optional<double> genotype;
  std::optional<double> genotype_environment;
  std::optional<double> block;
  std::optional<double> row;
  std::optional<double> column;
  std::optional<double> residual;
};

// `model`, `variances`, `mean` and `reml_deviance` are of the fit with random genotypes.
struct TrialFigures {
  std::string model;
  double heritability = 0;
  TrialVariances variances;
  std::string blue_model;
  TrialVariances blue_variances;
  std::optional<double> blue_sed;
  double mean = 0;
  double reml_deviance = 0;
  bool converged = false;
  std::int64_t plots = 0;
  std::int64_t lines = 0;
  std::int64_t environments = 0;
  std::int64_t connected_sets = 0;
  std::int64_t outliers = 0;
};

// The fit for one value of `by`: its figures, or why it was refused.
struct TrialGroupFit {
  std::string by;
  std::optional<TrialFigures> figures;
  std::optional<std::string> refused;
};

struct RankedLine {
  std::string genotype;
  std::int64_t plots = 0;
  double blue = 0;
  double blue_se = 0;
  double blup = 0;
};

struct TrialSummary {
  std::string method;
  std::int64_t rows_used = 0;
  std::int64_t rows_dropped = 0;
  std::vector<TrialGroupFit> fits;  // One without `by`. If too many, the table `fits` has them all.
  std::vector<RankedLine> ranking;  // Its top. Empty with `by`, or with several connected sets.
};

struct TrialSpec {
  static constexpr std::string_view kName = "trial";
  static constexpr std::array<std::string_view, 3> kTables{"genotypes", "residuals", "fits"};
  using Summary = TrialSummary;

  std::optional<std::string> value;
  std::optional<std::string> genotype;
  std::optional<std::string> environment;
  std::optional<std::string> replicate;
  std::optional<std::string> block;
  std::optional<std::string> row;
  std::optional<std::string> column;
  std::optional<std::string> by;
};

[[nodiscard]] Result<TrialSummary> analyze(AnalysisContext& context, const TrialSpec& spec);

}  // namespace labport::workspace
