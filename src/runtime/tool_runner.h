// The one way to run a tool, for MCP requests, jobs and shell commands alike.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "runtime/call.h"
#include "runtime/log.h"
#include "runtime/metrics.h"
#include "runtime/registry.h"

namespace labport::runtime {

// The size within which a result stays under default arguments. Hosts cut or refuse larger ones.
inline constexpr std::size_t kResultBudgetBytes = 40'000;

// A tool with arguments that have passed their checks. It may be run more than once.
class CheckedCall {
 public:
  [[nodiscard]] const ToolInfo& tool() const { return *info_; }

 private:
  friend class ToolRunner;
  CheckedCall(const ToolInfo& info, Invocation invocation);

  const ToolInfo* info_;
  CalledTool called_;
  std::function<Result<ToolOutput>(Call&)> run_;
};

// Runs handlers, commits what they have prepared, and logs, counts and traces each call.
// Thread-safe. No exception leaves it.
class ToolRunner {
 public:
  // `registry` must outlive the runner. See Call::result_budget().
  explicit ToolRunner(const Registry& registry, std::optional<std::size_t> result_budget = {})
      : registry_(registry), result_budget_(result_budget) {}

  // Checks the caller's scopes and the arguments. It records nothing: see record_refusal().
  [[nodiscard]] static Result<CheckedCall> check(const Tool& tool, const json::value& arguments,
                                                 const Caller& caller);

  // The call's changes are committed only if the handler succeeds and the call is still wanted. A
  // run that ends in a question for the client is not recorded, since it will be repeated.
  [[nodiscard]] Result<ToolOutput> run(const CheckedCall& checked, Call& call);

  // Finds the tool, checks the call and runs it.
  [[nodiscard]] Result<ToolOutput> run(std::string_view tool, const json::value& arguments,
                                       Call& call);

  // Records a call that ended before its handler began. `tool` is null if the name was unknown.
  void record_refusal(const ToolInfo* tool, const Error& why, const Call& call);

  // It has no output until one is added, which must be before any tool runs.
  [[nodiscard]] Log& log() { return log_; }

  [[nodiscard]] const Registry& registry() const { return registry_; }
  [[nodiscard]] const CallMetrics& metrics() const { return metrics_; }

 private:
  void record(std::string_view tool, std::string_view reason, const Call& call);

  const Registry& registry_;
  const std::optional<std::size_t> result_budget_;
  CallMetrics metrics_;
  Log log_;
};

}  // namespace labport::runtime
