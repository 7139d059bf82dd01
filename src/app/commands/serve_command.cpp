#include <unistd.h>

#include "app/app_views.h"
#include "app/commands/commands.h"
#include "app/served_page.h"
#include "app/server.h"
#include "mcp/stdio/stdio_server.h"
#include "mcp/streamable_http/serve.h"

namespace labport::app {

Result<ExitStatus> run_server(const Settings& settings, const std::stop_token& stop) {
  if (settings.http) {
    const std::unique_ptr<Server> server = TRY(Server::create(settings));
    std::optional<ServedPage> served;
    if (settings.http->serves_page) served.emplace(*server, settings, *settings.http);
    TRY(mcp::streamable_http::serve(
        {.runner = server->runner(),
         .jobs = &server->jobs(),
         .views = app_views(server->registry(), settings),
         .has_dataframes = std::bind_front(&Server::has_dataframes, server.get()),
         .forget_owner = std::bind_front(&Server::forget, server.get()),
         .settings_files = settings.settings_files,
         .warnings = settings.warnings,
         .more_routes = served ? &served->page() : nullptr},
        *settings.http, stop));
    return ExitStatus::success;
  }
  Fd output = TRY(mcp::take_standard_output());
  const std::unique_ptr<Server> server = TRY(Server::create(settings));
  if (::isatty(STDIN_FILENO) == 1) {
    fmt::print(stderr,
               "Waiting for an MCP host on standard input. At a shell, use `labport call`.\n");
  }
  mcp::Dispatcher dispatcher(
      server->runner(), settings.request_limits,
      {.jobs = &server->jobs(), .views = app_views(server->registry(), settings)});
  TRY(mcp::serve_stdio(dispatcher, STDIN_FILENO, std::move(output), stop));
  return ExitStatus::success;
}

}  // namespace labport::app
