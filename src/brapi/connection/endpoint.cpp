#include "brapi/connection/endpoint.h"

#include <boost/json/monotonic_resource.hpp>

#include "base/catching.h"
#include "base/text.h"
#include "brapi/connection/server_messages.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"
#include "net/reasons.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kExcerptBytes = 500;

net::Request plain_request(std::string url, net::Reach reach, const Limits& limits) {
  return {
      .url = std::move(url),
      .reach = reach,
      .timeout = limits.request_timeout,
      .retry = {.retries = static_cast<int>(limits.retries), .first_pause = limits.first_pause}};
}

Reason reason_for(int status) {
  const auto coded = [](Reason reason, ErrorCode code) {
    reason.code = code;
    return reason;
  };
  switch (status) {
    case 401:
      return kUnauthorized;
    case 402:
    case 403:
      return kForbidden;
    case 404:
      return kNotFound;
    case 408:
    case 425:
    case 504:
      return net::kUpstreamTimeout;
    case 409:
    case 423:
    case 424:
      return coded(kBadRequest, ErrorCode::conflict);
    case 422:
      return coded(kBadRequest, ErrorCode::validation);
    case 429:
      return kRateLimited;
    case 500:
    case 501:
      return coded(kUnavailable, ErrorCode::internal);
    default:
      if (status < 400) return net::kBadRedirect;
      return status < 500 ? kBadRequest : kUnavailable;
  }
}

bool is_html(const net::Response& response) { return trim(response.body).starts_with('<'); }

}  // namespace

json::array* Reply::rows() {
  boost::system::error_code absent;
  json::value* data = envelope.find_pointer("/result/data", absent);
  return data != nullptr ? data->if_array() : nullptr;
}

Endpoint::Endpoint(ServerTarget target, const Limits& limits, net::Client& client,
                   std::shared_ptr<FairLimiter> request_slots)
    : target_(std::move(target)),
      limits_(limits),
      client_(client),
      request_slots_(std::move(request_slots)),
      authenticator_(target_.credentials, client,
                     plain_request(target_.credentials.token_url, target_.token_reach, limits)) {}

std::string Endpoint::url_of(const Request& request) const {
  std::string url = target_.base.text + request.path;
  char separator = '?';
  for (const auto& [key, values] : request.query) {
    for (const json::value& value : as_list(values)) {
      url +=
          fmt::format("{}{}={}", std::exchange(separator, '&'), net::percent_encode(key),
                      net::percent_encode(value.is_structured() ? to_text(value) : text_of(value)));
    }
  }
  return url;
}

Result<net::Response> Endpoint::fetch_in_slot(const net::Request& request, const Work& work) {
  const FairLimiter::Permit slot = TRY(request_slots_->acquire(work));
  return catching([&] { return client_.fetch(request, work); });
}

Result<net::Response> Endpoint::fetch_with_credentials(net::Request request, const Work& work) {
  request.credentials = TRY(authenticator_.headers(work));
  net::Response response = TRY(fetch_in_slot(request, work));
  if (response.status != 401 || !authenticator_.discard_refused_token(request.credentials) ||
      !request.repeatable) {
    return response;
  }
  request.credentials = TRY(authenticator_.headers(work));
  return fetch_in_slot(request, work);
}

std::unexpected<Error> Endpoint::failure(const Reason& reason, const net::Response& response,
                                         std::string message) {
  Error error{.reason = reason,
              .message = authenticator_.redact(std::move(message)).substr(0, 2 * kExcerptBytes)};
  error.context["status"] = response.status;
  error.context["body"] = authenticator_.redact(response.body).substr(0, kExcerptBytes);
  return std::unexpected(std::move(error));
}

Result<net::Response> Endpoint::require_success(Result<net::Response> response,
                                                std::string_view what) {
  if (!response || response->status < 300) return response;
  std::string words = error_statuses_in(parse_json(response->body).value_or(nullptr));
  if (words.empty()) words = is_html(*response) ? "an HTML page" : trim(response->body);
  return failure(reason_for(response->status), *response,
                 fmt::format("{} got HTTP {}: {}.", what, response->status,
                             words.empty() ? "no body" : words));
}

Result<Reply> Endpoint::send(const Request& request, const Work& work) {
  net::Request sent = plain_request(url_of(request), target_.reach, limits_);
  sent.method = request.method;
  sent.repeatable = request.kind != RequestKind::write;
  sent.headers["Accept"] = "application/json";
  if (!request.body.is_null()) {
    sent.headers["Content-Type"] = "application/json";
    sent.body = to_text(request.body);
  }
  sent.retry.also_if = [](const net::Response& response) {
    const std::string_view body = trim(response.body);
    return response.status != 202 && !body.ends_with('}') && !body.ends_with(']');
  };
  if (request.kind == RequestKind::best_effort) {
    sent.timeout = limits_.best_effort_timeout;
    sent.retry.retries = 0;
  }
  const std::string what = request.method + ' ' + request.path;
  const net::Response response =
      TRY(require_success(fetch_with_credentials(std::move(sent), work), what));
  Result<json::value> envelope =
      parse_json(response.body, kDefaultJsonDepth,
                 json::make_shared_resource<json::monotonic_resource>(response.body.size()));
  if (!envelope && response.status == 202) return Reply{.status = 202, .envelope = json::object()};
  if (!envelope) {
    return failure(
        kNotJson, response,
        fmt::format("{} got HTTP {} with {}.", what, response.status,
                    is_html(response) ? "an HTML page, not JSON" : "a body that is not JSON"));
  }
  if (const std::string messages = error_statuses_in(*envelope); !messages.empty()) {
    return failure(kErrorStatus, response,
                   fmt::format("{} got an ERROR status: {}", what, messages));
  }
  if (!envelope->is_object() ||
      (!envelope->get_object().contains("result") && response.status != 202)) {
    return failure(kBadEnvelope, response, fmt::format("The reply to {} has no `result`.", what));
  }
  return Reply{.status = response.status, .envelope = *std::move(envelope)};
}

Result<net::Response> Endpoint::download(const std::string& path, std::size_t max_bytes,
                                         const Work& work) {
  net::Request request = plain_request(target_.base.text + path, target_.reach, limits_);
  request.repeatable = true;
  request.max_reply_bytes = max_bytes;
  return require_success(fetch_with_credentials(std::move(request), work), "GET " + path);
}

Result<net::Response> Endpoint::download(const net::Url& url, std::size_t max_bytes,
                                         const Work& work) {
  const bool foreign = target_.reach == net::Reach::own_origin && url.origin != target_.base.origin;
  net::Request request =
      plain_request(url.text, foreign ? net::Reach::public_only : target_.reach, limits_);
  request.max_reply_bytes = max_bytes;
  return require_success(fetch_in_slot(request, work), "GET " + url.redacted());
}

int status_of(const Error& error) {
  return static_cast<int>(count_of(member(error.context, "status")).value_or(0));
}

std::string path_of(std::string_view entity, std::string_view id) {
  // URL parsers resolve . and .. however they are encoded. A space keeps the request on this path.
  if (id == "." || id == "..") return fmt::format("/{}/{}%20", entity, id);
  return fmt::format("/{}/{}", entity, net::percent_encode(id));
}

}  // namespace labport::brapi
