// Messages between the server and a worker: JSON, each led by its size, over a socket.
#pragma once

#include <chrono>
#include <optional>

#include "base/from_json.h"
#include "base/json_reflection.h"

namespace labport::workspace {

using Deadline = std::chrono::steady_clock::time_point;

// Both fail with `sql_worker_died` once the other side has gone.
[[nodiscard]] Result<void> send_message(int socket, const json::value& message);
// Fails with `query_timeout` at the deadline.
[[nodiscard]] Result<json::value> receive_message(int socket, std::optional<Deadline> deadline);

// A worker may send any number of these before its reply.
struct ProgressMessage {
  std::string stage;
  std::uint64_t done = 0;
  std::optional<std::uint64_t> total;
};

// A reply holds a value or an error.
[[nodiscard]] json::value to_reply(Result<json::value> outcome);
[[nodiscard]] Result<json::value> from_reply(json::value reply);

// DuckDB writes NaN bare, and nests deeply.
[[nodiscard]] Result<json::value> parse_engine_json(std::string_view text);

}  // namespace labport::workspace
