#include "brapi/phenotypes/summaries.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

std::map<std::string, std::int64_t> value_counts_in(std::span<const Score> scores) {
  std::map<std::string, std::int64_t> counts;
  for (const Score& one : scores) {
    if (one.value.is_score()) ++counts[std::string(one.value.text)];
  }
  return counts;
}

// `counted` is not empty, and is all numbers or all text.
void add_figures(std::span<const Score> counted, const Scale& scale, TraitSummary& summary) {
  const auto [least, most] = std::ranges::minmax(
      counted, {}, [](const Score& one) { return std::pair(one.value.number, one.value.text); });
  summary.min = std::string(least.value.text);
  summary.max = std::string(most.value.text);
  const std::vector<double> numbers = numbers_in(counted);
  if (numbers.empty()) {
    if (const auto commonest = commonest_in(counted)) summary.mode = std::string(commonest->text);
    if (scale.type == ScaleType::nominal) summary.valueCounts = value_counts_in(counted);
    return;
  }
  const double mean = mean_of(numbers);
  summary.mean = mean;
  summary.median = median_of(numbers);
  if (numbers.size() < 2) return;
  double squares = 0;
  for (const double number : numbers) squares += (number - mean) * (number - mean);
  summary.sd = std::sqrt(squares / static_cast<double>(numbers.size() - 1));
}

TraitSummary summary_of(const Trait& trait, const Series& series) {
  TraitSummary summary{.observationVariableDbId = trait.id,
                       .observationVariableName = unless_blank(trait.name),
                       .level = unless_blank(trait.level),
                       .occasion = unless_blank(series.occasion),
                       .treatment = unless_blank(series.treatment)};
  ValueCounts counts;
  std::vector<Score> counted;
  std::set<std::string> studies;
  std::set<std::string> seasons;
  for (const Score& one : series.scores) {
    counts.add(one.value);
    if (!(trait.counts.numbers > 0 ? one.value.is_number() : one.value.is_score())) continue;
    counted.push_back(one);
    studies.insert(one.study->id);
    if (!one.observation->season.empty()) seasons.insert(one.observation->season);
  }
  summary.n = std::ssize(counted);
  summary.missingCount = counts.missing;
  if (counts.off_scale > 0) summary.offScaleCount = counts.off_scale;
  if (!counted.empty()) add_figures(counted, *trait.scale, summary);
  summary.studyCount = std::ssize(studies);
  summary.studyDbIds.append_range(studies);
  summary.seasons.append_range(seasons);
  return summary;
}

}  // namespace

std::vector<double> numbers_in(std::span<const Score> scores) {
  std::vector<double> numbers;
  for (const Score& one : scores) {
    if (one.value.is_number()) numbers.push_back(one.value.number);
  }
  return numbers;
}

double mean_of(std::span<const double> numbers) {
  return static_cast<double>(std::ranges::fold_left(numbers, 0.0L, std::plus()) /
                             static_cast<long double>(numbers.size()));
}

double median_of(std::vector<double> numbers) {
  std::ranges::sort(numbers);
  return std::midpoint(numbers[(numbers.size() - 1) / 2], numbers[numbers.size() / 2]);
}

std::optional<CommonestValue> commonest_in(std::span<const Score> scores) {
  const auto counts = value_counts_in(scores);
  if (counts.empty()) return std::nullopt;
  const std::int64_t most = std::ranges::max(counts | std::views::values);
  const auto first = std::ranges::find_if(scores, [&](const Score& one) {
    return one.value.is_score() && counts.at(std::string(one.value.text)) == most;
  });
  return CommonestValue{.text = first->value.text,
                        .tied = std::ranges::count(counts | std::views::values, most) > 1};
}

std::vector<TraitSummary> summarise(const std::vector<Trait>& traits) {
  std::vector<TraitSummary> summaries;
  for (const Trait& trait : traits) {
    for (const Series& series : trait.series) summaries.push_back(summary_of(trait, series));
  }
  return summaries;
}

}  // namespace labport::brapi
