// What a provider's refusal means, and what to do about it.
#pragma once

#include <chrono>
#include <optional>

#include "base/error.h"
#include "net/message.h"

namespace labport::chat {

struct ServerError {
  enum class Remedy : std::uint8_t { none, wait, max_completion_tokens, no_reasoning };

  // For a full window, its context has `window_tokens` if the server said how many.
  Error error;
  Remedy remedy = Remedy::none;
  std::optional<std::chrono::milliseconds> pause;  // If the server named one.
};

// `response` may have the status 200, for an error that came inside a stream.
[[nodiscard]] ServerError server_error_of(const net::Response& response);

}  // namespace labport::chat
