#include "mcp/tasks.h"

#include "base/dates.h"
#include "base/json.h"
#include "base/text.h"
#include "mcp/reasons.h"

namespace labport::mcp {
namespace {

constexpr std::chrono::milliseconds kPollInterval{500};

bool declares_tasks(const Client& client) {
  const json::object* extensions = object_at(client.capabilities, "extensions");
  return client.modern() && extensions != nullptr && extensions->contains(kTasksExtension);
}

// A tool's own failure is a result like any other. Only ours makes the task fail.
std::string_view task_status(const runtime::JobState& job) {
  if (!job.outcome) return job.questions.empty() ? "working" : "input_required";
  if (job.status == runtime::JobStatus::cancelled) return "cancelled";
  return !*job.outcome && job.outcome->error().is(kInternalError) ? "failed" : "completed";
}

json::object describe(const runtime::JobState& job, const runtime::JobLimits& limits) {
  // A job is kept for a while after its last change, so its time to live grows until it ends.
  const auto kept = job.updated_at - job.created_at + limits.retention;
  return {{"taskId", job.id},
          {"status", task_status(job)},
          {"statusMessage", job.stage},
          {"createdAt", iso_time(job.created_at)},
          {"lastUpdatedAt", iso_time(job.updated_at)},
          {"ttlMs", std::chrono::floor<std::chrono::milliseconds>(kept).count()},
          {"pollIntervalMs", kPollInterval.count()}};
}

Result<runtime::JobState> named_task(const MethodContext& context) {
  if (!declares_tasks(context.request.client)) {
    auto error = fail(kTasksUndeclared, "The request does not declare {}.", kTasksExtension);
    error.error().context["requiredCapabilities"] =
        json::object{{"extensions", json::object{{kTasksExtension, json::object()}}}};
    return error;
  }
  const std::string id(TRY(required_string(context.request.params, "taskId")));
  Result<runtime::JobState> job = context.jobs->get(context.call.caller(), id);
  if (!job) return fail(kUnknownTask, "There is no task {}.", quote(id));
  return job;
}

}  // namespace

bool suits_task(const MethodContext& context, const runtime::Tool& tool) {
  return context.jobs != nullptr && tool.info.background && declares_tasks(context.request.client);
}

Result<std::optional<json::object>> run_as_task(MethodContext& context,
                                                const runtime::CheckedCall& checked) {
  runtime::Jobs& jobs = *context.jobs;
  const runtime::Call& call = context.call;
  const Result<runtime::JobState> started =
      jobs.start_task(call, checked, context.request.client.capabilities);
  if (!started) return std::nullopt;
  runtime::JobState job =
      TRY(jobs.wait(call.caller(), started->id, kPollInterval, call.work().stop));
  // Nobody will learn the id of a task that has ended, or whose call was cancelled.
  const Result<void> wanted = call.work().check();
  if (job.outcome || !wanted) jobs.discard(call.caller(), job.id);
  TRY(wanted);
  if (job.outcome) return TRY(conclude_call(context, *std::move(job.outcome)));
  json::object task = describe(job, jobs.limits());
  task["resultType"] = "task";
  return task;
}

Result<json::object> get_task(MethodContext& context) {
  runtime::JobState job = TRY(named_task(context));
  json::object task = describe(job, context.jobs->limits());
  const std::string_view status = task_status(job);
  if (status == "input_required") {
    task["inputRequests"] = std::move(job.questions);
  } else if (status == "failed") {
    task["error"] = error_envelope(job.outcome->error());
  } else if (status == "completed") {
    json::object result = tool_result(*std::move(job.outcome), context.request.client);
    result["resultType"] = "complete";
    task["result"] = std::move(result);
  }
  return task;
}

Result<json::object> update_task(MethodContext& context) {
  const runtime::JobState job = TRY(named_task(context));
  const json::object* responses = object_at(context.request.params, "inputResponses");
  if (responses == nullptr) {
    return fail(kInvalidArguments, "The request needs the object \"inputResponses\".");
  }
  TRY(context.jobs->answer(context.call.caller(), job.id, *responses));
  return json::object();
}

Result<json::object> cancel_task(MethodContext& context) {
  const runtime::JobState job = TRY(named_task(context));
  TRY(context.jobs->cancel(context.call.caller(), job.id));
  return json::object();
}

}  // namespace labport::mcp
