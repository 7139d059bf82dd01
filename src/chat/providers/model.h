// The model that the settings name.
#pragma once

#include <mutex>

#include "base/work.h"
#include "chat/providers/protocol.h"
#include "chat/providers/server_error.h"
#include "net/client.h"

namespace labport::chat {

using Deadline = std::chrono::steady_clock::time_point;

// Any of these may be empty.
struct ReplyListener {
  std::function<void(std::string_view)> on_text;
  std::function<void()> on_restart;  // The text so far is void, as its stream was cut.
  std::function<void(std::string)> on_warning;
};

// Thread-safe. The key goes to the configured origin alone, and is masked in every error.
class Model {
 public:
  // Fails with `chat_unset`, naming what is missing. It contacts no server.
  [[nodiscard]] static Result<std::unique_ptr<Model>> create(const Settings& settings);

  [[nodiscard]] const Protocol& protocol() const { return protocol_; }
  [[nodiscard]] const net::Url& url() const { return url_; }

  // As configured, or as the server says, or else a guess that the server may correct by failing.
  [[nodiscard]] std::int64_t window_tokens(const Work& work);

  // One whole reply. A cut stream, a rate limit and a server's fault are retried a few times.
  [[nodiscard]] Result<Reply> reply_to(const Prompt& prompt, const ReplyListener& listener,
                                       Deadline deadline, const Work& work);

 private:
  Model(Settings settings, Protocol protocol, net::Url url);

  [[nodiscard]] Result<Reply> reply_with_retries(const Prompt& prompt,
                                                 const ReplyListener& listener, Deadline deadline,
                                                 const Work& work);
  [[nodiscard]] std::expected<Reply, ServerError> attempt(const Prompt& prompt, ServerNeeds needs,
                                                          const ReplyListener& listener,
                                                          Deadline deadline, const Work& work);
  // Null if the server gave no answer, and empty if it has no such page.
  [[nodiscard]] json::value look_up(std::string_view path, const Work& work);
  [[nodiscard]] std::string without_key(std::string text) const;

  const Settings settings_;
  const Protocol protocol_;
  const net::Url url_;
  net::Client client_;
  std::mutex mutex_;  // Guards all below.
  ServerNeeds needs_;
  std::optional<std::int64_t> window_tokens_;
};

}  // namespace labport::chat
