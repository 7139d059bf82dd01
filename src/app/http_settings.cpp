#include "app/http_settings.h"

#include <array>

#include "base/text.h"

namespace labport::app {

Result<std::optional<mcp::http::Settings>> read_http_settings(
    const Variables& variables, const std::optional<std::string>& flag, bool as_arranger) {
  std::vector<std::string> transports{"stdio", "http"};
  mcp::http::Settings settings;
  if (as_arranger) {
    std::ranges::reverse(transports);
    settings.bind.port = 3100;
  }
  if (!flag && TRY(variables.choice("MCP_TRANSPORT_TYPE", transports)) == "stdio") {
    return std::nullopt;
  }
  // Other programs use this name too, so only the server that it belongs to refuses a value.
  const auto level =
      variables.choice("LOG_LEVEL", {"info", "trace", "debug", "warn", "error", "fatal"});
  if (as_arranger) TRY(level);
  if (level == "trace" || level == "debug") settings.log_level = mcp::LogLevel::debug;
  if (level == "warn") settings.log_level = mcp::LogLevel::warning;
  if (level == "error") settings.log_level = mcp::LogLevel::error;
  if (level == "fatal") settings.log_level = mcp::LogLevel::critical;
  settings = TRY(mcp::http::read_settings(variables, settings));
  if (flag) settings.bind = TRY(mcp::http::parse_bind_address(*flag, settings.bind));
  return settings;
}

std::vector<std::string> unheeded_variables(const Variables& variables) {
  struct Unheeded {
    std::string_view name;
    std::string_view harmless;  // The value that asks for what we do anyway.
    std::string_view instead;
  };
  constexpr auto kUnheeded = std::to_array<Unheeded>({
      {"OTEL_ENABLED", "false", "metrics are at /metrics"},
      {"STORAGE_PROVIDER_TYPE", "in-memory", "sessions and jobs are kept in memory"},
      {"LOGS_DIR", "", "the log goes to standard error"},
  });
  std::vector<std::string> warnings;
  for (const auto& [name, harmless, instead] : kUnheeded) {
    if (variables.text(name).transform(to_lower).value_or(std::string(harmless)) == harmless) {
      continue;
    }
    warnings.push_back(fmt::format("{} has no effect: {}.", name, instead));
  }
  return warnings;
}

}  // namespace labport::app
