// The table of ion chromatograms.
//
// Reading a run keeps only the sums of the windows that hold a peak. The zeros, which can be most
// of the table, are filled in as the rows are written.
#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "mzml/batch/mz_windows.h"
#include "mzml/batch/spectrum_search.h"
#include "mzml/batch/traces.h"

namespace labport::mzml {
namespace {

// Sorted, and without those that would repeat another's rows.
std::vector<IonTarget> distinct_targets(std::vector<IonTarget> targets) {
  std::ranges::sort(targets);
  const auto repeats = [](const IonTarget& kept, const IonTarget& next) {
    return kept.mz == next.mz && kept.name == next.name &&
           (!kept.polarity || kept.polarity == next.polarity);
  };
  std::vector<IonTarget> distinct;
  for (IonTarget& target : targets) {
    if (distinct.empty() || !repeats(distinct.back(), target))
      distinct.push_back(std::move(target));
  }
  return distinct;
}

// The targets of a load, each with its window. Immutable, so any thread may use it.
struct IonTargets {
  bool is_total = false;  // The one target is then the total ion current.
  std::vector<IonTarget> all;
  MzWindows windows;

  static IonTargets of(std::vector<IonTarget> given, const MzTolerance& tolerance) {
    if (given.empty())
      return {.is_total = true, .all = {{.name = "TIC"}}, .windows = MzWindows(Bounds())};
    std::vector<IonTarget> all = distinct_targets(std::move(given));
    MzWindows windows(all | std::views::transform(&IonTarget::mz) | std::ranges::to<std::vector>(),
                      tolerance);
    return {.all = std::move(all), .windows = std::move(windows)};
  }
};

// Gives a row for each window that holds a peak, in the order of the windows.
SelectPoints sums_in(const MzWindows& windows) {
  return
      [&windows, sums = std::vector<std::optional<double>>()](
          std::size_t position, const Points& points, const UsePoint& use) mutable -> Result<void> {
        sums.assign(windows.size(), std::nullopt);
        TRY(windows.for_each_match(points.coordinates, [&](std::size_t peak, std::size_t window) {
          sums[window] = sums[window].value_or(0) + points.intensities.number(peak);
          return Result<void>();
        }));
        for (std::size_t window = 0; window < sums.size(); ++window) {
          if (const std::optional<double> sum = sums[window]) {
            TRY(use({.position = position, .intensity = *sum, .window = window}));
          }
        }
        return {};
      };
}

// The traces of one run's searched scans.
class RunTraces {
 public:
  struct Entry {
    std::string label;
    std::optional<MzRange> range;  // Of all its scans' windows together.
  };

  RunTraces(const RunIndex& index, std::span<const std::size_t> positions) {
    for (const std::size_t position : positions) {
      const auto [entry, is_new] = entries_.try_emplace(Trace::of(index, position));
      if (is_new) entry->second.label = entry->first.label();
      std::optional<MzRange>& all = entry->second.range;
      if (const std::optional<MzRange> own = index.acquisition(position).scan_range()) {
        all = MzRange{.lower = std::min(all.value_or(*own).lower, own->lower),
                      .upper = std::max(all.value_or(*own).upper, own->upper)};
      }
    }
  }

  [[nodiscard]] const Entry& at(const Trace& trace) const { return entries_.at(trace); }

  [[nodiscard]] bool has_several_voltages() const {
    return std::ranges::any_of(entries_ | std::views::keys, [&](const Trace& trace) {
      return trace.faims_voltage != entries_.begin()->first.faims_voltage;
    });
  }

 private:
  std::map<Trace, Entry> entries_;
};

// A window that only spans the scan's own peaks would leave out the very scans that lack the ion.
// The instrument saw at least what any scan of that trace shows.
bool reaches(const Acquisition& scan, const RunTraces::Entry& trace, const MzRange& wanted) {
  const auto overlaps = [&](const MzRange& scanned) {
    return scanned.lower <= wanted.upper && wanted.lower <= scanned.upper;
  };
  if (scan.window_is_peak_range && trace.range) return overlaps(*trace.range);
  return scan.scan_windows.empty() || std::ranges::any_of(scan.scan_windows, overlaps);
}

struct SummedRun {
  std::string_view file;
  std::shared_ptr<const RunIndex> index;
  std::vector<std::size_t> positions;  // Of the scans that were searched.
  RunTraces traces;
  RunPoints sums;
};

// Writes the runs' rows, and notes what their reader must be told. Use from one thread at a time.
class IonChromatogramWriter {
 public:
  IonChromatogramWriter(const RunBatch& batch, const IonTargets& targets, RowSink& sink)
      : batch_(batch), targets_(targets), sink_(sink), seen_(targets.all.size()) {}

  Result<void> write(const SummedRun& run) {
    run_rows_ = 0;
    for (Seen& seen : seen_) seen.in_this_run = false;
    sums_.assign(targets_.all.size(), std::nullopt);
    auto scan = run.positions.begin();
    TRY(run.sums.write([&](const PointRow& sum) -> Result<void> {
      for (; *scan < sum.position; ++scan) TRY(write_scan(run, *scan));
      sums_[sum.window] = sum.intensity;
      return {};
    }));
    for (; scan != run.positions.end(); ++scan) TRY(write_scan(run, *scan));
    if (!run.positions.empty()) warn_of_unseen_targets(run);
    return {};
  }

  Caveats finish() && {
    if (std::ranges::any_of(seen_,
                            [](const Seen& seen) { return seen.positive && seen.negative; })) {
      caveats_.warn(
          "Scans of both polarities match, and they see different ions. Pass `polarity`, or keep "
          "positive and negative apart by `trace`.");
    }
    return std::move(caveats_);
  }

 private:
  struct Seen {
    bool in_this_run = false;
    bool positive = false;
    bool negative = false;
  };

  // Takes the scan's sums out of sums_.
  Result<void> write_scan(const SummedRun& run, std::size_t position) {
    TRY(batch_.work.check());
    const SpectrumFacts& spectrum = run.index->spectra()[position];
    const Acquisition& acquisition = run.index->acquisition(position);
    const RunTraces::Entry& trace = run.traces.at(Trace::of(*run.index, position));
    const Cell time = cell_of(spectrum.scans.front().time_seconds);
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      const IonTarget& target = targets_.all[i];
      const std::optional<double> sum = std::exchange(sums_[i], std::nullopt);
      if (target.polarity && target.polarity != spectrum.polarity) continue;
      if (!sum && !reaches(acquisition, trace, targets_.windows[i])) continue;
      ++run_rows_;
      seen_[i].in_this_run = true;
      seen_[i].positive |= spectrum.polarity == Polarity::positive;
      seen_[i].negative |= spectrum.polarity == Polarity::negative;
      TRY(sink_.add_row(
          std::to_array<Cell>({run.file, target.name, targets_.is_total ? Cell() : target.mz,
                               cell_of(position), time, trace.label, sum.value_or(0)})));
    }
    return check_row_count(batch_, run.file, run_rows_);
  }

  void warn_of_unseen_targets(const SummedRun& run) {
    constexpr std::size_t kMostNamed = 5;
    std::vector<std::string> names;
    std::size_t count = 0;
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      if (!seen_[i].in_this_run && count++ < kMostNamed)
        names.push_back(quote(targets_.all[i].name));
    }
    if (count == 0) return;
    caveats_.add({.kind = "targets_not_scanned",
                  .subject = std::string(run.file),
                  .text = fmt::format("No scan has the m/z range and polarity to see {}, so there "
                                      "are no rows. That does not show the ion to be absent.",
                                      join_first(names, count))});
  }

  const RunBatch& batch_;
  const IonTargets& targets_;
  RowSink& sink_;
  std::vector<Seen> seen_;                   // These two have an entry for each target.
  std::vector<std::optional<double>> sums_;  // Of the scan that is to be written next.
  std::size_t run_rows_ = 0;
  Caveats caveats_;
};

// Whether one trace has MS1 scans of two m/z ranges that both see a target, as when SIM scans
// alternate with full ones. A range that only one scan has is no part of a method.
bool mixes_scan_ranges(const SummedRun& run, const IonTargets& targets) {
  std::map<Trace, std::map<std::pair<double, double>, std::size_t>> scans_by_range;
  for (const std::size_t position : run.positions) {
    const Acquisition& scan = run.index->acquisition(position);
    const std::optional<MzRange> range = scan.scan_range();
    if (run.index->spectra()[position].ms_level != 1 || !range || scan.window_is_peak_range)
      continue;
    ++scans_by_range[Trace::of(*run.index, position)][{range->lower, range->upper}];
  }
  for (auto& ranges : scans_by_range | std::views::values) {
    std::erase_if(ranges, [](const auto& range) { return range.second < 2; });
    for (std::size_t i = 0; ranges.size() > 1 && i < targets.windows.size(); ++i) {
      const auto sees_target = [&](const std::pair<double, double>& range) {
        return range.first <= targets.windows[i].upper && targets.windows[i].lower <= range.second;
      };
      if (std::ranges::count_if(ranges | std::views::keys, sees_target) > 1) return true;
    }
  }
  return false;
}

// Warns of what one line through a target's rows would mix, or miss.
void warn_of_mixed_scans(const SummedRun& run, const IonTargets& targets, Caveats& caveats) {
  if (run.traces.has_several_voltages()) {
    caveats.warn("The scans are of several FAIMS voltages. Keep them apart by `trace`.");
  }
  if (mixes_scan_ranges(run, targets)) {
    caveats.warn(
        "One trace has scans of several m/z ranges, such as SIM and full scans. To part them, join "
        "the spectra on `file` and `position`, and use `scan_lower_mz` and `scan_upper_mz`.");
  }
  std::set<double> isolated;
  std::size_t without_polarity = 0;
  for (const std::size_t position : run.positions) {
    const SpectrumFacts& spectrum = run.index->spectra()[position];
    if (!spectrum.polarity) ++without_polarity;
    if (spectrum.ms_level == 1 || spectrum.precursors.empty()) continue;
    const PrecursorFacts& precursor = spectrum.precursors.front();
    const OptionalDouble mz = precursor.window && precursor.window->target_mz
                                  ? precursor.window->target_mz
                                  : precursor.mz();
    if (mz && isolated.size() < 2) isolated.insert(*mz);
  }
  if (isolated.size() > 1) {
    caveats.warn(
        "The scans are of several precursors. To follow one, join the spectra on `file` and "
        "`position`.");
  }
  const auto has_polarity = [](const IonTarget& target) { return target.polarity.has_value(); };
  if (without_polarity > 0 && std::ranges::any_of(targets.all, has_polarity)) {
    caveats.add(
        {.severity = Severity::missing_rows,
         .kind = "spectra_not_searched",
         .text = fmt::format(
             "{} spectra state no polarity, and were not searched for the targets that have one.",
             without_polarity)});
  }
}

// Rows are usually grouped by `target`, which would then join two ions.
void warn_of_shared_names(const IonTargets& targets, Caveats& caveats) {
  std::multimap<std::string_view, const IonTarget*> by_name;
  for (const IonTarget& target : targets.all) {
    const auto [first, last] = by_name.equal_range(target.name);
    if (std::any_of(first, last, [&](const auto& other) {
          return !target.polarity || !other.second->polarity ||
                 target.polarity == other.second->polarity;
        })) {
      caveats.add(
          {.kind = "shared_target_name",
           .text = fmt::format("Several targets are named {}. Keep them apart by `target_mz`.",
                               quote(target.name)),
           .columns = {"target"}});
    } else {
      by_name.emplace(target.name, &target);
    }
  }
}

}  // namespace

Result<LoadedRuns> tabulate_ion_chromatograms(const RunBatch& batch, IonSelection selection,
                                              RowSink& sums) {
  using enum ColumnType;
  const std::vector<Column> columns{{"file"},
                                    {"target"},
                                    {"target_mz", real},
                                    {"position", integer},
                                    {"retention_time_seconds", real},
                                    {"trace"},
                                    {"intensity", real}};
  sums.set_columns(columns);
  const IonTargets targets = IonTargets::of(std::move(selection.targets), selection.tolerance);
  const PeakQuery query =
      targets.is_total ? PeakQuery::totals() : PeakQuery(targets.windows.ranges());
  const SpectrumSelection spectra{.filter = selection.filter};
  IonChromatogramWriter writer(batch, targets, sums);
  const auto read = [&](const OpenRun& run) -> Result<RunOutcome> {
    RunOutcome outcome;
    RunPoints found(batch, run, RecordKind::spectrum, sums_in(targets.windows), ExtraArrays::none,
                    &query);
    std::vector<std::size_t> positions = TRY(search_spectra(batch, run, spectra, found, outcome));
    RunTraces traces(*run.index, positions);
    SummedRun summed{.file = run.name,
                     .index = run.index,
                     .positions = std::move(positions),
                     .traces = std::move(traces),
                     .sums = std::move(found)};
    warn_of_scan_groups(*run.index, spectra.filter, outcome.caveats);
    warn_of_mixed_scans(summed, targets, outcome.caveats);
    outcome.add_rows = [&writer, summed = std::move(summed)] { return writer.write(summed); };
    return outcome;
  };
  LoadedRuns loaded = TRY(for_each_run(batch, IndexScope::tables, read));
  loaded.caveats.append(std::move(writer).finish());
  warn_of_shared_names(targets, loaded.caveats);
  loaded.caveats = caveats_for_search(loaded.caveats, spectra.filter, columns);
  return loaded;
}

}  // namespace labport::mzml
