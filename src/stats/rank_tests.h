// Whether groups differ in a number: the Mann-Whitney and Kruskal-Wallis tests, both two-sided.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "stats/test_result.h"

namespace labport::stats {

struct GroupedValue {
  double value = 0;
  std::uint32_t group = 0;
};

// `sorted` is by value, and its groups are below `groups`. Only groups that have values count.
//
// Two groups get Mann-Whitney's test, whose statistic is the first one's U. It is exact if both
// have fewer than 50 values and none is there twice. More groups get Kruskal-Wallis. With fewer
// than two groups or two distinct values there is no test. O(n + groups).
[[nodiscard]] std::optional<TestResult> rank_test(std::span<const GroupedValue> sorted,
                                                  std::size_t groups);

// Each is NaN where there are too few values.
struct Description {
  std::size_t count = 0;
  double median = 0;
  double lower_quartile = 0;  // Between two values, by linear interpolation.
  double upper_quartile = 0;
  double mean = 0;
  double standard_deviation = 0;
};

[[nodiscard]] std::vector<Description> describe_groups(std::span<const GroupedValue> sorted,
                                                       std::size_t groups);

}  // namespace labport::stats
