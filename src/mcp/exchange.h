#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/work.h"
#include "mcp/channel.h"
#include "mcp/protocol.h"
#include "mcp/request_span.h"
#include "runtime/call.h"

namespace labport::mcp {

// One request, from its arrival to its reply or cancellation. After either, nothing more reaches
// the client, whatever its handler still does. Thread-safe.
class Exchange {
 public:
  Exchange(Request request, Caller caller, std::shared_ptr<Channel> channel, RequestSpan span)
      : request_(std::move(request)),
        caller_(std::move(caller)),
        channel_(std::move(channel)),
        span_(std::move(span)) {}

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Caller& caller() const { return caller_; }

  // For the handler. It must not outlive the exchange.
  [[nodiscard]] Work work();

  void send(const json::object& message);
  void log(runtime::LogLevel level, std::string_view message);

  // Connects a handler's call to this request: its messages for the client, its log line and its
  // span.
  void attach(runtime::Call& call);

  void reply(Outcome outcome);

  // Both ask the handler to stop. The first gives no reply.
  void cancel();
  void interrupt(Outcome outcome);

 private:
  void report(const json::value& token, const Progress& progress);
  void finish(std::optional<Outcome> outcome);

  const Request request_;
  const Caller caller_;
  const std::shared_ptr<Channel> channel_;
  const std::chrono::steady_clock::time_point arrived_at_ = std::chrono::steady_clock::now();
  std::stop_source stop_;
  RequestSpan span_;  // Only finish() changes it, under mutex_.

  std::mutex mutex_;  // Guards all below, and orders what goes to the channel.
  bool finished_ = false;
  // Progress on the wire may only rise, so each stage counts on from the one before.
  std::string stage_;
  std::uint64_t stage_base_ = 0;
  std::uint64_t stage_done_ = 0;
  std::optional<std::uint64_t> last_sent_;
  std::chrono::steady_clock::time_point last_sent_at_;
};

}  // namespace labport::mcp
