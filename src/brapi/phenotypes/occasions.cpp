#include "brapi/phenotypes/occasions.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "base/dates.h"

namespace labport::brapi {
namespace {

using Day = std::int64_t;  // Since 1970.
constexpr std::int64_t kMillisecondsInDay = 86'400'000;
constexpr Day kLongestPauseInRound = 3;  // From a Friday to a Monday.

// The day where the scoring was made, so any offset is not applied.
std::optional<Day> day_of(std::string_view time) {
  if (time.size() < kDayLength) return std::nullopt;
  return parse_iso_date(time.substr(0, kDayLength)).transform([](DateSpan day) {
    return day.first / kMillisecondsInDay;
  });
}

std::string day_name(Day day) { return iso_date(day * kMillisecondsInDay).substr(0, kDayLength); }

// The name of each round, by its first day.
std::map<Day, std::string> rounds_of(const std::set<std::pair<std::size_t, Day>>& unit_days) {
  const auto days = unit_days | std::views::values | std::ranges::to<std::set>();
  std::set<Day> starts{*days.begin()};
  for (const auto& [before, after] : days | std::views::pairwise) {
    if (after - before > kLongestPauseInRound) starts.insert(after);
  }
  std::set<std::pair<Day, Day>> repeats;  // The later day first, to sort by it.
  for (const auto& [before, after] : unit_days | std::views::pairwise) {
    if (before.first == after.first) repeats.emplace(after.second, before.second);
  }
  for (const auto& [later, earlier] : repeats) {
    if (*std::prev(starts.upper_bound(later)) > earlier) continue;
    std::pair<Day, Day> longest;  // A pause, and the day that ends it.
    for (auto day = days.find(earlier); *day < later; ++day)
      longest = std::max(longest, {*std::next(day) - *day, *std::next(day)});
    starts.insert(longest.second);
  }
  std::map<Day, std::string> rounds;
  for (const Day first : starts) {
    const auto next = starts.upper_bound(first);
    const Day last = *std::prev(next == starts.end() ? days.end() : days.find(*next));
    rounds[first] = day_name(first) + (last == first ? "" : " to " + day_name(last));
  }
  return rounds;
}

// Each scoring's round, or else its season.
std::vector<std::string> round_names_of(std::span<const Scoring> scorings) {
  std::set<std::pair<std::size_t, Day>> unit_days;
  for (const Scoring& one : scorings) {
    if (const auto day = day_of(one.time); day && one.has_value) unit_days.emplace(one.unit, *day);
  }
  const auto rounds = unit_days.empty() ? std::map<Day, std::string>() : rounds_of(unit_days);
  std::vector<std::string> names;
  names.reserve(scorings.size());
  for (const Scoring& one : scorings) {
    if (const auto day = day_of(one.time); day && !rounds.empty()) {
      const auto next = rounds.upper_bound(*day);
      names.push_back((next == rounds.begin() ? next : std::prev(next))->second);
    } else {
      names.emplace_back(one.season.empty() ? "undated" : one.season);
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> occasions_of(std::span<const Scoring> scorings) {
  std::vector<std::size_t> order;  // Those with values, by unit and then time.
  for (std::size_t i = 0; i < scorings.size(); ++i) {
    if (scorings[i].has_value) order.push_back(i);
  }
  std::ranges::stable_sort(
      order, {}, [&](std::size_t i) { return std::pair(scorings[i].unit, scorings[i].time); });
  const auto same_unit = [&](std::size_t a, std::size_t b) {
    return scorings[a].unit == scorings[b].unit;
  };
  std::vector<std::string> names(scorings.size());
  if (std::ranges::adjacent_find(order, same_unit) == order.end()) return names;
  std::vector<std::string> rounds = round_names_of(scorings);
  const auto in_two_rounds = [&](std::size_t a, std::size_t b) {
    return same_unit(a, b) && rounds[a] != rounds[b];
  };
  if (std::ranges::adjacent_find(order, in_two_rounds) != order.end()) names = std::move(rounds);
  for (const auto of_unit : order | std::views::chunk_by(same_unit)) {
    std::map<std::string, int> counts;
    for (const std::size_t i : of_unit) {
      if (const int count = ++counts[names[i]]; count > 1)
        names[i] += fmt::format("{}#{}", names[i].empty() ? "" : " ", count);
    }
  }
  return names;
}

}  // namespace labport::brapi
