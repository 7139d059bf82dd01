#include "telemetry/module.h"

#include <opentelemetry/exporters/otlp/otlp_http_exporter_factory.h>
#include <opentelemetry/exporters/otlp/otlp_http_metric_exporter_factory.h>
#include <opentelemetry/sdk/common/global_log_handler.h>
#include <opentelemetry/sdk/metrics/export/periodic_exporting_metric_reader_factory.h>
#include <opentelemetry/sdk/metrics/meter_provider_factory.h>
#include <opentelemetry/sdk/metrics/view/view_registry.h>
#include <opentelemetry/sdk/trace/batch_span_processor_factory.h>
#include <opentelemetry/sdk/trace/samplers/parent_factory.h>
#include <opentelemetry/sdk/trace/samplers/trace_id_ratio_factory.h>
#include <opentelemetry/sdk/trace/tracer_provider_factory.h>
#include <opentelemetry/trace/propagation/http_trace_context.h>

#include <algorithm>
#include <array>
#include <future>
#include <vector>

#include "base/version.h"

namespace labport::telemetry {
namespace {

namespace otel = opentelemetry;
namespace otlp = opentelemetry::exporter::otlp;
namespace sdk = opentelemetry::sdk;

using OtelText = otel::nostd::string_view;
using OtelAttributes = std::vector<std::pair<OtelText, otel::common::AttributeValue>>;

OtelText otel_text(std::string_view text) { return {text.data(), text.size()}; }

otel::common::AttributeValue otel_value(const trace::Attribute& attribute) {
  if (const auto* text = std::get_if<std::string_view>(&attribute.value)) return otel_text(*text);
  return std::get<std::int64_t>(attribute.value);
}

OtelAttributes otel_attributes(std::span<const trace::Attribute> attributes) {
  OtelAttributes converted;
  converted.reserve(attributes.size());
  for (const trace::Attribute& one : attributes) {
    converted.emplace_back(otel_text(one.key), otel_value(one));
  }
  return converted;
}

// The two W3C headers, for the SDK to read or write.
struct TraceHeaders final : otel::context::propagation::TextMapCarrier {
  [[nodiscard]] OtelText Get(OtelText key) const noexcept override {
    return otel_text(key == "traceparent" ? given.traceparent : given.tracestate);
  }
  void Set(OtelText key, OtelText value) noexcept override {
    if (key == "traceparent") written_traceparent.assign(value.data(), value.size());
  }

  trace::RemoteSpan given;
  std::string written_traceparent;
};

otel::trace::SpanContext context_of(trace::RemoteSpan remote) {
  // W3C lets a longer state be dropped, and each span would keep a copy.
  constexpr std::size_t kLongestState = 512;
  if (remote.traceparent.empty()) return otel::trace::SpanContext::GetInvalid();
  if (remote.tracestate.size() > kLongestState) remote.tracestate = {};
  TraceHeaders headers;
  headers.given = remote;
  otel::context::Context none;
  const auto found = otel::trace::propagation::HttpTraceContext().Extract(headers, none);
  return otel::trace::GetSpan(found)->GetContext();
}

class SdkSpan final : public trace::RecordedSpan {
 public:
  explicit SdkSpan(otel::nostd::shared_ptr<otel::trace::Span> span) : span_(std::move(span)) {}

  void set(const trace::Attribute& attribute) override {
    span_->SetAttribute(otel_text(attribute.key), otel_value(attribute));
  }
  void set_failed() override { span_->SetStatus(otel::trace::StatusCode::kError); }
  void end() override { span_->End(); }

  [[nodiscard]] std::string trace_id() const override {
    std::array<char, std::size_t{2} * otel::trace::TraceId::kSize> digits{};
    context().trace_id().ToLowerBase16(digits);
    return {digits.begin(), digits.end()};
  }

  [[nodiscard]] std::string traceparent() const override {
    TraceHeaders headers;
    otel::context::Context none;
    otel::trace::propagation::HttpTraceContext().Inject(headers, otel::trace::SetSpan(none, span_));
    return headers.written_traceparent;
  }

  [[nodiscard]] otel::trace::SpanContext context() const { return span_->GetContext(); }

 private:
  otel::nostd::shared_ptr<otel::trace::Span> span_;
};

// Takes the SDK's own warnings and errors, which it would print once for each loss.
class ProblemHandler final : public sdk::common::internal_log::LogHandler {
 public:
  explicit ProblemHandler(std::function<void(std::string_view)> on_problem)
      : on_problem_(std::move(on_problem)) {}

  void Handle(sdk::common::internal_log::LogLevel /*level*/, const char* /*file*/, int /*line*/,
              const char* message, const sdk::common::AttributeMap& /*more*/) noexcept override {
    // The collector's reply follows these marks, and may repeat our headers. So does a URL's query.
    const std::string_view text = message != nullptr ? message : "";
    on_problem_(text.substr(0, std::min(text.find("Header:"), text.find_first_of("\"?"))));
  }

 private:
  std::function<void(std::string_view)> on_problem_;
};

// What is not set here, such as a client's certificate, the SDK reads from the environment.
template <class Options>
Options exporter_options(const Destination& destination, const Config& config) {
  Options options;
  options.url = destination.url;
  options.content_type = destination.as_json ? otlp::HttpRequestContentType::kJson
                                             : otlp::HttpRequestContentType::kBinary;
  options.compression = "none";  // conda-forge builds the SDK without gzip.
  options.http_headers = {destination.headers.begin(), destination.headers.end()};
  options.timeout = destination.timeout;
  options.ssl_ca_cert_path = config.ca_file;
  options.ssl_ca_cert_string = config.ca_pem;
  return options;
}

sdk::resource::Resource resource_of(const Config& config) {
  sdk::resource::ResourceAttributes attributes;
  for (const auto& [key, value] : config.resource) attributes.SetAttribute(key, otel_text(value));
  return sdk::resource::Resource::Create(attributes);
}

std::unique_ptr<sdk::trace::TracerProvider> start_traces(const Config& config) {
  std::vector<std::unique_ptr<sdk::trace::SpanProcessor>> processors;
  if (!config.traces.url.empty()) {
    sdk::trace::BatchSpanProcessorOptions batches;
    batches.max_queue_size = config.queued_spans;
    batches.max_export_batch_size = std::min(batches.max_export_batch_size, config.queued_spans);
    batches.schedule_delay_millis = config.span_delay;
    processors.push_back(sdk::trace::BatchSpanProcessorFactory::Create(
        otlp::OtlpHttpExporterFactory::Create(
            exporter_options<otlp::OtlpHttpExporterOptions>(config.traces, config)),
        batches));
  }
  auto sampler = sdk::trace::TraceIdRatioBasedSamplerFactory::Create(config.sampled_share);
  if (config.follows_parent) {
    sampler = sdk::trace::ParentBasedSamplerFactory::Create(std::move(sampler));
  }
  return sdk::trace::TracerProviderFactory::Create(std::move(processors), resource_of(config),
                                                   std::move(sampler));
}

std::unique_ptr<sdk::metrics::MeterProvider> start_metrics(const Config& config) {
  using sdk::metrics::InstrumentSelector;
  const auto buckets = std::make_shared<sdk::metrics::HistogramAggregationConfig>();
  buckets->boundaries_ = {0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300};
  auto provider = sdk::metrics::MeterProviderFactory::Create(
      std::make_unique<sdk::metrics::ViewRegistry>(), resource_of(config));
  provider->AddView(
      std::make_unique<InstrumentSelector>(sdk::metrics::InstrumentType::kHistogram, "*", ""),
      std::make_unique<sdk::metrics::MeterSelector>("", "", ""),
      std::make_unique<sdk::metrics::View>("", "", sdk::metrics::AggregationType::kHistogram,
                                           buckets));
  if (config.metrics.url.empty()) return provider;
  sdk::metrics::PeriodicExportingMetricReaderOptions reading;
  reading.export_interval_millis = config.metric_interval;
  // The SDK ignores both unless this is the shorter.
  reading.export_timeout_millis = config.metric_interval - std::chrono::milliseconds(1);
  provider->AddMetricReader(sdk::metrics::PeriodicExportingMetricReaderFactory::Create(
      otlp::OtlpHttpMetricExporterFactory::Create(
          exporter_options<otlp::OtlpHttpMetricExporterOptions>(config.metrics, config)),
      reading));
  return provider;
}

class SdkRecorder final : public trace::Recorder {
 public:
  explicit SdkRecorder(const Config& config)
      : traces_(start_traces(config)),
        metrics_(start_metrics(config)),
        tracer_(traces_->GetTracer(otel_text(kProgramName), otel_text(kVersion))),
        meter_(metrics_->GetMeter(otel_text(kProgramName), otel_text(kVersion))),
        operations_(meter_->CreateDoubleHistogram("mcp.server.operation.duration",
                                                  "From a message's arrival to its answer.", "s")),
        sessions_(meter_->CreateDoubleHistogram("mcp.server.session.duration",
                                                "From a session's start to its end.", "s")) {}

  std::shared_ptr<trace::RecordedSpan> start(const trace::SpanStart& span) override {
    using enum otel::trace::SpanKind;
    constexpr std::array kKinds{kInternal, kServer, kClient};
    otel::trace::StartSpanOptions options;
    options.kind = kKinds.at(std::to_underlying(span.kind));
    const auto* parent = dynamic_cast<const SdkSpan*>(span.parent);
    options.parent = parent != nullptr ? parent->context() : context_of(span.remote_parent);
    std::vector<std::pair<otel::trace::SpanContext, OtelAttributes>> links;
    if (otel::trace::SpanContext linked = context_of(span.link); linked.IsValid()) {
      links.emplace_back(std::move(linked), OtelAttributes());
    }
    return std::make_shared<SdkSpan>(
        tracer_->StartSpan(otel_text(span.name), otel_attributes(span.attributes), links, options));
  }

  void measure(trace::Duration what, std::chrono::duration<double> time,
               std::span<const trace::Attribute> attributes) override {
    (what == trace::Duration::operation ? operations_ : sessions_)
        ->Record(time.count(), otel_attributes(attributes), otel::context::Context());
  }

  bool flush(std::chrono::milliseconds patience) override {
    auto sent_metrics = std::async(std::launch::async | std::launch::deferred,
                                   [&] { return metrics_->ForceFlush(patience); });
    const bool sent_traces = traces_->ForceFlush(patience);
    return sent_metrics.get() && sent_traces;
  }

 private:
  using Histogram = otel::nostd::unique_ptr<otel::metrics::Histogram<double>>;

  const std::unique_ptr<sdk::trace::TracerProvider> traces_;
  const std::unique_ptr<sdk::metrics::MeterProvider> metrics_;
  const otel::nostd::shared_ptr<otel::trace::Tracer> tracer_;
  const otel::nostd::shared_ptr<otel::metrics::Meter> meter_;
  const Histogram operations_;
  const Histogram sessions_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] trace::Recorder* labport_start_recorder(
    const Config& config) {
  using sdk::common::internal_log::GlobalLogHandler;
  GlobalLogHandler::SetLogHandler(std::shared_ptr<sdk::common::internal_log::LogHandler>(
      std::make_shared<ProblemHandler>(config.on_problem)));
  GlobalLogHandler::SetLogLevel(sdk::common::internal_log::LogLevel::Warning);
  return std::make_unique<SdkRecorder>(config).release();
}

extern "C" [[gnu::visibility("default")]] const char* labport_module_version() {
  return kVersion.data();  // NOLINT(*-stringview-data-usage): it views a whole literal.
}

static_assert(std::is_same_v<decltype(&labport_start_recorder), StartRecorder>);
static_assert(std::is_same_v<decltype(&labport_module_version), ModuleVersion>);

}  // namespace labport::telemetry
