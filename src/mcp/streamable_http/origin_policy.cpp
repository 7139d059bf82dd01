#include "mcp/streamable_http/origin_policy.h"

#include <algorithm>
#include <ranges>

#include "base/json_reflection.h"
#include "base/text.h"
#include "mcp/reasons.h"
#include "net/address.h"

namespace labport::mcp::streamable_http {
namespace {

bool lists(const std::vector<std::string>& allowed, std::string_view wanted) {
  return std::ranges::any_of(allowed,
                             [&](const auto& item) { return item == "*" || item == wanted; });
}

// A Host header without its port. One with a malformed port is left whole, and so matches no name.
std::string host_of(std::string_view authority) {
  const std::size_t last = authority.find_last_not_of("0123456789");
  const bool has_port = last != std::string_view::npos && authority[last] == ':';
  return to_lower(has_port ? authority.substr(0, last) : authority);
}

void add_new(std::vector<std::string>& scopes, std::string_view scope) {
  if (!scope.empty() && !std::ranges::contains(scopes, scope)) scopes.emplace_back(scope);
}

}  // namespace

OriginPolicy::OriginPolicy(const Settings& settings, http::BindAddress bound,
                           const std::vector<std::string>& tool_scopes)
    : settings_(settings), bound_(std::move(bound)), scopes_(settings.auth.required_scopes) {
  const auto& url = settings.public_url;
  const std::string origin =
      url ? url->origin : fmt::format("http://{}:{}", bound_.host, bound_.port);
  // The public URL may be the site's, a prefix that a proxy strips, or the endpoint's own.
  std::string prefix = url ? url->path : "";
  if (prefix.ends_with('/')) prefix.pop_back();
  if (prefix.ends_with(settings.path)) prefix.resize(prefix.size() - settings.path.size());
  endpoint_url_ = origin + prefix + settings.path;
  resource_ = settings.resource_identifier.empty() ? endpoint_url_ : settings.resource_identifier;
  metadata_url_ = fmt::format("{}{}{}{}", origin, prefix, kMetadataPath, settings.path);
  for (const std::string& scope : tool_scopes) add_new(scopes_, scope);
}

std::optional<std::string> OriginPolicy::exposure_warning() const {
  const bool proxied = settings_.public_url && !net::is_loopback_host(settings_.public_url->host);
  if (settings_.auth.mode != auth::Mode::none || (net::is_loopback_host(bound_.host) && !proxied)) {
    return std::nullopt;
  }
  return fmt::format(
      "NO SIGN-IN: ANYONE WHO CAN REACH {} CAN READ ALL THE DATA THAT IT SERVES. Set "
      "MCP_AUTH_MODE, or listen on 127.0.0.1 only.",
      endpoint_url_);
}

// In DNS rebinding, a web page points its own host name at this machine and so passes for the same
// origin. Unknown names are therefore refused. A bare address cannot be rebound.
bool OriginPolicy::answers_to(std::string_view authority) const {
  const std::string host = host_of(authority);
  return net::is_loopback_host(host) || lists(settings_.allowed_hosts, host) ||
         (settings_.public_url && host == settings_.public_url->host) ||
         host == to_lower(settings_.bind.host) ||
         (!net::is_loopback_host(bound_.host) && net::parse_address(host));
}

// A name that only `*` admits may have been rebound, and the public URL has its own scheme.
bool OriginPolicy::is_own_page(std::string_view origin, std::string_view authority) const {
  const std::string host = host_of(authority);
  const bool is_named = net::is_loopback_host(host) || net::parse_address(host) ||
                        std::ranges::contains(settings_.allowed_hosts, host) ||
                        host == to_lower(settings_.bind.host);
  return settings_.serves_page && is_named &&
         (origin == fmt::format("http://{}", authority) ||
          origin == fmt::format("https://{}", authority));
}

bool OriginPolicy::trusts(std::string_view origin) const {
  if (!settings_.auth.local_token.empty()) return false;
  if (lists(settings_.allowed_origins, origin)) return true;
  if (settings_.public_url && origin == settings_.public_url->origin) return true;
  const Result<net::Url> url = net::Url::parse(origin);
  return settings_.allowed_origins.empty() && url && net::is_loopback_host(url->host);
}

Result<http::Headers> OriginPolicy::admit(const http::RequestHead& head) const {
  const std::string_view host = head.header("host").value_or("");
  if (!answers_to(host)) {
    return fail(kForeignHost, "This server does not answer to the name {}.", quote(host));
  }
  const auto origin = head.header("origin");
  if (!origin) return http::Headers();
  if (!trusts(*origin) && !is_own_page(*origin, host)) {
    return fail(kForeignOrigin, "Pages from {} may not call.", quote(*origin));
  }
  return http::Headers{{"Access-Control-Allow-Origin", std::string(*origin)},
                       {"Access-Control-Expose-Headers",
                        "Mcp-Session-Id, WWW-Authenticate, Retry-After, X-Request-Id"},
                       {"Vary", "Origin"}};
}

http::Response OriginPolicy::preflight(const http::RequestHead& head) {
  // The origin is trusted, so it may send whatever headers it likes.
  const std::string wanted(head.header("access-control-request-headers").value_or("Content-Type"));
  return {.status = 204,
          .headers = {{"Access-Control-Allow-Methods", "GET, POST, DELETE"},
                      {"Access-Control-Allow-Headers", wanted},
                      {"Access-Control-Max-Age", "600"}}};
}

json::object OriginPolicy::metadata() const {
  json::object metadata{{"resource", resource_}, {"scopes_supported", to_json(scopes_)}};
  metadata["bearer_methods_supported"].emplace_array().emplace_back("header");
  if (!settings_.auth.expected().issuer.empty()) {
    metadata["authorization_servers"].emplace_array().emplace_back(
        settings_.auth.expected().issuer);
  }
  return metadata;
}

std::string OriginPolicy::challenge(std::string_view reason, std::string_view needed) const {
  std::string challenge = fmt::format(R"(Bearer resource_metadata="{}")", metadata_url_);
  // RFC 6750: a request with no token is told of no error.
  if (reason != kSignInRequired.id) challenge += fmt::format(R"(, error="{}")", reason);
  std::vector<std::string> scopes = settings_.auth.required_scopes;
  for (const auto scope : std::views::split(needed, ' ')) add_new(scopes, std::string_view(scope));
  if (!scopes.empty()) challenge += fmt::format(R"(, scope="{}")", join(scopes, " "));
  return challenge;
}

}  // namespace labport::mcp::streamable_http
