#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/work.h"

namespace labport::mcp {

// Who is calling, as the transport established it.
struct Caller {
  std::string owner;  // Whose jobs, exports and dataframes the call may see.
};

// All that a handler knows of one call. It does not learn the transport or the protocol era.
//
// A handler that needs the client's input calls ask() or confirm() and passes the error up. It is
// then run again from the start, with the answer, so it must have no effect before it asks.
class Call {
 public:
  Call(Caller caller, Work work, json::object client_capabilities = {}, json::object answered = {})
      : caller_(std::move(caller)),
        work_(std::move(work)),
        client_capabilities_(std::move(client_capabilities)),
        answered_(std::move(answered)) {}

  [[nodiscard]] const Caller& caller() const { return caller_; }
  [[nodiscard]] const Work& work() const { return work_; }

  // The client's result for a request of `method`: elicitation/create, sampling/createMessage or
  // roots/list. An answer counts only for the very question that was asked under `key`. Ask
  // several before passing an error up, and they reach the client together.
  [[nodiscard]] Result<json::object> ask(std::string_view key, std::string_view method,
                                         json::object params);

  // Succeeds only on the user's explicit yes: hosts are known to accept a form empty and unseen.
  [[nodiscard]] Result<void> confirm(std::string_view question);

  // For the dispatcher: each unanswered request, `{method, params}`, by key.
  [[nodiscard]] const json::object& questions() const { return questions_; }

  // The key under which `answered` holds the answer to a question.
  [[nodiscard]] static std::string answer_key(std::string_view key, const json::value& request);

 private:
  Caller caller_;
  Work work_;
  json::object client_capabilities_;
  json::object answered_;
  json::object questions_;
};

}  // namespace labport::mcp
