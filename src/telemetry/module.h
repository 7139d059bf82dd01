// The entry to the telemetry module, which holds the OpenTelemetry SDK. The module links none of
// labport's libraries, so this header may use nothing but the standard library.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/trace_recorder.h"

namespace labport::telemetry {

// Where traces or metrics go, by OTLP over HTTP.
struct Destination {
  std::string url;  // If empty, they are not sent.
  bool as_json = false;
  std::map<std::string, std::string> headers;  // With percent-encoded values.
  std::chrono::milliseconds timeout{};
};

struct Config {
  Destination traces;
  Destination metrics;
  std::string ca_file;  // The authorities to trust, as a file or else as text.
  std::string ca_pem;
  std::map<std::string, std::string> resource;
  double sampled_share = 1;
  bool follows_parent = true;  // A caller's decision to sample then overrides the share.
  std::size_t queued_spans = 0;
  std::chrono::milliseconds span_delay{};
  std::chrono::milliseconds metric_interval{};
  // Called on any thread, for as long as the process lasts, whenever something is lost. The text
  // holds no header and no reply.
  std::function<void(std::string_view)> on_problem;
};

// The recorder is never to be destroyed, as the SDK would then wait for the collector without any
// limit. For the same reason its threads outlast main(), which must end with std::_Exit.
using StartRecorder = trace::Recorder* (*)(const Config&);
inline constexpr std::string_view kModuleName = "labport_telemetry";
inline constexpr const char* kStartRecorder = "labport_start_recorder";

// The version of labport that the module was built for. No other may call its StartRecorder.
using ModuleVersion = const char* (*)();
inline constexpr const char* kModuleVersion = "labport_module_version";

}  // namespace labport::telemetry
