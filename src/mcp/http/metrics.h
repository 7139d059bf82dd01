#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "mcp/channel.h"

namespace labport::mcp::http {

// Counters for Prometheus. No label holds a client's text, so there are few series and nothing to
// escape. Thread-safe.
class Metrics {
 public:
  struct Gauges {
    std::size_t sessions = 0;
    std::size_t connections = 0;
  };

  void count_call(const CallRecord& call);
  void count_response(unsigned status);

  // In the text exposition format.
  [[nodiscard]] std::string render(const Gauges& gauges) const;

 private:
  static constexpr std::array kBucketSeconds{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0};

  struct ToolCounts {
    std::uint64_t calls = 0;
    double seconds = 0;
    std::array<std::uint64_t, kBucketSeconds.size()> within{};
    std::map<std::string_view, std::uint64_t> errors;  // By reason.
  };

  mutable std::mutex mutex_;  // Guards all below.
  std::map<std::string_view, ToolCounts> tools_;
  std::map<unsigned, std::uint64_t> responses_;
};

}  // namespace labport::mcp::http
