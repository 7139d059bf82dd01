// The vocabulary of JSON-RPC and of the MCP revisions.
//
// There are two eras. A legacy client opens a session with `initialize`. A modern one keeps no
// session and says in each request's `_meta` what it speaks. The era is decided message by message.
#pragma once

#include <array>
#include <expected>
#include <string>
#include <string_view>

#include "base/error.h"

namespace labport::mcp {

inline constexpr std::string_view kModernRevision = "2026-07-28";
// Newest first. Revisions are dates, so they compare as text.
inline constexpr std::array<std::string_view, 4> kLegacyRevisions{"2025-11-25", "2025-06-18",
                                                                  "2025-03-26", "2024-11-05"};
inline constexpr std::string_view kFirstStructuredRevision = "2025-06-18";
inline constexpr std::string_view kBatchRevision = "2025-03-26";

inline constexpr std::string_view kMetaProtocolVersion = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view kMetaClientCapabilities =
    "io.modelcontextprotocol/clientCapabilities";
inline constexpr std::string_view kMetaServerInfo = "io.modelcontextprotocol/serverInfo";
inline constexpr std::string_view kMetaSubscriptionId = "io.modelcontextprotocol/subscriptionId";

enum class RpcCode : std::int16_t {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  legacy_resource_not_found = -32002,
  missing_capability = -32021,
  unsupported_revision = -32022,
};

// The `result` of a request, or its `error`.
using Outcome = std::expected<json::object, json::object>;

[[nodiscard]] std::unexpected<json::object> rpc_error(RpcCode code, std::string_view message,
                                                      json::object data = {});
// `error` in its envelope, under another code than its reason's.
[[nodiscard]] std::unexpected<json::object> rpc_error(RpcCode code, const Error& error);

[[nodiscard]] json::object response(const json::value& id, Outcome outcome);
[[nodiscard]] json::object notification(std::string_view method, json::object params);

// What a client speaks and can do: from `initialize`, or from one modern request.
struct Client {
  std::string revision{kLegacyRevisions.front()};
  json::object capabilities;

  [[nodiscard]] bool modern() const { return revision == kModernRevision; }
};

struct Request {
  json::value id;
  std::string method;
  json::object params;
  Client client;
};

[[nodiscard]] json::object server_identity();
[[nodiscard]] json::array supported_revisions();

}  // namespace labport::mcp
