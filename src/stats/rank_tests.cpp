#include "stats/rank_tests.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "stats/distributions.h"

namespace labport::stats {
namespace {

struct GroupRanks {
  double count = 0;
  double sum = 0;  // Of mid-ranks.
};

struct Ranking {
  std::vector<GroupRanks> groups;  // Those that have values.
  double count = 0;
  double ties = 0;  // The sum of t³ - t over the runs of t equal values.
};

Ranking rank_values(std::span<const GroupedValue> sorted, std::size_t groups) {
  Ranking ranking{.groups = std::vector<GroupRanks>(groups),
                  .count = static_cast<double>(sorted.size())};
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].value == sorted[first].value) ++end;
    const auto run = static_cast<double>(end - first);
    ranking.ties += (run - 1) * run * (run + 1);
    for (const GroupedValue& one : sorted.subspan(first, end - first)) {
      ranking.groups[one.group].count += 1;
      ranking.groups[one.group].sum += static_cast<double>(first + 1 + end) / 2;
    }
  }
  std::erase_if(ranking.groups, [](const GroupRanks& group) { return group.count == 0; });
  return ranking;
}

// P(U <= most) for groups of m and n. The arrangements with each U are the coefficients of the
// product of (1 - x^(n + i)) / (1 - x^i) for i up to m. For sizes below 50 they fit 128 bits, and
// the negative terms on the way wrap round and cancel exactly.
double exact_u_tail(std::size_t m, std::size_t n, std::size_t most) {
  __extension__ using Count = unsigned __int128;
  std::vector<Count> ways(most + 1);
  ways.front() = 1;
  Count all_ways = 1;
  for (std::size_t i = 1; i <= m; ++i) {
    for (std::size_t u = most; u >= n + i; --u) ways[u] -= ways[u - n - i];
    for (std::size_t u = i; u <= most; ++u) ways[u] += ways[u - i];
    all_ways = all_ways * (n + i) / i;
  }
  return static_cast<double>(std::accumulate(ways.begin(), ways.end(), Count{0})) /
         static_cast<double>(all_ways);
}

TestResult mann_whitney(const Ranking& ranking) {
  constexpr double kExactBelow = 50;
  const double m = ranking.groups[0].count;
  const double n = ranking.groups[1].count;
  const double u = ranking.groups[0].sum - (m * (m + 1) / 2);
  if (m < kExactBelow && n < kExactBelow && ranking.ties == 0) {
    const double tail = exact_u_tail(static_cast<std::size_t>(m), static_cast<std::size_t>(n),
                                     static_cast<std::size_t>(std::min(u, (m * n) - u)));
    return {.kind = TestKind::mann_whitney_exact, .p = std::min(1.0, 2 * tail), .statistic = u};
  }
  const double all = ranking.count;
  const double variance = m * n / 12 * (all + 1 - (ranking.ties / (all * (all - 1))));
  const double distance = std::max(0.0, std::abs(u - (m * n / 2)) - 0.5);
  return {.kind = TestKind::mann_whitney_normal,
          .p = normal_two_sided_p(distance / std::sqrt(variance)),
          .statistic = u};
}

TestResult kruskal_wallis(const Ranking& ranking) {
  const double all = ranking.count;
  double between = 0;
  for (const auto& [count, sum] : ranking.groups) {
    const double excess = sum - (count * (all + 1) / 2);
    between += excess * excess / count;
  }
  const double h = 12 * (all - 1) * between / (((all - 1) * all * (all + 1)) - ranking.ties);
  const std::size_t degrees = ranking.groups.size() - 1;
  return {.kind = TestKind::kruskal_wallis,
          .p = chi_square_p(h, degrees),
          .statistic = h,
          .degrees = degrees};
}

double quantile_of_sorted(std::span<const double> sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - static_cast<double>(below));
}

Description describe_sorted(std::span<const double> sorted) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  if (sorted.empty()) return {0, kNone, kNone, kNone, kNone, kNone};
  const auto count = static_cast<double>(sorted.size());
  const double median = quantile_of_sorted(sorted, 0.5);
  double offset = 0;  // Summed about the median, a constant has exactly itself as its mean.
  for (const double value : sorted) offset += value - median;
  const double mean = median + (offset / count);
  double squares = 0;
  for (const double value : sorted) squares += (value - mean) * (value - mean);
  return {.count = sorted.size(),
          .median = median,
          .lower_quartile = quantile_of_sorted(sorted, 0.25),
          .upper_quartile = quantile_of_sorted(sorted, 0.75),
          .mean = mean,
          .standard_deviation = count > 1 ? std::sqrt(squares / (count - 1)) : kNone};
}

}  // namespace

std::optional<TestResult> rank_test(std::span<const GroupedValue> sorted, std::size_t groups) {
  const Ranking ranking = rank_values(sorted, groups);
  if (ranking.groups.size() < 2 || sorted.front().value == sorted.back().value) return std::nullopt;
  return ranking.groups.size() == 2 ? mann_whitney(ranking) : kruskal_wallis(ranking);
}

std::vector<Description> describe_groups(std::span<const GroupedValue> sorted, std::size_t groups) {
  std::vector<std::vector<double>> values(groups);
  for (const GroupedValue& one : sorted) values[one.group].push_back(one.value);
  std::vector<Description> descriptions(groups);
  std::ranges::transform(values, descriptions.begin(), describe_sorted);
  return descriptions;
}

}  // namespace labport::stats
