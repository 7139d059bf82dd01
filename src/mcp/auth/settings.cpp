#include "mcp/auth/settings.h"

#include <algorithm>

#include "base/reasons.h"
#include "base/text.h"
#include "net/address.h"
#include "net/url.h"

namespace labport::mcp::auth {
namespace {

constexpr std::size_t kShortestSecret = 32;  // RFC 7518: no shorter than the hash.

Result<void> read_jwt(const Variables& variables, Settings& settings) {
  settings.mode = Mode::jwt;
  settings.secret = variables.text("MCP_AUTH_SECRET_KEY").value_or("");
  if (settings.secret.size() < kShortestSecret) {
    return fail(kInvalidSetting,
                "MCP_AUTH_MODE=jwt needs an MCP_AUTH_SECRET_KEY of {} bytes or more.",
                kShortestSecret);
  }
  settings.issuer = variables.text("MCP_JWT_EXPECTED_ISSUER").value_or("");
  settings.audience = variables.text("MCP_JWT_EXPECTED_AUDIENCE").value_or("");
  return {};
}

Result<void> read_oauth(const Variables& variables, Settings& settings) {
  settings.mode = Mode::oauth;
  settings.issuer = variables.text("OAUTH_ISSUER_URL").value_or("");
  settings.audience = variables.text("OAUTH_AUDIENCE").value_or("");
  if (settings.issuer.empty() || settings.audience.empty()) {
    return fail(kInvalidSetting, "MCP_AUTH_MODE=oauth needs OAUTH_ISSUER_URL and OAUTH_AUDIENCE.");
  }
  settings.jwks_uri = variables.text("OAUTH_JWKS_URI").value_or("");
  TRY(settings.jwks_uri.empty() ? check_key_source("OAUTH_ISSUER_URL", settings.issuer)
                                : check_key_source("OAUTH_JWKS_URI", settings.jwks_uri));
  TRY(variables.read("OAUTH_JWKS_COOLDOWN_MS", settings.jwks_cooldown, 0));
  TRY(variables.read("OAUTH_JWKS_TIMEOUT_MS", settings.jwks_timeout));
  TRY(variables.read("LABPORT_JWKS_MAX_AGE_MS", settings.jwks_max_age));
  settings.client = TRY(net::read_client_settings(variables));
  return {};
}

}  // namespace

Result<void> check_key_source(std::string_view name, std::string_view url) {
  const Result<net::Url> parsed = net::Url::parse(url);
  if (!parsed) return fail(kInvalidSetting, "{}: {}", name, parsed.error().message);
  if (parsed->secure() || net::is_loopback_host(parsed->host)) return {};
  return fail(kInvalidSetting, "{} must be an https URL.", name);
}

Result<Settings> read_settings(const Variables& variables) {
  Settings settings;
  const std::string mode = TRY(variables.choice("MCP_AUTH_MODE", {"none", "jwt", "oauth"}));
  if (mode == "jwt") TRY(read_jwt(variables, settings));
  if (mode == "oauth") TRY(read_oauth(variables, settings));
  bool unchecked = false;
  TRY(variables.read("MCP_AUTH_DISABLE_SCOPE_CHECKS", unchecked));
  settings.check_scopes = !unchecked;
  settings.required_scopes = variables.list("LABPORT_REQUIRED_SCOPES");
  for (const std::string& scope : settings.required_scopes) {
    // RFC 6749's alphabet, which is also what a quoted header value can hold.
    const auto allowed = [](char c) { return c > ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (!std::ranges::all_of(scope, allowed)) {
      return fail(kInvalidSetting, "LABPORT_REQUIRED_SCOPES: {} is no scope.", quote(scope));
    }
  }
  return settings;
}

}  // namespace labport::mcp::auth
