#pragma once

#include <optional>

#include "base/error.h"

namespace labport::mcp {

// The way back to the client for one incoming message. Transports implement it. Both functions may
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
  virtual void finish(std::optional<json::value> reply) = 0;
};

}  // namespace labport::mcp
