#include "mcp/streamable_http/serve.h"

#include "base/version.h"
#include "http/listener.h"
#include "mcp/reasons.h"
#include "mcp/streamable_http/endpoint.h"

namespace labport::mcp::streamable_http {
namespace {

std::vector<std::string> tool_scopes(const runtime::Registry& registry) {
  std::vector<std::string> scopes;
  for (const runtime::Tool& tool : registry.tools()) scopes.append_range(tool.info.scopes);
  return scopes;
}

void announce(HttpContext& context, const ServerHooks& hooks, const Settings& settings,
              const http::BindAddress& bound) {
  runtime::Log& log = context.log;
  for (const std::filesystem::path& file : hooks.settings_files) {
    // A file may set the log level, and must not be able to hide itself that way.
    log.write(std::max(runtime::LogLevel::notice, settings.log_level), "settings_file",
              {{"path", file.native()}});
  }
  for (const std::string& warning : hooks.warnings) {
    log.write(runtime::LogLevel::warning, "setting", {{"message", warning}});
  }
  if (const auto warning = context.origins.exposure_warning()) {
    log.write(runtime::LogLevel::alert, "no_sign_in", {{"message", *warning}});
  }
  log.write(runtime::LogLevel::notice, "listening",
            {{"url", context.origins.endpoint_url()},
             {"host", bound.host},
             {"port", bound.port},
             {"version", kVersion}});
}

}  // namespace

Result<void> serve(const ServerHooks& hooks, const Settings& settings,
                   const std::stop_token& stop) {
  // Each of these outlives those after it, which hold replies and pending requests to the last.
  std::optional<HttpContext> context;
  http::Listener listener = TRY(http::Listener::open(settings.bind, settings.connections));
  hooks.runner.log().add_standard_error(settings.log_level);
  context.emplace(settings, listener.address(), tool_scopes(hooks.runner.registry()),
                  hooks.runner.log());
  Dispatcher dispatcher(
      hooks.runner, settings.requests,
      {.jobs = hooks.jobs, .state_key = settings.state_key, .views = hooks.views});
  const auto has_dataframes = [&](const std::string& owner) {
    return hooks.has_dataframes && hooks.has_dataframes(owner);
  };
  const auto on_gone = [&](const std::string& owner) {
    dispatcher.forget(owner, [forget = hooks.forget_owner, owner] {
      if (forget) forget(owner);
    });
  };
  Sessions sessions(settings.sessions, {.has_dataframes = has_dataframes, .on_gone = on_gone});
  {
    Endpoint endpoint(dispatcher, settings, *context, sessions, hooks.more_routes);
    announce(*context, hooks, settings, listener.address());
    if (hooks.on_listening) hooks.on_listening(listener.address());
    const std::stop_callback on_stop(
        stop, [&] { context->log.write(runtime::LogLevel::notice, "draining", {}); });
    listener.run(endpoint, stop);
  }
  sessions.end_all(fail(kShuttingDown, "The server has stopped.").error());
  dispatcher.wait_for_handlers();
  if (hooks.more_routes != nullptr) hooks.more_routes->wait_until_idle();
  context->log.write(runtime::LogLevel::notice, "stopped", {});
  return {};
}

}  // namespace labport::mcp::streamable_http
