#include "mzml/batch/index_runs.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/catching.h"
#include "mzml/cached/peak_index_builder.h"
#include "mzml/cached/run_index_entry.h"

namespace labport::mzml {
namespace {

// Each holds a PeakIndexBuilder and a run's index, and they share one disk.
constexpr std::size_t kMostIndexingThreads = 8;

std::unexpected<Error> no_room_in_cache() {
  return fail(kDiskFull, "The cache has no room for its peak index.");
}

// The indexing of one batch. Thread-safe.
class RunIndexer {
 public:
  RunIndexer(const RunRepository& repository, const std::vector<std::string>& names,
             const Work& work)
      : repository_(repository),
        disk_(repository.disk_cache()),
        names_(names),
        work_(work),
        options_(repository.options()),
        outcomes_(names.size()) {
    for (const std::string& name : names) {
      const Result<SourceFile> file = repository.open(name);
      sizes_.push_back(file ? file->stamp().size : 0);
    }
    total_bytes_ = std::accumulate(sizes_.begin(), sizes_.end(), std::uint64_t{0});
  }

  Result<std::vector<UnindexedRun>> run() && {
    const std::size_t threads = std::min({options_.threads, names_.size(), kMostIndexingThreads});
    options_.threads /= std::max(threads, 1UZ);
    std::atomic<std::size_t> next = 0;
    TRY(parallel_for(threads, threads, [&](std::size_t /*thread*/) -> Result<void> {
      PeakIndexBuilder builder(options_);
      for (std::size_t run = next++; run < names_.size(); run = next++) {
        index_with_progress(run, builder);
        TRY(work_.check());
      }
      return {};
    }));
    std::vector<UnindexedRun> failures;
    for (std::size_t run = 0; run < names_.size(); ++run) {
      const Result<void> outcome = outcomes_[run].and_then([&] { return check_kept(names_[run]); });
      if (!outcome) failures.push_back({.name = names_[run], .why = outcome.error()});
    }
    return failures;
  }

 private:
  void index_with_progress(std::size_t run, PeakIndexBuilder& builder) {
    constexpr std::uint64_t kMegabyte = 1'000'000;
    std::uint64_t counted = 0;
    const auto advance_to = [&](std::uint64_t bytes) {
      const std::uint64_t done = done_bytes_ += bytes - std::exchange(counted, bytes);
      work_.report({.stage = "indexing runs, MB",
                    .done = done / kMegabyte,
                    .total = total_bytes_ / kMegabyte});
    };
    Work work = work_.silent();
    work.on_progress = [&](const Progress& spectra) {
      advance_to(sizes_[run] / spectra.total.value() * spectra.done);
    };
    outcomes_[run] = catching([&] { return index_run(names_[run], builder, work); });
    advance_to(sizes_[run]);
  }

  // Null if there is none. Checking a damaged one deletes it.
  [[nodiscard]] std::shared_ptr<const cache::Entry> sound_entry(const cache::Key& key) const {
    std::shared_ptr<const cache::Entry> entry = disk_.find(key);
    return entry && entry->check_all() ? entry : nullptr;
  }

  [[nodiscard]] bool reserve(std::uint64_t bytes) {
    if (peak_index_bytes_.fetch_add(bytes) + bytes <= capacity_ - (capacity_ / 10)) return true;
    peak_index_bytes_ -= bytes;
    return false;
  }

  Result<void> index_run(const std::string& name, PeakIndexBuilder& builder, const Work& work) {
    const SourceFile file = TRY(repository_.open(name));
    std::ignore = sound_entry(RunIndexEntry::key(file, options_));
    const CachedRunIndex run =
        TRY(RunIndexEntry::read_or_build(disk_, file, options_, work.silent(), IndexScope::tables));
    TRY(run.stored);

    const cache::Key key = peak_index_key(file, options_);
    if (const auto entry = sound_entry(key)) {
      peak_index_bytes_ += entry->size_bytes();
      return {};
    }
    if (is_full_) return no_room_in_cache();
    cache::EntryWriter writer = TRY(disk_.begin(key, work));
    TRY(file.if_unchanged(builder.write(file, *run.index, writer, work)));
    if (reserve(writer.size_bytes())) return std::move(writer).publish();
    is_full_ = true;
    return no_room_in_cache();
  }

  // A short disk or another process may have pushed an entry out again.
  [[nodiscard]] Result<void> check_kept(const std::string& name) const {
    const SourceFile file = TRY(repository_.open(name));
    if (disk_.find(peak_index_key(file, options_)) &&
        disk_.find(RunIndexEntry::key(file, options_))) {
      return {};
    }
    return fail(kDiskFull, "Its indexes were built, but it changed or they were pushed out since.");
  }

  const RunRepository& repository_;
  const cache::Cache& disk_;
  const std::uint64_t capacity_ = disk_.capacity();
  const std::vector<std::string>& names_;
  const Work& work_;
  ReadOptions options_;
  std::vector<std::uint64_t> sizes_;  // These two have an entry for each run.
  std::vector<Result<void>> outcomes_;
  std::uint64_t total_bytes_ = 0;
  std::atomic<std::uint64_t> done_bytes_ = 0;
  std::atomic<std::uint64_t> peak_index_bytes_ = 0;
  std::atomic<bool> is_full_ = false;
};

}  // namespace

Result<std::vector<UnindexedRun>> index_runs(const RunRepository& repository,
                                             const std::vector<std::string>& names,
                                             const Work& work) {
  return RunIndexer(repository, names, work).run();
}

}  // namespace labport::mzml
