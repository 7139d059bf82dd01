#pragma once

#include <memory>
#include <string>

#include "base/thread_pool.h"
#include "http/pending_request.h"
#include "http/router.h"
#include "mcp/auth/authenticator.h"
#include "mcp/dispatcher.h"
#include "mcp/streamable_http/more_routes.h"
#include "mcp/streamable_http/reply.h"
#include "mcp/streamable_http/sessions.h"
#include "mcp/streamable_http/settings.h"

namespace labport::mcp::streamable_http {

// Serves MCP in every revision, and the paths for health, metrics and sign-in metadata. A request
// passes the checks on its host and origin, then sign-in, and only then is its body read. The
// arguments must outlive it.
class Endpoint final : public http::Service {
 public:
  Endpoint(Dispatcher& dispatcher, const Settings& settings, HttpContext& context,
           Sessions& sessions, MoreRoutes* more);

  void serve(std::shared_ptr<http::PendingRequest> pending) override;
  void refuse(std::shared_ptr<http::PendingRequest> pending, const Error& why) override;
  void tick(std::size_t open_connections) override;

  // Every path that a server with these settings answers.
  [[nodiscard]] static std::vector<std::string> paths(const Settings& settings);

 private:
  struct RouteHandler {
    std::function<void(Endpoint*, const std::shared_ptr<Reply>&)> serve;
    bool checks_origin = true;
  };
  using Routes = http::Router<RouteHandler>;

  // A request to the MCP path from a caller who may make it.
  struct McpRequest {
    std::shared_ptr<Reply> reply;
    auth::Identity identity;
  };

  [[nodiscard]] static Routes routes(const Settings& settings,
                                     std::vector<MoreRoutes::Route> more = {});
  void serve_health(const std::shared_ptr<Reply>& reply);
  void serve_metrics(const std::shared_ptr<Reply>& reply);
  void serve_metadata(const std::shared_ptr<Reply>& reply);
  void authenticate(const std::shared_ptr<Reply>& reply);
  void serve_more(const std::shared_ptr<Reply>& reply, const MoreRoutes::Route& route);

  // Each of these answers the request, now or later. If one fails, its caller sends the error.
  [[nodiscard]] Result<void> route(const std::shared_ptr<Reply>& reply);
  [[nodiscard]] Result<void> serve_mcp(const McpRequest& request);
  [[nodiscard]] Result<void> open_stream(const McpRequest& request);
  [[nodiscard]] Result<void> end_session(const McpRequest& request);
  [[nodiscard]] Result<void> take_body(const McpRequest& request, std::string body);
  [[nodiscard]] Result<void> post(const McpRequest& request, std::string_view body);
  [[nodiscard]] Result<void> initialize(const McpRequest& request, json::value message);
  [[nodiscard]] Result<void> post_in_session(const McpRequest& request, json::value message);
  [[nodiscard]] Result<void> post_without_session(const McpRequest& request, json::value message,
                                                  Client legacy_client = {});

  Dispatcher& dispatcher_;
  const Settings& settings_;
  HttpContext& context_;
  Sessions& sessions_;
  const Routes routes_;
  std::size_t open_connections_ = 0;  // For the listener's thread alone.
  // Last, so that their tasks end before the rest goes.
  auth::Authenticator authenticator_;
  ThreadPool large_bodies_{1};  // Parsing one would hold up every other connection.
};

}  // namespace labport::mcp::streamable_http
