#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "mcp/channel.h"
#include "mcp/methods.h"
#include "mcp/request_state.h"
#include "mcp/session.h"
#include "runtime/fair_pool.h"
#include "runtime/jobs.h"
#include "runtime/registry.h"

namespace labport::mcp {

struct RequestLimits {
  std::size_t bytes = std::size_t{16} << 20U;
  std::size_t depth = kDefaultJsonDepth;
  std::size_t batch_messages = 100;
  std::size_t unread_reply_bytes = std::size_t{128} << 20U;  // Of one user.
  runtime::PoolLimits calls;
};

struct DispatchOptions {
  runtime::Jobs* jobs = nullptr;  // Turns the tasks extension on. It must outlive the dispatcher.
  std::string state_key;  // Signs request states. Replicas share it; if empty, one is made up.
  std::vector<AppView> views;
};

// Where a message came from.
struct Sender {
  Caller caller;
  std::shared_ptr<Session> session;
  std::shared_ptr<Channel> channel;
};

// Serves every protocol revision, for every transport. Thread-safe.
//
// receive() never waits for a handler: any that can be slow runs on a pool, and blocks no other.
// Close each session before destroying the dispatcher, which waits for the handlers still running.
class Dispatcher {
 public:
  Dispatcher(runtime::ToolRunner& runner, RequestLimits limits, DispatchOptions options = {});

  // Takes one message or batch as the client sent it, well formed or not.
  void receive(std::string_view text, const Sender& sender);

  // The two halves of receive(), for a transport that must look at the message in between.
  [[nodiscard]] std::optional<json::value> parse(std::string_view text, Channel& channel) const;
  void receive_parsed(json::value message, const Sender& sender);

  // Answers a message that the transport stopped reading at limits().bytes.
  void refuse_oversized(Channel& channel) const;

  // For an owner whose sessions are closed. Discards its jobs, and runs `then` on another thread
  // once no handler of the owner's is left to make anything new.
  void forget(const std::string& owner, runtime::FairPool::Task then);

  void wait_for_handlers() { pool_.wait_until_idle(); }

  [[nodiscard]] const runtime::ToolRunner& runner() const { return runner_; }
  [[nodiscard]] const RequestLimits& limits() const { return limits_; }

 private:
  // A request that reaches a handler, with the answers that its client has given so far.
  struct HandlerRun {
    const Method* method;
    std::shared_ptr<Session> session;
    std::shared_ptr<Exchange> exchange;
    json::object answered;
  };

  void receive_one(json::value message, const Sender& sender);
  void serve(const std::shared_ptr<Exchange>& exchange, const std::shared_ptr<Session>& session);
  [[nodiscard]] Outcome serve_legacy_lifecycle(const Request& request, Session& session) const;
  [[nodiscard]] Result<void> check_room(const Session& session) const;
  void start(HandlerRun handler_run);
  void run(HandlerRun handler_run);
  void ask_client(HandlerRun handler_run, const json::object& questions, bool changes_things);

  runtime::ToolRunner& runner_;
  const runtime::Registry& registry_;
  const RequestLimits limits_;
  runtime::Jobs* const jobs_;
  const std::vector<AppView> views_;
  RequestStates states_;
  runtime::FairPool pool_;  // Last, so that its tasks end before the rest goes.
};

}  // namespace labport::mcp
