#include "app/settings/telemetry_settings.h"

#include <ranges>

#include "app/settings/found_files.h"
#include "app/settings/special_parsers.h"
#include "app/settings/table.h"
#include "base/text.h"
#include "base/version.h"

namespace labport::app {
namespace {

// `KEY=VALUE,KEY=VALUE`, with percent-encoded values. An error never repeats the text.
SettingParser key_value_list(std::map<std::string, std::string>& member, bool secret) {
  const auto set = [&member](const std::string& given) -> Result<void> {
    const auto is_control = [](unsigned char c) { return c < ' '; };
    for (const auto part : std::views::split(given, ',')) {
      const std::string_view pair = trim(std::string_view(part));
      if (pair.empty()) continue;
      const std::size_t equals = pair.find('=');
      if (equals == 0 || equals == std::string_view::npos ||
          std::ranges::any_of(net::percent_decode(pair), is_control)) {
        return fail(kInvalidSetting, "must be KEY=VALUE,KEY=VALUE, with no control character.");
      }
      member[std::string(trim(pair.substr(0, equals)))] =
          net::percent_decode(trim(pair.substr(equals + 1)));
    }
    return {};
  };
  return {.type = secret ? "Secret `KEY=VALUE` list" : "`KEY=VALUE` list",
          .set = set,
          .secret = secret};
}

SettingParser otlp_protocol(std::optional<bool>& as_json) {
  return parsers::one_of({"http/protobuf", "http/json"}, 0,
                         [&as_json](std::size_t chosen) { as_json = chosen == 1; });
}

SettingParser sampled_share(double& member) {
  return {.type = "Number from 0 to 1",
          .initial = fmt::to_string(member),
          .set = [&member](const std::string& given) -> Result<void> {
            const double share = parse_finite(trim(given)).value_or(-1);
            if (share < 0 || share > 1) return parsers::must_be(given, "a number from 0 to 1");
            member = share;
            return {};
          }};
}

telemetry::Destination destination_of(const TelemetrySettings& settings, const OtlpSettings& own,
                                      std::string_view path) {
  telemetry::Destination made{.as_json = own.as_json.value_or(settings.both.as_json == true),
                              .timeout = settings.timeout};
  if (own.exporter == OtelExporter::none) return made;
  if (own.endpoint) {
    made.url = own.endpoint->text;
  } else if (const auto& base = settings.both.endpoint) {
    const std::string whole = base->redacted();
    const std::string query = base->text.substr(std::min(base->text.find('?'), base->text.size()));
    made.url = fmt::format("{}{}{}{}", whole, whole.ends_with('/') ? "" : "/", path, query);
  }
  // A signal's own headers replace those for both, so that a key for one collector stays there.
  for (const auto& [name, value] : own.headers.empty() ? settings.both.headers : own.headers) {
    made.headers[name] = net::percent_encode(value);
  }
  return made;
}

}  // namespace

Section telemetry_switch_section(TelemetrySettings& settings) {
  return {.title = "Turning telemetry on",
          .feature = Feature::always,
          .rows = {
              {"OTEL_ENABLED", parsers::boolean(settings.enabled),
               "Loads the module for [traces and metrics](telemetry.md)"},
              {"OTEL_SDK_DISABLED", parsers::boolean(settings.sdk_disabled), "Overrides that"},
          }};
}

Section telemetry_section(TelemetrySettings& settings) {
  using parsers::choice;
  using parsers::duration;
  using parsers::url;
  return {
      .title = "Telemetry",
      .feature = Feature::telemetry,
      .rows = {
          {"OTEL_EXPORTER_OTLP_ENDPOINT", url(settings.both.endpoint),
           "The collector. `/v1/traces` and `/v1/metrics` are added", "Nothing is sent"},
          {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", url(settings.traces.endpoint),
           "The whole URL for traces"},
          {"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", url(settings.metrics.endpoint),
           "The whole URL for metrics"},
          {"OTEL_TRACES_EXPORTER", choice(settings.traces.exporter), "`none` sends no traces"},
          {"OTEL_METRICS_EXPORTER", choice(settings.metrics.exporter), "`none` sends no metrics"},
          {"OTEL_EXPORTER_OTLP_PROTOCOL", otlp_protocol(settings.both.as_json),
           "The encoding. There is no gRPC"},
          {"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", otlp_protocol(settings.traces.as_json),
           "The same for traces alone"},
          {"OTEL_EXPORTER_OTLP_METRICS_PROTOCOL", otlp_protocol(settings.metrics.as_json),
           "The same for metrics alone"},
          {"OTEL_EXPORTER_OTLP_HEADERS", key_value_list(settings.both.headers, true),
           "Headers for the collector, with percent-encoded values"},
          {"OTEL_EXPORTER_OTLP_TRACES_HEADERS", key_value_list(settings.traces.headers, true),
           "In place of those, for traces"},
          {"OTEL_EXPORTER_OTLP_METRICS_HEADERS", key_value_list(settings.metrics.headers, true),
           "In place of those, for metrics"},
          {"OTEL_EXPORTER_OTLP_TIMEOUT", duration(settings.timeout), "One export"},
          {"OTEL_EXPORTER_OTLP_CERTIFICATE", parsers::pem_file(settings.ca_pem),
           "The only authorities to trust for the collector", "Those of other requests"},
          {"OTEL_SERVICE_NAME", parsers::text(settings.service_name), "`service.name`",
           "`labport`"},
          {"OTEL_SERVICE_VERSION", parsers::text(settings.service_version), "`service.version`",
           "labport's"},
          {"OTEL_RESOURCE_ATTRIBUTES", key_value_list(settings.resource, false),
           "Further attributes of the service"},
          {"OTEL_TRACES_SAMPLER", choice(settings.sampler), "Which traces are kept"},
          {"OTEL_TRACES_SAMPLER_ARG", sampled_share(settings.sampled_share),
           "The share that a ratio keeps"},
          {"OTEL_BSP_MAX_QUEUE_SIZE", parsers::count(settings.queued_spans, {.max = 1'000'000}),
           "Spans waiting to be sent; further ones are dropped"},
          {"OTEL_BSP_SCHEDULE_DELAY", duration(settings.span_delay),
           "The longest that a span waits"},
          {"OTEL_METRIC_EXPORT_INTERVAL", duration(settings.metric_interval, 10),
           "The time between exports of metrics"},
          {"OTEL_LOG_LEVEL", choice(settings.log_level),
           "`none` leaves out the line about a failing collector"},
      }};
}

Result<void> check_telemetry(const GivenValues& given, std::vector<std::string>& warnings) {
  TelemetrySettings unused;
  bool has_endpoint = false;
  for (const char* signal : {"", "TRACES_", "METRICS_"}) {
    const GivenValue* endpoint = given.find(fmt::format("OTEL_EXPORTER_OTLP_{}ENDPOINT", signal));
    TRY(check_destination(given, endpoint, telemetry_section(unused)));
    has_endpoint = has_endpoint || endpoint != nullptr;
  }
  if (!has_endpoint) {
    warnings.push_back(given.find("OTEL_ENABLED")
                           ->remark("sends nothing until OTEL_EXPORTER_OTLP_ENDPOINT is set."));
  }
  return {};
}

telemetry::Config module_config(const TelemetrySettings& settings,
                                const net::ClientSettings& outbound) {
  using enum OtelSampler;
  net::CaCertificates trusted{.pem = settings.ca_pem};
  if (trusted.pem.empty()) trusted = net::find_ca_certificates(outbound);
  const OtelSampler sampler = settings.sampler;
  double share = settings.sampled_share;
  if (sampler == always_on || sampler == parentbased_always_on) share = 1;
  if (sampler == always_off || sampler == parentbased_always_off) share = 0;
  telemetry::Config config{.traces = destination_of(settings, settings.traces, "v1/traces"),
                           .metrics = destination_of(settings, settings.metrics, "v1/metrics"),
                           .ca_file = trusted.file,
                           .ca_pem = trusted.pem,
                           .resource = settings.resource,
                           .sampled_share = share,
                           .follows_parent = enum_name(sampler).starts_with("parentbased"),
                           .queued_spans = settings.queued_spans,
                           .span_delay = settings.span_delay,
                           .metric_interval = settings.metric_interval};
  const auto describe = [&](const char* key, const std::string& given, std::string_view usual) {
    if (!given.empty()) config.resource[key] = given;
    config.resource.emplace(key, usual);
  };
  describe("service.name", settings.service_name, kProgramName);
  describe("service.version", settings.service_version, kVersion);
  return config;
}

}  // namespace labport::app
