// A run holds one of the server's load slots from before it is read until its rows are written. So
// the slots bound the runs in memory: for one load, for one user and for the server. A load takes
// them in the order of its files. Its earliest unwritten run therefore always has a slot if any of
// its runs has, and loads cannot deadlock.
#include "mzml/batch/for_each_run.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "base/catching.h"
#include "base/fair_limiter.h"
#include "base/parallel.h"
#include "base/span.h"

namespace labport::mzml {
namespace {

// A run that has been read, and waits for its turn to be written.
struct PendingRun {
  Result<RunOutcome> outcome;
  std::optional<LineageInput> input;  // If the file could be opened.
  std::optional<FairLimiter::Permit> slot;
};

Result<RunOutcome> read_run(const RunBatch& batch, const std::string& name, IndexScope scope,
                            std::size_t threads, const ReadRun& read,
                            std::optional<LineageInput>& input) {
  const SourceFile file = TRY(batch.repository.open(name));
  input = LineageInput::of_file(name, file.path(), file.stamp());
  const auto read_indexed =
      [&](const std::shared_ptr<const RunIndex>& index) -> Result<RunOutcome> {
    RunOutcome outcome = TRY(read({.name = name, .file = file, .index = index}));
    outcome.caveats.append(index->caveats(FlawDetail::none));
    if (scope == IndexScope::tables) {
      outcome.caveats.append(index->acquisition_flaws().caveats(FlawDetail::none));
    }
    return outcome;
  };
  const trace::Span span = trace::Span::reading(batch.work, "load run", file.stamp().size);
  const Work work = span.carried_by(batch.work.silent());
  return span.noting(
      file.if_unchanged(batch.repository.index(file, work, scope, threads).and_then(read_indexed)));
}

// Gives one load its slots in the order of its files. Thread-safe.
class SlotsInOrder {
 public:
  explicit SlotsInOrder(const RunBatch& batch) : batch_(batch) {}

  // Every earlier file must have been asked for, or be about to be.
  Result<FairLimiter::Permit> acquire(std::size_t file) {
    std::unique_lock lock(mutex_);
    advanced_.wait(lock, [&] { return next_ == file; });
    auto slot = catching([&] { return batch_.repository.load_slots().acquire(batch_.work); });
    ++next_;
    advanced_.notify_all();
    return slot;
  }

 private:
  const RunBatch& batch_;
  std::mutex mutex_;  // Guards next_.
  std::condition_variable advanced_;
  std::size_t next_ = 0;
};

// Takes runs in any order, and writes them in the order of the files. Thread-safe.
class OrderedWriter {
 public:
  OrderedWriter(const RunBatch& batch, const OnRunFailure& on_failure)
      : batch_(batch), on_failure_(on_failure), loaded_{.caveats = batch.runs.caveats} {}

  Result<void> put(std::size_t file, PendingRun run) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace(file, std::move(run));
    for (; status_ && waiting_.contains(next_); ++next_) {
      status_ = catching([&] { return write(std::move(waiting_.extract(next_).mapped())); });
    }
    // After a failure nothing more is written, and other threads may be waiting for these slots.
    if (!status_) waiting_.clear();
    batch_.work.report(
        {.stage = "reading runs", .done = ++done_, .total = batch_.runs.files.size()});
    return status_;
  }

  LoadedRuns finish() && { return std::move(loaded_); }

 private:
  Result<void> write(PendingRun run) {
    TRY(batch_.work.check());
    const std::string& name = batch_.runs.files[next_];
    if (run.input) loaded_.inputs.push_back(*std::move(run.input));
    if (run.outcome) {
      loaded_.caveats.append(run.outcome->caveats, name);
      loaded_.unindexed_bytes += run.outcome->unindexed_bytes;
      return run.outcome->add_rows();
    }
    const Error& error = run.outcome.error();
    if (error.is(kTooManyRows)) return std::unexpected(error);
    ++loaded_.failed_count;
    loaded_.caveats.add({.severity = Severity::missing_rows,
                         .kind = std::string(kRunFailed),
                         .subject = name,
                         .text = "Its data is missing. " + error.message});
    return on_failure_ ? on_failure_(name, error) : Result<void>();
  }

  const RunBatch& batch_;
  const OnRunFailure& on_failure_;
  std::mutex mutex_;  // Guards all below.
  std::map<std::size_t, PendingRun> waiting_;
  std::size_t next_ = 0;
  std::size_t done_ = 0;
  Result<void> status_;
  LoadedRuns loaded_;
};

}  // namespace

Result<LoadedRuns> for_each_run(const RunBatch& batch, IndexScope scope, const ReadRun& read,
                                const OnRunFailure& on_failure) {
  const std::size_t threads = batch.repository.options().threads;
  const std::vector<std::string>& files = batch.runs.files;
  const std::size_t threads_a_run = std::max<std::size_t>(1, threads / std::max(files.size(), 1UZ));
  SlotsInOrder slots(batch);
  OrderedWriter writer(batch, on_failure);
  TRY(parallel_for(files.size(), threads, [&](std::size_t i) {
    PendingRun run;
    run.outcome = catching([&]() -> Result<RunOutcome> {
      run.slot = TRY(slots.acquire(i));
      return read_run(batch, files[i], scope, threads_a_run, read, run.input);
    });
    return writer.put(i, std::move(run));
  }));
  return std::move(writer).finish();
}

Caveats caveats_for(const Caveats& caveats, const std::vector<Column>& columns) {
  Caveats kept;
  for (Caveat caveat : caveats.all()) {
    const bool concerns_all = caveat.columns.empty();
    std::erase_if(caveat.columns, [&](const std::string& name) {
      return !std::ranges::contains(columns, name, &Column::name);
    });
    if (concerns_all || !caveat.columns.empty()) kept.add(std::move(caveat));
  }
  return kept;
}

}  // namespace labport::mzml
