#include "workspace/sql/worker_pool.h"

#include <algorithm>

#include "base/platform.h"
#include "db/reasons.h"
#include "workspace/reasons.h"
#include "workspace/sql/worker_process.h"

namespace labport::workspace {
namespace {

constexpr std::chrono::minutes kLongestIdle{5};

std::size_t capacity_for(const Limits& limits) {
  const std::int64_t memory = platform::memory_bytes();
  // At least two, or one user could hold the only worker.
  const std::int64_t fitting =
      std::max<std::int64_t>(2, memory / 2 / limits.memory_ceiling_bytes());
  return static_cast<std::size_t>(limits.workers > 0 ? limits.workers : fitting);
}

// After these, a worker may hold on to memory or disk, or be in no state to go on.
bool spoils_worker(const Error& error) {
  return error.is(db::kOutOfMemory) || error.is(db::kSpillFull) || error.is(kInternalError) ||
         error.is(kWorkspaceFull) || error.is(kDiskFull) || error.message.starts_with("INTERNAL") ||
         error.message.starts_with("FATAL");
}

}  // namespace

WorkerPool::Lease::Lease(WorkerPool& pool, FairLimiter::Permit permit,
                         std::unique_ptr<WorkerProcess> worker, Work work,
                         std::chrono::milliseconds timeout)
    : pool_(pool),
      permit_(std::move(permit)),
      worker_(std::move(worker)),
      work_(std::move(work)),
      timeout_(timeout),
      deadline_(Deadline::clock::now() + timeout) {}

WorkerPool::Lease::Lease(Lease&&) noexcept = default;

WorkerPool::Lease::~Lease() {
  if (worker_) pool_.give_back(std::move(worker_));
}

void WorkerPool::Lease::restart_clock(std::chrono::milliseconds timeout) {
  timeout_ = timeout;
  deadline_ = Deadline::clock::now() + timeout;
}

trace::Span WorkerPool::Lease::span_of(std::string_view request) const {
  return trace::Span::within(work_, fmt::format("sql {}", request),
                             {{"db.system.name", "duckdb"}, {"db.operation.name", request}},
                             trace::Kind::client);
}

Result<json::value> WorkerPool::Lease::exchange(std::string_view name, json::value request,
                                                const OnProgress& on_progress) {
  const auto kill = [&] { worker_->kill(); };
  const std::stop_callback on_cancel(work_.stop, kill);
  const std::stop_callback on_close(worker_->folder().closed(), kill);
  json::object message;
  message[name] = std::move(request);
  Result<json::value> reply = send_message(worker_->socket(), message).and_then([&] {
    return receive_message(worker_->socket(), deadline_);
  });
  while (reply && reply->as_object().contains("stage")) {
    const auto [stage, done, total] = from_json<ProgressMessage>(*std::move(reply));
    if (on_progress) on_progress({.stage = stage, .done = done, .total = total});
    reply = receive_message(worker_->socket(), deadline_);
  }
  if (reply) {
    reply = from_reply(*std::move(reply));
    if (!reply && spoils_worker(reply.error())) kill();
    return reply;
  }
  kill();
  TRY(work_.check());
  TRY(Work{.stop = worker_->folder().closed()}.check());
  if (!reply.error().is(kQueryTimeout)) return reply;
  return fail(kQueryTimeout, "The work was stopped after {} ms.", timeout_.count());
}

WorkerPool::WorkerPool(fs::path program, const Limits& limits)
    : program_(std::move(program)),
      limits_(limits),
      capacity_(capacity_for(limits)),
      limiter_({.total = capacity_, .per_account = (capacity_ + 1) / 2}) {}

WorkerPool::~WorkerPool() = default;

WorkerPool::Workers::iterator WorkerPool::idle_for(const OwnerFolder& folder) {
  return std::ranges::find_if(idle_, [&](const auto& worker) {
    return &worker->folder() == &folder && worker->is_usable();
  });
}

Result<WorkerPool::Lease> WorkerPool::lease(const std::shared_ptr<OwnerFolder>& folder,
                                            const Work& work, std::chrono::milliseconds timeout) {
  FairLimiter::Permit permit = TRY(limiter_.acquire(work));
  std::unique_ptr<WorkerProcess> evicted;  // Ends after the lock is released.
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<WorkerProcess> worker;
  if (const auto warm = idle_for(*folder); warm != idle_.end()) {
    worker = std::move(*warm);
    idle_.erase(warm);
  } else {
    if (busy_ + idle_.size() >= capacity_) {
      evicted = std::move(idle_.front());
      idle_.pop_front();
    }
    worker = TRY(WorkerProcess::start(program_, folder, limits_));
  }
  ++busy_;
  return Lease(*this, std::move(permit), std::move(worker), work.silent(), timeout);
}

void WorkerPool::warm_up(const std::shared_ptr<OwnerFolder>& folder) {
  const std::scoped_lock lock(mutex_);
  if (busy_ + idle_.size() >= capacity_ || idle_for(*folder) != idle_.end()) return;
  // lease() will meet any failure again, and report it.
  if (auto worker = WorkerProcess::start(program_, folder, limits_)) {
    idle_.push_back(*std::move(worker));
  }
}

void WorkerPool::give_back(std::unique_ptr<WorkerProcess> worker) {
  const std::scoped_lock lock(mutex_);
  --busy_;
  worker->idle_since = Deadline::clock::now();
  if (worker->is_usable()) idle_.push_back(std::move(worker));
}

void WorkerPool::sweep() {
  Workers ended;
  const std::scoped_lock lock(mutex_);
  for (auto& worker : idle_) {
    if (!worker->is_usable() || Deadline::clock::now() - worker->idle_since > kLongestIdle) {
      ended.push_back(std::move(worker));
    }
  }
  idle_.remove(nullptr);
}

}  // namespace labport::workspace
