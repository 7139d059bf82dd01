// Many runs as rows of tables. Values are as recorded, but for the sums of ion chromatograms.
//
// Files are read side by side, yet rows come in the order of their names. A run that cannot be read
// gives no rows, is named in a caveat, and does not stop the others. A record whose arrays cannot
// be read costs only its own rows. Memory does not grow with the number of rows, and all loads
// share RunRepository::load_slots().
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "base/lineage.h"
#include "base/row_sink.h"
#include "mzml/index/spectrum_filter.h"
#include "mzml/run_repository.h"

namespace labport::mzml {

inline constexpr Reason kNoRuns{
    .id = "no_runs_found",
    .code = ErrorCode::not_found,
    .hint = "Check `directory` and `pattern` against list_files, or pass `recursive`."};

inline constexpr Reason kTooManyRows{
    .id = "too_many_rows",
    .code = ErrorCode::validation,
    .hint = "Narrow the windows, the times or the ids, or raise LABPORT_LOAD_MAX_RUN_ROWS."};

struct RunList {
  std::vector<std::string> files;  // Sorted.
  Caveats caveats;  // About subdirectories that were not searched, and runs in other formats.
};

// The runs in `directory` whose own name matches `pattern`. Hidden files and links to directories
// are passed over. Fails with `no_runs_found`.
[[nodiscard]] Result<RunList> find_runs(const DataRoot& root, std::string_view directory,
                                        const std::string& pattern, bool recursive,
                                        const Work& work);

struct RunBatch {
  RunRepository& repository;
  RunList runs;
  std::size_t max_run_rows = 0;  // More from one run fail the load with `too_many_rows`.
  Work work;
};

// What a load read, and what its reader should know.
struct LoadedRuns {
  std::vector<LineageInput> inputs;  // Each file that could be opened, with its revision.
  std::size_t failed_count = 0;
  Caveats caveats;                    // The subject of each is a run or a directory.
  std::uint64_t unindexed_bytes = 0;  // The XML that peak indexes would have spared decoding.
};

struct LoadedRunTables {
  LoadedRuns loaded;  // With the caveats of both tables.
  Caveats of_runs;
  Caveats of_spectra;
};

// `runs` gets a row for every file, failed or not.
[[nodiscard]] Result<LoadedRunTables> tabulate_runs(const RunBatch& batch, RowSink& runs,
                                                    RowSink& spectra);

// How far a peak may lie from a target, on either side and inclusive.
struct MzTolerance {
  double ppm = 0;
  std::optional<double> mz;  // In place of `ppm`.
};

// The spectra that meet `filter`. If there are ids or positions, only those among them.
struct SpectrumSelection {
  SpectrumFilter filter;
  std::vector<std::string> ids;
  std::vector<std::size_t> positions;
};

struct PeakSelection {
  SpectrumSelection spectra;
  std::vector<double> targets;
  MzTolerance tolerance;
  Bounds mz;  // Used if there are no targets.
};

// A peak inside two windows gives a row for each.
[[nodiscard]] Result<LoadedRuns> tabulate_peaks(const RunBatch& batch, PeakSelection selection,
                                                RowSink& peaks);

struct IonTarget {
  double mz = 0;
  std::string name;
  std::optional<Polarity> polarity;  // Without one, it is looked for in every scan.

  auto operator<=>(const IonTarget&) const = default;
};

struct IonSelection {
  SpectrumFilter filter;
  std::vector<IonTarget> targets;  // If there are none, all of a scan's peaks are summed.
  MzTolerance tolerance;
};

// A row for each target and each scan that could have seen it, with the sum of the peaks in its
// window. A scan could if it has the target's polarity, and its scan window reaches the target's.
[[nodiscard]] Result<LoadedRuns> tabulate_ion_chromatograms(const RunBatch& batch,
                                                            IonSelection selection, RowSink& sums);

// All of them, unless `ids` is given.
[[nodiscard]] Result<LoadedRuns> tabulate_chromatograms(
    const RunBatch& batch, const std::optional<std::vector<std::string>>& ids, RowSink& points);

}  // namespace labport::mzml
