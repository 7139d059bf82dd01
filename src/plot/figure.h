#pragma once

#include <string>
#include <vector>

#include "plot/axis.h"
#include "plot/canvas.h"
#include "plot/legend.h"
#include "plot/spec.h"

namespace labport::plot {

// One panel's axes, and its place in the picture.
struct Frame {
  Range x;
  Range y;  // Of logarithms, if `log_y`. It runs from the bottom up, so `low` may be the greater.
  bool log_y = false;
  Box area;

  // From data to pixels. Not for a missing point. What a log axis cannot show is at the bottom.
  [[nodiscard]] Point place(Point point) const;
};

struct FigurePlan {
  std::vector<Frame> frames;  // One for each panel, still without its area.
  bool has_own_y_axes = false;
  bool has_risk_table = false;  // The numbers at risk stand under the one panel.
  Legend legend;
  std::vector<std::string> footnotes;
};

// Sizes the canvas, and draws all of a picture but its marks: the title, axes, grid, legend and
// footnotes. The picture grows to fit its panels and their labels. Where names are still too many,
// only some are written, and `summary` and a footnote say so. Returns the frames with their areas.
[[nodiscard]] std::vector<Frame> draw_figure(Canvas& canvas, const Spec& spec, const Data& data,
                                             FigurePlan plan, Summary& summary);

}  // namespace labport::plot
