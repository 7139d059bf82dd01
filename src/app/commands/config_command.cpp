// `labport config HOST`: the entry that starts this program with the same sources.
#include <map>
#include <ranges>

#include "app/commands/commands.h"
#include "app/commands/terminal_output.h"
#include "app/server.h"
#include "app/settings/config_file.h"
#include "base/platform.h"
#include "base/text.h"

namespace labport::app {
namespace {

// Where each host keeps its servers.
const std::map<std::string, std::string_view>& host_config_files() {
  static const std::map<std::string, std::string_view> all{
      {"claude",
       "claude_desktop_config.json (Settings, Developer, Edit Config), or .mcp.json for Claude "
       "Code"},
      {"codex", "~/.codex/config.toml"},
      {"cursor", "~/.cursor/mcp.json, or .cursor/mcp.json in a project"},
      {"lmstudio", "~/.lmstudio/mcp.json"},
      {"vscode", ".vscode/mcp.json"}};
  return all;
}

// A host starts the server in a folder of its own choosing, so relative paths would break.
std::string absolute_path(const std::string& path) {
  return path.contains("://") ? path : fs::absolute(path).lexically_normal().native();
}

std::vector<std::string> flag_words(const Option& option, const GivenValue& flag) {
  const bool is_path =
      option.kind == Option::Kind::path || option.kind == Option::Kind::paths_by_id;
  if (option.kind == Option::Kind::boolean || flag.text.empty()) return {flag.name};
  const std::string text = is_path ? absolute_path(flag.text) : flag.text;
  return {flag.name, flag.id.empty() ? text : flag.id + '=' + text};
}

// The files and flags that were given. A found labport.toml becomes a named one.
std::vector<std::string> arguments_for(const GivenValues& given) {
  std::vector<std::string> words{"serve"};
  for (const SettingsFile& file : given.files()) {
    const std::string flag = file.origin == Origin::env_file ? "--env-file" : "--config";
    const GivenValue* named = given.find(flag);
    words.append_range(
        std::array{flag, absolute_path(named != nullptr ? named->text : "labport.toml")});
  }
  for (const Option& option : kOptions) {
    for (const GivenValue& value : given.all()) {
      if (value.name == option.flag) words.append_range(flag_words(option, value));
    }
  }
  return words;
}

std::string entry_for(const std::string& host, const std::string& program,
                      std::vector<std::string> words) {
  const auto quoted = [&](const std::string& text) {
    return host == "codex" ? toml_text(text) : to_text(json::value(text));
  };
  std::ranges::transform(words, words.begin(), quoted);
  if (host == "codex")
    return fmt::format("[mcp_servers.labport]\ncommand = {}\nargs = [{}]\n", quoted(program),
                       join(words, ", "));
  return fmt::format(R"({{
  "{}": {{
    "labport": {{{}
      "command": {},
      "args": [{}]
    }}
  }}
}}
)",
                     host == "vscode" ? "servers" : "mcpServers",
                     host == "vscode" ? "\n      \"type\": \"stdio\"," : "", quoted(program),
                     join(words, ", "));
}

}  // namespace

std::vector<std::string> config_hosts() {
  return host_config_files() | std::views::keys | std::ranges::to<std::vector>();
}

Result<ExitStatus> run_config(const GivenValues& given, const std::string& host) {
  const Settings whole =
      TRY(resolve_settings({.may_serve_http = true, .only_checks = true}, given));
  print_warnings(whole);
  if (whole.http)
    return fail(kInvalidSetting,
                "These settings ask for HTTP. Give the host that server's URL instead.");
  TRY(Server::create(whole));
  TRY(print(entry_for(host, fs::canonical(platform::program_path()), arguments_for(given))));
  fmt::print(stderr,
             "Add this to {}.\nIt holds no variables: put credentials in the entry's env, or in "
             "a file that --env-file or --config names.\n",
             host_config_files().at(host));
  return ExitStatus::success;
}

}  // namespace labport::app
