#include "runtime/tool_runner.h"

#include <cmath>

#include "base/catching.h"
#include "base/span.h"
#include "base/text.h"
#include "runtime/reasons.h"

namespace labport::runtime {
namespace {

trace::Span span_of(const CheckedCall& checked, const Work& work) {
  if (trace::recorder() == nullptr) return {};
  const std::string& tool = checked.tool().name;
  return trace::Span::within_or_root(
      work, "execute_tool " + tool,
      {{"gen_ai.operation.name", "execute_tool"}, {"gen_ai.tool.name", tool}});
}

}  // namespace

CheckedCall::CheckedCall(const ToolInfo& info, Invocation invocation)
    : info_(&info),
      called_{.name = info.name, .arguments = std::move(invocation.arguments)},
      run_(std::move(invocation.run)) {}

Result<CheckedCall> ToolRunner::check(const Tool& tool, const json::value& arguments,
                                      const Caller& caller) {
  TRY(require_scopes(caller, tool.info.scopes));
  return CheckedCall(tool.info, TRY(catching([&] { return tool.bind(arguments); })));
}

Result<ToolOutput> ToolRunner::run(const CheckedCall& checked, Call& call) {
  // A request's own span stands for its call.
  const trace::Span span = call.log_with_request_ ? trace::Span() : span_of(checked, call.work_);
  const auto outer_span = call.work_.span;
  if (span) call.work_.span = span.recorded();
  call.tool_ = &checked.called_;
  call.result_budget_ = result_budget_;
  Result<ToolOutput> outcome = catching([&]() -> Result<ToolOutput> {
    TRY(call.work().check());
    Result<ToolOutput> output = checked.run_(call);
    if (output && call.changes_) {
      TRY(call.work().check());
      TRY(call.changes_->commit());
    }
    return output;
  });
  // A message may quote a cell of any length, and the text of an error must fit the budget too.
  if (!outcome && result_budget_) {
    outcome.error().message = shorten(outcome.error().message, *result_budget_ / 4);
  }
  call.changes_.reset();
  call.tool_ = nullptr;
  const bool asks = !outcome && outcome.error().is(kInputRequired) && !call.questions().empty();
  if (!asks) record(checked.tool().name, outcome ? "" : outcome.error().reason.id, call);
  if (!asks && !outcome) span.fail(outcome.error().reason.id);
  call.work_.span = outer_span;
  return outcome;
}

Result<ToolOutput> ToolRunner::run(std::string_view tool, const json::value& arguments,
                                   Call& call) {
  const Result<const Tool*> found = registry_.find_tool(tool);
  const Result<CheckedCall> checked =
      found.and_then([&](const Tool* one) { return check(*one, arguments, call.caller()); });
  if (checked) return run(*checked, call);
  record_refusal(found ? &(*found)->info : nullptr, checked.error(), call);
  return std::unexpected(checked.error());
}

void ToolRunner::record_refusal(const ToolInfo* tool, const Error& why, const Call& call) {
  record(tool != nullptr ? std::string_view(tool->name) : "", why.reason.id, call);
}

void ToolRunner::record(std::string_view tool, std::string_view reason, const Call& call) {
  constexpr std::size_t kLongestUser = 128;
  const CallRecord record{
      .tool = tool, .reason = reason, .took = std::chrono::steady_clock::now() - call.began_at_};
  metrics_.count(record);
  if (call.log_with_request_ && call.log_with_request_(record)) return;
  if (!log_.wants(LogLevel::info)) return;
  json::object fields;
  if (!call.caller().name.empty()) fields["user"] = shorten(call.caller().name, kLongestUser);
  if (!tool.empty()) fields["tool"] = tool;
  if (!reason.empty()) fields["reason"] = reason;
  fields["ms"] = std::round(std::chrono::duration<double, std::micro>(record.took).count()) / 1000;
  if (call.work().span) fields["trace_id"] = call.work().span->trace_id();
  log_.write(LogLevel::info, "call", fields);
}

}  // namespace labport::runtime
