// What stands for the data inside a panel's axes.
#pragma once

#include "plot/figure.h"

namespace labport::plot {

// For every kind but a heat map. The points of lines, steps and sticks must be sorted by x.
void draw_marks(Canvas& canvas, const Frame& frame, Kind kind, const Data& data, const Panel& panel,
                double bin_width);

void draw_cells(Canvas& canvas, const Frame& frame, const Panel& panel, const ColourScale& scale);

}  // namespace labport::plot
