// Spans of a trace, which any library can make. While telemetry is off they do nothing.
//
//   const trace::Span span = trace::Span::within(work, "step");
//   return span.noting(take_step(span.carried_by(work)));
#pragma once

#include <initializer_list>
#include <memory>
#include <string_view>

#include "base/error.h"
#include "base/trace_recorder.h"
#include "base/work.h"

namespace labport::trace {

// Null while telemetry is off. It is set once, before any other thread asks, and is never freed.
[[nodiscard]] Recorder* recorder();
void set_recorder(Recorder* recorder);

// Ends when it is destroyed.
class Span {
 public:
  Span() = default;
  explicit Span(const SpanStart& start);

  // A part of the work's span. It does nothing if the work has none.
  [[nodiscard]] static Span within(const Work& work, std::string_view name,
                                   std::initializer_list<Attribute> attributes = {},
                                   Kind kind = Kind::internal);

  // The same, but it begins a trace if the work has no span.
  [[nodiscard]] static Span within_or_root(const Work& work, std::string_view name,
                                           std::initializer_list<Attribute> attributes = {});

  // For reading a user's file. Its name is an argument, so only its size is recorded.
  [[nodiscard]] static Span reading(const Work& work, std::string_view name, std::uint64_t bytes) {
    return within(work, name, {{"file.size", static_cast<std::int64_t>(bytes)}});
  }

  Span(Span&&) noexcept = default;
  Span& operator=(Span&& other) noexcept {
    std::swap(recorded_, other.recorded_);
    return *this;
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() { end(); }

  explicit operator bool() const { return recorded_ != nullptr; }
  [[nodiscard]] const std::shared_ptr<RecordedSpan>& recorded() const { return recorded_; }

  // The same work, whose further spans are parts of this one.
  [[nodiscard]] Work carried_by(Work work) const;

  void set(const Attribute& attribute) const;
  void fail(std::string_view error_type) const;
  void end() const;

  // Records a failure's reason, but not its message, which may quote an argument.
  template <class T>
  [[nodiscard]] Result<T> noting(Result<T> result) const {
    if (!result) fail(result.error().reason.id);
    return result;
  }

 private:
  std::shared_ptr<RecordedSpan> recorded_;
};

}  // namespace labport::trace
