#include "mcp/auth/authenticator.h"

#include <algorithm>
#include <ranges>

#include "base/crypto.h"
#include "base/json.h"
#include "base/text.h"
#include "mcp/reasons.h"
#include "runtime/tool.h"

namespace labport::mcp::auth {
namespace {

constexpr std::size_t kMaxWaitingForKeys = 1024;

// A claim that is one string or a list of them.
std::vector<std::string> strings_at(const json::object& claims, std::string_view key) {
  std::vector<std::string> strings;
  if (const auto one = string_at(claims, key)) strings.emplace_back(*one);
  if (const json::value* many = claims.if_contains(key); many != nullptr && many->is_array()) {
    for (const json::value& item : many->get_array()) {
      if (item.is_string()) strings.emplace_back(item.get_string());
    }
  }
  return strings;
}

std::vector<std::string> scopes_of(const json::object& claims) {
  std::vector<std::string> scopes;
  for (const std::string_view key : {"scp", "scope", "mcp_tool_scopes"}) {
    for (const std::string& words : strings_at(claims, key)) {
      for (const auto word : std::views::split(words, ' ')) {
        if (!word.empty()) scopes.emplace_back(std::string_view(word));
      }
    }
  }
  // Entra ID gives an application that acts for itself `roles` in place of scopes. Beside scopes,
  // the roles are the user's own, which the user has not granted to the client.
  return scopes.empty() ? strings_at(claims, "roles") : scopes;
}

// A client asks Entra ID for the scope api://ID/read, and gets a token with just `read`. So a
// scope also counts under its full name at this audience.
void add_qualified_scopes(std::vector<std::string>& scopes, const std::string& audience) {
  const std::string prefix = audience.contains("://") ? audience : "api://" + audience;
  for (const std::string& scope : auto(scopes))
    scopes.push_back(fmt::format("{}/{}", prefix, scope));
}

// Keycloak and Entra ID's v2 tokens name the client in `azp`, and Entra ID's v1 tokens in `appid`.
std::string_view client_of(const json::object& claims) {
  for (const std::string_view key : {"cid", "client_id", "azp", "appid"}) {
    if (const auto id = string_at(claims, key).value_or(""); !id.empty()) return id;
  }
  return {};
}

}  // namespace

Authenticator::Authenticator(Settings settings, std::string resource, OnKeyError on_key_error)
    : settings_(std::move(settings)),
      resource_(std::move(resource)),
      on_key_error_(std::move(on_key_error)),
      secret_key_(settings_.mode == Mode::jwt
                      ? std::make_shared<Keys>(Keys::of_secret(settings_.secret))
                      : nullptr),
      issuer_keys_(settings_) {}

void Authenticator::check(std::optional<std::string_view> authorization, OnChecked on_checked) {
  constexpr std::string_view kScheme = "bearer ";
  const bool is_local = !settings_.local_token.empty();
  if (settings_.mode == Mode::none && !is_local) return on_checked(Identity());
  if (!authorization || to_lower(authorization->substr(0, kScheme.size())) != kScheme) {
    return on_checked(fail(kSignInRequired, "This server needs a bearer token."));
  }
  const std::string_view token = trim(authorization->substr(kScheme.size()));
  if (is_local) {
    if (secrets_equal(token, settings_.local_token)) return on_checked(Identity{.is_local = true});
    return on_checked(fail(kInvalidToken, "That is not the token that `labport ui` printed."));
  }
  if (auto known = verify(token, waiting_ < kMaxWaitingForKeys))
    return on_checked(*std::move(known));
  ++waiting_;
  fetcher_.post([this, token = std::string(token), on_checked = std::move(on_checked)]() mutable {
    fetch_and_verify(token, std::move(on_checked));
    --waiting_;
  });
}

void Authenticator::fetch_and_verify(std::string_view token, OnChecked on_checked) {
  // The request ahead of this one may have fetched them.
  if (auto known = verify(token, true)) return on_checked(*std::move(known));
  if (const Result<void> fetched = issuer_keys_.fetch(stop_.get_token()); !fetched) {
    on_key_error_(fetched.error());
  }
  on_checked(*verify(token, false));
}

std::optional<Result<Identity>> Authenticator::verify(std::string_view token, bool may_wait) const {
  const IssuerKeys::Snapshot held =
      secret_key_ ? IssuerKeys::Snapshot{.keys = secret_key_} : issuer_keys_.snapshot();
  if (may_wait && held.due) return std::nullopt;
  if (!held.keys) return fail(kSignInUnavailable, "The server cannot check tokens at the moment.");
  const std::optional<json::object> claims = TRY(held.keys->verify(token));
  if (claims) return identify(*claims);
  if (may_wait && held.may_fetch) return std::nullopt;
  return fail(kInvalidToken, "No key that this server trusts signed the token.");
}

Result<Identity> Authenticator::identify(const json::object& claims) const {
  const ExpectedClaims& expected = settings_.expected();
  if (!expected.issuer.empty() && string_at(claims, "iss") != expected.issuer) {
    return fail(kInvalidToken, "The token is from another issuer.");
  }
  const std::string& audience = expected.audience.empty() ? resource_ : expected.audience;
  if ((!expected.audience.empty() || claims.contains("aud")) &&
      !std::ranges::contains(strings_at(claims, "aud"), audience)) {
    return fail(kInvalidToken, "The token is not for the audience {}.", quote(audience));
  }
  const std::string_view client = client_of(claims);
  if (client.empty())
    return fail(kInvalidToken, "The token names no client in cid, client_id, azp or appid.");
  // Ignoring a malformed `sub` or `tid` would put different people in one workspace.
  for (const std::string_view key : {"sub", "tid"}) {
    if (claims.contains(key) && string_at(claims, key).value_or("").empty()) {
      return fail(kInvalidToken, "The token's {} is not a name.", key);
    }
  }
  const auto subject = string_at(claims, "sub");
  const auto tenant = string_at(claims, "tid");
  Identity identity{.name = std::string(subject.value_or(client))};
  identity.user = fmt::format("{}:{}", subject ? "user" : "client", identity.name);
  // The length keeps a tenant's name from running into a user's.
  if (tenant) identity.user = fmt::format("{}:{}:{}", tenant->size(), *tenant, identity.user);
  identity.tenant = tenant ? fmt::format("tenant:{}", *tenant) : identity.user;
  if (settings_.ignore_scopes) return identity;

  identity.scopes = scopes_of(claims);
  add_qualified_scopes(*identity.scopes, audience);
  TRY(runtime::require_scopes({.scopes = identity.scopes}, settings_.required_scopes));
  return identity;
}

}  // namespace labport::mcp::auth
