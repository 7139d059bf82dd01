// Many points, reduced to what a picture can show of them.
#pragma once

#include <span>
#include <vector>

#include "plot/axis.h"

namespace labport::plot {

// For points sorted by x: the first, lowest, highest and last in each of `columns` equal parts of
// `x`. A line through those covers the same pixels as one through all, so no spike is lost. A
// missing point is kept where it begins or ends a column, as one inside a column could not show.
[[nodiscard]] std::vector<Point> downsample_keeping_extremes(std::span<const Point> points, Range x,
                                                             int columns);

// Replaces each series' points with the middle and count of each bin that holds any, and returns
// the bins' width. A bin includes its lower edge.
double replace_with_histogram_bins(Data& data);

// Of values that are sorted, of which there must be some.
[[nodiscard]] BoxStatistics box_statistics(std::span<const double> values);

// Replaces each series' points with a box for each x that has values.
void replace_with_boxes(Data& data);

}  // namespace labport::plot
