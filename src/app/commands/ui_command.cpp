#include "app/commands/ui_command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "app/commands/terminal_output.h"
#include "app/served_page.h"
#include "base/crypto.h"
#include "base/platform.h"
#include "mcp/streamable_http/serve.h"

namespace labport::app {
namespace {

// A browser keeps drafts and the theme by port, so the same one is tried each time.
constexpr std::uint16_t kUsualUiPort = 3011;

// The shell leaves the browser running by itself, deaf to the Ctrl-C that ends labport. If none
// opens, the printed address still serves.
void open_browser(std::string url) {
  std::array<std::string, 4> words{
      "/bin/sh", "-c",
      fmt::format(R"(${{BROWSER:-{}}} "$0" </dev/null >/dev/null 2>&1 &)", platform::url_opener()),
      std::move(url)};
  std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(),
                                 words[3].data()};

  // A browser that held the listening socket would keep the port from the next labport.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int descriptor : platform::open_descriptors()) {
    posix_spawn_file_actions_addclose(&actions, descriptor);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  pid_t shell = 0;
  if (posix_spawn(&shell, arguments[0], &actions, &attributes, arguments.data(), environ) == 0) {
    ::waitpid(shell, nullptr, 0);
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
}

}  // namespace

Result<ExitStatus> run_ui(const Settings& settings, const UiOptions& options,
                          const std::stop_token& stop) {
  mcp::streamable_http::Settings http{.bind = {.port = options.port.value_or(kUsualUiPort)},
                                      .serves_page = true,
                                      .log_level = runtime::LogLevel::error,
                                      .requests = settings.request_limits,
                                      .connections = {.drain = std::chrono::seconds(1)},
                                      .auth = {.local_token = random_id()}};
  const std::unique_ptr<Server> server = TRY(Server::create(settings));
  ServedPage served(*server, settings, http);

  bool has_listened = false;
  const auto announce = [&](const http::BindAddress& bound) {
    has_listened = true;
    const std::string address = fmt::format("http://{}:{}/", bound.host, bound.port);
    std::ignore = print(fmt::format("{}#token={}\n", address, http.auth.local_token));
    fmt::print(stderr, "Open that address in a browser, and keep it to yourself. Ctrl-C stops.\n");
    if (!options.no_open) open_browser(address + "#launch=" + served.page().launch_code());
  };
  const mcp::streamable_http::ServerHooks hooks{
      .runner = server->runner(),
      .jobs = &server->jobs(),
      .has_dataframes = std::bind_front(&Server::has_dataframes, server.get()),
      .forget_owner = std::bind_front(&Server::forget, server.get()),
      .more_routes = &served.page(),
      .on_listening = announce};
  Result<void> outcome = mcp::streamable_http::serve(hooks, http, stop);
  if (!outcome && !has_listened && !options.port) {
    http.bind.port = 0;
    outcome = mcp::streamable_http::serve(hooks, http, stop);
  }
  if (!outcome) outcome.error().reason.hint = "Choose another --port, or leave it out.";
  return outcome.transform([] { return ExitStatus::success; });
}

}  // namespace labport::app
