#include "runtime/jobs.h"

#include <algorithm>
#include <limits>

#include "base/crypto.h"
#include "base/json.h"
#include "base/text.h"
#include "runtime/reasons.h"

namespace labport::runtime {
namespace {

// A cancelled job keeps its place in the queue until its turn, so the queue needs its own bound.
PoolLimits pool_limits(const JobLimits& limits) {
  constexpr std::size_t kPlacesPerSlot = 4;
  return {.running = std::max(limits.workers_in_all, 2 * limits.workers),
          .running_per_user = limits.workers,
          .waiting = std::numeric_limits<std::size_t>::max(),
          .waiting_per_user = kPlacesPerSlot * (limits.retained + limits.tasks)};
}

}  // namespace

Jobs::Jobs(ToolRunner& runner, JobLimits limits, Clock clock)
    : runner_(runner), limits_(limits), clock_(std::move(clock)), workers_(pool_limits(limits)) {}

Jobs::~Jobs() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, job] : jobs_) job->stop.request_stop();
}

Result<JobState> Jobs::start(const Call& origin, CheckedCall checked) {
  return add(
      {.caller = origin.caller(), .span = origin.work().span, .checked = std::move(checked)});
}

Result<JobState> Jobs::start_task(const Call& origin, CheckedCall checked,
                                  json::object client_capabilities) {
  return add({.caller = origin.caller(),
              .span = origin.work().span,
              .checked = std::move(checked),
              .is_task = true,
              .client_capabilities = std::move(client_capabilities)});
}

Result<JobState> Jobs::add(Job wanted) {
  const std::scoped_lock lock(mutex_);
  drop_expired();
  const auto owned = std::ranges::count_if(jobs_, [&](const auto& entry) {
    return entry.second->caller.owner == wanted.caller.owner &&
           entry.second->is_task == wanted.is_task;
  });
  const std::size_t slots = wanted.is_task ? limits_.tasks : limits_.retained;
  if (std::cmp_greater_equal(owned, slots)) {
    return fail(kTooManyJobs, "All {} job slots are taken.", slots);
  }
  if (jobs_.size() >= limits_.retained_in_all) {
    return fail(kServerBusy, "The server keeps {} jobs already.", jobs_.size());
  }
  const auto job = std::make_shared<Job>(std::move(wanted));
  job->state.id = random_id();
  job->state.operation = job->checked->tool().name;
  job->state.created_at = job->state.updated_at = std::chrono::system_clock::now();
  TRY(enqueue(job));
  jobs_.emplace(job->state.id, job);
  return job->state;
}

Result<void> Jobs::enqueue(const std::shared_ptr<Job>& job) {
  return workers_.post(job->caller, [this, job] { run(*job); });
}

void Jobs::run(Job& job) {
  std::unique_lock lock(mutex_);
  if (job.stop.stop_requested()) return;
  job.state.status = JobStatus::running;
  job.state.stage = "starting";
  const auto record_progress = [&](const Progress& progress) {
    const std::scoped_lock progress_lock(mutex_);
    job.state.stage = progress.stage;
    job.state.completed_units = progress.done;
    job.state.updated_at = std::chrono::system_clock::now();
  };
  Call call(job.caller,
            {.stop = job.stop.get_token(), .on_progress = record_progress, .span = job.span},
            job.client_capabilities, job.answered);
  lock.unlock();
  Result<ToolOutput> outcome = runner_.run(*job.checked, call);
  lock.lock();
  if (outcome || !outcome.error().is(kInputRequired) || call.questions().empty()) {
    finish(job, std::move(outcome));
  } else if (job.stop.stop_requested()) {
    finish_unrun(job, "The job was cancelled.");
  } else {
    job.state.questions = call.questions();
    set_idle(job, JobStatus::queued, "waiting for input");
  }
}

void Jobs::finish(Job& job, Result<ToolOutput> outcome) {
  JobStatus status = JobStatus::completed;
  if (!outcome) status = outcome.error().is(kCancelled) ? JobStatus::cancelled : JobStatus::failed;
  job.state.outcome = std::move(outcome);
  job.state.questions.clear();
  job.checked.reset();
  set_idle(job, status, enum_name(status));
}

void Jobs::finish_unrun(Job& job, std::string_view message) {
  const auto cancelled = fail(kCancelled, "{}", message);
  runner_.record_refusal(&job.checked->tool(), cancelled.error(),
                         Call(job.caller, {.span = job.span}));
  finish(job, cancelled);
}

void Jobs::set_idle(Job& job, JobStatus status, std::string_view stage) {
  job.state.status = status;
  job.state.stage = stage;
  job.state.updated_at = std::chrono::system_clock::now();
  job.idle_since = clock_();
  changed_.notify_all();
}

void Jobs::drop_expired() {
  const auto now = clock_();
  std::erase_if(jobs_, [&](const auto& entry) {
    const auto& since = entry.second->idle_since;
    return since && now - *since >= limits_.retention;
  });
}

Result<std::shared_ptr<Jobs::Job>> Jobs::find(const Caller& caller, const std::string& id) {
  drop_expired();
  const auto found = jobs_.find(id);
  if (found == jobs_.end() || found->second->caller.owner != caller.owner) {
    return fail(kJobNotFound, "There is no job {}.", quote(id));
  }
  return found->second;
}

Result<JobState> Jobs::get(const Caller& caller, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return TRY(find(caller, id))->state;
}

Result<JobState> Jobs::wait(const Caller& caller, const std::string& id,
                            std::chrono::milliseconds patience, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Job> job = TRY(find(caller, id));
  changed_.wait_for(lock, stop, patience, [&] { return job->idle_since.has_value(); });
  return job->state;
}

Result<void> Jobs::answer(const Caller& caller, const std::string& id,
                          const json::object& responses) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Job> job = TRY(find(caller, id));
  if (job->state.questions.empty()) return {};
  json::object open;
  for (const auto& question : job->state.questions) {
    if (const json::object* response = object_at(responses, question.key())) {
      job->answered[Call::answer_key(question.key(), question.value())] = *response;
    } else {
      open[question.key()] = question.value();
    }
  }
  if (open.empty()) {
    TRY(enqueue(job));
    job->idle_since.reset();
    job->state.stage = "queued";
  }
  job->state.questions = std::move(open);
  return {};
}

void Jobs::stop(Job& job) {
  if (job.state.outcome) return;
  job.state.cancel_requested = true;
  job.stop.request_stop();
  if (job.state.status == JobStatus::queued) {
    finish_unrun(job, "The job was cancelled before it began.");
  }
}

Result<JobState> Jobs::cancel(const Caller& caller, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Job> job = TRY(find(caller, id));
  stop(*job);
  return job->state;
}

Result<void> Jobs::release(const Caller& caller, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Job> job = TRY(find(caller, id));
  if (!job->state.outcome) {
    return fail(kJobActive, "Job {} is {}.", id, enum_name(job->state.status));
  }
  jobs_.erase(id);
  return {};
}

void Jobs::discard(const Caller& caller, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  if (const auto job = find(caller, id)) {
    stop(**job);
    jobs_.erase(id);
  }
}

void Jobs::forget(const std::string& owner, FairPool::Task then) {
  const std::scoped_lock lock(mutex_);
  const auto owned = [&](const auto& entry) { return entry.second->caller.owner == owner; };
  for (const auto& entry : jobs_) {
    if (owned(entry)) stop(*entry.second);
  }
  std::erase_if(jobs_, owned);
  workers_.post_when_owner_idle(owner, std::move(then));
}

}  // namespace labport::runtime
