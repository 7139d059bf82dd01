#include "tools/mzml/point_page.h"

#include <algorithm>

#include "base/reasons.h"

namespace labport::tools {
namespace {

PointPage empty_page_of(const mzml::Points& points) {
  return {.total_points = points.size(),
          .coordinate_dtype = points.conversion ? mzml::Dtype::float64 : points.coordinates.dtype,
          .intensity_dtype = points.intensities.dtype};
}

std::array<json::value, 2> exact_point(const mzml::Points& points, std::size_t i) {
  return {points.conversion ? json::value(points.coordinate(i))
                            : points.coordinates.exact(i, i + 1).front(),
          points.intensities.exact(i, i + 1).front()};
}

}  // namespace

Result<void> check_start(std::size_t start, std::size_t size) {
  if (start <= size) return {};
  return fail(kInvalidArguments, "start_index is {}, but the array has {} values.", start, size);
}

Result<PointPage> page_points(const mzml::Points& points, std::size_t start, std::size_t limit,
                              const mzml::Bounds& bounds) {
  TRY(check_start(start, points.size()));
  PointPage page = empty_page_of(points);
  for (std::size_t i = start; i < points.size(); ++i) {
    if (!bounds.contains(points.coordinate(i))) continue;
    if (page.points.size() == limit) {
      page.next_index = i;
      break;
    }
    page.points.push_back(exact_point(points, i));
  }
  page.returned_points = page.points.size();
  page.truncated = page.next_index.has_value();
  return page;
}

PointPage tallest_points(const mzml::Points& points, std::size_t count,
                         const mzml::Bounds& bounds) {
  std::vector<std::size_t> within;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (bounds.contains(points.coordinate(i))) within.push_back(i);
  }
  const auto last = within.begin() + static_cast<std::ptrdiff_t>(std::min(count, within.size()));
  std::ranges::partial_sort(
      within, last, {}, [&](std::size_t i) { return std::pair(-points.intensities.number(i), i); });
  within.erase(last, within.end());
  PointPage page = empty_page_of(points);
  for (const std::size_t i : within) page.points.push_back(exact_point(points, i));
  page.returned_points = page.points.size();
  page.selection = "The tallest points within the bounds, tallest first. The others are left out.";
  return page;
}

}  // namespace labport::tools
