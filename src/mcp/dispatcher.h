#pragma once

#include <memory>
#include <string_view>

#include "base/json.h"
#include "base/thread_pool.h"
#include "mcp/channel.h"
#include "mcp/methods.h"
#include "mcp/registry.h"
#include "mcp/request_state.h"
#include "mcp/session.h"

namespace labport::mcp {

struct RequestLimits {
  std::size_t bytes = std::size_t{16} << 20U;
  std::size_t depth = kDefaultJsonDepth;
};

// Serves every protocol revision, for every transport. Thread-safe.
//
// receive() never waits for a handler: those run on a pool, so a slow call blocks no other. Close
// each session before destroying the dispatcher, which waits for the handlers still running.
class Dispatcher {
 public:
  Dispatcher(const Registry& registry, RequestLimits limits);

  // Takes one message or batch as the client sent it, well formed or not.
  void receive(std::string_view text, const std::shared_ptr<Session>& session,
               const std::shared_ptr<Channel>& channel);

  // Answers a message that the transport stopped reading at limits().bytes.
  void refuse_oversized(Channel& channel) const;

  [[nodiscard]] const RequestLimits& limits() const { return limits_; }

 private:
  // A request that reaches a handler, with the answers that its client has given so far.
  struct Attempt {
    const Method* method;
    std::shared_ptr<Session> session;
    std::shared_ptr<Exchange> exchange;
    json::object answered;
  };

  void receive_one(json::value message, const std::shared_ptr<Session>& session,
                   const std::shared_ptr<Channel>& channel);
  void serve(const std::shared_ptr<Exchange>& exchange, const std::shared_ptr<Session>& session);
  [[nodiscard]] Outcome serve_legacy_lifecycle(const Request& request, Session& session) const;
  void start(Attempt attempt);
  void run(Attempt attempt);
  void ask_client(Attempt attempt, const json::object& questions);

  const Registry& registry_;
  const RequestLimits limits_;
  RequestStates states_;
  ThreadPool pool_;  // Last, so that its tasks end before the rest goes.
};

}  // namespace labport::mcp
