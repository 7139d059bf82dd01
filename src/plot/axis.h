#pragma once

#include <limits>
#include <string>
#include <vector>

#include "plot/data.h"

namespace labport::plot {

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  // NaN is ignored.
  void include(double value) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  [[nodiscard]] double span() const { return high - low; }

  // With a margin at each end, except one that stands on zero. Never of no width.
  [[nodiscard]] Range padded(double share, bool from_zero) const;
};

struct Tick {
  double value = 0;
  std::string label;
};

// The least of 1, 2 or 5 times a power of ten that is at least `rough`.
[[nodiscard]] double round_step(double rough);

// At most `most` + 1 round values within `range`, whose labels all differ.
[[nodiscard]] std::vector<Tick> ticks_for(Range range, Scale scale, int most);

// Round values for a log axis, whose `exponents` are to base 10.
[[nodiscard]] std::vector<Tick> log_ticks(Range exponents, int most);

// One value in full, for a summary.
[[nodiscard]] std::string value_text(double value, Scale scale);

}  // namespace labport::plot
