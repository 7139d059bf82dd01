// Spans and durations by OpenTelemetry's conventions for MCP. Of a client's own text, only its
// request's id and trace context are recorded: a name must be one that the server knows.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/span.h"
#include "mcp/channel.h"
#include "mcp/protocol.h"
#include "runtime/registry.h"

namespace labport::mcp {

// One request or notification. It does nothing while telemetry is off.
class RequestSpan {
 public:
  // `revision` is empty if the request has yet to settle one.
  RequestSpan(const Request& request, std::string_view revision, const runtime::Registry& registry,
              Channel& channel);

  [[nodiscard]] const trace::Span& span() const { return span_; }

  // Call one of these, and then end(), which can wait until the reply has gone.
  void note_outcome(const Outcome& outcome);
  void note_cancelled();
  void end();

 private:
  // A duration has these too.
  void add(std::string_view key, std::string value);
  void fail(std::string error_type);
  [[nodiscard]] std::vector<trace::Attribute> shared_attributes() const;

  trace::Span span_;
  std::vector<std::pair<std::string_view, std::string>> shared_;
  std::chrono::steady_clock::time_point began_at_;
};

// `transport` is that of its Peer.
void measure_session(std::string_view transport, std::chrono::steady_clock::time_point began_at);

}  // namespace labport::mcp
