#pragma once

#include <cstdint>
#include <optional>

#include "mzml/index/spectrum_facts.h"

namespace labport::mzml {

// An inclusive range. An absent side is unbounded.
struct Bounds {
  std::optional<double> min;
  std::optional<double> max;

  [[nodiscard]] bool is_set() const { return min || max; }
  [[nodiscard]] bool overlaps(double lower, double upper) const {
    return upper >= min.value_or(upper) && lower <= max.value_or(lower);
  }
  [[nodiscard]] bool contains(double value) const { return overlaps(value, value); }
  [[nodiscard]] bool contains(OptionalDouble value) const { return value && contains(*value); }
};

// Criteria on recorded metadata, all of which must hold. What a spectrum lacks never matches.
struct SpectrumFilter {
  std::optional<std::int64_t> ms_level;
  std::optional<Polarity> polarity;
  std::optional<SpectrumType> spectrum_type;

  // Each may be met by any scan. Bounds with neither side ask only that the quantity be recorded.
  std::optional<Bounds> time_seconds;
  std::optional<Bounds> inverse_reduced_mobility;
  std::optional<Bounds> drift_time;
  std::optional<Bounds> faims_voltage;

  // Met by any precursor: by its isolation window; if that is unusable, by a selected ion; and
  // without one of those, by the window's target.
  std::optional<Bounds> precursor_mz;
  // Met by any selected ion. A monoisotopic one can lie outside the window that isolated its ion.
  std::optional<Bounds> selected_mz;

  [[nodiscard]] bool matches(const SpectrumFacts& spectrum) const;
};

}  // namespace labport::mzml
