#include "mcp/http/metrics.h"

namespace labport::mcp::http {
namespace {

// Writes a metric's description, then its samples.
class Family {
 public:
  Family(std::string& out, std::string_view name, std::string_view type, std::string_view help)
      : out_(out), name_(name) {
    out_ += fmt::format("# HELP labport_{0} {1}\n# TYPE labport_{0} {2}\n", name, help, type);
  }

  // `rest` is what follows the name: a suffix, labels and the value.
  template <class... Args>
  void add(fmt::format_string<Args...> rest, Args&&... args) {
    out_ += fmt::format("labport_{}{}\n", name_, fmt::format(rest, std::forward<Args>(args)...));
  }

 private:
  std::string& out_;
  std::string_view name_;
};

}  // namespace

void Metrics::count_call(const CallRecord& call) {
  const double seconds = std::chrono::duration<double>(call.took).count();
  const std::scoped_lock lock(mutex_);
  ToolCounts& counts = tools_[call.tool.empty() ? "(unknown)" : call.tool];
  ++counts.calls;
  counts.seconds += seconds;
  for (std::size_t i = 0; i < kBucketSeconds.size(); ++i) {
    if (seconds <= kBucketSeconds.at(i)) ++counts.within.at(i);
  }
  if (!call.reason.empty()) ++counts.errors[call.reason];
}

void Metrics::count_response(unsigned status) {
  const std::scoped_lock lock(mutex_);
  ++responses_[status];
}

std::string Metrics::render(const Gauges& gauges) const {
  const std::scoped_lock lock(mutex_);
  std::string out;
  Family calls(out, "tool_calls_total", "counter", "Tool calls that have ended.");
  for (const auto& [tool, counts] : tools_) calls.add(R"({{tool="{}"}} {})", tool, counts.calls);
  Family errors(out, "tool_errors_total", "counter", "Tool calls that failed or were cancelled.");
  for (const auto& [tool, counts] : tools_) {
    for (const auto& [reason, count] : counts.errors) {
      errors.add(R"({{tool="{}",reason="{}"}} {})", tool, reason, count);
    }
  }
  Family latency(out, "tool_call_seconds", "histogram", "From a call's arrival to its result.");
  for (const auto& [tool, counts] : tools_) {
    for (std::size_t i = 0; i < kBucketSeconds.size(); ++i) {
      latency.add(R"(_bucket{{tool="{}",le="{}"}} {})", tool, kBucketSeconds.at(i),
                  counts.within.at(i));
    }
    latency.add(R"(_bucket{{tool="{}",le="+Inf"}} {})", tool, counts.calls);
    latency.add(R"(_sum{{tool="{}"}} {})", tool, counts.seconds);
    latency.add(R"(_count{{tool="{}"}} {})", tool, counts.calls);
  }
  Family responses(out, "http_responses_total", "counter",
                   "Responses. 499: the client left first.");
  for (const auto& [status, count] : responses_)
    responses.add(R"({{status="{}"}} {})", status, count);
  Family(out, "sessions", "gauge", "Open sessions.").add(" {}", gauges.sessions);
  Family(out, "connections", "gauge", "Open connections.").add(" {}", gauges.connections);
  return out;
}

}  // namespace labport::mcp::http
