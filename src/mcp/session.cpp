#include "mcp/session.h"

#include <algorithm>

#include "base/json.h"

namespace labport::mcp {
namespace {

bool is_subscription(const Exchange& exchange) {
  return exchange.request().method == kListenMethod;
}

void interrupt(Exchange& exchange, const Error& why) {
  if (!is_subscription(exchange)) return exchange.interrupt(std::unexpected(error_envelope(why)));
  exchange.reply(
      json::object{{"_meta", json::object{{kMetaSubscriptionId, exchange.request().id}}}});
}

}  // namespace

Client Session::legacy_client() const {
  const std::scoped_lock lock(mutex_);
  return legacy_client_;
}

void Session::set_legacy_client(Client client) {
  const std::scoped_lock lock(mutex_);
  legacy_client_ = std::move(client);
}

bool Session::begin(const std::shared_ptr<Exchange>& exchange) {
  {
    const std::scoped_lock lock(mutex_);
    if (!closed_) return exchanges_.emplace(to_text(exchange->request().id), exchange).second;
  }
  exchange->cancel();
  return true;
}

void Session::end(Exchange& exchange, Outcome outcome) {
  {
    // The id is freed first: the client may use it again as soon as it has the reply.
    const std::scoped_lock lock(mutex_);
    const auto found = exchanges_.find(to_text(exchange.request().id));
    // Whoever took it out has the last word.
    if (found == exchanges_.end() || found->second.get() != &exchange) return;
    exchanges_.erase(found);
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
  const auto listening = std::ranges::count_if(
      exchanges_, [](const auto& entry) { return is_subscription(*entry.second); });
  return exchanges_.size() == questions_.size() + static_cast<std::size_t>(listening);
}

std::size_t Session::open_requests() const {
  const std::scoped_lock lock(mutex_);
  return exchanges_.size();
}

bool Session::busy() const {
  const std::scoped_lock lock(mutex_);
  return !all_wait_for_client();
}

Session::Exchanges Session::take_all() {
  closed_ = true;
  questions_.clear();
  return std::exchange(exchanges_, {});
}

void Session::interrupt_waiting(const Error& why) {
  std::unique_lock lock(mutex_);
  Exchanges waiting;
  for (const auto& [id, question] : std::exchange(questions_, {})) {
    waiting.insert(exchanges_.extract(to_text(question.exchange->request().id)));
  }
  for (auto next = exchanges_.begin(); next != exchanges_.end();) {
    const auto entry = next++;
    if (is_subscription(*entry->second)) waiting.insert(exchanges_.extract(entry));
  }
  lock.unlock();
  for (const auto& [id, exchange] : waiting) interrupt(*exchange, why);
}

void Session::interrupt_all(const Error& why) {
  std::unique_lock lock(mutex_);
  const Exchanges exchanges = take_all();
  lock.unlock();
  for (const auto& [id, exchange] : exchanges) interrupt(*exchange, why);
}

void Session::close(std::chrono::milliseconds patience, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, patience, [this] { return all_wait_for_client(); });
  const Exchanges exchanges = take_all();
  lock.unlock();
  for (const auto& [id, exchange] : exchanges) exchange->cancel();
}

}  // namespace labport::mcp
