#include "app/settings/http_checks.h"

#include "app/settings/found_files.h"
#include "app/settings/variables.h"
#include "base/text.h"
#include "net/address.h"

namespace labport::app {
namespace {

using mcp::auth::Mode;

Result<void> check_jwt(const GivenValues& given, const GivenValue& mode) {
  constexpr std::size_t kShortestSecret = 32;  // RFC 7518: no shorter than the hash.
  const GivenValue* secret = given.find("MCP_AUTH_SECRET_KEY");
  if (secret == nullptr) return mode.invalid("is jwt, which needs MCP_AUTH_SECRET_KEY.");
  if (secret->text.size() >= kShortestSecret) return {};
  return secret->invalid(
      fmt::format("must have {} bytes or more for MCP_AUTH_MODE=jwt.", kShortestSecret));
}

Result<void> check_oauth(const GivenValues& given, const GivenValue& mode) {
  const GivenValue* issuer = given.find("OAUTH_ISSUER_URL");
  if (issuer == nullptr || given.find("OAUTH_AUDIENCE") == nullptr) {
    return mode.invalid("is oauth, which needs OAUTH_ISSUER_URL and OAUTH_AUDIENCE.");
  }
  const GivenValue* keys = given.find("OAUTH_JWKS_URI");
  if (keys != nullptr && keys->was_found() && !issuer->was_found()) {
    return redirected_by(*keys, *issuer);
  }
  const GivenValue& source = keys != nullptr ? *keys : *issuer;
  return mcp::auth::check_key_source(source.describe(), source.text);
}

// A sign-in setting without a mode means that the operator believes sign-in to be on. An explicit
// MCP_AUTH_MODE=none settles it, unless it comes from a found file and the setting does not.
Result<void> check_mode_is_chosen(const GivenValues& given) {
  const GivenValue* mode = given.find("MCP_AUTH_MODE");
  const GivenValue* unused = given.find(
      "MCP_AUTH_SECRET_KEY OAUTH_ISSUER_URL OAUTH_JWKS_URI OAUTH_AUDIENCE MCP_JWT_EXPECTED_ISSUER "
      "MCP_JWT_EXPECTED_AUDIENCE LABPORT_REQUIRED_SCOPES");
  if (unused == nullptr || (mode != nullptr && (!mode->was_found() || unused->was_found()))) {
    return {};
  }
  return unused->invalid(
      "is set, but sign-in is off. Set MCP_AUTH_MODE beside it to jwt or oauth, or to none.");
}

// `labport brapi` would take sign-in from ./.env, so an operator may well think that `serve` does.
Result<void> check_no_unread_sign_in(const GivenValues& given) {
  GivenValues unread;
  if (given.find("MCP_AUTH_MODE") != nullptr || !read_env_file(".env", Origin::found_file, unread))
    return {};
  const GivenValue* mode = unread.find("MCP_AUTH_MODE");
  if (mode == nullptr || to_lower(trim(mode->text)) == "none" ||
      unread.find("MCP_AUTH_SECRET_KEY OAUTH_ISSUER_URL") == nullptr) {
    return {};
  }
  return mode->invalid(
      "turns sign-in on, but `labport serve` does not read that file. Pass --env-file .env, or set "
      "MCP_AUTH_MODE=none.");
}

// Names each sign-in setting that the operator may believe to be in force, but that is not.
void warn_of_unused_sign_in(const GivenValues& given, Mode mode,
                            std::vector<std::string>& warnings) {
  const GivenValue* chosen = given.find("MCP_AUTH_MODE");
  if (chosen == nullptr) return;
  std::vector<std::string> unused{"MCP_AUTH_MODE"};
  if (mode == Mode::jwt)
    unused.append_range(split_list("OAUTH_ISSUER_URL OAUTH_AUDIENCE OAUTH_JWKS_URI"));
  if (mode == Mode::oauth) {
    unused.append_range(
        split_list("MCP_AUTH_SECRET_KEY MCP_JWT_EXPECTED_ISSUER MCP_JWT_EXPECTED_AUDIENCE"));
  }
  for (const GivenValue& value : given.all()) {
    if (!std::ranges::contains(unused, value.name) || value.text == chosen->text) continue;
    warnings.push_back(value.remark(
        fmt::format("has no effect, because {} is {}.", chosen->describe(), enum_name(mode))));
  }
}

Result<void> check_scopes(const GivenValues& given) {
  const GivenValue* required = given.find("LABPORT_REQUIRED_SCOPES");
  const GivenValue* disabled = given.find("MCP_AUTH_DISABLE_SCOPE_CHECKS");
  if (required == nullptr || disabled == nullptr) return {};
  if (const std::string text = to_lower(trim(disabled->text)); text == "false" || text == "0")
    return {};
  return required->invalid(
      fmt::format("would not be checked, because of {}. Unset one of them.", disabled->describe()));
}

Result<void> check_is_private(const GivenValues& given,
                              const mcp::streamable_http::Settings& server) {
  const GivenValue* exposing = nullptr;
  if (!net::is_loopback_host(to_lower(server.bind.host))) {
    const GivenValue* address = given.find(kHttpOption);
    const bool by_address = address != nullptr && address->text.starts_with(server.bind.host + ':');
    exposing = by_address ? address : given.find("MCP_HTTP_HOST MCP_HOST");
  } else if (server.public_url && !net::is_loopback_host(server.public_url->host)) {
    exposing = given.find("MCP_PUBLIC_URL");
  }
  if (exposing == nullptr) return {};
  return exposing->invalid(
      "lets other machines read all the data without signing in. Set MCP_AUTH_MODE, or pass "
      "--public if that is what you want.");
}

Result<void> check_sign_in(const GivenValues& given, Settings& settings,
                           const mcp::streamable_http::Settings& server) {
  const GivenValue* mode = given.find("MCP_AUTH_MODE");
  warn_of_unused_sign_in(given, server.auth.mode, settings.warnings);
  TRY(check_scopes(given));
  if (server.auth.mode == Mode::jwt) return check_jwt(given, *mode);
  if (server.auth.mode == Mode::oauth) return check_oauth(given, *mode);
  const Result<void> chosen = check_mode_is_chosen(given);
  if (settings.profile != ToolProfile::everything) {
    if (!chosen) settings.warnings.push_back(chosen.error().message);
    return {};
  }
  TRY(chosen);
  TRY(check_no_unread_sign_in(given));
  return settings.is_public ? Result<void>() : check_is_private(given, server);
}

}  // namespace

Result<void> resolve_http(const GivenValues& given, Settings& settings,
                          mcp::streamable_http::Settings& server) {
  server.requests = settings.request_limits;
  server.auth.client = settings.outbound;
  server.log_level = settings.log.least;
  server.serves_page = settings.profile == ToolProfile::everything;
  http::ConnectionLimits& limits = server.connections;
  limits.body_bytes = server.requests.bytes;
  limits.unread_replies.per_account = server.requests.unread_reply_bytes;
  if (limits.held_body_bytes < limits.body_bytes) {
    if (const GivenValue* held = given.find("LABPORT_MAX_HELD_REQUEST_BYTES")) {
      return held->invalid(fmt::format("must be at least LABPORT_MAX_REQUEST_BYTES, which is {}.",
                                       limits.body_bytes));
    }
    limits.held_body_bytes = limits.body_bytes;
  }
  return check_sign_in(given, settings, server);
}

}  // namespace labport::app
