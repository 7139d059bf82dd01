#pragma once

#include <optional>
#include <string_view>

#include "base/error.h"
#include "runtime/call.h"

namespace labport::mcp {

// How a message came, for its span.
struct Peer {
  std::string_view transport = "pipe";  // Or "tcp".
  std::string_view address;
  std::string_view traceparent;  // Of the HTTP request.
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

  // Adds a call to the message's own line in the log. False if it has none, or no room in it.
  virtual bool log_call(const runtime::CallRecord& /*call*/) { return false; }

  // Both are called only while telemetry is on. The peer's texts last as long as the channel.
  [[nodiscard]] virtual Peer peer() const { return {}; }
  virtual void note_trace(std::string_view /*trace_id*/) {}  // For its line in the log.
};

}  // namespace labport::mcp
