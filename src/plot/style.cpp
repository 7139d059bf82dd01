#include "plot/style.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

namespace labport::plot {
namespace {

// `share` of the way along equally spaced colours.
std::uint32_t blend(std::span<const std::uint32_t> colours, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(colours.size() - 1);
  const std::size_t first = std::min(static_cast<std::size_t>(place), colours.size() - 2);
  std::uint32_t rgb = 0;
  for (const unsigned shift : {16U, 8U, 0U}) {
    const double level =
        std::lerp((colours[first] >> shift) & 0xFFU, (colours[first + 1] >> shift) & 0xFFU,
                  place - static_cast<double>(first));
    rgb |= static_cast<std::uint32_t>(std::lround(level)) << shift;
  }
  return rgb;
}

}  // namespace

double sharp(double position) { return std::floor(position) + 0.5; }

std::uint32_t SeriesStyle::colour() const {
  // The first seven are Okabe and Ito's. Each later one is the furthest from those before it, as
  // seen with full colour vision and with each kind of cone missing.
  constexpr std::array<std::uint32_t, kMostSeries> kColours{
      0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000,
      0x663311, 0x331199, 0xAACC77, 0x554455, 0x9977FF, 0xEEBBBB, 0xDD1144,
      0x551166, 0x6644CC, 0x994400, 0x885588, 0xCCBBDD, 0xFF4477};
  return kColours.at(index_);
}

std::vector<float> SeriesStyle::dashes() const {
  if (!has_pattern_ || index_ % 3 == 0) return {};
  return index_ % 3 == 1 ? std::vector<float>{10, 4} : std::vector<float>{3, 3};
}

void SeriesStyle::draw_dots(Canvas& canvas, std::vector<Point> centres, double radius) const {
  constexpr double kSmallestShape = 3;
  if (!has_pattern_ || index_ % 5 == 0 || radius < kSmallestShape) {
    canvas.dots(std::move(centres), radius);
    return;
  }
  // A triangle, a square, an upturned triangle and a diamond, as corners and turns.
  constexpr auto kShapes =
      std::to_array<std::pair<int, double>>({{3, 0.5}, {4, 0.125}, {3, 0}, {4, 0}});
  const auto [count, turn] = kShapes.at((index_ % 5) - 1);
  const double reach = radius * (count == 3 ? 1.45 : 1.25);
  for (const Point& centre : centres) {
    std::vector<Point> corners;
    for (int i = 0; i < count; ++i) {
      const double angle = 2 * std::numbers::pi * (turn + (static_cast<double>(i) / count));
      corners.emplace_back(centre.x + (reach * std::sin(angle)),
                           centre.y + (reach * std::cos(angle)));
    }
    canvas.polygon(std::move(corners));
  }
}

ColourScale::ColourScale(Range values)
    : range_(values.padded(0, false)), diverges_(values.low < 0 && values.high > 0) {}

std::uint32_t ColourScale::colour_of(double value) const {
  // Points on the viridis scale, and on ColorBrewer's red and blue one.
  constexpr auto kDarkToLight = std::to_array<std::uint32_t>(
      {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725});
  constexpr auto kBlueToRed = std::to_array<std::uint32_t>(
      {0x053061, 0x2166AC, 0x4393C3, 0x92C5DE, 0xF7F7F7, 0xF4A582, 0xD6604D, 0xB2182B, 0x67001F});
  if (!diverges_) return blend(kDarkToLight, (value - range_.low) / range_.span());
  return blend(kBlueToRed, 0.5 + (value / std::max(-range_.low, range_.high) / 2));
}

void draw_missing_cells(Canvas& canvas, const std::vector<Box>& cells) {
  canvas.set_colour(0xB0B0B0);
  canvas.fill(cells);
  canvas.set_colour(0xFFFFFF);
  for (const Box& cell : cells) {
    const double half = std::min(0.3 * std::min(cell.width(), cell.height()), 9.0);
    if (half < 2.5) continue;
    const Point middle{(cell.left + cell.right) / 2, (cell.top + cell.bottom) / 2};
    canvas.line({middle.x - half, middle.y - half}, {middle.x + half, middle.y + half}, 1.5);
    canvas.line({middle.x - half, middle.y + half}, {middle.x + half, middle.y - half}, 1.5);
  }
}

}  // namespace labport::plot
