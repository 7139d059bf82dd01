#include "plot/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.h"
#include "plot/marks.h"
#include "plot/reduce.h"
#include "plot/survival_curves.h"

namespace labport::plot {
namespace {

struct Extent {
  Range x;
  Range y;      // Of the points.
  Range drawn;  // Of all that is drawn along y.

  void include(const Panel& panel, bool log_y) {
    const auto add = [&](double value) {
      if (log_y && value <= 0) return;
      y.include(value);
      drawn.include(value);
    };
    for (const Series& series : panel.series) {
      for (const Point& point : series.points) {
        x.include(point.x);
        add(point.y);
      }
      for (const Interval& interval : series.intervals) {
        for (const double end : {interval.low, interval.high}) {
          if (!log_y || end > 0) drawn.include(end);
        }
      }
      for (const BoxStatistics& box : series.boxes) {
        for (const double end : {box.lower_whisker, box.upper_whisker}) add(end);
        std::ranges::for_each(box.outliers, add);
      }
    }
  }
};

Extent extent_of(std::span<const Panel> panels, bool log_y) {
  Extent extent;
  for (const Panel& panel : panels) extent.include(panel, log_y);
  return extent;
}

std::string extent_text(std::string_view name, Range range, Scale scale) {
  return fmt::format("{} runs from {} to {}.", name, value_text(range.low, scale),
                     value_text(range.high, scale));
}

Range names_range(const std::vector<std::string>& names, double margin) {
  return {-margin, static_cast<double>(std::max(names.size(), 1UZ)) - 1 + margin};
}

Range x_axis_range(Range x, Scale scale, double bin_width) {
  const double margin = scale == Scale::time && x.span() < 2 ? 60 : bin_width / 2;
  return Range{x.low - margin, x.high + margin}.padded(0.03, false);
}

Range y_axis_range(const Spec& spec, Range y) {
  const bool has_base =
      spec.kind == Kind::bar || spec.kind == Kind::histogram || spec.kind == Kind::stick;
  if (spec.log_y) y = {std::log10(y.low), std::log10(y.high)};
  if (spec.log_y && y.span() < 1e-9) y = {y.low - 0.05, y.high + 0.05};
  Range range = y.padded(0.06, has_base && !spec.log_y);
  if (has_base && spec.log_y) range.low = std::floor(range.low);
  return range;
}

// Whether the panels seem to show different quantities: on one axis, one of them would be flat, and
// lies far from the others.
bool need_own_y_axes(const Spec& spec, const Data& data, Range all) {
  if (spec.log_y || (spec.kind != Kind::box && spec.kind != Kind::scatter)) return false;
  const auto size_of = [](Range range) { return std::max(-range.low, range.high); };
  std::vector<Range> ranges;
  ranges.reserve(data.panels.size());
  for (const Panel& panel : data.panels) ranges.push_back(extent_of({&panel, 1}, false).drawn);
  return std::ranges::any_of(ranges, [&](Range flat) {
    return flat.span() > 0 && flat.span() < all.span() / 10 &&
           std::ranges::any_of(
               ranges,
               [&](Range other) {
                 return other.span() >= 0 && size_of(other) > 5 * size_of(flat) &&
                        (other.low > flat.high || other.high < flat.low);
               });
  });
}

void sort_by_x(Data& data) {
  for (Panel& panel : data.panels) {
    for (Series& series : panel.series) {
      std::ranges::stable_sort(series.points, {}, &Point::x);
      std::ranges::stable_sort(series.intervals, {}, &Interval::x);
      std::ranges::stable_sort(series.risks, {}, &RiskRow::time);
    }
  }
}

void describe_boxes(const Spec& spec, const Data& data, Summary& summary) {
  constexpr std::size_t kMostBoxes = 48;
  constexpr std::size_t kMostNameBytes = 60;
  summary.lines.emplace_back(
      "As in R's boxplot(), a box spans Tukey's hinges, with a bar at the median. Whiskers reach "
      "the furthest values within 1.5 times its length, and dots are the outliers beyond.");
  std::vector<std::string> lines;
  for (const Panel& panel : data.panels) {
    for (std::size_t i = 0; i < panel.series.size(); ++i) {
      for (const BoxStatistics& box : panel.series[i].boxes) {
        std::vector<std::string> names{panel.x_names.at(static_cast<std::size_t>(box.x))};
        if (spec.panel) names.insert(names.begin(), panel.name);
        if (spec.series && spec.series != spec.x) names.push_back(data.series_names[i]);
        for (std::string& name : names) name = shorten(name, kMostNameBytes);
        lines.push_back(fmt::format(
            "{}: n {}, median {:.8g}, hinges {:.8g} and {:.8g}, whiskers {:.8g} and {:.8g}, "
            "outliers {}.",
            join(names, ", "), box.count, box.median, box.lower_hinge, box.upper_hinge,
            box.lower_whisker, box.upper_whisker, box.outliers.size()));
      }
    }
  }
  summary.lines.append_range(lines | std::views::take(kMostBoxes));
  if (lines.size() > kMostBoxes)
    summary.lines.push_back(fmt::format("{} more boxes are drawn.", lines.size() - kMostBoxes));
}

void draw_heat_map(Canvas& canvas, const Spec& spec, const Data& data, FigurePlan plan,
                   Summary& summary) {
  Range values;
  std::size_t missing = 0;
  for (const Panel& panel : data.panels) {
    missing += panel.x_names.size() * panel.y_names.size();
    for (const HeatCell& cell : panel.cells) {
      values.include(cell.value);
      if (!std::isnan(cell.value)) --missing;
    }
    // Names read down, as in a table. Numbers rise, as on a map.
    Range y = names_range(panel.y_names, 0.5);
    if (data.y_scale == Scale::category) std::swap(y.low, y.high);
    plan.frames.push_back({.x = names_range(panel.x_names, 0.5), .y = y});
    plan.has_own_y_axes = plan.has_own_y_axes || panel.y_names != data.panels.front().y_names;
  }
  const ColourScale scale(values);
  summary.lines.push_back(extent_text(spec.value.value_or(""), values, Scale::real));
  summary.lines.emplace_back(scale.diverges() ? "Blue is below 0, white is 0, and red is above."
                                              : "Dark violet is lowest, and yellow is highest.");
  if (missing > 0)
    summary.lines.push_back(fmt::format("{} cells have no value, and are grey.", missing));
  plan.legend = Legend(canvas, spec, scale, missing > 0);
  const std::vector<Frame> frames = draw_figure(canvas, spec, data, std::move(plan), summary);
  for (std::size_t i = 0; i < frames.size(); ++i)
    draw_cells(canvas, frames[i], data.panels[i], scale);
}

// `top` is given for survival curves.
void plan_frames(const Spec& spec, const Data& data, double bin_width, std::optional<double> top,
                 FigurePlan& plan) {
  const Extent all = extent_of(data.panels, spec.log_y);
  plan.has_own_y_axes = need_own_y_axes(spec, data, all.drawn);
  for (const Panel& panel : data.panels) {
    const Range own = plan.has_own_y_axes ? extent_of({&panel, 1}, false).drawn : all.drawn;
    Range y = own.span() >= 0 ? own : all.drawn;
    if (top && !spec.log_y) y = {std::min(y.low, 0.0), std::max(y.high, *top)};
    plan.frames.push_back({.x = is_category(data.x_scale)
                                    ? names_range(panel.x_names, 0.55)
                                    : x_axis_range(all.x, data.x_scale, bin_width),
                           .y = top && !spec.log_y ? y.padded(0.03, false) : y_axis_range(spec, y),
                           .log_y = spec.log_y});
  }
  plan.has_risk_table = top && data.panels.size() == 1 &&
                        std::ranges::none_of(data.panels[0].series, [](const Series& series) {
                          return series.risks.empty();
                        });
}

void draw_series(Canvas& canvas, const Spec& spec, Data& data, FigurePlan plan, Summary& summary) {
  if (!is_category(data.x_scale))
    summary.lines.push_back(extent_text(spec.x, extent_of(data.panels, false).x, data.x_scale));
  const double bin_width = spec.kind == Kind::histogram ? replace_with_histogram_bins(data) : 0;
  if (bin_width > 0) {
    summary.lines.push_back(
        fmt::format("Each bin is {:g} wide, and includes its lower edge.", bin_width));
  }
  summary.lines.push_back(
      extent_text(spec.y.value_or("The count"), extent_of(data.panels, false).y, data.y_scale));
  if (spec.kind == Kind::line || spec.kind == Kind::stick || spec.kind == Kind::step)
    sort_by_x(data);
  if (spec.kind == Kind::step) summary.lines.emplace_back("Each y holds from its x to the next.");
  if (spec.kind == Kind::box) {
    replace_with_boxes(data);
    describe_boxes(spec, data, summary);
  }
  const std::optional<double> top = complete_survival_curves(spec, data, summary);
  plan_frames(spec, data, bin_width, top, plan);
  if (plan.has_own_y_axes) {
    plan.footnotes.emplace_back("Each panel has its own y axis.");
    summary.lines.push_back(plan.footnotes.back());
  }
  if (spec.series) plan.legend = Legend(canvas, spec, data.series_names);
  const std::vector<Frame> frames = draw_figure(canvas, spec, data, std::move(plan), summary);
  for (std::size_t i = 0; i < frames.size(); ++i)
    draw_marks(canvas, frames[i], spec.kind, data, data.panels[i], bin_width);
}

}  // namespace

Canvas draw(const Spec& spec, Data data, std::size_t hidden, Summary& summary) {
  // A saved picture travels without its summary, so it must itself say what it lacks.
  FigurePlan plan;
  if (data.incomplete) plan.footnotes.emplace_back("Incomplete: rows of the source are missing.");
  if (hidden > 0) {
    plan.footnotes.push_back(
        fmt::format("{} rows are not drawn, as a log axis cannot show values of 0 or less.{}",
                    hidden, spec.kind == Kind::step ? " There, a step runs off the bottom." : ""));
    summary.lines.push_back(plan.footnotes.back());
  }
  Canvas canvas;
  if (spec.kind == Kind::heatmap) {
    draw_heat_map(canvas, spec, data, std::move(plan), summary);
  } else {
    draw_series(canvas, spec, data, std::move(plan), summary);
  }
  return canvas;
}

}  // namespace labport::plot
