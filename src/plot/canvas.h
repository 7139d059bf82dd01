// Collects the shapes of a picture, from which both its PNG and its SVG are made.
//
// Text is measured, and drawn in the PNG, in a font that is part of the program, so that no machine
// needs any installed.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "plot/shapes.h"

struct plutovg_font_face;

namespace labport::plot {

class Canvas {
 public:
  Canvas();

  // At any time before the picture is taken.
  void set_size(double width, double height);

  // For the shapes that follow.
  void set_colour(std::uint32_t rgb, double opacity = 1) { paint_ = {rgb, opacity}; }

  void line(std::vector<Point> points, double width, std::vector<float> dashes = {});
  void line(Point from, Point to, double width) { line(std::vector{from, to}, width); }
  void polygon(std::vector<Point> corners);
  void fill(std::vector<Box> boxes);
  void fill(Box box) { fill(std::vector{box}); }
  void dots(std::vector<Point> centres, double radius);
  void text(std::string text, Point at, const TextStyle& style);

  // With room to spare for a wider font, in which a viewer may show the SVG.
  [[nodiscard]] double width_of(std::string_view text, double size) const;

  // On one line, and no wider than `room`. Labels that differ stay different: see labels.h.
  [[nodiscard]] std::vector<std::string> fitted(std::vector<std::string> labels, double size,
                                                double room) const;
  [[nodiscard]] std::string fitted(std::string_view text, double size, double room) const;

  [[nodiscard]] const Drawing& drawing() const { return drawing_; }

  // How many elements its SVG would have.
  [[nodiscard]] std::size_t element_count() const { return element_count_; }

  // `description` is kept in the file, and not drawn.
  [[nodiscard]] Result<std::string> png(std::string_view description) const;

 private:
  void add(decltype(Shape::form) form, std::size_t elements);

  Drawing drawing_;
  Paint paint_;
  std::size_t element_count_ = 0;
  std::unique_ptr<plutovg_font_face, void (*)(plutovg_font_face*)> font_;
};

}  // namespace labport::plot
