#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/variables.h"
#include "net/settings.h"

namespace labport::mcp::auth {

enum class Mode : std::uint8_t { none, jwt, oauth };

struct Settings {
  Mode mode = Mode::none;
  std::string secret;    // For `jwt`.
  std::string issuer;    // Any, if empty.
  std::string audience;  // If empty, a token may name none, or else must name the server's URL.
  std::vector<std::string> required_scopes;
  bool check_scopes = true;

  // For `oauth`.
  std::string jwks_uri;  // Discovered, if empty.
  std::chrono::milliseconds jwks_cooldown{300'000};
  std::chrono::milliseconds jwks_max_age{600'000};
  std::chrono::milliseconds jwks_timeout{5'000};
  net::ClientSettings client;
};

// Reads MCP_AUTH_*, MCP_JWT_* and OAUTH_*. Fails with `invalid_setting`.
[[nodiscard]] Result<Settings> read_settings(const Variables& variables);

// Keys that came in the clear from another machine would prove nothing.
[[nodiscard]] Result<void> check_key_source(std::string_view name, std::string_view url);

}  // namespace labport::mcp::auth
