#include "plot/canvas.h"

#include <plutovg/plutovg.h>

#include <boost/crc.hpp>
#include <cmath>
#include <numbers>
#include <span>

#include "base/reasons.h"
#include "base/text.h"
#include "plot/labels.h"

namespace labport::plot {
namespace {

// #embed is standard from C++26, and both compilers offer it before.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wc23-extensions"
#else
#pragma GCC diagnostic ignored "-Wc++26-extensions"
#endif
// NOLINTNEXTLINE(*-avoid-c-arrays): its size is the file's.
constexpr unsigned char kFont[] = {
#embed LABPORT_PLOT_FONT
};
#pragma GCC diagnostic pop

constexpr std::size_t kLongestText = 200;  // In characters. More would fit nowhere.

float single(double value) { return static_cast<float>(value); }

double advance_of(plutovg_font_face_t* font, std::string_view text, double size) {
  return plutovg_font_face_text_extents(font, single(size), text.begin(),
                                        static_cast<int>(text.size()), PLUTOVG_TEXT_ENCODING_UTF8,
                                        nullptr);
}

// Paints one shape, in the colour that is set.
struct PixelPainter {
  plutovg_canvas_t* canvas;
  plutovg_font_face_t* font;

  void trace(std::span<const Point> points) const {
    plutovg_canvas_move_to(canvas, single(points.front().x), single(points.front().y));
    for (const Point& point : points.subspan(1))
      plutovg_canvas_line_to(canvas, single(point.x), single(point.y));
  }

  void operator()(const Line& line) const {
    plutovg_canvas_set_line_width(canvas, single(line.width));
    plutovg_canvas_set_dash_array(canvas, line.dashes.data(), static_cast<int>(line.dashes.size()));
    trace(line.points);
    plutovg_canvas_stroke(canvas);
  }

  void operator()(const Polygon& polygon) const {
    trace(polygon.corners);
    plutovg_canvas_close_path(canvas);
    plutovg_canvas_fill(canvas);
  }

  void operator()(const Rectangles& rectangles) const {
    for (const Box& box : rectangles.boxes) {
      plutovg_canvas_fill_rect(canvas, single(box.left), single(box.top), single(box.width()),
                               single(box.height()));
    }
  }

  void operator()(const Dots& dots) const {
    for (const Point& centre : dots.centres) {
      plutovg_canvas_circle(canvas, single(centre.x), single(centre.y), single(dots.radius));
      plutovg_canvas_fill(canvas);
    }
  }

  void operator()(const Text& text) const {
    const auto& [size, anchor, degrees] = text.style;
    plutovg_canvas_save(canvas);
    plutovg_canvas_set_font(canvas, font, single(size));
    plutovg_canvas_translate(canvas, single(text.at.x), single(text.at.y));
    plutovg_canvas_rotate(canvas, single(-degrees * std::numbers::pi / 180));
    plutovg_canvas_fill_text(
        canvas, text.text.data(), static_cast<int>(text.text.size()), PLUTOVG_TEXT_ENCODING_UTF8,
        single(-anchor * advance_of(font, text.text, size)), single(text.baseline()));
    plutovg_canvas_restore(canvas);
  }
};

std::string big_endian(std::size_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U),
          static_cast<char>(value >> 8U), static_cast<char>(value)};
}

// PNG's chunk for UTF-8 text: its keyword, and zeros for no compression, language or translation.
std::string description_chunk(std::string_view text) {
  constexpr std::string_view kType = "iTXt";
  const std::string chunk = fmt::format("{}Description{}{}", kType, std::string(5, '\0'), text);
  boost::crc_32_type check;
  check.process_bytes(chunk.data(), chunk.size());
  return big_endian(chunk.size() - kType.size()) + chunk + big_endian(check.checksum());
}

}  // namespace

Canvas::Canvas()
    : font_(plutovg_font_face_load_from_data(kFont, sizeof(kFont), 0, nullptr, nullptr),
            plutovg_font_face_destroy) {}

void Canvas::set_size(double width, double height) {
  drawing_.width = static_cast<int>(std::lround(width));
  drawing_.height = static_cast<int>(std::lround(height));
}

void Canvas::add(decltype(Shape::form) form, std::size_t elements) {
  if (elements == 0) return;
  element_count_ += elements;
  drawing_.shapes.emplace_back(paint_, std::move(form));
}

void Canvas::line(std::vector<Point> points, double width, std::vector<float> dashes) {
  if (points.size() > 1) add(Line{std::move(points), width, std::move(dashes)}, 1);
}

void Canvas::polygon(std::vector<Point> corners) {
  if (corners.size() > 2) add(Polygon{std::move(corners)}, 1);
}

void Canvas::fill(std::vector<Box> boxes) {
  const std::size_t count = boxes.size();
  add(Rectangles{std::move(boxes)}, count);
}

void Canvas::dots(std::vector<Point> centres, double radius) {
  const std::size_t count = centres.size();
  add(Dots{std::move(centres), radius}, count);
}

void Canvas::text(std::string text, Point at, const TextStyle& style) {
  add(Text{std::move(text), at, style}, 1);
}

double Canvas::width_of(std::string_view text, double size) const {
  constexpr double kWidestFont = 1.15;  // DejaVu Sans, which stands in for Arial on Linux.
  return kWidestFont * advance_of(font_.get(), text, size);
}

std::vector<std::string> Canvas::fitted(std::vector<std::string> labels, double size,
                                        double room) const {
  return shorten_labels(std::move(labels), [&](std::string_view text) {
    return character_count(text) <= kLongestText && width_of(text, size) <= room;
  });
}

std::string Canvas::fitted(std::string_view text, double size, double room) const {
  return fitted(std::vector{std::string(text)}, size, room).front();
}

Result<std::string> Canvas::png(std::string_view description) const {
  const std::unique_ptr<plutovg_surface_t, void (*)(plutovg_surface_t*)> surface(
      plutovg_surface_create(drawing_.width, drawing_.height), plutovg_surface_destroy);
  if (!surface) throw std::bad_alloc();
  const std::unique_ptr<plutovg_canvas_t, void (*)(plutovg_canvas_t*)> canvas(
      plutovg_canvas_create(surface.get()), plutovg_canvas_destroy);
  const plutovg_color_t white{.r = 1, .g = 1, .b = 1, .a = 1};
  plutovg_surface_clear(surface.get(), &white);
  plutovg_canvas_set_line_join(canvas.get(), PLUTOVG_LINE_JOIN_ROUND);
  for (const Shape& shape : drawing_.shapes) {
    const auto channel = [&](unsigned shift) {
      return single(((shape.paint.rgb >> shift) & 0xFFU) / 255.0);
    };
    plutovg_canvas_set_rgba(canvas.get(), channel(16), channel(8), channel(0),
                            single(shape.paint.opacity));
    std::visit(PixelPainter{.canvas = canvas.get(), .font = font_.get()}, shape.form);
  }
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), static_cast<std::size_t>(size));
  };
  if (!plutovg_surface_write_to_png_stream(surface.get(), append, &bytes))
    return fail(kInternalError, "Could not encode the picture.");
  constexpr std::size_t kSignatureAndHeaderBytes = 33;
  return bytes.insert(kSignatureAndHeaderBytes, description_chunk(description));
}

}  // namespace labport::plot
