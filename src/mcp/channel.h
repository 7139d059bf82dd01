#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "base/error.h"

namespace labport::mcp {

// How one tool call went. Its texts are the server's own, and last as long as the registry.
struct CallRecord {
  std::string_view tool;    // Empty if the name was unknown.
  std::string_view reason;  // Empty on success.
  std::chrono::steady_clock::duration took;
};

// The way back to the client for one incoming message. Transports implement it. Its functions may
// be called from any thread, and must not call back into the dispatcher.
class Channel {
 public:
  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  Channel(Channel&&) = delete;
  Channel& operator=(Channel&&) = delete;
  virtual ~Channel() = default;

  // A notification or a request that belongs to the message, ahead of its reply.
  virtual void send(const json::object& message) = 0;

  // Called exactly once, last. There is no reply to a notification, a response or a cancelled call.
  // The reply's storage may end when this returns: to keep it, copy it into another.
  virtual void finish(std::optional<json::value> reply) = 0;

  // For the operator, before the reply. A cancelled call is recorded when its handler returns.
  virtual void record(const CallRecord& /*call*/) {}
};

}  // namespace labport::mcp
