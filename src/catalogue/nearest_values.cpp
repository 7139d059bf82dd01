#include "catalogue/nearest_values.h"

#include <algorithm>
#include <queue>
#include <ranges>

#include "base/edit_distance.h"
#include "base/text.h"
#include "catalogue/unicode_text.h"

namespace labport::catalogue {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kNoTime = " There were too many values to find the nearest in time.";

// As nearest_values(), but gives nothing once `deadline` has passed.
Result<std::optional<std::vector<Bucket>>> nearest_by(const std::vector<Bucket>& values,
                                                      std::string_view text, std::size_t limit,
                                                      Clock::time_point deadline,
                                                      const Work& work) {
  constexpr std::size_t kFarEnough = 16;
  constexpr std::size_t kValuesBetweenClockReads = 1024;
  const std::u32string wanted = folded_case(text.substr(0, Pattern::kMaxCharacters));
  // The best so far as (tier, edits, position), the worst of them on top.
  std::priority_queue<std::tuple<int, std::size_t, std::size_t>> best;
  for (std::size_t i = 0; i < values.size() && limit > 0; ++i) {
    TRY(work.check());
    if ((i + 1) % kValuesBetweenClockReads == 0 && Clock::now() >= deadline) return std::nullopt;
    const std::u32string key = folded_case(values[i].key);
    const std::size_t at = key.find(wanted);
    const int tier =
        values[i].key == text ? 0 : (at == 0 ? 1 : (at != std::u32string::npos ? 2 : 3));
    std::size_t most = kFarEnough;
    if (best.size() == limit) {
      const auto [worst_tier, worst_edits, position] = best.top();
      if (tier > worst_tier) continue;
      if (tier == worst_tier) most = std::min(most, worst_edits);
    }
    best.emplace(tier, edit_distance_up_to<char32_t>(wanted, key, most), i);
    if (best.size() > limit) best.pop();
  }
  std::vector<Bucket> nearest(best.size());
  for (; !best.empty(); best.pop()) nearest[best.size() - 1] = values[std::get<2>(best.top())];
  return nearest;
}

// Lists `values` in lines short enough that a result shows each whole.
void warn_of_further_values(const Field& field, std::span<const std::string> values,
                            Caveats& caveats) {
  constexpr std::size_t kLineBytes = 1000;
  std::string line;
  for (const std::string& value : values) {
    line += (line.empty() ? "" : ", ") + quote(value);
    if (line.size() < kLineBytes && &value != &values.back()) continue;
    caveats.warn(fmt::format("No document has these in {} either: {}.", field.name,
                             std::exchange(line, {})));
  }
}

}  // namespace

Result<std::vector<Bucket>> values_of(const Index& index, const Field& field, const Work& work) {
  if (field.is_ordered() || field.kind == FieldKind::text) {
    return fail(kInvalidQuery, "{} is of type {}, whose values are not listed. {}", field.name,
                field.type,
                field.is_ordered() ? "Aggregate it for its range." : "Search it with a wildcard.");
  }
  SearchResult found = TRY(index.search({.facets = {&field}}, work));
  Facet& facet = found.facets.front();
  if (facet.distinct > facet.buckets.size()) {
    return fail(kUnsupportedQuery, "{} has more values than the back end lists. Use a wildcard.",
                field.name);
  }

  if (field.kind == FieldKind::boolean) {
    for (Bucket& bucket : facet.buckets) bucket.key = bucket.key == "1" ? "true" : "false";
  }
  return std::move(facet.buckets);
}

Result<std::vector<Bucket>> nearest_values(const std::vector<Bucket>& values, std::string_view text,
                                           std::size_t limit, const Work& work) {
  return TRY(nearest_by(values, text, limit, Clock::time_point::max(), work))
      .value_or(std::vector<Bucket>());
}

Result<std::vector<std::string>> within_edits(const std::vector<Bucket>& values,
                                              std::string_view text,
                                              std::optional<std::size_t> distance,
                                              const Work& work) {
  if (!distance) {
    // An exact match must not bring its neighbours: "Female" is only two edits from "Male".
    if (auto same = TRY(within_edits(values, text, 0, work)); !same.empty()) return same;
  }
  const std::u32string wanted = folded_case(text);
  const std::size_t most = distance.value_or(std::min<std::size_t>(wanted.size() / 3, 2));
  std::vector<std::string> near;
  for (const Bucket& value : values) {
    TRY(work.check());
    if (edit_distance_up_to<char32_t>(wanted, folded_case(value.key), most) <= most) {
      near.push_back(value.key);
    }
  }
  return near;
}

Result<std::string> NearestValueHints::sentence(const std::vector<Bucket>& values,
                                                std::string_view text) {
  const Clock::time_point deadline = Clock::now() + time_left_;
  const auto nearest = TRY(nearest_by(values, text, 3, deadline, work_));
  time_left_ = deadline - Clock::now();
  if (!nearest) {
    gave_up_ = true;
    return std::string(kNoTime);
  }
  std::vector<std::string> names;
  for (const Bucket& value : *nearest) names.push_back(quote(value.key));
  return names.empty() ? "" : fmt::format(" The nearest are {}.", join(names, ", "));
}

Result<void> NearestValueHints::warn_of_absent(const Index& index,
                                               const std::vector<ValueCheck>& absent,
                                               Caveats& caveats) {
  constexpr std::size_t kMostHintsAField = 5;
  for (const auto& [field, values] : absent) {
    if (values.empty()) continue;
    const Clock::time_point began = Clock::now();
    // A field whose values cannot be listed just gets no hint.
    const bool has_time = !gave_up_;
    const auto real = has_time ? values_of(index, *field, work_).value_or(std::vector<Bucket>())
                               : std::vector<Bucket>();
    TRY(work_.check());
    time_left_ -= Clock::now() - began;
    const std::size_t hinted = std::min(values.size(), kMostHintsAField);
    for (const std::string& value : std::span(values).first(hinted)) {
      const std::string hint = has_time ? TRY(sentence(real, value)) : std::string(kNoTime);
      caveats.warn(fmt::format("No document has {} in {}.{}", quote(value), field->name, hint));
    }
    warn_of_further_values(*field, std::span(values).subspan(hinted), caveats);
  }
  return {};
}

std::vector<ValueCheck> value_checks_for(const Filter& filter, Caveats& caveats) {
  // They travel with the query, and a default Arranger takes only 100 kB.
  constexpr std::size_t kMostValues = 200;
  constexpr std::size_t kMostFields = 20;
  std::vector<ValueCheck> value_checks;
  std::size_t count = 0;
  std::size_t listed = 0;
  for (const Filter* leaf : filter.leaves()) {
    const Field* field = leaf->field;
    // A normalizer changes the keys, so they prove nothing about a value.
    if (field->kind != FieldKind::keyword || field->options.contains("normalizer") ||
        leaf->comparison > Comparison::each_of) {
      continue;
    }
    listed += leaf->operands.size();
    auto check = std::ranges::find(value_checks, field, &ValueCheck::field);
    if (check == value_checks.end() && value_checks.size() == kMostFields) continue;
    if (check == value_checks.end()) check = value_checks.insert(check, {.field = field});
    for (const Operand& one : leaf->operands | std::views::take(kMostValues - count)) {
      if (!std::ranges::contains(check->values, one.text)) check->values.push_back(one.text);
      ++count;
    }
  }
  std::erase_if(value_checks, [](const ValueCheck& check) { return check.values.empty(); });
  if (listed > count) {
    caveats.warn(
        fmt::format("Only {} of the {} listed values were looked for one by one. Others that no "
                    "document has would go unnoticed.",
                    count, listed));
  }
  return value_checks;
}

Result<void> check_listed_values(const Index& index, const Filter& filter, Caveats& caveats,
                                 const Work& work) {
  const SearchResult found =
      TRY(index.search({.value_checks = value_checks_for(filter, caveats)}, work));
  return NearestValueHints(work).warn_of_absent(index, found.absent, caveats);
}

}  // namespace labport::catalogue
