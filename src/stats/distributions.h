// Tail probabilities. Each keeps its relative precision far into the tail.
#pragma once

#include <cstddef>

namespace labport::stats {

// The standard normal quantile that gives a two-sided 95% interval.
inline constexpr double kZ95 = 1.959963984540054;

// P(|Z| >= |z|) for a standard normal Z.
[[nodiscard]] double normal_two_sided_p(double z);

// P(X >= statistic) for a chi-square X. `degrees` must be positive.
[[nodiscard]] double chi_square_p(double statistic, std::size_t degrees);

}  // namespace labport::stats
