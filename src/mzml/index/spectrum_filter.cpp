#include "mzml/index/spectrum_filter.h"

#include <algorithm>

namespace labport::mzml {
namespace {

bool has_selected_ion(const Bounds& bounds, const PrecursorFacts& precursor) {
  return std::ranges::any_of(precursor.selected_mz,
                             [&](OptionalDouble mz) { return bounds.contains(mz); });
}

bool selects(const Bounds& bounds, const PrecursorFacts& precursor) {
  if (const auto range = precursor.window.and_then(&IsolationWindow::range)) {
    return bounds.overlaps(range->lower, range->upper);
  }
  if (has_selected_ion(bounds, precursor)) return true;
  // Some writers give 0 for an ion that they do not know.
  const auto is_known = [](OptionalDouble mz) { return mz && *mz > 0; };
  return std::ranges::none_of(precursor.selected_mz, is_known) && precursor.window &&
         !precursor.window->no_isolation && bounds.contains(precursor.window->target_mz);
}

}  // namespace

bool SpectrumFilter::matches(const SpectrumFacts& spectrum) const {
  const auto any_scan = [&](const std::optional<Bounds>& bounds,
                            OptionalDouble ScanFacts::* quantity) {
    return !bounds || std::ranges::any_of(spectrum.scans, [&](const ScanFacts& scan) {
      return bounds->contains(scan.*quantity);
    });
  };
  const auto selected = [&](const PrecursorFacts& one) { return selects(*precursor_mz, one); };
  const auto has_ion = [&](const PrecursorFacts& one) {
    return has_selected_ion(*selected_mz, one);
  };
  return (!ms_level || ms_level == spectrum.ms_level) &&
         (!polarity || polarity == spectrum.polarity) &&
         (!spectrum_type || spectrum_type == spectrum.spectrum_type) &&
         any_scan(time_seconds, &ScanFacts::time_seconds) &&
         any_scan(inverse_reduced_mobility, &ScanFacts::inverse_reduced_mobility) &&
         any_scan(drift_time, &ScanFacts::drift_time) &&
         any_scan(faims_voltage, &ScanFacts::faims_voltage) &&
         (!precursor_mz || std::ranges::any_of(spectrum.precursors, selected)) &&
         (!selected_mz || std::ranges::any_of(spectrum.precursors, has_ion));
}

}  // namespace labport::mzml
