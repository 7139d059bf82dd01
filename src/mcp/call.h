#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/work.h"
#include "mcp/log_level.h"

namespace labport::mcp {

// Who is calling, as the transport established it.
struct Caller {
  std::string owner;  // Whose jobs, exports and dataframes the call may see.
  // Strangers have the same owner, so nothing of the owner's may be listed or hinted at.
  bool shared = false;
  std::string user;  // Who signed in, if anyone. It names the tenant too, so it is theirs alone.
  std::optional<std::vector<std::string>> scopes;  // What the token grants. Nothing: no limit.
  bool needs_dataframe = false;  // It has no use for inline rows, however few there are.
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
  // roots/list. Ask several before passing an error up, and they reach the client together. A
  // modern client may volunteer the answer under `key` unasked, so for consent use confirm().
  [[nodiscard]] Result<json::object> ask(std::string_view key, std::string_view method,
                                         json::object params);

  // Succeeds only on the user's explicit yes to this very question: hosts are known to accept a
  // form empty and unseen.
  [[nodiscard]] Result<void> confirm(std::string_view question);

  // A message for the client's log, if it wants that level.
  void log(LogLevel level, std::string_view message) const {
    if (on_log_) on_log_(level, message);
  }

  // For the dispatcher.
  void set_logger(std::function<void(LogLevel, std::string_view)> on_log) {
    on_log_ = std::move(on_log);
  }

  // For the dispatcher: where the tool's output is built, if it is not to outlive the call.
  void set_output_storage(json::storage_ptr storage) { output_storage_ = std::move(storage); }
  [[nodiscard]] const json::storage_ptr& output_storage() const { return output_storage_; }

  // For the dispatcher: each unanswered request, `{method, params}`, by key.
  [[nodiscard]] const json::object& questions() const { return questions_; }

  // The key under which `answered` holds the answer to a question.
  [[nodiscard]] static std::string answer_key(std::string_view key, const json::value& request);
  [[nodiscard]] static std::string volunteered_key(std::string_view key);

 private:
  [[nodiscard]] Result<json::object> put_question(std::string_view key, std::string_view method,
                                                  json::object params);

  Caller caller_;
  Work work_;
  json::object client_capabilities_;
  json::object answered_;
  json::object questions_;
  json::storage_ptr output_storage_;
  std::function<void(LogLevel, std::string_view)> on_log_;
};

}  // namespace labport::mcp
