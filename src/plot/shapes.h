// What a picture is made of. Places are in pixels from the top left.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "plot/data.h"

namespace labport::plot {

struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  [[nodiscard]] double width() const { return right - left; }
  [[nodiscard]] double height() const { return bottom - top; }
};

struct Paint {
  std::uint32_t rgb = 0;
  double opacity = 1;
};

struct TextStyle {
  double size = 18;
  double anchor = 0;   // Which part of the text is at its place: 0 its start, 0.5, or 1 its end.
  double degrees = 0;  // Anticlockwise.
};

struct Line {
  std::vector<Point> points;
  double width = 1;
  std::vector<float> dashes;  // The lengths of a dash, a gap, and so on.
};

struct Polygon {
  std::vector<Point> corners;
};

struct Rectangles {
  std::vector<Box> boxes;
};

struct Dots {
  std::vector<Point> centres;
  double radius = 1;
};

struct Text {
  std::string text;
  Point at;  // Level with the middle of the digits.
  TextStyle style;

  [[nodiscard]] double baseline() const { return style.size * 0.35; }
};

struct Shape {
  Paint paint;
  std::variant<Line, Polygon, Rectangles, Dots, Text> form;
};

// Later shapes lie over earlier ones, and all over white.
struct Drawing {
  int width = 0;
  int height = 0;
  std::vector<Shape> shapes;
};

// A standalone file, whose text is text. `description` is for readers who cannot see the picture.
[[nodiscard]] std::string to_svg(const Drawing& drawing, std::string_view description);

}  // namespace labport::plot
