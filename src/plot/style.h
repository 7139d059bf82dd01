// How series and values look. Colours were chosen for readers with any one kind of colour
// blindness.
#pragma once

#include <cstdint>
#include <vector>

#include "plot/axis.h"
#include "plot/canvas.h"

namespace labport::plot {

inline constexpr std::uint32_t kInk = 0x222222;
inline constexpr double kLabelSize = 21;
inline constexpr double kTickSize = 18;
inline constexpr double kTickLength = 6;
inline constexpr double kLongestLabel = 300;

// A line one pixel wide is sharp only along the middle of a pixel.
[[nodiscard]] double sharp(double position);

// One series among `count`. Past seven, lines also differ in their dashes, and dots in their shape.
class SeriesStyle {
 public:
  SeriesStyle(std::size_t index, std::size_t count) : index_(index), has_pattern_(count > 7) {}

  [[nodiscard]] std::uint32_t colour() const;
  [[nodiscard]] std::vector<float> dashes() const;

  // In the canvas's colour.
  void draw_dots(Canvas& canvas, std::vector<Point> centres, double radius) const;

 private:
  std::size_t index_;
  bool has_pattern_;
};

// Values on both sides of zero run from blue through white to red, equally fast each way. Others
// run from dark to light.
class ColourScale {
 public:
  explicit ColourScale(Range values);

  [[nodiscard]] Range range() const { return range_; }
  [[nodiscard]] bool diverges() const { return diverges_; }
  [[nodiscard]] std::uint32_t colour_of(double value) const;

 private:
  Range range_;
  bool diverges_;
};

// Cells of a heat map that have no value: grey, and crossed where there is room.
void draw_missing_cells(Canvas& canvas, const std::vector<Box>& cells);

}  // namespace labport::plot
