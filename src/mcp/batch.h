#pragma once

#include <memory>
#include <mutex>

#include "base/json.h"
#include "mcp/channel.h"
#include "mcp/unread_replies.h"

namespace labport::mcp {

// The channel of every message in a JSON-RPC batch. It finishes `outer` with all their replies.
class BatchChannel final : public Channel {
 public:
  BatchChannel(std::shared_ptr<Channel> outer, std::size_t messages, std::size_t max_bytes)
      : outer_(std::move(outer)), max_bytes_(max_bytes), unfinished_(messages) {}

  void send(const json::object& message) override { outer_->send(message); }

  bool log_call(const runtime::CallRecord& call) override { return outer_->log_call(call); }
  [[nodiscard]] Peer peer() const override { return outer_->peer(); }
  void note_trace(std::string_view trace_id) override { outer_->note_trace(trace_id); }

  void finish(std::optional<json::value> reply) override {
    const std::scoped_lock lock(mutex_);
    if (reply) {
      // The client can read none of the replies until the last has come.
      const std::size_t bytes = to_text(*reply).size();
      const bool fits = fits_unread(held_bytes_, bytes, max_bytes_);
      held_bytes_ += fits ? bytes : 0;
      replies_.push_back(fits ? *std::move(reply) : dropped_reply(*reply));
    }
    if (--unfinished_ > 0) return;
    outer_->finish(replies_.empty() ? std::optional<json::value>() : std::move(replies_));
  }

 private:
  const std::shared_ptr<Channel> outer_;
  const std::size_t max_bytes_;
  std::mutex mutex_;  // Guards all below.
  std::size_t unfinished_;
  std::size_t held_bytes_ = 0;
  json::array replies_;
};

}  // namespace labport::mcp
