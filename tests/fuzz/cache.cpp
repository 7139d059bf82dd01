// Any edits of a run's entries in the cache: its spectra and peaks are those found without a cache.
// FUZZ_RUNS names a folder that holds packed.mzML.gz.
#include <map>

#include "fuzz/target.h"
#include "mzml/batch/batch.h"
#include "mzml/batch/index_runs.h"

namespace labport::fuzz {
namespace {

constexpr const char* kRun = "packed.mzML.gz";

class RowsAsText final : public RowSink {
 public:
  void set_columns(std::vector<Column> /*columns*/) override {}

  Result<void> add_row(std::span<const Cell> row) override {
    for (const Cell& cell : row) {
      std::visit(
          [this]<class T>(T value) {
            if constexpr (!std::same_as<T, std::monostate>) text += fmt::to_string(value);
          },
          cell);
      text += '|';
    }
    return {};
  }

  std::string text;
};

mzml::RunRepository repository_with(const cache::Cache& disk) {
  const char* folder = std::getenv("FUZZ_RUNS");  // NOLINT(concurrency-mt-unsafe): one thread.
  require(folder != nullptr, "FUZZ_RUNS is set");
  return {DataRoot::at(folder).value(),
          {.threads = 1, .chunk_bytes = 4096, .checkpoint_bytes = 100'000},
          mzml::kMebibyte,
          disk};
}

std::string answers_with(const cache::Cache& disk) {
  mzml::RunRepository repository = repository_with(disk);
  const mzml::RunBatch batch{
      .repository = repository, .runs = {.files = {kRun}}, .max_run_rows = 100'000};
  RowsAsText rows;
  const mzml::PeakSelection near_ions{.targets = {150.5, 720.125}, .tolerance = {.mz = 1}};
  const Caveats caveats = tabulate_peaks(batch, near_ions, rows).value().caveats;
  require(tabulate_runs(batch, rows, rows).has_value(), "the runs load");
  for (const std::string& warning : caveats.warnings()) rows.text += warning;
  return rows.text;
}

std::map<fs::path, std::string> built_entries(const cache::Cache& disk, const fs::path& folder) {
  require(mzml::index_runs(repository_with(disk), {kRun}, {}).value().empty(), "it is indexed");
  std::map<fs::path, std::string> entries;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    entries[path] = SourceFile::open(path, "entry").value().read_text(0, SIZE_MAX).value();
  }
  return entries;
}

// Takes five bytes: what to do, where, and a value.
void edit(std::string& entry, std::string_view& input) {
  const std::size_t action = take_choice(input);
  std::size_t distance = 0;
  for (int i = 0; i < 3; ++i) distance = (distance << 8U) + take_choice(input);
  const auto value = static_cast<char>(take_choice(input));
  if (entry.empty()) return;
  distance %= entry.size();
  const std::size_t at = action % 2 == 0 ? distance : entry.size() - 1 - distance;
  switch (action / 2 % 8) {
    case 0:
      entry.resize(at);
      break;
    case 1:
      entry.insert(at, 1, value);
      break;
    case 2:  // Another block takes this one's place.
      entry.replace(at - (at % cache::kBlockBytes), cache::kBlockBytes,
                    entry.substr(0, cache::kBlockBytes));
      break;
    default:
      entry[at] = value;
  }
}

}  // namespace

void try_input(std::string_view input) {
  static const fs::path folder = scratch() / "cache";
  static const cache::Cache disk(folder, cache::kDefaultBytes);
  static const std::string expected = answers_with({});
  static const std::map<fs::path, std::string> sound = built_entries(disk, folder);

  std::map<fs::path, std::string> entries = sound;
  while (!input.empty()) {
    const auto which = static_cast<std::ptrdiff_t>(take_choice(input) % entries.size());
    edit(std::next(entries.begin(), which)->second, input);
  }
  for (const auto& [path, bytes] : entries) {
    fs::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
  }
  require(answers_with(disk) == expected, "the answers are those without a cache");
}

}  // namespace labport::fuzz
