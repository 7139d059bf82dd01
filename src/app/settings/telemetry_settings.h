// OpenTelemetry's variables, and how they become the module's configuration.
#pragma once

#include <boost/describe/enum.hpp>
#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "app/settings/given_values.h"
#include "net/settings.h"
#include "net/url.h"
#include "telemetry/module.h"

namespace labport::app {

struct Section;

BOOST_DEFINE_FIXED_ENUM_CLASS(OtelExporter, std::uint8_t, otlp, none)
BOOST_DEFINE_FIXED_ENUM_CLASS(OtelLogLevel, std::uint8_t, none, error, warn, info, debug, verbose,
                              all)
BOOST_DEFINE_FIXED_ENUM_CLASS(OtelSampler, std::uint8_t, parentbased_traceidratio,
                              parentbased_always_on, parentbased_always_off, traceidratio,
                              always_on, always_off)

// What may be set for traces, for metrics, or for both.
struct OtlpSettings {
  std::optional<net::Url> endpoint;
  std::optional<bool> as_json;
  std::map<std::string, std::string> headers;
  OtelExporter exporter = OtelExporter::otlp;
};

struct TelemetrySettings {
  bool enabled = false;
  bool sdk_disabled = false;
  OtlpSettings both;
  OtlpSettings traces;
  OtlpSettings metrics;
  std::chrono::milliseconds timeout{10'000};
  std::string ca_pem;
  std::string service_name;
  std::string service_version;
  std::map<std::string, std::string> resource;
  OtelSampler sampler = OtelSampler::parentbased_traceidratio;
  double sampled_share = 1;
  std::size_t queued_spans = 2048;
  std::chrono::milliseconds span_delay{5000};
  std::chrono::milliseconds metric_interval{15'000};
  OtelLogLevel log_level = OtelLogLevel::info;

  [[nodiscard]] bool is_on() const { return enabled && !sdk_disabled; }
};

// The rows of the settings table. The first two are always read, and the rest only if it is on.
[[nodiscard]] Section telemetry_switch_section(TelemetrySettings& settings);
[[nodiscard]] Section telemetry_section(TelemetrySettings& settings);

// Refuses an endpoint from a found file beside headers from elsewhere, and warns if there is no
// endpoint at all.
[[nodiscard]] Result<void> check_telemetry(const GivenValues& given,
                                           std::vector<std::string>& warnings);

// All but `on_problem`.
[[nodiscard]] telemetry::Config module_config(const TelemetrySettings& settings,
                                              const net::ClientSettings& outbound);

}  // namespace labport::app
