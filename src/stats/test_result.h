// What a test of one variable among groups gives.
#pragma once

#include <boost/describe/enum.hpp>
#include <cstdint>
#include <optional>

namespace labport::stats {

BOOST_DEFINE_FIXED_ENUM_CLASS(TestKind, std::uint8_t, mann_whitney_exact, mann_whitney_normal,
                              kruskal_wallis, fisher_exact, chi_square)

// Each optional is set by the kinds that have such a figure.
struct TestResult {
  TestKind kind{};
  double p = 1;
  std::optional<double> statistic;
  std::optional<std::size_t> degrees;
  std::optional<double> odds_ratio;  // It may be 0 or infinite.
  std::optional<double> min_expected;
};

}  // namespace labport::stats
