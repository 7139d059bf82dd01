// PlutoVG, and a font that is part of the program, so that no machine needs any installed.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plot/chart.h"

struct plutovg_surface;
struct plutovg_canvas;
struct plutovg_font_face;

namespace labport::plot {

struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
};

struct TextStyle {
  double size = 18;
  double anchor = 0;   // Which part of the text is at its place: 0 its start, 1 its end.
  double degrees = 0;  // Anticlockwise.
};

// Points are in pixels from the top left. It starts white.
class Canvas {
 public:
  Canvas(int width, int height);

  void set_colour(std::uint32_t rgb, double opacity = 1);
  void line(std::span<const Point> points, double width);
  void line(Point from, Point to, double width);
  void fill(Box box);
  void dot(Point centre, double radius);

  // `at` is level with the middle of the digits.
  void text(std::string_view text, Point at, const TextStyle& style);
  [[nodiscard]] double width_of(std::string_view text, double size) const;

  // On one line, and no wider than `room`. Labels that differ stay different: see labels.h.
  [[nodiscard]] std::vector<std::string> fitted(std::vector<std::string> labels, double size,
                                                double room) const;
  [[nodiscard]] std::string fitted(std::string_view text, double size, double room) const;

  [[nodiscard]] Result<std::string> png() const;

 private:
  std::unique_ptr<plutovg_surface, void (*)(plutovg_surface*)> surface_;
  std::unique_ptr<plutovg_canvas, void (*)(plutovg_canvas*)> canvas_;
  std::unique_ptr<plutovg_font_face, void (*)(plutovg_font_face*)> font_;
};

}  // namespace labport::plot
