#include "mzml/batch/spectrum_search.h"

#include <algorithm>
#include <numeric>

#include "mzml/arrays/assumed_format.h"

namespace labport::mzml {
namespace {

// The positions that the selection names, in order, or all if it names none.
std::vector<std::size_t> candidate_positions(const RunIndex& index,
                                             const SpectrumSelection& selection, const Work& work,
                                             Caveats& caveats) {
  const std::size_t count = index.spectra().size();
  std::vector<std::size_t> positions;
  if (selection.ids.empty() && selection.positions.empty()) {
    positions.resize(count);
    std::ranges::iota(positions, 0UZ);
    return positions;
  }
  std::size_t absent = 0;
  std::string first_absent;
  for (const std::string& id : selection.ids) {
    const std::vector<std::size_t> found = index.find(RecordKind::spectrum, id);
    if (found.empty() && absent++ == 0) {
      first_absent = no_such_record(index, RecordKind::spectrum, id, work).error().message;
    }
    positions.append_range(found);
  }
  for (const std::size_t position : selection.positions) {
    if (position < count) {
      positions.push_back(position);
    } else if (absent++ == 0) {
      first_absent =
          fmt::format("No spectrum is at position {}: the file has {}.", position, count);
    }
  }
  if (absent > 1) first_absent += fmt::format(" {} more were not found either.", absent - 1);
  if (absent > 0) caveats.add({.kind = "no_such_spectrum", .text = first_absent});
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
  return positions;
}

// Whether a spectrum fails the filter only where it records nothing, and so might have met it.
bool is_undecidable(const SpectrumFacts& spectrum, SpectrumFilter filter) {
  if (!spectrum.ms_level) filter.ms_level.reset();
  if (!spectrum.polarity) filter.polarity.reset();
  if (!spectrum.scans.front().time_seconds) filter.time_seconds.reset();
  return spectrum.is_mass_spectrum() && filter.matches(spectrum);
}

// The spectra of one run that gave no rows, though they may have had some.
struct PassedOver {
  std::size_t undecidable = 0;
  std::size_t damaged = 0;
  std::string first_damage;

  void report(Caveats& caveats) const {
    if (undecidable > 0) {
      caveats.add({.severity = Severity::missing_rows,
                   .kind = "spectra_not_searched",
                   .text = fmt::format("{} spectra were not searched, as they do not state the MS "
                                       "level, polarity or time that was asked for.",
                                       undecidable)});
    }
    if (damaged > 0) {
      const std::string left_out =
          damaged == 1 ? "A spectrum was left out."
                       : fmt::format("{} spectra were left out. The first:", damaged);
      caveats.add({.severity = Severity::missing_rows,
                   .kind = "spectra_left_out",
                   .text = fmt::format("{} {}", left_out, first_damage)});
    }
  }
};

}  // namespace

Result<std::vector<std::size_t>> search_spectra(const RunBatch& batch, const OpenRun& run,
                                                const SpectrumSelection& selection, RunPoints& rows,
                                                RunOutcome& outcome) {
  Caveats& caveats = outcome.caveats;
  const std::vector<std::size_t> candidates =
      candidate_positions(*run.index, selection, batch.work, caveats);
  std::vector<std::size_t> chosen;
  PassedOver passed_over;
  for (const std::size_t position : candidates) {
    const SpectrumFacts& spectrum = run.index->spectra()[position];
    if (selection.filter.matches(spectrum)) {
      if (spectrum.is_mass_spectrum()) chosen.push_back(position);
    } else if (is_undecidable(spectrum, selection.filter)) {
      ++passed_over.undecidable;
    }
  }

  PointsReader reader = rows.reader(run.file, chosen);
  std::vector<std::size_t> searched;
  for (const std::size_t position : chosen) {
    TRY(batch.work.check());
    const Result<Points> points = TRY(reader.read(position));
    if (!points) {
      if (passed_over.damaged++ == 0) passed_over.first_damage = points.error().message;
      continue;
    }
    if (points->coordinate_type != MsTerm::mz_array) continue;
    searched.push_back(position);
    warn_of_assumed_formats(*points, caveats);
    TRY(rows.add(position, *points));
  }
  passed_over.report(caveats);
  const bool is_by_name = !selection.ids.empty() || !selection.positions.empty();
  if (!is_by_name) outcome.unindexed_bytes = reader.unindexed_bytes();
  const std::size_t excluded =
      candidates.size() - searched.size() - passed_over.damaged - passed_over.undecidable;
  if (is_by_name && excluded > 0) {
    caveats.add({.kind = "spectra_excluded",
                 .text = fmt::format("{} of the spectra asked for are not mass spectra of that MS "
                                     "level, polarity and time.",
                                     excluded)});
  } else if (!is_by_name && searched.empty() && passed_over.damaged == 0) {
    caveats.warn("No spectrum has that MS level, polarity and time.");
  }
  return searched;
}

Caveats caveats_for_search(const Caveats& caveats, const SpectrumFilter& filter,
                           const std::vector<Column>& columns) {
  Caveats widened;
  for (Caveat caveat : caveats.all()) {
    // Time bounds choose the rows, so with them a caveat about the times concerns every column.
    if (filter.time_seconds && std::ranges::contains(caveat.columns, "retention_time_seconds")) {
      caveat.columns.clear();
    }
    widened.add(std::move(caveat));
  }
  return caveats_for(widened, columns);
}

}  // namespace labport::mzml
