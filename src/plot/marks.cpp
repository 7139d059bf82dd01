#include "plot/marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>

#include "plot/reduce.h"

namespace labport::plot {
namespace {

// Up to this many points, a line shows where each is.
constexpr std::size_t kFewPoints = 60;

bool is_present(const Point& point) { return !std::isnan(point.y); }

// Two columns for each pixel, which keeps smoothed edges true as well.
std::vector<Point> visible(const Frame& frame, std::span<const Point> points) {
  return downsample_keeping_extremes(points, frame.x, 2 * static_cast<int>(frame.area.width()));
}

// The unbroken parts of a line, in pixels. A step holds each y until the next x.
std::vector<std::vector<Point>> stretches(const Frame& frame, std::span<const Point> points,
                                          bool stepped) {
  std::vector<std::vector<Point>> parts(1);
  for (const Point& point : visible(frame, points)) {
    std::vector<Point>& part = parts.back();
    if (stepped && !part.empty()) part.push_back({frame.place({.x = point.x}).x, part.back().y});
    if (is_present(point)) {
      part.push_back(frame.place(point));
    } else if (!part.empty()) {
      parts.emplace_back();
    }
  }
  if (parts.back().empty()) parts.pop_back();
  return parts;
}

// On a log axis, a step to 0 or less falls to the bottom, and the line breaks there.
std::vector<Point> broken_below_log_axis(std::span<const Point> points) {
  std::vector<Point> kept;
  for (const Point& point : points) {
    const bool is_below = point.y <= 0;
    if (!is_below || (!kept.empty() && is_present(kept.back()))) kept.push_back(point);
    if (is_below) kept.push_back({point.x, std::numeric_limits<double>::quiet_NaN()});
  }
  return kept;
}

// A line so dense that its dashes would merge, and would take long to draw.
bool is_scribble(std::span<const Point> line) {
  constexpr double kLongestDashedPixels = 30'000;
  double length = 0;
  for (std::size_t i = 1; i < line.size(); ++i) length += std::abs(line[i].y - line[i - 1].y);
  return length > kLongestDashedPixels;
}

// The end of an error bar, as part of one line.
std::vector<Point> capped(Point end, double half) {
  return {end, {end.x - half, end.y}, {end.x + half, end.y}, end};
}

// Only the first of those that fall on one pixel.
std::vector<Point> distinct_pixels(const Frame& frame, std::span<const Point> points,
                                   double shift) {
  const auto columns = static_cast<std::size_t>(frame.area.width()) + 2;
  const auto rows = static_cast<std::size_t>(frame.area.height()) + 2;
  std::vector<bool> drawn(points.size() > kFewPoints ? columns * rows : 0);
  std::vector<Point> places;
  for (const Point& point : points | std::views::filter(is_present)) {
    const Point at = frame.place({point.x + shift, point.y});
    if (!drawn.empty()) {
      auto pixel =
          drawn.at((static_cast<std::size_t>(std::lround(at.y - frame.area.top)) * columns) +
                   static_cast<std::size_t>(std::lround(at.x - frame.area.left)));
      if (pixel) continue;
      pixel = true;
    }
    places.push_back(at);
  }
  return places;
}

// Writes x over the tallest sticks, as a spectrum shows its m/z, where it covers no other.
void label_sticks(Canvas& canvas, const Frame& frame, const Panel& panel) {
  constexpr double kSize = 15;
  constexpr std::size_t kMostLabels = 10;
  constexpr double kLeastShare = 0.02;  // Of the tallest. Below it, a label would dignify noise.
  std::vector<Point> tips;
  for (const Series& series : panel.series) {
    std::ranges::copy_if(visible(frame, series.points), std::back_inserter(tips),
                         [](const Point& point) { return point.y > 0; });
  }
  std::ranges::sort(tips, std::greater(), &Point::y);
  canvas.set_colour(kInk);
  std::vector<Box> labels;
  for (std::size_t i = 0; i < tips.size() && labels.size() < kMostLabels; ++i) {
    if (tips[i].y < tips.front().y * kLeastShare) break;
    const std::string text = fmt::format("{:.7g}", tips[i].x);
    const Point tip = frame.place(tips[i]);
    const double half = canvas.width_of(text, kSize) / 2;
    const Box box{tip.x - half, tip.y - kSize - 6, tip.x + half, tip.y};
    const auto covers_stick = [&](const Point& taller) {
      return std::abs(frame.place(taller).x - tip.x) < half;
    };
    const auto covers_label = [&](const Box& other) {
      return other.left < box.right && box.left < other.right && box.top < other.bottom;
    };
    if (box.left < frame.area.left || std::ranges::any_of(labels, covers_label) ||
        std::ranges::any_of(std::span(tips).first(i), covers_stick)) {
      continue;
    }
    canvas.text(text, {tip.x, tip.y - 12}, {.size = kSize, .anchor = 0.5});
    labels.push_back(box);
  }
}

// Draws one series in one panel.
class SeriesPainter {
 public:
  // `slot` is the part of a category or bin that the series has, counted from its middle.
  SeriesPainter(Canvas& canvas, const Frame& frame, const Series& series, SeriesStyle style,
                Range slot)
      : canvas_(canvas), frame_(frame), series_(series), style_(style), slot_(slot) {}

  void band(bool stepped) const {
    const auto edge = [&](double Interval::* end) {
      std::vector<Point> points;
      points.reserve(series_.intervals.size());
      for (const Interval& interval : series_.intervals)
        points.emplace_back(interval.x, interval.*end);
      return stretches(frame_, points, stepped);
    };
    const std::vector<std::vector<Point>> lows = edge(&Interval::low);
    std::vector<std::vector<Point>> highs = edge(&Interval::high);
    canvas_.set_colour(style_.colour(), 0.18);
    for (std::size_t i = 0; i < highs.size(); ++i) {
      // One row alone has no width to shade.
      if (highs[i].size() == 1) canvas_.line(highs[i].front(), lows.at(i).front(), 8);
      highs[i].append_range(lows.at(i) | std::views::reverse);
      canvas_.polygon(std::move(highs[i]));
    }
  }

  void error_bars(std::uint32_t colour) const {
    const double slot_pixels = slot_.span() / frame_.x.span() * frame_.area.width();
    const double cap = slot_pixels > 0 ? std::min(slot_pixels * 0.3, 7.0) : 4;
    const auto rows = static_cast<std::size_t>(frame_.area.height()) + 2;
    canvas_.set_colour(colour);
    // A bar is left out if one from the same pixel already reaches as far.
    std::map<std::size_t, double> reaches;
    for (const Interval& interval : series_.intervals) {
      if (std::isnan(interval.low)) continue;
      const Point top = frame_.place({interval.x + middle(), interval.high});
      const Point foot = frame_.place({interval.x + middle(), interval.low});
      double& reach =
          reaches[(static_cast<std::size_t>(top.x) * rows) + static_cast<std::size_t>(top.y)];
      if (foot.y <= reach) continue;
      reach = foot.y;
      std::vector<Point> bar = capped(top, cap);
      // One that runs off a log axis has no end.
      bar.append_range(capped(foot, frame_.log_y && interval.low <= 0 ? 0 : cap));
      canvas_.line(std::move(bar), 1.6);
    }
  }

  void line(bool stepped) const {
    canvas_.set_colour(style_.colour());
    const double width = series_.points.size() > 2000 && !stepped ? 1.4 : 2.2;
    const auto parts = stepped && frame_.log_y
                           ? stretches(frame_, broken_below_log_axis(series_.points), stepped)
                           : stretches(frame_, series_.points, stepped);
    for (const std::vector<Point>& part : parts) {
      canvas_.line(part, width, is_scribble(part) ? std::vector<float>() : style_.dashes());
      if (part.size() == 1 || (!stepped && series_.points.size() <= kFewPoints))
        style_.draw_dots(canvas_, part, 3.5);
    }
    for (const Point& at : distinct_pixels(frame_, series_.censorings, 0))
      canvas_.line({at.x, at.y - 7}, {at.x, at.y + 7}, 1.6);
  }

  void dots(double radius) const {
    canvas_.set_colour(style_.colour(), series_.intervals.empty() ? 0.75 : 1);
    style_.draw_dots(canvas_, distinct_pixels(frame_, series_.points, middle()), radius);
  }

  void sticks() const {
    canvas_.set_colour(style_.colour());
    for (const Point& point : visible(frame_, series_.points)) {
      if (!is_present(point)) continue;
      const double base = frame_.place({point.x, 0}).y;
      const Point tip = frame_.place(point);
      // Even a zero shows, as it does for a bar.
      canvas_.line({tip.x, base}, {tip.x, std::abs(tip.y - base) < 2 ? base - 2 : tip.y}, 1.6);
    }
  }

  void bars(double opacity) const {
    std::vector<Box> boxes;
    for (const Point& point : series_.points | std::views::filter(is_present)) {
      const Point first = frame_.place({point.x + slot_.low, std::max(point.y, 0.0)});
      const Point last = frame_.place({point.x + slot_.high, std::min(point.y, 0.0)});
      // Even a zero shows, which tells it from a missing value.
      boxes.emplace_back(first.x, std::min(first.y, last.y - 1.5),
                         std::max(last.x - 1, first.x + 1), last.y);
    }
    canvas_.set_colour(style_.colour(), opacity);
    canvas_.fill(std::move(boxes));
  }

  void boxes(bool with_counts) const {
    const double half = std::min(slot_.span() / frame_.x.span() * frame_.area.width() * 0.42, 70.0);
    for (const BoxStatistics& box : series_.boxes) {
      const double x = frame_.place({.x = box.x + middle()}).x;
      const auto level = [&](double y) { return frame_.place({.y = y}).y; };
      const double top = level(box.upper_hinge);
      const double foot = level(box.lower_hinge);
      const std::vector<Point> outline{{x, top},         {x + half, top}, {x + half, foot},
                                       {x - half, foot}, {x - half, top}, {x, top}};
      canvas_.set_colour(style_.colour(), 0.25);
      canvas_.polygon(outline);
      canvas_.set_colour(style_.colour());
      canvas_.line(outline, 1.6);
      for (const auto& [hinge, end] :
           {std::pair(top, level(box.upper_whisker)), std::pair(foot, level(box.lower_whisker))}) {
        canvas_.line({x, hinge}, {x, end}, 1.6);
        canvas_.line({x - (half / 2), end}, {x + (half / 2), end}, 1.6);
      }
      canvas_.line({x - half, level(box.median)}, {x + half, level(box.median)}, 4);
      std::vector<Point> outliers;
      for (const double y : box.outliers) {
        if (outliers.empty() || outliers.back().y - level(y) >= 1)
          outliers.emplace_back(x, level(y));
      }
      canvas_.dots(std::move(outliers), std::clamp(half / 2, 1.5, 3.5));
      if (!with_counts) continue;
      canvas_.set_colour(0x555555);
      canvas_.text(count_label(box), {x, frame_.area.top - 10},
                   {.size = kCountSize, .anchor = 0.5});
    }
  }

  [[nodiscard]] bool has_room_for_counts() const {
    const double room = slot_.span() / 0.8 / frame_.x.span() * frame_.area.width();
    return std::ranges::all_of(series_.boxes, [&](const BoxStatistics& box) {
      return canvas_.width_of(count_label(box), kCountSize) + 8 <= room;
    });
  }

 private:
  static constexpr double kCountSize = 15;

  static std::string count_label(const BoxStatistics& box) {
    return fmt::format("n={}", box.count);
  }
  [[nodiscard]] double middle() const { return (slot_.low + slot_.high) / 2; }

  Canvas& canvas_;
  const Frame& frame_;
  const Series& series_;
  SeriesStyle style_;
  Range slot_;
};

// Whether some category has marks of two series, which must then stand side by side.
bool series_meet(const Data& data) {
  for (const Panel& panel : data.panels) {
    std::vector<const Series*> owners(panel.x_names.size());
    const auto is_taken = [&](const Series& series, double x) {
      const Series* owner = std::exchange(owners.at(static_cast<std::size_t>(x)), &series);
      return owner != nullptr && owner != &series;
    };
    for (const Series& series : panel.series) {
      const auto meets = [&](const auto& mark) { return is_taken(series, mark.x); };
      if (std::ranges::any_of(series.points, meets) || std::ranges::any_of(series.boxes, meets))
        return true;
    }
  }
  return false;
}

}  // namespace

void draw_marks(Canvas& canvas, const Frame& frame, Kind kind, const Data& data, const Panel& panel,
                double bin_width) {
  const std::size_t count = panel.series.size();
  const bool has_slots = is_category(data.x_scale) &&
                         (kind == Kind::bar || kind == Kind::box || kind == Kind::scatter);
  const bool side_by_side = has_slots && count > 1 && series_meet(data);
  std::vector<SeriesPainter> painters;
  std::size_t total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double whole = has_slots ? 0.8 : bin_width;
    const double part = side_by_side ? whole / static_cast<double>(count) : whole;
    const double start = (side_by_side ? static_cast<double>(i) * part : 0) - (whole / 2);
    painters.emplace_back(canvas, frame, panel.series[i], SeriesStyle(i, count),
                          Range{start, start + part});
    total += panel.series[i].points.size();
  }
  const bool is_line = kind == Kind::line || kind == Kind::step;
  // Every band lies under every line.
  for (const SeriesPainter& painter : painters) {
    if (is_line) painter.band(kind == Kind::step);
  }
  const bool with_counts = std::ranges::all_of(painters, &SeriesPainter::has_room_for_counts);
  for (std::size_t i = 0; i < count; ++i) {
    const SeriesPainter& painter = painters[i];
    if (is_line) painter.line(kind == Kind::step);
    if (kind == Kind::scatter) {
      painter.error_bars(SeriesStyle(i, count).colour());
      painter.dots(total > 5000 ? 1.8 : (total > 300 ? 3 : 5));
    }
    if (kind == Kind::stick) painter.sticks();
    if (kind == Kind::bar) {
      painter.bars(1);
      painter.error_bars(kInk);
    }
    if (kind == Kind::histogram) painter.bars(count > 1 ? 0.55 : 1);
    if (kind == Kind::box) painter.boxes(with_counts);
  }
  if (kind == Kind::stick && data.x_scale == Scale::real) label_sticks(canvas, frame, panel);
}

void draw_cells(Canvas& canvas, const Frame& frame, const Panel& panel, const ColourScale& scale) {
  // On whole pixels, so that no seam shows between two.
  const auto box_of = [&](std::size_t column, std::size_t row) {
    const Point middle{static_cast<double>(column), static_cast<double>(row)};
    const Point one = frame.place({middle.x - 0.5, middle.y - 0.5});
    const Point other = frame.place({middle.x + 0.5, middle.y + 0.5});
    return Box{std::round(one.x), std::round(std::min(one.y, other.y)), std::round(other.x),
               std::round(std::max(one.y, other.y))};
  };
  const std::size_t columns = panel.x_names.size();
  std::vector<bool> filled(columns * panel.y_names.size());
  std::map<std::uint32_t, std::vector<Box>> by_colour;
  for (const HeatCell& cell : panel.cells) {
    if (std::isnan(cell.value)) continue;
    by_colour[scale.colour_of(cell.value)].push_back(box_of(cell.x, cell.y));
    filled[(cell.y * columns) + cell.x] = true;
  }
  for (auto& [colour, boxes] : by_colour) {
    canvas.set_colour(colour);
    canvas.fill(std::move(boxes));
  }
  std::vector<Box> missing;
  for (std::size_t i = 0; i < filled.size(); ++i) {
    if (!filled[i]) missing.push_back(box_of(i % columns, i / columns));
  }
  draw_missing_cells(canvas, missing);
}

}  // namespace labport::plot
