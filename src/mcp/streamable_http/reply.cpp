#include "mcp/streamable_http/reply.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "base/crypto.h"
#include "base/json.h"
#include "base/reasons.h"
#include "mcp/reasons.h"
#include "mcp/unread_replies.h"

namespace labport::mcp::streamable_http {
namespace {

constexpr unsigned kClientLeft = 499;  // As nginx has it. It is never sent.
constexpr std::size_t kLongestLogged = 128;

constexpr auto kStatuses = std::to_array<std::pair<Reason, unsigned>>({
    {http::kBadHttpRequest, 400},
    {kSessionRequired, 400},
    {kSignInRequired, 401},
    {kInvalidToken, 401},
    {runtime::kInsufficientScope, 403},
    {kForeignHost, 403},
    {kForeignOrigin, 403},
    {http::kUnknownPath, 404},
    {kSessionNotFound, 404},
    {http::kMethodNotAllowed, 405},
    {kNotAcceptable, 406},
    {http::kRequestTimeout, 408},
    {http::kRequestTooLarge, 413},
    {kNotJson, 415},
    {runtime::kTooManyCalls, 429},
    {kTooManyUserSessions, 429},
    {kTooManyUnreadReplies, 429},
    {http::kHeadersTooLarge, 431},
    {runtime::kServerBusy, 503},
    {kTooManySessions, 503},
    {kShuttingDown, 503},
    {kSignInUnavailable, 503},
});

std::string_view detail_of(const json::object& error, std::string_view key) {
  const json::object* data = object_at(error, "data");
  return data != nullptr ? string_at(*data, key).value_or("") : "";
}

std::optional<unsigned> status_of(const json::object& error, bool modern) {
  for (const auto& [reason, status] : kStatuses) {
    if (reason.id == detail_of(error, "reason")) return status;
  }
  const auto is = [&](RpcCode code) { return error.at("code") == std::to_underlying(code); };
  if (is(RpcCode::parse_error) || is(RpcCode::invalid_request) || is(RpcCode::missing_capability)) {
    return 400;
  }
  // To a legacy client, 404 would mean that its session has ended.
  if (modern && is(RpcCode::method_not_found)) return 404;
  return std::nullopt;
}

// A proxy's own id is kept, so that the two logs can be joined.
std::string request_id_for(const http::RequestHead& head) {
  const std::string_view given = head.header("x-request-id").value_or("");
  const auto harmless = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' ||
           c == '_' || c == '.';
  };
  if (!given.empty() && given.size() <= kLongestLogged && std::ranges::all_of(given, harmless)) {
    return std::string(given);
  }
  static const std::string process = random_id().substr(0, 8);
  static std::atomic<std::uint64_t> requests = 0;
  return fmt::format("{}-{}", process, ++requests);
}

bool is_request(const json::value& message) {
  return !id_of(message).is_null() && message.get_object().contains("method");
}

// Health checks and scrapes come every few seconds, so they are logged only for debugging.
runtime::LogLevel level_of(const http::RequestHead& head, unsigned status) {
  if (status >= 400 && status != kClientLeft) return runtime::LogLevel::warning;
  return head.path == "/healthz" || head.path == "/metrics" ? runtime::LogLevel::debug
                                                            : runtime::LogLevel::info;
}

}  // namespace

http::Response json_response(const json::value& body, unsigned status) {
  return {
      .status = status, .headers = {{"Content-Type", "application/json"}}, .body = to_text(body)};
}

Reply::Reply(std::shared_ptr<http::PendingRequest> pending, HttpContext& context)
    : pending_(std::move(pending)),
      context_(context),
      request_id_(request_id_for(pending_->head())),
      headers_{{"X-Request-Id", request_id_}},
      logged_(10, &log_arena_) {}

Reply::~Reply() {
  if (!concluded_) conclude(streaming_ ? 200 : kClientLeft);
}

void Reply::add_headers(http::Headers headers) {
  const std::scoped_lock lock(mutex_);
  std::ranges::move(headers, std::back_inserter(headers_));
}

void Reply::note_user(std::string_view user) {
  const std::scoped_lock lock(mutex_);
  if (!user.empty()) logged_["user"] = user.substr(0, kLongestLogged);
}

void Reply::note_account(std::string account) {
  const std::scoped_lock lock(mutex_);
  account_ = std::move(account);
}

void Reply::note_message(const json::value& message, bool modern) {
  const std::scoped_lock lock(mutex_);
  modern_ = modern;
  rpc_id_ = id_of(message);
  const json::array* batch = message.if_array();
  wants_reply_ = batch != nullptr ? std::ranges::any_of(*batch, is_request) : is_request(message);
  if (const auto method =
          message.is_object() ? string_at(message.get_object(), "method") : std::nullopt) {
    logged_["rpc"] = method->substr(0, kLongestLogged);
  }
}

void Reply::respond(http::Response response) {
  const std::scoped_lock lock(mutex_);
  answer(std::move(response));
}

void Reply::refuse(const Error& why, unsigned status) {
  const std::scoped_lock lock(mutex_);
  answer_json(response(rpc_id_, std::unexpected(error_envelope(why))), status);
}

void Reply::reject(json::object rpc_error) {
  const std::scoped_lock lock(mutex_);
  answer_json(response(rpc_id_, std::unexpected(std::move(rpc_error))), 400);
}

void Reply::begin_stream() {
  const std::scoped_lock lock(mutex_);
  open_stream();
}

void Reply::send(const json::object& message) {
  const std::scoped_lock lock(mutex_);
  open_stream();
  if (!concluded_) pending_->send_event(to_text(message));
}

void Reply::finish(std::optional<json::value> reply) {
  const std::scoped_lock lock(mutex_);
  if (concluded_) return;
  if (!streaming_ && reply) return answer_json(*reply, 200);
  if (!streaming_ && !wants_reply_) return answer({.status = 202});
  // A cancelled request gets an empty stream. A modern client cancels by closing the connection.
  const bool left = !streaming_ && modern_;
  open_stream();
  if (reply) {
    std::string text = to_text(*reply);
    pending_->send_event(reserve(text) ? std::move(text) : to_text(dropped_reply(*reply)));
  }
  pending_->end_events();
  conclude(left ? kClientLeft : 200);
}

bool Reply::log_call(const runtime::CallRecord& call) {
  const std::scoped_lock lock(mutex_);
  // The request's line has room for one call, and a batch may have many.
  if (concluded_ || logged_.contains("tool")) return false;
  if (!call.tool.empty()) logged_["tool"] = call.tool;
  if (!call.reason.empty()) logged_["reason"] = call.reason;
  return true;
}

Peer Reply::peer() const {
  return {.transport = "tcp",
          .address = head().peer,
          .traceparent = head().header("traceparent").value_or("")};
}

void Reply::note_trace(std::string_view trace_id) {
  const std::scoped_lock lock(mutex_);
  logged_.emplace("trace_id", trace_id);  // A batch keeps that of its first message.
}

bool Reply::reserve(const std::string& text) {
  return pending_->reserve_reply(account_, text.size());
}

void Reply::open_stream() {
  if (concluded_ || std::exchange(streaming_, true)) return;
  headers_.emplace_back("Content-Type", "text/event-stream");
  headers_.emplace_back("Cache-Control", "no-cache, no-transform");
  headers_.emplace_back("X-Accel-Buffering", "no");
  pending_->begin_events(std::exchange(headers_, {}));
}

void Reply::answer(http::Response response) {
  if (concluded_) return;
  const unsigned status = response.status;
  if (streaming_) {
    pending_->end_events();
  } else {
    std::ranges::move(headers_, std::back_inserter(response.headers));
    pending_->respond(std::move(response));
  }
  conclude(status);
}

void Reply::answer_json(const json::value& message, unsigned status_of_error) {
  const json::object* error =
      message.is_object() ? object_at(message.get_object(), "error") : nullptr;
  if (error != nullptr) return answer_error(message, *error, status_of_error);
  http::Response whole = json_response(message);
  if (reserve(whole.body)) return answer(std::move(whole));
  const json::value dropped = dropped_reply(message);
  answer_error(dropped, dropped.at("error").as_object(), status_of_error);
}

void Reply::answer_error(const json::value& message, const json::object& error,
                         unsigned usual_status) {
  const unsigned status = status_of(error, modern_).value_or(usual_status);
  const std::string_view reason = detail_of(error, "reason");
  if (status == 429 || status == 503) headers_.emplace_back("Retry-After", "5");
  if (status == 401 || reason == runtime::kInsufficientScope.id) {
    headers_.emplace_back("WWW-Authenticate",
                          context_.origins.challenge(reason, detail_of(error, "requiredScopes")));
  }
  logged_["code"] = error.at("code");
  if (!reason.empty()) logged_["reason"] = reason;
  // Only the messages of 401 are logged, since others may quote a secret argument.
  if (status == 401) logged_["message"] = error.at("message");
  answer(json_response(message, status));
}

void Reply::conclude(unsigned status) {
  concluded_ = true;
  context_.metrics.count_response(status);
  const runtime::LogLevel level = level_of(head(), status);
  if (!context_.log.wants(level)) return;
  const std::chrono::duration<double, std::micro> took =
      std::chrono::steady_clock::now() - arrived_at_;
  logged_["request_id"] = request_id_;
  logged_["peer"] = head().peer;
  logged_["method"] = std::string_view(head().method).substr(0, kLongestLogged);
  logged_["path"] = std::string_view(head().path).substr(0, kLongestLogged);
  logged_["status"] = status;
  logged_["ms"] = std::round(took.count()) / 1000;
  context_.log.write(level, "request", logged_);
}

}  // namespace labport::mcp::streamable_http
