#include "brapi/connection/credentials.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "brapi/connection/dialect.h"
#include "brapi/connection/server_messages.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"
#include "net/reasons.h"

namespace labport::brapi {
namespace {

using std::chrono::steady_clock;
using std::chrono::system_clock;

constexpr std::size_t kMostCauseBytes = 300;

std::string token_request_form(const Credentials& credentials) {
  const std::string name = net::percent_encode(credentials.name);
  const std::string secret = net::percent_encode(credentials.secret);
  if (credentials.mode == AuthMode::sgn) {
    return fmt::format("grant_type=password&username={}&password={}", name, secret);
  }
  return fmt::format("grant_type=client_credentials&client_id={}&client_secret={}", name, secret);
}

void mask(std::string& text, std::string_view secret) {
  constexpr std::string_view kBlank = "[secret]";
  for (std::size_t at = text.find(secret); !secret.empty() && at != std::string::npos;
       at = text.find(secret, at + kBlank.size())) {
    text.replace(at, secret.size(), kBlank);
  }
}

// Masks a secret as it is, as a URL encodes it, and as JSON does, where PHP also escapes a slash.
void mask_all_encodings(std::string& text, const std::string& secret) {
  std::string in_json = to_text(json::value(secret));
  in_json = in_json.substr(1, in_json.size() - 2);
  std::string in_php;
  for (const char c : in_json) in_php += c == '/' ? "\\/" : std::string(1, c);
  for (const std::string& spelling : {secret, net::percent_encode(secret), in_json, in_php})
    mask(text, spelling);
}

// Whether the reply comes from something other than a token route: a router, or a guard before it.
bool shows_no_token_route(const net::Response& response) {
  if (response.status / 100 != 4 || response.status == 429) return false;
  const json::value reply = parse_json(response.body).value_or(nullptr);
  return member(reply, {"metadata"}).is_null() && member(reply, {"error"}) != "invalid_grant";
}

std::optional<std::chrono::milliseconds> lifetime_in(const json::value& grant) {
  using std::chrono::milliseconds;
  const std::int64_t given = count_of(member(grant, {"expires_in"})).value_or(0);
  const auto now = duration_cast<milliseconds>(system_clock::now().time_since_epoch());
  const milliseconds life = given >= kToleratedQuirks.least_expiry_moment
                                ? milliseconds(given) - now
                                : std::chrono::seconds(given);
  if (life <= milliseconds::zero()) return std::nullopt;
  return std::min<milliseconds>(life, std::chrono::years(10));
}

}  // namespace

Result<Authenticator::TokenReply> Authenticator::post_credentials(const Work& work) {
  net::Request request = exchange_;
  request.method = "POST";
  request.repeatable = true;
  if (json_token_url_.empty()) {
    request.headers["Content-Type"] = "application/x-www-form-urlencoded";
    request.body = token_request_form(credentials_);
  } else {
    request.url = json_token_url_;
    request.headers["Content-Type"] = "application/json";
    request.body =
        to_text(json::object{{"username", credentials_.name}, {"password", credentials_.secret}});
    // This route answers a wrong password with a 500, and repeating one may lock the account.
    request.retry.retries = 0;
  }
  net::Url url = TRY(net::Url::parse(request.url));
  Result<net::Response> response = client_.fetch(request, work);
  if (response) return TokenReply{.url = std::move(url), .response = *std::move(response)};
  const Error& error = response.error();
  if (error.is(kCancelled) || error.is(net::kAddressBlocked)) return std::unexpected(error);
  return fail(kSignInFailed, "Could not sign in. {}", error.message);
}

Result<Authenticator::TokenReply> Authenticator::ask_for_token(const Work& work) {
  TokenReply usual = TRY(post_credentials(work));
  if (credentials_.mode != AuthMode::sgn || !json_token_url_.empty() ||
      !shows_no_token_route(usual.response)) {
    return usual;
  }
  const std::optional<std::string> path = token_path_without_crop(usual.url.path);
  if (!path) return usual;
  json_token_url_ = usual.url.origin + *path;
  Result<TokenReply> other = post_credentials(work);
  if (!other || other->response.status >= 300) json_token_url_.clear();
  return other && other->response.status == 404 ? std::move(usual) : std::move(other);
}

Result<void> Authenticator::fetch_token(const Work& work) {
  const auto [url, response] = TRY(ask_for_token(work));
  const json::value reply = parse_json(response.body).value_or(nullptr);
  const std::string token = reply.is_object() ? text_at(reply.get_object(), "access_token") : "";
  // Only the stated cause is shown, as the rest of the body may hold a token that we did not find.
  std::string cause = cause_in(reply);
  for (const std::string& secret : {credentials_.secret, token}) mask_all_encodings(cause, secret);
  if (!cause.empty()) cause = " It said: " + cause.substr(0, kMostCauseBytes);
  if (response.status >= 300 || !reply.is_object()) {
    return fail(kSignInFailed, "{} answered the sign-in with HTTP {}{}.{}", url.redacted(),
                response.status, reply.is_object() ? "" : " and no JSON", cause);
  }
  if (token.empty()) {
    return fail(kNoAccessToken, "{} gave no access_token.{}", url.redacted(), cause);
  }
  std::string scheme = text_at(reply.get_object(), "token_type");
  if (credentials_.mode == AuthMode::sgn || scheme.empty() || to_lower(scheme) == "bearer") {
    scheme = "Bearer";
  }
  headers_ = {{"Authorization", scheme + ' ' + token}};
  if (tokens_.size() == 2) tokens_.erase(tokens_.begin());
  tokens_.push_back(token);
  expires_at_.reset();
  renew_at_ = steady_clock::time_point::max();
  if (const auto life = lifetime_in(reply)) {
    expires_at_ = system_clock::now() + *life;
    renew_at_ = steady_clock::now() + *life * 9 / 10;
  }
  return {};
}

Result<net::Headers> Authenticator::headers(const Work& work) {
  const std::string& secret = credentials_.secret;
  if (credentials_.mode == AuthMode::none) return net::Headers();
  if (credentials_.mode == AuthMode::api_key) return net::Headers{{credentials_.header, secret}};
  if (credentials_.mode == AuthMode::bearer) {
    return net::Headers{{"Authorization", "Bearer " + secret}};
  }
  const std::scoped_lock lock(mutex_);
  if (steady_clock::now() >= renew_at_) TRY(fetch_token(work));
  return headers_;
}

bool Authenticator::discard_refused_token(const net::Headers& refused) {
  const std::scoped_lock lock(mutex_);
  if (refused == headers_) renew_at_ = {};
  return !tokens_.empty();
}

std::optional<std::chrono::system_clock::time_point> Authenticator::expires_at() {
  const std::scoped_lock lock(mutex_);
  return expires_at_;
}

std::string Authenticator::redact(std::string text) {
  mask_all_encodings(text, credentials_.secret);
  const std::scoped_lock lock(mutex_);
  for (const std::string& token : tokens_) mask_all_encodings(text, token);
  return text;
}

}  // namespace labport::brapi
