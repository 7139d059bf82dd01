// The keys that stand to the right of the panels.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plot/spec.h"
#include "plot/style.h"

namespace labport::plot {

// The series and their looks, or for a heat map a colour bar. It is empty if there are neither.
class Legend {
 public:
  Legend() = default;
  Legend(const Canvas& canvas, const Spec& spec, const std::vector<std::string>& series_names);
  Legend(const Canvas& canvas, const Spec& spec, ColourScale scale, bool has_missing_cells);

  [[nodiscard]] double width() const { return width_; }
  [[nodiscard]] double height() const;

  void draw(Canvas& canvas, Point top_left) const;

 private:
  void draw_series(Canvas& canvas, Point at) const;
  void draw_colour_bar(Canvas& canvas, const ColourScale& scale, Point at) const;

  Kind kind_ = Kind::line;
  std::string heading_;
  std::vector<Tick> entries_;
  std::optional<ColourScale> scale_;
  bool has_missing_cells_ = false;
  double width_ = 0;
};

}  // namespace labport::plot
