#include "stats/survival.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stats/distributions.h"

namespace labport::stats {
namespace {

// Gives times that differ only by rounding error the earliest of their values. That error comes
// from subtracting dates or ages, so it is measured against a typical time, not against each.
void merge_rounded_times(std::span<Subject> by_time) {
  constexpr double kRoundingError = 1e-12;
  const double typical = by_time[by_time.size() / 2].time;
  for (std::size_t i = 1; i < by_time.size(); ++i) {
    const double earlier = by_time[i - 1].time;
    if (by_time[i].time - earlier <= kRoundingError * std::max(typical, earlier)) {
      by_time[i].time = earlier;
    }
  }
}

}  // namespace

EventTable tabulate_events(std::vector<Subject> subjects, std::size_t groups) {
  EventTable table{.groups = std::vector<GroupFollowUp>(groups)};
  if (subjects.empty()) return table;
  std::ranges::sort(subjects, {}, &Subject::time);
  merge_rounded_times(subjects);
  for (auto first = subjects.begin(); first != subjects.end();) {
    const double time = first->time;
    const auto last =
        std::find_if(first, subjects.end(), [&](const Subject& one) { return one.time != time; });
    std::ranges::sort(first, last, {}, &Subject::group);
    for (auto subject = first; subject != last; ++subject) {
      if (subject == first || subject->group != table.exits.back().group) {
        table.exits.push_back({.time = time, .group = subject->group});
      }
      GroupFollowUp& group = table.groups[subject->group];
      ++group.subjects;
      group.last_time = time;
      if (subject->had_event) {
        ++table.exits.back().events;
        if (++group.events == 1) group.first_event = time;
      } else {
        ++table.exits.back().censored;
      }
    }
    first = last;
  }
  return table;
}

std::vector<std::vector<CurvePoint>> kaplan_meier(const EventTable& table) {
  std::vector<std::vector<CurvePoint>> curves(table.groups.size());
  std::vector<double> log_variances(table.groups.size());
  for (const Exits& exits : table.exits) {
    std::vector<CurvePoint>& curve = curves[exits.group];
    CurvePoint point{.at_risk = static_cast<std::uint32_t>(table.groups[exits.group].subjects)};
    if (!curve.empty()) point = curve.back();
    point.at_risk -= point.events + point.censored;
    point.time = exits.time;
    point.events = exits.events;
    point.censored = exits.censored;
    if (point.events == point.at_risk) {
      point.survival = 0;
      point.lower = point.upper = std::numeric_limits<double>::quiet_NaN();
    } else if (point.events > 0) {
      const double at_risk = point.at_risk;
      const double survivors = point.at_risk - point.events;
      point.survival *= survivors / at_risk;
      log_variances[exits.group] += point.events / (at_risk * survivors);
      const double factor = std::exp(kZ95 * std::sqrt(log_variances[exits.group]));
      point.lower = point.survival / factor;
      point.upper = std::min(1.0, point.survival * factor);
    }
    curve.push_back(point);
  }
  return curves;
}

std::optional<double> median_time(std::span<const CurvePoint> curve, double CurvePoint::* height) {
  constexpr double kTolerance = 1.5e-8;  // A product of fractions seldom gives a half exactly.
  const auto first = std::ranges::find_if(
      curve, [&](const CurvePoint& point) { return point.*height < 0.5 + kTolerance; });
  if (first == curve.end()) return std::nullopt;
  const double reached = (*first).*height;
  if (reached <= 0.5 - kTolerance) return first->time;
  const auto fall = std::find_if(first, curve.end(),
                                 [&](const CurvePoint& point) { return point.*height < reached; });
  return fall == curve.end() ? first->time : (first->time / 2) + (fall->time / 2);
}

}  // namespace labport::stats
