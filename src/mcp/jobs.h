#pragma once

#include <boost/describe/enum.hpp>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "base/thread_pool.h"
#include "mcp/call.h"
#include "mcp/tool.h"

namespace labport::mcp {

BOOST_DEFINE_FIXED_ENUM_CLASS(JobStatus, std::uint8_t, queued, running, completed, failed,
                              cancelled)

struct JobLimits {
  std::size_t retained = 8;  // For each owner, finished or not.
  std::size_t workers = 2;
  std::chrono::seconds retention{900};  // From the moment that a job finishes.
};

struct JobState {
  std::string id;
  std::string operation;
  JobStatus status = JobStatus::queued;
  std::string stage = "queued";
  std::uint64_t completed_units = 0;
  bool cancel_requested = false;
  std::optional<Result<ToolOutput>> outcome;  // Set once the job has finished.
};

// Runs tool calls in the background and keeps their results for a while. A job is visible to its
// owner alone; to anyone else it fails with `job_not_found`, as an unknown id does. Thread-safe.
// The destructor cancels every job and waits for the workers.
class Jobs {
 public:
  using Clock = std::function<std::chrono::steady_clock::time_point()>;

  explicit Jobs(JobLimits limits = {}, Clock clock = std::chrono::steady_clock::now);
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  Jobs(Jobs&&) = delete;
  Jobs& operator=(Jobs&&) = delete;
  ~Jobs();

  [[nodiscard]] Result<JobState> start(const Caller& caller, std::string operation,
                                       Invocation invocation);
  [[nodiscard]] Result<JobState> get(const Caller& caller, const std::string& id);

  // A queued job is cancelled at once. A running one stops at its next check, or else completes.
  [[nodiscard]] Result<JobState> cancel(const Caller& caller, const std::string& id);

  // Forgets a finished job. Fails with `job_active` for any other.
  [[nodiscard]] Result<void> release(const Caller& caller, const std::string& id);

  [[nodiscard]] const JobLimits& limits() const { return limits_; }

 private:
  struct Job {
    Caller caller;
    JobState state;
    std::stop_source stop;
    std::chrono::steady_clock::time_point finished_at;
  };

  void run(Job& job, const Invocation& invocation);
  // These three need mutex_.
  void finish(Job& job, Result<ToolOutput> outcome);
  void drop_expired();
  [[nodiscard]] Result<Job*> find(const Caller& caller, const std::string& id);

  const JobLimits limits_;
  const Clock clock_;
  std::mutex mutex_;  // Guards jobs_ and every Job in it.
  std::map<std::string, std::shared_ptr<Job>> jobs_;
  ThreadPool workers_;  // Last, so that its tasks end before the rest goes.
};

}  // namespace labport::mcp
