#include "plot/figure.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace labport::plot {
namespace {

constexpr int kWidth = 1280;
constexpr int kHeight = 760;
constexpr double kTitleSize = 26;
constexpr double kLabelSize = 21;
constexpr double kTickSize = 18;
constexpr double kTickLength = 6;
constexpr double kLongestLabel = 260;

// A line one pixel wide is sharp only along the middle of a pixel.
double sharp(double position) { return std::floor(position) + 0.5; }

}  // namespace

std::uint32_t series_colour(std::size_t index) {
  // The first seven are Okabe and Ito's, which colour-blind readers can tell apart.
  constexpr std::array<std::uint32_t, kMostSeries> kColours{
      0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000,
      0x882255, 0x999933, 0x332288, 0x888888, 0xEE3377, 0x44DDBB, 0x7B4A12,
      0xAA44EE, 0x115522, 0xFFAA99, 0x99CC22, 0xAABBDD, 0xCC1111};
  return kColours.at(index);
}

Figure::Figure(const Spec& spec, const Data& data, Range x, Range y)
    : canvas_(kWidth, kHeight), x_(x), y_(y) {
  const std::vector<Tick> levels = ticks_for(y_, data.y_scale, 8);
  area_ = {.left = 70 + widest(levels),
           .top = spec.title ? 70.0 : 36.0,
           .right = kWidth - 50,
           .bottom = kHeight - 84};
  if (spec.series) draw_legend(spec, data);
  const std::vector<Tick> ticks = x_ticks(data);
  const bool upright = collide(ticks);
  if (upright) area_.bottom = kHeight - 66 - widest(ticks);
  draw_y_ticks(levels);
  draw_x_ticks(ticks, upright);

  const double width = area_.right - area_.left;
  const double height = area_.bottom - area_.top;
  const double middle = area_.left + (width / 2);
  const Point corner{sharp(area_.left), sharp(area_.bottom)};
  canvas_.line(std::array{Point{corner.x, area_.top}, corner, Point{area_.right, corner.y}}, 1);
  canvas_.text(canvas_.fitted(spec.x, kLabelSize, width), {middle, kHeight - 28},
               {.size = kLabelSize, .anchor = 0.5});
  canvas_.text(canvas_.fitted(spec.y.value_or("count"), kLabelSize, height),
               {28, area_.top + (height / 2)}, {.size = kLabelSize, .anchor = 0.5, .degrees = 90});
  if (spec.title) {
    canvas_.text(canvas_.fitted(*spec.title, kTitleSize, width), {middle, 34},
                 {.size = kTitleSize, .anchor = 0.5});
  }
}

Point Figure::place(Point point) const {
  return {.x = std::lerp(area_.left, area_.right, (point.x - x_.low) / x_.span()),
          .y = std::lerp(area_.bottom, area_.top, (point.y - y_.low) / y_.span())};
}

void Figure::draw_legend(const Spec& spec, const Data& data) {
  constexpr double kSwatch = 16;
  constexpr double kLeading = 28;
  const std::string heading = canvas_.fitted(*spec.series, kLabelSize, kLongestLabel);
  std::vector<std::string> names(data.series.size());
  std::ranges::transform(data.series, names.begin(), &Series::name);
  std::vector<Tick> entries;
  for (std::string& label : canvas_.fitted(std::move(names), kTickSize, kLongestLabel)) {
    entries.push_back({.label = std::move(label)});
  }
  const double left =
      kWidth - 20 - std::max(widest(entries) + kSwatch + 8, canvas_.width_of(heading, kLabelSize));
  area_.right = left - 30;
  double level = area_.top + 12;
  canvas_.set_colour(kInk);
  canvas_.text(heading, {left, level}, {.size = kLabelSize});
  for (std::size_t i = 0; i < entries.size(); ++i) {
    level += kLeading;
    canvas_.set_colour(series_colour(i));
    canvas_.fill({left, level - (kSwatch / 2), left + kSwatch, level + (kSwatch / 2)});
    canvas_.set_colour(kInk);
    canvas_.text(entries[i].label, {left + kSwatch + 8, level}, {.size = kTickSize});
  }
}

void Figure::draw_y_ticks(const std::vector<Tick>& ticks) {
  for (const Tick& tick : ticks) {
    const double level = sharp(place({.y = tick.value}).y);
    canvas_.set_colour(tick.value == 0 ? 0x999999 : 0xE6E6E6);
    canvas_.line({area_.left, level}, {area_.right, level}, 1);
    canvas_.set_colour(kInk);
    canvas_.line({area_.left - kTickLength, level}, {area_.left, level}, 1);
    canvas_.text(tick.label, {area_.left - kTickLength - 5, level},
                 {.size = kTickSize, .anchor = 1});
  }
}

void Figure::draw_x_ticks(const std::vector<Tick>& ticks, bool upright) {
  canvas_.set_colour(kInk);
  const double end = area_.bottom + kTickLength;
  for (const Tick& tick : ticks) {
    const double across = sharp(place({.x = tick.value}).x);
    canvas_.line({across, area_.bottom}, {across, end}, 1);
    const double half = canvas_.width_of(tick.label, kTickSize) / 2;
    if (upright) {
      canvas_.text(tick.label, {across, end + 5}, {.size = kTickSize, .anchor = 1, .degrees = 90});
    } else {
      canvas_.text(tick.label, {std::min(across, kWidth - 4 - half), end + 15},
                   {.size = kTickSize, .anchor = 0.5});
    }
  }
}

std::vector<Tick> Figure::x_ticks(const Data& data) const {
  std::vector<Tick> ticks;
  if (data.x_scale != Scale::category) {
    for (int most = 12; most > 2 && (most == 12 || collide(ticks)); --most) {
      ticks = ticks_for(x_, data.x_scale, most);
    }
    return ticks;
  }
  const double pitch = (area_.right - area_.left) / x_.span();
  const auto stride = static_cast<std::size_t>(std::ceil((kTickSize + 2) / pitch));
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < data.categories.size(); i += stride)
    shown.push_back(data.categories[i]);
  for (std::string& label : canvas_.fitted(std::move(shown), kTickSize, kLongestLabel)) {
    ticks.emplace_back(static_cast<double>(ticks.size() * stride), std::move(label));
  }
  return ticks;
}

double Figure::widest(const std::vector<Tick>& ticks) const {
  double width = 0;
  for (const Tick& tick : ticks) width = std::max(width, canvas_.width_of(tick.label, kTickSize));
  return width;
}

bool Figure::collide(const std::vector<Tick>& ticks) const {
  return ticks.size() > 1 &&
         place({.x = ticks[1].value}).x - place({.x = ticks[0].value}).x < widest(ticks) + 16;
}

}  // namespace labport::plot
