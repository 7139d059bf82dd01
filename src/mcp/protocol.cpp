#include "mcp/protocol.h"

#include "base/version.h"

namespace labport::mcp {

std::unexpected<json::object> rpc_error(RpcCode code, std::string_view message, json::object data) {
  json::object error{{"code", std::to_underlying(code)}, {"message", message}};
  if (!data.empty()) error["data"] = std::move(data);
  return std::unexpected(std::move(error));
}

std::unexpected<json::object> rpc_error(RpcCode code, const Error& error) {
  json::object envelope = error_envelope(error);
  envelope["code"] = std::to_underlying(code);
  return std::unexpected(std::move(envelope));
}

json::object response(const json::value& id, Outcome outcome) {
  json::object message{{"jsonrpc", "2.0"}, {"id", id}};
  if (outcome) {
    message["result"] = *std::move(outcome);
  } else {
    message["error"] = std::move(outcome).error();
  }
  return message;
}

json::object notification(std::string_view method, json::object params) {
  return {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
}

json::object server_identity() { return {{"name", kProgramName}, {"version", kVersion}}; }

json::array supported_revisions() {
  json::array revisions;
  revisions.emplace_back(kModernRevision);
  for (const std::string_view revision : kLegacyRevisions) revisions.emplace_back(revision);
  return revisions;
}

}  // namespace labport::mcp
