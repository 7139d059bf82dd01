#include "app/telemetry.h"

#include <mutex>

#include "base/platform.h"
#include "base/span.h"
#include "base/version.h"
#include "runtime/log.h"

namespace labport::app {

// Thread-safe.
class Telemetry::ProblemLog {
 public:
  explicit ProblemLog(std::unique_ptr<runtime::Log> log) : log_(std::move(log)) {}

  void report(std::string_view cause) {
    constexpr std::chrono::minutes kRecovery{10};
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    const auto before = std::exchange(last_problem_at_, now);
    if (!log_ || (before && now - *before < kRecovery)) return;
    log_->write(runtime::LogLevel::warning, "telemetry_lost",
                {{"message", "Some telemetry did not reach the collector. Calls are unaffected."},
                 {"cause", cause}});
  }

  // Writes what is pending. Later problems are not logged.
  void close() {
    const std::scoped_lock lock(mutex_);
    log_.reset();
  }

 private:
  std::mutex mutex_;  // Guards all below.
  std::unique_ptr<runtime::Log> log_;
  std::optional<std::chrono::steady_clock::time_point> last_problem_at_;
};

Result<std::unique_ptr<Telemetry>> Telemetry::start(const Settings& settings) {
  void* library = TRY(platform::load_library(telemetry::kModuleName, kTelemetryMissing)
                          .transform_error([](Error error) {
                            error.message.insert(0, "OTEL_ENABLED needs the telemetry module. ");
                            return error;
                          }));
  const auto start_recorder =
      platform::library_function<telemetry::StartRecorder>(library, telemetry::kStartRecorder);
  const auto version =
      platform::library_function<telemetry::ModuleVersion>(library, telemetry::kModuleVersion);
  if (start_recorder == nullptr || version == nullptr || version() != kVersion) {
    return fail(kTelemetryMissing,
                "OTEL_ENABLED needs the telemetry module of labport {}, but another was found. "
                "Install the program and its libraries together.",
                kVersion);
  }
  auto log = std::make_unique<runtime::Log>();
  if (settings.telemetry.log_level != OtelLogLevel::none) {
    log->add_standard_error(settings.log.least);
    TRY(log->add_file(settings.log));
  }
  const auto problems = std::make_shared<ProblemLog>(std::move(log));
  telemetry::Config config = module_config(settings.telemetry, settings.outbound);
  config.on_problem = std::bind_front(&ProblemLog::report, problems);
  trace::set_recorder(start_recorder(config));
  return std::unique_ptr<Telemetry>(new Telemetry(problems));
}

Telemetry::~Telemetry() {
  constexpr std::chrono::milliseconds kPatience{750};
  if (!trace::recorder()->flush(kPatience)) problems_->report("It did not answer before the end.");
  problems_->close();
}

}  // namespace labport::app
