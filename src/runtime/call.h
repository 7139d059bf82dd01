#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/caller.h"
#include "base/error.h"
#include "base/pending_changes.h"
#include "base/work.h"
#include "runtime/log_level.h"

namespace labport::runtime {

// The tool that a call runs.
struct CalledTool {
  std::string name;
  std::function<json::object()> arguments;  // With their defaults, and with secrets masked.
};

// How one tool call went. Its texts are the server's own, and last as long as the registry.
struct CallRecord {
  std::string_view tool;    // Empty if the name was unknown.
  std::string_view reason;  // Empty on success.
  std::chrono::steady_clock::duration took;
};

// All that a handler knows of one call. It does not learn the transport or the protocol era.
//
// A handler that needs the client's input calls ask() or confirm() and passes the error up. It is
// then run again from the start, with the answer, so it must have no effect before it asks.
class Call {
 public:
  Call(Caller caller, Work work, json::object client_capabilities = {}, json::object answered = {});

  [[nodiscard]] const Caller& caller() const { return caller_; }
  [[nodiscard]] const Work& work() const { return work_; }

  // Null while a resource or a prompt is read.
  [[nodiscard]] const CalledTool* tool() const { return tool_; }

  // The most bytes of JSON that the result may have, unless an argument asks for more. The rest
  // goes to a next page or a dataframe. Nothing in the drop-in commands, which keep the sizes of
  // the servers that they replace.
  [[nodiscard]] std::optional<std::size_t> result_budget() const { return result_budget_; }

  // What the call has prepared so far, or null. The runner commits it if the call succeeds.
  [[nodiscard]] PendingChanges* changes() const { return changes_.get(); }
  void set_changes(std::unique_ptr<PendingChanges> changes) { changes_ = std::move(changes); }

  // Whether the caller wants rows as a dataframe, however few there are.
  [[nodiscard]] bool needs_dataframe() const { return needs_dataframe_; }
  void require_dataframe() { needs_dataframe_ = true; }

  // The client's result for a request of `method`: elicitation/create, sampling/createMessage or
  // roots/list. Ask several before passing an error up, and they reach the client together. A
  // modern client may volunteer the answer under `key` unasked, so for consent use confirm().
  [[nodiscard]] Result<json::object> ask(std::string_view key, std::string_view method,
                                         json::object params);

  // Succeeds only on the user's explicit yes to this very question: hosts are known to accept a
  // form empty and unseen.
  [[nodiscard]] Result<void> confirm(std::string_view question);
  [[nodiscard]] bool can_confirm() const;  // If not, confirm() fails at once.

  // A message for the client's log, if it wants that level.
  void log(LogLevel level, std::string_view message) const {
    if (on_log_) on_log_(level, message);
  }

  // For the dispatcher.
  void set_logger(std::function<void(LogLevel, std::string_view)> on_log) {
    on_log_ = std::move(on_log);
  }

  // For the dispatcher: when the request arrived, and a function that adds the call's record to
  // the request's own line in the log. It returns false if that line has been written already.
  void set_request(std::chrono::steady_clock::time_point arrived_at,
                   std::function<bool(const CallRecord&)> log_with_request) {
    began_at_ = arrived_at;
    log_with_request_ = std::move(log_with_request);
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
  friend class ToolRunner;

  [[nodiscard]] Result<json::object> put_question(std::string_view key, std::string_view method,
                                                  json::object params);

  Caller caller_;
  Work work_;
  json::object client_capabilities_;
  json::object answered_;
  json::object questions_;
  json::storage_ptr output_storage_;
  std::function<void(LogLevel, std::string_view)> on_log_;
  std::function<bool(const CallRecord&)> log_with_request_;
  std::chrono::steady_clock::time_point began_at_ = std::chrono::steady_clock::now();
  const CalledTool* tool_ = nullptr;
  std::optional<std::size_t> result_budget_;
  bool needs_dataframe_ = false;
  std::unique_ptr<PendingChanges> changes_;  // Last, as it may refer to the rest.
};

}  // namespace labport::runtime
