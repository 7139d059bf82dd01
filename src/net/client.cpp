#include "net/client.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/span.h"
#include "net/reasons.h"

namespace labport::net {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr int kMaxRedirects = 5;
constexpr std::size_t kMaxIdleSessions = 32;

bool is_repeatable(const Request& request) {
  return request.repeatable || request.method == "GET" || request.method == "HEAD";
}

bool is_redirect(const Response& response) {
  const int status = response.status;
  return ((status >= 301 && status <= 303) || status == 307 || status == 308) &&
         response.headers.contains("location");
}

// Only 303 changes the method: a search by POST that became a GET would answer another question.
Result<Hop> redirected(Hop hop, const Response& redirect, const Request& request,
                       const Url& first) {
  const Result<Url> target = hop.url.resolve(redirect.headers.at("location"));
  if (!target) {
    return fail(kBadRedirect, "{} redirects to no usable URL. {}", hop.url.redacted(),
                target.error().message);
  }
  if (redirect.status == 303 && hop.method != "HEAD") {
    hop.method = "GET";
    hop.body = {};
  }
  const bool leaves = target->origin != first.origin;
  if ((hop.url.secure() && !target->secure()) || (leaves && !hop.body.empty())) {
    return fail(kBadRedirect, "{} redirects to {}, where this request may not go.",
                hop.url.redacted(), target->redacted());
  }
  if (leaves) {
    // The credentials stay dropped even if a later redirect leads back: another server must not
    // choose what is asked with them.
    hop.headers = request.headers;
    hop.public_only = request.reach != Reach::anywhere;
  }
  hop.url = *target;
  return hop;
}

Result<HopResponse> attempt(CurlSession& session, const Request& request, const Url& url,
                            const Work& work) {
  TRY(work.check());
  const auto deadline = request.deadline.value_or(Clock::time_point::max());
  if (Clock::now() >= deadline) {
    return fail(kUpstreamTimeout, "No time was left to ask {}.", url.redacted());
  }
  Hop hop{.method = request.method,
          .url = url,
          .headers = request.credentials,
          .body = request.body,
          .public_only = request.reach == Reach::public_only,
          .repeatable = is_repeatable(request),
          .deadline = std::min(Clock::now() + request.timeout, deadline),
          .max_reply_bytes = request.max_reply_bytes,
          .on_body = request.on_body};
  hop.headers.insert(request.headers.begin(), request.headers.end());
  // A server that a caller chose is not told of the trace.
  if (work.span && !hop.public_only) hop.headers.emplace("traceparent", work.span->traceparent());
  for (int redirects = 0; redirects <= kMaxRedirects; ++redirects) {
    HopResponse answer = TRY(session.send(hop, work.stop));
    if (!hop.repeatable || !is_redirect(answer.response)) return answer;
    hop = TRY(redirected(std::move(hop), answer.response, request, url));
  }
  return fail(kBadRedirect, "{} redirects more than {} times.", url.redacted(), kMaxRedirects);
}

// The span has no path or query, since those hold the call's arguments. Nor has it a host that a
// caller chose.
Result<HopResponse> traced_attempt(CurlSession& session, const Request& request, const Url& url,
                                   const Work& work, int retries_made) {
  const trace::Span span = trace::Span::within(
      work, request.method, {{"http.request.method", request.method}}, trace::Kind::client);
  if (request.reach != Reach::public_only) span.set({"server.address", url.host});
  if (retries_made > 0) span.set({"http.request.resend_count", retries_made});
  HopResponse answer = TRY(span.noting(attempt(session, request, url, span.carried_by(work))));
  const int status = answer.response.status;
  span.set({"http.response.status_code", status});
  if (status >= 400) span.fail(std::to_string(status));
  return answer;
}

bool deserves_retry(const Result<HopResponse>& answer, const Request& request) {
  // A request that is not repeatable fails for these reasons only when nothing was sent.
  if (!answer) return answer.error().is(kUnreachable) || answer.error().is(kUpstreamTimeout);
  if (!is_repeatable(request)) return false;
  const int status = answer->response.status;
  if (status < 300) return request.retry.also_if && request.retry.also_if(answer->response);
  return status == 408 || status == 425 || status == 429 || status == 500 || status >= 502;
}

milliseconds backoff(const RetryPolicy& policy, int retries_made) {
  std::random_device entropy;
  const double factor =
      std::exp2(retries_made) * std::uniform_real_distribution(0.75, 1.25)(entropy);
  const std::chrono::duration<double, std::milli> longest = policy.longest_pause;
  return std::chrono::ceil<milliseconds>(std::min(policy.first_pause * factor, longest));
}

// Nothing if the request should not be retried.
std::optional<milliseconds> pause_before_retry(const Result<HopResponse>& answer,
                                               const Request& request, int retries_made) {
  if (retries_made >= request.retry.retries || !deserves_retry(answer, request))
    return std::nullopt;
  const bool named = answer && answer->retry_after.count() > 0;
  const milliseconds pause = named ? answer->retry_after : backoff(request.retry, retries_made);
  const bool too_late = request.deadline && Clock::now() + pause >= *request.deadline;
  if (pause > request.retry.longest_pause || too_late) return std::nullopt;
  return pause;
}

}  // namespace

std::unique_ptr<CurlSession> Client::take_session() {
  const std::scoped_lock lock(mutex_);
  if (!certificates_) certificates_ = find_ca_certificates(settings_);
  if (idle_sessions_.empty()) return std::make_unique<CurlSession>(settings_, *certificates_);
  std::unique_ptr<CurlSession> session = std::move(idle_sessions_.back());
  idle_sessions_.pop_back();
  return session;
}

void Client::give_back(std::unique_ptr<CurlSession> session) {
  const std::scoped_lock lock(mutex_);
  if (idle_sessions_.size() < kMaxIdleSessions) idle_sessions_.push_back(std::move(session));
}

Result<Response> Client::fetch(const Request& request, const Work& work) {
  const Url url = TRY(Url::parse(request.url));
  for (int retries_made = 0;; ++retries_made) {
    std::unique_ptr<CurlSession> session = take_session();
    Result<HopResponse> answer = traced_attempt(*session, request, url, work, retries_made);
    give_back(std::move(session));
    const std::optional<milliseconds> pause = pause_before_retry(answer, request, retries_made);
    if (!pause) return TRY(std::move(answer)).response;
    TRY(work.pause(*pause));
  }
}

}  // namespace labport::net
