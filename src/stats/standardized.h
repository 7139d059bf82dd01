// Values as REML takes them: without their group's mean, and with a mean square of 1. Neither a
// large mean nor the unit of measure then costs any digits.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/error.h"

namespace labport::stats {

struct Standardized {
  std::vector<double> values;
  std::vector<double> means;  // Of each group.
  double scale = 0;           // 0 if no group varies by more than rounding error.
};

// Fails with `cannot_analyze` for values whose variance would not fit a double.
[[nodiscard]] Result<Standardized> standardize(std::span<const double> values,
                                               std::span<const std::uint32_t> group_of,
                                               std::uint32_t groups);

}  // namespace labport::stats
