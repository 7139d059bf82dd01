#include "plot/reduce.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

namespace labport::plot {
namespace {

auto all_series(Data& data) {
  return data.panels | std::views::transform(&Panel::series) | std::views::join;
}

}  // namespace

std::vector<Point> downsample_keeping_extremes(std::span<const Point> points, Range x,
                                               int columns) {
  const auto column_of = [&](const Point& point) {
    return std::floor((point.x - x.low) / x.span() * columns);
  };
  const auto same_column = [&](const Point& left, const Point& right) {
    return column_of(left) == column_of(right);
  };
  std::vector<Point> kept;
  for (const auto column : points | std::views::chunk_by(same_column)) {
    std::array<const Point*, 4> picks{};
    auto& [first, lowest, highest, last] = picks;
    for (const Point& point : column) {
      if (std::isnan(point.y)) continue;
      if (first == nullptr) picks.fill(&point);
      if (point.y < lowest->y) lowest = &point;
      if (point.y > highest->y) highest = &point;
      last = &point;
    }
    if (std::isnan(column.front().y)) kept.push_back(column.front());
    if (first == nullptr) continue;
    std::ranges::sort(picks);
    for (const Point* pick : std::span(picks.begin(), std::ranges::unique(picks).begin())) {
      kept.push_back(*pick);
    }
    if (std::isnan(column.back().y)) kept.push_back(column.back());
  }
  return kept;
}

double replace_with_histogram_bins(Data& data) {
  Range range;
  double count = 0;
  for (const Series& series : all_series(data)) {
    for (const Point& point : series.points) range.include(point.x);
    count += static_cast<double>(series.points.size());
  }
  // Rice's rule, and then a round width.
  const double bins = std::clamp(2 * std::cbrt(count), 5.0, 100.0) * 1.5;
  double width = round_step(range.padded(0, false).span() / bins);
  const bool whole = data.x_scale != Scale::real;
  if (whole) width = std::max(width, 1.0);
  for (Series& series : all_series(data)) {
    std::map<double, double> counts;
    // The slack puts 0.3 in the bin that starts at 0.3, though 0.3 / 0.1 is less than 3.
    for (const Point& point : series.points) ++counts[std::floor((point.x / width) + 1e-9)];
    series.points.clear();
    for (const auto& [index, total] : counts) {
      series.points.emplace_back((index + (whole && width == 1 ? 0 : 0.5)) * width, total);
    }
  }
  data.y_scale = Scale::whole;
  return width;
}

BoxStatistics box_statistics(std::span<const double> values) {
  const auto median_of = [](std::span<const double> part) {
    return std::midpoint(part[(part.size() - 1) / 2], part[part.size() / 2]);
  };
  // Tukey's hinges are the medians of the halves, both of which have the middle value if any.
  const std::size_t half = (values.size() + 1) / 2;
  BoxStatistics box{.count = values.size(),
                    .lower_hinge = median_of(values.first(half)),
                    .median = median_of(values),
                    .upper_hinge = median_of(values.last(half))};
  const double reach = 1.5 * (box.upper_hinge - box.lower_hinge);
  const auto first = std::ranges::lower_bound(values, box.lower_hinge - reach);
  const auto end = std::ranges::upper_bound(values, box.upper_hinge + reach);
  box.lower_whisker = *first;
  box.upper_whisker = *std::prev(end);
  box.outliers.assign(values.begin(), first);
  box.outliers.insert(box.outliers.end(), end, values.end());
  return box;
}

void replace_with_boxes(Data& data) {
  for (Series& series : all_series(data)) {
    std::map<double, std::vector<double>> groups;
    for (const Point& point : std::exchange(series.points, {})) {
      if (!std::isnan(point.y)) groups[point.x].push_back(point.y);
    }
    for (auto& [x, values] : groups) {
      std::ranges::sort(values);
      series.boxes.emplace_back(box_statistics(values)).x = x;
    }
  }
}

}  // namespace labport::plot
