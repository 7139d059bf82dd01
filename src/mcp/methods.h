// The MCP methods that read the registry or run one of its handlers, in wire form.
#pragma once

#include <span>

#include "base/error.h"
#include "mcp/apps.h"
#include "mcp/protocol.h"
#include "runtime/call.h"
#include "runtime/jobs.h"
#include "runtime/registry.h"
#include "runtime/tool_runner.h"

namespace labport::mcp {

// One run of a method.
struct MethodContext {
  runtime::ToolRunner& runner;
  const runtime::Registry& registry;
  runtime::Jobs* jobs;  // Null where tasks are not offered.
  std::span<const AppView> views;
  const Request& request;
  runtime::Call& call;
  const runtime::Tool* tool = nullptr;  // Set by tools/call, for the dispatcher.
};

struct Method {
  std::string_view name;
  Result<json::object> (*serve)(MethodContext&);
  bool runs_handler = false;  // It may take long or ask the client, so it belongs on the pool.
  bool cacheable = false;     // Its modern result carries cache hints.
  bool for_tasks = false;     // It exists only for modern clients, where tasks are offered.
};

// Null for a method that is not one of these.
[[nodiscard]] const Method* find_method(std::string_view name);

// What `initialize` and `server/discover` share: capabilities and instructions.
[[nodiscard]] json::object describe_server(const runtime::Registry& registry, bool with_tasks);

// The result of tools/call, for success and failure alike.
[[nodiscard]] json::object tool_result(Result<runtime::ToolOutput> output, const Client& client);

// As tool_result, but failures that are the protocol's business, not the tool's, stay errors.
[[nodiscard]] Result<json::object> conclude_call(MethodContext& context,
                                                 Result<runtime::ToolOutput> output);

[[nodiscard]] Result<std::string_view> required_string(const json::object& params,
                                                       std::string_view key);

}  // namespace labport::mcp
