#include "app/http_settings.h"

#include <array>

#include "base/text.h"

namespace labport::app {

Result<std::optional<mcp::http::Settings>> read_http_settings(
    const Variables& variables, const std::optional<std::string>& flag) {
  if (!flag && TRY(variables.choice("MCP_TRANSPORT_TYPE", {"stdio", "http"})) == "stdio") {
    return std::nullopt;
  }
  mcp::http::Settings settings = TRY(mcp::http::read_settings(variables));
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
