#include "app/commands/cache_commands.h"

#include <fmt/ranges.h>

#include <array>
#include <map>

#include "app/commands/progress_bar.h"
#include "app/commands/terminal_output.h"
#include "app/output_directory.h"
#include "cache/cache.h"
#include "catalogue/catalogues.h"
#include "mzml/batch/batch.h"
#include "mzml/batch/index_runs.h"

namespace labport::app {
namespace {

Result<fs::path> cache_directory() {
  if (const std::optional<fs::path> directory = cache::default_directory()) return *directory;
  return fail(kInvalidSetting,
              "There is no cache, as there is no home folder. Set XDG_CACHE_HOME to a full path.");
}

// Such as "1.5 GiB".
std::string rounded_bytes(std::uint64_t bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{:.{}f} {}", amount, unit > 0 && amount < 100 ? 1 : 0, kUnits.at(unit));
}

struct CacheUse {
  std::size_t entries = 0;
  std::uint64_t bytes = 0;

  void add(const cache::StoredFile& file) {
    ++entries;
    bytes += file.bytes;
  }
};

CacheUse use_of(const cache::Folder& folder) {
  CacheUse use;
  for (const cache::StoredFile& file : folder.list()) use.add(file);
  return use;
}

// What `labport index` did.
struct IndexReport {
  std::vector<std::string> counts;  // Such as "3 of 4 runs".
  std::vector<std::string> failures;
  Caveats caveats;
  bool lacks_room = false;

  void add_count(std::size_t all, std::size_t failed, std::string_view noun) {
    counts.push_back(fmt::format("{}{} {}{}", failed > 0 ? fmt::format("{} of ", all - failed) : "",
                                 all, noun, all == 1 ? "" : "s"));
  }

  void add_failure(const std::string& name, const Error& why) {
    failures.push_back(fmt::format("{}: {}", name, why.message));
    lacks_room |= why.is(kDiskFull);
  }
};

Result<void> index_catalogues(const catalogue::Sources& sources, const cache::Cache& cache,
                              const Work& work, IndexReport& report) {
  std::size_t count = 0;
  std::size_t failed = 0;
  for (const auto& [id, source] : sources.named) {
    if (!std::holds_alternative<catalogue::LocalSource>(source)) continue;
    ++count;
    // Made anew for each, so that only one catalogue is in memory.
    const Result<void> stored = catalogue::Catalogues(sources, cache).store_index(id, work);
    TRY(work.check());
    if (stored) continue;
    ++failed;
    report.add_failure(id, stored.error());
  }
  if (count > 0) report.add_count(count, failed, "catalogue");
  return {};
}

Result<void> index_data_root(const Settings& settings, const cache::Cache& cache, const Work& work,
                             IndexReport& report) {
  const mzml::RunRepository repository(TRY(open_data_root(settings)), settings.read_options, 0,
                                       cache);
  Result<mzml::RunList> found = mzml::find_runs(repository.root(), ".", "*", true, work);
  if (!found && found.error().is(mzml::kNoRuns)) {
    report.caveats.warn(found.error().message);
    report.add_count(0, 0, "run");
    return {};
  }
  const mzml::RunList runs = TRY(std::move(found));
  const auto failures = TRY(mzml::index_runs(repository, runs.files, work));
  for (const auto& [name, why] : failures) report.add_failure(name, why);
  report.caveats.append(runs.caveats);
  report.add_count(runs.files.size(), failures.size(), "run");
  return {};
}

}  // namespace

Result<ExitStatus> run_index(const Settings& settings, const std::stop_token& stop) {
  const catalogue::Sources& catalogues = settings.catalogues.sources;
  if (!settings.data_directory && catalogues.empty() && !settings.brapi) return no_source();
  if (settings.cache_bytes == 0) {
    return fail(kInvalidSetting, "The cache is off, as LABPORT_CACHE_BYTES is 0.");
  }
  const cache::Folder folder(TRY(cache_directory()), settings.cache_bytes);
  TRY(folder.check_writable());
  const cache::Cache cache(folder.path(), folder.max_bytes());
  IndexReport report;
  {
    ProgressBar bar;
    const Work work = bar.work(stop);
    TRY(index_catalogues(catalogues, cache, work, report));
    if (settings.data_directory) TRY(index_data_root(settings, cache, work, report));
  }
  print_warnings(report.caveats.warnings());
  for (const std::string& failure : report.failures) {
    fmt::print(stderr, "labport: not indexed: {}\n", readable_text(failure));
  }
  if (report.lacks_room) {
    fmt::print(stderr,
               "Raise LABPORT_CACHE_BYTES, free some of the cache's disk, or index fewer runs.\n");
  }
  if (report.counts.empty()) {
    TRY(print("Nothing to index: only your own runs and local catalogues have indexes.\n"));
    return ExitStatus::success;
  }
  TRY(print(fmt::format("Indexed {}. The cache holds {} of at most {}.\n",
                        fmt::join(report.counts, " and "), rounded_bytes(use_of(folder).bytes),
                        rounded_bytes(folder.capacity()))));
  return report.failures.empty() ? ExitStatus::success : ExitStatus::failure;
}

Result<ExitStatus> run_cache_show(const Settings& settings) {
  const cache::Folder folder(TRY(cache_directory()), settings.cache_bytes);
  std::map<std::string, CacheUse> by_kind;
  CacheUse all;
  for (const cache::StoredFile& file : folder.list()) {
    by_kind[std::string(cache::kind_of_file(file.name))].add(file);
    all.add(file);
  }
  const std::string limit = folder.max_bytes() == 0
                                ? ". The cache is off, as LABPORT_CACHE_BYTES is 0"
                                : " of at most " + rounded_bytes(folder.capacity());
  TRY(print(
      fmt::format("{} holds {}{}.\n", folder.path().native(), rounded_bytes(all.bytes), limit)));
  if (by_kind.empty()) return ExitStatus::success;
  std::vector<std::vector<std::string>> rows{{"index", "entries", "size"}};
  for (const auto& [kind, use] : by_kind) {
    rows.push_back({kind, std::to_string(use.entries), rounded_bytes(use.bytes)});
  }
  TRY(print(readable_table(rows)));
  return ExitStatus::success;
}

Result<ExitStatus> run_cache_clear() {
  const cache::Folder folder(TRY(cache_directory()), 0);
  const CacheUse before = use_of(folder);
  TRY(folder.clear());
  TRY(print(fmt::format("Removed {} {} from {}, which frees {}.\n", before.entries,
                        before.entries == 1 ? "entry" : "entries", folder.path().native(),
                        rounded_bytes(before.bytes))));
  return ExitStatus::success;
}

}  // namespace labport::app
