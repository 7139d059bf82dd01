// Comparing the hazards of groups: the log-rank test, and Cox regression on the group alone.
//
// With k groups, each pass over a table of n exits costs O(n k).
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stats/survival.h"

namespace labport::stats {

struct LogRankTest {
  std::vector<double> expected_events;  // For each group.
  std::size_t degrees = 0;              // The groups that have any expected events, less 1.
  // None if no event leaves a choice between two groups.
  std::optional<double> statistic;
  std::optional<double> p;
};

[[nodiscard]] LogRankTest log_rank(const EventTable& table);

struct HazardRatio {
  double ratio = 1;
  double lower = 1;  // 95% Wald limits.
  double upper = 1;
  double p = 1;
};

struct CoxFit {
  bool converged = true;
  // For each group. None for the reference, and where the likelihood has no finite maximum.
  std::vector<std::optional<HazardRatio>> ratios;
};

// One model of all groups against `reference`, with Efron's treatment of ties.
//
// A ratio is 0 or infinite if its group has no events, if the reference has none, or if either had
// left the study before the other's first event and no third group links them. The remaining
// ratios are their limits as those run off, which is the fit without such groups.
[[nodiscard]] CoxFit cox_regression(const EventTable& table, std::uint32_t reference);

}  // namespace labport::stats
