#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "mcp/http/settings.h"
#include "mcp/http/transaction.h"

namespace labport::mcp::http {

// The server as the outside sees it: the names it answers to, the pages that may call it, and what
// it says about signing in. Immutable. `settings` must outlive it.
class Site {
 public:
  // `bound` is the listener's real address, and `tool_scopes` are those that any tool needs.
  Site(const Settings& settings, BindAddress bound, const std::vector<std::string>& tool_scopes);

  [[nodiscard]] const std::string& endpoint_url() const { return endpoint_url_; }
  [[nodiscard]] const std::string& resource() const { return resource_; }

  // What to tell an operator who has let other machines in without sign-in.
  [[nodiscard]] std::optional<std::string> exposure_warning() const;

  // Fails with `foreign_host` or `foreign_origin`. Else gives the headers that CORS needs, if any.
  [[nodiscard]] Result<Headers> admit(const RequestHead& head) const;
  [[nodiscard]] static Response preflight(const RequestHead& head);

  // RFC 9728.
  [[nodiscard]] bool is_metadata_path(std::string_view path) const;
  [[nodiscard]] json::object metadata() const;

  // The WWW-Authenticate header for an error's reason, and the scopes that it says were needed.
  [[nodiscard]] std::string challenge(std::string_view reason, std::string_view needed) const;

 private:
  [[nodiscard]] bool answers_to(std::string_view authority) const;
  [[nodiscard]] bool trusts(std::string_view origin) const;

  const Settings& settings_;
  const BindAddress bound_;
  std::string endpoint_url_;
  std::string resource_;
  std::string metadata_url_;
  std::vector<std::string> scopes_;
};

}  // namespace labport::mcp::http
