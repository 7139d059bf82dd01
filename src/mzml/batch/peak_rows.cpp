// The table of peaks.
#include <algorithm>
#include <array>

#include "mzml/batch/mz_windows.h"
#include "mzml/batch/spectrum_search.h"
#include "mzml/batch/traces.h"

namespace labport::mzml {
namespace {

SelectPoints peaks_in(const MzWindows& windows) {
  return [&windows](std::size_t position, const Points& points, const UsePoint& use) {
    return windows.for_each_match(points.coordinates, [&](std::size_t peak, std::size_t window) {
      return use({.position = position,
                  .coordinate = points.coordinates.number(peak),
                  .intensity = points.intensities.number(peak),
                  .window = window,
                  .mobility = peak < points.mobilities.size
                                  ? OptionalDouble(points.mobilities.number(peak))
                                  : OptionalDouble()});
    });
  };
}

// The mobility of all of a spectrum's peaks. One that merges several scans has none.
OptionalDouble mobility_of(const SpectrumFacts& spectrum) {
  if (spectrum.scans.size() > 1) return {};
  const ScanFacts& scan = spectrum.scans.front();
  return scan.inverse_reduced_mobility ? scan.inverse_reduced_mobility : scan.drift_time;
}

}  // namespace

Result<LoadedRuns> tabulate_peaks(const RunBatch& batch, PeakSelection selection, RowSink& peaks) {
  using enum ColumnType;
  const std::vector<Column> columns{{"file"},
                                    {"position", integer},
                                    {"retention_time_seconds", real},
                                    {"target_mz", real},
                                    {"mz", real},
                                    {"intensity", real},
                                    {"scan_polarity"},
                                    {"mobility", real}};
  peaks.set_columns(columns);
  std::vector<double>& targets = selection.targets;
  std::ranges::sort(targets);
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  const MzWindows windows =
      targets.empty() ? MzWindows(selection.mz) : MzWindows(targets, selection.tolerance);
  const PeakQuery query(windows.ranges());
  const SpectrumSelection& spectra = selection.spectra;
  const bool is_search = spectra.ids.empty() && spectra.positions.empty();

  bool has_positive = false;
  bool has_negative = false;
  const auto add_peak = [&](std::string_view file, const RunIndex& index, const PointRow& peak) {
    const SpectrumFacts& spectrum = index.spectra()[peak.position];
    has_positive |= spectrum.polarity == Polarity::positive;
    has_negative |= spectrum.polarity == Polarity::negative;
    return peaks.add_row(std::to_array<Cell>(
        {file, cell_of(peak.position), cell_of(spectrum.scans.front().time_seconds),
         targets.empty() ? Cell() : targets[peak.window], peak.coordinate, peak.intensity,
         cell_of(spectrum.polarity),
         cell_of(peak.mobility ? peak.mobility : mobility_of(spectrum))}));
  };
  const auto read = [&](const OpenRun& run) -> Result<RunOutcome> {
    RunOutcome outcome;
    RunPoints found(batch, run, RecordKind::spectrum, peaks_in(windows), ExtraArrays::mobility,
                    is_search ? &query : nullptr);
    TRY(search_spectra(batch, run, spectra, found, outcome));
    if (is_search) warn_of_scan_groups(*run.index, spectra.filter, outcome.caveats);
    outcome.add_rows = [&, file = std::string_view(run.name), index = run.index,
                        rows = std::move(found)] {
      return rows.write([&](const PointRow& peak) { return add_peak(file, *index, peak); });
    };
    return outcome;
  };
  LoadedRuns loaded = TRY(for_each_run(batch, IndexScope::tables, read));
  if (is_search && has_positive && has_negative) {
    loaded.caveats.warn(
        "Peaks of both polarities match, and they are different ions. Pass `polarity`, or keep "
        "positive and negative apart by `scan_polarity`.");
  }
  loaded.caveats = caveats_for_search(loaded.caveats, spectra.filter, columns);
  return loaded;
}

}  // namespace labport::mzml
