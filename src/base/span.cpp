#include "base/span.h"

#include <atomic>

namespace labport::trace {
namespace {

std::atomic<Recorder*> the_recorder = nullptr;

}  // namespace

Recorder* recorder() { return the_recorder.load(std::memory_order_acquire); }

void set_recorder(Recorder* recorder) { the_recorder.store(recorder, std::memory_order_release); }

Span::Span(const SpanStart& start) {
  if (Recorder* const target = recorder()) recorded_ = target->start(start);
}

Span Span::within(const Work& work, std::string_view name,
                  std::initializer_list<Attribute> attributes, Kind kind) {
  if (!work.span) return {};
  return Span({.name = name, .kind = kind, .attributes = attributes, .parent = work.span.get()});
}

Span Span::within_or_root(const Work& work, std::string_view name,
                          std::initializer_list<Attribute> attributes) {
  return Span({.name = name, .attributes = attributes, .parent = work.span.get()});
}

Work Span::carried_by(Work work) const {
  if (recorded_) work.span = recorded_;
  return work;
}

void Span::set(const Attribute& attribute) const {
  if (recorded_) recorded_->set(attribute);
}

void Span::fail(std::string_view error_type) const {
  if (!recorded_) return;
  recorded_->set({.key = "error.type", .value = error_type});
  recorded_->set_failed();
}

void Span::end() const {
  if (recorded_) recorded_->end();
}

}  // namespace labport::trace
