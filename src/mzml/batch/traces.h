// A run can interleave scans of several polarities, FAIMS voltages and scan groups. The scans that
// agree in all three are one *trace*. Only those may be drawn as one line, or compared with each
// other.
#pragma once

#include <optional>
#include <string>

#include "base/caveats.h"
#include "mzml/index/run_index.h"
#include "mzml/index/spectrum_filter.h"

namespace labport::mzml {

struct Trace {
  std::optional<Polarity> polarity;
  std::optional<double> faims_voltage;
  std::optional<std::int32_t> scan_group;

  // The index must be of IndexScope::tables, here and below.
  [[nodiscard]] static Trace of(const RunIndex& index, std::size_t position);

  // Such as "positive, FAIMS -45 V, group 1". It is "all scans" if they record none of the three.
  [[nodiscard]] std::string label() const;

  auto operator<=>(const Trace&) const = default;
};

// Warns if MS1 spectra that meet `filter` differ in scan group alone, as a lock mass's scans differ
// from the sample's. Groups that only mirror polarities or FAIMS voltages tell nothing more.
void warn_of_scan_groups(const RunIndex& index, const SpectrumFilter& filter, Caveats& caveats);

}  // namespace labport::mzml
