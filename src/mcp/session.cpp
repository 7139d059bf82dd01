#include "mcp/session.h"

#include <algorithm>

#include "base/json.h"

namespace labport::mcp {

Client Session::legacy_client() const {
  const std::scoped_lock lock(mutex_);
  return legacy_client_;
}

void Session::set_legacy_client(Client client) {
  const std::scoped_lock lock(mutex_);
  legacy_client_ = std::move(client);
}

bool Session::begin(const std::shared_ptr<Exchange>& exchange) {
  const std::scoped_lock lock(mutex_);
  return exchanges_.emplace(to_text(exchange->request().id), exchange).second;
}

void Session::end(Exchange& exchange, Outcome outcome) {
  {
    // The id is freed first: the client may use it again as soon as it has the reply.
    const std::scoped_lock lock(mutex_);
    const auto found = exchanges_.find(to_text(exchange.request().id));
    if (found != exchanges_.end() && found->second.get() == &exchange) exchanges_.erase(found);
  }
  exchange.reply(std::move(outcome));
  changed_.notify_all();
}

void Session::cancel(const json::value& request_id) {
  std::unique_lock lock(mutex_);
  const auto node = exchanges_.extract(to_text(request_id));
  if (!node) return;
  std::erase_if(questions_,
                [&](const auto& entry) { return entry.second.exchange == node.mapped(); });
  lock.unlock();
  node.mapped()->cancel();
  changed_.notify_all();
}

void Session::ask(const std::shared_ptr<Exchange>& exchange, json::object request,
                  OnAnswer on_answer) {
  {
    const std::scoped_lock lock(mutex_);
    const auto found = exchanges_.find(to_text(exchange->request().id));
    if (found == exchanges_.end() || found->second != exchange) return;
    request["jsonrpc"] = "2.0";
    request["id"] = fmt::format("labport-{}", ++questions_asked_);
    questions_[to_text(request["id"])] = {.exchange = exchange, .on_answer = std::move(on_answer)};
  }
  exchange->send(request);
  changed_.notify_all();
}

void Session::answer(const json::value& request_id, json::object result) {
  std::unique_lock lock(mutex_);
  const auto node = questions_.extract(to_text(request_id));
  lock.unlock();
  if (node) node.mapped().on_answer(std::move(result));
}

bool Session::all_wait_for_client() const {
  const auto listening = std::ranges::count_if(exchanges_, [](const auto& entry) {
    return entry.second->request().method == "subscriptions/listen";
  });
  return exchanges_.size() == questions_.size() + static_cast<std::size_t>(listening);
}

void Session::close(std::chrono::milliseconds patience, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, patience, [this] { return all_wait_for_client(); });
  const auto exchanges = std::exchange(exchanges_, {});
  questions_.clear();
  lock.unlock();
  for (const auto& [id, exchange] : exchanges) exchange->cancel();
}

}  // namespace labport::mcp
