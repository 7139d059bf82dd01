#include "tools/jobs/job_tools.h"

#include "base/text.h"

namespace labport::tools {
namespace {

using runtime::Call;

struct StartJobArgs {
  Arg<std::string> operation{""};  // Its choices depend on the registry.
  Arg<json::object> arguments{"That tool's own arguments."};
};

struct JobArgs {
  Arg<std::string> job_id{"From start_job."};
};

struct JobReport {
  std::string job_id;
  std::string operation;
  runtime::JobStatus status{};
  std::string stage;
  std::uint64_t completed_units = 0;
  bool cancel_requested = false;
  std::optional<json::object> result;
  std::optional<std::string> error;
  Omittable<json::object> error_detail;  // The envelope that a direct call would have given.
};

struct Released {
  bool released = true;
};

JobReport report(runtime::JobState job) {
  JobReport report{.job_id = std::move(job.id),
                   .operation = std::move(job.operation),
                   .status = job.status,
                   .stage = std::move(job.stage),
                   .completed_units = job.completed_units,
                   .cancel_requested = job.cancel_requested};
  if (!job.outcome) return report;
  if (auto& outcome = *job.outcome) {
    report.result = std::move(outcome->structured);
  } else if (job.status == runtime::JobStatus::failed) {
    report.error = outcome.error().message;
    report.error_detail = error_envelope(outcome.error());
  }
  return report;
}

Result<JobReport> start_job(JobTools& tools, const StartJobArgs& args, Call& call) {
  const runtime::Tool* tool = TRY(tools.registry.find_tool(*args.operation));
  // An empty list of choices checks nothing, so this is the only guard when no tool can be a job.
  if (!tool->info.background) {
    return fail(kInvalidArguments, "{} cannot run as a job. Call it directly.",
                quote(*args.operation));
  }
  auto checked = TRY(runtime::ToolRunner::check(*tool, *args.arguments, call.caller()));
  return tools.jobs.start(call, std::move(checked)).transform(report);
}

Result<JobReport> get_job(JobTools& tools, const JobArgs& args, Call& call) {
  return tools.jobs.get(call.caller(), *args.job_id).transform(report);
}

Result<JobReport> cancel_job(JobTools& tools, const JobArgs& args, Call& call) {
  return tools.jobs.cancel(call.caller(), *args.job_id).transform(report);
}

Result<Released> release_job(JobTools& tools, const JobArgs& args, Call& call) {
  TRY(tools.jobs.release(call.caller(), *args.job_id));
  return Released{};
}

}  // namespace

void add_job_tools(JobTools& tools) {
  runtime::Registry& registry = tools.registry;
  std::vector<std::string> operations;
  for (const runtime::Tool& tool : registry.tools()) {
    if (tool.info.background) operations.push_back(tool.info.name);
  }
  registry.add(runtime::make_tool(
      {.name = "start_job",
       .description = "Run a tool in the background, if it may take over a minute. Poll get_job.",
       .effect = runtime::Effect::creates},
      tools, start_job,
      {.operation = Arg<std::string>("The tool to run.", {.choices = std::move(operations)})}));
  registry.add(runtime::make_tool(
      {.name = "get_job",
       .description = "Read a job's status and progress and, once it has finished, its result or "
                      "error. Then call release_job.",
       .immediate = true},
      tools, get_job));
  registry.add(
      runtime::make_tool({.name = "cancel_job",
                          .description = "Ask a job to stop. It may still complete: see get_job.",
                          .effect = runtime::Effect::idempotent,
                          .immediate = true},
                         tools, cancel_job));
  registry.add(runtime::make_tool(
      {.name = "release_job",
       .description = "Forget a finished job to free its slot. What it exported or loaded stays.",
       .effect = runtime::Effect::idempotent,
       .immediate = true},
      tools, release_job));
}

}  // namespace labport::tools
