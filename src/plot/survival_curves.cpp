#include "plot/survival_curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace labport::plot {
namespace {

bool falls_from(const Series& series, double top) {
  for (const Point& point : series.points) {
    if (point.x < 0 || std::isgreater(point.y, top) || std::isless(point.y, 0)) return false;
    if (!std::isnan(point.y)) top = point.y;
  }
  return true;
}

// Whether nobody had an event before the first point, of which there must be one.
bool starts_at_first_event(const Series& series, double top) {
  const double first_fall = 1 - (series.points.front().y / top);
  if (!series.risks.empty()) {
    constexpr double kRounding = 0.005;
    const RiskRow& first = series.risks.front();
    return std::abs(first_fall - (first.events / first.at_risk)) <= kRounding;
  }
  // Without counts, a first fall far greater than any other is the sum of several.
  double greatest = 0;
  for (std::size_t i = 1; i < series.points.size(); ++i)
    greatest = std::max(greatest, (series.points[i - 1].y - series.points[i].y) / top);
  return greatest == 0 || first_fall <= 3 * greatest;
}

double left_after(const RiskRow& row) { return row.at_risk - row.events - row.censored; }

bool accounts_for_everyone(const std::vector<RiskRow>& rows) {
  const auto skips_some = [](const RiskRow& row, const RiskRow& next) {
    return next.at_risk != left_after(row);
  };
  return std::ranges::adjacent_find(rows, skips_some) == rows.end();
}

// Returns false if the curve could not be started at the top.
bool complete_curve(Series& series, double top) {
  if (series.points.empty()) return true;
  for (std::size_t i = 0; i < series.risks.size(); ++i) {
    if (series.risks[i].censored > 0 && !std::isnan(series.points[i].y))
      series.censorings.push_back(series.points[i]);
  }
  const bool is_whole = starts_at_first_event(series, top);
  if (!is_whole || !accounts_for_everyone(series.risks)) series.risks.clear();
  if (is_whole) series.points.insert(series.points.begin(), {.x = 0, .y = top});
  return is_whole;
}

}  // namespace

std::optional<double> complete_survival_curves(const Spec& spec, Data& data, Summary& summary) {
  if (spec.kind != Kind::step || !data.may_be_survival ||
      (data.x_scale != Scale::real && data.x_scale != Scale::whole)) {
    return std::nullopt;
  }
  const auto all_fall_from = [&](double top) {
    return std::ranges::all_of(data.panels, [&](const Panel& panel) {
      return std::ranges::all_of(panel.series,
                                 [&](const Series& series) { return falls_from(series, top); });
    });
  };
  const std::string name = to_lower(spec.y.value_or(""));
  const bool is_percentage = name.contains('%') || name.contains("percent");
  const double top = is_percentage && !all_fall_from(1) ? 100 : 1;
  if (!all_fall_from(top)) return std::nullopt;
  std::size_t cut = 0;
  bool has_censorings = false;
  for (Panel& panel : data.panels) {
    for (Series& series : panel.series) {
      if (!complete_curve(series, top)) ++cut;
      has_censorings = has_censorings || !series.censorings.empty();
    }
  }
  summary.lines.push_back(fmt::format(
      "These are taken for survival curves, which start from {} at time 0{}.{}", top,
      cut == 0 ? "" : fmt::format(", except {} whose first rows seem to be left out", cut),
      has_censorings ? " A tick marks a censoring." : ""));
  return top;
}

std::optional<double> number_at_risk(const Series& series, double time) {
  const auto next = std::ranges::lower_bound(series.risks, time, {}, &RiskRow::time);
  if (next != series.risks.end()) return next->at_risk;
  if (!series.risks.empty() && left_after(series.risks.back()) == 0) return 0;
  return std::nullopt;
}

}  // namespace labport::plot
