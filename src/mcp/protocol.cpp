#include "mcp/protocol.h"

#include <algorithm>

#include "base/json.h"
#include "base/version.h"
#include "mcp/apps.h"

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
  json::object message(3, outcome ? outcome->storage() : json::storage_ptr());
  message["jsonrpc"] = "2.0";
  message["id"] = id;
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

const json::value* declared_revision(const json::object& params) {
  const json::object* meta = object_at(params, "_meta");
  return meta != nullptr ? meta->if_contains(kMetaProtocolVersion) : nullptr;
}

std::unexpected<json::object> unsupported_revision(std::string_view requested) {
  return rpc_error(RpcCode::unsupported_revision, "Unsupported protocol version.",
                   {{"supported", supported_revisions()}, {"requested", requested}});
}

std::expected<Client, json::object> modern_client(const json::object& params) {
  const json::object* meta = object_at(params, "_meta");
  const auto revision = meta != nullptr ? string_at(*meta, kMetaProtocolVersion) : std::nullopt;
  if (revision && *revision != kModernRevision) return unsupported_revision(*revision);
  const json::object* capabilities = revision ? object_at(*meta, kMetaClientCapabilities) : nullptr;
  if (capabilities == nullptr) {
    return rpc_error(RpcCode::invalid_params,
                     fmt::format("_meta needs the string {} and the object {}.",
                                 kMetaProtocolVersion, kMetaClientCapabilities));
  }
  const auto level = string_at(*meta, kMetaLogLevel).and_then(runtime::log_level_named);
  if (!level && meta->contains(kMetaLogLevel)) {
    return rpc_error(RpcCode::invalid_params, fmt::format("{} names no level.", kMetaLogLevel));
  }
  return Client{
      .revision = std::string(*revision), .capabilities = *capabilities, .log_level = level};
}

std::expected<Client, json::object> client_of_initialize(const json::object& params) {
  const auto wanted = string_at(params, "protocolVersion");
  if (!wanted) return rpc_error(RpcCode::invalid_params, "initialize needs a protocolVersion.");
  Client client;
  if (std::ranges::contains(kLegacyRevisions, *wanted)) client.revision = *wanted;
  const json::object* capabilities = object_at(params, "capabilities");
  for (const std::string_view name : {"elicitation", "sampling", "roots"}) {
    const json::object* declared =
        capabilities != nullptr ? object_at(*capabilities, name) : nullptr;
    if (declared == nullptr) continue;
    json::object& kept = client.capabilities[name].emplace_object();
    for (const std::string_view mode : {"form", "url"}) {
      if (declared->contains(mode)) kept[mode].emplace_object();
    }
  }
  if (capabilities != nullptr && declares_apps(*capabilities)) {
    const json::object apps{{"mimeTypes", json::array{kAppMimeType}}};
    client.capabilities["extensions"] = json::object{{kAppsExtension, apps}};
  }
  return client;
}

json::value id_of(const json::value& message) {
  const json::value* id = message.is_object() ? message.get_object().if_contains("id") : nullptr;
  return id != nullptr && (id->is_string() || id->is_number()) ? *id : nullptr;
}

const json::object& server_identity() {
  static const json::object identity{{"name", kProgramName}, {"version", kVersion}};
  return identity;
}

json::array supported_revisions() {
  json::array revisions;
  revisions.emplace_back(kModernRevision);
  for (const std::string_view revision : kLegacyRevisions) revisions.emplace_back(revision);
  return revisions;
}

}  // namespace labport::mcp
