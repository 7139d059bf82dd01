// The questions that are being answered, so that other requests can stop one or consent to it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "base/error.h"

namespace labport::web {

// Each belongs to an account: see Caller::account(). To any other it does not exist. Thread-safe.
class OpenQuestions {
  using Key = std::pair<std::string, std::string>;  // The account, and the conversation's id.

 public:
  static constexpr std::size_t kMost = 256;
  static constexpr std::size_t kMostOfAccount = 128;
  static constexpr std::chrono::minutes kConsentTime{30};

  // The sole use of one conversation, for as long as it lives. The OpenQuestions must outlive it.
  class Claim {
   public:
    Claim(OpenQuestions& all, Key key, std::stop_source stop)
        : all_(all), key_(std::move(key)), stop_(std::move(stop)) {}
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    Claim(Claim&&) = delete;
    Claim& operator=(Claim&&) = delete;
    ~Claim();

    [[nodiscard]] std::stop_source stop() const { return stop_; }

    // Gives `ask` an id that cannot be guessed, and waits for consent() with it. A stop is a no,
    // and so is silence for kConsentTime.
    [[nodiscard]] bool wait_for_consent(const std::function<void(const std::string& id)>& ask);

   private:
    OpenQuestions& all_;
    const Key key_;
    std::stop_source stop_;
  };

  // Fails with `conversation_busy`, `too_many_questions` or `server_busy`.
  [[nodiscard]] Result<std::unique_ptr<Claim>> claim(const std::string& account,
                                                     const std::string& conversation);

  // Both fail with `question_not_waiting`. An id takes one reply.
  [[nodiscard]] Result<void> stop(const std::string& account, const std::string& conversation);
  [[nodiscard]] Result<void> consent(const std::string& account, const std::string& id,
                                     bool agrees);

  // If the conversation's question has been stopped, waits a little for it to end. A page that is
  // reloaded stops its question, and at once asks for the conversation.
  void wait_if_stopping(const std::string& account, const std::string& conversation);

 private:
  struct Entry {
    std::stop_source stop;
    std::string consent_id;  // Empty unless it waits for a reply.
    bool agrees = false;
  };

  [[nodiscard]] static Key key_of(const std::string& account, const std::string& conversation);

  std::mutex mutex_;  // Guards entries_.
  std::condition_variable_any changed_;
  std::map<Key, Entry> entries_;
};

}  // namespace labport::web
