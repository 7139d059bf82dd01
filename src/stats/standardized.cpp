#include "stats/standardized.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stats/reasons.h"

namespace labport::stats {

Result<Standardized> standardize(std::span<const double> values,
                                 std::span<const std::uint32_t> group_of, std::uint32_t groups) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  if (largest > 1e120 || (largest > 0 && largest < 1e-120)) {
    return fail(kCannotAnalyze,
                "Values of a size such as {:.3g} are beyond the range of a variance. Rescale them "
                "in the query, or leave out those that stand for no value.",
                largest);
  }
  Standardized made{.values = {values.begin(), values.end()}, .means = std::vector<double>(groups)};
  std::vector<double> counts(groups);
  for (const std::uint32_t group : group_of) ++counts[group];
  // The second pass removes what rounding left of the mean in the first.
  for (int pass = 0; pass < 2; ++pass) {
    std::vector<double> sums(groups);
    for (std::size_t i = 0; i < values.size(); ++i) sums[group_of[i]] += made.values[i];
    for (std::size_t i = 0; i < values.size(); ++i)
      made.values[i] -= sums[group_of[i]] / counts[group_of[i]];
    for (std::size_t group = 0; group < groups; ++group)
      made.means[group] += sums[group] / counts[group];
  }
  double squares = 0;
  bool varies = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    squares += made.values[i] * made.values[i];
    varies = varies || std::abs(made.values[i]) >
                           4 * std::numeric_limits<double>::epsilon() * std::abs(values[i]);
  }
  if (!varies) return made;
  made.scale = std::sqrt(squares / static_cast<double>(values.size()));
  for (double& value : made.values) value /= made.scale;
  return made;
}

}  // namespace labport::stats
