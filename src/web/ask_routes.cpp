#include "web/ask_routes.h"

#include <atomic>

#include "base/catching.h"
#include "base/json.h"
#include "base/json_reflection.h"
#include "base/text.h"
#include "chat/reasons.h"
#include "chat/secrets.h"
#include "mcp/reasons.h"
#include "mcp/streamable_http/reply.h"
#include "web/reasons.h"
#include "web/responses.h"

namespace labport::web {
namespace {

using mcp::streamable_http::Reply;

constexpr std::size_t kLargestAskBody = std::size_t{64} << 10U;
constexpr std::chrono::milliseconds kProgressPause{200};

struct ModelReport {
  Omittable<chat::Destination> destination;
  Omittable<chat::Failure> error;
  bool keeps_conversations = false;
};

struct TurnEnded {
  std::string conversation;  // Its id changes if another process has added to it meanwhile.
  chat::Turn turn;
  Omittable<chat::Failure> not_kept;
};

struct ProgressEvent {
  std::string stage;
  std::uint64_t done = 0;
  Omittable<std::uint64_t> total;
};

void refuse_ask(Reply& reply, const Error& why) {
  unsigned status = why.is(kInternalError) ? 500 : 400;
  if (why.is(chat::kConversationNotFound) || why.is(kQuestionNotWaiting)) status = 404;
  if (why.is(kConversationBusy)) status = 409;
  if (why.is(kTooManyQuestions)) status = 429;
  reply.refuse(why, status);
}

Result<void> reserve_for(const AskRoutes::Request& request, std::size_t bytes) {
  if (request.reply->pending().reserve_reply(request.caller.account(), bytes)) return {};
  return fail(mcp::kTooManyUnreadReplies, "Too many earlier replies have not been read.");
}

Result<std::string> required_text(const json::object& body, std::string_view key) {
  const std::string_view text = trim(string_at(body, key).value_or(""));
  if (text.empty()) return fail(kBadQuestion, "The {} must be text, and not empty.", key);
  return std::string(text);
}

Result<json::object> ask_body(const Result<std::string>& text) {
  if (!text) return std::unexpected(text.error());
  if (text->size() > kLargestAskBody) {
    return fail(kBadQuestion, "A question may have {} bytes at most.", kLargestAskBody);
  }
  json::value body = TRY(parse_json(*text));
  if (!body.is_object()) return fail(kBadQuestion, "The request must be a JSON object.");
  return std::move(body.get_object());
}

json::object event_of(std::string_view kind, json::value content) {
  json::object event;
  event.emplace(kind, std::move(content));
  return event;
}

// What a model thought is kept for its provider alone.
chat::Turn without_reasoning(chat::Turn turn) {
  turn.reasoning = {};
  for (chat::Round& round : turn.rounds) round.reasoning = {};
  return turn;
}

chat::Listener streaming_to(Reply& reply, OpenQuestions::Claim& claim) {
  const auto sender_of = [&reply](std::string_view kind) {
    return
        [&reply, kind](const chat::MadeCall& call) { reply.send(event_of(kind, to_json(call))); };
  };
  return {.on_text =
              [&reply](std::string_view text) { reply.send(event_of("text", json::string(text))); },
          .on_restart = [&reply] { reply.send(event_of("restart", true)); },
          .on_call_begun = sender_of("call_begun"),
          .on_call_ended = sender_of("call_ended"),
          .consent =
              [&reply, &claim](const std::string& question) {
                return claim.wait_for_consent([&](const std::string& id) {
                  reply.send(event_of("consent", json::object{{"id", id}, {"question", question}}));
                });
              }};
}

std::function<void(const Progress&)> progress_to(std::shared_ptr<Reply> reply) {
  using Time = std::chrono::steady_clock::time_point;
  return [reply = std::move(reply),
          next = std::make_shared<std::atomic<Time>>()](const Progress& progress) {
    const Time now = Time::clock::now();
    if (now < next->load()) return;
    next->store(now + kProgressPause);
    reply->send(event_of("progress", to_json(ProgressEvent{.stage = std::string(progress.stage),
                                                           .done = progress.done,
                                                           .total = progress.total})));
  };
}

}  // namespace

std::vector<AskRoutes::Route> AskRoutes::routes(
    const mcp::streamable_http::OriginPolicy& /*origins*/) {
  std::vector<Route> routes;
  const auto add = [&](std::string path, std::vector<std::string> methods, Handler serve) {
    routes.push_back(
        {.path = std::move(path), .methods = std::move(methods), .serve = std::move(serve)});
  };
  add("/page/model", {"GET"}, std::bind_front(&AskRoutes::describe_model, this));
  add("/page/ask", {"POST"}, with_body(&AskRoutes::ask));
  add("/page/stop", {"POST"}, with_body(&AskRoutes::stop));
  add("/page/consent", {"POST"}, with_body(&AskRoutes::consent));
  add("/page/conversations", {"GET"}, on_disk_thread(&AskRoutes::list));
  add("/page/conversation", {"GET", "DELETE"}, on_disk_thread(&AskRoutes::open_or_delete));
  return routes;
}

void AskRoutes::wait_until_idle() {
  answering_.reset();
  disk_.reset();
}

Result<void> AskRoutes::describe_model(const Request& request) const {
  ModelReport report{.keeps_conversations = conversations_.keeps(request.caller)};
  if (assistant_) {
    report.destination = assistant_->destination();
  } else {
    report.error = chat::Failure::of(assistant_.error());
  }
  request.reply->respond(uncached_json(to_json(report)));
  return {};
}

AskRoutes::Handler AskRoutes::with_body(BodyHandler handler) {
  return [this, handler](const Request& request) -> Result<void> {
    request.reply->pending().read_body([this, handler, request](const Result<std::string>& text) {
      const Result<void> handled = catching([&]() -> Result<void> {
        return std::invoke(handler, this, request, TRY(ask_body(text)));
      });
      if (!handled) refuse_ask(*request.reply, handled.error());
    });
    return {};
  };
}

Result<void> AskRoutes::ask(const Request& request, const json::object& body) {
  if (!assistant_) return std::unexpected(assistant_.error());
  Question question;
  question.text = TRY(required_text(body, "question"));
  question.is_first = member(body, "conversation").is_null();
  if (question.is_first) {
    question.conversation = conversations_.begin(request.caller);
  } else {
    question.conversation.id = TRY(required_text(body, "conversation"));
  }
  question.claim = TRY(questions_.claim(request.caller.account(), question.conversation.id));
  // A question can wait long for its person, so a server that is stopping does not wait for it.
  request.reply->pending().watch(
      [source = question.claim->stop()](http::Interruption /*why*/) mutable {
        source.request_stop();
      });
  answering_->post([this, request, question = std::move(question)]() mutable {
    // The claim ends before the last event, so that the next question finds the conversation free.
    const Result<json::object> last =
        catching([&] { return answer(request, std::move(question)); });
    if (!last) return refuse_ask(*request.reply, last.error());
    request.reply->send(*last);
    request.reply->finish(std::nullopt);
  });
  return {};
}

Result<json::object> AskRoutes::answer(const Request& request, Question question) {
  if (!assistant_) return std::unexpected(assistant_.error());
  chat::Conversation& conversation = question.conversation;
  if (!question.is_first) conversation = TRY(conversations_.load(request.caller, conversation.id));
  if (bytes_of(conversation) > Conversations::kLargestBytes) {
    return fail(kConversationFull, "This conversation has grown past {} bytes.",
                Conversations::kLargestBytes);
  }
  request.reply->send(event_of("begun", json::object{{"conversation", conversation.id}}));
  const Work work{.stop = question.claim->stop().get_token(),
                  .on_progress = progress_to(request.reply),
                  .account = request.caller.account()};
  TurnEnded ended{.turn = without_reasoning(
                      assistant_->ask(conversation, std::move(question.text), request.caller,
                                      streaming_to(*request.reply, *question.claim), work))};
  if (const Result<void> saved = conversations_.save(request.caller, conversation); !saved) {
    ended.not_kept = chat::Failure::of(saved.error());
  }
  ended.conversation = conversation.id;
  json::object last = event_of("ended", to_json(ended));
  if (const Result<void> reserved = reserve_for(request, to_text(last).size()); !reserved) {
    return event_of("failed", to_json(chat::Failure::of(reserved.error())));
  }
  return last;
}

Result<void> AskRoutes::stop(const Request& request, const json::object& body) {
  TRY(questions_.stop(request.caller.account(), TRY(required_text(body, "conversation"))));
  request.reply->respond(uncached_json(json::object()));
  return {};
}

Result<void> AskRoutes::consent(const Request& request, const json::object& body) {
  const std::string id = TRY(required_text(body, "id"));
  const json::value& agrees = member(body, "agrees");
  if (!agrees.is_bool()) return fail(kBadQuestion, "`agrees` must be true or false.");
  TRY(questions_.consent(request.caller.account(), id, agrees.get_bool()));
  request.reply->respond(uncached_json(json::object()));
  return {};
}

AskRoutes::Handler AskRoutes::on_disk_thread(DiskHandler handler) {
  return [this, handler](const Request& request) -> Result<void> {
    disk_->post([this, handler, request] {
      const Result<void> handled = catching([&]() -> Result<void> {
        http::Response response = uncached_json(TRY(std::invoke(handler, this, request)));
        TRY(reserve_for(request, response.body.size()));
        request.reply->respond(std::move(response));
        return {};
      });
      if (!handled) refuse_ask(*request.reply, handled.error());
    });
    return {};
  };
}

Result<json::value> AskRoutes::list(const Request& request) {
  return json::value(event_of("conversations", to_json(TRY(conversations_.list(request.caller)))));
}

Result<json::value> AskRoutes::open_or_delete(const Request& request) {
  const http::RequestHead& head = request.reply->head();
  const std::string id = TRY(query_parameter(head, "id", kBadQuestion));
  questions_.wait_if_stopping(request.caller.account(), id);
  if (head.method == "DELETE") {
    // An answer that was still to come would save the conversation again.
    const auto claim = TRY(questions_.claim(request.caller.account(), id));
    TRY(conversations_.remove(request.caller, id));
    return json::value(json::object());
  }
  chat::Conversation conversation = TRY(conversations_.load(request.caller, id));
  const chat::Secrets secrets(conversation);
  for (chat::Turn& turn : conversation.turns) {
    turn = without_reasoning(secrets.masked(std::move(turn)));
  }
  return to_json(conversation);
}

}  // namespace labport::web
