#include "mzml/batch/traces.h"

#include <algorithm>
#include <set>

#include "base/json_reflection.h"
#include "base/text.h"

namespace labport::mzml {

Trace Trace::of(const RunIndex& index, std::size_t position) {
  const SpectrumFacts& spectrum = index.spectra()[position];
  return {.polarity = spectrum.polarity,
          .faims_voltage = spectrum.scans.front().faims_voltage.get(),
          .scan_group = index.acquisition(position).scan_group};
}

std::string Trace::label() const {
  std::vector<std::string> parts;
  if (polarity) parts.emplace_back(enum_name(*polarity));
  if (faims_voltage) parts.push_back(fmt::format("FAIMS {} V", *faims_voltage));
  if (scan_group) parts.push_back(fmt::format("group {}", *scan_group));
  return parts.empty() ? "all scans" : join(parts, ", ");
}

void warn_of_scan_groups(const RunIndex& index, const SpectrumFilter& filter, Caveats& caveats) {
  std::set<Trace> traces;
  for (std::size_t position = 0; position < index.spectra().size(); ++position) {
    const SpectrumFacts& spectrum = index.spectra()[position];
    if (spectrum.ms_level != 1 || !filter.matches(spectrum)) continue;
    if (const Trace trace = Trace::of(index, position); trace.scan_group) traces.insert(trace);
  }
  const auto differ_in_group_alone = [](const Trace& one, const Trace& next) {
    return one.polarity == next.polarity && one.faims_voltage == next.faims_voltage;
  };
  if (std::ranges::adjacent_find(traces, differ_in_group_alone) == traces.end()) return;
  caveats.add({.kind = "several_scan_groups",
               .text = "The MS1 spectra are of several scan groups, such as a sample's and a lock "
                       "mass's. Keep them apart by `scan_group` of the spectra, or by `trace` of "
                       "an ion chromatogram."});
}

}  // namespace labport::mzml
