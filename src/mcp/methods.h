// The MCP methods that read the registry or run one of its handlers, in wire form.
#pragma once

#include "base/error.h"
#include "mcp/call.h"
#include "mcp/protocol.h"
#include "mcp/registry.h"

namespace labport::mcp {

struct Method {
  std::string_view name;
  Result<json::object> (*serve)(const Registry&, const Request&, Call&);
  bool runs_handler = false;  // It may take long or ask the client, so it belongs on the pool.
  bool cacheable = false;     // Its modern result carries cache hints.
};

// Null for a method that is not one of these.
[[nodiscard]] const Method* find_method(std::string_view name);

// What `initialize` and `server/discover` share: capabilities and instructions.
[[nodiscard]] json::object describe_server(const Registry& registry, const Client& client);

// The result of tools/call, for success and failure alike.
[[nodiscard]] json::object tool_result(Result<ToolOutput> output, const Client& client);

}  // namespace labport::mcp
