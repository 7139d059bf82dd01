#include "plot/survival_curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace labport::plot {
namespace {

// The levels at which nobody, and everybody, has had the event.
struct CurveEnds {
  double start = 1;
  double end = 0;

  [[nodiscard]] double share_with_event(double y) const { return (y - start) / (end - start); }
};

bool runs_between(const Series& series, CurveEnds ends) {
  double reached = 0;
  for (const Point& point : series.points) {
    const double share = ends.share_with_event(point.y);
    if (point.x < 0 || std::isless(share, reached) || std::isgreater(share, 1)) return false;
    if (!std::isnan(share)) reached = share;
  }
  return true;
}

// Whether nobody had an event before the first point, of which there must be one.
bool starts_at_first_event(const Series& series, CurveEnds ends) {
  const auto share_at = [&](std::size_t i) { return ends.share_with_event(series.points[i].y); };
  const double first_fall = share_at(0);
  if (!series.risks.empty()) {
    constexpr double kRounding = 0.005;
    const RiskRow& first = series.risks.front();
    return std::abs(first_fall - (first.events / first.at_risk)) <= kRounding;
  }
  // Without counts, a first fall far greater than any other is the sum of several.
  double greatest = 0;
  for (std::size_t i = 1; i < series.points.size(); ++i)
    greatest = std::max(greatest, share_at(i) - share_at(i - 1));
  return greatest == 0 || first_fall <= 3 * greatest;
}

double left_after(const RiskRow& row) { return row.at_risk - row.events - row.censored; }

bool accounts_for_everyone(const std::vector<RiskRow>& rows) {
  const auto skips_some = [](const RiskRow& row, const RiskRow& next) {
    return next.at_risk != left_after(row);
  };
  return std::ranges::adjacent_find(rows, skips_some) == rows.end();
}

// Flat curves run between any ends, so those are chosen from which the most curves start.
std::optional<CurveEnds> find_curve_ends(const Data& data, bool is_percentage) {
  std::optional<CurveEnds> best;
  std::size_t most_whole = 0;
  for (const double top : {1.0, 100.0}) {
    if (best || (top > 1 && !is_percentage)) break;
    for (const CurveEnds ends : {CurveEnds{.start = top}, CurveEnds{.start = 0, .end = top}}) {
      bool all_run_between = true;
      std::size_t whole = 0;
      for (const Panel& panel : data.panels) {
        for (const Series& series : panel.series) {
          all_run_between = all_run_between && runs_between(series, ends);
          if (!series.points.empty() && starts_at_first_event(series, ends)) ++whole;
        }
      }
      if (!all_run_between || (best && whole <= most_whole)) continue;
      best = ends;
      most_whole = whole;
    }
  }
  return best;
}

// Returns false if the curve could not be started at time 0.
bool complete_curve(Series& series, CurveEnds ends) {
  if (series.points.empty()) return true;
  for (std::size_t i = 0; i < series.risks.size(); ++i) {
    if (series.risks[i].censored > 0 && !std::isnan(series.points[i].y))
      series.censorings.push_back(series.points[i]);
  }
  const bool is_whole = starts_at_first_event(series, ends);
  if (!is_whole || !accounts_for_everyone(series.risks)) series.risks.clear();
  if (is_whole) series.points.insert(series.points.begin(), {.x = 0, .y = ends.start});
  return is_whole;
}

}  // namespace

std::optional<double> complete_survival_curves(const Spec& spec, Data& data, Summary& summary) {
  if (spec.kind != Kind::step || !data.may_be_survival ||
      (data.x_scale != Scale::real && data.x_scale != Scale::whole)) {
    return std::nullopt;
  }
  const std::string name = to_lower(spec.y.value_or(""));
  const bool is_percentage = name.contains('%') || name.contains("percent");
  const std::optional<CurveEnds> ends = find_curve_ends(data, is_percentage);
  const bool rises = ends && ends->start == 0;
  // A log axis has no 0 to start from.
  if (!ends || (rises && spec.log_y)) return std::nullopt;
  bool has_events = false;
  std::size_t cut = 0;
  bool has_censorings = false;
  for (Panel& panel : data.panels) {
    for (Series& series : panel.series) {
      if (!complete_curve(series, *ends)) ++cut;
      has_events = has_events || std::ranges::any_of(series.points, [&](const Point& point) {
                     return ends->share_with_event(point.y) > 0;
                   });
      has_censorings = has_censorings || !series.censorings.empty();
    }
  }
  summary.lines.push_back(fmt::format(
      "These are taken for {}, which start from {} at time 0{}.{}",
      rises ? "curves of cumulative events" : "survival curves", ends->start,
      cut == 0 ? "" : fmt::format(", except {} whose first rows seem to be left out", cut),
      has_censorings ? " A tick marks a censoring." : ""));
  return rises && !has_events ? ends->end : ends->start;
}

std::optional<double> number_at_risk(const Series& series, double time) {
  const auto next = std::ranges::lower_bound(series.risks, time, {}, &RiskRow::time);
  if (next != series.risks.end()) return next->at_risk;
  if (!series.risks.empty() && left_after(series.risks.back()) == 0) return 0;
  return std::nullopt;
}

}  // namespace labport::plot
