// Figures from the series of traits. A value that is missing or off its scale counts in none.
#pragma once

#include <map>
#include <span>

#include "brapi/phenotypes/trait_series.h"

namespace labport::brapi {

// The numbers of `scores`, in order.
[[nodiscard]] std::vector<double> numbers_in(std::span<const Score> scores);
// `numbers` must not be empty.
[[nodiscard]] double mean_of(std::span<const double> numbers);
[[nodiscard]] double median_of(std::vector<double> numbers);

struct CommonestValue {
  std::string_view text;  // Of several that are as common, the first.
  bool tied = false;
};

// Nothing if no value counts.
[[nodiscard]] std::optional<CommonestValue> commonest_in(std::span<const Score> scores);

// The figures of one series.
struct TraitSummary {
  std::string observationVariableDbId;
  Omittable<std::string> observationVariableName;
  Omittable<std::string> level;
  Omittable<std::string> occasion;
  Omittable<std::string> treatment;
  std::int64_t n = 0;  // How many values the figures are of.
  std::int64_t missingCount = 0;
  Omittable<std::int64_t> offScaleCount;
  Omittable<double> mean;
  Omittable<double> median;
  Omittable<double> sd;         // The sample standard deviation.
  Omittable<std::string> mode;  // The commonest value, where there are no numbers.
  Omittable<std::map<std::string, std::int64_t>> valueCounts;  // Of a nominal trait.
  Omittable<std::string> min;
  Omittable<std::string> max;
  std::int64_t studyCount = 0;
  std::vector<std::string> studyDbIds;
  std::vector<std::string> seasons;
};

[[nodiscard]] std::vector<TraitSummary> summarise(const std::vector<Trait>& traits);

}  // namespace labport::brapi
