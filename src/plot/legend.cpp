#include "plot/legend.h"

#include <algorithm>
#include <cmath>

namespace labport::plot {
namespace {

constexpr double kKeyWidth = 26;
constexpr double kKeyRoom = kKeyWidth + 10;
constexpr double kKeyLeading = 28;
constexpr int kBarHeight = 300;
constexpr std::string_view kNoValue = "no value";

}  // namespace

Legend::Legend(const Canvas& canvas, const Spec& spec, const std::vector<std::string>& series_names)
    : kind_(spec.kind),
      heading_(canvas.fitted(spec.series.value_or(""), kLabelSize, kLongestLabel)),
      width_(canvas.width_of(heading_, kLabelSize)) {
  for (std::string& label : canvas.fitted(series_names, kTickSize, kLongestLabel)) {
    width_ = std::max(width_, kKeyRoom + canvas.width_of(label, kTickSize));
    entries_.push_back({.label = std::move(label)});
  }
}

Legend::Legend(const Canvas& canvas, const Spec& spec, ColourScale scale, bool has_missing_cells)
    : kind_(spec.kind),
      heading_(canvas.fitted(spec.value.value_or(""), kLabelSize, kLongestLabel)),
      entries_(ticks_for(scale.range(), Scale::real, 8)),
      scale_(scale),
      has_missing_cells_(has_missing_cells),
      width_(std::max(canvas.width_of(heading_, kLabelSize),
                      kKeyRoom + canvas.width_of(kNoValue, kTickSize))) {
  for (const Tick& tick : entries_)
    width_ = std::max(width_, kKeyRoom + canvas.width_of(tick.label, kTickSize));
}

double Legend::height() const {
  return scale_ ? kBarHeight + (3 * kKeyLeading)
                : static_cast<double>(entries_.size() + 1) * kKeyLeading;
}

void Legend::draw(Canvas& canvas, Point top_left) const {
  if (width_ == 0) return;
  const Point at{std::round(top_left.x), std::round(top_left.y) + 12};
  canvas.set_colour(kInk);
  canvas.text(heading_, at, {.size = kLabelSize});
  if (scale_) {
    draw_colour_bar(canvas, *scale_, {at.x, at.y + kKeyLeading});
  } else {
    draw_series(canvas, at);
  }
}

void Legend::draw_series(Canvas& canvas, Point at) const {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    at.y += kKeyLeading;
    const SeriesStyle style(i, entries_.size());
    const double middle = at.x + (kKeyWidth / 2);
    canvas.set_colour(style.colour());
    if (kind_ == Kind::line || kind_ == Kind::step) {
      canvas.line({at, {at.x + kKeyWidth, at.y}}, 4, style.dashes());
    } else if (kind_ == Kind::scatter) {
      style.draw_dots(canvas, {{middle, at.y}}, 7);
    } else {
      canvas.fill(Box{middle - 8, at.y - 8, middle + 8, at.y + 8});
    }
    canvas.set_colour(kInk);
    canvas.text(entries_[i].label, {at.x + kKeyRoom, at.y}, {.size = kTickSize});
  }
}

void Legend::draw_colour_bar(Canvas& canvas, const ColourScale& scale, Point at) const {
  const Range range = scale.range();
  const double right = at.x + kKeyWidth;
  for (int down = 0; down < kBarHeight; down += 2) {
    canvas.set_colour(scale.colour_of(std::lerp(range.high, range.low, (down + 1.0) / kBarHeight)));
    canvas.fill(Box{at.x, at.y + down, right, at.y + down + 2});
  }
  canvas.set_colour(kInk);
  for (const Tick& tick : entries_) {
    const double level =
        sharp(at.y + ((kBarHeight - 1) * (range.high - tick.value) / range.span()));
    canvas.line({right, level}, {right + 5, level}, 1);
    canvas.text(tick.label, {at.x + kKeyRoom, level}, {.size = kTickSize});
  }
  if (!has_missing_cells_) return;
  const double top = at.y + kBarHeight + 20;
  canvas.text(std::string(kNoValue), {at.x + kKeyRoom, top + (kKeyWidth / 2)}, {.size = kTickSize});
  draw_missing_cells(canvas, {{at.x, top, right, top + kKeyWidth}});
}

}  // namespace labport::plot
