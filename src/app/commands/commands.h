// What each command does, once its flags are read. An error that one returns is printed for it.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "app/commands/shell_session.h"
#include "app/settings/settings.h"
#include "base/error.h"
#include "catalogue/opensearch/push.h"

namespace labport::app {

enum class ExitStatus : std::uint8_t { success = 0, failure = 1, usage = 2 };

[[nodiscard]] Result<ExitStatus> run_server(const Settings& settings, const std::stop_token& stop);

struct CallOptions {
  std::string tool;
  std::vector<std::string> arguments;  // One JSON object, or KEY=VALUE pairs.
  TableOptions tables;
  bool json = false;
};

[[nodiscard]] Result<ExitStatus> run_call(Settings settings, const CallOptions& options,
                                          const std::stop_token& stop);

// For any tool that labport has, whichever sources and settings it would need.
[[nodiscard]] Result<ExitStatus> run_tool_help(const std::string& tool);

struct PushOptions {
  std::string id;
  std::string url;
  catalogue::PushOptions how;
};

// Pushes the catalogue `options.id` of the settings.
[[nodiscard]] Result<ExitStatus> run_push(const Settings& settings, const GivenValues& given,
                                          const PushOptions& options, const std::stop_token& stop);

// These two resolve the settings themselves.
[[nodiscard]] Result<ExitStatus> run_doctor(const GivenValues& given, const std::stop_token& stop);
[[nodiscard]] Result<ExitStatus> run_config(const GivenValues& given, const std::string& host);
[[nodiscard]] std::vector<std::string> config_hosts();

[[nodiscard]] Result<ExitStatus> run_demo(const std::optional<std::string>& output_directory);

// Prints the settings table, routes, metrics and other names that programs rely on, as JSON, for
// the manual and the tests.
[[nodiscard]] Result<ExitStatus> run_surface();

// Name each settings file that was read, and each setting that has no effect, on standard error.
void print_settings_files(const GivenValues& given);
void print_warnings(const Settings& settings);

}  // namespace labport::app
