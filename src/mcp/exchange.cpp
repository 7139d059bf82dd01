#include "mcp/exchange.h"

#include "base/json.h"
#include "base/json_reflection.h"

namespace labport::mcp {

Work Exchange::work() {
  Work work{.stop = stop_.get_token(), .span = span_.span().recorded()};
  const json::object* meta = object_at(request_.params, "_meta");
  const json::value* token = meta != nullptr ? meta->if_contains("progressToken") : nullptr;
  if (token != nullptr && (token->is_string() || token->is_number())) {
    work.on_progress = [this, token](const Progress& progress) { report(*token, progress); };
  }
  return work;
}

void Exchange::report(const json::value& token, const Progress& progress) {
  constexpr std::chrono::milliseconds kLeastInterval{40};
  const std::scoped_lock lock(mutex_);
  if (progress.stage != stage_) {
    stage_ = progress.stage;
    stage_base_ += std::exchange(stage_done_, 0);
  }
  stage_done_ = std::max(stage_done_, progress.done);
  const std::uint64_t done = stage_base_ + stage_done_;
  const auto now = std::chrono::steady_clock::now();
  const bool due = now - last_sent_at_ >= kLeastInterval || progress.done == progress.total;
  if (finished_ || !due || done <= last_sent_) return;
  last_sent_ = done;
  last_sent_at_ = now;
  json::object params{{"progressToken", token}, {"progress", done}, {"message", stage_}};
  if (progress.total && *progress.total >= stage_done_) {
    params["total"] = stage_base_ + *progress.total;
  }
  channel_->send(notification("notifications/progress", std::move(params)));
}

void Exchange::send(const json::object& message) {
  const std::scoped_lock lock(mutex_);
  if (!finished_) channel_->send(message);
}

void Exchange::log(runtime::LogLevel level, std::string_view message) {
  if (!request_.client.log_level || level < *request_.client.log_level) return;
  send(notification("notifications/message", {{"level", enum_name(level)}, {"data", message}}));
}

void Exchange::attach(runtime::Call& call) {
  call.set_logger(std::bind_front(&Exchange::log, this));
  call.set_request(arrived_at_, [this](const runtime::CallRecord& record) {
    if (!record.reason.empty()) span_.span().set({"labport.error.reason", record.reason});
    return channel_->log_call(record);
  });
}

void Exchange::reply(Outcome outcome) {
  if (outcome && request_.client.modern()) {
    outcome->emplace("resultType", "complete");
    json::value& meta = (*outcome)["_meta"];
    if (!meta.is_object()) meta.emplace_object();
    meta.get_object()[kMetaServerInfo] = server_identity();
  }
  finish(std::move(outcome));
}

void Exchange::cancel() {
  finish(std::nullopt);
  stop_.request_stop();
}

void Exchange::interrupt(Outcome outcome) {
  reply(std::move(outcome));
  stop_.request_stop();
}

void Exchange::finish(std::optional<Outcome> outcome) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(finished_, true)) return;
  if (outcome) {
    span_.note_outcome(*outcome);
    channel_->finish(response(request_.id, *std::move(outcome)));
  } else {
    // A subscription has no other way to end.
    if (request_.method != kListenMethod) span_.note_cancelled();
    channel_->finish(std::nullopt);
  }
  span_.end();
}

}  // namespace labport::mcp
