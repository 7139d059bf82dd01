#include "plot/canvas.h"

#include <plutovg/plutovg.h>

#include <array>
#include <numbers>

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

}  // namespace

Canvas::Canvas(int width, int height)
    : surface_(plutovg_surface_create(width, height), plutovg_surface_destroy),
      canvas_(surface_ ? plutovg_canvas_create(surface_.get()) : throw std::bad_alloc(),
              plutovg_canvas_destroy),
      font_(plutovg_font_face_load_from_data(kFont, sizeof(kFont), 0, nullptr, nullptr),
            plutovg_font_face_destroy) {
  const plutovg_color_t white{.r = 1, .g = 1, .b = 1, .a = 1};
  plutovg_surface_clear(surface_.get(), &white);
  plutovg_canvas_set_line_join(canvas_.get(), PLUTOVG_LINE_JOIN_ROUND);
}

void Canvas::set_colour(std::uint32_t rgb, double opacity) {
  const auto channel = [&](unsigned shift) { return single(((rgb >> shift) & 0xFFU) / 255.0); };
  plutovg_canvas_set_rgba(canvas_.get(), channel(16), channel(8), channel(0), single(opacity));
}

void Canvas::line(std::span<const Point> points, double width) {
  plutovg_canvas_set_line_width(canvas_.get(), single(width));
  plutovg_canvas_move_to(canvas_.get(), single(points.front().x), single(points.front().y));
  for (const Point& point : points.subspan(1)) {
    plutovg_canvas_line_to(canvas_.get(), single(point.x), single(point.y));
  }
  plutovg_canvas_stroke(canvas_.get());
}

void Canvas::line(Point from, Point to, double width) { line(std::array{from, to}, width); }

void Canvas::fill(Box box) {
  plutovg_canvas_fill_rect(canvas_.get(), single(box.left), single(box.top),
                           single(box.right - box.left), single(box.bottom - box.top));
}

void Canvas::dot(Point centre, double radius) {
  plutovg_canvas_circle(canvas_.get(), single(centre.x), single(centre.y), single(radius));
  plutovg_canvas_fill(canvas_.get());
}

void Canvas::text(std::string_view text, Point at, const TextStyle& style) {
  plutovg_canvas_save(canvas_.get());
  plutovg_canvas_set_font(canvas_.get(), font_.get(), single(style.size));
  plutovg_canvas_translate(canvas_.get(), single(at.x), single(at.y));
  plutovg_canvas_rotate(canvas_.get(), single(-style.degrees * std::numbers::pi / 180));
  plutovg_canvas_fill_text(
      canvas_.get(), text.begin(), static_cast<int>(text.size()), PLUTOVG_TEXT_ENCODING_UTF8,
      single(-style.anchor * width_of(text, style.size)), single(style.size * 0.35));
  plutovg_canvas_restore(canvas_.get());
}

double Canvas::width_of(std::string_view text, double size) const {
  return plutovg_font_face_text_extents(font_.get(), single(size), text.begin(),
                                        static_cast<int>(text.size()), PLUTOVG_TEXT_ENCODING_UTF8,
                                        nullptr);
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

Result<std::string> Canvas::png() const {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), static_cast<std::size_t>(size));
  };
  if (plutovg_surface_write_to_png_stream(surface_.get(), append, &bytes)) return bytes;
  return fail(kInternalError, "Could not encode the picture.");
}

}  // namespace labport::plot
