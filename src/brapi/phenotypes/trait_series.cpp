#include "brapi/phenotypes/trait_series.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "base/text.h"
#include "brapi/phenotypes/occasions.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kMaxBytesOfIds = 300;

// Lower for the level that a trait is better summarised at.
std::pair<std::ptrdiff_t, std::string_view> level_rank(std::string_view level) {
  constexpr auto kLevels = std::to_array<std::string_view>(
      {kPlotLevel, "sub-plot", "subplot", "pot", "plant", "sample", "tissue_sample"});
  return {std::ranges::find(kLevels, level) - kLevels.begin(), level};
}

void keep_one_level(Trait& trait, std::vector<Score>& scores) {
  const std::string_view level =
      std::ranges::min(scores, {}, [](const Score& one) {
        return std::pair(!one.value.is_score(), level_rank(one.unit->level_or_plot()));
      }).unit->level_or_plot();
  std::erase_if(scores, [&](const Score& one) {
    if (one.unit->level_or_plot() == level) return false;
    ++trait.left_out[std::string(one.unit->level_or_plot())];
    return true;
  });
  for (const Score& one : scores) {
    if (trait.level.empty()) trait.level = one.unit->level;
    trait.counts.add(one.value);
  }
}

std::vector<Series> series_of(const std::vector<Score>& scores) {
  std::map<std::pair<std::string, std::string_view>, std::vector<Score>> groups;
  const auto same_study = [](const Score& a, const Score& b) { return a.study == b.study; };
  for (const auto of_study : scores | std::views::chunk_by(same_study)) {
    std::vector<Scoring> scorings;
    for (const Score& one : of_study) {
      scorings.push_back({.unit = one.observation->unit,
                          .time = one.observation->time,
                          .season = one.observation->season,
                          .has_value = one.value.is_score()});
    }
    for (const auto& [one, occasion] : std::views::zip(of_study, occasions_of(scorings)))
      groups[{occasion, one.unit->treatment}].push_back(one);
  }
  const bool by_treatment = std::ranges::any_of(groups | std::views::keys, [&](const auto& key) {
    return key.second != groups.begin()->first.second;
  });
  std::vector<Series> all;
  for (auto& [key, members] : groups) {
    Series& series = all.emplace_back(key.first, std::string(key.second), key.first);
    if (by_treatment && !series.treatment.empty())
      series.qualifier += (series.occasion.empty() ? "" : " ") + series.treatment;
    series.scores = std::move(members);
  }
  return all;
}

// Whether every line that has numbers has the same share of them in each study.
bool is_balanced(const Series& series) {
  using CountByStudy = std::map<const StudyObservations*, std::int64_t>;
  std::map<std::string_view, CountByStudy> lines;
  for (const Score& one : series.scores) {
    if (one.value.is_number()) ++lines[one.unit->germplasm][one.study];
  }
  for (CountByStudy& counts : lines | std::views::values) {
    std::int64_t divisor = 0;
    for (const std::int64_t count : counts | std::views::values) divisor = std::gcd(divisor, count);
    for (std::int64_t& count : counts | std::views::values) count /= divisor;
    if (counts != lines.begin()->second) return false;
  }
  return true;
}

// Some traits that one warning is about.
struct TraitGroup {
  std::vector<std::string> ids;
  std::vector<std::string> columns;

  void add(const Trait& trait, const ColumnsOfTrait& columns_of) {
    ids.push_back(trait.id);
    for (std::string& column : columns_of(trait)) {
      if (!std::ranges::contains(columns, column)) columns.push_back(std::move(column));
    }
  }

  void warn(std::string_view before_ids, std::string_view after_ids, Caveats& caveats) const {
    if (ids.empty()) return;
    caveats.add({.text = fmt::format("{}{}{}", before_ids, shorten(join(ids, ", "), kMaxBytesOfIds),
                                     after_ids),
                 .columns = columns});
  }
};

}  // namespace

std::vector<Trait> traits_of(const std::vector<StudyObservations>& studies,
                             const DescribeVariable& describe) {
  std::vector<Trait> traits;
  std::vector<std::vector<Score>> scores;
  std::map<std::string_view, std::size_t> positions;
  for (const StudyObservations& study : studies) {
    for (const Observation& one : study.observations) {
      const ObservedVariable& variable = study.variables[one.variable];
      const auto [position, is_new] = positions.try_emplace(variable.id, traits.size());
      if (is_new) {
        const VariableRecord& record = describe(variable.id, study.id);
        traits.push_back({.id = variable.id,
                          .name = variable.name.empty() ? record.name : variable.name,
                          .scale = &record.scale});
        scores.emplace_back();
      }
      scores[position->second].emplace_back(
          &study, &study.units[one.unit], &one,
          ScaledValue::of(one.value, *traits[position->second].scale));
    }
  }
  for (auto [trait, of_trait] : std::views::zip(traits, scores)) {
    keep_one_level(trait, of_trait);
    trait.series = series_of(std::exchange(of_trait, {}));
  }
  return traits;
}

void report_traits(const std::vector<Trait>& traits, const ColumnsOfTrait& columns_of,
                   Caveats& caveats) {
  std::int64_t missing = 0;
  TraitGroup with_missing;
  TraitGroup without_numbers;
  TraitGroup kept_apart;
  for (const Trait& trait : traits) {
    trait.counts.report(trait.id, *trait.scale, columns_of(trait), caveats);
    for (const auto& [level, count] : trait.left_out) {
      caveats.add({.kind = "other_level",
                   .text = fmt::format("{} is taken at the {} level: {} observations at the {} "
                                       "level were left out. brapi_load_plots has every level.",
                                       trait.id, trait.level.empty() ? kPlotLevel : trait.level,
                                       count, level),
                   .columns = columns_of(trait)});
    }
    missing += trait.counts.missing;
    if (trait.counts.missing > 0) with_missing.add(trait, columns_of);
    if (trait.counts.texts > 0 && trait.counts.numbers == 0) without_numbers.add(trait, columns_of);
    if (trait.series.size() > 1) kept_apart.add(trait, columns_of);
  }
  with_missing.warn(
      fmt::format("{} values are missing (blank or NA), and count in no figure, of: ", missing),
      ".", caveats);
  without_numbers.warn("These variables have no numbers, so no mean or median: ", ".", caveats);
  kept_apart.warn("These variables were scored repeatedly or under several treatments: ",
                  ". Each occasion and treatment is kept apart: do not average them together.",
                  caveats);
}

void warn_of_unbalanced_means(const std::vector<Trait>& traits, const ColumnsOfTrait& columns_of,
                              Caveats& caveats) {
  TraitGroup unbalanced;
  for (const Trait& trait : traits) {
    if (!std::ranges::all_of(trait.series, is_balanced)) unbalanced.add(trait, columns_of);
  }
  unbalanced.warn("The lines were not all grown alike in the same studies, so plain means of ",
                  " do not rank them: a line gains from each good study that it was in. Compare "
                  "lines within a study, or fit a model to the rows of brapi_load_plots.",
                  caveats);
}

}  // namespace labport::brapi
