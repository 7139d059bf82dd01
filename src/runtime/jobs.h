#pragma once

#include <boost/describe/enum.hpp>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "runtime/call.h"
#include "runtime/fair_pool.h"
#include "runtime/tool_runner.h"

namespace labport::runtime {

BOOST_DEFINE_FIXED_ENUM_CLASS(JobStatus, std::uint8_t, queued, running, completed, failed,
                              cancelled)

struct JobLimits {
  std::size_t retained = 8;             // For each owner, finished or not.
  std::size_t workers = 2;              // For each user.
  std::chrono::seconds retention{900};  // From the moment that a job finishes.
  std::size_t tasks = 64;  // For each owner, beside its jobs: a client cannot release a task.
  std::size_t retained_in_all = 4096;
  std::size_t workers_in_all = 16;
};

struct JobState {
  std::string id;
  std::string operation;
  JobStatus status = JobStatus::queued;
  std::string stage = "queued";
  std::uint64_t completed_units = 0;
  bool cancel_requested = false;
  std::optional<Result<ToolOutput>> outcome;  // Set once the job has finished.
  json::object questions;  // What a task waits to be told, as in Call. It is `queued` meanwhile.
  std::chrono::system_clock::time_point created_at;
  std::chrono::system_clock::time_point updated_at;
};

// Runs tool calls in the background and keeps their results for a while. A job is visible to its
// owner alone; to anyone else it fails with `job_not_found`, as an unknown id does. Thread-safe.
// The destructor cancels every job and waits for the workers.
class Jobs {
 public:
  using Clock = std::function<std::chrono::steady_clock::time_point()>;

  // `runner` must outlive the jobs.
  explicit Jobs(ToolRunner& runner, JobLimits limits = {},
                Clock clock = std::chrono::steady_clock::now);
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  Jobs(Jobs&&) = delete;
  Jobs& operator=(Jobs&&) = delete;
  ~Jobs();

  // The job belongs to the caller of `origin`, and is a part of its trace.
  [[nodiscard]] Result<JobState> start(const Call& origin, CheckedCall checked);

  // A job that may ask its client. It holds no worker while it waits, and expires if unanswered.
  [[nodiscard]] Result<JobState> start_task(const Call& origin, CheckedCall checked,
                                            json::object client_capabilities);

  [[nodiscard]] Result<JobState> get(const Caller& caller, const std::string& id);

  // As get(), once the job has finished or has a question, `patience` has run out, or on `stop`.
  [[nodiscard]] Result<JobState> wait(const Caller& caller, const std::string& id,
                                      std::chrono::milliseconds patience,
                                      const std::stop_token& stop = {});

  // Takes responses by the keys of a task's questions. With the last of them, it runs again.
  [[nodiscard]] Result<void> answer(const Caller& caller, const std::string& id,
                                    const json::object& responses);

  // A queued job is cancelled at once. A running one stops at its next check, or else completes.
  [[nodiscard]] Result<JobState> cancel(const Caller& caller, const std::string& id);

  // Forgets a finished job. Fails with `job_active` for any other.
  [[nodiscard]] Result<void> release(const Caller& caller, const std::string& id);

  // Cancels and forgets a job, whatever its state.
  void discard(const Caller& caller, const std::string& id);

  // Discards all the owner's jobs, and runs `then` on a worker once the last has stopped.
  void forget(const std::string& owner, FairPool::Task then);

  [[nodiscard]] const JobLimits& limits() const { return limits_; }

 private:
  struct Job {
    Caller caller;
    std::shared_ptr<const trace::RecordedSpan> span;
    std::optional<CheckedCall> checked;  // Dropped, with its arguments, when the job finishes.
    bool is_task = false;
    json::object client_capabilities;
    json::object answered;
    JobState state;
    std::stop_source stop;
    // Set while it is finished or waits for an answer.
    std::optional<std::chrono::steady_clock::time_point> idle_since;
  };

  [[nodiscard]] Result<JobState> add(Job wanted);
  void run(Job& job);
  // These need mutex_.
  [[nodiscard]] Result<void> enqueue(const std::shared_ptr<Job>& job);
  void stop(Job& job);
  void finish(Job& job, Result<ToolOutput> outcome);
  void finish_unrun(Job& job, std::string_view message);  // The runner has not recorded it.
  void set_idle(Job& job, JobStatus status, std::string_view stage);
  void drop_expired();
  [[nodiscard]] Result<std::shared_ptr<Job>> find(const Caller& caller, const std::string& id);

  ToolRunner& runner_;
  const JobLimits limits_;
  const Clock clock_;
  std::mutex mutex_;  // Guards jobs_ and every Job in it.
  std::condition_variable_any changed_;
  std::map<std::string, std::shared_ptr<Job>> jobs_;
  FairPool workers_;  // Last, so that its tasks end before the rest goes.
};

}  // namespace labport::runtime
