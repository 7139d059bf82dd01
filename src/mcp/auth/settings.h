// How callers sign in. app/settings/table.cpp names the variable of each member.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json_reflection.h"
#include "net/settings.h"

namespace labport::mcp::auth {

// `jwt` checks tokens with a shared secret, and `oauth` with an issuer's public keys.
BOOST_DEFINE_FIXED_ENUM_CLASS(Mode, std::uint8_t, none, jwt, oauth)

struct ExpectedClaims {
  std::string issuer;    // Any, if empty.
  std::string audience;  // If empty, a token may name none, or else must name the server's URL.
};

struct Settings {
  Mode mode = Mode::none;
  // For `labport ui`, in place of a mode: the one token, whose bearer is the local owner.
  std::string local_token;
  std::vector<std::string> required_scopes;
  bool ignore_scopes = false;

  ExpectedClaims jwt;
  std::string secret;

  ExpectedClaims oauth;
  std::string jwks_uri;  // Discovered, if empty.
  std::chrono::milliseconds jwks_cooldown{300'000};
  std::chrono::milliseconds jwks_max_age{600'000};
  std::chrono::milliseconds jwks_timeout{5'000};
  net::ClientSettings client;

  [[nodiscard]] const ExpectedClaims& expected() const { return mode == Mode::oauth ? oauth : jwt; }
};

// Fails unless `url` is https or loopback, since keys fetched in the clear could be forged. The
// error calls the URL `name`.
[[nodiscard]] Result<void> check_key_source(std::string_view name, std::string_view url);

}  // namespace labport::mcp::auth
