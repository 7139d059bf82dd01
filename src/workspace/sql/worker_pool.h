// The processes in which users' SQL runs.
//
// DuckDB cannot hold a query to a limit of time or memory, but a process can be killed. A worker is
// this program, started with kWorkerCommand and an all but empty environment. It serves one folder,
// and so one owner, and keeps nothing that its death would lose.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "base/fair_limiter.h"
#include "base/span.h"
#include "base/work.h"
#include "workspace/limits.h"
#include "workspace/sql/worker_channel.h"
#include "workspace/store/owner_folder.h"

namespace labport::workspace {

class WorkerProcess;

// Thread-safe. It must outlive its leases.
class WorkerPool {
 public:
  // The sole use of one worker, for a limited time.
  class Lease {
   public:
    Lease(WorkerPool& pool, FairLimiter::Permit permit, std::unique_ptr<WorkerProcess> worker,
          Work work, std::chrono::milliseconds timeout);
    Lease(Lease&&) noexcept;
    Lease& operator=(Lease&&) = delete;
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    // A stop, the end of the lease's time or the closing of the folder kills the worker at once.
    // `on_progress` is called on this thread.
    using OnProgress = std::function<void(const Progress&)>;
    template <class Request>
    [[nodiscard]] Result<typename Request::Reply> ask(const Request& request,
                                                      const OnProgress& on_progress = {}) {
      const trace::Span span = span_of(Request::kName);
      return from_json<typename Request::Reply>(
          TRY(span.noting(exchange(Request::kName, to_json(request), on_progress))));
    }

    // The lease's time now ends after `timeout`. `on_progress` may call this.
    void restart_clock(std::chrono::milliseconds timeout);

   private:
    [[nodiscard]] trace::Span span_of(std::string_view request) const;
    [[nodiscard]] Result<json::value> exchange(std::string_view name, json::value request,
                                               const OnProgress& on_progress);

    WorkerPool& pool_;
    FairLimiter::Permit permit_;
    std::unique_ptr<WorkerProcess> worker_;
    Work work_;
    std::chrono::milliseconds timeout_;
    Deadline deadline_;
  };

  WorkerPool(fs::path program, const Limits& limits);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  WorkerPool(WorkerPool&&) = delete;
  WorkerPool& operator=(WorkerPool&&) = delete;
  ~WorkerPool();

  // Waits while all workers are busy, or half of them for this account, so that one user cannot
  // hold up the rest. The lease's time starts after the wait.
  [[nodiscard]] Result<Lease> lease(const std::shared_ptr<OwnerFolder>& folder, const Work& work,
                                    std::chrono::milliseconds timeout);

  // Starts a worker for a folder that will soon need one, if there is room.
  void warm_up(const std::shared_ptr<OwnerFolder>& folder);

  // Ends the workers that have long been idle, or whose folder is closed.
  void sweep();

 private:
  using Workers = std::list<std::unique_ptr<WorkerProcess>>;

  void give_back(std::unique_ptr<WorkerProcess> worker);
  // Needs mutex_.
  [[nodiscard]] Workers::iterator idle_for(const OwnerFolder& folder);

  const fs::path program_;
  const Limits limits_;
  const std::size_t capacity_;
  FairLimiter limiter_;
  std::mutex mutex_;  // Guards all below.
  Workers idle_;      // Longest idle first.
  std::size_t busy_ = 0;
};

}  // namespace labport::workspace
