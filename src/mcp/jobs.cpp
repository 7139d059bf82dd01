#include "mcp/jobs.h"

#include <algorithm>

#include "base/catching.h"
#include "base/crypto.h"
#include "base/text.h"
#include "mcp/reasons.h"

namespace labport::mcp {

Jobs::Jobs(JobLimits limits, Clock clock)
    : limits_(limits), clock_(std::move(clock)), workers_(limits.workers) {}

Jobs::~Jobs() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, job] : jobs_) job->stop.request_stop();
}

Result<JobState> Jobs::start(const Caller& caller, std::string operation, Invocation invocation) {
  const std::scoped_lock lock(mutex_);
  drop_expired();
  const auto owned = std::ranges::count_if(
      jobs_, [&](const auto& entry) { return entry.second->caller.owner == caller.owner; });
  if (std::cmp_greater_equal(owned, limits_.retained)) {
    return fail(kTooManyJobs, "All {} job slots are taken.", limits_.retained);
  }
  auto job = std::make_shared<Job>(
      Job{.caller = caller, .state = {.id = random_id(), .operation = std::move(operation)}});
  jobs_.emplace(job->state.id, job);
  workers_.post([this, job, invocation = std::move(invocation)] { run(*job, invocation); });
  return job->state;
}

void Jobs::run(Job& job, const Invocation& invocation) {
  {
    const std::scoped_lock lock(mutex_);
    if (job.stop.stop_requested()) return;
    job.state.status = JobStatus::running;
    job.state.stage = "starting";
  }
  const auto record_progress = [&](const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    job.state.stage = progress.stage;
    job.state.completed_units = progress.done;
  };
  Call call(job.caller, {.stop = job.stop.get_token(), .on_progress = record_progress});
  Result<ToolOutput> outcome = catching([&] { return invocation(call); });
  const std::scoped_lock lock(mutex_);
  finish(job, std::move(outcome));
}

void Jobs::finish(Job& job, Result<ToolOutput> outcome) {
  if (outcome) {
    job.state.status = JobStatus::completed;
  } else {
    job.state.status = outcome.error().is(kCancelled) ? JobStatus::cancelled : JobStatus::failed;
  }
  job.state.stage = enum_name(job.state.status);
  job.state.outcome = std::move(outcome);
  job.finished_at = clock_();
}

void Jobs::drop_expired() {
  std::erase_if(jobs_, [&](const auto& entry) {
    return entry.second->state.outcome && clock_() - entry.second->finished_at >= limits_.retention;
  });
}

Result<Jobs::Job*> Jobs::find(const Caller& caller, const std::string& id) {
  drop_expired();
  const auto found = jobs_.find(id);
  if (found == jobs_.end() || found->second->caller.owner != caller.owner) {
    return fail(kJobNotFound, "There is no job {}.", quote(id));
  }
  return found->second.get();
}

Result<JobState> Jobs::get(const Caller& caller, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return TRY(find(caller, id))->state;
}

Result<JobState> Jobs::cancel(const Caller& caller, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Job& job = *TRY(find(caller, id));
  if (!job.state.outcome) {
    job.state.cancel_requested = true;
    job.stop.request_stop();
    if (job.state.status == JobStatus::queued) {
      finish(job, fail(kCancelled, "The job was cancelled before it began."));
    }
  }
  return job.state;
}

Result<void> Jobs::release(const Caller& caller, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const JobState& state = TRY(find(caller, id))->state;
  if (!state.outcome) return fail(kJobActive, "Job {} is {}.", id, enum_name(state.status));
  jobs_.erase(id);
  return {};
}

}  // namespace labport::mcp
