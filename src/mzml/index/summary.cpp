#include "mzml/index/summary.h"

#include <algorithm>
#include <set>

namespace labport::mzml {
namespace {

template <class T>
void extend_range(std::optional<T>& min, std::optional<T>& max, T value) {
  min = std::min(min.value_or(value), value);
  max = std::max(max.value_or(value), value);
}

template <class Key, class Name>
CountsByName counts_by_name(const std::map<std::optional<Key>, std::uint64_t>& counts,
                            const Name& name) {
  CountsByName by_name;
  for (const auto& [key, count] : counts) by_name.emplace(key ? name(*key) : "missing", count);
  return by_name;
}

class StatisticsBuilder {
 public:
  void add(const SpectrumFacts& spectrum) {
    ++totals_.spectrum_count;
    ++levels_[spectrum.ms_level];
    ++polarities_[spectrum.polarity];
    ++types_[spectrum.spectrum_type];
    if (const auto length = spectrum.default_array_length) {
      if (length == 0) ++totals_.empty_spectra_declared;
      extend_range(totals_.declared_array_length_min, totals_.declared_array_length_max, *length);
    }
    if (spectrum.scans.size() > 1) ++totals_.spectra_with_multiple_scans;
    const auto has_mobility = [](const ScanFacts& scan) {
      return scan.inverse_reduced_mobility || scan.drift_time;
    };
    if (spectrum.has_mobility_array || std::ranges::any_of(spectrum.scans, has_mobility)) {
      ++totals_.spectra_with_ion_mobility;
    }
    add_times(spectrum);
  }

  SpectrumStatistics finish() && {
    totals_.ms_levels =
        counts_by_name(levels_, [](std::int32_t level) { return std::to_string(level); });
    totals_.polarities = counts_by_name(polarities_, enum_name<Polarity>);
    totals_.spectrum_types = counts_by_name(types_, enum_name<SpectrumType>);
    if (totals_.retention_time_min_seconds) {
      totals_.retention_time_span_seconds =
          *totals_.retention_time_max_seconds - *totals_.retention_time_min_seconds;
    }
    return std::move(totals_);
  }

 private:
  void add_times(const SpectrumFacts& spectrum) {
    bool timed = false;
    for (const ScanFacts& scan : spectrum.scans) {
      if (!scan.time_seconds) continue;
      timed = true;
      extend_range(totals_.retention_time_min_seconds, totals_.retention_time_max_seconds,
                   *scan.time_seconds);
    }
    if (!timed) ++totals_.missing_retention_time;
    const OptionalDouble time = spectrum.scans.front().time_seconds;
    const OptionalDouble previous = std::exchange(previous_time_, time);
    if (!time || !previous) return;
    auto& largest = totals_.largest_adjacent_first_scan_gap_seconds;
    if (*time < *previous) {
      ++totals_.first_scan_time_regressions;
    } else {
      largest = std::max(largest.value_or(0), *time - *previous);
    }
  }

  SpectrumStatistics totals_;
  std::map<std::optional<std::int32_t>, std::uint64_t> levels_;
  std::map<std::optional<Polarity>, std::uint64_t> polarities_;
  std::map<std::optional<SpectrumType>, std::uint64_t> types_;
  OptionalDouble previous_time_;
};

Result<SpectrumStatistics> statistics(const RunIndex& index, bool mass_spectra_only,
                                      const Work& work) {
  StatisticsBuilder builder;
  for (const SpectrumFacts& spectrum : index.spectra()) {
    TRY(work.check());
    if (!mass_spectra_only || spectrum.is_mass_spectrum()) builder.add(spectrum);
  }
  return std::move(builder).finish();
}

CountsByName by_accession(const std::map<MsTerm, std::uint64_t>& counts, const char* unstated) {
  CountsByName by_name;
  for (const auto& [term, count] : counts) by_name[accession_of(term).value_or(unstated)] = count;
  return by_name;
}

WindowSummary summary_of(const IsolationWindow& window) {
  if (window.states_bounds()) {
    return {.target_mz = *window.target_mz,
            .lower_offset_mz = *window.target_mz - *window.lower_offset_mz,
            .upper_offset_mz = *window.upper_offset_mz - *window.target_mz};
  }
  return {.target_mz = window.target_mz.get(),
          .lower_offset_mz = window.lower_offset_mz.get(),
          .upper_offset_mz = window.upper_offset_mz.get()};
}

Result<void> list_windows(const RunIndex& index, RunSummary& summary, const Work& work) {
  constexpr std::size_t kMostWindows = 100;
  std::set<WindowSummary> windows;
  for (const SpectrumFacts& spectrum : index.spectra()) {
    TRY(work.check());
    for (const PrecursorFacts& precursor : spectrum.precursors) {
      if (!precursor.window) continue;
      const WindowSummary window = summary_of(*precursor.window);
      if (windows.size() < kMostWindows) {
        windows.insert(window);
      } else if (!windows.contains(window)) {
        summary.isolation_windows_truncated = true;
      }
    }
    if (summary.isolation_windows_truncated) break;
  }
  summary.isolation_windows.assign(windows.begin(), windows.end());
  return {};
}

}  // namespace

Result<RunSummary> summarize(const RunIndex& index, const Work& work) {
  RunSummary summary{
      .all_spectra = {TRY(statistics(index, false, work))},
      .chromatogram_count = index.count(RecordKind::chromatogram),
      .array_types = by_accession(index.spectrum_arrays().types, "unknown"),
      .compressions = by_accession(index.spectrum_arrays().compressions, "unspecified")};
  if (!std::ranges::all_of(index.spectra(), &SpectrumFacts::is_mass_spectrum)) {
    summary.mass_spectra_only = TRY(statistics(index, true, work));
  }
  TRY(list_windows(index, summary, work));
  return summary;
}

}  // namespace labport::mzml
