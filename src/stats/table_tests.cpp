#include "stats/table_tests.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "stats/distributions.h"

namespace labport::stats {
namespace {

// All 2 by 2 tables with the margins of the observed one, in order of their first cell.
class FourfoldTables {
 public:
  explicit FourfoldTables(const CountTable& counts)
      : observed_(std::min(counts[0][0], counts[1][1])),
        log_weights_(observed_ + std::min(counts[0][1], counts[1][0]) + 1) {
    // The log of the next table's probability over this one's.
    const auto log_ratio = [&](std::size_t table) {
      const double shift = shift_of(table);
      return std::log((counts[0][1] - shift) * (counts[1][0] - shift) /
                      ((counts[0][0] + shift + 1) * (counts[1][1] + shift + 1)));
    };
    for (std::size_t table = observed_; table + 1 < log_weights_.size(); ++table) {
      log_weights_[table + 1] = log_weights_[table] + log_ratio(table);
    }
    for (std::size_t table = observed_; table > 0; --table) {
      log_weights_[table - 1] = log_weights_[table] - log_ratio(table - 1);
    }
  }

  [[nodiscard]] double two_sided_p() const {
    constexpr double kAsLikely = 1e-7;  // Rounding must not part tables that are equally likely.
    const double largest = std::ranges::max(log_weights_);
    double all = 0;
    double as_extreme = 0;
    for (const double log_weight : log_weights_) {
      all += std::exp(log_weight - largest);
      if (log_weight <= kAsLikely) as_extreme += std::exp(log_weight);
    }
    return std::min(1.0, std::exp(std::log(as_extreme / all) - largest));
  }

  // The odds ratio under which the observed table is the mean one: by Newton's method on its log,
  // within a bracket that shrinks.
  [[nodiscard]] double conditional_odds_ratio(double sample_odds_ratio) const {
    constexpr int kMostSteps = 200;
    constexpr double kLastStep = 1e-12;
    constexpr double kFurthestFromSample = 10;
    if (observed_ == 0) return 0;
    if (observed_ + 1 == log_weights_.size()) return std::numeric_limits<double>::infinity();
    double log_odds = std::log(sample_odds_ratio);
    double low = log_odds - kFurthestFromSample;
    double high = log_odds + kFurthestFromSample;
    for (int i = 0; i < kMostSteps; ++i) {
      const auto [mean, variance] = moments_of_shift(log_odds);
      const double next = log_odds - (mean / variance);
      if (std::abs(next - log_odds) < kLastStep) return std::exp(next);
      (mean > 0 ? high : low) = log_odds;
      log_odds = low < next && next < high ? next : std::midpoint(low, high);
    }
    return std::exp(log_odds);
  }

 private:
  [[nodiscard]] double shift_of(std::size_t table) const {
    return static_cast<double>(table) - static_cast<double>(observed_);
  }

  [[nodiscard]] std::pair<double, double> moments_of_shift(double log_odds) const {
    const auto tilted = [&](std::size_t table) {
      return log_weights_[table] + (log_odds * shift_of(table));
    };
    double largest = 0;
    for (std::size_t table = 0; table < log_weights_.size(); ++table) {
      largest = std::max(largest, tilted(table));
    }
    double total = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t table = 0; table < log_weights_.size(); ++table) {
      const double weight = std::exp(tilted(table) - largest);
      total += weight;
      sum += weight * shift_of(table);
      squares += weight * shift_of(table) * shift_of(table);
    }
    const double mean = sum / total;
    return {mean, (squares / total) - (mean * mean)};
  }

  std::size_t observed_;
  std::vector<double> log_weights_;  // Of each table's probability over the observed one's.
};

double sum_of_counts(const std::vector<std::uint32_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0.0);
}

}  // namespace

std::optional<TestResult> table_test(CountTable counts) {
  std::erase_if(counts, [](const auto& group) { return sum_of_counts(group) == 0; });
  if (counts.size() < 2 || counts.front().size() < 2) return std::nullopt;
  std::vector<double> level_totals(counts.front().size());
  for (const auto& group : counts) {
    std::ranges::transform(level_totals, group, level_totals.begin(), std::plus<>());
  }
  const double total = std::accumulate(level_totals.begin(), level_totals.end(), 0.0);
  double statistic = 0;
  double min_expected = total;
  for (const auto& group : counts) {
    const double group_total = sum_of_counts(group);
    for (std::size_t level = 0; level < group.size(); ++level) {
      const double expected = group_total * level_totals[level] / total;
      statistic += (group[level] - expected) * (group[level] - expected) / expected;
      min_expected = std::min(min_expected, expected);
    }
  }
  const std::size_t degrees = (counts.size() - 1) * (level_totals.size() - 1);
  if (degrees > 1) {
    return TestResult{.kind = TestKind::chi_square,
                      .p = chi_square_p(statistic, degrees),
                      .statistic = statistic,
                      .degrees = degrees,
                      .min_expected = min_expected};
  }
  const FourfoldTables tables(counts);
  // The halves keep this first guess finite.
  const double sample_odds_ratio =
      (counts[0][0] + 0.5) * (counts[1][1] + 0.5) / ((counts[0][1] + 0.5) * (counts[1][0] + 0.5));
  return TestResult{.kind = TestKind::fisher_exact,
                    .p = tables.two_sided_p(),
                    .odds_ratio = tables.conditional_odds_ratio(sample_odds_ratio),
                    .min_expected = min_expected};
}

}  // namespace labport::stats
