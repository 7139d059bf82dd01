// MCP over Streamable HTTP, for many callers at once.
#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.h"
#include "mcp/apps.h"
#include "mcp/streamable_http/more_routes.h"
#include "mcp/streamable_http/settings.h"
#include "runtime/jobs.h"
#include "runtime/tool_runner.h"

namespace labport::mcp::streamable_http {

// What the server serves, and what it needs to know of the rest of the program.
struct ServerHooks {
  runtime::ToolRunner& runner;
  runtime::Jobs* jobs = nullptr;  // Turns the tasks extension on.
  std::vector<AppView> views;
  // Whether ending an idle session would lose dataframes that have not expired. Optional. It runs
  // on the listener's thread, so it must be quick.
  std::function<bool(const std::string& owner)> has_dataframes;
  // Frees what an ended session owned. It runs on a worker, after the session's last handler and
  // job have returned, and may do so until `jobs` is destroyed. It must not throw.
  std::function<void(const std::string& owner)> forget_owner;
  // Both are for the start of the log.
  std::vector<std::filesystem::path> settings_files;
  std::vector<std::string> warnings;
  MoreRoutes* more_routes = nullptr;
  std::function<void(const http::BindAddress& bound)> on_listening;  // Optional.
};

// Serves on this thread, and logs to standard error, until `stop` is requested and the requests
// under way have been answered. Fails only if it cannot listen.
[[nodiscard]] Result<void> serve(const ServerHooks& hooks, const Settings& settings,
                                 const std::stop_token& stop);

}  // namespace labport::mcp::streamable_http
