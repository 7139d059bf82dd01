#include "mcp/dispatcher.h"

#include <algorithm>
#include <array>
#include <boost/json/monotonic_resource.hpp>

#include "base/catching.h"
#include "base/crypto.h"
#include "base/text.h"
#include "mcp/batch.h"
#include "mcp/reasons.h"

namespace labport::mcp {
namespace {

void refuse(Channel& channel, const json::value& id, std::string_view problem) {
  channel.finish(response(id, rpc_error(RpcCode::invalid_request, problem)));
}

std::unexpected<json::object> unknown_method(const Request& request) {
  return rpc_error(RpcCode::method_not_found,
                   fmt::format("Unknown method {}.", quote(request.method)));
}

std::unexpected<json::object> to_rpc_error(const Error& error, const Request& request) {
  if ((error.is(runtime::kCannotAsk) || error.is(kTasksUndeclared)) && request.client.modern()) {
    return rpc_error(RpcCode::missing_capability, error);
  }
  const bool no_resource =
      error.is(runtime::kUnknownResource) || error.reason.code == ErrorCode::not_found;
  if (request.method.starts_with("resources/") && no_resource) {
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

// No resource announces changes, and none claims to: there is only the URI to check.
Outcome subscribe(const runtime::Registry& registry, const Request& request) {
  const auto resource = required_string(request.params, "uri").and_then([&](std::string_view uri) {
    return registry.find_resource(uri);
  });
  if (!resource) return to_rpc_error(resource.error(), request);
  return json::object();
}

bool is_immediate(const runtime::Registry& registry, const Request& request) {
  const auto name = string_at(request.params, "name");
  return request.method == "tools/call" &&
         std::ranges::any_of(registry.tools(), [&](const runtime::Tool& tool) {
           return tool.info.immediate && tool.info.name == name;
         });
}

Outcome set_log_level(const Request& request, Session& session) {
  Client client = request.client;
  client.log_level = string_at(request.params, "level").and_then(runtime::log_level_named);
  if (!client.log_level) {
    return rpc_error(
        RpcCode::invalid_params,
        fmt::format("level must be one of {}.", join(enum_names<runtime::LogLevel>(), ", ")));
  }
  session.set_legacy_client(std::move(client));
  return json::object();
}

}  // namespace

Dispatcher::Dispatcher(runtime::ToolRunner& runner, RequestLimits limits, DispatchOptions options)
    : runner_(runner),
      registry_(runner.registry()),
      limits_(limits),
      jobs_(options.jobs),
      views_(std::move(options.views)),
      states_(options.state_key.empty() ? random_id() + random_id() : std::move(options.state_key)),
      pool_(limits.calls) {}

void Dispatcher::forget(const std::string& owner, runtime::FairPool::Task then) {
  pool_.post_when_owner_idle(owner, [this, owner, then = std::move(then)]() mutable {
    if (jobs_ == nullptr) return then();
    jobs_->forget(owner, std::move(then));
  });
}

void Dispatcher::refuse_oversized(Channel& channel) const {
  const Error error =
      fail(http::kRequestTooLarge, "A request may have {} bytes at most.", limits_.bytes).error();
  channel.finish(response(nullptr, rpc_error(RpcCode::invalid_request, error)));
}

void Dispatcher::receive(std::string_view text, const Sender& sender) {
  if (auto message = parse(text, *sender.channel)) receive_parsed(*std::move(message), sender);
}

std::optional<json::value> Dispatcher::parse(std::string_view text, Channel& channel) const {
  Result<json::value> parsed = parse_json(text, limits_.depth);
  if (parsed) return *std::move(parsed);
  channel.finish(response(nullptr, rpc_error(RpcCode::parse_error, parsed.error())));
  return std::nullopt;
}

void Dispatcher::receive_parsed(json::value message, const Sender& sender) {
  json::array* batch = message.if_array();
  if (batch == nullptr) return receive_one(std::move(message), sender);
  if (sender.session->legacy_client().revision != kBatchRevision || batch->empty()) {
    return refuse(*sender.channel, nullptr,
                  "Only revision 2025-03-26 has batches, and they may not be empty.");
  }
  if (batch->size() > limits_.batch_messages) {
    const Error error =
        fail(kBatchTooLarge, "A batch may have {} messages at most.", limits_.batch_messages)
            .error();
    return sender.channel->finish(response(nullptr, rpc_error(RpcCode::invalid_request, error)));
  }
  Sender member = sender;
  member.channel =
      std::make_shared<BatchChannel>(sender.channel, batch->size(), limits_.unread_reply_bytes);
  for (json::value& part : *batch) receive_one(std::move(part), member);
}

void Dispatcher::receive_one(json::value message, const Sender& sender) {
  const auto& [caller, session, channel] = sender;
  json::object* fields = message.if_object();
  if (fields == nullptr) return refuse(*channel, nullptr, "A message must be a JSON object.");
  const json::value id = id_of(message);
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
  if (fields->contains("id") && id.is_null()) {
    return refuse(*channel, id, "A request's id must be a string or a number.");
  }

  Request request{.id = id, .method = std::string(*method)};
  json::value params = std::move((*fields)["params"]);
  if (params.is_object()) request.params = std::move(params.get_object());
  if (id.is_null()) {
    RequestSpan span(request, "", registry_, *channel);
    if (request.method == "notifications/cancelled") session->cancel(request.params["requestId"]);
    channel->finish(std::nullopt);
    return span.end();
  }
  auto client = declared_revision(request.params) != nullptr ? modern_client(request.params)
                                                             : session->legacy_client();
  if (!params.is_object() && !params.is_null()) {
    client = rpc_error(RpcCode::invalid_params, "params must be an object.");
  }
  const bool has_revision = client && request.method != "initialize";
  RequestSpan span(request, has_revision ? client->revision : "", registry_, *channel);
  if (client) request.client = std::move(*client);

  const auto exchange =
      std::make_shared<Exchange>(std::move(request), caller, channel, std::move(span));
  if (!client) return exchange->reply(std::unexpected(std::move(client).error()));
  if (!session->begin(exchange)) {
    return exchange->reply(rpc_error(RpcCode::invalid_request, "That request id is still in use."));
  }
  serve(exchange, session);
}

void Dispatcher::serve(const std::shared_ptr<Exchange>& exchange,
                       const std::shared_ptr<Session>& session) {
  const Request& request = exchange->request();
  const Method* method = find_method(request.method);
  if (method != nullptr && (!method->for_tasks || (jobs_ != nullptr && request.client.modern()))) {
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
    json::object result = describe_server(registry_, jobs_ != nullptr);
    result["supportedVersions"] = supported_revisions();
    add_cache_hints(result, false);
    session->end(*exchange, std::move(result));
  } else if (request.method == kListenMethod) {
    const Result<void> room = check_room(*session);
    if (!room) return session->end(*exchange, to_rpc_error(room.error(), request));
    listen(*exchange);
  } else {
    session->end(*exchange, unknown_method(request));
  }
}

Outcome Dispatcher::serve_legacy_lifecycle(const Request& request, Session& session) const {
  if (request.method == "ping" || request.method == "resources/unsubscribe") return json::object();
  if (request.method == "resources/subscribe") return subscribe(registry_, request);
  if (request.method == "logging/setLevel") return set_log_level(request, session);
  if (request.method != "initialize") return unknown_method(request);
  Client client = TRY(client_of_initialize(request.params));
  json::object result = describe_server(registry_, false);
  result["protocolVersion"] = client.revision;
  result["serverInfo"] = server_identity();
  session.set_legacy_client(std::move(client));
  return result;
}

// Requests that wait for the client are in no queue, so the pool's limits do not bound them.
Result<void> Dispatcher::check_room(const Session& session) const {
  const std::size_t most = limits_.calls.running_per_user + limits_.calls.waiting_per_user;
  if (session.open_requests() <= most) return {};
  return fail(runtime::kTooManyCalls, "{} of your requests are open already.", most);
}

void Dispatcher::start(HandlerRun handler_run) {
  if (!handler_run.method->runs_handler ||
      is_immediate(registry_, handler_run.exchange->request())) {
    return run(std::move(handler_run));
  }
  const auto session = handler_run.session;
  const auto exchange = handler_run.exchange;
  const Result<void> posted = check_room(*session).and_then([&] {
    return pool_.post(exchange->caller(), [this, handler_run = std::move(handler_run)]() mutable {
      run(std::move(handler_run));
    });
  });
  if (!posted) session->end(*exchange, to_rpc_error(posted.error(), exchange->request()));
}

void Dispatcher::run(HandlerRun handler_run) {
  const auto exchange = handler_run.exchange;
  const Request& request = exchange->request();
  // A result has many small parts, and is sent before this returns, so they are freed as one.
  std::array<unsigned char, 8192> first_block;  // NOLINT(*-member-init): only room for the arena.
  json::monotonic_resource arena(first_block.data(), first_block.size());
  runtime::Call call(exchange->caller(), exchange->work(), request.client.capabilities,
                     handler_run.answered);
  exchange->attach(call);
  call.set_output_storage(&arena);
  MethodContext context{.runner = runner_,
                        .registry = registry_,
                        .jobs = jobs_,
                        .views = views_,
                        .request = request,
                        .call = call};
  Result<json::object> result = catching([&]() -> Result<json::object> {
    // The runner makes this check for a tool, so that the cancelled call is counted.
    if (request.method != "tools/call") TRY(call.work().check());
    return handler_run.method->serve(context);
  });
  const runtime::ToolInfo* tool = context.tool != nullptr ? &context.tool->info : nullptr;
  if (!result && result.error().is(runtime::kInputRequired) && !call.questions().empty()) {
    return ask_client(std::move(handler_run), call.questions(),
                      tool != nullptr && tool->effect != runtime::Effect::read_only);
  }
  if (!result) return handler_run.session->end(*exchange, to_rpc_error(result.error(), request));
  if (handler_run.method->cacheable && request.client.modern()) {
    add_cache_hints(*result, handler_run.method->runs_handler);
  }
  handler_run.session->end(*exchange, *std::move(result));
}

void Dispatcher::ask_client(HandlerRun handler_run, const json::object& questions,
                            bool changes_things) {
  Exchange& exchange = *handler_run.exchange;
  if (exchange.request().client.modern()) {
    const std::string state = states_.seal(exchange.request(), exchange.caller(), questions,
                                           handler_run.answered, changes_things);
    handler_run.session->end(exchange, json::object{{"resultType", "input_required"},
                                                    {"inputRequests", questions},
                                                    {"requestState", state}});
    return;
  }
  // A legacy client is asked one question at a time; the handler's next run asks the rest.
  const auto& question = *questions.begin();
  const std::string key = runtime::Call::answer_key(question.key(), question.value());
  handler_run.session->ask(handler_run.exchange, question.value().as_object(),
                           [this, handler_run, key](json::object answer) mutable {
                             handler_run.answered[key] = std::move(answer);
                             start(std::move(handler_run));
                           });
}

}  // namespace labport::mcp
