// Turns traces and metrics on for the whole process.
#pragma once

#include <memory>

#include "app/settings/settings.h"

namespace labport::app {

inline constexpr Reason kTelemetryMissing{
    .id = "telemetry_missing",
    .code = ErrorCode::configuration,
    .hint = "Install labport whole, with its lib folder, or unset OTEL_ENABLED."};

// A collector that fails costs one line in the log, and no more until it has long been well.
class Telemetry {
 public:
  // Loads the module. Call it once in a process, before any tool runs. From then on the process
  // must end with std::_Exit: see telemetry/module.h.
  [[nodiscard]] static Result<std::unique_ptr<Telemetry>> start(const Settings& settings);

  Telemetry(const Telemetry&) = delete;
  Telemetry& operator=(const Telemetry&) = delete;
  Telemetry(Telemetry&&) = delete;
  Telemetry& operator=(Telemetry&&) = delete;

  // Sends what is waiting, but waits only briefly for the collector.
  ~Telemetry();

 private:
  class ProblemLog;
  explicit Telemetry(std::shared_ptr<ProblemLog> problems) : problems_(std::move(problems)) {}

  std::shared_ptr<ProblemLog> problems_;  // Shared with the module's threads.
};

}  // namespace labport::app
