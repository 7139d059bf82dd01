// to_svg(), of shapes.h.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>

#include "base/text.h"
#include "plot/shapes.h"

namespace labport::plot {
namespace {

// What XML cannot hold, even escaped, becomes a space.
std::string xml_text(std::string_view given) {
  std::string text(given);
  replace_invalid_utf8(text);
  std::string escaped;
  for (const char c : text) {
    if (c == '&') {
      escaped += "&amp;";
    } else if (c == '<') {
      escaped += "&lt;";
    } else if (c == '>') {
      escaped += "&gt;";
    } else {
      escaped += c >= '\0' && c < ' ' && c != '\n' ? ' ' : c;
    }
    if (escaped.ends_with("\uFFFE") || escaped.ends_with("\uFFFF"))
      escaped.replace(escaped.size() - 3, 3, " ");
  }
  return escaped;
}

// Writes one shape.
struct SvgWriter {
  std::string& out;
  Paint paint;

  template <class... Args>
  void put(fmt::format_string<Args...> format, Args&&... args) const {
    fmt::format_to(std::back_inserter(out), format, std::forward<Args>(args)...);
  }

  void put_paint(std::string_view part) const {
    put(R"( {}="#{:06x}")", part, paint.rgb);
    if (paint.opacity < 1) put(R"( {}-opacity="{}")", part, paint.opacity);
  }

  void put_points(const std::vector<Point>& points) const {
    put(R"( points=")");
    for (const Point& point : points) put("{:.6g},{:.6g} ", point.x, point.y);
    out.back() = '"';
  }

  void operator()(const Line& line) const {
    put(R"(<polyline fill="none" stroke-width="{}")", line.width);
    put_paint("stroke");
    if (!line.dashes.empty()) put(R"( stroke-dasharray="{}")", fmt::join(line.dashes, " "));
    put_points(line.points);
    put("/>\n");
  }

  void operator()(const Polygon& polygon) const {
    put("<polygon");
    put_paint("fill");
    put_points(polygon.corners);
    put("/>\n");
  }

  // Smoothed edges would show as seams between the cells of a heat map.
  void operator()(const Rectangles& rectangles) const {
    put(R"(<g shape-rendering="crispEdges")");
    put_paint("fill");
    put(">\n");
    for (const Box& box : rectangles.boxes) {
      put("<rect x=\"{:.6g}\" y=\"{:.6g}\" width=\"{:.6g}\" height=\"{:.6g}\"/>\n", box.left,
          box.top, box.width(), box.height());
    }
    put("</g>\n");
  }

  void operator()(const Dots& dots) const {
    put("<g");
    put_paint("fill");
    put(">\n");
    for (const Point& centre : dots.centres)
      put("<circle cx=\"{:.6g}\" cy=\"{:.6g}\" r=\"{}\"/>\n", centre.x, centre.y, dots.radius);
    put("</g>\n");
  }

  void operator()(const Text& text) const {
    const auto& [size, anchor, degrees] = text.style;
    put(R"(<text x="{:.6g}" y="{:.6g}" font-size="{:.3g}")", text.at.x, text.at.y + text.baseline(),
        size);
    put_paint("fill");
    if (anchor > 0) put(R"( text-anchor="{}")", anchor < 1 ? "middle" : "end");
    if (degrees != 0)
      put(R"svg( transform="rotate({} {:.6g} {:.6g})")svg", -degrees, text.at.x, text.at.y);
    put(">{}</text>\n", xml_text(text.text));
  }
};

}  // namespace

std::string to_svg(const Drawing& drawing, std::string_view description) {
  std::string out = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img"
 font-family="Arial, Helvetica, sans-serif" stroke-linejoin="round" xml:space="preserve">
<desc>{2}</desc>
<rect width="{0}" height="{1}" fill="#ffffff"/>
)",
      drawing.width, drawing.height, xml_text(description));
  for (const Shape& shape : drawing.shapes)
    std::visit(SvgWriter{.out = out, .paint = shape.paint}, shape.form);
  return out + "</svg>\n";
}

}  // namespace labport::plot
