#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/caller.h"
#include "base/error.h"
#include "http/pending_request.h"

namespace labport::mcp::streamable_http {

class OriginPolicy;
class Reply;

// Paths that a server answers besides MCP's own, behind the same checks of host and origin.
class MoreRoutes {
 public:
  struct Request {
    std::shared_ptr<Reply> reply;
    Caller caller;  // As for an MCP request without a session. Empty if no sign-in is needed.
  };

  // It must not wait. It answers now or later, or else fails, and the error is sent for it.
  using Handler = std::function<Result<void>(const Request&)>;

  struct Route {
    std::string path;
    std::vector<std::string> methods;
    bool needs_sign_in = true;
    Handler serve;
  };

  MoreRoutes() = default;
  MoreRoutes(const MoreRoutes&) = delete;
  MoreRoutes& operator=(const MoreRoutes&) = delete;
  MoreRoutes(MoreRoutes&&) = delete;
  MoreRoutes& operator=(MoreRoutes&&) = delete;
  virtual ~MoreRoutes() = default;

  // Called once, when the server's address is known.
  [[nodiscard]] virtual std::vector<Route> routes(const OriginPolicy& origins) = 0;

  // Called once, after the last request. When it returns, no Reply may still be held.
  virtual void wait_until_idle() = 0;
};

}  // namespace labport::mcp::streamable_http
