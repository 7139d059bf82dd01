#pragma once

#include <memory>
#include <string>

#include "base/thread_pool.h"
#include "mcp/auth/authenticator.h"
#include "mcp/dispatcher.h"
#include "mcp/http/reply.h"
#include "mcp/http/sessions.h"
#include "mcp/http/settings.h"
#include "mcp/http/transaction.h"

namespace labport::mcp::http {

// Streamable HTTP in both eras, and the paths beside it. A request passes the checks on its host
// and origin, then sign-in, and only then is its body read. The arguments must outlive it.
class Endpoint final : public Service {
 public:
  Endpoint(Dispatcher& dispatcher, const Settings& settings, Surroundings& surroundings,
           Sessions& sessions);

  void serve(std::shared_ptr<Transaction> transaction) override;
  void refuse(std::shared_ptr<Transaction> transaction, const Error& why) override;
  void tick(std::size_t open_connections) override;

 private:
  // A request to the MCP path from a caller who may make it.
  struct Visit {
    std::shared_ptr<Reply> reply;
    auth::Identity identity;
  };

  // Each of these answers, or sees to it that something will, or else fails.
  [[nodiscard]] Result<void> route(const std::shared_ptr<Reply>& reply);
  [[nodiscard]] Result<void> serve_visit(const Visit& visit);
  [[nodiscard]] Result<void> open_stream(const Visit& visit);
  [[nodiscard]] Result<void> end_session(const Visit& visit);
  [[nodiscard]] Result<void> take_body(const Visit& visit, std::string body);
  [[nodiscard]] Result<void> post(const Visit& visit, std::string_view body);
  [[nodiscard]] Result<void> initialize(const Visit& visit, json::value message);
  [[nodiscard]] Result<void> post_in_session(const Visit& visit, json::value message);
  [[nodiscard]] Result<void> post_alone(const Visit& visit, json::value message,
                                        Client legacy_client = {});

  Dispatcher& dispatcher_;
  const Settings& settings_;
  Surroundings& surroundings_;
  Sessions& sessions_;
  std::size_t open_connections_ = 0;  // For the listener's thread alone.
  // Last, so that their tasks end before the rest goes.
  auth::Authenticator authenticator_;
  ThreadPool large_bodies_{1};  // Parsing one would hold up every other connection.
};

}  // namespace labport::mcp::http
