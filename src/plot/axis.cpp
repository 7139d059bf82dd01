#include "plot/axis.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

namespace labport::plot {
namespace {

namespace chrono = std::chrono;

constexpr double kMinute = 60;
constexpr double kHour = 3600;
constexpr double kDay = 86'400;

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

chrono::sys_seconds time_of(double seconds) {
  return chrono::sys_seconds(chrono::seconds(std::llround(seconds)));
}

std::vector<Tick> multiples(Range range, double step) {
  std::vector<Tick> ticks;
  const std::int64_t last = std::llround(std::floor(range.high / step));
  for (std::int64_t i = std::llround(std::ceil(range.low / step)); i <= last; ++i) {
    ticks.push_back({.value = static_cast<double>(i) * step});
  }
  return ticks;
}

std::vector<Tick> number_ticks(Range range, double step) {
  std::vector<Tick> ticks = multiples(range, step);
  const int magnitude = exponent_of(std::max(std::abs(range.low), std::abs(range.high)));
  const int precision = exponent_of(step);
  const bool scientific = magnitude < -4 || (magnitude > 5 && precision > 2);
  for (Tick& tick : ticks) {
    if (tick.value == 0) {
      tick.label = "0";
    } else if (scientific) {
      tick.label = fmt::format("{:.{}f}e{}", tick.value / std::pow(10.0, magnitude),
                               std::max(0, magnitude - precision), magnitude);
    } else {
      tick.label = fmt::format("{:.{}f}", tick.value, std::max(0, -precision));
    }
  }
  return ticks;
}

std::vector<Tick> month_ticks(Range range, double rough_months) {
  constexpr std::array kSteps{1, 2, 3, 6, 12};
  const auto* found = std::ranges::lower_bound(kSteps, rough_months);
  const int step =
      found != kSteps.end() ? *found : 12 * static_cast<int>(round_step(rough_months / 12));
  const chrono::year_month_day first(chrono::floor<chrono::days>(time_of(range.low)));
  std::vector<Tick> ticks;
  for (int months = int{first.year()} * 12 / step * step;; months += step) {
    const chrono::sys_seconds time =
        chrono::sys_days((chrono::year(0) / 1 / 1) + chrono::months(months));
    const auto value = static_cast<double>(time.time_since_epoch().count());
    if (value > range.high) return ticks;
    if (value < range.low) continue;
    ticks.emplace_back(value,
                       step < 12 ? fmt::format("{:%Y-%m}", time) : fmt::format("{:%Y}", time));
  }
}

std::vector<Tick> time_ticks(Range range, double rough) {
  constexpr std::array kSteps{1.0,     2.0,         5.0,         15.0,         30.0,
                              kMinute, 2 * kMinute, 5 * kMinute, 15 * kMinute, 30 * kMinute,
                              kHour,   2 * kHour,   3 * kHour,   6 * kHour,    12 * kHour,
                              kDay,    2 * kDay,    4 * kDay,    7 * kDay,     14 * kDay};
  const auto* step = std::ranges::lower_bound(kSteps, rough);
  if (step == kSteps.end()) return month_ticks(range, rough / (30 * kDay));
  std::vector<Tick> ticks = multiples(range, *step);
  const std::size_t length = *step >= kDay ? 10 : (*step >= kMinute ? 16 : 19);
  for (Tick& tick : ticks) tick.label = value_text(tick.value, Scale::time).substr(0, length);
  return ticks;
}

}  // namespace

Range Range::padded(double share, bool from_zero) const {
  Range range = *this;
  if (from_zero) range.include(0);
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  const bool flat = range.span() <= std::max(size * 1e-12, 1e-300);
  const double margin = flat ? (size > 1e-300 ? size * 0.05 : 1) : range.span() * share;
  if (!from_zero || range.low < 0) range.low -= margin;
  if (!from_zero || range.high > 0 || flat) range.high += margin;
  return range;
}

double round_step(double rough) {
  const double power = std::pow(10.0, exponent_of(rough));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= rough) return factor * power;
  }
  return 10 * power;
}

std::vector<Tick> ticks_for(Range range, Scale scale, int most) {
  const double rough = range.span() / most;
  if (scale == Scale::time) return time_ticks(range, rough);
  return number_ticks(range, round_step(scale == Scale::real ? rough : std::max(rough, 1.0)));
}

std::vector<Tick> log_ticks(Range exponents, int most) {
  if (exponents.span() < 1 && exponents.low > -300) {
    return ticks_for({std::pow(10.0, exponents.low), std::pow(10.0, exponents.high)}, Scale::real,
                     most);
  }
  const bool plain = exponents.low > -5 && exponents.high < 6;
  const auto step = static_cast<int>(round_step(std::max(exponents.span() / most, 1.0)));
  const bool has_room_between = 3 * exponents.span() <= most + 1;
  std::vector<Tick> ticks;
  const auto last = static_cast<int>(std::floor(exponents.high));
  for (auto exponent = static_cast<int>(std::floor(exponents.low)); exponent <= last; ++exponent) {
    for (const int factor : {1, 2, 5}) {
      const double place = exponent + std::log10(factor);
      if (exponent % step != 0 || (factor > 1 && !has_room_between) || place < exponents.low ||
          place > exponents.high) {
        continue;
      }
      const double value = factor * std::pow(10.0, exponent);
      ticks.emplace_back(value, plain ? fmt::format("{:.{}f}", value, std::max(0, -exponent))
                                      : fmt::format("{}e{}", factor, exponent));
    }
  }
  return ticks;
}

std::string value_text(double value, Scale scale) {
  return scale == Scale::time ? fmt::format("{:%F %T}", time_of(value))
                              : fmt::format("{:.10g}", value);
}

}  // namespace labport::plot
