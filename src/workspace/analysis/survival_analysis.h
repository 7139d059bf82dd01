// Kaplan-Meier curves, the log-rank test and hazard ratios, as an analysis (run_analysis.h).
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace labport::workspace {

class AnalysisContext;

struct SurvivalGroup {
  std::string group;
  std::int64_t n = 0;
  std::int64_t events = 0;
  double expected_events = 0;
  std::optional<double> median;
  std::optional<double> median_lower;
  std::optional<double> median_upper;
  std::optional<double> hazard_ratio;
  std::optional<double> hazard_ratio_lower;
  std::optional<double> hazard_ratio_upper;
  std::optional<double> hazard_ratio_p;
};

struct LogRankSummary {
  std::optional<double> statistic;
  std::int64_t df = 0;
  std::optional<double> p;
};

struct SurvivalSummary {
  std::string method;
  std::int64_t rows_used = 0;
  std::int64_t rows_dropped = 0;
  std::vector<SurvivalGroup> groups;  // If there are too many, the table `groups` has them all.
  // Both are null unless there are two groups or more.
  std::optional<std::string> reference;
  std::optional<LogRankSummary> log_rank;
};

struct SurvivalSpec {
  static constexpr std::string_view kName = "survival";
  static constexpr std::array<std::string_view, 2> kTables{"curves", "groups"};
  using Summary = SurvivalSummary;

  std::string time;
  std::string event;
  std::optional<std::string> group;
  std::optional<std::string> reference;
};

[[nodiscard]] Result<SurvivalSummary> analyze(AnalysisContext& context, const SurvivalSpec& spec);

}  // namespace labport::workspace
