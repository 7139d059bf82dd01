// The routes of the page's Ask view. All need the same sign-in as MCP.
//
//   GET    /page/model          Where questions go, or how to set that.
//   POST   /page/ask            {question, conversation?}. The reply is a stream of events.
//   POST   /page/stop           {conversation}. Closing the stream stops a question too.
//   POST   /page/consent        {id, agrees}
//   GET    /page/conversations  The caller's, latest first.
//   GET    /page/conversation   One, by `id`.
//   DELETE /page/conversation
//
// An event is an object with one key: begun, text, restart, call_begun, progress, consent,
// call_ended, and last of all ended or failed.
#pragma once

#include "base/thread_pool.h"
#include "chat/assistant.h"
#include "mcp/streamable_http/more_routes.h"
#include "web/conversations.h"
#include "web/open_questions.h"

namespace labport::web {

// Each question has a thread of its own, on which its tools run too, so that waiting for a model
// or a person holds up nobody's MCP calls.
class AskRoutes final : public mcp::streamable_http::MoreRoutes {
 public:
  // If there is no assistant, every question gets its error. `project` may be null, and must
  // outlive this.
  AskRoutes(Result<chat::Assistant> assistant, project::Project* project)
      : assistant_(std::move(assistant)), conversations_(project) {}

  [[nodiscard]] std::vector<Route> routes(
      const mcp::streamable_http::OriginPolicy& origins) override;
  void wait_until_idle() override;

 private:
  struct Question {
    std::string text;
    chat::Conversation conversation;  // Only its id, until it is loaded.
    bool is_first = false;
    std::unique_ptr<OpenQuestions::Claim> claim;
  };

  [[nodiscard]] Result<void> describe_model(const Request& request) const;

  // These run on the listener's thread, once the body has come.
  using BodyHandler = Result<void> (AskRoutes::*)(const Request&, const json::object& body);
  [[nodiscard]] Handler with_body(BodyHandler handler);
  [[nodiscard]] Result<void> ask(const Request& request, const json::object& body);
  [[nodiscard]] Result<void> stop(const Request& request, const json::object& body);
  [[nodiscard]] Result<void> consent(const Request& request, const json::object& body);

  // On the question's thread. Gives the last event.
  [[nodiscard]] Result<json::object> answer(const Request& request, Question question);

  using DiskHandler = Result<json::value> (AskRoutes::*)(const Request&);
  [[nodiscard]] Handler on_disk_thread(DiskHandler handler);
  [[nodiscard]] Result<json::value> list(const Request& request);
  [[nodiscard]] Result<json::value> open_or_delete(const Request& request);

  const Result<chat::Assistant> assistant_;
  Conversations conversations_;
  OpenQuestions questions_;
  // Last, so that their tasks end first.
  std::optional<ThreadPool> disk_{std::in_place, 4};
  std::optional<ThreadPool> answering_{std::in_place, OpenQuestions::kMost};
};

}  // namespace labport::web
