#include "chat/providers/server_error.h"

#include "base/json.h"
#include "base/text.h"
#include "chat/providers/protocol.h"
#include "chat/reasons.h"

namespace labport::chat {
namespace {

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.contains(word); });
}

std::string servers_words(const json::value& body, std::string_view raw) {
  constexpr std::size_t kLongest = 600;
  for (const std::string_view text : {text_in(body, {"error", "message"}), text_in(body, {"error"}),
                                      text_in(body, {"message"}), trim(raw)}) {
    if (!text.empty()) return shorten(text, kLongest);
  }
  return "no reason was given";
}

std::optional<std::chrono::milliseconds> named_pause(const net::Headers& headers) {
  constexpr double kLongest = 1e9;
  for (const auto& [name, unit] :
       {std::pair("retry-after-ms", 1), std::pair("retry-after", 1000)}) {
    const auto header = headers.find(name);
    if (const auto count = header != headers.end() ? parse_finite(header->second) : std::nullopt) {
      return std::chrono::milliseconds(std::lround(std::clamp(*count * unit, 0.0, kLongest)));
    }
  }
  return std::nullopt;
}

}  // namespace

ServerError server_error_of(const net::Response& response) {
  using enum ServerError::Remedy;
  const int status = response.status;
  const json::value body = parse_json(response.body).value_or(nullptr);
  const std::string all = to_lower(response.body);
  const std::string words = servers_words(body, response.body);
  const auto error_for = [&](const Reason& reason, std::string_view what) {
    return fail(reason, "The model's server {}{}: {}", what,
                status >= 300 ? fmt::format(" (HTTP {})", status) : "", words)
        .error();
  };

  if (status == 401 || status == 403) return {.error = error_for(kKeyRefused, "refused the key")};
  if (all.contains("insufficient_quota")) {
    return {.error = error_for(kRateLimited, "says that the quota is used up")};
  }
  // Most providers tell a full window from other bad requests only in words.
  if (status != 429 &&
      (status == 413 ||
       mentions_any(
           all, {"exceed_context_size", "context_length", "context length", "context size",
                 "context window", "context limit", "prompt is too long", "maximum context"}))) {
    Error error = error_for(kWindowFull, "found the conversation too long");
    if (const auto window = count_in(body, {"error", "n_ctx"}))
      error.context["window_tokens"] = window;
    return {.error = std::move(error)};
  }
  ServerError refusal{.error = status == 429 ? error_for(kRateLimited, "is limiting requests")
                                             : error_for(kModelFailed, "failed"),
                      .pause = named_pause(response.headers)};
  if (const auto advice = response.headers.find("x-should-retry");
      advice != response.headers.end()) {
    if (advice->second == "true") refusal.remedy = wait;
  } else if (status == 408 || status == 409 || status == 429 || status >= 500 ||
             (status < 300 && mentions_any(all, {"overloaded", "rate_limit", "api_error"}))) {
    refusal.remedy = wait;
  }
  if (status == 400 && all.contains("max_completion_tokens"))
    refusal.remedy = max_completion_tokens;
  if (status == 400 && all.contains("reasoning_effort")) refusal.remedy = no_reasoning;
  return refusal;
}

}  // namespace labport::chat
