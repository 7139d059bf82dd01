// What receives spans and durations. The one implementation is in a module that is loaded at run
// time, so this header may use nothing but the standard library. To make a span, see span.h.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace labport::trace {

// Its text is copied. It must never be an argument, a result, SQL or a secret.
struct Attribute {
  std::string_view key;
  std::variant<std::string_view, std::int64_t> value;
};

enum class Kind : std::uint8_t { internal, server, client };

// Thread-safe. After end() it ignores changes, but can still be a parent.
class RecordedSpan {
 public:
  RecordedSpan() = default;
  RecordedSpan(const RecordedSpan&) = delete;
  RecordedSpan& operator=(const RecordedSpan&) = delete;
  RecordedSpan(RecordedSpan&&) = delete;
  RecordedSpan& operator=(RecordedSpan&&) = delete;
  virtual ~RecordedSpan() = default;

  virtual void set(const Attribute& attribute) = 0;
  virtual void set_failed() = 0;
  virtual void end() = 0;

  [[nodiscard]] virtual std::string trace_id() const = 0;     // In hexadecimal.
  [[nodiscard]] virtual std::string traceparent() const = 0;  // As the W3C header has it.
};

// Another program's span, as the two W3C headers give it. One that is malformed counts as none.
struct RemoteSpan {
  std::string_view traceparent;
  std::string_view tracestate;
};

struct SpanStart {
  std::string_view name;
  Kind kind = Kind::internal;
  std::span<const Attribute> attributes;
  const RecordedSpan* parent = nullptr;
  RemoteSpan remote_parent;  // If there is no `parent`.
  RemoteSpan link;
};

// The histograms mcp.server.operation.duration and mcp.server.session.duration.
enum class Duration : std::uint8_t { operation, session };

// Thread-safe. Only flush() waits for the network.
class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  Recorder(Recorder&&) = delete;
  Recorder& operator=(Recorder&&) = delete;
  virtual ~Recorder() = default;

  [[nodiscard]] virtual std::shared_ptr<RecordedSpan> start(const SpanStart& span) = 0;

  // Each distinct set of attributes is kept for good, so none may hold a client's own text.
  virtual void measure(Duration what, std::chrono::duration<double> time,
                       std::span<const Attribute> attributes) = 0;

  // Sends what is waiting. False if that took longer than `patience`.
  virtual bool flush(std::chrono::milliseconds patience) = 0;
};

}  // namespace labport::trace
