#include "mcp/dispatcher.h"

#include <algorithm>

#include "base/catching.h"
#include "base/crypto.h"
#include "base/text.h"
#include "mcp/batch.h"
#include "mcp/reasons.h"

namespace labport::mcp {
namespace {

constexpr std::size_t kMostConcurrentHandlers = 64;

bool is_request_id(const json::value& id) { return id.is_string() || id.is_number(); }

void refuse(Channel& channel, const json::value& id, std::string_view problem) {
  channel.finish(response(id, rpc_error(RpcCode::invalid_request, problem)));
}

// The client that a request's own _meta describes, else the one that opened the session.
std::expected<Client, json::object> identify_client(const json::object& params,
                                                    const Session& session) {
  const json::object* meta = object_at(params, "_meta");
  if (meta == nullptr || !meta->contains(kMetaProtocolVersion)) return session.legacy_client();
  const auto revision = string_at(*meta, kMetaProtocolVersion);
  const json::object* capabilities = object_at(*meta, kMetaClientCapabilities);
  if (revision && *revision != kModernRevision) {
    return rpc_error(RpcCode::unsupported_revision, "Unsupported protocol version.",
                     {{"supported", supported_revisions()}, {"requested", *revision}});
  }
  if (!revision || capabilities == nullptr) {
    return rpc_error(RpcCode::invalid_params,
                     fmt::format("_meta needs the string {} and the object {}.",
                                 kMetaProtocolVersion, kMetaClientCapabilities));
  }
  return Client{.revision = std::string(*revision), .capabilities = *capabilities};
}

std::unexpected<json::object> unknown_method(const Request& request) {
  return rpc_error(RpcCode::method_not_found,
                   fmt::format("Unknown method {}.", quote(request.method)));
}

std::unexpected<json::object> to_rpc_error(const Error& error, const Request& request) {
  if (error.is(kCannotAsk) && request.client.modern()) {
    return rpc_error(RpcCode::missing_capability, error);
  }
  const bool no_resource = error.is(kUnknownResource) || error.reason.code == ErrorCode::not_found;
  if (request.method == "resources/read" && no_resource) {
    return rpc_error(
        request.client.modern() ? RpcCode::invalid_params : RpcCode::legacy_resource_not_found,
        error);
  }
  return std::unexpected(error_envelope(error));
}

// What a server offers is fixed for its life, but it may restart with other sources.
void add_cache_hints(json::object& result, bool may_change) {
  constexpr int kListLifetimeMs = 60'000;
  result["ttlMs"] = may_change ? 0 : kListLifetimeMs;
  result["cacheScope"] = "private";
}

// No list or resource ever changes, so the accepted filter is empty and the stream stays quiet.
void listen(Exchange& exchange) {
  exchange.send(
      notification("notifications/subscriptions/acknowledged",
                   {{"notifications", json::object()},
                    {"_meta", json::object{{kMetaSubscriptionId, exchange.request().id}}}}));
}

}  // namespace

Dispatcher::Dispatcher(const Registry& registry, RequestLimits limits)
    : registry_(registry),
      limits_(limits),
      states_(random_id() + random_id()),
      pool_(kMostConcurrentHandlers) {}

void Dispatcher::refuse_oversized(Channel& channel) const {
  const Error error =
      fail(kRequestTooLarge, "A request may have {} bytes at most.", limits_.bytes).error();
  channel.finish(response(nullptr, rpc_error(RpcCode::invalid_request, error)));
}

void Dispatcher::receive(std::string_view text, const std::shared_ptr<Session>& session,
                         const std::shared_ptr<Channel>& channel) {
  Result<json::value> parsed = parse_json(text, limits_.depth);
  if (!parsed) {
    channel->finish(response(nullptr, rpc_error(RpcCode::parse_error, parsed.error())));
  } else if (!parsed->is_array()) {
    receive_one(*std::move(parsed), session, channel);
  } else if (session->legacy_client().revision != kBatchRevision || parsed->get_array().empty()) {
    refuse(*channel, nullptr, "Only revision 2025-03-26 has batches, and they may not be empty.");
  } else {
    const auto batch = std::make_shared<BatchChannel>(channel, parsed->get_array().size());
    for (json::value& message : parsed->get_array())
      receive_one(std::move(message), session, batch);
  }
}

void Dispatcher::receive_one(json::value message, const std::shared_ptr<Session>& session,
                             const std::shared_ptr<Channel>& channel) {
  json::object* fields = message.if_object();
  if (fields == nullptr) return refuse(*channel, nullptr, "A message must be a JSON object.");
  const json::value* given_id = fields->if_contains("id");
  const json::value id = given_id != nullptr && is_request_id(*given_id) ? *given_id : nullptr;
  if (string_at(*fields, "jsonrpc") != "2.0") {
    return refuse(*channel, id, R"(A message needs "jsonrpc": "2.0".)");
  }
  if (!fields->contains("method") && (fields->contains("result") || fields->contains("error"))) {
    // An error is an answer with nothing in it, which no handler takes for a yes.
    const json::object* result = object_at(*fields, "result");
    session->answer(id, result != nullptr ? *result : json::object());
    return channel->finish(std::nullopt);
  }
  const auto method = string_at(*fields, "method");
  if (!method) return refuse(*channel, id, R"(A request needs a string "method".)");
  if (given_id != nullptr && id.is_null()) {
    return refuse(*channel, id, "A request's id must be a string or a number.");
  }

  Request request{.id = id, .method = std::string(*method)};
  json::value params = std::move((*fields)["params"]);
  if (params.is_object()) request.params = std::move(params.get_object());
  if (id.is_null()) {
    if (request.method == "notifications/cancelled") session->cancel(request.params["requestId"]);
    return channel->finish(std::nullopt);
  }
  auto client = identify_client(request.params, *session);
  if (!params.is_object() && !params.is_null()) {
    client = rpc_error(RpcCode::invalid_params, "params must be an object.");
  }
  if (!client) return channel->finish(response(id, std::unexpected(std::move(client).error())));
  request.client = *std::move(client);

  const auto exchange = std::make_shared<Exchange>(std::move(request), session->caller(), channel);
  if (!session->begin(exchange)) return refuse(*channel, id, "That request id is still in use.");
  serve(exchange, session);
}

void Dispatcher::serve(const std::shared_ptr<Exchange>& exchange,
                       const std::shared_ptr<Session>& session) {
  const Request& request = exchange->request();
  if (const Method* method = find_method(request.method)) {
    Result<json::object> answered = json::object();
    if (request.client.modern()) answered = states_.open(request, exchange->caller());
    if (!answered) return session->end(*exchange, to_rpc_error(answered.error(), request));
    start({.method = method,
           .session = session,
           .exchange = exchange,
           .answered = *std::move(answered)});
  } else if (!request.client.modern()) {
    session->end(*exchange, serve_legacy_lifecycle(request, *session));
  } else if (request.method == "server/discover") {
    json::object result = describe_server(registry_, request.client);
    result["supportedVersions"] = supported_revisions();
    add_cache_hints(result, false);
    session->end(*exchange, std::move(result));
  } else if (request.method == "subscriptions/listen") {
    listen(*exchange);
  } else {
    session->end(*exchange, unknown_method(request));
  }
}

Outcome Dispatcher::serve_legacy_lifecycle(const Request& request, Session& session) const {
  if (request.method == "ping" || request.method == "logging/setLevel") return json::object();
  if (request.method != "initialize") return unknown_method(request);
  const auto wanted = string_at(request.params, "protocolVersion");
  if (!wanted) return rpc_error(RpcCode::invalid_params, "initialize needs a protocolVersion.");
  Client client;
  if (std::ranges::contains(kLegacyRevisions, *wanted)) client.revision = *wanted;
  if (const json::object* declared = object_at(request.params, "capabilities")) {
    client.capabilities = *declared;
  }
  json::object result = describe_server(registry_, client);
  result["protocolVersion"] = client.revision;
  result["serverInfo"] = server_identity();
  session.set_legacy_client(std::move(client));
  return result;
}

void Dispatcher::start(Attempt attempt) {
  if (!attempt.method->runs_handler) return run(std::move(attempt));
  pool_.post([this, attempt = std::move(attempt)]() mutable { run(std::move(attempt)); });
}

void Dispatcher::run(Attempt attempt) {
  Exchange& exchange = *attempt.exchange;
  const Request& request = exchange.request();
  Call call(exchange.caller(), exchange.work(), request.client.capabilities, attempt.answered);
  Result<json::object> result = catching([&]() -> Result<json::object> {
    TRY(call.work().check());
    return attempt.method->serve(registry_, request, call);
  });
  if (result) {
    if (attempt.method->cacheable && request.client.modern()) {
      add_cache_hints(*result, attempt.method->runs_handler);
    }
    attempt.session->end(exchange, *std::move(result));
  } else if (result.error().is(kInputRequired) && !call.questions().empty()) {
    ask_client(std::move(attempt), call.questions());
  } else {
    attempt.session->end(exchange, to_rpc_error(result.error(), request));
  }
}

void Dispatcher::ask_client(Attempt attempt, const json::object& questions) {
  Exchange& exchange = *attempt.exchange;
  if (exchange.request().client.modern()) {
    const std::string state =
        states_.seal(exchange.request(), exchange.caller(), questions, attempt.answered);
    attempt.session->end(exchange, json::object{{"resultType", "input_required"},
                                                {"inputRequests", questions},
                                                {"requestState", state}});
    return;
  }
  // A legacy client is asked one question at a time; the handler's next run asks the rest.
  const auto& question = *questions.begin();
  const std::string key = Call::answer_key(question.key(), question.value());
  attempt.session->ask(attempt.exchange, question.value().as_object(),
                       [this, attempt, key](json::object answer) mutable {
                         attempt.answered[key] = std::move(answer);
                         start(std::move(attempt));
                       });
}

}  // namespace labport::mcp
