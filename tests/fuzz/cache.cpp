// Any edits of a run's entries in the cache: its spectra and peaks are those found without a cache.
// FUZZ_RUNS names a folder that holds packed.mzML.gz.
#include "fuzz/cache_edits.h"
#include "mzml/batch/batch.h"
#include "mzml/batch/index_runs.h"

namespace labport::fuzz {
namespace {

constexpr const char* kRun = "packed.mzML.gz";

mzml::RunRepository repository_with(const cache::Cache& disk) {
  return {DataRoot::at(folder_in("FUZZ_RUNS")).value(),
          {.threads = 1, .chunk_bytes = 4096, .checkpoint_bytes = 100'000},
          mzml::kMebibyte,
          disk};
}

std::string answers_with(const cache::Cache& disk) {
  mzml::RunRepository repository = repository_with(disk);
  const mzml::RunBatch batch{
      .repository = repository, .runs = {.files = {kRun}}, .max_run_rows = 100'000};
  StoredRows rows;
  const mzml::PeakSelection near_ions{.targets = {150.5, 720.125}, .tolerance = {.mz = 1}};
  const Caveats caveats = tabulate_peaks(batch, near_ions, rows).value().caveats;
  require(tabulate_runs(batch, rows, rows).has_value(), "the runs load");
  return rows.text() + join(caveats.warnings(), "\n");
}

}  // namespace

void try_input(std::string_view input) {
  static const fs::path folder = scratch() / "cache";
  static const cache::Cache disk(folder, cache::kDefaultBytes);
  static const std::string expected = answers_with({});
  static const CacheEntries sound = [] {
    require(mzml::index_runs(repository_with(disk), {kRun}, {}).value().empty(), "it is indexed");
    return entries_in(folder);
  }();
  write_edited(sound, input);
  require(answers_with(disk) == expected, "the answers are those without a cache");
}

}  // namespace labport::fuzz
