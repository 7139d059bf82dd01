// One page of a spectrum's or chromatogram's points. Member names are result keys.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "mzml/arrays/points.h"
#include "mzml/index/spectrum_filter.h"
#include "tools/mzml/common.h"

namespace labport::tools {

struct PointPage {
  std::vector<std::array<json::value, 2>> points;
  std::size_t total_points = 0;
  std::size_t returned_points = 0;
  std::optional<std::size_t> next_index;  // The position of the next point within the bounds.
  bool truncated = false;
  std::string_view selection = "Recorded order, inclusive bounds, no point merged or dropped.";
  mzml::Dtype coordinate_dtype{};
  mzml::Dtype intensity_dtype{};
};

[[nodiscard]] Result<PointPage> page_points(const mzml::Points& points, std::size_t start,
                                            std::size_t limit, const mzml::Bounds& bounds);

// The `count` most intense points within the bounds, the most intense first.
[[nodiscard]] PointPage tallest_points(const mzml::Points& points, std::size_t count,
                                       const mzml::Bounds& bounds);

// Fails if `start` is past the end of an array.
[[nodiscard]] Result<void> check_start(std::size_t start, std::size_t size);

}  // namespace labport::tools
