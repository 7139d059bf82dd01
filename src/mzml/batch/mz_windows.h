#pragma once

#include <limits>
#include <span>
#include <vector>

#include "mzml/arrays/values.h"
#include "mzml/batch/batch.h"

namespace labport::mzml {

// Inclusive ranges of m/z, which may overlap. Immutable, so any thread may use it.
class MzWindows {
 public:
  // A window around each target. The targets must ascend, so that both ends of the windows do.
  MzWindows(std::span<const double> targets, const MzTolerance& tolerance) {
    for (const double target : targets) {
      const double half = tolerance.mz.value_or(target * tolerance.ppm / 1e6);
      ranges_.emplace_back(target - half, target + half);
    }
  }

  // A single window.
  explicit MzWindows(const Bounds& bounds)
      : ranges_{{bounds.min.value_or(-kInfinity), bounds.max.value_or(kInfinity)}} {}

  [[nodiscard]] std::size_t size() const { return ranges_.size(); }
  [[nodiscard]] std::span<const MzRange> ranges() const { return ranges_; }
  [[nodiscard]] const MzRange& operator[](std::size_t window) const { return ranges_[window]; }

  // Calls `use(peak, window)` for each value of `mz` and each window that holds it, in the order of
  // the values. It is quickest if they ascend, and right if they do not.
  template <class Use>
  [[nodiscard]] Result<void> for_each_match(const ArrayValues& mz, const Use& use) const {
    std::size_t first = 0;  // The first window that does not end below the value.
    MzRange gap;            // No window lies inside it. Most values do, like the one before them.
    for (std::size_t peak = 0; peak < mz.size; ++peak) {
      const double value = mz.number(peak);
      if (value > gap.lower && value < gap.upper) continue;
      while (first > 0 && ranges_[first - 1].upper >= value) --first;
      while (first < size() && ranges_[first].upper < value) ++first;
      for (std::size_t window = first; window < size() && ranges_[window].lower <= value;
           ++window) {
        TRY(use(peak, window));
      }
      gap = {.lower = first > 0 ? ranges_[first - 1].upper : -kInfinity,
             .upper = first < size() ? ranges_[first].lower : kInfinity};
    }
    return {};
  }

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  std::vector<MzRange> ranges_;
};

}  // namespace labport::mzml
