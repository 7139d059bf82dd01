// What goes to another server, and what comes back.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace labport::net {

using Headers = std::map<std::string, std::string, std::less<>>;

struct Response {
  int status = 0;
  Headers headers;   // Names are in lower case.
  std::string body;  // Decompressed.
};

// Which addresses a request may connect to.
enum class Reach : std::uint8_t {
  public_only,  // For a URL that a caller chose.
  own_origin,   // For the operator's URL: its origin may be private, but no other it redirects to.
  anywhere,
};

// The pause doubles with each retry, give or take a quarter, unless the server names its own.
struct RetryPolicy {
  int retries = 3;
  std::chrono::milliseconds first_pause{500};
  std::chrono::milliseconds longest_pause{30'000};  // A server that asks for more is not retried.
  std::function<bool(const Response&)> also_if;     // Optional: retries a 2xx if it is true.
};

struct Request {
  std::string method = "GET";
  std::string url;
  Headers headers;
  Headers credentials;  // Headers that go to the origin of `url`, and to no other.
  std::string body;     // Never sent to another origin.
  // Whether sending it twice does no harm, as with a search by POST. GET and HEAD always are.
  bool repeatable = false;
  Reach reach = Reach::public_only;
  std::chrono::milliseconds timeout{30'000};  // For each attempt, with its redirects.
  std::optional<std::chrono::steady_clock::time_point> deadline;  // For all attempts together.
  RetryPolicy retry;
  std::optional<std::size_t> max_reply_bytes;  // In place of the client's.

  // If set, it takes the body of a 2xx response as that arrives, and Response::body stays empty. A
  // retry would hand it another body from the start.
  std::function<void(std::string_view)> on_body;
};

}  // namespace labport::net
