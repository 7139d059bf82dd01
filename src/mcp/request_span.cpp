#include "mcp/request_span.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "mcp/methods.h"

namespace labport::mcp {
namespace {

// Those that the dispatcher serves itself, or ignores.
constexpr auto kLifecycleMethods = std::to_array<std::string_view>(
    {"initialize", "ping", "server/discover", kListenMethod, "resources/subscribe",
     "resources/unsubscribe", "logging/setLevel", "notifications/initialized",
     "notifications/cancelled", "notifications/progress", "notifications/roots/list_changed"});

bool is_known_method(std::string_view method) {
  return find_method(method) != nullptr || std::ranges::contains(kLifecycleMethods, method);
}

trace::RemoteSpan caller_span(const Request& request) {
  const json::object* meta = object_at(request.params, "_meta");
  if (meta == nullptr) return {};
  return {.traceparent = string_at(*meta, "traceparent").value_or(""),
          .tracestate = string_at(*meta, "tracestate").value_or("")};
}

std::string id_text(const json::value& id) {
  constexpr std::size_t kLongestId = 128;
  return shorten(id.is_string() ? std::string(id.get_string()) : to_text(id), kLongestId);
}

}  // namespace

RequestSpan::RequestSpan(const Request& request, std::string_view revision,
                         const runtime::Registry& registry, Channel& channel) {
  if (trace::recorder() == nullptr) return;
  began_at_ = std::chrono::steady_clock::now();
  const Peer peer = channel.peer();
  std::string name = is_known_method(request.method) ? request.method : "_OTHER";
  add("mcp.method.name", name);
  add("network.transport", std::string(peer.transport));
  if (!revision.empty()) add("mcp.protocol.version", std::string(revision));
  const std::string target(string_at(request.params, "name").value_or(""));
  if (name == "tools/call") add("gen_ai.operation.name", "execute_tool");
  if (name == "tools/call" && registry.has_tool(target)) {
    add("gen_ai.tool.name", target);
    name += ' ' + target;
  } else if (name == "prompts/get" && registry.find_prompt(target)) {
    add("gen_ai.prompt.name", target);
    name += ' ' + target;
  }

  span_ = trace::Span({.name = name,
                       .kind = trace::Kind::server,
                       .attributes = shared_attributes(),
                       .remote_parent = caller_span(request),
                       .link = {.traceparent = peer.traceparent}});
  if (!request.id.is_null()) span_.set({"jsonrpc.request.id", id_text(request.id)});
  if (!peer.address.empty()) span_.set({"client.address", peer.address});
  if (const auto uri = string_at(request.params, "uri")) {
    // A template stands for the URIs that it matches, whose variable parts are arguments.
    if (const auto found = registry.find_resource(*uri)) {
      span_.set({"mcp.resource.uri", found->resource->uri});
    }
  }
  channel.note_trace(span_.recorded()->trace_id());
}

void RequestSpan::add(std::string_view key, std::string value) {
  span_.set({key, value});
  shared_.emplace_back(key, std::move(value));
}

void RequestSpan::fail(std::string error_type) {
  span_.fail(error_type);
  shared_.emplace_back("error.type", std::move(error_type));
}

std::vector<trace::Attribute> RequestSpan::shared_attributes() const {
  std::vector<trace::Attribute> attributes;
  attributes.reserve(shared_.size());
  for (const auto& [key, value] : shared_) attributes.push_back({key, value});
  return attributes;
}

void RequestSpan::note_outcome(const Outcome& outcome) {
  if (!span_) return;
  if (!outcome) {
    std::string code = to_text(member(outcome.error(), "code"));
    add("rpc.response.status_code", code);
    fail(std::move(code));
  } else if (member(*outcome, "isError") == true) {
    fail("tool_error");
  } else if (const auto settled = string_at(*outcome, "protocolVersion")) {
    add("mcp.protocol.version", std::string(*settled));
  }
}

void RequestSpan::note_cancelled() {
  if (span_) fail("cancelled");
}

void RequestSpan::end() {
  if (!span_) return;
  span_.end();
  trace::recorder()->measure(trace::Duration::operation,
                             std::chrono::steady_clock::now() - began_at_, shared_attributes());
}

void measure_session(std::string_view transport, std::chrono::steady_clock::time_point began_at) {
  if (trace::Recorder* const recorder = trace::recorder()) {
    recorder->measure(trace::Duration::session, std::chrono::steady_clock::now() - began_at,
                      std::array{trace::Attribute{"network.transport", transport}});
  }
}

}  // namespace labport::mcp
