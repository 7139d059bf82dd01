#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "http/pending_request.h"
#include "mcp/streamable_http/settings.h"

namespace labport::mcp::streamable_http {

inline constexpr std::string_view kMetadataPath = "/.well-known/oauth-protected-resource";

// Which host names the server answers to, which web origins may call it, and the URLs and scopes
// that it advertises for sign-in. Immutable. `settings` must outlive it.
class OriginPolicy {
 public:
  // `bound` is the listener's real address, and `tool_scopes` are those that any tool needs.
  OriginPolicy(const Settings& settings, http::BindAddress bound,
               const std::vector<std::string>& tool_scopes);

  [[nodiscard]] const std::string& endpoint_url() const { return endpoint_url_; }
  [[nodiscard]] const std::string& resource() const { return resource_; }
  [[nodiscard]] const std::vector<std::string>& scopes() const { return scopes_; }

  // What to tell an operator who has let other machines in without sign-in.
  [[nodiscard]] std::optional<std::string> exposure_warning() const;

  // Fails with `foreign_host` or `foreign_origin`. Else gives the headers that CORS needs, if any.
  [[nodiscard]] Result<http::Headers> admit(const http::RequestHead& head) const;
  [[nodiscard]] static http::Response preflight(const http::RequestHead& head);

  // RFC 9728.
  [[nodiscard]] json::object metadata() const;

  // The WWW-Authenticate header for an error's reason, and the scopes that it says were needed.
  [[nodiscard]] std::string challenge(std::string_view reason, std::string_view needed) const;

 private:
  [[nodiscard]] bool answers_to(std::string_view authority) const;
  [[nodiscard]] bool is_own_page(std::string_view origin, std::string_view authority) const;
  [[nodiscard]] bool trusts(std::string_view origin) const;

  const Settings& settings_;
  const http::BindAddress bound_;
  std::string endpoint_url_;
  std::string resource_;
  std::string metadata_url_;
  std::vector<std::string> scopes_;
};

}  // namespace labport::mcp::streamable_http
