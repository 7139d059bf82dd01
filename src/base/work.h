// How long work learns that it is no longer wanted, says how far it has come, and joins a trace.
//
// Workers call check() between units of work and pass its error up. A stop is a request: work that
// has passed its last check finishes normally. Every member may be called from any thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/reasons.h"

namespace labport {

namespace trace {
class RecordedSpan;
}  // namespace trace

struct Progress {
  std::string_view stage;
  std::uint64_t done = 0;  // Starts again from zero with each stage.
  std::optional<std::uint64_t> total;
};

struct Work {
  std::stop_token stop;
  std::function<void(const Progress&)> on_progress;  // Optional. Must be thread-safe.
  std::string account;  // Whose share of a FairLimiter it uses: see Caller::account().
  std::shared_ptr<const trace::RecordedSpan> span;  // The parent of its spans, if any: see span.h.

  [[nodiscard]] Result<void> check() const {
    if (stop.stop_requested()) return fail(kCancelled, "The call was cancelled.");
    return {};
  }

  // Fails as soon as a stop is requested.
  [[nodiscard]] Result<void> pause(std::chrono::milliseconds time) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    return check();
  }

  void report(const Progress& progress) const {
    if (on_progress) on_progress(progress);
  }

  // The same work, for a part whose own progress would only be noise.
  [[nodiscard]] Work silent() const { return {.stop = stop, .account = account, .span = span}; }
};

}  // namespace labport
