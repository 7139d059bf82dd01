#pragma once

#include <boost/json/monotonic_resource.hpp>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "http/pending_request.h"
#include "mcp/channel.h"
#include "mcp/protocol.h"
#include "mcp/streamable_http/http_metrics.h"
#include "mcp/streamable_http/origin_policy.h"
#include "runtime/log.h"

namespace labport::mcp::streamable_http {

// What every reply needs. It must outlive them all.
struct HttpContext {
  HttpContext(const Settings& settings, http::BindAddress bound,
              const std::vector<std::string>& tool_scopes, runtime::Log& server_log)
      : origins(settings, std::move(bound), tool_scopes), log(server_log) {}

  OriginPolicy origins;
  runtime::Log& log;
  HttpMetrics metrics;
};

// The answer to one HTTP request, and its line in the log. Only the first answer counts.
//
// The HTTP status is chosen as late as possible. A lone JSON-RPC reply goes as JSON, with the
// status that its error calls for. Only a message ahead of the reply, such as progress, opens a
// stream. Thread-safe.
class Reply final : public Channel {
 public:
  Reply(std::shared_ptr<http::PendingRequest> pending, HttpContext& context);
  Reply(const Reply&) = delete;
  Reply& operator=(const Reply&) = delete;
  Reply(Reply&&) = delete;
  Reply& operator=(Reply&&) = delete;
  ~Reply() override;

  [[nodiscard]] http::PendingRequest& pending() const { return *pending_; }
  [[nodiscard]] const http::RequestHead& head() const { return pending_->head(); }

  void add_headers(http::Headers headers);
  void note_user(std::string_view user);
  // Whose share of the budget for unread replies a large reply uses.
  void note_account(std::string account);

  // Takes the request's id and revision from its body, before that is dispatched.
  void note_message(const json::value& message, bool modern);

  void respond(http::Response response);
  // `status` is for a reason that has none of its own.
  void refuse(const Error& why, unsigned status = 500);
  void reject(json::object rpc_error);  // With status 400.
  void begin_stream();

  void send(const json::object& message) override;
  void finish(std::optional<json::value> reply) override;
  bool log_call(const runtime::CallRecord& call) override;
  [[nodiscard]] Peer peer() const override;
  void note_trace(std::string_view trace_id) override;

 private:
  // These need mutex_.
  void open_stream();
  [[nodiscard]] bool reserve(const std::string& text);
  void answer(http::Response response);
  void answer_json(const json::value& message, unsigned status_of_error);
  void answer_error(const json::value& message, const json::object& error, unsigned usual_status);
  void conclude(unsigned status);  // Counts and logs the response.

  const std::shared_ptr<http::PendingRequest> pending_;
  HttpContext& context_;
  const std::string request_id_;
  const std::chrono::steady_clock::time_point arrived_at_ = std::chrono::steady_clock::now();

  std::mutex mutex_;  // Guards all below.
  http::Headers headers_;
  json::monotonic_resource log_arena_;
  json::object logged_;
  std::string account_;
  json::value rpc_id_;
  bool wants_reply_ = false;
  bool modern_ = false;
  bool streaming_ = false;
  bool concluded_ = false;
};

[[nodiscard]] http::Response json_response(const json::value& body, unsigned status = 200);

}  // namespace labport::mcp::streamable_http
