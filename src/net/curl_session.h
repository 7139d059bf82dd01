// One request and its response, on libcurl. For net/ alone.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>

#include "base/error.h"
#include "net/message.h"
#include "net/settings.h"
#include "net/url.h"

namespace labport::net {

// One step of a request: the first URL, or one that a redirect led to.
struct Hop {
  std::string method;
  Url url;
  Headers headers;
  std::string_view body;
  bool public_only = true;  // Private and loopback addresses are refused.
  bool repeatable = false;
  std::chrono::steady_clock::time_point deadline;
  std::optional<std::size_t> max_reply_bytes;
  std::function<void(std::string_view)> on_body;  // As in Request.
};

struct HopResponse {
  Response response;
  std::chrono::seconds retry_after{};  // Zero if the server named none.
};

// Sends one hop at a time, and keeps its connections open for the next. Both arguments of the
// constructor must outlive it.
class CurlSession {
 public:
  CurlSession(const ClientSettings& settings, const CaCertificates& certificates);

  // Follows no redirect and makes no retry. A hop that is not repeatable fails with
  // `outcome_unknown` if any of it may have been sent.
  [[nodiscard]] Result<HopResponse> send(const Hop& hop, const std::stop_token& stop);

 private:
  const ClientSettings& settings_;
  const CaCertificates& certificates_;
  std::unique_ptr<void, void (*)(void*)> multi_;
};

}  // namespace labport::net
