#include "mcp/streamable_http/endpoint.h"

#include "base/catching.h"
#include "base/json.h"
#include "mcp/reasons.h"
#include "mcp/streamable_http/header_checks.h"

namespace labport::mcp::streamable_http {
namespace {

constexpr std::size_t kLargeBody = std::size_t{64} << 10U;

// Keeps the reply to a message that the dispatcher answers before it returns.
struct CapturedReply final : Channel {
  explicit CapturedReply(std::shared_ptr<Channel> its_outer) : outer(std::move(its_outer)) {}

  [[nodiscard]] Peer peer() const override { return outer->peer(); }
  void note_trace(std::string_view trace_id) override { outer->note_trace(trace_id); }
  void send(const json::object& /*message*/) override {}
  void finish(std::optional<json::value> given) override {
    if (given) reply.emplace(*std::move(given), json::storage_ptr());
  }

  std::shared_ptr<Channel> outer;
  std::optional<json::value> reply;
};

template <class Step>
void refuse_on_failure(Reply& reply, const Step& step) {
  if (const Result<void> outcome = catching(step); !outcome) reply.refuse(outcome.error());
}

std::unexpected<Error> wrong_method(Reply& reply, std::string allowed) {
  reply.add_headers({{"Allow", std::move(allowed)}});
  return fail(http::kMethodNotAllowed, "That method is not served here.");
}

Result<std::string_view> session_id(const Reply& reply) {
  if (const auto id = reply.head().header("mcp-session-id")) return *id;
  return fail(kSessionRequired, "The request has no Mcp-Session-Id.");
}

bool has_method(const json::value& message, std::string_view method) {
  return message.is_object() && string_at(message.get_object(), "method") == method;
}

void end_for_shutdown(Session& session, http::Interruption why) {
  const Error stopping = fail(kShuttingDown, "The server is stopping.").error();
  if (why == http::Interruption::draining) session.interrupt_waiting(stopping);
  if (why == http::Interruption::out_of_time) session.interrupt_all(stopping);
}

}  // namespace

Endpoint::Endpoint(Dispatcher& dispatcher, const Settings& settings, HttpContext& context,
                   Sessions& sessions, MoreRoutes* more)
    : dispatcher_(dispatcher),
      settings_(settings),
      context_(context),
      sessions_(sessions),
      routes_(more != nullptr ? routes(settings, more->routes(context.origins)) : routes(settings)),
      authenticator_(settings.auth, context.origins.resource(), [this](const Error& error) {
        context_.log.write(runtime::LogLevel::error, "issuer_keys_unavailable",
                           {{"reason", error.reason.id}, {"message", error.message}});
      }) {}

void Endpoint::serve(std::shared_ptr<http::PendingRequest> pending) {
  const auto reply = std::make_shared<Reply>(std::move(pending), context_);
  refuse_on_failure(*reply, [&] { return route(reply); });
}

void Endpoint::refuse(std::shared_ptr<http::PendingRequest> pending, const Error& why) {
  Reply(std::move(pending), context_).refuse(why);
}

void Endpoint::tick(std::size_t open_connections) {
  open_connections_ = open_connections;
  sessions_.end_idle(Sessions::Clock::now());
}

Endpoint::Routes Endpoint::routes(const Settings& settings, std::vector<MoreRoutes::Route> more) {
  const std::vector<std::string> reads{"GET", "HEAD"};
  Routes routes;
  // The health check reveals nothing, so a probe may call it by any host name.
  routes.add("/healthz", reads, {.serve = &Endpoint::serve_health, .checks_origin = false});
  if (settings.auth.local_token.empty()) {
    routes.add("/metrics", reads, {.serve = &Endpoint::serve_metrics});
  }
  if (settings.auth.mode != auth::Mode::none) {
    for (const std::string& suffix : {std::string(), settings.path}) {
      routes.add(std::string(kMetadataPath) + suffix, reads, {.serve = &Endpoint::serve_metadata});
    }
  }
  routes.add(settings.path, {}, {.serve = &Endpoint::authenticate});
  for (MoreRoutes::Route& route : more) {
    const auto serve = [route](Endpoint* endpoint, const std::shared_ptr<Reply>& reply) {
      endpoint->serve_more(reply, route);
    };
    routes.add(std::move(route.path), std::move(route.methods), {.serve = serve});
  }
  return routes;
}

std::vector<std::string> Endpoint::paths(const Settings& settings) {
  return routes(settings).paths();
}

Result<void> Endpoint::route(const std::shared_ptr<Reply>& reply) {
  const http::RequestHead& head = reply->head();
  const Routes::Route* found = routes_.find(head.path);
  if (found == nullptr || found->handler.checks_origin) {
    reply->add_headers(TRY(context_.origins.admit(head)));
    if (head.method == "OPTIONS") {
      reply->respond(OriginPolicy::preflight(head));
      return {};
    }
  }
  if (found == nullptr) return fail(http::kUnknownPath, "MCP is served at {}.", settings_.path);
  if (!found->allows(head.method)) return wrong_method(*reply, found->allow_header());
  std::invoke(found->handler.serve, this, reply);
  return {};
}

// NOLINTNEXTLINE(*-convert-member-functions-to-static): every route's handler is a member.
void Endpoint::serve_health(const std::shared_ptr<Reply>& reply) {
  reply->respond(json_response(json::object{{"status", "ok"}}));
}

void Endpoint::serve_metrics(const std::shared_ptr<Reply>& reply) {
  const HttpMetrics::Gauges gauges{.sessions = sessions_.size(), .connections = open_connections_};
  reply->respond(
      {.headers = {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
       .body = dispatcher_.runner().metrics().render() + context_.metrics.render(gauges)});
}

// NOLINTNEXTLINE(*-make-member-function-const): every route's handler has one type.
void Endpoint::serve_metadata(const std::shared_ptr<Reply>& reply) {
  reply->respond(json_response(context_.origins.metadata()));
}

void Endpoint::authenticate(const std::shared_ptr<Reply>& reply) {
  authenticator_.check(
      reply->head().header("authorization"), [this, reply](Result<auth::Identity> identity) {
        if (!identity) return reply->refuse(identity.error());
        reply->note_user(identity->name);
        refuse_on_failure(
            *reply, [&] { return serve_mcp({.reply = reply, .identity = *std::move(identity)}); });
      });
}

void Endpoint::serve_more(const std::shared_ptr<Reply>& reply, const MoreRoutes::Route& route) {
  if (!route.needs_sign_in) {
    return refuse_on_failure(*reply, [&] { return route.serve({.reply = reply}); });
  }
  authenticator_.check(reply->head().header("authorization"),
                       [this, reply, &route](Result<auth::Identity> identity) {
                         refuse_on_failure(*reply, [&]() -> Result<void> {
                           Caller caller = sessions_.caller_for(TRY(std::move(identity)));
                           reply->note_user(caller.name);
                           reply->note_account(caller.account());
                           return route.serve({.reply = reply, .caller = std::move(caller)});
                         });
                       });
}

Result<void> Endpoint::serve_mcp(const McpRequest& request) {
  Reply& reply = *request.reply;
  const http::RequestHead& head = reply.head();
  if (head.method == "POST") {
    TRY(check_media_types(head));
    reply.pending().read_body([this, request](Result<std::string> body) {
      refuse_on_failure(*request.reply,
                        [&]() -> Result<void> { return take_body(request, TRY(std::move(body))); });
    });
    return {};
  }
  if (!settings_.sessions.enabled || is_modern(head, {})) return wrong_method(reply, "POST");
  if (head.method != "GET" && head.method != "DELETE")
    return wrong_method(reply, "GET, POST, DELETE");
  if (auto checked = check_legacy(head); !checked) {
    reply.reject(std::move(checked).error());
    return {};
  }
  return head.method == "GET" ? open_stream(request) : end_session(request);
}

// No list or resource changes while the server runs, so the stream carries only heartbeats.
Result<void> Endpoint::open_stream(const McpRequest& request) {
  const std::shared_ptr<Reply>& reply = request.reply;
  TRY(check_media_types(reply->head()));
  const std::string_view id = TRY(session_id(*reply));
  TRY(sessions_.attach(id, request.identity, reply));
  reply->begin_stream();
  reply->pending().watch([reply](http::Interruption /*why*/) { reply->finish(std::nullopt); });
  return {};
}

Result<void> Endpoint::end_session(const McpRequest& request) {
  const std::string_view id = TRY(session_id(*request.reply));
  TRY(sessions_.end(id, request.identity));
  request.reply->respond({.status = 204});
  return {};
}

Result<void> Endpoint::take_body(const McpRequest& request, std::string body) {
  if (body.size() <= kLargeBody) return post(request, body);
  large_bodies_.post([this, request, body = std::move(body)] {
    refuse_on_failure(*request.reply, [&] { return post(request, body); });
  });
  return {};
}

Result<void> Endpoint::post(const McpRequest& request, std::string_view body) {
  Reply& reply = *request.reply;
  std::optional<json::value> message = dispatcher_.parse(body, reply);
  if (!message) return {};
  const bool modern = is_modern(reply.head(), *message);
  reply.note_message(*message, modern);
  // `initialize` negotiates its revision in the body, whatever its header says.
  if (!modern && has_method(*message, "initialize"))
    return initialize(request, *std::move(message));
  if (auto checked = modern ? check_modern(reply.head(), *message) : check_legacy(reply.head());
      !checked) {
    reply.reject(std::move(checked).error());
    return {};
  }
  if (modern) return post_without_session(request, *std::move(message));
  if (settings_.sessions.enabled) return post_in_session(request, *std::move(message));
  const std::string revision(reply.head().header("mcp-protocol-version").value_or(kBatchRevision));
  return post_without_session(request, *std::move(message), {.revision = revision});
}

Result<void> Endpoint::initialize(const McpRequest& request, json::value message) {
  const auto session = std::make_shared<Session>();
  const auto kept = std::make_shared<CapturedReply>(request.reply);
  dispatcher_.receive_parsed(
      std::move(message),
      {.caller = sessions_.caller_for(request.identity), .session = session, .channel = kept});
  if (settings_.sessions.enabled && kept->reply && kept->reply->as_object().contains("result")) {
    std::string id = TRY(sessions_.add(session, request.identity));
    request.reply->add_headers({{"Mcp-Session-Id", std::move(id)}});
  }
  request.reply->finish(std::move(kept->reply));
  return {};
}

// In a session, closing the connection does not cancel a call.
Result<void> Endpoint::post_in_session(const McpRequest& request, json::value message) {
  const std::string_view id = TRY(session_id(*request.reply));
  Sessions::SessionAndCaller found = TRY(sessions_.find(id, request.identity));
  request.reply->note_account(found.caller.account());
  dispatcher_.receive_parsed(
      std::move(message),
      {.caller = std::move(found.caller), .session = found.session, .channel = request.reply});
  request.reply->pending().watch([session = std::move(found.session)](http::Interruption why) {
    end_for_shutdown(*session, why);
  });
  return {};
}

// Without a session, closing the connection is a client's only way to cancel.
Result<void> Endpoint::post_without_session(const McpRequest& request, json::value message,
                                            Client legacy_client) {
  Sessions::Slot slot;
  if (has_method(message, kListenMethod)) slot = TRY(sessions_.take_slot(request.identity));
  auto session = std::make_shared<Session>();
  session->set_legacy_client(std::move(legacy_client));
  Caller caller = sessions_.caller_for(request.identity);
  request.reply->note_account(caller.account());
  dispatcher_.receive_parsed(
      std::move(message),
      {.caller = std::move(caller), .session = session, .channel = request.reply});
  request.reply->pending().watch(
      [session = std::move(session), slot = std::move(slot)](http::Interruption why) {
        if (why == http::Interruption::client_gone) return session->close();
        end_for_shutdown(*session, why);
      });
  return {};
}

}  // namespace labport::mcp::streamable_http
